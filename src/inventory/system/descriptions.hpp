#pragma once

#include "formats/rpm/header.hpp"
#include "inventory/system/system_package.hpp"

// How each manager describes a package, in the package itself and in its database.
namespace ldwhy {

// A control file.
SystemPackage package_in_control(std::string_view paragraph);
std::vector<SystemPackage> packages_in_dpkg_status(std::string_view status);

// Throws FormatError.
SystemPackage package_in_rpm_header(const RpmHeader& header);

// The .PKGINFO of apk or pacman.
SystemPackage package_in_pkginfo(Package::Manager manager, std::string_view text);
std::vector<SystemPackage> packages_in_apk_database(std::string_view text);
// The files `desc` and `files` of its folder in pacman's database.
SystemPackage package_in_pacman_database(std::string_view description, std::string_view files);

}  // namespace ldwhy
