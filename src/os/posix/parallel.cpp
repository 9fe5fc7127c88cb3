#include "os/parallel.hpp"

#include <malloc.h>
#include <pthread.h>
#include <sched.h>
#include <sys/resource.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <memory>
#include <mutex>
#include <system_error>
#include <vector>

namespace ldwhy {
namespace {

std::atomic<unsigned> chosen_thread_count = 0;
thread_local bool inside_loop = false;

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

void set_thread_count(unsigned count) { chosen_thread_count = count; }

size_t thread_count() {
  if (chosen_thread_count > 0) return chosen_thread_count;
  cpu_set_t allowed;
  return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? static_cast<size_t>(CPU_COUNT(&allowed)) : 1;
}

bool has_idle_cores() { return !inside_loop && thread_count() > 1; }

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

void parallel_for(size_t count, const std::function<void(size_t)>& body) {
  const size_t threads = inside_loop || count < 2 ? 1 : std::min(count, thread_count());
  if (threads == 1) {
    for (size_t i = 0; i < count; ++i) body(i);
    return;
  }
  // The helpers start on the first items. Where the first waits for work that another core is doing, the
  // caller then keeps its own core busy.
  std::atomic<size_t> next = threads - 1;
  std::exception_ptr failure;
  std::once_flag failed;
  const auto work = [&](size_t first) {
    inside_loop = true;
    try {
      for (size_t i = first; i < count; i = next++) body(i);
    } catch (...) {
      next = count;
      std::call_once(failed, [&] { failure = std::current_exception(); });
    }
    inside_loop = false;
  };
  {
    std::vector<std::jthread> helpers;
    for (size_t i = 0; i + 1 < threads; ++i)
      helpers.push_back(start_helper([&, i](const std::stop_token&) { work(i); }));
    work(next++);
    for (size_t i = 0; i < helpers.size(); ++i) {
      if (!helpers[i].joinable()) work(i);
    }
  }
  if (failure) std::rethrow_exception(failure);
}

void parallel_for_in_runs(size_t count, const std::function<void(size_t)>& body) {
  constexpr size_t kRunsForEachThread = 64;
  const size_t length = count / (kRunsForEachThread * thread_count()) + 1;
  parallel_for((count + length - 1) / length, [&](size_t run) {
    for (size_t i = run * length; i < std::min(count, (run + 1) * length); ++i) body(i);
  });
}

}  // namespace ldwhy
