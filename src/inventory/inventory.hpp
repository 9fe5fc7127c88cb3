#pragma once

#include "loader/system.hpp"

namespace ldwhy {

class Inventory {
 public:
  Inventory(const System& target_system, std::vector<std::string> extra_trees)
      : system(target_system), search_trees(std::move(extra_trees)) {}

  const System& system;
  std::vector<std::string> search_trees;
};

}  // namespace ldwhy
