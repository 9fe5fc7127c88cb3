#include "diagnose/hosts/knowledge.hpp"
#include "diagnose/packages/passes.hpp"
#include "findings/facts/libraries.hpp"
#include "formats/signatures.hpp"
#include "python/modules.hpp"
#include "support/paths.hpp"

// Which imports a fault breaks, and which break each other.
namespace ldwhy {
namespace {

constexpr std::string_view kCxxRuntime = "libstdc++.so.6";

const Supplier* cxx_runtime_of(const Review& review, const Part& part) {
  const Suppliers& files =
      review.checker.knowledge().loaded_with(part.path, review.installed.python.interpreter);
  const auto found =
      std::ranges::find_if(files, [](const Supplier& file) { return has(file.names, kCxxRuntime); });
  return found == files.end() ? nullptr : &*found;
}

// The first version that the part or what it loads needs, and `runtime` lacks.
std::string_view version_lacking(const Review& review, const Part& part, const Binary& runtime) {
  const auto offered = runtime.versions();
  for (const Supplier& file :
       review.checker.knowledge().loaded_with(part.path, review.installed.python.interpreter)) {
    for (const VersionNeed& need : file.binary->version_needs()) {
      if (need.library == kCxxRuntime && !need.is_weak && !has(offered, need.name)) return need.name;
    }
  }
  return "";
}

// Whether the import of its package loads the file, and each time gets over a failure.
bool is_forgiven(const Review& review, const std::string& path) {
  if (!review.installed.python.is_windows) return false;
  const ImportTrace& trace = review.checker.knowledge().imports.on_windows.trace(
      review.installed.python, {{.path = path, .only_its_packages = true}});
  bool is_loaded = false;
  for (const ImportEvent& event : trace.events) {
    if (event.kind != ImportEvent::Kind::ImportsModule || event.path != review.root(path)) continue;
    if (event.failure == ImportEvent::Failure::EndsImport) return false;
    is_loaded = true;
  }
  return is_loaded;
}

// No walk reaches a file that is gone, so the sources that name it are asked.
bool is_missed_by(const Review& review, const std::string& top, const std::string& lost) {
  const std::string init = join_path(top, "__init__.py");
  const Package* owner = review.files.exists(init) ? review.owner_of(init) : nullptr;
  if (!owner || !ModuleFile(lost).is_tagged()) return true;
  return std::ranges::any_of(
      review.source_of(*owner).usage_of(lost).importers, [&](const std::string& source) {
        return review.checker.knowledge().imports.reaches(review.installed.python, top, source);
      });
}

}  // namespace

std::string import_that_loads(const Review& review, const std::string& path) {
  const std::string root = import_root_of(review.files, path);
  const std::string top = root.empty() ? "" : top_entry(root, review.root(path));
  const bool is_loaded = !top.empty() && review.checker.knowledge().imports.reaches(review.installed.python,
                                                                                    top, review.root(path));
  return is_loaded ? std::string(split(base_name(top), ".")[0]) : module_name_of(review.system, path);
}

void add_broken_import(const Review& review, Finding& finding, const std::string& path) {
  for (const std::string& site : review.installed.python.module_folders()) {
    if (!is_within(path, site)) continue;
    const std::string top = top_entry(site, path);
    const bool is_of_top = review.files.exists(path) ? review.checker.knowledge().imports.reaches(
                                                           review.installed.python, top, path)
                                                     : is_missed_by(review, top, path);
    add_once(finding.modules, module_at(site, is_of_top ? top : path));
  }
}

void name_modules_to_reorder(Review& review) {
  for (Target* target : review.targets) {
    for (Finding& finding : target->findings) {
      for (Remedy& remedy : finding.remedies) {
        if (!remedy.advice.is(remedy::load_before)) continue;
        const auto name = [&](size_t i) {
          return import_that_loads(review, std::get<File>(remedy.advice.arguments()[i]).path);
        };
        const std::string first = name(0);
        const std::string second = name(1);
        if (!first.empty() && !second.empty() && first != second)
          remedy = remedy::import_before(first, second);
      }
    }
  }
}

void name_broken_imports(Review& review) {
  const auto name = [&](Finding& finding, const std::string& path, const Package* owner) {
    if (!is_error(finding)) return;
    const Binary* binary = review.system.open(path).or_empty();
    // A library that cannot reach NumPy may fail only when it first needs it.
    const bool is_of_numpy =
        has(finding.evidence, true, [](const Fact& one) { return one.is(fact::looks_for_old_core); });
    if (binary && (binary->is_program() || (is_of_numpy && module_name_of(review.system, path).empty())))
      return;
    if (!binary || !(has_elf_magic(binary->bytes()) || binary->is_for_windows())) {
      if (finding.modules.empty() && owner) add_broken_import(review, finding, path);
      return;
    }
    if (is_forgiven(review, path)) return add_once(finding.modules, module_name_of(review.system, path));
    if (const std::string module = import_that_loads(review, path); !module.empty())
      add_once(finding.modules, module);
    const std::string root = import_root_of(review.files, path);
    const auto is_package = [](const std::string& module) { return !has(module, '.'); };
    if (!owner || root.empty() || std::ranges::any_of(finding.modules, is_package)) return;
    for (const std::string& importer : review.source_of(*owner).usage_of(path).importers) {
      if (is_within(importer, top_entry(root, review.root(path))))
        add_broken_import(review, finding, importer);
    }
  };
  for (const Part& part : review.parts) {
    for (Finding& finding : part.target->findings) name(finding, part.path, part.owner);
  }
  for (Target& target : review.added) {
    if (!target.path.empty())
      name(target.findings[0], review.root(review.files.from_user_path(target.path)),
           review.installed.same_as(target.package));
  }
}

// A wheel's run path does not lead to conda's C++ runtime, and the first copy to be loaded serves all.
void find_harmful_import_order(Review& review) {
  const PythonEnvironment& python = review.installed.python;
  const std::string own = join_path(python.prefix, join_path("lib", kCxxRuntime));
  if (python.kind != PythonEnvironment::Kind::Conda || python.interpreter.empty() ||
      !review.files.exists(own))
    return;
  std::vector<const Package*> reported;
  for (const Part& wheel : review.parts) {
    if (!wheel.owner->is_wheel() || has(reported, wheel.owner) || wheel.target->verdict != Verdict::Loads)
      continue;
    const Supplier* runtime = cxx_runtime_of(review, wheel);
    const std::string first = runtime && !is_within(review.root(runtime->path), python.prefix)
                                  ? import_that_loads(review, wheel.path)
                                  : "";
    if (first.empty()) continue;
    reported.push_back(wheel.owner);
    for (const Part& victim : review.parts) {
      if (victim.owner == wheel.owner || victim.target->verdict != Verdict::Loads ||
          !ModuleFile(victim.path).is_tagged())
        continue;
      const std::string_view version = version_lacking(review, victim, *runtime->binary);
      const std::string second = version.empty() ? "" : import_that_loads(review, victim.path);
      if (second.empty()) continue;
      Finding& finding =
          review.add(wheel.owner, Cause::WrongCopy, fact::import_order_matters(first, second, kCxxRuntime),
                     Severity::Warning, wheel.path);
      finding.add(fact::takes_system_copy(wheel.path, review.shown(runtime->path), review.shown(own),
                                          victim.path, version));
      finding.remedies = {remedy::import_before(second, first), remedy::take_from_conda(*wheel.owner)};
      break;
    }
  }
}

}  // namespace ldwhy
