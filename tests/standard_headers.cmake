# What nearly every source includes.
set(standard_headers <algorithm> <array> <atomic> <deque> <functional> <map> <memory> <mutex> <optional> <ranges>
    <set> <span> <string> <unordered_map> <unordered_set> <vector>)
