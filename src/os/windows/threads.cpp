#include <system_error>

#include "os/cores.hpp"
#include "os/parallel.hpp"

namespace ldwhy {

size_t usable_cores() { return std::max(std::thread::hardware_concurrency(), 1U); }

std::jthread start_helper(const std::function<void(const std::stop_token&)>& work) try {
  return std::jthread(work);
} catch (const std::system_error&) {
  return {};
}

}  // namespace ldwhy
