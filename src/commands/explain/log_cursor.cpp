#include "commands/explain/log_cursor.hpp"

#include <array>

#include "commands/explain/log_reading.hpp"
#include "commands/explain/windows_text.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"
#include "symbols/demangle.hpp"

namespace ldwhy {
namespace {

// How far a message reaches on each side of its phrase, which bounds the work for each.
constexpr size_t kReach = 4096;
constexpr size_t kLongestClause = 80;
constexpr size_t kMostPieces = 64;

bool is_break(char c) { return c == '\n' || c == kWrap; }
bool is_path_char(char c) {
  return static_cast<unsigned char>(c) > ' ' &&
         std::string_view("':,;()[]{}<>=|*").find(c) == std::string_view::npos;
}
bool is_symbol_char(char c) { return is_identifier_char(c) || c == '$' || c == '.' || c == '@'; }
bool is_word_char(char c) { return is_symbol_char(c) || c == '-' || c == '+' || c == '=' || c == '/'; }
bool is_in_line(char c) { return c != '\0' && !is_break(c); }

// What a shell or a tool prints on a line of its own after a failure.
bool is_sign_off(std::string_view word) {
  constexpr std::array kWords{"done", "exit", "fail", "failed", "ok", "error", "stderr", "stdout", "exiting"};
  const bool is_capitalised =
      is_upper(word[0]) && word.find_first_of("_0123456789") == std::string_view::npos &&
      (std::ranges::all_of(word, is_upper) || std::ranges::count_if(word, is_upper) == 1);
  return is_capitalised || has(kWords, word);
}

std::string without_full_stop(std::string word) {
  word.erase(word.find_last_not_of('.') + 1);
  return word;
}

}  // namespace

LogCursor::LogCursor(std::string_view text, size_t position, size_t floor)
    : text_(text.substr(0, position + kReach)),
      at_(position),
      floor_(std::max(floor, position - std::min(position, kReach))) {}

void LogCursor::skip_filler() {
  while (is_filler(peek())) ++at_;
}

void LogCursor::skip_filler_back() {
  while (is_filler(peek_back())) --at_;
}

std::string_view LogCursor::take(CharClass belongs) {
  const size_t start = at_;
  while (belongs(peek())) ++at_;
  return text_.substr(start, at_ - start);
}

std::string_view LogCursor::take_back(CharClass belongs) {
  const size_t end = at_;
  while (belongs(peek_back())) --at_;
  return text_.substr(at_, end - at_);
}

bool LogCursor::skip(std::string_view words) {
  for (const char c : words) {
    if (is_filler(c)) continue;
    skip_filler();
    if (folded(peek()) != folded(c)) return false;
    ++at_;
  }
  return true;
}

bool LogCursor::skip_back(std::string_view words) {
  for (auto c = words.rbegin(); c != words.rend(); ++c) {
    if (is_filler(*c)) continue;
    skip_filler_back();
    if (folded(peek_back()) != folded(*c)) return false;
    --at_;
  }
  return true;
}

std::string LogCursor::path() {
  skip_filler();
  std::string result(take(is_path_char));
  while (peek() == kWrap && is_path_char(peek(1))) {
    ++at_;
    result += take(is_path_char);
  }
  return result;
}

std::string LogCursor::windows_file() {
  skip_filler();
  const bool is_quoted = peek_back() == '\'';
  // All that is left of the prefix of a long path.
  if (peek() == '?') ++at_;
  const std::string_view file = text_.substr(at_, windows_file_length(text_.substr(at_), is_quoted));
  at_ += file.size();
  return replace_all(replace_all(file, "\n", ""), "\v", "");
}

std::string LogCursor::decorated_name() {
  const CharClass is_part = [](char c) { return is_identifier_char(c) || c == '?' || c == '@' || c == '$'; };
  skip_filler();
  std::string result(take(is_part));
  // A dialog wraps it anywhere, and the words that follow it are in lower case.
  while (!result.empty() && (is_break(peek()) || (peek() == ' ' && result[0] == '?'))) {
    LogCursor next = *this;
    ++next.at_;
    const std::string_view piece = next.take(is_part);
    if (std::ranges::all_of(piece, is_lower) || (peek() == ' ' && !has(piece, '@'))) break;
    result += piece;
    *this = next;
  }
  // It may have been cut short.
  while (peek() == '.') ++at_;
  return result;
}

std::string LogCursor::word() {
  skip_filler();
  std::string result(take(is_word_char));
  // A word that ends with its line has no closing quote yet.
  while (peek() == kWrap && is_word_char(peek(1))) {
    LogCursor next = *this;
    ++next.at_;
    const std::string_view more = next.take(is_word_char);
    if (next.peek() == ' ' && !next.skip("not")) break;
    result += more;
    at_ += 1 + more.size();
  }
  return without_full_stop(result);
}

// Up to `end`, which is left unread. Empty if a few lines do not bring it.
std::string LogCursor::until(char end) {
  std::string result;
  for (size_t plain_breaks = 0; peek() != end; ++at_) {
    if (peek() == '\0' || (peek() == '\n' && ++plain_breaks > 2)) return "";
    if (!is_break(peek())) result += peek();
  }
  return result;
}

std::string LogCursor::path_in_brackets() {
  skip_filler();
  LogCursor closed = *this;
  std::string result = closed.until(')');
  if (result.empty() || contains(result, ": ")) return path();
  *this = closed;
  return result;
}

bool LogCursor::continues_symbol(std::string_view start) const {
  if (!is_break(peek()) || start.empty() || start.ends_with('.')) return false;
  LogCursor next = *this;
  ++next.at_;
  const std::string_view piece = next.take(is_symbol_char);
  if (piece.empty()) return false;
  const bool fills_line = !is_in_line(next.peek());
  if (is_mangled(start) || start == "_") {
    const bool completes = !is_cut_short(without_full_stop(std::string(start) += piece));
    if (is_cut_short(start) && (completes || (fills_line && !is_sign_off(piece)))) return true;
    if (!completes && next.peek() != kWrap) return false;
  }
  const bool ends_message =
      fills_line || std::string_view(",')]").find(next.peek()) != std::string_view::npos;
  if (peek() == kWrap) return ends_message && !has(std::array{"Aborted", "Killed", "Terminated"}, piece);
  return ends_message && !is_sign_off(piece);
}

std::string LogCursor::symbol() {
  skip_filler();
  std::string result(take(is_symbol_char));
  for (size_t pieces = 0; pieces < kMostPieces && continues_symbol(result); ++pieces) {
    ++at_;
    result += take(is_symbol_char);
  }
  return without_full_stop(result);
}

std::string LogCursor::quoted() {
  while (peek() == ' ' || is_break(peek())) ++at_;
  const bool is_opened = peek() == '\'';
  skip_filler();
  LogCursor closed = *this;
  std::string result = closed.until('\'');
  const bool is_one_line = closed.at_ - at_ == result.size();
  const bool is_closed = !result.empty() && (is_one_line || (is_opened && !contains(result, ": ")));
  if (!is_closed) return rest_of_line();
  at_ = closed.at_ + 1;
  return result;
}

std::string LogCursor::rest_of_line() {
  skip_filler();
  std::string result(take(is_in_line));
  const auto is_unfinished = [&] {
    return std::ranges::count(result, '(') > std::ranges::count(result, ')');
  };
  while (peek() == kWrap && is_in_line(peek(1)) && peek(1) != '>') {
    LogCursor next = *this;
    ++next.at_;
    const std::string_view more = next.take(is_in_line);
    if (!is_unfinished() && contains(more, ": ")) break;
    result += more;
    *this = next;
  }
  return result;
}

std::string LogCursor::reason() {
  // The usual one is taken whole, so that the next message on its line is not.
  constexpr std::string_view kAbsent = "No such file or directory";
  if (LogCursor past = *this; past.skip(kAbsent)) {
    *this = past;
    return std::string(kAbsent);
  }
  skip_filler();
  return std::string(trim(take([](char c) { return is_path_char(c) || c == ' '; })));
}

bool LogCursor::skip_clause() {
  skip_filler();
  const size_t start = at_;
  while (at_ - start < kLongestClause && peek() != '\0' && peek() != '\n' && peek() != ':' && peek() != '(')
    ++at_;
  if (peek() == ':') ++at_;
  return at_ > start;
}

void LogCursor::skip_uuid() {
  if (LogCursor past = *this; past.skip("<") && !past.until('>').empty() && past.skip(">")) *this = past;
}

bool LogCursor::skip_clause_back() {
  skip_filler_back();
  const size_t end = at_;
  while (end - at_ < kLongestClause && peek_back() != '\0' && peek_back() != ':') --at_;
  return peek_back() == ':';
}

// Whether the line before ends with the start of a path whose `end` begins this line.
bool LogCursor::continues_path_back(std::string_view end) const {
  if (!is_break(peek_back()) || end.empty()) return false;
  LogCursor before = *this;
  --before.at_;
  const std::string_view piece = before.take_back(is_path_char);
  if (piece.empty()) return false;
  const bool fills_line = !is_in_line(before.peek_back());
  before.skip_filler_back();
  const bool is_announced = before.peek_back() == ':' || before.peek_back() == '[';
  const bool looks_like_path = has_slash(piece) || piece.starts_with("l") || piece.starts_with('.');
  if (peek_back() == kWrap) return is_announced || fills_line || (looks_like_path && !end.starts_with("./"));
  if (!looks_like_path || end.starts_with("./")) return false;
  if (fills_line) return has_slash(piece) && !is_absolute(end) && !end.starts_with("lib");
  return LogCursor(before).skip_back("error:") || before.skip_back("libraries:");
}

std::string LogCursor::path_back() {
  skip_filler_back();
  std::string result(take_back(is_path_char));
  while (continues_path_back(result)) {
    --at_;
    result.insert(0, take_back(is_path_char));
  }
  return result;
}

std::string LogCursor::word_back() {
  skip_filler_back();
  std::string result(take_back(is_symbol_char));
  while (is_break(peek_back()) && !result.empty()) {
    LogCursor before = *this;
    --before.at_;
    const std::string_view piece = before.take_back(is_symbol_char);
    if (piece.empty() || piece == "version" || piece == "symbol") break;
    if (peek_back() != kWrap && before.peek_back() != '\'') break;
    result.insert(0, piece);
    *this = before;
  }
  return result;
}

std::string LogCursor::quoted_back() {
  skip_filler_back();
  return std::string(take_back([](char c) { return is_in_line(c) && c != '\''; }));
}

}  // namespace ldwhy
