#include "os/subprocess.hpp"

#include <gtest/gtest.h>

#include <cerrno>

namespace ldwhy {

TEST(Subprocess, KeepsBothStreamsAndTheStatus) {
  const auto done = run_subprocess({{"sh", "-c", "head -c 200000 /dev/zero >&2; echo out; exit 3"}});
  EXPECT_EQ(done.out, "out\n");
  EXPECT_EQ(done.err.size(), 200000U);
  EXPECT_EQ(done.status, 3);
}

TEST(Subprocess, RunsInTheFolderWithTheVariables) {
  const auto done = run_subprocess({{"sh", "-c", "pwd; echo $HOME"}, "/", {"HOME=elsewhere"}});
  EXPECT_EQ(done.out, "/\nelsewhere\n");
}

TEST(Subprocess, TellsASignalFromAProgramThatIsAbsent) {
  EXPECT_EQ(run_subprocess({{"sh", "-c", "kill -9 $$"}}).status, 137);
  const auto absent = run_subprocess({{"/nonexistent/program"}});
  EXPECT_EQ(absent.start_error, ENOENT);
  EXPECT_FALSE(absent.succeeded());
}

}  // namespace ldwhy
