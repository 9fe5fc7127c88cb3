#include <malloc.h>
#include <pthread.h>
#include <sched.h>
#include <sys/resource.h>

#include <atomic>
#include <memory>
#include <system_error>

#include "os/cores.hpp"
#include "os/parallel.hpp"

namespace ldwhy {
namespace {

// In a virtual machine a new thread often shares its parent's core for milliseconds, while another idles.
void move_off_core(pthread_t thread, int core, const cpu_set_t& allowed) {
  cpu_set_t others = allowed;
  CPU_CLR(static_cast<size_t>(core), &others);
  if (pthread_setaffinity_np(thread, sizeof others, &others) == 0)
    pthread_setaffinity_np(thread, sizeof allowed, &allowed);
}

// Each step takes the address space's lock, for which the other threads' page faults then wait.
[[gnu::constructor]] void grow_heaps_in_large_steps() {
#ifdef M_TOP_PAD
  // Under ulimit -v, address space is dearer than time.
  if (rlimit limit{}; getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY) {
    mallopt(M_ARENA_MAX, 1);
    return;
  }
  constexpr int kStep = 32 << 20;
  mallopt(M_TOP_PAD, kStep);
  mallopt(M_MMAP_THRESHOLD, kStep);
  mallopt(M_TRIM_THRESHOLD, 4 * kStep);
#endif
}

}  // namespace

size_t usable_cores() {
  cpu_set_t allowed;
  return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? static_cast<size_t>(CPU_COUNT(&allowed)) : 1;
}

std::jthread start_helper(const std::function<void(const std::stop_token&)>& work) {
  cpu_set_t allowed{};
  sched_getaffinity(0, sizeof allowed, &allowed);
  const int core = sched_getcpu();
  // Either of the two may run first. The helper waits, since the handle of one that has ended means the
  // caller.
  const auto placed = std::make_shared<std::atomic<bool>>(false);
  try {
    std::jthread helper([=](const std::stop_token& stop) {
      if (sched_getcpu() == core) move_off_core(pthread_self(), core, allowed);
      work(stop);
      placed->wait(false);
    });
    move_off_core(helper.native_handle(), core, allowed);
    *placed = true;
    placed->notify_one();
    return helper;
  } catch (const std::system_error&) {
    return {};
  }
}

}  // namespace ldwhy
