#pragma once

#include <vector>

#include "support/memo.hpp"
#include "symbols/difference.hpp"

namespace ldwhy {

// Many names that end in one identifier, such as the instances of a template. Comparing each with every name
// that is wanted would take too long, so they are put in an order in which related ones are neighbours.
class Namesakes {
 public:
  // So few are all compared.
  static constexpr size_t kFew = 24;

  explicit Namesakes(const std::vector<std::string_view>& names);

  // A few, sorted, among which is the nearest. `may_have_moved` adds some from other namespaces.
  std::vector<std::string_view> close_to(const WantedName& wanted, bool may_have_moved) const;

 private:
  using Order = std::vector<std::pair<std::string, std::string_view>>;

  Order by_path_;
  Memo<Order> by_declaration_;  // For each path.
  Lazy<Order> by_parameters_;
};

}  // namespace ldwhy
