# What nearly every source includes. Parsing these again and again would take much of a build.
set(standard_headers <algorithm> <array> <atomic> <deque> <functional> <map> <memory> <mutex> <optional> <ranges>
    <set> <span> <string> <unordered_map> <unordered_set> <vector> <fmt/core.h>)
