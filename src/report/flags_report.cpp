#include "report/formats.hpp"
#include "support/text.hpp"

namespace ldwhy {

std::string render_flags(const Strings& flags) {
  constexpr std::string_view kSpecial = " !\"#$&'()*;<>?[\\]`{|}~";
  const auto is_control = [](unsigned char c) { return c < ' ' || c == '\x7f'; };
  Strings escaped;
  for (const std::string& flag : flags) {
    std::string text;
    for (const char c : flag) text.append(has(kSpecial, c) ? "\\" : "").push_back(c);
    escaped.push_back(std::ranges::any_of(flag, is_control) ? shell_quoted(flag) : text);
  }
  return join(escaped, " ") + '\n';
}

}  // namespace ldwhy
