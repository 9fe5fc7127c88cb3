// Times wire.hpp beside dmlc and a plain copy, and prints the ratios. docs/wire.md gives the method.
#include <dmlc/memory_io.h>

#include <cstdio>
#include <ctime>
#include <functional>
#include <ldwhy/wire.hpp>
#include <numeric>

namespace {

constexpr int kRounds = 31;

// Fixed memory, as dmlc's MemoryFixedSizeStream is, so that neither side pays for growing a string.
class Memory : public std::streambuf {
 public:
  explicit Memory(std::vector<char>& bytes) {
    setg(bytes.data(), bytes.data(), bytes.data() + bytes.size());
    setp(bytes.data(), bytes.data() + bytes.size());
  }

 private:
  pos_type seekoff(off_type distance, std::ios::seekdir from, std::ios::openmode) override {
    char* base = from == std::ios::beg ? eback() : from == std::ios::cur ? gptr() : egptr();
    setg(eback(), base + distance, egptr());
    return gptr() - eback();
  }
};

struct Padded {
  std::uint32_t id;
  double weight;
  LDWHY_WIRE_FIELDS(id, weight)
  bool operator==(const Padded& other) const { return id == other.id && weight == other.weight; }
};

void keep(const void* memory) { asm volatile("" : : "r"(memory) : "memory"); }

double processor_seconds() {
  timespec now{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return static_cast<double>(now.tv_sec) + static_cast<double>(now.tv_nsec) / 1e9;
}

// The contenders are ours, dmlc's and perhaps a plain copy. Each round starts with the next one.
void race(const char* data, const char* direction, const std::vector<std::function<void()>>& contenders) {
  std::vector<std::vector<double>> seconds(contenders.size());
  for (size_t round = 0; round < kRounds; ++round) {
    for (size_t turn = 0; turn < contenders.size(); ++turn) {
      const size_t index = (round + turn) % contenders.size();
      const double start = processor_seconds();
      contenders[index]();
      seconds[index].push_back(processor_seconds() - start);
    }
  }
  for (auto& times : seconds) std::sort(times.begin(), times.end());
  const double ours = seconds[0][kRounds / 2];
  std::printf("| %s | %s | %.2f | %.2f |", data, direction, ours * 1000, ours / seconds[1][kRounds / 2]);
  if (contenders.size() > 2) std::printf(" %.2f", ours / seconds[2][kRounds / 2]);
  std::printf(" |\n");
}

template <class T>
void write_ours(std::vector<char>& bytes, const T& value) {
  Memory memory(bytes);
  std::ostream out(&memory);
  ldwhy::wire::write(out, value);
}

template <class T>
T read_ours(std::vector<char>& bytes) {
  Memory memory(bytes);
  std::istream in(&memory);
  return ldwhy::wire::read<T>(in);
}

template <class T>
void write_theirs(std::vector<char>& bytes, const T& value) {
  dmlc::MemoryFixedSizeStream memory(bytes.data(), bytes.size());
  static_cast<dmlc::Stream&>(memory).Write(value);
}

template <class T>
T read_theirs(std::vector<char>& bytes) {
  dmlc::MemoryFixedSizeStream memory(bytes.data(), bytes.size());
  T value;
  static_cast<dmlc::Stream&>(memory).Read(&value);
  return value;
}

template <class T>
void compare(const char* data, const T& value) {
  std::vector<char> bytes(size_t{65} << 20);
  write_ours(bytes, value);
  if (read_theirs<T>(bytes) != value || read_ours<T>(bytes) != value) throw std::logic_error(data);

  const auto use = [](const T& result) { keep(&result); };
  std::vector<std::function<void()>> writers = {[&] { write_ours(bytes, value); },
                                                [&] { write_theirs(bytes, value); }};
  std::vector<std::function<void()>> readers = {[&] { use(read_ours<T>(bytes)); },
                                                [&] { use(read_theirs<T>(bytes)); }};
  using Element = typename T::value_type;
  if constexpr (std::is_trivial_v<Element>) {
    writers.emplace_back(
        [&] { std::memcpy(bytes.data() + 8, value.data(), value.size() * sizeof(Element)); });
    readers.emplace_back([&] {
      const auto* first = reinterpret_cast<const Element*>(bytes.data() + 8);
      use(T(first, first + value.size()));
    });
  }
  race(data, "write", writers);
  race(data, "read", readers);
}

// Into memory that the caller has, which no vector first allocates and zeroes.
void compare_arrays(const char* data, std::vector<std::int64_t> values) {
  std::vector<char> bytes(values.size() * sizeof values[0]);
  const auto ours = [&] {
    Memory memory(bytes);
    std::istream in(&memory);
    ldwhy::wire::read_array(in, values.data(), values.size());
  };
  const auto theirs = [&] {
    dmlc::MemoryFixedSizeStream(bytes.data(), bytes.size()).ReadArray(values.data(), values.size());
  };
  race(data, "`read_array`", {ours, theirs, [&] { std::memcpy(values.data(), bytes.data(), bytes.size()); }});
}

template <class T>
std::vector<T> counting(size_t count) {
  std::vector<T> values(count);
  std::iota(values.begin(), values.end(), T{});
  return values;
}

}  // namespace

int main() try {
  std::printf("| Data | | wire.hpp, ms | Time over dmlc's | Over a plain copy's |\n|---|---|---|---|---|\n");
  compare("64 MiB of `float`", counting<float>(16 << 20));
  compare("4 MiB of `int64_t`", counting<std::int64_t>(1 << 19));
  compare_arrays("4 MiB of `int64_t`", counting<std::int64_t>(1 << 19));
  compare("1 Mi padded structs", std::vector<Padded>(1 << 20, {1, 2}));
  compare("1 Mi `pair<uint32_t, uint64_t>`",
          std::vector<std::pair<std::uint32_t, std::uint64_t>>(1 << 20, {1, 2}));
  compare("256 Ki strings of 20 bytes", std::vector<std::string>(1 << 18, std::string(20, 'x')));
  std::map<std::string, std::int64_t> table;
  for (const std::int64_t key : counting<std::int64_t>(1 << 16)) table[std::to_string(key)] = key;
  compare("A map of 64 Ki strings", table);
} catch (const std::exception& error) {
  std::fprintf(stderr, "the two serializers disagree: %s\n", error.what());
  return 1;
}
