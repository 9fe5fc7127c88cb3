#include "os/linux/transfer_keeper.hpp"

#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include <climits>
#include <utility>

#include "support/format.hpp"
#include "support/text.hpp"

namespace ldwhy {
namespace {

constexpr uint64_t kMostInOneCall = 0x7fff0000;  // The kernel's own bound lies within a page of it.
constexpr int64_t kRestart = -512;               // The kernel's ERESTARTSYS.
constexpr uint64_t kNeverWhole = MSG_DONTWAIT | MSG_OOB | MSG_PEEK | MSG_TRUNC | MSG_ERRQUEUE;

enum class Kind : uint8_t { Other, Write, Read, Receive, Random, Copy };

struct Transfer {
  Kind kind = Kind::Other;
  std::vector<uint64_t> pieces{};  // Addresses and lengths.
  uint64_t flags = 0;
};

std::vector<uint64_t> pieces_at(const ProcessView& process, uint64_t address, uint64_t count) {
  return process.words(address, 2 * static_cast<size_t>(std::min<uint64_t>(count, IOV_MAX)));
}

Transfer of_message(Kind kind, const SystemCall& call, const ProcessView& process) {
  const std::vector<uint64_t> header = process.words(call.arguments[1], 5);
  // One that takes control data ends wherever there is some, so its caller is ready for less.
  if (header.size() < 5 || (kind == Kind::Receive && header[4] != 0)) return {};
  return {kind, pieces_at(process, header[2], header[3]), call.arguments[2]};
}

Transfer transfer_of(const SystemCall& call, const ProcessView& process) {
  const auto& arguments = call.arguments;
  switch (call.number) {
    case SYS_write: return {Kind::Write, {arguments[1], arguments[2]}};
    case SYS_writev: return {Kind::Write, pieces_at(process, arguments[1], arguments[2])};
    case SYS_sendto: return {Kind::Write, {arguments[1], arguments[2]}, arguments[3]};
    case SYS_sendmsg: return of_message(Kind::Write, call, process);
    case SYS_pread64:
    case SYS_read: return {Kind::Read, {arguments[1], arguments[2]}};
    case SYS_readv: return {Kind::Read, pieces_at(process, arguments[1], arguments[2])};
    case SYS_recvfrom: return {Kind::Receive, {arguments[1], arguments[2]}, arguments[3]};
    case SYS_recvmsg: return of_message(Kind::Receive, call, process);
    case SYS_getrandom: return {Kind::Random, {arguments[0], arguments[1]}};
    case SYS_sendfile: return {Kind::Copy, {0, arguments[3]}};
    case SYS_copy_file_range: return {Kind::Copy, {0, arguments[4]}};
    default: return {};
  }
}

// The address and the length of what is left of the piece in which the transfer stands. Nothing at its end.
std::optional<std::pair<uint64_t, uint64_t>> next_piece(const Transfer& transfer, uint64_t done) {
  if (done >= kMostInOneCall) return std::nullopt;
  const uint64_t most = kMostInOneCall - done;
  for (size_t i = 0; i + 1 < transfer.pieces.size(); i += 2) {
    const uint64_t length = transfer.pieces[i + 1];
    if (done < length) return std::pair(transfer.pieces[i] + done, std::min(length - done, most));
    done -= length;
  }
  return std::nullopt;
}

bool is_stream(const ProcessView& process, uint64_t descriptor) {
  const std::string protocol = process.protocol_of(descriptor);
  if (protocol != "UNIX") return contains(protocol, "TCP") || contains(protocol, "STREAM");
  // Before Linux 5.15 the local ones all have that name.
  const std::string file = process.file_of(descriptor);
  const std::string table = process.contents("net/unix");
  return std::ranges::any_of(tokens(table, "\n"), [&](std::string_view line) {
    const auto fields = tokens(line);
    return fields.size() > 6 && fields[4] == "0001" && file == format("socket:[{}]", fields[6]);
  });
}

mode_t type_of(const ProcessView& process, uint64_t descriptor) {
  struct stat status{};
  stat(process.path_of(format("fd/{}", static_cast<int>(descriptor))).c_str(), &status);
  return status.st_mode & S_IFMT;
}

// Whether only a signal, a failure or the end of the input keeps the call from transferring all.
bool waits_for_all(const Transfer& transfer, const SystemCall& call, const ProcessView& process) {
  const uint64_t descriptor = call.arguments[0];
  if ((transfer.flags & kNeverWhole) != 0) return false;
  switch (transfer.kind) {
    case Kind::Write:
      return (has(std::array<mode_t, 2>{S_IFIFO, S_IFSOCK}, type_of(process, descriptor)) ||
              matches_any_glob("/dev/tty* /dev/pts/* /dev/ptmx /dev/console", process.file_of(descriptor))) &&
             process.is_blocking(descriptor);
    case Kind::Read:
      return matches_any_glob("/dev/zero /dev/full /dev/random /dev/urandom", process.file_of(descriptor));
    case Kind::Receive:
      return (transfer.flags & MSG_WAITALL) != 0 && is_stream(process, descriptor) &&
             process.is_blocking(descriptor);
    case Kind::Copy:
      return call.number == SYS_copy_file_range ||
             (type_of(process, descriptor) != S_IFIFO && process.is_blocking(descriptor));
    case Kind::Random: return true;
    case Kind::Other: break;
  }
  return false;
}

SystemCall call_for(const Transfer& transfer, SystemCall call, uint64_t address, uint64_t length,
                    const ProcessView& process) {
  const uint64_t descriptor = call.arguments[0];
  switch (transfer.kind) {
    case Kind::Write:
      if (type_of(process, descriptor) != S_IFSOCK) return {SYS_write, {descriptor, address, length}};
      // A socket raises no SIGPIPE in a call that has sent something.
      return {SYS_sendto,
              {descriptor, address, length, (transfer.flags & (MSG_MORE | MSG_EOR)) | MSG_NOSIGNAL}};
    case Kind::Read: return {SYS_read, {descriptor, address, length}};
    case Kind::Receive: return {SYS_recvfrom, {descriptor, address, length, MSG_WAITALL}};
    case Kind::Random: return {SYS_getrandom, {address, length, call.arguments[2]}};
    default: call.arguments[call.number == SYS_sendfile ? 3 : 4] = length; return call;
  }
}

}  // namespace

bool TransferKeeper::is_short(const SystemCall& call, int64_t result, const ProcessView& process) {
  if (result <= 0) return false;
  const Transfer transfer = transfer_of(call, process);
  return next_piece(transfer, static_cast<uint64_t>(result)) && waits_for_all(transfer, call, process);
}

void TransferKeeper::begin(pid_t thread, const SystemCall& call, const CallRegisters& end,
                           const ProcessView& process) {
  thread_ = thread;
  call_ = call;
  instruction_ = end.instruction;
  done_ = static_cast<uint64_t>(end.result);
  put_back_ = save_call_registers(thread);
  start_next_part(process);
}

void TransferKeeper::go_on(const SystemCall& part, int64_t result, bool was_woken,
                           const ProcessView& process) {
  if (result == kRestart || result == kRestartUnlessHandled) return;
  if (result <= 0) return end();
  done_ += static_cast<uint64_t>(result);
  if (!was_woken && next_piece(transfer_of(part, process), static_cast<uint64_t>(result))) return end();
  start_next_part(process);
}

void TransferKeeper::end() {
  if (!put_back_) return;
  std::exchange(put_back_, nullptr)();
  set_call_result(thread_, static_cast<int64_t>(done_));
}

void TransferKeeper::start_next_part(const ProcessView& process) {
  const Transfer transfer = transfer_of(call_, process);
  const auto piece = next_piece(transfer, done_);
  if (!piece) return end();
  point_at_call(thread_, instruction_, call_for(transfer, call_, piece->first, piece->second, process));
}

}  // namespace ldwhy
