#pragma once

#include "inventory/system/system_package.hpp"

// What the name of a dependency says about the libraries and the programs that it holds.
namespace ldwhy {

// It is the library's capability, or a package that is named after it.
bool stands_for_library(const Relation& dependency, std::string_view soname);
// A table says so, or the names are alike.
bool is_likely_to_hold(const Relation& dependency, std::string_view soname);
// Not so for data, a command, another library's capability or another major version.
bool may_hold_library(const Relation& dependency, std::string_view soname);

// The php of php8.2-common, phpapi-20220829 and php(api), and the xorg of xserver-xorg-core. An add-on keeps
// its own word.
std::string product_of(std::string_view name);

template <class Predicate>
Strings names_where(const std::vector<Relation>& relations, const Predicate& predicate) {
  Strings names;
  for (const Relation& relation : relations) {
    if (predicate(relation)) add_once(names, relation.name);
  }
  return names;
}

}  // namespace ldwhy
