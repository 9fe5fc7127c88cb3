#include "knowledge/distributions.hpp"

#include <array>

#include "knowledge/embedded.hpp"
#include "knowledge/library_names.hpp"
#include "support/paths.hpp"

// Made by tools/debian_libraries.py, which describes the form.
EMBED_DATA(debian_libraries, "debian_libraries.txt")

namespace ldwhy {
namespace {

using Installer = Distribution::Installer;
using Pair = std::pair<std::string_view, std::string_view>;

// By globs for ID, or for a word of ID_LIKE. Source, here and below: the os-release files of those systems.
constexpr auto kInstallers = std::to_array<std::pair<std::string_view, Installer>>({
    {"debian ubuntu raspbian devuan", Installer::Apt},
    {"fedora rhel centos amzn ol openeuler mageia openmandriva", Installer::Dnf},
    {"azurelinux mariner photon", Installer::Tdnf},
    {"suse opensuse* sles* sled", Installer::Zypper},
    {"alpine wolfi chainguard", Installer::Apk},
    {"arch archlinux archarm artix manjaro*", Installer::Pacman},
});

// The releases from before dnf, by globs for VERSION_ID.
constexpr auto kReleasesWithYum = std::to_array<Pair>({
    {"amzn", "2 201[0-9].*"},
    {"rhel centos ol", "[5-7] [5-7].*"},
});

// The nearest table, by globs for the code name or number of a release. Any other is taken for a later one.
// Ubuntu 24.04 is older than Debian 13, but has its names that end in t64.
constexpr auto kTablesForDebian = std::to_array<Pair>({
    {"11", "jessie stretch buster bullseye beowulf chimaera [89] 10 11"},
    {"12", "bookworm daedalus 12"},
    {"13", "trixie excalibur 13"},
});
constexpr auto kTablesForUbuntu = std::to_array<Pair>({
    {"11", "trusty xenial bionic focal groovy hirsute impish 1[4-9].* 2[01].*"},
    {"12", "jammy kinetic lunar mantic 2[23].*"},
    {"13", "noble oracular plucky questing 2[45].*"},
});

constexpr auto kUbuntuPackages = std::to_array<Pair>({
    {"libjpeg.so", "libjpeg-dev"},
    {"libjpeg.so.8", "libjpeg-turbo8"},
    {"libjpeg.so.62", "libjpeg62"},
});

// In lower case. As in a shell, the last assignment counts.
std::string setting(std::string_view text, std::string_view name) {
  std::string_view value;
  for (std::string_view line : tokens(without_byte_order_mark(text), "\r\n")) {
    line = trim(line);
    if (!line.starts_with(name) || !line.substr(name.size()).starts_with('=')) continue;
    value = line.substr(name.size() + 1);
    const bool is_quoted = starts_with_any(value, {"\"", "'"});
    value = is_quoted ? value.substr(1, value.find(value[0], 1) - 1) : value.substr(0, value.find('#'));
  }
  return lowercase(trim(value));
}

std::string nearest_table(std::string_view os_release, bool is_ubuntu) {
  Strings releases{setting(os_release, is_ubuntu ? "UBUNTU_CODENAME" : "DEBIAN_CODENAME"),
                   setting(os_release, "VERSION_CODENAME")};
  // Most derivatives count their releases in their own way.
  if (matches_any_glob("debian raspbian ubuntu pop", setting(os_release, "ID")))
    releases.push_back(setting(os_release, "VERSION_ID"));
  // Testing may say no more than "Debian GNU/Linux bookworm/sid".
  const std::string title = setting(os_release, "PRETTY_NAME");
  if (title.ends_with("/sid")) releases.emplace_back(directory_of(title.substr(title.rfind(' ') + 1)));
  for (const std::string& release : releases) {
    for (const auto& [table, globs] : is_ubuntu ? kTablesForUbuntu : kTablesForDebian) {
      if (matches_any_glob(globs, release)) return std::string(table);
    }
  }
  return "unstable";
}

std::string_view take_until(std::string_view& text, char separator) {
  const std::string_view taken = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(text.size(), taken.size() + 1));
  return taken;
}

// What the table has for a link name. Only the lines of its first letter are read.
std::string_view entries_for(std::string_view wanted) {
  const size_t start = find_bytes(debian_libraries(), std::string("\n0 ").append(wanted.substr(0, 1)));
  if (start == std::string_view::npos) return "";
  std::string name;
  std::string_view entries;
  for (std::string_view rest = debian_libraries().substr(start + 1); !rest.empty() && name < wanted;) {
    std::string_view line = take_until(rest, '\n');
    name.resize(parse_number(take_until(line, ' ')).value_or(0));
    name += take_until(line, ' ');
    if (!line.empty()) entries = line;
  }
  return name == wanted ? entries : "";
}

// Debian Policy, sections 8.1 and 8.4. `version` is empty, or has its first dot.
std::string name_by_policy(std::string_view name, std::string_view version) {
  std::string package = "lib" + replace_all(lowercase(name), "_", "-");
  if (version.empty()) return package + "-dev";
  return package.append(is_digit(package.back()) ? "-" : "").append(version.substr(1));
}

std::vector<std::string_view> tabulated_releases() {
  return tokens(debian_libraries().substr(0, debian_libraries().find('\n')));
}

std::string debian_package(std::string_view table, std::string_view soname) {
  const auto tables = tabulated_releases();
  const auto bit = std::ranges::find(tables, table) - tables.begin();
  if (!soname.starts_with("lib")) return "";
  const std::string_view name = link_name(soname);
  const std::string_view version = soname.substr(name.size() + std::string_view("lib.so").size());
  for (std::string_view entry : tokens(entries_for(name))) {
    const std::string_view key = take_until(entry, '=');
    if (key.substr(1) == version && (parse_number(key.substr(0, 1), 16).value_or(0) >> bit & 1))
      return replace_all(entry.empty() ? "*" : entry, "*", name_by_policy(name, version));
  }
  return "";
}

// rpm and apk index sonames only. libz.so is none, while libnss3.so is one, and Debian's packages tell which.
// A hash marks a wheel's private copy.
bool may_be_indexed(std::string_view name) {
  return !has_hashed_name(name) && !(name.ends_with(".so") && debian_package("13", name).ends_with("-dev"));
}

bool is_64_bit(std::string_view machine) {
  return machine != "i386" && machine != "arm" && !contains(machine, "32-bit");
}

}  // namespace

Distribution read_os_release(std::string_view text) {
  // Its own name, and then its ancestors from the nearest on.
  const std::string names = setting(text, "ID") + ' ' + setting(text, "ID_LIKE");
  for (const std::string_view name : tokens(names, " \t,")) {
    for (const auto& [globs, installer] : kInstallers) {
      if (!matches_any_glob(globs, name)) continue;
      if (installer == Installer::Apt) {
        const bool is_ubuntu = contains(names, "ubuntu") || !setting(text, "UBUNTU_CODENAME").empty();
        return {installer, nearest_table(text, is_ubuntu), is_ubuntu};
      }
      const bool has_yum = std::ranges::any_of(kReleasesWithYum, [&](const Pair& row) {
        return matches_any_glob(row.first, name) && matches_any_glob(row.second, setting(text, "VERSION_ID"));
      });
      return {has_yum ? Installer::Yum : installer};
    }
  }
  return {};
}

std::string system_package_for(const Distribution& distribution, std::string_view soname,
                               std::string_view machine) {
  if (contains(soname, "/") || soname.ends_with(".a") || !is_shared_library_name(soname)) return "";
  switch (distribution.installer) {
    case Installer::Apt: {
      const auto* own = std::ranges::find(kUbuntuPackages, soname, &Pair::first);
      if (distribution.is_ubuntu && own != kUbuntuPackages.end()) return std::string(own->second);
      return debian_package(distribution.table, soname);
    }
    case Installer::Dnf:
    case Installer::Yum:
    case Installer::Microdnf:
    case Installer::Tdnf:
    case Installer::Zypper:
      return may_be_indexed(soname) ? std::string(soname) + (is_64_bit(machine) ? "()(64bit)" : "") : "";
    case Installer::Apk: return may_be_indexed(soname) ? "so:" + std::string(soname) : "";
    case Installer::Pacman:
    case Installer::Unknown: break;
  }
  return "";
}

bool is_packaged_by_debian(std::string_view soname) {
  return std::ranges::any_of(tabulated_releases(), [&](std::string_view table) {
    return !system_package_for({Installer::Apt, std::string(table)}, soname, "").empty();
  });
}

bool is_debian_package_for(std::string_view package, std::string_view soname) {
  return std::ranges::any_of(tabulated_releases(), [&](std::string_view table) {
    return system_package_for({Installer::Apt, std::string(table)}, soname, "") == package;
  });
}

Strings system_install_words(const Distribution& distribution) {
  switch (distribution.installer) {
    case Installer::Apt: return {"apt-get", "install"};
    case Installer::Dnf: return {"dnf", "install"};
    case Installer::Yum: return {"yum", "install"};
    case Installer::Microdnf: return {"microdnf", "install"};
    case Installer::Tdnf: return {"tdnf", "install"};
    case Installer::Zypper: return {"zypper", "install"};
    case Installer::Apk: return {"apk", "add"};
    case Installer::Pacman: return {"pacman", "-S"};
    case Installer::Unknown: break;
  }
  return {};
}

Strings system_reinstall_words(const Distribution& distribution) {
  Strings words = system_install_words(distribution);
  switch (distribution.installer) {
    case Installer::Apt: words.emplace_back("--reinstall"); break;
    case Installer::Zypper: words.emplace_back("--force"); break;
    case Installer::Apk: return {"apk", "fix", "--reinstall"};
    case Installer::Pacman:
    case Installer::Unknown: break;
    default: words[1] = "reinstall";
  }
  return words;
}

Strings system_upgrade_words(const Distribution& distribution) {
  Strings words = system_install_words(distribution);
  switch (distribution.installer) {
    case Installer::Apt: words.emplace_back("--only-upgrade"); break;
    // Arch supports no upgrade of one package alone.
    case Installer::Pacman: return {"pacman", "-Syu"};
    case Installer::Zypper: return {"zypper", "update"};
    case Installer::Unknown: break;
    default: words[1] = "upgrade";
  }
  return words;
}

Strings system_search_words(const Distribution& distribution, std::string_view file_name) {
  const std::string name(file_name);
  switch (distribution.installer) {
    case Installer::Apt: return {"apt-file", "search", '/' + name};
    case Installer::Dnf: return {"dnf", "provides", "*/" + name};
    case Installer::Yum: return {"yum", "provides", "*/" + name};
    case Installer::Tdnf: return {"tdnf", "provides", "*/" + name};
    case Installer::Zypper: return {"zypper", "search", "--provides", name};
    case Installer::Apk: return {"apk", "search", "so:" + name};
    case Installer::Pacman: return {"pacman", "-F", name};
    case Installer::Microdnf:  // It has no such command.
    case Installer::Unknown: break;
  }
  return {};
}

}  // namespace ldwhy
