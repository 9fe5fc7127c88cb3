#pragma once

#include <cstddef>
#include <functional>
#include <thread>

namespace ldwhy {

// 0 means one for each core that this process may use.
void set_thread_count(unsigned count);
size_t thread_count();

// Whether a parallel_for from here would use more than one thread.
bool has_idle_cores();

// For work that its caller could do alone: where the process may have no more threads, nothing is started.
std::jthread start_helper(const std::function<void(const std::stop_token&)>& work);

// Calls body(0) to body(count - 1) on all cores, and rethrows the first exception.
// Inside another such loop it stays on the calling thread.
void parallel_for(size_t count, const std::function<void(size_t)>& body);

// For a long list whose neighbours share work, and would wait for each other: a thread takes many at a time.
void parallel_for_in_runs(size_t count, const std::function<void(size_t)>& body);

}  // namespace ldwhy
