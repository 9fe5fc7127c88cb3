// How wire.hpp treats streams and bad input. test_wire.py pins the bytes.
#include "../../kit/include/ldwhy/wire.hpp"

#include <gtest/gtest.h>

#include <fstream>
#include <numeric>
#include <sstream>

namespace ldwhy::wire {
namespace {

struct Tree {
  std::vector<Tree> children;
  LDWHY_WIRE_FIELDS(children)
};

struct Misordered {
  std::int32_t first, second;
  LDWHY_WIRE_FIELDS(second, first)
};

// Cannot seek.
class Pipe : public std::streambuf {
 public:
  explicit Pipe(std::string bytes) : bytes_(std::move(bytes)) {
    setg(bytes_.data(), bytes_.data(), bytes_.data() + bytes_.size());
  }

 private:
  std::string bytes_;
};

class ThrowingPipe : public Pipe {
  using Pipe::Pipe;
  pos_type seekoff(off_type, std::ios::seekdir, std::ios::openmode) override {
    throw std::ios::failure("no random access");
  }
};

size_t largest_allocation = 0;

template <class T>
struct Watched : std::allocator<T> {
  T* allocate(size_t count) {
    largest_allocation = std::max(largest_allocation, count * sizeof(T));
    return std::allocator<T>::allocate(count);
  }
};

template <class... T>
std::string bytes_of(const T&... values) {
  std::ostringstream out;
  (write(out, values), ...);
  return out.str();
}

// Reads each type in turn, from every kind of stream, which must all give the same error.
template <class... T>
std::string complaint(const std::string& bytes) {
  std::stringbuf memory(bytes);
  Pipe pipe(bytes);
  ThrowingPipe filter(bytes);
  std::set<std::string> messages;
  for (std::streambuf* source : std::initializer_list<std::streambuf*>{&memory, &pipe, &filter}) {
    std::istream in(source);
    in.exceptions(std::ios::failbit | std::ios::eofbit);
    try {
      (read<T>(in), ...);
      messages.insert("");
    } catch (const Error& error) {
      EXPECT_EQ(std::string(error.what()).find("at byte " + std::to_string(error.offset()) + ":"), 0);
      messages.insert(error.what());
    }
  }
  EXPECT_EQ(messages.size(), 1);
  return *messages.begin();
}

TEST(Wire, ANumberCutShortIsReportedWhereItStarts) {
  EXPECT_EQ((complaint<std::string, double>(bytes_of(std::string("abc"), 1.0F))),
            "at byte 11: the input ends after 4 of 8 bytes");
}

TEST(Wire, ACountPastTheEndIsReportedWithoutALargeAllocation) {
  for (const std::uint64_t count : {1ULL << 10, 1ULL << 28, 1ULL << 61, ~0ULL}) {
    const std::string bytes = bytes_of('x', count, std::array<char, 100>{});
    const std::string expected =
        "at byte 1: the input ends before the " + std::to_string(count) + " elements counted here";
    largest_allocation = 0;
    EXPECT_EQ((complaint<char, std::vector<double, Watched<double>>>(bytes)), expected);
    EXPECT_EQ((complaint<char, std::vector<std::string, Watched<std::string>>>(bytes)), expected);
    EXPECT_EQ((complaint<char, std::string>(bytes)), expected);
    EXPECT_EQ((complaint<char, std::map<char, char>>(bytes)), expected);
    EXPECT_LT(largest_allocation, 200'000);
  }
}

TEST(Wire, TheInnermostCountIsBlamed) {
  std::string bytes = bytes_of(std::vector<std::string>{"one", "three"});
  bytes.pop_back();
  EXPECT_EQ(complaint<std::vector<std::string>>(bytes),
            "at byte 19: the input ends before the 5 elements counted here");
}

TEST(Wire, ABoolIsZeroOrOne) {
  EXPECT_EQ((complaint<std::array<bool, 3>>({1, 0, 2})), "at byte 2: 2 does not fit a bool");
}

TEST(Wire, NestingEndsAtTheSameDepthInBothDirections) {
  Tree tree;
  for (int depth = 1; depth < kMaxDepth; ++depth) tree = Tree{std::vector<Tree>(1, tree)};
  EXPECT_EQ(complaint<Tree>(bytes_of(tree)), "");
  EXPECT_EQ(complaint<Tree>(bytes_of(std::uint64_t{1}, tree)),
            "at byte 8000: containers are nested too deeply");
  EXPECT_THROW(bytes_of(std::vector<Tree>{tree}), Error);
}

TEST(Wire, LargeArraysComeBackFromFilesAndPipes) {
  std::vector<std::uint32_t> values(100'001);
  std::iota(values.begin(), values.end(), 7U);
  const std::string path = testing::TempDir() + "wire-" + std::to_string(getpid());
  std::ofstream(path, std::ios::binary) << bytes_of(values, 'x');
  std::ifstream file(path, std::ios::binary);
  std::remove(path.c_str());
  Pipe pipe(bytes_of(values, 'x'));
  for (std::streambuf* source : std::initializer_list<std::streambuf*>{file.rdbuf(), &pipe}) {
    std::istream in(source);
    EXPECT_EQ(read<std::vector<std::uint32_t>>(in), values);
    EXPECT_EQ(in.get(), 'x');
  }
}

TEST(Wire, ArraysHaveNoCount) {
  const std::uint16_t values[] = {1, 2, 3};
  std::stringstream stream;
  write_array(stream, values, 3);
  write_array<double>(stream, nullptr, 0);
  EXPECT_EQ(stream.str(), std::string("\1\0\2\0\3\0", 6));
  std::uint16_t first = 0;
  read_array(stream, &first, 1);
  EXPECT_EQ(first, 1);
  EXPECT_EQ(read_array<std::uint16_t>(stream, 2), (std::vector<std::uint16_t>{2, 3}));
  EXPECT_THROW(read_array<std::uint16_t>(stream, ~0ULL), Error);
}

TEST(Wire, AStreamThatFailsIsAnError) {
  std::ifstream absent("/nonexistent/file");
  EXPECT_THROW(read<char>(absent), Error);
  std::ofstream full("/dev/full");
  EXPECT_THROW(write(full, std::string(100'000, 'x')), Error);
}

TEST(Wire, APlainStructListedOutOfOrderIsRefused) {
  EXPECT_THROW(bytes_of(Misordered{1, 2}), std::logic_error);
  EXPECT_THROW(bytes_of(std::vector<std::pair<char, Misordered>>(1)), std::logic_error);
}

}  // namespace
}  // namespace ldwhy::wire
