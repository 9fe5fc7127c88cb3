#include "diagnose/causes/causes.hpp"
#include "diagnose/edit_advice.hpp"
#include "diagnose/wording.hpp"
#include "formats/signatures.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace ldwhy {
namespace {

std::vector<Fix> replacement_fixes(const Inquiry& inquiry, const std::string& path) {
  if (const auto package = inquiry.owner(path))
    return {{format("reinstall {}", package->name), package->reinstall_command()}};
  return {{format("download, copy or build {} again, and check that the disk is not full", base_name(path))}};
}

// Says what a file that is not ELF is instead.
void identify(const Inquiry& inquiry, const Attempt& file, Finding& finding) {
  const std::string_view bytes = image_of(file).bytes();
  const std::string_view name = base_name(file.path);
  const std::string_view text = trim(without_byte_order_mark(bytes.substr(0, 512)));
  if (bytes.empty()) {
    finding.message = format("{} is empty", name);
  } else if (is_lfs_pointer(text)) {
    finding.message = format("{} is a Git LFS pointer, not the library itself", name);
    finding.fixes.insert(finding.fixes.begin(),
                         {"fetch the real file, in its repository", "git lfs install && git lfs pull"});
  } else if (lowercase(text).starts_with("<!doctype html") || lowercase(text).starts_with("<html") ||
             text.starts_with("<?xml")) {
    finding.message = format("{} is a web page, as a failed download leaves", name);
  } else if (bytes.starts_with("\x1f\x8b") || bytes.starts_with("PK\3\4") ||
             bytes.starts_with("\xfd"
                               "7zXZ") ||
             bytes.starts_with("\x28\xb5\x2f\xfd")) {
    finding.message = format("{} is still compressed", name);
    finding.fixes.insert(finding.fixes.begin(), {"unpack it"});
  } else if (is_text(bytes) && !contains(text, "\n") && contains(text, ".so") && !contains(text, " ")) {
    finding.message = format("{} is a symlink that a zip file or a checkout has turned into text", name);
    finding.evidence.push_back(format("All that it holds is \"{}\".", text));
    finding.fixes.insert(
        finding.fixes.begin(),
        {"make the symlink again", format("ln -sf -- {} {}", shell_quoted(text), inquiry.quoted(file.path))});
  } else {
    finding.message = format("{} is {}", name, is_text(bytes) ? "text, not an ELF file" : "not an ELF file");
    finding.evidence.emplace_back("e_ident does not start with the ELF magic number.");
  }
}

}  // namespace

Finding damaged_file(const Inquiry& inquiry, const Attempt& file) {
  Finding finding{.cause = Cause::DamagedFile,
                  .message = format("{} {}", base_name(file.path), describe_rejection(file)),
                  .fixes = replacement_fixes(inquiry, file.path)};
  if (!file.binary) {
    finding.evidence.push_back(
        format("The loader comes to {} and gives up there.", inquiry.files.shown(file.path)));
    finding.fixes.insert(finding.fixes.begin(), {format("remove {}, or put the library in its place",
                                                        inquiry.files.shown(file.path))});
    return finding;
  }
  const uint64_t size = image_of(file).bytes().size();
  const uint64_t extent = image_of(file).elf ? image_of(file).elf->loaded_extent() : 0;
  finding.evidence.push_back(format("{} has {}.", inquiry.describe(file.path), count_of(size, "byte")));
  if (!has_elf_magic(image_of(file).bytes())) {
    identify(inquiry, file, finding);
  } else if (extent > size) {
    finding.message = format("{} is truncated", base_name(file.path));
    finding.evidence.push_back(format("By p_offset and p_filesz its segments reach to byte {}; {}.", extent,
                                      file.rejection == Rejection::None
                                          ? "it loads, but the missing data reads as zeros"
                                          : "touching what is missing kills the process with SIGBUS"));
  } else if (file.rejection == Rejection::TooShort || file.rejection == Rejection::CutInProgramHeaders) {
    finding.message =
        format("{} is truncated or corrupt: it {}", base_name(file.path), describe_rejection(file));
  } else if (!image_of(file).damage().empty() && !contains(finding.message, image_of(file).damage())) {
    finding.evidence.push_back(format("In it, {}.", image_of(file).damage()));
  }
  return finding;
}

Finding damaged_tables(const Inquiry& inquiry, const Fault& fault) {
  Finding finding = inquiry.finding(Cause::DamagedFile, *fault.object,
                                    format("{} is damaged: {}", name_of(*fault.object), fault.detail));
  finding.fixes = replacement_fixes(inquiry, fault.object->path);
  return finding;
}

Finding versions_of_unneeded_library(const Inquiry& inquiry, const Fault& fault) {
  const std::string_view library = version_of(fault)->file;
  Finding finding = inquiry.finding(
      Cause::DamagedFile, *fault.object,
      format("{} needs versions of {}, but nothing loads that name", name_of(*fault.object), library));
  finding.evidence.push_back(
      format("DT_VERNEED asks it for {}, and no DT_NEEDED agrees, as happens when a tool removes or renames "
             "a dependency.",
             version_of(fault)->name));
  offer_edits(inquiry, finding, {{Edit::Kind::AddNeeded, fault.object->path, std::string(library)}});
  append(finding.fixes, replacement_fixes(inquiry, fault.object->path));
  return finding;
}

}  // namespace ldwhy
