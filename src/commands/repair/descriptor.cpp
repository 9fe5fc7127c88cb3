#include "commands/repair/descriptor.hpp"

#include <unistd.h>

#include <system_error>

namespace ldwhy {

Descriptor::Descriptor(int number, std::string name) : number_(number), name_(std::move(name)) {
  require(number >= 0);
}

Descriptor::~Descriptor() { close(number_); }

void Descriptor::require(bool succeeded) const {
  if (!succeeded) throw std::system_error(errno, std::generic_category(), name_);
}

void Descriptor::write_at(uint64_t offset, std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t written = pwrite(number_, bytes.data(), bytes.size(), static_cast<off_t>(offset));
    require(written > 0);
    bytes.remove_prefix(static_cast<size_t>(written));
    offset += static_cast<uint64_t>(written);
  }
}

}  // namespace ldwhy
