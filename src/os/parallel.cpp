#include "os/parallel.hpp"

#include <algorithm>
#include <atomic>
#include <exception>
#include <mutex>
#include <vector>

#include "os/cores.hpp"

namespace ldwhy {
namespace {

std::atomic<unsigned> chosen_thread_count = 0;
thread_local bool inside_loop = false;

}  // namespace

void set_thread_count(unsigned count) { chosen_thread_count = count; }

size_t thread_count() { return chosen_thread_count > 0 ? chosen_thread_count.load() : usable_cores(); }

bool has_idle_cores() { return !inside_loop && thread_count() > 1; }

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
