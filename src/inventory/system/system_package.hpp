#pragma once

#include <map>

#include "inventory/package.hpp"
#include "support/text.hpp"

// One model of what dpkg, rpm, apk and pacman know of a package.
namespace ldwhy {

// A package or a capability, such as libz.so.1()(64bit), as its manager spells it.
struct Relation {
  std::string name;
  std::string comparison{};  // <, <=, =, >= or >. Empty if any version will do.
  std::string version{};
};
// Any one of them meets it.
using Dependency = std::vector<Relation>;

struct SystemPackage : Package {
  std::string architecture{};  // Empty if it is for all.
  bool serves_other_architectures = false;
  bool is_essential = false;  // No package has to ask for it.
  std::vector<Dependency> required{};
  std::vector<Dependency> recommended{};
  std::vector<Dependency> suggested{};
  std::vector<Relation> provides{};
  std::vector<Relation> conflicts{};
  // Absolute paths, each with a line break after it. dpkg keeps them in `manifest` instead.
  std::string file_list{};

  bool suits(std::string_view other_architecture) const;
  // By its own name or by one that it provides, in a version that the relation allows.
  bool meets(const Relation& relation) const;
};

// Negative if `left` is the older. Outside dpkg, a revision counts only if both have one.
int compare_versions(Package::Manager manager, std::string_view left, std::string_view right);

// The library that a capability stands for: libz.so.1 for libz.so.1()(64bit), so:libz.so.1 and libz.so=1-64.
// Empty for any other.
std::string library_in(const Relation& relation);

// Finds packages by their names and by those that they provide. They must outlive it.
class PackageIndex {
 public:
  void add(const SystemPackage& package);
  // In the order in which they were added.
  std::vector<const SystemPackage*> offering(std::string_view name, std::string_view architecture) const;

 private:
  std::multimap<std::string_view, const SystemPackage*> by_name_;
};

}  // namespace ldwhy
