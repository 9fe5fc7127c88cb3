#include "observe/trace/privileges.hpp"

#include <linux/capability.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#include "files/disk_tree.hpp"
#include "observe/trace/registers.hpp"
#include "support/text.hpp"

namespace ldwhy {
namespace {

constexpr size_t kLongestInterpreterLine = 256;

bool may_trace_anything() {
  static const std::vector<uint64_t> capabilities = ProcessView(getpid()).status("CapEff", 16);
  return !capabilities.empty() && (capabilities[0] >> CAP_SYS_PTRACE & 1) != 0;
}

}  // namespace

bool tracing_withholds_privileges(const ProcessView& process, const std::string& file) {
  if (may_trace_anything()) return false;
  const DiskTree disk;
  const std::string head = *disk.read_head(file, kLongestInterpreterLine);
  const auto line = tokens(std::string_view(head).substr(head.starts_with("#!") ? 2 : head.size()));
  const std::string program = line.empty() ? file : process.reach(line[0]);
  const auto status = disk.status(program);
  const auto has_other = [&](std::string_view field, uint64_t wanted) {
    const std::vector<uint64_t> ids = process.status(field);
    return ids.size() < 2 || ids[0] != wanted || ids[1] != wanted;
  };
  return status && (((status->mode & S_ISUID) != 0 && has_other("Uid", status->owner)) ||
                    ((status->mode & S_ISGID) != 0 && has_other("Gid", status->group)) ||
                    (disk.has_capabilities(program) && has_other("Uid", 0)));
}

bool repeat_exec(pid_t pid) {
  const ProcessView process(pid);
  std::string path = process.link("exe");
  const auto registers = read_registers(pid);
  if (!registers || !DiskTree().is_same_file(process.reach(path), process.path_of("exe"))) return false;
  // A new stack holds the number of arguments, and then the two lists that execve takes.
  const uint64_t arguments = registers->stack + sizeof(char*);
  const uint64_t variables = arguments + (process.word(registers->stack) + 1) * sizeof(char*);
  const iovec here{path.data(), path.size() + 1};
  const uint64_t place = registers->stack - here.iov_len;
  // NOLINTNEXTLINE(performance-no-int-to-ptr): it points into another process.
  const iovec there{reinterpret_cast<void*>(static_cast<uintptr_t>(place)), here.iov_len};
  return process_vm_writev(pid, &here, 1, &there, 1, 0) == static_cast<ssize_t>(here.iov_len) &&
         redirect_to_execve(pid, {place, arguments, variables});
}

}  // namespace ldwhy
