// Reads and writes, on every machine, the bytes that dmlc's serializer writes on x86-64. C++17.
//
//   struct Edge {
//     std::int64_t source, destination;
//     std::string kind;
//     LDWHY_WIRE_FIELDS(source, destination, kind)
//   };
//   ldwhy::wire::write(out, edges);
//   auto edges = ldwhy::wire::read<std::vector<Edge>>(in);  // Throws ldwhy::wire::Error on bad input.
//
// long and size_t are other names for fixed-width types, and so cannot be refused. Use <cstdint>'s types.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <deque>
#include <istream>
#include <limits>
#include <list>
#include <map>
#include <ostream>
#include <set>
#include <stdexcept>
#include <string>
#include <tuple>
#include <type_traits>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

// Lists a struct's fields, in a public section after their declarations.
#define LDWHY_WIRE_FIELDS(...)                               \
  auto ldwhy_wire_fields() { return std::tie(__VA_ARGS__); } \
  auto ldwhy_wire_fields() const { return std::tie(__VA_ARGS__); }

namespace ldwhy::wire {

class Error : public std::runtime_error {
 public:
  Error(std::uint64_t offset, const std::string& problem)
      : std::runtime_error("at byte " + std::to_string(offset) + ": " + problem), offset_(offset) {}

  // Where the faulty value starts. In a pipe, this counts the bytes that this header has moved.
  std::uint64_t offset() const { return offset_; }

 private:
  std::uint64_t offset_;
};

// Containers may nest this deep, so that input for a recursive type cannot overflow the stack.
inline constexpr int kMaxDepth = 1000;

namespace detail {

using std::size_t;
using std::uint64_t;

template <class T>
using Bare = std::remove_cv_t<std::remove_reference_t<T>>;
template <class T>
using Number = typename std::conditional_t<std::is_enum_v<T>, std::underlying_type<T>, std::decay<T>>::type;

template <class T, class... Others>
constexpr bool is_one_of = (std::is_same_v<T, Others> || ...);
template <class T, template <class...> class Template>
constexpr bool is_a = false;
template <class... Arguments, template <class...> class Template>
constexpr bool is_a<Template<Arguments...>, Template> = true;

template <class T, class N = Number<T>>
constexpr bool is_number =
    is_one_of<N, float, double> || (std::is_integral_v<N> && !std::is_same_v<N, wchar_t> && sizeof(N) <= 8);
template <class T>
constexpr bool is_contiguous =
    (is_a<T, std::vector> || is_a<T, std::basic_string>) && !std::is_same_v<T, std::vector<bool>>;
template <class T>
constexpr bool is_container =
    is_a<T, std::vector> || is_a<T, std::basic_string> || is_a<T, std::deque> || is_a<T, std::list> ||
    is_a<T, std::set> || is_a<T, std::multiset> || is_a<T, std::map> || is_a<T, std::multimap> ||
    is_a<T, std::unordered_set> || is_a<T, std::unordered_multiset> || is_a<T, std::unordered_map> ||
    is_a<T, std::unordered_multimap>;
template <class... T>
constexpr bool is_pod = std::conjunction_v<std::is_trivial<T>..., std::is_standard_layout<T>...>;

template <class T>
constexpr size_t array_length = std::extent_v<T>;
template <class T, size_t N>
constexpr size_t array_length<std::array<T, N>> = N;

template <class T, class = void>
constexpr bool has_fields = is_a<T, std::pair>;
template <class T>
constexpr bool has_fields<T, std::void_t<decltype(std::declval<T&>().ldwhy_wire_fields())>> = true;

// A map's element, with a key that can be read into.
template <class T>
T writable(const T&);
template <class Key, class Value>
std::pair<Key, Value> writable(const std::pair<const Key, Value>&);

template <class T>
auto fields(T& value) {
  if constexpr (is_a<Bare<T>, std::pair>) {
    return std::tie(value.first, value.second);
  } else {
    return value.ldwhy_wire_fields();
  }
}

constexpr bool kLittleEndian = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__;

struct Layout {
  size_t size;         // On the wire. The least possible, if there is a container inside.
  size_t alignment;    // On x86-64.
  bool read_as_copy;   // Memory is laid out like the wire, and any bytes are valid.
  bool write_as_copy;  // Memory is laid out like the wire, and has no padding to be zeroed.
};

template <class T>
constexpr Layout layout_of();

// dmlc copies a plain struct, or a pair of plain types, as it lies in memory: with x86-64's padding.
template <class T>
constexpr bool is_padded = is_pod<T>;
template <class First, class Second>
constexpr bool is_padded<std::pair<First, Second>> = is_pod<First, Second>;

struct Anything {
  template <class T>
  operator T() const;
};
template <class Void, class T, class... Field>
constexpr bool has_more = false;
template <class T, class... Field>
constexpr bool has_more<std::void_t<decltype(T{std::declval<Field>()..., Anything{}})>, T, Field...> =
    std::is_aggregate_v<T>;

template <class T, class = decltype(detail::fields(std::declval<T&>()))>
struct Record;
template <class T, class... Field>
struct Record<T, std::tuple<Field&...>> {
  static constexpr size_t kCount = sizeof...(Field);

  // The start of each field, and then the end of the whole.
  static constexpr auto place(std::array<size_t, kCount> sizes, std::array<size_t, kCount> alignments) {
    std::array<size_t, kCount + 1> starts{};
    size_t end = 0, widest = 1;
    for (size_t i = 0; i < kCount; ++i) {
      const size_t alignment = is_padded<T> ? alignments[i] : 1;
      starts[i] = (end + alignment - 1) / alignment * alignment;
      end = starts[i] + sizes[i];
      widest = std::max(widest, alignment);
    }
    starts[kCount] = (end + widest - 1) / widest * widest;
    return starts;
  }

  static constexpr std::array<size_t, kCount> kSizes{layout_of<Bare<Field>>().size...};
  static constexpr auto kOnWire = place(kSizes, {layout_of<Bare<Field>>().alignment...});
  static constexpr auto kInMemory = place({sizeof(Field)...}, {alignof(Field)...});
  static constexpr bool kIsComplete =
      !is_padded<T> || (kInMemory[kCount] == sizeof(T) && alignof(T) == std::max({alignof(Field)...}) &&
                        !has_more<void, T, Field...>);

  static constexpr Layout layout() {
    bool same = is_padded<T> && kIsComplete;
    for (size_t i = 0; i <= kCount; ++i) same = same && kOnWire[i] == kInMemory[i];
    return {kOnWire[kCount], std::max({layout_of<Bare<Field>>().alignment...}),
            same && (layout_of<Bare<Field>>().read_as_copy && ...),
            same && (layout_of<Bare<Field>>().write_as_copy && ...) && (sizeof(Field) + ...) == sizeof(T)};
  }
};

template <class T>
constexpr Layout layout_of() {
  if constexpr (is_number<T>) {
    constexpr size_t size = is_one_of<Number<T>, long, unsigned long> ? 8 : sizeof(T);
    constexpr bool same = size == sizeof(T) && (kLittleEndian || size == 1);
    return {size, size, same && !std::is_same_v<Number<T>, bool>, same};
  } else if constexpr (array_length<T> > 0) {
    Layout whole = layout_of<Bare<decltype(std::declval<T&>()[0])>>();
    whole.size *= array_length<T>;
    return whole;
  } else if constexpr (has_fields<T>) {
    return Record<T>::layout();
  } else {
    return {8, 8, false, false};
  }
}

// Where a plain struct's fields lie is not known until run time, but the optimiser settles it for free.
template <class T>
void check_order(const T& value) {
  if constexpr (array_length<T> > 0) {
    check_order(value[0]);
  } else if constexpr (has_fields<T>) {
    size_t index = 0;
    const auto check = [&](const auto& field) {
      const char* expected = &reinterpret_cast<const char&>(value) + Record<T>::kInMemory[index++];
      if (is_pod<T> && &reinterpret_cast<const char&>(field) != expected) {
        throw std::logic_error("ldwhy::wire: a plain struct must list its fields in their declared order");
      }
      check_order(field);
    };
    std::apply([&check](const auto&... field) { (check(field), ...); }, detail::fields(value));
  }
}

// One walk over a value serves both directions: `io` is a Reader or a Writer.
template <class IO, class T>
void transfer(IO& io, T& value);

template <class IO, class T>
void transfer_array(IO& io, T* values, size_t count) {
  constexpr Layout layout = layout_of<Bare<T>>();
  if constexpr (std::is_const_v<T> ? layout.write_as_copy : layout.read_as_copy) {
    if (count == 0) return;
    check_order(*values);
    io.bytes(values, count * sizeof(T));
  } else if constexpr (!std::is_const_v<T> && is_number<T> && sizeof(T) > 1 && sizeof(T) == layout.size) {
    char* at = reinterpret_cast<char*>(values);  // A big-endian machine reads them all, and then turns each.
    io.bytes(at, count * sizeof(T));
    for (; count > 0; --count, at += sizeof(T)) std::reverse(at, at + sizeof(T));
  } else {
    for (size_t i = 0; i < count; ++i) detail::transfer(io, values[i]);
  }
}

template <class IO, class T, size_t... Index>
void transfer_fields(IO& io, T& value, std::index_sequence<Index...>) {
  using R = Record<Bare<T>>;
  if constexpr (is_pod<Bare<T>>) check_order(value);
  const auto one = [&io](auto& field, size_t padding) {
    detail::transfer(io, field);
    if (char zeros[8] = {}; padding > 0) io.bytes(zeros, padding);
  };
  (one(std::get<Index>(detail::fields(value)), R::kOnWire[Index + 1] - R::kOnWire[Index] - R::kSizes[Index]),
   ...);
}

template <class IO, class T>
void transfer(IO& io, T& value) {
  using Type = Bare<T>;
  if constexpr (is_number<Type>) {
    io.number(value);
  } else if constexpr (array_length<Type> > 0) {
    transfer_array(io, &value[0], array_length<Type>);
  } else if constexpr (has_fields<Type>) {
    static_assert(
        Record<Type>::kIsComplete,
        "ldwhy::wire: a plain struct must list all its fields, and be neither packed nor over-aligned");
    transfer_fields(io, value, std::make_index_sequence<Record<Type>::kCount>());
  } else if constexpr (is_container<Type>) {
    if (++io.depth > kMaxDepth) io.fail(io.position(), "containers are nested too deeply");
    io.container(value);
    --io.depth;
  } else {
    constexpr bool is_struct = std::is_class_v<Type> || std::is_union_v<Type>;
    constexpr bool is_pointer = std::is_pointer_v<Type> || std::is_member_pointer_v<Type>;
    static_assert(!is_pointer, "ldwhy::wire: a pointer means nothing elsewhere, so write what it points to");
    static_assert(!is_struct,
                  "ldwhy::wire: this type has no portable layout, so use a standard container or list its "
                  "fields with LDWHY_WIRE_FIELDS");
    static_assert(is_pointer || is_struct,
                  "ldwhy::wire: long double, wchar_t and their like differ between machines, so use double, "
                  "char32_t or an integer of up to 64 bits");
  }
}

// What the Reader and the Writer share: the stream's buffer, and the position for an error.
class Channel {
 public:
  int depth = 0;

  Channel(std::ios& stream, std::ios::openmode side) : stream_(stream), side_(side) {
    if (stream.fail()) fail(0, "the stream is not open, or has already failed");
  }

  // `at` counts from the start of this call.
  [[noreturn]] void fail(uint64_t at, const std::string& problem) const {
    const std::streamoff told = seek(0, std::ios::cur);
    const bool is_credible = told >= 0 && uint64_t(told) >= moved_;
    throw Error(is_credible ? uint64_t(told) - moved_ + at : uint64_t(earlier()) + at, problem);
  }

  uint64_t position() const { return moved_; }
  void finish() const { earlier() = long(uint64_t(earlier()) + moved_); }

 protected:
  // Negative if the stream cannot seek. Some filters throw to say so.
  std::streamoff seek(std::streamoff distance, std::ios::seekdir from) const try {
    return stream_.rdbuf() ? std::streamoff(stream_.rdbuf()->pubseekoff(distance, from, side_)) : -1;
  } catch (const std::exception&) {
    return -1;
  }

  // What earlier calls moved. It is kept in the stream, so that offsets in a pipe run on.
  long& earlier() const {
    static const int slot = std::ios::xalloc();
    return stream_.iword(slot);
  }

  std::ios& stream_;
  std::ios::openmode side_;
  uint64_t moved_ = 0;
};

class Writer : public Channel {
 public:
  explicit Writer(std::ostream& out) : Channel(out, std::ios::out) {}

  void flush() {
    if (used_ > 0) send(buffer_, std::exchange(used_, 0));
  }

  void bytes(const void* data, size_t size) {
    if (size > sizeof buffer_ - used_) flush();
    if (size > sizeof buffer_) return send(data, size);
    std::memmove(buffer_ + std::exchange(used_, used_ + size), data, size);
  }

  template <class T>
  void number(const T& value) {
    if constexpr (layout_of<T>().size > sizeof(T)) return number(static_cast<long long>(value));
    char raw[sizeof(T)];
    std::memcpy(raw, &value, sizeof raw);
    if constexpr (!kLittleEndian) std::reverse(raw, raw + sizeof raw);
    bytes(raw, sizeof raw);
  }

  template <class Container>
  void container(const Container& values) {
    number<uint64_t>(values.size());
    if constexpr (is_contiguous<Container>) {
      transfer_array(*this, values.data(), values.size());
    } else {
      for (const typename Container::value_type& value : values) detail::transfer(*this, value);
    }
  }

 private:
  void send(const void* data, size_t size) {
    const auto taken = size_t(stream_.rdbuf()->sputn(static_cast<const char*>(data), std::streamsize(size)));
    moved_ += taken;
    if (taken != size) fail(moved_, "the stream takes no more");
  }

  size_t used_ = 0;
  char buffer_[4096];
};

class Reader : public Channel {
 public:
  explicit Reader(std::istream& in) : Channel(in, std::ios::in) {}

  void bytes(void* data, size_t size) {
    const auto got = size_t(stream_.rdbuf()->sgetn(static_cast<char*>(data), std::streamsize(size)));
    moved_ += got;
    if (got != size) cut_short(got, size);
  }

  template <class T>
  void number(T& value) {
    if constexpr (layout_of<T>().size > sizeof(T) || std::is_same_v<Number<T>, bool>) {
      std::conditional_t<sizeof(T) == 1, unsigned char, long long> wide;
      number(wide);
      value = static_cast<T>(static_cast<Number<T>>(wide));
      if (static_cast<decltype(wide)>(value) == wide) return;
      fail(moved_ - sizeof wide,
           std::to_string(wide) + " does not fit a " + (sizeof wide == 1 ? "bool" : "long"));
    } else {
      char raw[sizeof(T)];
      bytes(raw, sizeof raw);
      if constexpr (!kLittleEndian) std::reverse(raw, raw + sizeof raw);
      std::memcpy(&value, raw, sizeof raw);
    }
  }

  template <class Container>
  void container(Container& values) {
    uint64_t count;
    number(count);
    elements(values, count, moved_ - sizeof count);
  }

  template <class Container>
  void elements(Container& values, uint64_t count, uint64_t start) {
    using Element = typename Container::value_type;
    const Claim outer = std::exchange(claim_, {start, count});
    [[maybe_unused]] const bool is_there = measure(layout_of<Element>().size);
    values.clear();
    if constexpr (is_contiguous<Container>) {
      constexpr bool is_flat = std::is_trivially_destructible_v<Element>;
      if (is_there && (is_flat || depth == 1)) values.reserve(size_t(count));
      // In steps, so that memory follows the input, and what resize() zeroes stays cached.
      const size_t step = is_flat ? kStep / sizeof(Element) + 1 : 1;
      for (size_t done = 0; done < count; done = values.size()) {
        values.resize(done + size_t(std::min<uint64_t>(step, count - done)));
        transfer_array(*this, &values[done], values.size() - done);
      }
    } else {
      for (uint64_t i = 0; i < count; ++i) {
        decltype(detail::writable(std::declval<Element>())) value{};
        detail::transfer(*this, value);
        values.insert(values.end(), std::move(value));
      }
    }
    claim_ = outer;
  }

 private:
  static constexpr size_t kStep = size_t{1} << 17;

  // Whether the stream is known to be long enough. Seeking empties a file's buffer: skip it for small counts.
  bool measure(size_t element_size) {
    if (claim_.count <= kStep / element_size) return false;
    const std::streamoff here = seek(0, std::ios::cur), end = here < 0 ? -1 : seek(0, std::ios::end);
    if (end >= 0 && seek(here, std::ios::beg) != here) fail(moved_, "the stream cannot seek back");
    if (end <= 0 || end < here) return false;  // A device gives 0 as its end, however much follows.
    if (claim_.count > uint64_t(end - here) / element_size) refuse_count();
    return claim_.count <= uint64_t(std::numeric_limits<std::ptrdiff_t>::max()) / element_size;
  }

  [[noreturn]] void refuse_count() const {
    fail(claim_.start,
         "the input ends before the " + std::to_string(claim_.count) + " elements counted here");
  }

  [[noreturn]] void cut_short(size_t got, size_t size) const {
    if (claim_.count > 0) refuse_count();
    fail(moved_ - got,
         "the input ends after " + std::to_string(got) + " of " + std::to_string(size) + " bytes");
  }

  struct Claim {
    uint64_t start, count;
  } claim_{};  // The innermost container being read.
};

}  // namespace detail

// Writes `count` elements without a count before them.
template <class T>
void write_array(std::ostream& out, const T* values, std::size_t count) {
  detail::Writer writer(out);
  detail::transfer_array(writer, values, count);
  writer.flush();
  writer.finish();
}

template <class T>
void write(std::ostream& out, const T& value) {
  wire::write_array(out, std::addressof(value), 1);
}

// Reads `count` elements that have no count before them into the caller's memory.
template <class T>
void read_array(std::istream& in, T* values, std::size_t count) {
  detail::Reader reader(in);
  detail::transfer_array(reader, values, count);
  reader.finish();
}

// The same into a vector. The count may come from the input: it is checked like any other.
template <class T>
std::vector<T> read_array(std::istream& in, std::uint64_t count) {
  std::vector<T> values;
  detail::Reader reader(in);
  reader.elements(values, count, 0);
  reader.finish();
  return values;
}

template <class T>
T read(std::istream& in) {
  T value{};
  wire::read_array(in, std::addressof(value), 1);
  return value;
}

}  // namespace ldwhy::wire
