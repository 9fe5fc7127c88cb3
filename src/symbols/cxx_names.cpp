#include "symbols/cxx_names.hpp"

#include <utility>

#include "support/text.hpp"
#include "symbols/demangle.hpp"
#include "symbols/microsoft_names.hpp"

namespace ldwhy {
namespace {

bool take(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

// <length><identifier>
std::string_view take_identifier(std::string_view& text) {
  size_t digits = 0;
  size_t length = 0;
  for (; digits < text.size() && digits < 6 && is_digit(text[digits]); ++digits) {
    length = length * 10 + static_cast<size_t>(text[digits] - '0');
  }
  if (length == 0 || digits + length > text.size()) return {};
  const std::string_view identifier = text.substr(digits, length);
  text.remove_prefix(digits + length);
  return identifier;
}

// Returns whether the name that follows is a type's.
bool take_special_prefix(std::string_view& text) {
  if (take(text, "TV") || take(text, "TI") || take(text, "TS") || take(text, "TT")) return true;
  if (take(text, "GV") || take(text, "TH") || take(text, "TW")) return false;
  if (text.starts_with("Th") || text.starts_with("Tv"))
    text.remove_prefix(std::min(text.find('N'), text.size()));
  return false;
}

// Where the template argument that starts at `start` ends.
size_t end_of_argument(std::string_view text, size_t start) {
  int depth = 0;
  for (size_t i = start; i < text.size(); ++i) {
    if (text[i] == '<') ++depth;
    if (text[i] == '>' && --depth == 0) return i + 1;
  }
  return std::string_view::npos;
}

std::string without_default_arguments(std::string text) {
  for (const std::string_view argument :
       {", std::allocator<", ", std::char_traits<", ", std::default_delete<", ", std::equal_to<",
        ", std::hash<", ", std::less<"}) {
    for (size_t start = text.find(argument); start != std::string::npos; start = text.find(argument, start)) {
      const size_t end = end_of_argument(text, start);
      const bool is_last = end < text.size() && text[end] == '>';
      if (is_last) text.erase(start, end - start);
      start += is_last ? 0 : 1;
    }
  }
  return text;
}

std::string shortened(std::string text) {
  while (contains(text, "> >")) text = replace_all(text, "> >", ">>");
  text = without_default_arguments(std::move(text));
  for (const char* name : {"string", "string_view", "ostream", "istream", "iostream", "stringstream",
                           "ostringstream", "istringstream", "ifstream", "ofstream"}) {
    text = replace_all(text, std::string("::basic_") + name + "<char>", std::string("::") + name);
  }
  return replace_all(text, "::basic_string<wchar_t>", "::wstring");
}

std::string without_abi(const std::string& text) {
  const std::string plain = replace_all(replace_all(text, "[abi:cxx11]", ""), "::__cxx11::", "::");
  return replace_all(plain, "std::__1::", "std::");
}

std::string_view first_word(std::string_view name) {
  name.remove_prefix(std::min(name.find_first_not_of('_'), name.size()));
  size_t end = 0;
  while (end < name.size() && is_upper(name[end])) ++end;
  if (end > 1 && end < name.size() && is_lower(name[end])) return name.substr(0, end - 1);  // TIFFOpen
  while (end < name.size() && (is_lower(name[end]) || is_digit(name[end]))) ++end;
  // A name of one word has no prefix, and neither has Fortran's dgemm_.
  return name.find_first_not_of('_', end) == std::string_view::npos ? std::string_view()
                                                                    : name.substr(0, end);
}

NamePath path_of_declaration(std::string_view text) {
  // A function template has its return type in front.
  for (size_t at = 0; at < text.size() && text[at] != '(' && !text.substr(at).starts_with("operator");) {
    if (text[at] == ' ' && !is_class_table(text))
      text.remove_prefix(std::exchange(at, 0) + 1);
    else
      at = text[at] == '<' ? end_of_argument(text, at) : at + 1;
  }
  const size_t end = std::min(text.find_first_of("(<["), text.find("operator"));
  const bool is_whole =
      !is_class_table(text) && (end == std::string_view::npos || has(std::string_view("(["), text[end]));
  text = text.substr(0, end);
  NamePath path{tokens(text.substr(text.rfind(' ') + 1), ":")};
  std::erase_if(path.parts, [](std::string_view part) { return part == "__cxx11" || part == "__1"; });
  const bool is_special =
      path.parts.size() > 1 && (path.leaf() == path.parts.end()[-2] || path.leaf()[0] == '~');
  if (is_special) path.parts.pop_back();
  path.ends_at_name = is_whole && !is_special && !path.parts.empty();
  return path;
}

NamePath path_of_microsoft_name(std::string_view symbol) {
  if (auto parts = plain_microsoft_path(symbol); !parts.empty()) return {std::move(parts), true};
  const std::string text = brief_microsoft_declaration(symbol);
  // What the compiler adds to a class is quoted: Tensor::`vftable'.
  const size_t quote = text.find('`');
  NamePath path = path_of_declaration(std::string_view(text).substr(0, quote));
  // The parts must outlive the text.
  for (std::string_view& part : path.parts) {
    const size_t at = symbol.find(part);
    if (at == std::string_view::npos) return {};
    part = symbol.substr(at, part.size());
  }
  path.ends_at_name = path.ends_at_name && (!symbol.starts_with("??") || symbol.starts_with("??$"));
  return path;
}

}  // namespace

bool is_class_table(std::string_view symbol) {
  return starts_with_any(symbol, {"??_7", "??_8", "??_R"}) ||
         (symbol.starts_with("_ZT") && symbol.find_first_of("VITS", 3) == 3) ||
         symbol.starts_with("vtable for ") || symbol.starts_with("typeinfo for ") ||
         symbol.starts_with("VTT for ");
}

NamePath name_path(std::string_view symbol) {
  if (is_microsoft_name(symbol)) return path_of_microsoft_name(symbol);
  NamePath path;
  if (!take(symbol, "_Z")) return is_cxx(symbol) ? path_of_declaration(symbol) : path;
  const bool is_type = take_special_prefix(symbol);
  const bool nested = take(symbol, "N");
  symbol.remove_prefix(std::min(symbol.find_first_not_of(nested ? "rVKRO" : "L"), symbol.size()));
  if (symbol.size() >= 2 && symbol[0] == 'S' && is_lower(symbol[1])) {
    path.parts.emplace_back("std");
    symbol.remove_prefix(2);
  }
  for (std::string_view part = take_identifier(symbol); !part.empty(); part = take_identifier(symbol)) {
    if (part != "__cxx11" && part != "__1") path.parts.push_back(part);
    while (take(symbol, "B")) take_identifier(symbol);
    path.ends_at_name = !is_type && (!nested || symbol.starts_with('E'));
    if (!nested) break;
  }
  path.ends_at_name = path.ends_at_name && !path.parts.empty();
  return path;
}

std::string_view name_family(std::string_view symbol) {
  symbol = without_call_decoration(symbol);
  if (is_cxx(symbol)) {
    const NamePath path = name_path(symbol);
    if (path.parts.empty()) return {};
    if (path.scope_depth() > 0) return path.parts[0];
    symbol = path.leaf();
  }
  // Each edition of C gets a prefix of its own in glibc.
  if (symbol.starts_with("__isoc")) return "isoc";
  static const NameSet kVerbs{"add",   "close", "compute",  "create", "do",   "error", "find", "free",
                              "get",   "init",  "is",       "load",   "make", "new",   "old",  "open",
                              "print", "read",  "register", "run",    "set",  "test",  "use",  "write"};
  const std::string_view word = first_word(symbol);
  return word.size() <= 8 && kVerbs.contains(lowercase(word)) ? std::string_view() : word;
}

std::string readable(std::string_view symbol) {
  return is_cxx(symbol) ? shortened(without_abi(demangle_briefly(symbol))) : std::string(symbol);
}

std::string readable_with_abi(std::string_view symbol) {
  const std::string text = demangle_briefly(symbol);
  if (contains(text, "std::__1::")) return replace_all(readable(symbol), "std::", "std::__1::");
  const std::string brief =
      replace_all(shortened(text), "std::__cxx11::stringstream", "std::stringstream[abi:cxx11]");
  return replace_all(brief, "std::__cxx11::string", "std::string[abi:cxx11]");
}

std::string qualified_name(std::string_view symbol) {
  std::string name = shortened(without_abi(demangle_name_only(symbol)));
  for (size_t start = name.find('<'); start < name.find("operator"); start = name.find('<', start)) {
    name.erase(start, end_of_argument(name, start) - start);
  }
  if (!is_mangled(symbol)) name = name.substr(0, name.find('('));
  for (size_t tag = name.find("[abi:"); tag != std::string::npos; tag = name.find("[abi:")) {
    name.erase(tag, std::min(name.find(']', tag), name.size()) - tag + 1);
  }
  return name;
}

}  // namespace ldwhy
