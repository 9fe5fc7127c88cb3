#include "packages/archive_survey.hpp"

#include "diagnose/scan_candidates.hpp"
#include "files/archive_reader.hpp"
#include "formats/signatures.hpp"
#include "support/paths.hpp"

namespace ldwhy {
namespace {

bool is_native_code(std::string_view name, std::string_view head) {
  if (name == "oci-layout" || name == "layer.tar") return true;
  const Content container = container_by_name(name);
  if (container == Content::Package || container == Content::OtherPackage)
    return !name.ends_with("-none-any.whl");
  if (has_elf_magic(head)) return starts_like_machine_code(head);
  const auto foreign = identify_foreign_code(head);
  return foreign && foreign->is_native && !foreign->is_program;
}

}  // namespace

bool holds_native_code(const std::string& path, bool is_zip) {
  const ArchiveFile file(path);
  for (ArchiveReader reader(file, is_zip ? ArchiveFormat::Zip : ArchiveFormat::Tar);
       const auto header = reader.next_member();) {
    if (header->kind == MemberKind::File && is_native_code(base_name(header->name), reader.peek()))
      return true;
  }
  return false;
}

}  // namespace ldwhy
