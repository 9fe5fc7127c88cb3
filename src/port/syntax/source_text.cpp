#include "port/syntax/source_text.hpp"

#include "port/syntax/names.hpp"
#include "support/text.hpp"

namespace ldwhy::port {
namespace {

constexpr size_t kLongestStatement = 400;  // In tokens.

unsigned offset_of(CXSourceLocation location) {
  unsigned offset = 0;
  clang_getFileLocation(location, nullptr, nullptr, nullptr, &offset);
  return offset;
}

bool breaks_line(std::string_view gap) {
  for (size_t at = gap.find('\n'); at != std::string_view::npos; at = gap.find('\n', at + 1)) {
    const std::string_view before = gap.substr(0, at);
    if (!before.ends_with('\\') && !before.ends_with("\\\r")) return true;
  }
  return false;
}

bool ends_statement(const Token& token) {
  return token.text == ";" || token.text == "{" || token.text == "}";
}

// `#ifndef NAME`, then `#define NAME`, at the top of the file.
bool is_guard(Tokens directive, Tokens next, size_t position) {
  constexpr size_t kPragmaOnce = 3;
  return position <= kPragmaOnce && next.size() >= 3 && next[1].text == "define" &&
         has(directive, next[2].text, &Token::text);
}

}  // namespace

SourceText::SourceText(CXTranslationUnit unit, CXFile file) {
  size_t size = 0;
  const char* bytes = file ? clang_getFileContents(unit, file, &size) : nullptr;
  if (!bytes) return;
  content_ = {bytes, size};
  const CXSourceRange all =
      clang_getRange(clang_getLocationForOffset(unit, file, 0),
                     clang_getLocationForOffset(unit, file, static_cast<unsigned>(size)));
  is_system_ = clang_Location_isInSystemHeader(clang_getRangeStart(all)) != 0;
  CXToken* raw = nullptr;
  unsigned count = 0;
  clang_tokenize(unit, all, &raw, &count);
  tokens_.reserve(count);
  unsigned last_end = 0;
  bool opens_line = true;
  for (const CXToken& token : std::span(raw, count)) {
    const CXSourceRange extent = clang_getTokenExtent(unit, token);
    unsigned begin = offset_of(clang_getRangeStart(extent));
    const unsigned end = offset_of(clang_getRangeEnd(extent));
    // A token that follows a line continuation directly starts at the backslash.
    while (begin + 1 < end && (content_[begin] == '\\' || content_[begin] == '\r' || content_[begin] == '\n'))
      ++begin;
    opens_line = opens_line || breaks_line(content_.substr(last_end, begin - last_end));
    last_end = end;
    const CXTokenKind kind = clang_getTokenKind(token);
    const Token made{content_.substr(begin, end - begin), begin, kind == CXToken_Identifier, opens_line};
    (kind == CXToken_Comment ? comments_ : tokens_).push_back(made);
    opens_line = opens_line && kind == CXToken_Comment;
  }
  clang_disposeTokens(unit, raw, count);
  find_conditionals();
}

// The token that closes the bracket, or the last of all.
size_t SourceText::end_of_group(size_t opening) const {
  size_t at = opening;
  for (int depth = 0; at + 1 < tokens_.size(); ++at) {
    depth += is_one_of(tokens_[at].text, "( {") ? 1 : is_one_of(tokens_[at].text, ") }") ? -1 : 0;
    if (depth == 0) break;
  }
  return at;
}

size_t SourceText::end_of_branch(size_t first) const {
  size_t at = std::min(first, tokens_.size() - 1);
  while (at + 1 < tokens_.size() && !ends_statement(tokens_[at])) ++at;
  return tokens_[at].text == "{" ? end_of_group(at) : at;
}

void SourceText::add_constexpr_test(size_t at) {
  const size_t closing = end_of_group(at + 2);
  size_t last = end_of_branch(closing + 1);
  while (last + 1 < tokens_.size() && tokens_[last + 1].text == "else") last = end_of_branch(last + 2);
  Conditional test{tokens_[at].offset, tokens_[last].offset, {}, false};
  for (const Token& token : tokens().subspan(at + 2, closing - at - 2)) {
    if (token.is_name) add_once(test.names, token.text);
  }
  conditionals_.push_back(std::move(test));
}

void SourceText::find_conditionals() {
  std::vector<Conditional> open;
  for (size_t i = 0; i + 1 < tokens_.size(); ++i) {
    if (tokens_[i].text == "if" && tokens_[i + 1].text == "constexpr" && i + 2 < tokens_.size())
      add_constexpr_test(i);
    if (!tokens_[i].opens_line || tokens_[i].text != "#") continue;
    const Tokens line = rest_of_line(tokens_[i].offset);
    if (line.size() < 2) continue;
    const std::string_view verb = line[1].text;
    if (is_one_of(verb, "if ifdef ifndef")) {
      open.push_back({line[0].offset});
      const size_t next = i + line.size();
      if (next < tokens_.size() && is_guard(line, rest_of_line(tokens_[next].offset), i)) continue;
    }
    if (open.empty()) continue;
    if (is_one_of(verb, "if ifdef ifndef elif elifdef elifndef")) {
      for (const Token& token : line.subspan(2)) {
        if (token.is_name && token.text != "defined") add_once(open.back().names, token.text);
      }
    } else if (verb == "endif") {
      open.back().end = line[0].offset;
      if (!open.back().names.empty()) conditionals_.push_back(std::move(open.back()));
      open.pop_back();
    }
  }
}

size_t SourceText::index_at(unsigned offset) const {
  return static_cast<size_t>(std::ranges::lower_bound(tokens_, offset, {}, &Token::offset) - tokens_.begin());
}

Tokens SourceText::between(unsigned begin, unsigned end) const {
  const size_t first = index_at(begin);
  return tokens().subspan(first, std::max(index_at(end), first) - first);
}

Tokens SourceText::rest_of_line(unsigned offset) const {
  const size_t first = index_at(offset);
  size_t end = std::min(first + 1, tokens_.size());
  while (end < tokens_.size() && !tokens_[end].opens_line) ++end;
  return tokens().subspan(first, end - first);
}

Tokens SourceText::whole_line(unsigned offset) const {
  size_t first = index_at(offset);
  if (first == tokens_.size()) return {};
  while (first > 0 && !tokens_[first].opens_line) --first;
  return rest_of_line(tokens_[first].offset);
}

Tokens SourceText::statement_at(unsigned offset) const {
  const size_t middle = index_at(offset);
  size_t first = middle;
  size_t end = middle;
  while (first > 0 && middle - first < kLongestStatement && !ends_statement(tokens_[first - 1])) --first;
  while (end < tokens_.size() && end - middle < kLongestStatement && !ends_statement(tokens_[end])) ++end;
  // Directives end without a semicolon, so those above belong to another statement.
  for (size_t i = first; i < middle; ++i) {
    if (!tokens_[i].opens_line || tokens_[i].text != "#") continue;
    const size_t next = i + rest_of_line(tokens_[i].offset).size();
    if (next > middle) return tokens().subspan(i, next - i);
    first = next;
  }
  return tokens().subspan(first, end - first);
}

std::vector<std::string_view> SourceText::names_around(unsigned offset) const {
  std::vector<std::string_view> names;
  const size_t start = index_at(offset);
  if (start == tokens_.size()) return names;
  if (tokens_[start].is_name) names.push_back(tokens_[start].text);
  int closed = 0;
  for (size_t i = start; i > 1 && start - i < kLongestStatement && !ends_statement(tokens_[i - 1]); --i) {
    if (tokens_[i - 1].text == ")") ++closed;
    if (tokens_[i - 1].text != "(") continue;
    if (closed > 0) {
      --closed;
    } else if (tokens_[i - 2].is_name) {
      names.push_back(tokens_[i - 2].text);
    }
  }
  return names;
}

std::optional<Invocation> SourceText::invocation_before(unsigned offset) const {
  const size_t first = index_at(offset);
  if (first < 2 || first == tokens_.size() || tokens_[first - 1].text != "(" || !tokens_[first - 2].is_name)
    return std::nullopt;
  size_t at = first;
  for (; at < tokens_.size() && tokens_[at].text != ")"; ++at) {
    if (tokens_[at].text == ",") return std::nullopt;
    if (tokens_[at].text == "(") at = end_of_group(at);
  }
  if (at == tokens_.size()) return std::nullopt;
  return Invocation{tokens_[first - 2].text, tokens_[first - 2].offset, tokens_[at].offset + 1};
}

int SourceText::line_of(unsigned offset) const {
  return 1 + static_cast<int>(std::ranges::count(content_.substr(0, offset), '\n'));
}

std::string spelled(Tokens tokens) {
  std::string text;
  size_t last_end = 0;
  for (const Token& token : tokens) {
    if (!text.empty() && token.offset > last_end) text += ' ';
    text += token.text;
    last_end = token.offset + token.text.size();
  }
  return text;
}

}  // namespace ldwhy::port
