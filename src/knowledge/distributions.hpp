#pragma once

#include "support/text.hpp"

// How each Linux distribution installs a library.
namespace ldwhy {

struct Distribution {
  enum class Installer : uint8_t { Unknown, Apt, Dnf, Yum, Microdnf, Tdnf, Zypper, Apk, Pacman };
  Installer installer = Installer::Unknown;
  std::string table{};     // For apt: the release of Debian whose packages are nearest to its own.
  bool is_ubuntu = false;  // Or made from it. A few of its packages are not named as Debian's are.
};

// From the text of /etc/os-release.
Distribution read_os_release(std::string_view text);

// What its installer takes for this soname: libpq5, or libpq.so.5()(64bit). Empty if nothing is known to.
// `machine` is as Binary::machine has it.
std::string system_package_for(const Distribution& distribution, std::string_view soname,
                               std::string_view machine);
// In any of its releases.
bool is_packaged_by_debian(std::string_view soname);
// Whether that package has the library in any release of Debian.
bool is_debian_package_for(std::string_view package, std::string_view soname);
// The words that precede such names: apt-get install. None for an unknown installer.
Strings system_install_words(const Distribution& distribution);
// The same before the name of a package that is installed.
Strings system_reinstall_words(const Distribution& distribution);
Strings system_upgrade_words(const Distribution& distribution);
// The command that finds out which package has a file of this name. None for an unknown installer.
Strings system_search_words(const Distribution& distribution, std::string_view file_name);

}  // namespace ldwhy
