#include "linker/find_inputs.hpp"

#include "support/format.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace ldwhy::linking {
namespace {

using Kind = InputFile::Kind;
using Reason = RefusedInput::Reason;

// Scripts that each name the next one twice would never end.
constexpr size_t kMostScripts = 10'000;

std::string in_sysroot(const LinkTrace& trace, std::string_view path) {
  for (const std::string_view mark : {"=", "$SYSROOT"}) {
    if (!path.starts_with(mark)) continue;
    const std::string_view root = trace.line().sysroot == "/" ? "" : std::string_view(trace.line().sysroot);
    return trace.command.locate(std::string(root).append(path.substr(mark.size())));
  }
  return trace.command.locate(path);
}

bool fits(const LinkTrace& trace, const InputFile& file) {
  if (!file.script || !trace.machine) return fit_together(trace.machine, file.header());
  return !file.script->output_format.starts_with(trace.machine->wide ? "elf32" : "elf64");
}

Strings library_candidates(const LinkTrace& trace, std::string_view name, bool static_only) {
  Strings paths;
  for (const std::string& folder : trace.search_folders) {
    if (name.starts_with(':')) {
      paths.push_back(join_path(folder, name.substr(1)));
      continue;
    }
    if (!static_only) paths.push_back(join_path(folder, format("lib{}.so", name)));
    paths.push_back(join_path(folder, format("lib{}.a", name)));
  }
  return paths;
}

class Finder {
 public:
  Finder(const InputFiles& cache, LinkTrace& trace) : cache_(cache), trace_(trace), line_(trace.call.line) {}

  void find_all() {
    for (const std::string& folder : line_.search_folders) add_folder(folder);
    if (line_.uses_default_folders) {
      for (const std::string& folder : trace_.linker().default_folders) add_folder(folder);
    }
    choose_machine();
    for (const std::string& path : line_.version_scripts) add_versions(read_version_script(path));
    for (const std::string& path : line_.dynamic_lists) {
      if (!trace_.dynamic_list) trace_.dynamic_list.emplace();
      trace_.dynamic_list->add_all(read_version_script(path).global);
    }
    for (const NamedInput& named : line_.inputs) groups_ = std::max(groups_, named.mode.group);
    for (const NamedInput& named : line_.inputs) add(named, "");
  }

 private:
  void add_folder(std::string_view folder) { add_once(trace_.search_folders, in_sysroot(trace_, folder)); }

  void add_versions(const VersionScript& script) {
    trace_.versions.global.add_all(script.global);
    trace_.versions.local.add_all(script.local);
  }

  void note_marks(const std::string& path, std::string_view text) {
    if (has_editor_marks(text)) add_once(trace_.files_with_editor_marks, path);
  }

  // With a driver, the first file is its own start-up code.
  void choose_machine() {
    for (const NamedInput& named : line_.inputs) {
      if (named.kind != NamedInput::Kind::Path || named.mode.raw) continue;
      const auto file = cache_.open(trace_.command.locate(named.name));
      if (file) trace_.machine = (*file)->header();
      if (trace_.machine) return;
    }
  }

  VersionScript read_version_script(const std::string& name) {
    const Strings paths = candidates({NamedInput::Kind::Script, name}, "");
    const auto found =
        std::ranges::find_if(paths, [&](const std::string& path) { return cache_.files.exists(path); });
    const std::string& path = found == paths.end() ? paths[0] : *found;
    const auto content = cache_.files.read(path);
    if (!content) throw UsageError(describe_io_error(cache_.files, path, content.error));
    note_marks(path, content->bytes);
    try {
      return parse_version_script(content->bytes);
    } catch (const FormatError& error) {
      throw UsageError(format("{}: {}", path, error.what()));
    }
  }

  Strings candidates(const NamedInput& named, const std::string& script) const {
    if (named.kind == NamedInput::Kind::Library)
      return library_candidates(trace_, named.name, named.mode.static_only);
    if (const auto source = trace_.call.compiled_sources.find(named.name);
        source != trace_.call.compiled_sources.end()) {
      return {source->second};
    }
    if (is_absolute(named.name)) {
      const bool is_in_sysroot = !script.empty() && !line_.sysroot.empty() &&
                                 is_within(cache_.files.canonical(script),
                                           cache_.files.canonical(trace_.command.locate(line_.sysroot)));
      return {is_in_sysroot ? in_sysroot(trace_, "=" + named.name) : named.name};
    }
    Strings paths;
    if (!script.empty()) paths.push_back(join_path(directory_of(script), named.name));
    paths.push_back(in_sysroot(trace_, named.name));
    if (!script.empty() || named.kind == NamedInput::Kind::Script) {
      append(paths, library_candidates(trace_, ":" + named.name, false));
    }
    return paths;
  }

  void add(const NamedInput& named, const std::string& script) {
    if (named.mode.raw && named.kind == NamedInput::Kind::Path) return define_bounds_of(named.name);
    MissingInput missing{named, script, ENOENT};
    const Strings paths = candidates(named, script);
    const bool is_search = paths.size() > 1 || named.kind == NamedInput::Kind::Library;
    for (const std::string& path : paths) {
      const auto file = cache_.open(path);
      if (!file) {
        if (!is_search) missing.error = file.error;
      } else if (is_search && trace_.linker().skips_incompatible && !fits(trace_, **file)) {
        missing.incompatible.push_back(path);
      } else {
        const bool is_source = trace_.call.compiled_sources.contains(named.name);
        return take({is_source ? trace_.command.locate(named.name) : path, *file, named, script});
      }
    }
    // -R with a folder is -rpath.
    if (named.kind == NamedInput::Kind::SymbolsOnly)
      return line_.run_paths.push_back({named.name, named.origin});
    trace_.missing_inputs.push_back(std::move(missing));
  }

  void take(Input found) {
    const Input& input = trace_.inputs.emplace_back(std::move(found));
    const InputFile& file = *input.file;
    const auto refuse = [&](Reason reason, std::string damage = "") {
      trace_.refused_inputs.push_back({&input, reason, std::move(damage)});
    };
    if (input.named.kind == NamedInput::Kind::SymbolsOnly && file.image.elf) return define_symbols_of(file);
    if (file.kind == Kind::Damaged) return refuse(Reason::Damaged, file.damage);
    if (file.kind == Kind::Program) return refuse(Reason::Program);
    if (file.kind != Kind::Archive && !fits(trace_, file)) return refuse(Reason::WrongMachine);
    if (file.kind == Kind::Shared && input.named.mode.static_only) return refuse(Reason::SharedInStaticLink);
    if (file.kind != Kind::Script) return;
    if (has(open_scripts_, &file) || ++scripts_ > kMostScripts)
      return refuse(Reason::Damaged, "it names itself");
    open_scripts_.push_back(&file);
    unfold(input);
    open_scripts_.pop_back();
  }

  void unfold(const Input& input) {
    const LinkerScript& script = *input.file->script;
    note_marks(input.path, input.file->image.bytes());
    for (const std::string& folder : script.search_folders) add_folder(folder);
    append(line_.defined, script.defined);
    append(line_.wanted, script.wanted);
    append(trace_.kept_sections, script.kept_sections);
    add_versions(script.versions);
    if (line_.entry.empty()) line_.entry = script.entry;
    const int first_group = groups_;
    for (const ScriptInput& entry : script.inputs) groups_ = std::max(groups_, first_group + entry.group);
    for (const ScriptInput& entry : script.inputs) {
      NamedInput named{NamedInput::Kind::Path, entry.name, input.named.mode, input.named.origin};
      if (entry.name.starts_with("-l"))
        named = {NamedInput::Kind::Library, entry.name.substr(2), named.mode, named.origin};
      named.mode.as_needed |= entry.as_needed;
      if (named.mode.group == 0 && entry.group != 0) named.mode.group = first_group + entry.group;
      add(named, input.path);
    }
  }

  void define_bounds_of(std::string name) {
    std::ranges::replace_if(name, [](char c) { return !is_identifier_char(c); }, '_');
    for (const char* end : {"start", "end", "size"})
      line_.defined.push_back(format("_binary_{}_{}", name, end));
  }

  void define_symbols_of(const InputFile& file) try {
    const SymbolTable table = ElfSections(*file.image.elf).symbol_table();
    for (uint32_t index = 1; index < table.capacity(); ++index) {
      if (table.at(index).is_exported()) line_.defined.emplace_back(table.name_at(index));
    }
  } catch (const FormatError& error) {
    trace_.refused_inputs.push_back({&trace_.inputs.back(), Reason::Damaged, error.what()});
  }

  const InputFiles& cache_;
  LinkTrace& trace_;
  LinkLine& line_;
  int groups_ = 0;
  size_t scripts_ = 0;
  std::vector<const InputFile*> open_scripts_;
};

}  // namespace

void find_inputs(const InputFiles& cache, LinkTrace& trace) {
  trace.files_with_editor_marks = trace.call.files_with_editor_marks;
  Finder(cache, trace).find_all();
}

std::optional<std::string> find_library(const InputFiles& cache, const LinkTrace& trace,
                                        std::string_view name, bool static_only) {
  for (const std::string& path : library_candidates(trace, name, static_only)) {
    if (const auto file = cache.open(path); file && fits(trace, **file)) return path;
  }
  return std::nullopt;
}

std::optional<std::string> find_dependency(const InputFiles& cache, const LinkTrace& trace, const Input& user,
                                           std::string_view name, const Strings& loader_folders) {
  const std::string origin(directory_of(cache.files.absolute(user.path)));
  Strings paths;
  const auto add_folders = [&](std::string_view list) {
    for (const std::string_view entry : tokens(list, ":")) {
      const std::string folder = replace_all(replace_all(entry, "${ORIGIN}", origin), "$ORIGIN", origin);
      paths.push_back(join_path(in_sysroot(trace, folder), name));
    }
  };
  for (const Input& input : trace.inputs) {
    if (input.file->kind == Kind::Shared && (input.needed_name() == name || base_name(input.path) == name)) {
      paths.push_back(input.path);
    }
  }
  if (has_slash(name)) paths.push_back(trace.command.locate(name));
  for (const std::string& list : trace.line().link_run_paths) add_folders(list);
  for (const Argument& list : trace.line().run_paths) add_folders(list.text);
  add_folders(user.file->image.dynamic->run_path());
  for (const std::string& folder : loader_folders) add_folders(folder);
  for (const std::string& folder : trace.linker().default_folders) add_folders(folder);
  for (const std::string& path : paths) {
    if (const auto file = cache.open(path); file && (*file)->kind == Kind::Shared && fits(trace, **file))
      return path;
  }
  return std::nullopt;
}

}  // namespace ldwhy::linking
