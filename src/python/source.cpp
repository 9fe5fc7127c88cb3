#include "python/source.hpp"

#include "knowledge/library_names.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace ldwhy {
namespace {

constexpr size_t kNowhere = std::string_view::npos;

void add_imports(std::string_view statement, bool global, std::vector<PythonSource::Import>& imports) {
  const size_t keyword = statement.starts_with("import ") ? 0 : statement.find(" import");
  if (keyword == kNowhere || (keyword > 0 && !statement.starts_with("from"))) return;
  PythonSource::Import base{.module = "", .global = global};
  if (keyword > 0) {
    const std::string_view from = trim(statement.substr(4, keyword - std::min<size_t>(keyword, 4)));
    base.level = std::min(from.find_first_not_of('.'), from.size());
    base.module = from.substr(base.level);
    imports.push_back(base);
  }
  for (const std::string_view item : tokens(statement.substr(keyword + 7), ",()")) {
    const auto words = tokens(item);
    if (words.empty()) continue;
    imports.push_back(base);
    imports.back().module.append(base.module.empty() ? "" : ".").append(words[0]);
  }
}

bool mentions(const PythonStatement& statement, std::initializer_list<std::string_view> words) {
  return std::ranges::any_of(words, [&](std::string_view word) { return contains(statement.code, word); });
}

bool opens_library(const PythonStatement& statement) {
  return mentions(statement, {"CDLL", "LoadLibrary", "load_library", "dlopen"}) &&
         !contains(statement.code, "dlopenflags");
}

// As in `from ctypes import CDLL`.
bool only_imports(const PythonStatement& statement) {
  return statement.code.starts_with("from ") && !has(statement.code, ';');
}

bool opens_by_expression(const PythonStatement& statement) {
  return opens_library(statement) && !only_imports(statement) &&
         !mentions(statement, {"CDLL(\",", "CDLL(\")"});
}

using Statements = std::vector<PythonStatement>;

bool is_def(const PythonStatement& statement) { return statement.code.starts_with("def "); }

std::vector<std::string_view> words_in(std::string_view code) { return tokens(code, " \t()[]{},.:=+/%\""); }

std::vector<std::string_view> functions_called_in(const PythonStatement& statement) {
  // The body of a short function may follow its head.
  const size_t start = is_def(statement) ? std::min(statement.code.find("):"), statement.code.size()) : 0;
  auto parts = split(std::string_view(statement.code).substr(start), "(");
  parts.pop_back();
  for (std::string_view& part : parts) part.remove_prefix(part.find_last_of(" .=,[") + 1);
  return parts;
}

std::string_view function_defined_by(const PythonStatement& statement) {
  return trim(split(std::string_view(statement.code).substr(4), "(")[0]);
}

bool sounds_like_loader(std::string_view function) {
  return matches_any_glob("*load* *lib* *dll* *open*", lowercase(function));
}

// With `*` for each field of a format.
std::string pattern_of(std::string_view string) {
  std::string pattern;
  int depth = 0;
  for (const char c : replace_all(string, "%s", "{}")) {
    if (c == '{' && depth++ == 0) pattern += '*';
    if (depth == 0) pattern += c;
    if (c == '}' && depth > 0) --depth;
  }
  return pattern;
}

// The strings of a statement, and those that its variables were last given.
void add_patterns(const Statements& statements, size_t at, int steps_back, Strings& patterns) {
  constexpr size_t kFarthestAssignment = 100;
  for (const std::string_view string : statements[at].strings) {
    if (!string.empty() && !has(string, ' ')) add_once(patterns, base_name(pattern_of(string)));
  }
  auto variables = steps_back > 0 ? words_in(statements[at].code) : std::vector<std::string_view>();
  for (size_t back = 1; !variables.empty() && back <= std::min(at, kFarthestAssignment); ++back) {
    const size_t i = at - back;
    const std::string_view code = statements[i].code;
    const std::string_view name = code.starts_with("for ") ? split(code, " ")[1] : trim(split(code, "=")[0]);
    if (std::erase(variables, name) > 0) add_patterns(statements, i, steps_back - 1, patterns);
  }
}

// Follows the calls of a file in order. Those of a function take effect where it is called.
class CallReader {
 public:
  CallReader(const Statements& statements, PythonSource& source) : statements_(statements), source_(source) {}

  void read(size_t at) {
    const PythonStatement& line = statements_[at];
    if (is_def(line)) {
      function_ = function_defined_by(line);
      is_global_ = false;
    }
    if (source_.opens_libraries && line.is_in_function) {
      is_global_ = is_global_ || contains(line.code, "RTLD_GLOBAL");
      if (opens_library(line) && !is_def(line) && !only_imports(line))
        source_.loaders[function_] = is_global_;
    }
    if (!line.calls_own_function && !mentions(line, {"load", "Load", "lib", "dll", "open"})) return;
    for (const std::string_view called : functions_called_in(line)) {
      const std::string name(called);
      const auto loader = source_.loaders.find(name);
      if (line.is_in_function && loader != source_.loaders.end())
        source_.loaders.emplace(function_, loader->second);
      const auto body = calls_in_.find(name);
      std::vector<PythonSource::Call> calls;
      if (body != calls_in_.end() && !(line.is_in_function && name == function_)) calls = body->second;
      if (sounds_like_loader(name)) {
        add_patterns(statements_, at, 2, calls.emplace_back(PythonSource::Call{name, {}}).patterns);
        if (calls.back().patterns.empty()) calls.pop_back();
      }
      for (PythonSource::Call& call : calls) {
        call.imports_before = source_.imports.size();
        auto& list = line.is_in_function ? calls_in_[function_] : source_.calls;
        if (list.size() < kMostCalls) list.push_back(std::move(call));
      }
    }
  }

 private:
  // Functions that each call the last one twice would double it again and again.
  static constexpr size_t kMostCalls = 256;

  const Statements& statements_;
  PythonSource& source_;
  std::string function_;
  bool is_global_ = false;
  std::map<std::string, std::vector<PythonSource::Call>> calls_in_;
};

void read_imports(const Statements& statements, PythonSource& source) {
  CallReader calls(statements, source);
  bool global = false;
  bool may_have_opened = false;
  for (size_t at = 0; at < statements.size(); ++at) {
    const PythonStatement& line = statements[at];
    calls.read(at);
    if (!may_have_opened && !line.is_in_function && !only_imports(line) &&
        (line.calls_own_function || opens_library(line))) {
      may_have_opened = true;
      source.imports_before_opening = source.imports.size();
    }
    if (line.is_in_function || !mentions(line, {"import", "setdlopenflags"})) continue;
    for (const std::string_view statement : tokens(line.code, ";:")) {
      // A condition that is not known is false as a rule, as PyTorch's is.
      if (contains(statement, "setdlopenflags"))
        global = !line.is_conditional && contains(statement, "RTLD_GLOBAL");
      add_imports(trim(statement), global, source.imports);
    }
  }
}

std::vector<std::string_view> libraries_named_in(const PythonStatement& statement) {
  std::vector<std::string_view> names;
  for (const std::string_view string : statement.strings) {
    if (contains(string, " ") || string.ends_with(".dylib") || string.ends_with(".dll")) continue;
    for (const std::string_view word : tokens(string, "/{}%*")) {
      if (word.starts_with("lib") || is_shared_library_name(word))
        names.push_back(link_name(word.substr(0, word.find_last_not_of('.') + 1)));
    }
  }
  return names;
}

PythonSource summarise(LivePython live, const PythonContext& context) {
  auto& [statements, names] = live;
  PythonSource source;
  source.names = std::move(names);
  source.opens_libraries = std::ranges::any_of(statements, opens_library);
  // Where every library is opened by a literal name, another string opens nothing.
  const bool opens_only_literals =
      source.opens_libraries && std::ranges::none_of(statements, opens_by_expression);
  read_imports(statements, source);
  for (const PythonStatement& statement : statements) {
    const bool opens = opens_library(statement);
    const std::vector<std::string_view> named = libraries_named_in(statement);
    if (opens && !only_imports(statement) && named.empty()) source.opens_computed_name = true;
    if (source.opens_libraries && contains(statement.code, "RTLD_GLOBAL")) source.opens_globally = true;
    const bool opens_locally = opens && mentions(statement, {"CDLL(", "cdll.LoadLibrary("}) &&
                               !contains(lowercase(statement.code), "global") &&
                               !mentions(statement, {"mode", "flag"});
    if (context.wants_certainty) {
      for (const std::string_view function : functions_called_in(statement)) source.called.emplace(function);
    }
    if (context.wants_certainty && opens_only_literals && !opens) continue;
    for (const std::string_view name : named) {
      add_once(source.libraries, name);
      if (opens_locally) add_once(source.opened_locally, name);
    }
  }
  return source;
}

std::string_view stem_of(std::string_view path) { return split(base_name(path), ".")[0]; }

bool imports_goal(const PythonStatement& statement, const LoadGoal& goal) {
  return starts_with_any(statement.code, {"import ", "from "}) &&
         has(words_in(statement.code), stem_of(goal.path));
}

bool names_goal(const PythonStatement& statement, const LoadGoal& goal) {
  if (goal.by_any_name) return opens_by_expression(statement) && libraries_named_in(statement).empty();
  return imports_goal(statement, goal) ||
         std::ranges::any_of(statement.strings, [&](std::string_view string) {
           const std::string pattern = pattern_of(string);
           return !has(string, ' ') && (is_named_by(base_name(pattern), goal.path) ||
                                        is_named_by(split(pattern, ".").back(), goal.path));
         });
}

Statements::const_iterator find_load(const Statements& statements, const LoadGoal& goal) {
  const auto mention =
      std::ranges::find_if(statements, [&](const PythonStatement& line) { return names_goal(line, goal); });
  const auto import = std::find_if(mention, statements.end(), [&](const PythonStatement& line) {
    return imports_goal(line, goal) || mentions(line, {"import_module(", "__import__(", "module_from_spec("});
  });
  if (goal.is_extension && import != statements.end()) return import;
  return std::find_if(mention, statements.end(), [](const PythonStatement& line) {
    return std::ranges::any_of(functions_called_in(line), [](std::string_view function) {
      return matches_any_glob("*load* *dll dlopen", lowercase(function));
    });
  });
}

// A function runs once the file has, unless the file calls it.
Statements::const_iterator next_own_call(const Statements& statements, Statements::const_iterator from) {
  return std::find_if(from, statements.end(),
                      [](const PythonStatement& line) { return line.calls_own_function; });
}

// As if the function that holds `load` were part of the file's top level.
Statements statements_before(const Statements& statements, Statements::const_iterator load) {
  auto start = load;
  while (load->is_in_function && start != statements.begin() && !is_def(*start)) --start;
  const auto end = load->is_in_function ? next_own_call(statements, load) : load;
  Statements way;
  std::copy_if(statements.begin(), end, std::back_inserter(way),
               [](const PythonStatement& line) { return !line.is_in_function; });
  for (auto line = start; line != load; ++line) {
    if (!is_def(*line)) way.emplace_back(*line).is_in_function = false;
  }
  NameSet called;
  for (const PythonStatement& line : way) {
    for (const std::string_view function : functions_called_in(line)) called.insert(function);
  }
  Statements helpers;
  bool is_called = false;
  for (auto line = statements.begin(); line != statements.end(); ++line) {
    if (is_def(*line)) is_called = line != start && called.contains(function_defined_by(*line));
    if (is_called && line->is_in_function) helpers.push_back(*line);
  }
  append(helpers, way);
  return helpers;
}

}  // namespace

PythonSource read_python_source(std::string_view text, const PythonPlatform& platform,
                                const PythonContext& context) {
  return summarise(live_statements(text, platform, context), context);
}

bool is_named_by(std::string_view pattern, std::string_view path) {
  constexpr size_t kTellingLength = 3;
  // lib*.so would name them all.
  if (has(pattern, '*') && replace_all(link_name(pattern), "*", "").size() < kTellingLength) return false;
  const std::string_view name = base_name(path);
  return std::ranges::any_of(
      std::array{name, name.substr(0, name.find(".so")), stem_of(name), link_name(name)},
      [&](std::string_view spelling) { return matches_glob(pattern, spelling); });
}

bool may_load(std::string_view text, const LoadGoal& goal) {
  if (goal.by_any_name)
    return contains(text, "CDLL") || contains(text, "LoadLibrary") || contains(text, "load_library");
  std::string_view name = stem_of(goal.path);
  if (name.starts_with("lib")) name.remove_prefix(3);
  // A release at its end may be filled in.
  name = name.substr(0, name.find_last_not_of("0123456789_") + 1);
  if (name.empty()) return false;
  for (size_t at = find_bytes(text, name); at != kNowhere; at = find_bytes(text, name, at + 1)) {
    const std::string_view before = text.substr(0, at);
    const char next = at + name.size() < text.size() ? text[at + name.size()] : ' ';
    if ((before.empty() || !is_identifier_char(before.back()) || before.ends_with("lib")) &&
        !is_lower(next) && !is_upper(next))
      return true;
  }
  return false;
}

std::optional<PythonSource> read_way_to(const LoadGoal& goal, std::string_view text,
                                        const PythonPlatform& platform, const PythonContext& context) {
  LivePython live = live_statements(text, platform, context);
  const auto load = find_load(live.statements, goal);
  if (load == live.statements.end()) return std::nullopt;
  const bool ends_in_function =
      load->is_in_function && next_own_call(live.statements, load) == live.statements.end();
  live.statements = statements_before(live.statements, load);
  PythonSource way = summarise(std::move(live), context);
  way.ends_in_function = ends_in_function;
  return way;
}

}  // namespace ldwhy
