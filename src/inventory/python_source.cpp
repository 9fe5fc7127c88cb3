#include "inventory/python_source.hpp"

#include <array>
#include <optional>

#include "inventory/library_names.hpp"
#include "support/text.hpp"

namespace ldwhy {
namespace {

constexpr size_t kNowhere = std::string_view::npos;

struct Text {
  std::string code;  // One line for each logical line, without comments and strings.
  std::vector<std::string_view> strings;
};

Text separate_strings(std::string_view source) {
  Text text;
  int brackets = 0;
  for (size_t at = 0; at < source.size(); ++at) {
    const char c = source[at];
    if (c == '#') {
      at = std::min(source.find('\n', at), source.size()) - 1;
    } else if (c == '\\') {
      at = std::min(source.find('\n', at), source.size());
    } else if (c == '"' || c == '\'') {
      const std::string quote(source.substr(at, 3) == std::string(3, c) ? 3 : 1, c);
      const size_t start = at += quote.size();
      while (at < source.size() && (source[at] != c || source.substr(at, quote.size()) != quote))
        at += source[at] == '\\' ? 2 : 1;
      if (quote.size() == 1) text.strings.push_back(source.substr(start, at - start));
      at += quote.size() - 1;
    } else {
      brackets += (c == '(' || c == '[' || c == '{') - (c == ')' || c == ']' || c == '}');
      text.code += c == '\n' && brackets > 0 ? ' ' : c;
    }
  }
  return text;
}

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

void read_imports(std::string_view code, PythonSource& source) {
  std::optional<size_t> skipped_block;
  bool global = false;
  for (const std::string_view line : tokens(code, "\r\n")) {
    const size_t indent = line.find_first_not_of(kWhitespace);
    if (indent == kNowhere || (skipped_block && indent > *skipped_block)) continue;
    const std::string_view rest = line.substr(indent);
    const bool is_for_later = rest.starts_with("def ") || rest.starts_with("async def ") ||
                              (rest.starts_with("if ") && contains(rest, "TYPE_CHECKING"));
    skipped_block = is_for_later ? std::optional(indent) : std::nullopt;
    if (is_for_later || (!contains(rest, "import") && !contains(rest, "setdlopenflags"))) continue;
    for (const std::string_view statement : tokens(rest, ";:")) {
      // An indented call is under some condition, which PyTorch's shows to be false as a rule.
      if (contains(statement, "setdlopenflags")) global = indent == 0 && contains(statement, "RTLD_GLOBAL");
      add_imports(trim(statement), global, source.imports);
    }
  }
}

}  // namespace

PythonSource read_python_source(std::string_view text) {
  const auto [code, strings] = separate_strings(without_byte_order_mark(text));
  PythonSource source;
  read_imports(code, source);
  constexpr std::array kOpeners{"CDLL", "LoadLibrary", "load_library", "dlopen"};
  source.opens_libraries =
      std::ranges::any_of(kOpeners, [&code = code](const char* name) { return contains(code, name); });
  source.opens_globally = source.opens_libraries && contains(code, "RTLD_GLOBAL");
  for (const std::string_view string : strings) {
    if (contains(string, " ")) continue;
    for (const std::string_view word : tokens(string, "/{}%*")) {
      if (word.starts_with("lib") || is_shared_library_name(word))
        add_once(source.libraries, link_name(word.substr(0, word.find_last_not_of('.') + 1)));
    }
  }
  return source;
}

}  // namespace ldwhy
