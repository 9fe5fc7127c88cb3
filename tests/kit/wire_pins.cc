// The bytes of wire.hpp, which stored files depend on: a pin may be added, but never changed.
// Has no test library, so that it builds for every machine. Prints what fails.
#include <iostream>
#include <ldwhy/wire.hpp>
#include <sstream>

namespace {

namespace wire = ldwhy::wire;
using std::int16_t, std::int32_t, std::int64_t, std::uint16_t, std::uint32_t, std::uint64_t, std::uint8_t;

enum Plain { kPlain = 5 };
enum class Small : uint8_t { kValue = 200 };
enum class Wide : int64_t { kValue = -2 };

struct Padded {
  uint8_t tag;
  double weight;
  int16_t rest[3];
  LDWHY_WIRE_FIELDS(tag, weight, rest)
};

struct Dense {
  int32_t x, y;
  LDWHY_WIRE_FIELDS(x, y)
};

struct Nested {
  bool flag;
  Padded inner;
  LDWHY_WIRE_FIELDS(flag, inner)
};

struct Initialised {
  uint8_t tag = 0;
  uint32_t size = 0;
  LDWHY_WIRE_FIELDS(tag, size)
};

struct Tree {
  uint8_t tag;
  std::string name;
  std::vector<Tree> children;
  LDWHY_WIRE_FIELDS(tag, name, children)
};

int failures = 0;

std::string from_hex(const std::string& text) {
  std::string bytes;
  std::istringstream in(text);
  for (std::string word; in >> word;) {
    for (size_t i = 0; i < word.size(); i += 2)
      bytes += static_cast<char>(std::stoi(word.substr(i, 2), nullptr, 16));
  }
  return bytes;
}

template <class T>
std::string written(const T& value) {
  std::ostringstream out;
  wire::write(out, value);
  return out.str();
}

// Writing is one-to-one, so a value that writes the pinned bytes again is the value.
template <class T>
void pin(const T& value, const std::string& hex, const std::string& also_read = "") {
  const std::string bytes = from_hex(hex);
  std::istringstream in(from_hex(also_read.empty() ? hex : also_read) + "!");
  if (written(value) != bytes || written(wire::read<T>(in)) != bytes || in.get() != '!') {
    std::cout << "differs: " << hex << '\n';
    ++failures;
  }
}

void pin_numbers() {
  pin(true, "01");
  pin(false, "00");
  pin('\xE9', "e9");
  pin(std::int8_t{-2}, "fe");
  pin(uint16_t{0x0102}, "0201");
  pin(int32_t{-2}, "feffffff");
  pin(uint64_t{0x0102030405060708}, "0807060504030201");
  pin(-2L, "feffffffffffffff");
  pin(0xFFFFFFFEUL, "feffffff00000000");
  pin(1.5F, "0000c03f");
  pin(-2.25, "00000000000002c0");
  pin(-0.0, "0000000000000080");
  pin(kPlain, "05000000");
  pin(Small::kValue, "c8");
  pin(Wide::kValue, "feffffffffffffff");
}

void pin_containers() {
  const std::string two = "0200000000000000 ";
  pin(std::string(), "0000000000000000");
  pin(std::string("a\0", 2), two + "6100");
  pin(std::u16string(u"a\u20AC"), two + "6100 ac20");
  pin(std::u32string(U"a\u20AC"), two + "61000000 ac200000");
  pin(std::vector<bool>{true, false}, two + "01 00");
  pin(std::vector<long>{1, -1}, two + "0100000000000000 ffffffffffffffff");
  pin(std::vector<uint16_t>{1, 2}, two + "0100 0200");
  pin(std::deque<uint16_t>{1, 2}, two + "0100 0200");
  pin(std::list<uint16_t>{1, 2}, two + "0100 0200");
  pin(std::set<uint16_t>{2, 1}, two + "0100 0200");
  pin(std::multiset<uint16_t>{1, 1}, two + "0100 0100");
  pin(std::unordered_set<uint16_t>{1}, "0100000000000000 0100");
  pin(std::unordered_multiset<uint16_t>{1, 1}, two + "0100 0100");
  pin(std::array<uint16_t, 2>{1, 2}, "0100 0200");
  pin(std::vector<std::string>{"a", ""}, two + "0100000000000000 61 0000000000000000");
  pin(std::map<uint8_t, uint32_t>{{1, 2}, {3, 4}}, two + "01000000 02000000 03000000 04000000");
  pin(std::multimap<uint8_t, uint8_t>{{1, 9}, {1, 2}}, two + "0109 0102");
  pin(std::unordered_map<uint16_t, uint8_t>{{1, 2}}, "0100000000000000 0100 0200");
  pin(std::unordered_multimap<std::string, uint8_t>{{"a", 2}}, "0100000000000000 0100000000000000 61 02");
}

void pin_records() {
  using Pair = std::pair<uint32_t, uint64_t>;
  pin(Pair{1, 2}, "01000000 00000000 0200000000000000", "01000000 deadbeef 0200000000000000");
  pin(std::pair<double, uint8_t>{1.5, 2}, "000000000000f83f 02 00000000000000");
  // A pair is not itself plain, so nothing pads it.
  pin(std::pair<uint8_t, Pair>{3, {1, 2}}, "03 01000000 00000000 0200000000000000");
  pin(std::pair<uint8_t, Dense>{3, {1, 2}}, "03000000 01000000 02000000");
  pin(std::vector<Dense>{{1, 2}}, "0100000000000000 01000000 02000000");
  pin(Initialised{1, 2}, "01 02000000");
  pin(Tree{1, "a", {{2, "", {}}}},
      "01 0100000000000000 61 0100000000000000 02 0000000000000000 0000000000000000");

  Nested nested;
  std::memset(&nested, 0xAA, sizeof nested);
  nested.flag = true;
  nested.inner.tag = 7;
  nested.inner.weight = 1.5;
  std::fill_n(nested.inner.rest, 3, int16_t{-2});
  pin(nested, "01 00000000000000 07 00000000000000 000000000000f83f feff feff feff 0000");
  pin(std::vector<Padded>{nested.inner},
      "0100000000000000 07 00000000000000 000000000000f83f feff feff feff 0000");
}

void refuse_a_long_that_does_not_fit() {
  std::istringstream in(from_hex("0000000001000000"));
  try {
    failures += wire::read<long>(in) != int64_t{1} << 32;
  } catch (const wire::Error&) {
    failures += sizeof(long) == 8;
  }
}

}  // namespace

int main() {
  pin_numbers();
  pin_containers();
  pin_records();
  refuse_a_long_that_does_not_fit();
  return failures;
}
