#pragma once

#include "formats/binary.hpp"
#include "support/shortlist.hpp"

namespace ldwhy {

using HashedNames = std::span<const HashedName>;

// Which of many files export a name.
class Definers {
 public:
  // A null one defines nothing.
  explicit Definers(std::vector<const Binary*> files);

  const std::vector<const Binary*> binaries;

  // The positions of those that export any of the names, under any version, in order.
  Shortlist::Positions of_any(HashedNames names) const;

 private:
  Shortlist shortlist_;
};

}  // namespace ldwhy
