#include <array>
#include <deque>
#include <ranges>

#include "loader/windows/paths.hpp"
#include "python/windows/follower.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"

// What paths are made with, as CPython on Windows has it. Source: the library reference.
namespace ldwhy::python {
namespace {

using enum Value::Kind;

constexpr auto kTexts = std::to_array<std::pair<std::string_view, const char*>>({
    {"sys.platform", "win32"},
    {"os.name", "nt"},
    {"os.sep os.path.sep", "\\"},
    {"os.pathsep os.path.pathsep", ";"},
    {"os.pardir os.path.pardir", ".."},
    {"os.curdir os.path.curdir os.extsep", "."},
    {"sys.implementation.name", "cpython"},
    {"platform.system()", "Windows"},
    {"platform.python_implementation()", "CPython"},
});

// For a module of the stable ABI that is judged without an interpreter.
constexpr std::string_view kAssumedVersion = "3.12";

Value test_items(const Value& list, bool decisive) {
  const auto items = items_of(list);
  std::optional<bool> outcome = items ? std::optional(!decisive) : std::nullopt;
  for (const Value& item : items.value_or(Values())) {
    if (item.truth() == decisive) return number(decisive);
    if (!item.truth()) outcome.reset();
  }
  return truth_value(outcome);
}

Value is_instance(const Value& value, const Value& types) {
  if (value.kind != None && value.kind != List && !value.is_text()) return {};
  const std::string_view own = value.kind == String ? "str"
                               : value.kind == Path ? "pathlib.Path pathlib.PurePath os.PathLike"
                               : value.kind == List ? "list tuple set"
                                                    : "";
  return number(
      std::ranges::any_of(types.kind == List ? *types.items : Values{types},
                          [&](const Value& type) { return !type.text.empty() && is_among(own, type.text); }));
}

}  // namespace

Value Follower::standard_value(const std::string& name) const {
  for (const auto& [names, text] : kTexts) {
    if (is_among(names, name)) return text_value(text);
  }
  if (name.ends_with(".TYPE_CHECKING")) return number(0);
  if (name.ends_with("LOAD_WITH_ALTERED_SEARCH_PATH")) return number(8);
  if (!name.starts_with("sys.") && !name.starts_with("site.")) return named(name);
  const auto place = [](const std::string& path) {
    return path.empty() ? Value() : text_value(spelled(path));
  };
  if (is_among("sys.prefix sys.exec_prefix", name)) return place(python_.prefix);
  if (is_among("sys.base_prefix sys.base_exec_prefix", name))
    return place(installation_.home.empty() ? python_.prefix : installation_.home);
  if (name == "sys.executable")
    return place(python_.interpreter.empty() && !python_.prefix.empty()
                     ? join_path(python_.prefix, "python.exe")
                     : python_.interpreter);
  if (name == "site.USER_BASE")
    return text_value(path_joined(variable(text_value("APPDATA"), text_value("~")).text, "Python"));
  if (name == "sys.path") {
    Strings folders;
    for (const std::string& folder : python_.module_folders()) folders.push_back(spelled(folder));
    return list_of_texts(folders);
  }
  if (name != "sys.version_info") return named(name);
  Values parts;
  for (const std::string_view part :
       tokens(python_.version.empty() ? kAssumedVersion : python_.version, ".t"))
    parts.push_back(number(static_cast<int64_t>(parse_number(part).value_or(0))));
  parts.emplace_back();
  return list_of_values(std::move(parts));
}

Value Follower::variable(const Value& name, const Value& fallback) const {
  if (name.kind != String) return {};
  const std::string lower = lowercase(name.text);
  if (const auto own = variables_.find(lower); own != variables_.end()) return own->second;
  if (lower == "path") return text_value(spelled(join(windows_path_folders(system_), ";")));
  const Variables& variables = system_.settings.variables;
  if (variables.is_set(name.text)) return text_value(std::string(variables.get(name.text)));
  // Windows always sets these.
  if (is_among("systemroot windir", lower)) return text_value("C:\\Windows");
  return lower == "programfiles" ? text_value("C:\\Program Files") : fallback;
}

void Follower::set_variable(const Value& name, const Value& value) {
  if (name.kind != String) return;
  const std::string lower = lowercase(name.text);
  const bool is_sure = branch_ == running_->space->branch && !value.is_doubtful;
  if (lower != "path") {
    variables_[lower] = is_sure ? value : Value();
    return;
  }
  if (!value.is_text()) return;
  const std::string old = variable(name, none()).text;
  const auto known = tokens(old, ";");
  const auto entries = tokens(value.text, ";");
  // Each goes to the front in turn.
  for (const std::string_view entry : std::views::reverse(entries)) {
    const std::string folder = has(known, entry) ? "" : locate(entry);
    if (!folder.empty()) note({ImportEvent::Kind::AddsToPath, folder}, value.is_doubtful);
  }
  if (is_sure) variables_[lower] = value;
}

Strings Follower::matches_of(const std::string& pattern) const {
  const size_t first_wildcard = pattern.find_first_of("*?");
  if (first_wildcard == std::string::npos) return locate(pattern).empty() ? Strings() : Strings{pattern};
  const std::string top = parent_of(pattern.substr(0, first_wildcard + 1));
  Strings matches{locate(top.empty() ? "." : top)};
  for (const std::string_view part : tokens(std::string_view(pattern).substr(top.size()), "\\/")) {
    const bool recurses = part == "**";
    Strings deeper = recurses ? matches : Strings();
    for (std::deque folders(matches.begin(), matches.end()); !folders.empty(); folders.pop_front()) {
      for (const DirectoryEntry& entry : system_.files.entries(folders.front()).or_empty()) {
        constexpr size_t kMostMatches = 5000;
        const bool fits = recurses ? entry.kind == FileKind::Directory
                                   : matches_glob(lowercase(part), lowercase(entry.name));
        if (!fits || deeper.size() >= kMostMatches) continue;
        deeper.push_back(join_path(folders.front(), entry.name));
        if (recurses) folders.push_back(deeper.back());
      }
    }
    matches = std::move(deeper);
  }
  for (std::string& match : matches) match = spelled(match);
  // The order of NTFS.
  std::ranges::sort(matches, {}, lowercase);
  return matches;
}

// The functions of os.path, the methods of a Path, and with a dot before them its attributes.
Value Follower::call_on_path(std::string_view function, const Value& path, const Arguments& arguments) {
  if (!path.is_text() || path.text.size() > kLongestPath) return {};
  const auto is = [&](std::string_view names) { return is_among(names, function); };
  const auto same_kind = [&](std::string text) { return text_value(std::move(text), path.kind); };
  const std::string name = last_part_of(path.text);
  const size_t dot = std::min(name.rfind('.'), name.size());
  if (is("dirname .parent")) return same_kind(parent_of(path.text));
  if (is("basename .name")) return text_value(name);
  if (is(".stem .suffix")) return text_value(is(".stem") ? name.substr(0, dot) : name.substr(dot));
  if (is("split")) return list_of_texts({parent_of(path.text), name});
  if (is("splitext"))
    return list_of_texts({path.text.substr(0, path.text.size() - name.size() + dot), name.substr(dot)});
  if (is("expanduser expandvars normcase as_posix"))
    return has(path.text, '%') ? Value() : same_kind(path.text);
  if (is("abspath realpath normpath resolve absolute")) {
    const std::string plain = without_dots(replace_all(path.text, "\\", "/"));
    const bool is_whole = is("normpath") || plain.substr(1).starts_with(':');
    return same_kind(path.text.starts_with("\\\\")
                         ? path.text
                         : spelled(is_whole ? plain : system_.files.absolute(plain)));
  }
  if (is(".parents")) {
    Strings parents;
    for (std::string parent = parent_of(path.text); parent.size() > 1; parent = parent_of(parent))
      parents.push_back(parent);
    return list_of_texts(parents, Path);
  }
  if (is("join joinpath with_name")) {
    std::string whole = is("with_name") ? parent_of(path.text) : path.text;
    for (const Value& part : arguments.positional) {
      if (!part.is_text() || whole.size() > kLongestPath) return {};
      whole = path_joined(whole, part.text);
    }
    return same_kind(std::move(whole));
  }
  if (is("glob rglob") && arguments.get(0).is_text()) {
    const std::string pattern = (is("rglob") ? "**\\" : "") + arguments.get(0).text;
    return list_of_texts(matches_of(path_joined(path.text, pattern)), Path);
  }
  if (is("exists")) return number(!locate(path.text).empty());
  if (!is("isdir is_dir isfile is_file listdir iterdir open read_text")) return {};
  const std::string found = locate(path.text);
  const bool is_folder = !found.empty() && system_.files.is_directory(found);
  if (is("isdir is_dir isfile is_file"))
    return number(!found.empty() && is_folder == function.ends_with("dir"));
  if (found.empty()) {
    raise("FileNotFoundError OSError IOError");
    return {};
  }
  if (is("open read_text")) {
    constexpr size_t kLongestFile = 32'769;
    return text_value(system_.files.read_head(found, kLongestFile).or_empty(), is("open") ? File : String);
  }
  Strings entries = matches_of(path_joined(path.text, "*"));
  if (is("listdir")) std::ranges::transform(entries, entries.begin(), last_part_of);
  return list_of_texts(entries, is("listdir") ? String : Path);
}

Value Follower::call_on_list(const Value& list, std::string_view method, const Arguments& arguments) const {
  Values& items = *list.items;
  if (method == "get" && list.kind == Dictionary) {
    const Value value = item_at(list, arguments.get(0));
    return value.kind == None ? arguments.get(1) : value;
  }
  if (method == "copy") return {.kind = list.kind, .items = std::make_shared<Values>(items)};
  if (is_among("pop remove clear update setdefault", method)) {
    for (Value& item : items) item.is_doubtful = true;
    items.resize(std::min(items.size() + 2, kLongestList), {.is_doubtful = true});
  }
  if (!is_among("append add extend insert", method) || items.size() > kLongestList) return {};
  Values more = method == "extend" ? items_of(arguments.get(0)).value_or(Values{{.is_doubtful = true}})
                                   : Values{arguments.get(method == "insert" ? 1 : 0)};
  for (Value& item : more) {
    item.is_doubtful |= !trace_.encloses(branch_, static_cast<size_t>(list.number));
    // A list within a list could be this one.
    if (item.items) item = {};
  }
  items.insert(method == "insert" ? items.begin() : items.end(), more.begin(), more.end());
  return none();
}

std::optional<Value> Follower::call_builtin(const std::string& name, const Arguments& arguments) {
  const Value first = arguments.get(0);
  const Value second = arguments.get(1);
  if (is_among("str os.fspath os.fsdecode ctypes.c_wchar_p", name))
    return text_of(first) ? text_value(*text_of(first)) : Value();
  if (is_among("list tuple set frozenset sorted reversed iter", name)) {
    auto items = arguments.positional.empty() ? Values() : items_of(first);
    if (items && name == "reversed") std::ranges::reverse(*items);
    return items ? list_of_values(*items) : Value();
  }
  if (name == "next" && first.kind == List) return first.items->empty() ? second : first.items->front();
  if (name == "len" && first.kind == List && std::ranges::none_of(*first.items, &Value::is_doubtful))
    return number(std::ssize(*first.items));
  if (name == "bool") return truth_value(first.truth());
  if (name == "any" || name == "all") return test_items(first, name == "any");
  if (name == "isinstance") return is_instance(first, second);
  if (name == "open") return second.text.starts_with('w') ? Value() : call_on_path("open", first, {});
  if (name == "filter" || name == "map") {
    Values results;
    for (Value item : items_of(second).value_or(Values{{.is_doubtful = true}})) {
      if (++steps_ > kMostSteps) return Value();
      const Value result = first.kind == None ? item : call(first, {{item}});
      count_steps_for(result);
      item.is_doubtful |= !result.truth();
      if (name == "map" || result.truth() != false) results.push_back(name == "map" ? result : item);
    }
    return list_of_values(std::move(results));
  }
  if ((name != "hasattr" && name != "getattr") || second.kind != String) return std::nullopt;
  Value value = attribute(first, second.text);
  // Bundlers and other builds of Python set these.
  if (value.kind == Unknown && is_among("sys.frozen sys._MEIPASS sys.pypy_version_info sys.gettotalrefcount "
                                        "sys.getdlopenflags sys.setdlopenflags os.uname os.fork",
                                        value.text))
    return name == "getattr" ? arguments.get(2) : number(0);
  if (name == "getattr") return value;
  return value.kind != Unknown || value.truth() == true ? number(1) : Value();
}

std::optional<Value> Follower::call_importlib(const std::string& name, const Arguments& arguments) {
  const Value first = arguments.get(0);
  if (!first.is_text()) return std::nullopt;
  const auto specification = [&](const std::string& path, const Value& folders) {
    return new_object({{"origin", path.empty() ? none() : text_value(spelled(path))},
                       {"submodule_search_locations", folders}});
  };
  if (is_among("importlib.import_module __import__", name)) {
    const std::string whole = absolute_name(first.text, arguments.get(1, "package").text);
    Value module = import_value(whole);
    const bool gives_top = name == "__import__" && arguments.get(3, "fromlist").kind == None;
    return gives_top ? import_value(std::string(split(whole, ".")[0])) : module;
  }
  if (is_among("importlib.resources.files importlib_resources.files", name)) {
    const Module* module = import(first.text);
    return module && !module->folders.empty() ? text_value(spelled(module->folders[0]), Path) : Value();
  }
  if (name == "importlib.util.find_spec") {
    const size_t dot = first.text.rfind('.');
    const Module* parent = dot == std::string::npos ? nullptr : import(first.text.substr(0, dot));
    if (dot != std::string::npos && !parent) return Value();
    const auto known = modules_.find(first.text);
    const Module* module = known == modules_.end() ? find_module(first.text, parent) : known->second.get();
    return module ? specification(module->path, find_in(*module->space, "__path__").value_or(none()))
                  : Value();
  }
  // The finder carries its folder in its name.
  constexpr std::string_view kFinder = "<finder>";
  constexpr std::string_view kSearch = ".find_spec";
  if (name == "importlib.machinery.FileFinder")
    return new_object({{"find_spec", named(format("{}{}{}", kFinder, first.text, kSearch))}});
  if (!name.starts_with(kFinder) || !name.ends_with(kSearch)) return std::nullopt;
  const std::string folder =
      locate(name.substr(kFinder.size(), name.size() - kFinder.size() - kSearch.size()));
  const std::string path = extension_at(system_.files, python_, join_path(folder, first.text));
  return path.empty() ? none() : specification(path, none());
}

std::optional<Value> Follower::ask_installation(const std::string& name, const Arguments& arguments) const {
  const Value site = python_.site_folders.empty() ? Value() : text_value(spelled(python_.site_folders[0]));
  const Value prefix = standard_value("sys.prefix");
  const auto paths = [&] {
    return dictionary_of(
        {text_value("purelib"), site, text_value("platlib"), site, text_value("data"), prefix});
  };
  if (name == "site.getsitepackages") return list_of_values({prefix, site});
  if (name == "site.getuserbase" ||
      (name == "sysconfig.get_config_var" && arguments.get(0).text == "userbase"))
    return standard_value("site.USER_BASE");
  if (name == "site.getusersitepackages")
    return text_value(python_.user_site.empty() ? "~" : spelled(python_.user_site));
  if (name == "sysconfig.get_paths") return paths();
  if (name == "sysconfig.get_path") return call_on_list(paths(), "get", {{arguments.get(0), Value()}});
  if (name == "os.getcwd") return text_value(spelled(system_.files.working_directory()));
  if (name == "platform.machine" && !installation_.machine.empty())
    return text_value(installation_.machine == "aarch64" ? "ARM64" : "AMD64");
  if (name == "platform.architecture" && !installation_.machine.empty())
    return list_of_texts({installation_.machine == "i386" ? "32bit" : "64bit", "WindowsPE"});
  return std::nullopt;
}

Value Follower::call_standard(const std::string& name, const Arguments& arguments) {
  const Value first = arguments.get(0);
  const auto with_first_as_path = [&](std::string_view function, Value::Kind kind) {
    if (!first.is_text()) return Value();
    const Values rest(arguments.positional.begin() + 1, arguments.positional.end());
    return call_on_path(function, text_value(first.text, kind), {rest});
  };
  if (auto value = call_loader(name, arguments)) return *value;
  if (name.starts_with("os.path.") || name == "os.listdir")
    return with_first_as_path(std::string_view(name).substr(name.rfind('.') + 1), String);
  if (name.starts_with("pathlib.") && name.ends_with("Path")) return with_first_as_path("join", Path);
  if (is_among("glob.glob glob.iglob", name))
    return first.is_text() ? list_of_texts(matches_of(first.text)) : Value();
  if (is_among("os.getenv os.environ.get os.environ.setdefault", name))
    return variable(first, arguments.get(1, "default"));
  if (name == "pkgutil.extend_path") return arguments.get(0);
  if (auto value = call_builtin(name, arguments)) return *value;
  if (auto value = call_importlib(name, arguments)) return *value;
  if (auto value = ask_installation(name, arguments)) return *value;
  Value result = standard_value(name + "()");
  return result.kind == Unknown ? Value() : result;
}

}  // namespace ldwhy::python
