#pragma once

#include <bit>
#include <concepts>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace ldwhy {

// A view of untrusted bytes. Every access is checked, and a bad one throws a FormatError that names `field`.
class Bytes {
 public:
  Bytes() = default;
  explicit Bytes(std::string_view data, std::endian order = std::endian::native)
      : data_(data), swap_(order != std::endian::native) {}

  std::string_view view() const { return data_; }
  uint64_t size() const { return data_.size(); }
  bool empty() const { return data_.empty(); }
  bool holds(uint64_t offset, uint64_t length) const { return offset <= size() && length <= size() - offset; }

  Bytes slice(uint64_t offset, uint64_t length, const char* field) const {
    if (!holds(offset, length)) out_of_range(field);
    Bytes part = *this;
    part.data_ = {data_.data() + offset, static_cast<size_t>(length)};
    return part;
  }

  Bytes from(uint64_t offset, const char* field) const { return slice(offset, size() - offset, field); }

  Bytes array(uint64_t offset, uint64_t count, uint64_t stride, const char* field) const {
    uint64_t length = 0;
    if (__builtin_mul_overflow(count, stride, &length)) out_of_range(field);
    return slice(offset, length, field);
  }

  template <std::unsigned_integral T>
  T read(uint64_t offset, const char* field) const {
    const T value = record<T>(offset, field);
    return swap_ ? swapped(value) : value;
  }

  // Whether `record` is of use: it copies a whole structure, as this machine would lay it out.
  bool is_in_native_order() const { return !swap_; }
  template <class Record>
  Record record(uint64_t offset, const char* field) const {
    if (!holds(offset, sizeof(Record))) out_of_range(field);
    Record value;
    std::memcpy(&value, data_.data() + offset, sizeof value);
    return value;
  }

  uint8_t u8(uint64_t offset, const char* field) const { return read<uint8_t>(offset, field); }
  uint16_t u16(uint64_t offset, const char* field) const { return read<uint16_t>(offset, field); }
  uint32_t u32(uint64_t offset, const char* field) const { return read<uint32_t>(offset, field); }
  uint64_t u64(uint64_t offset, const char* field) const { return read<uint64_t>(offset, field); }
  uint64_t word(uint64_t offset, bool wide, const char* field) const {
    return wide ? u64(offset, field) : u32(offset, field);
  }

  // A hint that these bytes will be read soon. Symbol lookup spends most of its time waiting for memory.
  [[gnu::always_inline]] void prefetch(uint64_t offset) const {
    if (offset < size()) __builtin_prefetch(data_.data() + offset);
  }

  // Reads through the first `length` bytes in order, which maps and caches them faster than random reads do.
  void warm(uint64_t length) const;

  std::string_view c_string(uint64_t offset, const char* field) const;

  // Like c_string(offset) == text, without measuring a string that differs.
  bool c_string_equals(uint64_t offset, std::string_view text) const {
    return holds(offset, text.size() + 1) && data_[offset + text.size()] == '\0' &&
           std::memcmp(data_.data() + offset, text.data(), text.size()) == 0;
  }

 private:
  [[noreturn]] static void out_of_range(const char* field);

  template <std::unsigned_integral T>
  static T swapped(T value) {
    if constexpr (sizeof(T) == 8) return __builtin_bswap64(value);
    if constexpr (sizeof(T) == 4) return __builtin_bswap32(value);
    if constexpr (sizeof(T) == 2) return __builtin_bswap16(value);
    return value;
  }

  std::string_view data_;
  bool swap_ = false;
};

constexpr uint64_t round_up(uint64_t value, uint64_t multiple) {
  return multiple > 1 ? (value + multiple - 1) / multiple * multiple : value;
}

}  // namespace ldwhy
