#include "support/memo.hpp"

#include <thread>

namespace ldwhy {

std::unique_lock<std::mutex> lock_awake(std::mutex& mutex) {
  constexpr int kMostYields = 400;  // A fraction of a millisecond.
  for (int yields = 0; yields < kMostYields; ++yields) {
    if (mutex.try_lock()) return {mutex, std::adopt_lock};
    std::this_thread::yield();
  }
  return std::unique_lock(mutex);
}

}  // namespace ldwhy
