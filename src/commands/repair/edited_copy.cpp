#include "commands/repair/edited_copy.hpp"

#include <sys/mman.h>
#include <sys/stat.h>

#include <system_error>
#include <utility>

#include "commands/repair/descriptor.hpp"
#include "commands/repair/refusal.hpp"
#include "support/errors.hpp"
#include "support/format.hpp"
#include "support/subprocess.hpp"
#include "support/text.hpp"

namespace ldwhy {
namespace {

using enum Edit::Kind;

// A file without a name, so that nothing is left behind if ldwhy is killed. patchelf inherits it.
class WorkingCopy {
 public:
  explicit WorkingCopy(std::string_view bytes) : file_(memfd_create("ldwhy", 0), "a copy in memory") {
    file_.write_at(0, bytes);
  }

  // One option at a time: some releases of patchelf damage a file that is given several.
  void patch(std::vector<std::string> arguments) const {
    const std::string option = arguments[0];
    arguments.insert(arguments.begin(), "patchelf");
    arguments.push_back(format("/proc/self/fd/{}", file_.number()));
    const SubprocessResult result =
        run_subprocess({.command = std::move(arguments), .variables = {"LD_PRELOAD="}});
    if (result.start_error == ENOENT) throw Refusal("the patchelf program is not installed");
    if (!result.succeeded())
      throw Refusal(format("patchelf {} failed with status {}: {}", option, result.status,
                           split(trim(result.err), "\n")[0]));
  }

  FileContent content() const {
    struct stat status{};
    file_.require(fstat(file_.number(), &status) == 0);
    const auto size = static_cast<size_t>(status.st_size);
    if (size == 0) throw Refusal("patchelf left an empty file");
    void* start = mmap(nullptr, size, PROT_READ, MAP_SHARED, file_.number(), 0);
    file_.require(start != MAP_FAILED);
    return {{static_cast<const char*>(start), size},
            {start, [size](void* mapping) { munmap(mapping, size); }}};
  }

  // patchelf puts a new dependency first.
  void move_first_dependency_last() const {
    const FileContent bytes = content();
    const ElfFile elf(bytes.bytes);
    const Segment* segment = elf.find_segment(PT_DYNAMIC);
    if (!segment) throw FormatError("PT_DYNAMIC", "is missing");
    const Bytes table = elf.contents(*segment);
    const uint64_t size = 2 * elf.header().word_size();
    std::vector<uint64_t> places;
    std::vector<std::string> entries;
    const auto tag_at = [&](uint64_t at) { return table.word(at, elf.header().wide, "PT_DYNAMIC"); };
    for (uint64_t at = 0; tag_at(at) != DT_NULL; at += size) {
      if (tag_at(at) != DT_NEEDED) continue;
      places.push_back(segment->offset + at);
      entries.emplace_back(table.slice(at, size, "PT_DYNAMIC").view());
    }
    for (size_t i = 0; i < places.size(); ++i) file_.write_at(places[i], entries[(i + 1) % entries.size()]);
  }

  // patchelf can do it only from release 0.18, and is needed only to add a missing PT_GNU_STACK.
  void clear_executable_stack() const {
    const FileContent bytes = content();
    const ElfFile elf(bytes.bytes);
    const ElfHeader& header = elf.header();
    const Segment* stack = elf.find_segment(PT_GNU_STACK);
    if (!stack) return patch({"--clear-execstack"});
    const auto index = static_cast<uint64_t>(stack - elf.segments().data());
    const uint64_t flags = header.wide ? offsetof(Elf64_Phdr, p_flags) : offsetof(Elf32_Phdr, p_flags);
    const uint64_t lowest_byte = header.order == std::endian::little ? 0 : 3;
    file_.write_at(header.segment_table + index * header.segment_entry_size + flags + lowest_byte,
                   std::string(1, static_cast<char>(stack->flags & ~uint32_t{PF_X})));
  }

 private:
  Descriptor file_;
};

FileContent make_edits(const Image& original, const std::vector<Edit>& edits) {
  const WorkingCopy copy(original.bytes());
  const Linkage before = linkage_of(original);
  const Linkage after = edited(before, edits);
  if (after.run_path != before.run_path) {
    // Otherwise it overwrites the old one in place, in whose tail the linker may have stored a symbol's name.
    if (original.dynamic->rpath || original.dynamic->runpath) copy.patch({"--remove-rpath"});
    std::vector<std::string> arguments{"--set-rpath", after.run_path};
    if (after.is_inherited) arguments.emplace_back("--force-rpath");
    copy.patch(std::move(arguments));
  }
  Linkage so_far = before;
  for (const Edit& edit : edits) {
    const Linkage earlier = std::exchange(so_far, edited(so_far, {edit}));
    if (so_far == earlier) continue;
    if (edit.kind == RemoveNeeded) copy.patch({"--remove-needed", edit.value});
    if (edit.kind == ReplaceNeeded) copy.patch({"--replace-needed", *edit.replaced, edit.value});
    if (edit.kind == ClearExecutableStack) copy.clear_executable_stack();
    if (edit.kind == AddNeeded) {
      copy.patch({"--add-needed", edit.value});
      if (!edit.goes_first) copy.move_first_dependency_last();
    }
  }
  return copy.content();
}

}  // namespace

FileContent edited_copy(const Image& original, const std::vector<Edit>& edits) {
  try {
    return make_edits(original, edits);
  } catch (const FormatError& damage) {
    throw Refusal(format("patchelf damaged the copy: {}", damage.what()));
  } catch (const std::system_error& error) {
    throw Refusal(error.what());
  }
}

}  // namespace ldwhy
