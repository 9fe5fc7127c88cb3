#include "support/parallel.hpp"

#include <malloc.h>
#include <sched.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <mutex>
#include <system_error>
#include <vector>

namespace ldwhy {
namespace {

std::atomic<unsigned> chosen_thread_count = 0;
thread_local bool inside_loop = false;

size_t thread_count() {
  if (chosen_thread_count > 0) return chosen_thread_count;
  cpu_set_t allowed;
  return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? static_cast<size_t>(CPU_COUNT(&allowed)) : 1;
}

// Each step takes the address space's lock, for which the other threads' page faults then wait.
[[gnu::constructor]] void grow_heaps_in_large_steps() {
#ifdef M_TOP_PAD
  constexpr int kStep = 32 << 20;
  mallopt(M_TOP_PAD, kStep);
  mallopt(M_MMAP_THRESHOLD, kStep);
  mallopt(M_TRIM_THRESHOLD, 4 * kStep);
#endif
}

}  // namespace

void set_thread_count(unsigned count) { chosen_thread_count = count; }

bool has_idle_cores() { return !inside_loop && thread_count() > 1; }

std::jthread start_helper(const std::function<void(const std::stop_token&)>& work) {
  try {
    return std::jthread(work);
  } catch (const std::system_error&) {
    return {};
  }
}

void parallel_for(size_t count, const std::function<void(size_t)>& body) {
  const size_t threads = inside_loop || count < 2 ? 1 : std::min(count, thread_count());
  if (threads == 1) {
    for (size_t i = 0; i < count; ++i) body(i);
    return;
  }
  std::atomic<size_t> next = 0;
  std::exception_ptr failure;
  std::once_flag failed;
  const auto work = [&] {
    inside_loop = true;
    try {
      for (size_t i = next++; i < count; i = next++) body(i);
    } catch (...) {
      next = count;
      std::call_once(failed, [&] { failure = std::current_exception(); });
    }
    inside_loop = false;
  };
  {
    std::vector<std::jthread> helpers;
    for (size_t i = 1; i < threads; ++i)
      helpers.push_back(start_helper([&](const std::stop_token&) { work(); }));
    work();
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace ldwhy
