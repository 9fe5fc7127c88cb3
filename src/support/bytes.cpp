#include "support/bytes.hpp"

#include "support/errors.hpp"

namespace ldwhy {

std::string_view Bytes::c_string(uint64_t offset, const char* field) const {
  if (offset >= size()) out_of_range(field);
  const size_t end = data_.find('\0', offset);
  if (end == std::string_view::npos) throw FormatError(field, "names a string that has no end");
  return data_.substr(offset, end - offset);
}

void Bytes::warm(uint64_t length) const {
  constexpr uint64_t kCacheLine = 64;
  const volatile char* bytes = data_.data();
  for (uint64_t offset = 0; offset < length && offset < size(); offset += kCacheLine) bytes[offset];
}

void Bytes::out_of_range(const char* field) { throw FormatError(field, "is out of range"); }

}  // namespace ldwhy
