#include "files/spool.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>

#include "support/bytes.hpp"
#include "support/errors.hpp"
#include "support/format.hpp"

namespace ldwhy {
namespace {

// Small members share a mapping, because a process may have only 65,530.
constexpr uint64_t kFileStep = uint64_t{64} << 20;
constexpr uint64_t kAlignment = 64;

// /var/tmp is on a disk, where /tmp is often in memory.
std::string temporary_folder() {
  const char* chosen = std::getenv("TMPDIR");
  return chosen && *chosen ? chosen : access("/var/tmp", W_OK) == 0 ? "/var/tmp" : "/tmp";
}

[[noreturn]] void fail() {
  const int error = errno;
  if (error == ENOMEM) throw UsageError("no memory to unpack in; raise ulimit -v");
  throw UsageError(format("no room to unpack in {}: {}; TMPDIR names another folder", temporary_folder(),
                          std::strerror(error)));
}

Spool::Room map_more(int descriptor, uint64_t offset, uint64_t size) {
  if (descriptor < 0 || ftruncate(descriptor, static_cast<off_t>(offset + size)) != 0) fail();
  const auto length = static_cast<size_t>(size);
  errno = EFBIG;
  if (length != size) fail();
  void* start = mmap(nullptr, length, PROT_READ, MAP_SHARED, descriptor, static_cast<off_t>(offset));
  if (start == MAP_FAILED) fail();
  const std::shared_ptr<void> storage(start, [length](void* mapping) { munmap(mapping, length); });
  return {{{static_cast<const char*>(start), length}, storage}, descriptor, offset};
}

Spool::Room take(Spool::Room& rest, uint64_t size) {
  Spool::Room room = rest;
  room.content.bytes = rest.content.bytes.substr(0, size);
  rest.content.bytes.remove_prefix(round_up(size, kAlignment));
  rest.offset += round_up(size, kAlignment);
  return room;
}

bool is_all_zeros(std::string_view bytes) {
  return bytes[0] == '\0' && std::memcmp(bytes.data(), bytes.data() + 1, bytes.size() - 1) == 0;
}

}  // namespace

void Spool::Room::write(uint64_t position, std::string_view bytes) const {
  while (!bytes.empty() && !is_all_zeros(bytes)) {
    const ssize_t count =
        pwrite(descriptor, bytes.data(), bytes.size(), static_cast<off_t>(offset + position));
    if (count <= 0) fail();
    position += static_cast<uint64_t>(count);
    bytes.remove_prefix(static_cast<size_t>(count));
  }
}

Spool::~Spool() {
  for (const int descriptor : {memory_.descriptor, file_.descriptor}) {
    if (descriptor >= 0) close(descriptor);
  }
}

Spool::Room Spool::extend_file(uint64_t size) {
  if (file_.descriptor < 0) {
    std::string path = temporary_folder() + "/ldwhy-XXXXXX";
    file_.descriptor = mkostemp(path.data(), O_CLOEXEC);
    if (file_.descriptor >= 0) unlink(path.c_str());
  }
  Room room = map_more(file_.descriptor, file_size_, round_up(size, kFileStep));
  file_size_ += room.content.bytes.size();
  return room;
}

Spool::Room Spool::reserve(uint64_t size) {
  if (size == 0) return {};
  const std::lock_guard lock(mutex_);
  if (memory_.descriptor < 0) memory_ = map_more(memfd_create("ldwhy", MFD_CLOEXEC), 0, kMemoryBytes);
  if (size <= memory_.content.bytes.size()) return take(memory_, size);
  if (size > file_.content.bytes.size()) file_ = extend_file(size);
  return take(file_, size);
}

}  // namespace ldwhy
