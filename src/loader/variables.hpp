#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

namespace ldwhy {

// The environment variables that the process starts with.
class Variables {
 public:
  static Variables of_this_process();

  void set(const std::string& name, const std::string& value) { values_[name] = value; }
  // Empty if unset.
  std::string_view get(std::string_view name) const;
  bool is_set(std::string_view name) const { return values_.contains(name); }
  // A number from GLIBC_TUNABLES.
  std::optional<uint64_t> tunable(std::string_view name) const;

 private:
  std::map<std::string, std::string, std::less<>> values_;
};

}  // namespace ldwhy
