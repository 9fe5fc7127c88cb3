#include <algorithm>
#include <ranges>
#include <unordered_map>

#include "loader/elf/steps.hpp"

namespace ldwhy {
namespace {

bool needs(const LoadedObject& user, const LoadedObject* library) {
  return has(user.requests, library, &Request::object);
}

Scope depth_first(const Scope& list) {
  Scope order;
  order.reserve(list.size());
  ObjectSet seen;
  std::vector<std::pair<LoadedObject*, size_t>> path;
  path.reserve(list.size());
  const auto enter = [&](LoadedObject* object) {
    if (object && seen.insert(*object)) path.emplace_back(object, 0);
  };
  for (LoadedObject* start : std::views::reverse(list)) {
    for (enter(start); !path.empty();) {
      auto& [object, next] = path.back();
      if (next < object->requests.size()) {
        enter(object->requests[next++]->object);
      } else {
        order.push_back(object);
        path.pop_back();
      }
    }
  }
  return order;
}

// Before 2.35, each object moves behind the last one that needs it, until that only goes round a cycle.
Scope by_moving_back(Scope list) {
  std::unordered_map<const LoadedObject*, size_t> moves;
  for (size_t i = 1; i < list.size();) {
    size_t last_user = list.size() - 1;
    while (last_user > i && !needs(*list[last_user], list[i])) --last_user;
    if (last_user == i || ++moves[list[i]] > list.size() - i) {
      ++i;
      moves.clear();
      continue;
    }
    const auto position = list.begin() + static_cast<ptrdiff_t>(i);
    std::rotate(position, position + 1, list.begin() + static_cast<ptrdiff_t>(last_user) + 1);
  }
  std::ranges::reverse(list);
  return list;
}

}  // namespace

Scope relocation_order(const Scope& list, const LoaderProfile& profile) {
  Scope order = profile.is_musl()           ? list
                : profile.sorts_depth_first ? depth_first(list)
                                            : by_moving_back(list);
  std::erase(order, list.front());
  order.push_back(list.front());
  if (profile.relocates_libc_first) {
    std::ranges::stable_partition(
        order, [](const LoadedObject* object) { return dynamic_of(*object).soname == "libc.so.6"; });
  }
  return order;
}

}  // namespace ldwhy
