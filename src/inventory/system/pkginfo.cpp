#include <array>

#include "inventory/system/descriptions.hpp"

// apk took its description of a package from pacman, and each spells the keys anew in its database.
// Source: Alpine's "Apk spec", and the manual pages PKGINFO(5) and alpm-db(7).
namespace ldwhy {
namespace {

using Manager = Package::Manager;

enum class Meaning : uint8_t { Name, Version, Architecture, Required, Suggested, Provides, Conflicts };

struct Spellings {
  Meaning meaning;
  std::string_view in_pkginfo;
  std::string_view in_apk_database;
  std::string_view in_pacman_database;
};
constexpr auto kKeys = std::to_array<Spellings>({
    {Meaning::Name, "pkgname", "P:", "%NAME%"},
    {Meaning::Version, "pkgver", "V:", "%VERSION%"},
    {Meaning::Architecture, "arch", "A:", "%ARCH%"},
    {Meaning::Required, "depend", "D:", "%DEPENDS%"},
    {Meaning::Suggested, "optdepend", "", "%OPTDEPENDS%"},
    {Meaning::Provides, "provides", "p:", "%PROVIDES%"},
    {Meaning::Conflicts, "conflict", "", "%CONFLICTS%"},
});

// Of `a>=1`. apk's `a~1.2` takes any 1.2.x, which is at least that.
Relation relation_in(std::string_view word) {
  const size_t start = std::min(word.find_first_of("<=>~"), word.size());
  const size_t end = std::min(word.find_first_not_of("<=>~", start), word.size());
  const std::string_view signs = word.substr(start, end - start);
  return {std::string(word.substr(0, start)), std::string(has(signs, '~') ? ">=" : signs),
          std::string(word.substr(end))};
}

void add_relations(SystemPackage& package, Meaning meaning, std::string_view value) {
  // pacman gives the reason for a suggestion after a colon.
  if (meaning == Meaning::Suggested) value = value.substr(0, value.find(": "));
  for (const std::string_view word : tokens(value)) {
    if (meaning == Meaning::Conflicts || word.starts_with('!')) {
      package.conflicts.push_back(relation_in(word.substr(word.starts_with('!') ? 1 : 0)));
    } else if (meaning == Meaning::Provides) {
      package.provides.push_back(relation_in(word));
    } else {
      (meaning == Meaning::Required ? package.required : package.suggested).push_back({relation_in(word)});
    }
  }
}

void set_value(SystemPackage& package, std::string_view Spellings::* place, std::string_view key,
               std::string_view value) {
  const auto* row = std::ranges::find(kKeys, key, place);
  if (key.empty() || row == kKeys.end()) return;
  switch (row->meaning) {
    case Meaning::Name: package.name = value; break;
    case Meaning::Version: package.version = value; break;
    case Meaning::Architecture:
      package.architecture = value == "any" || value == "noarch" ? "" : value;
      break;
    default: add_relations(package, row->meaning, value);
  }
}

}  // namespace

SystemPackage package_in_pkginfo(Package::Manager manager, std::string_view text) {
  SystemPackage package;
  package.manager = manager;
  for (const std::string_view line : tokens(without_byte_order_mark(text), "\r\n")) {
    if (const size_t sign = line.find('='); sign != std::string_view::npos)
      set_value(package, &Spellings::in_pkginfo, trim(line.substr(0, sign)), trim(line.substr(sign + 1)));
  }
  return package;
}

std::vector<SystemPackage> packages_in_apk_database(std::string_view text) {
  constexpr size_t kLongestPath = 4096;
  std::vector<SystemPackage> packages(1);
  std::string_view folder;
  for (const std::string_view line : split(text, "\n")) {
    SystemPackage& package = packages.back();
    package.manager = Manager::Apk;
    if (line.size() < 2) {
      folder = "";
      if (!package.name.empty()) packages.emplace_back();
    } else if (line.starts_with("F:")) {
      folder = line.substr(2, kLongestPath);
    } else if (line.starts_with("R:")) {
      package.file_list.append(folder.empty() ? "" : "/").append(folder).append("/").append(line.substr(2)) +=
          '\n';
    } else {
      set_value(package, &Spellings::in_apk_database, line.substr(0, 2), line.substr(2));
    }
  }
  if (packages.back().name.empty()) packages.pop_back();
  return packages;
}

SystemPackage package_in_pacman_database(std::string_view description, std::string_view files) {
  SystemPackage package;
  package.manager = Manager::Pacman;
  std::string_view key;
  for (const std::string_view text : {description, files}) {
    for (const std::string_view line : tokens(text, "\n")) {
      if (line.starts_with('%') && line.ends_with('%')) {
        key = line;
      } else if (key != "%FILES%") {
        set_value(package, &Spellings::in_pacman_database, key, line);
      } else if (!line.ends_with('/')) {
        package.file_list.append("/").append(line) += '\n';
      }
    }
  }
  return package;
}

}  // namespace ldwhy
