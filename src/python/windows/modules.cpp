#include "python/modules.hpp"

#include <utility>

#include "python/logical_lines.hpp"
#include "python/windows/follower.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"

// The import system.
namespace ldwhy::python {
namespace {

using enum Value::Kind;

// They need no file. Source: sys.builtin_module_names, and for the rest what paths are made with.
constexpr std::string_view kAlwaysThere =
    "array atexit binascii builtins cmath errno faulthandler gc itertools marshal math mmap msvcrt nt sys "
    "time winreg zlib ctypes glob importlib os pathlib platform site struct sysconfig typing warnings";

bool is_always_there(std::string_view name) { return name.starts_with('_') || is_among(kAlwaysThere, name); }

std::string_view parent_name(std::string_view name) {
  return name.substr(0, has(name, '.') ? name.rfind('.') : 0);
}

Value value_of(const Module& module) { return {.kind = Object, .space = module.space}; }

}  // namespace

Follower::Follower(const ImportTracer& tracer, const TargetSystem& system, PythonEnvironment python)
    : tracer_(tracer),
      system_(system),
      python_(std::move(python)),
      installation_(windows_python_of(system, python_)) {
  space_ = script_.space = &spaces_.emplace_back(Namespace{&script_});
  script_.branches = {0};
}

ImportTrace Follower::follow(const std::vector<ImportOrder>& orders) {
  start_interpreter();
  for (const ImportOrder& order : orders) carry_out(order);
  // The rest may add any folder.
  if (steps_ > kMostSteps)
    trace_.events.push_back({.kind = ImportEvent::Kind::AddsUnknownFolder, .source = orders.back().path});
  return std::move(trace_);
}

// pywin32 adds its folder from a .pth file.
void Follower::start_interpreter() {
  for (const std::string& site : python_.site_folders) {
    for (const DirectoryEntry& entry : system_.files.entries(site).or_empty()) {
      if (!entry.name.ends_with(".pth") || entry.name.starts_with('.')) continue;
      script_.path = join_path(site, entry.name);
      bind(*space_, "sitedir", text_value(spelled(site)));
      const auto file = system_.files.read(script_.path).or_empty();
      for (const std::string_view line : tokens(without_byte_order_mark(file.bytes), "\r\n")) {
        if (line.starts_with("import ")) run_simple(tokens_of(logical_lines(line)[0]));
      }
    }
  }
  script_.path.clear();
  import("sitecustomize");
}

void Follower::carry_out(const ImportOrder& order) {
  const FileTree& files = system_.files;
  const std::string home =
      order.only_its_packages ? innermost_package(files, order.path) : files.real_folder_of(order.path);
  const std::string root = import_root_of(files, order.path);
  const Binary* binary = system_.open(order.path).or_empty();
  const bool is_source = order.path.ends_with(".py");
  const bool is_module = binary && has_init_function(*binary, imported_name(files, order.path));
  // A checkout that is not on sys.path is taken to be the working folder.
  if (!root.empty() && !has(python_.module_folders(), root))
    python_.search_path.insert(python_.search_path.begin(), root);
  std::string name;
  const Module* module = nullptr;
  const std::string below = root.empty() ? "" : relative_path(root, home);
  for (const std::string_view part : tokens(below, "/")) {
    // The libraries in numpy.libs and pandas_libs are those of the package beside them.
    name.append(name.empty() ? "" : ".").append(part.substr(0, part.find('.')));
    module = import(name);
  }
  if (order.only_its_packages) return;
  if (const std::string_view own = ModuleFile(order.path).module; own != "__init__") {
    const bool can_be_imported = !root.empty() && (is_source || is_module);
    module = can_be_imported ? import(name.append(name.empty() ? "" : ".").append(own)) : nullptr;
  }
  if (!is_source && !(module && files.is_same_file(module->path, order.path)))
    note({is_module ? ImportEvent::Kind::ImportsModule : ImportEvent::Kind::OpensLibrary, order.path});
  if (module && order.calls_functions) call_each_function(*module->space, 0);
}

void Follower::call_each_function(Namespace& space, size_t depth) {
  const auto names = space.names;
  for (const auto& [name, binding] : names) {
    const Value& value = binding.value;
    if (!value.space || value.space->module != space.module) continue;
    if (value.kind == Class && depth == 0) call_each_function(*value.space, 1);
    if (value.kind != Function) continue;
    Arguments arguments;
    if (depth > 0) arguments.positional = {{.kind = Object, .space = &space}};
    // Defaults would be a guess at what the caller passes.
    arguments.positional.resize(8);
    branch_ = new_branch();
    call_function(value, arguments);
    branch_ = 0;
  }
}

Module* Follower::find_module(const std::string& name, const Module* parent) {
  if (!parent && !name.starts_with('_') && is_always_there(name)) return modules_[name].get();
  const auto& place = tracer_.place_of(python_, parent ? parent->folders : python_.module_folders(), name);
  if (!place) return modules_[name].get();
  auto module = std::make_unique<Module>(Module{name, place->path, place->folders});
  Namespace& space = spaces_.emplace_back(Namespace{module.get(), branch_});
  module->space = &space;
  Strings folders;
  for (const std::string& folder : module->folders) folders.push_back(spelled(folder));
  bind(space, "__name__", text_value(name));
  bind(space, "__package__", text_value(std::string(folders.empty() ? parent_name(name) : name)));
  bind(space, "__file__", module->path.empty() ? none() : text_value(spelled(module->path)));
  if (!folders.empty()) bind(space, "__path__", list_of_texts(folders));
  return (modules_[name] = std::move(module)).get();
}

Module* Follower::import(const std::string& name) {
  constexpr size_t kLongestName = 1000;
  if (name.empty() || name.size() > kLongestName || depth_ > kDeepestNesting) return nullptr;
  Module* parent = has(name, '.') ? import(std::string(parent_name(name))) : nullptr;
  if (has(name, '.') && !parent) return nullptr;
  const auto known = modules_.find(name);
  Module* module = known == modules_.end() ? find_module(name, parent) : known->second.get();
  if (!module) return nullptr;
  if (branch_ == running_->space->branch) running_->deeds.push_back({.imported = module});
  if (!module->branches.empty()) {
    repeat(*module);
    return module;
  }
  enter(*module);
  if (parent)
    parent->space->names[name.substr(name.rfind('.') + 1)] = {value_of(*module), parent->space->branch};
  return module;
}

void Follower::enter(Module& module) {
  module.branches.push_back(branch_);
  module.space->branch = branch_;
  for (auto& entry : module.space->names) entry.second.branch = branch_;
  if (module.path.empty()) return;
  if (!module.path.ends_with(".py")) {
    module.deeds.push_back({trace_.events.size()});
    return note({.kind = ImportEvent::Kind::ImportsModule,
                 .path = module.path,
                 .search = installation_.search_for_modules});
  }
  trace_.sources.insert(module.path);
  module.source = &tracer_.source_at(module.path);
  Module* const importer = std::exchange(running_, &module);
  Namespace* const space = std::exchange(space_, module.space);
  const size_t branch = branch_;
  run_lines(0, module.source->lines.size());
  branch_ = branch;
  space_ = space;
  running_ = importer;
}

// If it was only imported in other branches, what it does is now sure to have been done in this one.
void Follower::repeat(Module& module) {
  constexpr size_t kMostTries = 4;
  const bool has_run =
      std::ranges::any_of(module.branches, [&](size_t branch) { return trace_.encloses(branch, branch_); });
  // An extension that has failed under a guard is loaded afresh.
  const bool is_tried_again = !module.source && !module.deeds.empty() &&
                              module.branches.size() < kMostTries &&
                              trace_.events[module.deeds[0].event].failure == ImportEvent::Failure::IsCaught;
  if ((has_run && !is_tried_again) || depth_ > kDeepestNesting || ++steps_ > kMostSteps) return;
  module.branches.push_back(branch_);
  ++depth_;
  for (size_t i = 0; i < module.deeds.size(); ++i) {
    const Module::Deed deed = module.deeds[i];
    if (deed.imported) {
      repeat(*deed.imported);
      continue;
    }
    ImportEvent event = trace_.events[deed.event];
    if (!module.source) event.failure = ImportEvent::Failure::EndsImport;
    if (event.end != std::string::npos) event.end += trace_.events.size() - deed.event;
    note(std::move(event));
  }
  --depth_;
}

Value Follower::import_value(const std::string& name) {
  if (const Module* module = import(name)) return value_of(*module);
  const std::string top(split(name, ".")[0]);
  const auto is_standard = [&](const std::string& folder) {
    return std::ranges::any_of(std::array{"", ".py", ".pyd"}, [&](const char* ending) {
      return has(system_.files.entries(folder).or_empty(), top + ending, &DirectoryEntry::name);
    });
  };
  if (guards_.empty() || is_always_there(top)) return named(name);
  // Without the standard library at hand, it may be a module of that, or a requirement that is not here.
  if (installation_.standard_folders.empty() || import(top)) {
    ++possible_failures_;
  } else if (std::ranges::none_of(installation_.standard_folders, is_standard)) {
    raise("ModuleNotFoundError ImportError");
  }
  return named(name);
}

void Follower::run_import(Tokens tokens) {
  for (const Tokens item : split_outer(after(tokens, 0), ",")) {
    const size_t as = find_outer(item, "as");
    const Value module = import_value(joined(item.first(as)));
    if (as + 1 < item.size()) {
      bind(*space_, item[as + 1].text, module);
    } else {
      bind(*space_, item[0].text, as == 1 ? module : import_value(std::string(item[0].text)));
    }
  }
}

std::string Follower::absolute_name(std::string_view name, std::string package) const {
  if (!name.starts_with('.')) return std::string(name);
  for (name.remove_prefix(1); name.starts_with('.'); name.remove_prefix(1))
    package.resize(parent_name(package).size());
  return name.empty() ? package : format("{}.{}", package, name);
}

void Follower::run_import_from(Tokens tokens) {
  const size_t keyword = find_outer(tokens, "import");
  const Module& own = *space_->module;
  const std::string name = absolute_name(joined(after(tokens.first(keyword), 0)),
                                         std::string(own.folders.empty() ? parent_name(own.name) : own.name));
  const Value module = import_value(name);
  Tokens list = after(tokens, keyword);
  if (!list.empty() && list[0].is("(")) list = list.subspan(1, list[0].span - 1);
  for (const Tokens item : split_outer(list, ",")) {
    if (!item[0].is("*")) {
      const bool may_be_module = module.space && !module.space->module->folders.empty();
      const auto known = may_be_module ? find_in(*module.space, item[0].text) : std::nullopt;
      if (may_be_module && (!known || known->kind == Object)) import(format("{}.{}", name, item[0].text));
      bind(*space_, item.back().text, attribute(module, item[0].text));
    } else if (module.space && module.space != space_) {
      for (const auto& entry : module.space->names) {
        if (!entry.first.starts_with('_')) bind(*space_, entry.first, attribute(module, entry.first));
      }
      steps_ += module.space->names.size();
    } else if (name == "ctypes" || name == "os.path") {
      for (const std::string_view offered : ldwhy::tokens(
               name == "ctypes" ? "CDLL WinDLL cdll windll" : "abspath dirname exists isdir join realpath"))
        bind(*space_, offered, attribute(module, offered));
    }
  }
}

}  // namespace ldwhy::python
