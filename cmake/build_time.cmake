# What nearly every source includes. Parsing these again and again would take much of a build.
set(standard_headers <algorithm> <array> <atomic> <chrono> <cstring> <deque> <functional> <map> <memory> <mutex>
    <optional> <ranges> <set> <span> <stdexcept> <string> <thread> <unordered_map> <unordered_set> <vector> <fmt/core.h>)

# For code that runs once for each command or finding. A build that does not optimise stays so.
string(TOUPPER "${CMAKE_BUILD_TYPE}" build_type)
if(CMAKE_CXX_FLAGS_${build_type} MATCHES "-O[23]")
  set(cold_code_options -O1)
endif()

# In kB. By default GCC collects garbage several times in each of these files, and gains little memory by it.
add_compile_options($<$<CXX_COMPILER_ID:GNU>:--param=ggc-min-heapsize=1000000>)
