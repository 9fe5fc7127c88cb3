#include "commands/repair/edited_copy.hpp"

#include <utility>

#include "findings/facts/repairs.hpp"
#include "os/open_file.hpp"
#include "os/subprocess.hpp"

namespace ldwhy {
namespace {

using enum Edit::Kind;

class WorkingCopy {
 public:
  explicit WorkingCopy(std::string_view bytes) { file_.write_at(0, bytes); }

  // One option at a time: some releases of patchelf damage a file that is given several.
  void patch(Strings arguments) const {
    const std::string option = arguments[0];
    arguments.insert(arguments.begin(), "patchelf");
    arguments.push_back(file_.path_for_child());
    const SubprocessResult result =
        run_subprocess({.command = std::move(arguments), .variables = {"LD_PRELOAD="}});
    if (result.start_error == ENOENT) throw Refusal{fact::patchelf_is_absent()};
    if (!result.succeeded())
      throw Refusal{fact::patchelf_failed(option, result.status, split(trim(result.err), "\n")[0])};
  }

  FileContent content() const {
    if (file_.size() == 0) throw FormatError("the file", "is empty");
    return file_.map(0, file_.size());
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
    Strings entries;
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
  OpenFile file_ = OpenFile::in_memory("ldwhy", "a copy in memory", true);
};

}  // namespace

FileContent edited_copy(const Image& original, const std::vector<Edit>& edits) try {
  const WorkingCopy copy(original.bytes());
  const Linkage before = linkage_of(original);
  const Linkage after = edited(before, edits);
  if (after.run_path != before.run_path) {
    // Otherwise it overwrites the old one in place, in whose tail the linker may have stored a symbol's name.
    if (original.dynamic->rpath || original.dynamic->runpath) copy.patch({"--remove-rpath"});
    Strings arguments{"--set-rpath", after.run_path};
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
  FileContent content = copy.content();
  vet_copy(original, Image(content, original.status), edits);
  return content;
} catch (const FormatError& damage) {
  throw Refusal{fact::copy_is_unsound(damage.what())};
} catch (const SystemError& error) {
  throw Refusal{fact::quotation(error.what())};
}

}  // namespace ldwhy
