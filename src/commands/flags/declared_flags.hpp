#pragma once

#include <set>

#include "diagnose/link/link_inquiry.hpp"
#include "inventory/pkg_config.hpp"

namespace ldwhy::linking {

// Which libraries are to be embedded.
struct Embedding {
  std::vector<const PcPackage*> named;
  bool everything = false;           // Their dependencies too.
  std::set<std::string> unusable{};  // Archives that may not be.
};

// The link flags that the .pc files lead to, before any symbol is looked at.
struct DeclaredFlags {
  std::vector<const PcPackage*> packages;  // Each before those that it needs.
  Strings words;
  Strings named_archives;
  std::map<std::string, const PcPackage*> declarers;  // Of each archive among the words.
  Findings findings;
  Findings absences;  // What is declared privately and not installed: a fault only if it is used.
};

// A package with no library of its own, such as openssl, stands for those that it requires. This adds them.
void name_what_is_stood_for(PkgConfig& pkg_config, std::vector<const PcPackage*>& named);

// `bare_link` is a link of nothing, which shows the compiler's folders and machine.
DeclaredFlags declared_flags(const InputFiles& cache, const LinkTrace& bare_link, PkgConfig& pkg_config,
                             const Embedding& embedding);

}  // namespace ldwhy::linking
