#include "report/printable.hpp"

#include <utf8proc.h>

#include <array>

#include "support/format.hpp"
#include "support/text.hpp"

namespace ldwhy {
namespace {

struct Character {
  std::string_view bytes;
  int32_t code;  // Negative for a byte that is not UTF-8.
};

Character take_character(std::string_view& text) {
  int32_t code = -1;
  const auto length =
      utf8proc_iterate(reinterpret_cast<const uint8_t*>(text.data()), std::ssize(text), &code);
  const std::string_view bytes = text.substr(0, length > 0 ? static_cast<size_t>(length) : 1);
  text.remove_prefix(bytes.size());
  return {bytes, code};
}

bool is_visible(int32_t code) {
  constexpr std::array kHidden{UTF8PROC_CATEGORY_CC, UTF8PROC_CATEGORY_CF, UTF8PROC_CATEGORY_CN,
                               UTF8PROC_CATEGORY_ZL, UTF8PROC_CATEGORY_ZP};
  return code >= 0 && !has(kHidden, utf8proc_category(code));
}

bool is_plain(std::string_view text) {
  return std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~'; });
}

size_t take_columns(std::string_view& text) {
  return static_cast<size_t>(utf8proc_charwidth(take_character(text).code));
}

}  // namespace

std::string printable(std::string_view bytes) {
  if (is_plain(bytes)) return std::string(bytes);
  std::string text;
  while (!bytes.empty()) {
    const Character next = take_character(bytes);
    if (is_visible(next.code)) {
      text += next.bytes;
    } else if (next.bytes.size() == 1) {
      text += format("\\x{:02x}", static_cast<unsigned char>(next.bytes[0]));
    } else {
      text += next.bytes.size() < 4 ? format("\\u{:04x}", next.code) : format("\\U{:08x}", next.code);
    }
  }
  return text;
}

std::string html_escaped(std::string_view bytes) {
  const std::string text = replace_all(replace_all(printable(bytes), "&", "&amp;"), "\"", "&quot;");
  return replace_all(replace_all(text, "<", "&lt;"), ">", "&gt;");
}

size_t columns_of(std::string_view text) {
  if (is_plain(text)) return text.size();
  size_t columns = 0;
  while (!text.empty()) columns += take_columns(text);
  return columns;
}

std::string_view first_columns(std::string_view text, size_t columns) {
  std::string_view rest = text;
  size_t used = 0;
  size_t length = 0;
  while (!rest.empty()) {
    used += take_columns(rest);
    if (used > columns && length > 0) break;
    length = text.size() - rest.size();
  }
  return text.substr(0, length);
}

}  // namespace ldwhy
