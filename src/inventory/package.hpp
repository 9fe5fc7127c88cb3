#pragma once

#include <cstdint>
#include <string>

namespace ldwhy {

struct Package {
  enum class Manager : uint8_t { Dpkg, Pip, Conda };
  Manager manager = Manager::Dpkg;
  std::string name{};
  std::string version{};
  std::string manifest{};  // The file that lists its contents.

  bool is_wheel() const { return manager == Manager::Pip; }
  bool is_conda() const { return manager == Manager::Conda; }
  std::string reinstall_command() const;
  std::string upgrade_command() const;
  bool operator==(const Package&) const = default;
};

}  // namespace ldwhy
