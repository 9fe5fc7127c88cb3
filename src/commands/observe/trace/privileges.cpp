#include "commands/observe/trace/privileges.hpp"

#include <linux/capability.h>
#include <sys/stat.h>
#include <unistd.h>

#include "files/disk_tree.hpp"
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

}  // namespace ldwhy
