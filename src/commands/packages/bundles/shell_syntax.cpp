#include "commands/packages/bundles/shell_syntax.hpp"

#include <array>
#include <utility>

namespace ldwhy {
namespace {

using Link = ScriptCommand::Link;

class Splitter {
 public:
  explicit Splitter(std::string_view text) : text_(text) {}

  ScriptCommands run() {
    while (at_ < text_.size()) {
      if (take(" ") || take("\t") || take("\\\n")) continue;
      if (text_[at_] == '#') {
        at_ = std::min(text_.find('\n', at_), text_.size());
      } else if (!patterns_.empty()) {
        take_part_of_patterns();
      } else if (!take_operator()) {
        add_word(take_word());
      }
    }
    finish();
    return std::move(commands_);
  }

 private:
  bool take(std::string_view token) {
    const bool is_there = text_.substr(at_).starts_with(token);
    if (is_there) at_ += token.size();
    return is_there;
  }

  void finish() {
    if (!current_.words.empty()) commands_.push_back(std::exchange(current_, {}));
  }

  void take_part_of_patterns() {
    if (take("\n")) {
      skip_document();
    } else if (take(")")) {
      commands_.push_back({std::exchange(patterns_, {})});
    } else if (!take("(") && !take("|")) {
      patterns_.push_back(take_word());
      if (patterns_.size() > 2 || patterns_[1] != "esac") return;
      patterns_.clear();
      add_word("esac");
    }
  }

  bool take_operator() {
    if (take("&&") || take("||")) {
      finish();
      current_.link = text_[at_ - 1] == '&' ? Link::IfTrue : Link::IfFalse;
    } else if (take("()")) {
      if (current_.words.size() == 1) current_.words.insert(current_.words.begin(), "function");
      finish();
    } else if (take("(")) {
      finish();
      add_word("(");
      ++subshells_;
    } else if (take(")")) {
      finish();
      if (subshells_ > 0) add_word(")");
      subshells_ -= subshells_ > 0;
    } else if (take("\n")) {
      finish();
      skip_document();
    } else if (take(";;&") || take(";&") || take(";;")) {
      finish();
      patterns_ = {std::string(text_[at_ - 1] == '&' ? kBranchFallenInto : kBranch)};
    } else if (take(";") || take("|") || take("&")) {
      finish();
    } else {
      return false;
    }
    return true;
  }

  void skip_document() {
    while (!document_end_.empty() && at_ < text_.size()) {
      const size_t end = std::min(text_.find('\n', at_), text_.size() - 1) + 1;
      if (trim(text_.substr(at_, end - at_)) == document_end_) document_end_.clear();
      at_ = end;
    }
  }

  std::string take_word() {
    const size_t start = at_;
    const auto is_in_word = [&] {
      if (text_[at_] == '&') return text_[at_ - 1] == '>' || text_[at_ - 1] == '<';
      return text_[at_] == '(' ? text_[at_ - 1] == '=' : !has(std::string_view(" \t\n;|)"), text_[at_]);
    };
    do at_ = end_of_shell_piece(text_, at_);
    while (at_ < text_.size() && is_in_word());
    return std::string(text_.substr(start, at_ - start));
  }

  // Returns whether the word was a redirection, or its file.
  bool redirects(std::string_view word) {
    const size_t sign = std::min(word.find_first_not_of(kDigits), word.size());
    const size_t rest = std::min(word.find_first_not_of("<>-", sign), word.size());
    if (redirection_.empty()) {
      if (!starts_with_any(word.substr(sign), {"<", ">"})) return false;
      redirection_ = word.substr(sign, rest - sign);
      word.remove_prefix(rest);
    }
    if (word.empty()) return true;
    if (const auto bare = tokens(word, "'\"\\");
        !bare.empty() && (redirection_ == "<<" || redirection_ == "<<-"))
      document_end_ = bare[0];
    redirection_.clear();
    return true;
  }

  void add_word(const std::string& word) {
    constexpr std::array kKeywords{"if",   "then", "elif", "else", "fi", "while", "until", "do",
                                   "done", "esac", "{",    "}",    "(",  ")",     "!"};
    if (redirects(word)) return;
    Strings& words = current_.words;
    if (word == "{" && words.size() == 2 && words[0] == "function") finish();
    words.push_back(word);
    const bool opens_case = words[0] == "case" && word == "in";
    if (opens_case) patterns_ = {std::string(kBranch)};
    if (opens_case || (words.size() == 1 && has(kKeywords, word))) finish();
  }

  std::string_view text_;
  size_t at_ = 0;
  size_t subshells_ = 0;
  std::string redirection_;
  std::string document_end_;
  Strings patterns_;  // Not empty while those of a branch are read.
  ScriptCommand current_;
  ScriptCommands commands_;
};

}  // namespace

ScriptCommands split_script(std::string_view text) { return Splitter(text).run(); }

size_t end_of_shell_piece(std::string_view text, size_t at, int depth) {
  constexpr int kDeepest = 64;
  const std::string_view rest = text.substr(at);
  if (depth > kDeepest) return text.size();
  if (rest[0] == '\\') return std::min(at + 2, text.size());
  if (rest[0] == '\'' || rest[0] == '`') return std::min(text.find(rest[0], at + 1), text.size() - 1) + 1;
  if (!starts_with_any(rest, {"\"", "(", "$(", "${"})) return at + 1;
  const char closer = rest[0] == '"' ? '"' : rest.starts_with("${") ? '}' : ')';
  for (at += rest[0] == '$' ? 2 : 1; at < text.size() && text[at] != closer;) {
    const bool is_plain = closer == '"' && (text[at] == '\'' || text[at] == '(');
    at = is_plain ? at + 1 : end_of_shell_piece(text, at, depth + 1);
  }
  return std::min(at + 1, text.size());
}

}  // namespace ldwhy
