#pragma once

#include "diagnose/hosts/rules.hpp"

// Whether a program that has what a library lacks is also the one that the library was built for.
namespace ldwhy {

// By their paths: postgresql/14/bin/postgres for a file in postgresql/13, or lua5.3 for one in lua/5.4.
bool is_for_another_release(const FileTree& files, const std::string& program, const std::string& plugin);

// The names, without a release, of the programs whose convention its entry point follows.
std::vector<std::string_view> hosts_by_entry_point(const Subject& subject);

// For a program that merely exports the names, as bash does yyparse.
bool is_tied_to_plugin(const Subject& subject, const Lack& lack, const Supplier& program);

// The name without its release: perl for perl5.36.0.
std::string_view without_release(std::string_view name);

}  // namespace ldwhy
