#pragma once

#include <cstdint>
#include <string>

namespace ldwhy {

struct Package {
  enum class Manager : uint8_t { Dpkg, Pip, Conda, Rpm, Apk, Pacman };
  Manager manager = Manager::Dpkg;
  std::string name{};
  std::string version{};
  std::string manifest{};  // The file that lists its contents.

  bool is_wheel() const { return manager == Manager::Pip; }
  bool is_conda() const { return manager == Manager::Conda; }
  bool is_of_system() const { return !is_wheel() && !is_conda(); }
  // Its files are listed from its own metadata folder, if at all.
  bool is_egg() const { return manifest.ends_with("/installed-files.txt"); }
  bool operator==(const Package&) const = default;
};

}  // namespace ldwhy
