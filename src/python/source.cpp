#include "python/source.hpp"

#include "knowledge/library_names.hpp"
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

void read_imports(const std::vector<PythonStatement>& statements, PythonSource& source) {
  bool global = false;
  bool may_have_opened = false;
  for (const PythonStatement& line : statements) {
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

void add_calls(const PythonStatement& statement, PythonWords& called) {
  if (statement.code.starts_with("def ")) return;
  auto parts = split(statement.code, "(");
  parts.pop_back();
  for (const std::string_view part : parts) called.emplace(part.substr(part.find_last_of(" .=,[") + 1));
}

}  // namespace

PythonSource read_python_source(std::string_view text, const PythonPlatform& platform,
                                const PythonContext& context) {
  auto [statements, names] = live_statements(text, platform, context);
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
    if (context.wants_certainty) add_calls(statement, source.called);
    if (context.wants_certainty && opens_only_literals && !opens) continue;
    for (const std::string_view name : named) {
      add_once(source.libraries, name);
      if (opens_locally) add_once(source.opened_locally, name);
    }
  }
  return source;
}

}  // namespace ldwhy
