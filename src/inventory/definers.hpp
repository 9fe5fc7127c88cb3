#pragma once

#include "formats/binary.hpp"
#include "support/shortlist.hpp"

namespace ldwhy {

using HashedNames = std::span<const HashedName>;

// Which of many files export a name. Safe to share between threads.
class Definers {
 public:
  // A null one defines nothing.
  explicit Definers(std::vector<const Binary*> files);
  ~Definers();

  const std::vector<const Binary*> binaries;

  // The positions of those that export any of the names, under any version, in order.
  Shortlist::Positions of_any(HashedNames names) const;

 private:
  class Answers;

  std::unique_ptr<Answers> answers_;
};

}  // namespace ldwhy
