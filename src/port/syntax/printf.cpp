#include "port/syntax/printf.hpp"

namespace ldwhy::port {

Strings printf_codes(std::string_view pattern) {
  Strings codes;
  for (size_t at = pattern.find('%'); at != std::string_view::npos; at = pattern.find('%', at + 1)) {
    const size_t start = at;
    at = pattern.find_first_not_of("0123456789.-+ #'*hljztL", at + 1);
    if (at == std::string_view::npos) return {};
    if (pattern[at] == '%' || pattern[at] == 'm') continue;
    const std::string_view code = pattern.substr(start, at + 1 - start);
    codes.insert(codes.end(), static_cast<size_t>(std::ranges::count(code, '*')), "*");
    codes.emplace_back(code);
  }
  return codes;
}

}  // namespace ldwhy::port
