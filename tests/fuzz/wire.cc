// Whatever wire.hpp accepts, it must accept alike from memory and from a pipe, and write back unchanged.
#include "../../kit/include/ldwhy/wire.hpp"

#include <cstdlib>
#include <optional>
#include <sstream>

namespace {

namespace wire = ldwhy::wire;

enum class Colour : std::uint16_t {};

struct Padded {
  bool flag;
  double weight;
  Colour colours[3];
  LDWHY_WIRE_FIELDS(flag, weight, colours)
};

struct Tree {
  std::u16string name;
  std::vector<Tree> children;
  std::list<Padded> marks;
  LDWHY_WIRE_FIELDS(name, children, marks)
};

struct Chain {
  std::vector<Chain> next;
  LDWHY_WIRE_FIELDS(next)
};

// Cannot seek.
struct Pipe : std::streambuf {
  explicit Pipe(std::string& bytes) { setg(bytes.data(), bytes.data(), bytes.data() + bytes.size()); }
};

template <class T>
std::optional<std::string> rewritten(std::streambuf&& source, size_t size) {
  std::istream in(&source);
  T value;
  try {
    value = wire::read<T>(in);
  } catch (const wire::Error& error) {
    if (error.offset() > size) std::abort();
    return std::nullopt;
  }
  std::ostringstream out;
  wire::write(out, value);
  return out.str();
}

// `is_exact`: the type has no padding, and keeps its elements' order and repeats.
template <class T>
void examine(std::string bytes, bool is_exact) {
  const auto result = rewritten<T>(std::stringbuf(bytes), bytes.size());
  if (result != rewritten<T>(Pipe(bytes), bytes.size())) std::abort();
  if (!result) return;
  if (result->size() > bytes.size() || (is_exact && bytes.compare(0, result->size(), *result) != 0))
    std::abort();
  if (rewritten<T>(std::stringbuf(*result), result->size()) != result) std::abort();
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, size_t size) {
  if (size == 0) return 0;
  const std::string bytes(data + 1, data + size);
  switch (data[0] % 8) {
    case 0: examine<std::vector<std::vector<float>>>(bytes, true); break;
    case 1: examine<std::deque<std::pair<std::string, std::vector<bool>>>>(bytes, true); break;
    case 2: examine<std::vector<std::pair<std::uint8_t, std::uint64_t>>>(bytes, false); break;
    case 3: examine<std::map<std::string, std::multiset<std::int32_t>>>(bytes, false); break;
    case 4: examine<std::vector<Padded>>(bytes, false); break;
    case 5: examine<Tree>(bytes, false); break;
    case 6: examine<Chain>(bytes, true); break;
    default: examine<std::array<std::vector<std::array<long, 40>>, 2>>(bytes, true); break;
  }
  return 0;
}
