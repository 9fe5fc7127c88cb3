#include "symbols/namesakes.hpp"

#include <ranges>

#include "support/text.hpp"

namespace ldwhy {
namespace {

using Entry = std::pair<std::string, std::string_view>;
using KeyOf = std::string (*)(std::string_view);

// A C name stands with the C++ functions outside any namespace.
std::string path_key(std::string_view symbol) {
  const NamePath path = name_path(symbol);
  return path.parts.size() < 2 ? "" : join({path.parts.begin(), path.parts.end()}, "::");
}

template <class Names>
std::vector<Entry> sorted_by(KeyOf key_of, const Names& names) {
  std::vector<Entry> order;
  for (const std::string_view name : names) order.emplace_back(key_of(name), name);
  std::ranges::sort(order);
  return order;
}

void add_neighbours(const std::vector<Entry>& order, const std::string& key,
                    std::vector<std::string_view>& names) {
  constexpr ptrdiff_t kReach = 3;
  const auto place = std::ranges::lower_bound(order, key, {}, &Entry::first);
  const auto end = place + std::min(kReach, order.end() - place);
  for (auto entry = place - std::min(kReach, place - order.begin()); entry != end; ++entry)
    names.push_back(entry->second);
}

}  // namespace

Namesakes::Namesakes(const std::vector<std::string_view>& names) : by_path_(sorted_by(path_key, names)) {}

std::vector<std::string_view> Namesakes::close_to(const WantedName& wanted, bool may_have_moved) const {
  const std::string path = path_key(wanted.symbol());
  const auto of_path = std::views::values(std::ranges::equal_range(by_path_, path, {}, &Entry::first));
  std::vector<std::string_view> names;
  if (of_path.size() <= kFew) {
    names.assign(of_path.begin(), of_path.end());
  } else {
    add_neighbours(by_declaration_.get(path, [&] { return sorted_by(declaration_key, of_path); }),
                   declaration_key(wanted.symbol()), names);
  }
  if (may_have_moved) {
    add_neighbours(
        by_parameters_.get([&] { return sorted_by(parameters_key, std::views::values(by_path_)); }),
        parameters_key(wanted.symbol()), names);
  }
  sort_without_repeats(names);
  return names;
}

}  // namespace ldwhy
