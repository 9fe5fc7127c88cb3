#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>

#include "os/posix/plumbing.hpp"
#include "support/format.hpp"

namespace ldwhy {

void Descriptor::reset(int number) {
  if (number_ >= 0) close(number_);
  number_ = number;
}

bool read_more(int descriptor, std::string& text) {
  std::array<char, 1 << 16> buffer;
  ssize_t length = 0;
  do {
    errno = 0;
    length = read(descriptor, buffer.data(), buffer.size());
  } while (errno == EINTR);
  if (length > 0) text.append(buffer.data(), static_cast<size_t>(length));
  return length > 0;
}

int write_all(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t length = write(descriptor, bytes.data(), bytes.size());
    pollfd room{descriptor, POLLOUT, 0};
    if (length < 0 && (errno != EAGAIN || poll(&room, 1, -1) < 0)) return errno;
    if (length > 0) bytes.remove_prefix(static_cast<size_t>(length));
  }
  return 0;
}

OpenFile::OpenFile(int number, const std::string& subject) : Descriptor(number), name(subject) {
  require(number >= 0);
}

OpenFile OpenFile::for_reading(const std::string& path) {
  return {open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK), path};
}

OpenFile OpenFile::temporary_in(const std::string& folder) {
  std::string path = folder + "/ldwhy-XXXXXX";
  OpenFile file(mkostemp(path.data(), O_CLOEXEC), folder);
  unlink(path.c_str());
  return file;
}

OpenFile OpenFile::in_memory(const char* label, const std::string& subject, bool is_inherited) {
  return {memfd_create(label, is_inherited ? 0 : MFD_CLOEXEC), subject};
}

void OpenFile::require(bool succeeded) const {
  if (!succeeded) throw SystemError(name);
}

std::string OpenFile::path_for_child() const {
  const bool is_inherited = fcntl(*this, F_GETFD) == 0;
  return format("/proc/{}/fd/{}", is_inherited ? "self" : disk::link_target("/proc/self").or_empty(),
                int{*this});
}

uint64_t OpenFile::size() const {
  struct stat status{};
  require(fstat(*this, &status) == 0);
  return static_cast<uint64_t>(status.st_size);
}

void OpenFile::resize(uint64_t size) const { require(ftruncate(*this, static_cast<off_t>(size)) == 0); }

size_t OpenFile::read_at(uint64_t offset, std::span<char> room) const {
  const ssize_t count = pread(*this, room.data(), room.size(), static_cast<off_t>(offset));
  require(count >= 0);
  return static_cast<size_t>(count);
}

void OpenFile::write_at(uint64_t offset, std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t written = pwrite(*this, bytes.data(), bytes.size(), static_cast<off_t>(offset));
    require(written > 0);
    bytes.remove_prefix(static_cast<size_t>(written));
    offset += static_cast<uint64_t>(written);
  }
}

FileContent OpenFile::map(uint64_t offset, uint64_t size) const {
  const auto length = static_cast<size_t>(size);
  if (length != size) throw SystemError(name, EFBIG);
  void* start = mmap(nullptr, length, PROT_READ, MAP_SHARED, *this, static_cast<off_t>(offset));
  require(start != MAP_FAILED);
  return {{static_cast<const char*>(start), length},
          {start, [length](void* mapping) { munmap(mapping, length); }}};
}

}  // namespace ldwhy
