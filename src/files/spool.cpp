#include "files/spool.hpp"

#include <cstring>

#include "os/temporary_folder.hpp"
#include "support/bytes.hpp"
#include "support/errors.hpp"
#include "support/format.hpp"

namespace ldwhy {
namespace {

// Small members share a mapping, because a process may have only 65,530.
constexpr uint64_t kFileStep = uint64_t{64} << 20;
constexpr uint64_t kAlignment = 64;

[[noreturn]] void fail(const SystemError& error) {
  if (error.number == ENOMEM) throw UsageError("no memory to unpack in; raise ulimit -v");
  throw UsageError(format("no room to unpack in {}: {}; TMPDIR names another folder", temporary_place(true),
                          std::strerror(error.number)));
}

Spool::Room extend(const OpenFile& file, uint64_t size) {
  const uint64_t offset = file.size();
  file.resize(offset + size);
  return {file.map(offset, size), &file, offset};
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

void Spool::Room::write(uint64_t position, std::string_view bytes) const try {
  if (!bytes.empty() && !is_all_zeros(bytes)) file->write_at(offset + position, bytes);
} catch (const SystemError& error) {
  fail(error);
}

Spool::Room Spool::reserve(uint64_t size) try {
  if (size == 0) return {};
  const std::lock_guard lock(mutex_);
  if (!memory_.file) memory_ = extend(in_memory_.emplace(OpenFile::in_memory("ldwhy", "")), kMemoryBytes);
  if (size <= memory_.content.bytes.size()) return take(memory_, size);
  if (!on_disk_) on_disk_.emplace(OpenFile::temporary_in(temporary_place(true)));
  if (size > file_.content.bytes.size()) file_ = extend(*on_disk_, round_up(size, kFileStep));
  return take(file_, size);
} catch (const SystemError& error) {
  fail(error);
}

}  // namespace ldwhy
