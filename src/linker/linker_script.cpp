#include "linker/linker_script.hpp"

#include <array>

#include "support/errors.hpp"
#include "support/format.hpp"
#include "support/text.hpp"
#include "symbols/demangle.hpp"

namespace ldwhy {
namespace {

// Which characters end a word depends on the place: a file name may hold `=`, and a C++ pattern `::`.
constexpr std::string_view kInCommands = "(){};,=";
constexpr std::string_view kInFileLists = "(),;";
constexpr std::string_view kInVersions = "{};:";

struct Token {
  std::string_view text;
  bool quoted = false;

  bool is(std::string_view word) const { return !quoted && text == word; }
  bool is_end() const { return is(""); }
};

class Lexer {
 public:
  explicit Lexer(std::string_view text) : text_(without_byte_order_mark(text)) {
    if (const size_t zero = text_.find('\0'); zero != std::string_view::npos) {
      at_ = zero;
      fail("is not text");
    }
  }

  [[noreturn]] void fail(std::string_view problem) const {
    throw FormatError(format("line {}", 1 + std::ranges::count(text_.substr(0, at_), '\n')), problem);
  }

  Token next(std::string_view punctuation) {
    skip_blanks();
    if (at_ == text_.size()) return {};
    const size_t start = at_;
    if (text_[at_++] == '"') {
      skip_past("\"", "has a quote that is never closed");
      return {text_.substr(start + 1, at_ - start - 2), true};
    }
    while (!has(punctuation, text_[start]) && at_ < text_.size() && !blank_length() && !is_at("/*")) {
      if (!is_at("::") && has(punctuation, text_[at_])) break;
      at_ += is_at("::") ? 2U : 1U;
    }
    return {text_.substr(start, at_ - start)};
  }

  // For a place where the script may not end.
  Token required(std::string_view punctuation) {
    const Token token = next(punctuation);
    if (token.is_end()) fail("ends in the middle of a command");
    return token;
  }

  bool accept(std::string_view mark) {
    skip_blanks();
    if (!is_at(mark)) return false;
    at_ += mark.size();
    return true;
  }

 private:
  bool is_at(std::string_view mark) const { return text_.substr(at_).starts_with(mark); }

  size_t blank_length() const {
    if (is_at("\\\n") || is_at("\\\r")) return 2;
    return has(kWhitespace, text_[at_]) ? 1 : 0;
  }

  void skip_past(std::string_view mark, std::string_view problem) {
    const size_t end = text_.find(mark, at_);
    if (end == std::string_view::npos) fail(problem);
    at_ = end + mark.size();
  }

  void skip_blanks() {
    while (at_ < text_.size()) {
      if (is_at("/*")) {
        at_ += 2;
        skip_past("*/", "has a comment that is never closed");
      } else if (is_at("#")) {
        at_ = std::min(text_.find('\n', at_), text_.size());
      } else if (const size_t length = blank_length()) {
        at_ += length;
      } else {
        return;
      }
    }
  }

  std::string_view text_;
  size_t at_ = 0;
};

// From after the `{` of a version node to its `}`.
void read_version_node(Lexer& lexer, VersionScript& script) {
  SymbolPatterns* patterns = &script.global;
  bool is_cxx = false;
  for (size_t depth = 1; depth > 0;) {
    const Token token = lexer.required(kInVersions);
    if (token.is("}")) {
      --depth;
      is_cxx = false;
    } else if (token.is("{")) {
      ++depth;
    } else if ((token.is("global") || token.is("local")) && lexer.accept(":")) {
      patterns = token.is("global") ? &script.global : &script.local;
    } else if (token.is("extern")) {
      is_cxx = lexer.required(kInVersions).text == "C++";
    } else if (!token.is(";")) {
      patterns->add(std::string(token.text), is_cxx, token.quoted);
    }
  }
}

void read_version_nodes(Lexer& lexer, VersionScript& script) {
  for (Token token = lexer.next(kInVersions); !token.is_end() && !token.is("}");
       token = lexer.next(kInVersions)) {
    if (token.is("{")) read_version_node(lexer, script);
  }
}

// From after a `(` to its `)`, without the punctuation.
Strings read_arguments(Lexer& lexer) {
  Strings words;
  for (size_t depth = 1; depth > 0;) {
    const Token token = lexer.required(kInFileLists);
    depth = depth + token.is("(") - token.is(")");
    if (token.quoted || !contains(kInFileLists, token.text)) words.emplace_back(token.text);
  }
  return words;
}

void read_inputs(Lexer& lexer, int group, LinkerScript& script) {
  for (size_t depth = 1; depth > 0;) {
    const Token token = lexer.required(kInFileLists);
    if (token.is("AS_NEEDED") && lexer.accept("(")) {
      ++depth;
    } else if (token.is(")")) {
      --depth;
    } else if (token.is("(")) {
      lexer.fail("has a bracket in a list of files");
    } else if (!token.is(",") && !token.is(";")) {
      script.inputs.push_back({std::string(token.text), depth > 1, group});
    }
  }
}

// From after an opening bracket to the one that closes it, or for a `depth` of 0 to the end of the statement.
void read_layout(Lexer& lexer, size_t depth, LinkerScript& script) {
  const bool is_statement = depth == 0;
  for (Token previous;;) {
    const Token token = lexer.required(kInCommands);
    if (token.is("KEEP") && lexer.accept("(")) {
      append(script.kept_sections, read_arguments(lexer));
    } else if (token.is("INCLUDE")) {
      script.inputs.push_back({std::string(lexer.required(kInFileLists).text)});
    } else if (token.is("=") && !previous.is_end() && !lexer.accept("=")) {
      script.defined.emplace_back(previous.text);
    } else if (token.is("(") || token.is("{")) {
      ++depth;
    } else if (token.is(")") || token.is("}")) {
      if (depth == 0) lexer.fail("closes a bracket that is not open");
      if (--depth == 0 && !is_statement) return;
    } else if (token.is(";") && depth == 0) {
      return;
    }
    previous = token;
  }
}

void read_call(Lexer& lexer, const Token& name, int& groups, LinkerScript& script) {
  const auto first_argument = [&] {
    const Strings words = read_arguments(lexer);
    return words.empty() ? "" : words[0];
  };
  if (name.is("INPUT") || name.is("STARTUP") || name.is("GROUP")) {
    read_inputs(lexer, name.is("GROUP") ? ++groups : 0, script);
  } else if (name.is("SEARCH_DIR")) {
    append(script.search_folders, read_arguments(lexer));
  } else if (name.is("EXTERN")) {
    append(script.wanted, read_arguments(lexer));
  } else if (name.is("ENTRY")) {
    script.entry = first_argument();
  } else if (name.is("OUTPUT_FORMAT")) {
    script.output_format = first_argument();
  } else if (std::ranges::all_of(name.text, [](char c) { return is_upper(c) || c == '_'; })) {
    read_layout(lexer, 1, script);
  } else {
    lexer.fail("is not a command of a linker script");
  }
}

}  // namespace

void SymbolPatterns::add(std::string pattern, bool is_cxx, bool is_literal) {
  const bool is_name = is_literal || pattern.find_first_of("*?[") == std::string::npos;
  const int strength = is_name ? 3 : pattern == "*" ? 1 : 2;
  patterns_.push_back({std::move(pattern), is_cxx, strength});
}

void SymbolPatterns::add_all(const SymbolPatterns& more) { append(patterns_, more.patterns_); }

int SymbolPatterns::match(std::string_view symbol) const {
  int best = 0;
  std::string demangled;
  for (const Pattern& pattern : patterns_) {
    if (pattern.strength <= best) continue;
    if (pattern.is_cxx && demangled.empty()) demangled = demangle(symbol);
    const std::string_view name = pattern.is_cxx ? demangled : symbol;
    if (pattern.strength == 3 ? pattern.text == name : matches_glob(pattern.text, name))
      best = pattern.strength;
  }
  return best;
}

bool VersionScript::hides(std::string_view symbol) const {
  const int hidden = local.match(symbol);
  return hidden > 0 && hidden > global.match(symbol);
}

LinkerScript parse_linker_script(std::string_view text) {
  constexpr std::array kBareWords{";", ",", "FORCE_COMMON_ALLOCATION", "INHIBIT_COMMON_ALLOCATION",
                                  "FORCE_GROUP_ALLOCATION"};
  LinkerScript script;
  Lexer lexer(text);
  int groups = 0;
  for (Token token = lexer.next(kInCommands); !token.is_end(); token = lexer.next(kInCommands)) {
    if (has(kBareWords, token.text)) continue;
    if (token.is("INCLUDE")) {
      script.inputs.push_back({std::string(lexer.required(kInFileLists).text)});
    } else if (token.is("INSERT")) {
      lexer.required(kInCommands);
      lexer.required(kInCommands);
    } else if (lexer.accept("(")) {
      read_call(lexer, token, groups, script);
    } else if (token.is("VERSION") && lexer.accept("{")) {
      read_version_nodes(lexer, script.versions);
    } else if (lexer.accept("{")) {
      read_layout(lexer, 1, script);
    } else if (lexer.accept("=") || lexer.accept("+=") || lexer.accept("-=")) {
      script.defined.emplace_back(token.text);
      read_layout(lexer, 0, script);
    } else {
      lexer.fail("is not a command of a linker script");
    }
  }
  return script;
}

VersionScript parse_version_script(std::string_view text) {
  VersionScript script;
  Lexer lexer(text);
  read_version_nodes(lexer, script);
  return script;
}

}  // namespace ldwhy
