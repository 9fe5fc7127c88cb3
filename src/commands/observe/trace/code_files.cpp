#include "commands/observe/trace/code_files.hpp"

#include <sys/stat.h>

#include "formats/elf/dynamic.hpp"
#include "os/disk.hpp"
#include "support/text.hpp"

namespace ldwhy {
namespace {

CodeFile read_code_file(std::string_view bytes) {
  const ElfFile elf(bytes);
  CodeFile file{elf.header().machine, elf.header().wide, elf.interpreter().has_value(), elf.header().entry};
  // A debugger reads that line of other processes.
  file.looks_for_debugger = contains(bytes, "TracerPid:") && contains(bytes, "/proc/self/status");
  file.emulates_programs = contains(bytes, "QEMU_LD_PREFIX");
  if (!elf.find_segment(PT_DYNAMIC)) return file;
  const DynamicInfo dynamic = read_dynamic(elf);
  // PHP goes on to ask whether its tracer is gdb, and cares for no other.
  if (dynamic.find_export(HashedName("zend_gdb_present"))) file.looks_for_debugger = false;
  for (const std::string_view name : {"_dl_debug_state", "_r_debug", "_dl_debug_addr", "_dl_signal_exception",
                                      "__rseq_offset", "dlopen", "exit"}) {
    if (const auto index = dynamic.find_export(HashedName(name)))
      file.exports[name] = dynamic.symbols.at(*index).value;
  }
  return file;
}

}  // namespace

uint64_t CodeFile::address_of(std::string_view name, uint64_t base) const {
  const auto found = exports.find(name);
  return found == exports.end() ? 0 : base + found->second;
}

const CodeFile* CodeFiles::at(const std::string& path) {
  struct stat status{};  // With the time, since a build reuses an inode for the next program.
  if (stat(path.c_str(), &status) != 0) return nullptr;
  const auto [place, is_new] =
      files_.try_emplace({status.st_dev, status.st_ino, status.st_ctim.tv_sec, status.st_ctim.tv_nsec});
  try {
    if (is_new) place->second = read_code_file(disk::read(path).or_empty().bytes);
  } catch (const std::exception&) {  // Nothing that goes wrong here may end the program.
    return nullptr;
  }
  return place->second ? &*place->second : nullptr;
}

const CodeFile* CodeFiles::mapped_at(const ProcessView& process, uint64_t address) {
  // The kernel names it from ldwhy's root after a chroot, and from the process's own in a container.
  const std::string path = process.file_at(address);
  if (path.empty()) return nullptr;
  const CodeFile* file = at(process.reach(path));
  return file ? file : at(path);
}

}  // namespace ldwhy
