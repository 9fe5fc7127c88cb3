#pragma once

#include <string>
#include <string_view>

namespace ldwhy {

// What comparisons with a message's fixed words pass over: wrapping moves spaces, and Markdown eats quotes.
constexpr bool is_filler(char c) { return c == ' ' || c == '\n' || c == '\v' || c == '\'' || c == '*'; }
constexpr char folded(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }

// Reads the fields of a message out of plain_text, in either direction, and rejoins those that wrapping
// broke. A read that fails returns false or an empty string.
class LogCursor {
 public:
  // Nothing before `floor` is read.
  LogCursor(std::string_view text, size_t position, size_t floor);

  size_t position() const { return at_; }

  bool skip(std::string_view words);
  std::string path();
  std::string path_in_brackets();
  std::string windows_file();
  std::string symbol();
  std::string decorated_name();
  std::string word();
  std::string quoted();
  std::string rest_of_line();
  std::string reason();
  std::string template_argument() { return until('>'); }
  bool skip_clause();
  void skip_uuid();

  bool skip_back(std::string_view words);
  std::string path_back();
  std::string word_back();
  std::string quoted_back();
  bool skip_clause_back();

 private:
  using CharClass = bool (*)(char);
  char peek(size_t ahead = 0) const { return at_ + ahead < text_.size() ? text_[at_ + ahead] : '\0'; }
  char peek_back() const { return at_ > floor_ ? text_[at_ - 1] : '\0'; }
  void skip_filler();
  void skip_filler_back();
  std::string_view take(CharClass belongs);
  std::string_view take_back(CharClass belongs);
  std::string until(char end);
  bool continues_symbol(std::string_view start) const;
  bool continues_path_back(std::string_view end) const;

  std::string_view text_;
  size_t at_;
  size_t floor_;
};

}  // namespace ldwhy
