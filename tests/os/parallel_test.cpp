#include "os/parallel.hpp"

#include <gtest/gtest.h>
#include <sched.h>

#include <vector>

namespace ldwhy {
namespace {

int allowed_cores() {
  cpu_set_t allowed{};
  sched_getaffinity(0, sizeof allowed, &allowed);
  return CPU_COUNT(&allowed);
}

TEST(Parallel, RunsCoverEachIndexOnce) {
  for (const size_t count : {0U, 1U, 63U, 64U, 65U, 10007U}) {
    std::vector<int> visits(count);
    parallel_for_in_runs(count, [&](size_t i) { ++visits.at(i); });
    EXPECT_EQ(visits, std::vector<int>(count, 1));
  }
}

TEST(Parallel, PlacingAHelperPinsNoThread) {
  const int cores = allowed_cores();
  for (int round = 0; round < 200; ++round) {
    std::atomic<bool> started = false;
    int cores_of_helper = 0;
    std::jthread helper = start_helper([&](const std::stop_token&) {
      while (!started) std::this_thread::yield();
      cores_of_helper = allowed_cores();
    });
    started = true;
    helper.join();
    start_helper([](const std::stop_token&) {});
    ASSERT_EQ(cores_of_helper, cores);
    ASSERT_EQ(allowed_cores(), cores);
  }
}

}  // namespace
}  // namespace ldwhy
