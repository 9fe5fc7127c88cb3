#include "loader/variables.hpp"

#include "os/this_process.hpp"
#include "support/text.hpp"

namespace ldwhy {

Variables Variables::of_this_process() {
  Variables variables;
  for (const std::string_view text : own_environment()) {
    if (const size_t equals = text.find('='); equals != std::string_view::npos) {
      variables.values_.emplace(text.substr(0, equals), text.substr(equals + 1));
    }
  }
  return variables;
}

std::string_view Variables::get(std::string_view name) const {
  const auto found = values_.find(name);
  return found == values_.end() ? std::string_view() : found->second;
}

std::optional<uint64_t> Variables::tunable(std::string_view name) const {
  std::optional<uint64_t> value;
  for (const std::string_view setting : tokens(get("GLIBC_TUNABLES"), ":")) {
    if (!setting.starts_with(name) || !setting.substr(name.size()).starts_with('=')) continue;
    const std::string_view number = setting.substr(name.size() + 1);
    value = number.starts_with("0x") ? parse_number(number.substr(2), 16)
                                     : parse_number(number, number.starts_with('0') ? 8 : 10);
  }
  return value;
}

}  // namespace ldwhy
