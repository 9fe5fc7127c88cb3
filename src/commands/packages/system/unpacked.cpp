#include "commands/packages/system/unpacked.hpp"

#include "commands/packages/installer.hpp"
#include "inventory/system/descriptions.hpp"
#include "support/errors.hpp"
#include "support/format.hpp"

namespace ldwhy {
namespace {

using Manager = Package::Manager;

[[noreturn]] void refuse(const Unpacker& unpacker, std::string_view form) {
  throw UsageError(format("{}: not examined: ldwhy cannot read {}; unpack it, and name the folder",
                          unpacker.file.path, form));
}

UnpackedPackage unpack_deb(Unpacker& unpacker) {
  Members control_members;
  std::optional<Members> payload;
  for (ArchiveReader reader(unpacker.file, ArchiveFormat::Ar); const auto header = reader.next_member();) {
    if (header->name.starts_with("control.tar")) control_members = unpacker.read_inner_tar(reader);
    if (header->name.starts_with("data.tar")) payload = unpacker.read_inner_tar(reader);
  }
  const std::string_view control = bytes_of(control_members, "control");
  if (control.empty() || !payload)
    throw FormatError(control.empty() ? "the control file" : "data.tar", "is missing");
  const std::string_view script = bytes_of(control_members, "postinst");
  return {unpacker.file.path, package_in_control(control), std::move(*payload), std::string(script),
          contains(bytes_of(control_members, "triggers"), "ldconfig") || contains(script, "ldconfig")};
}

Members read_cpio(Unpacker& unpacker, std::string_view bytes, bool may_be_of_large_files) {
  constexpr std::string_view kLargeForm = "the payload of an rpm of format 6, or with a file over 4 GiB";
  if (bytes.starts_with("07070X")) refuse(unpacker, kLargeForm);
  Members members;
  for (ArchiveReader reader(bytes); auto header = reader.next_member();) {
    // So the reader calls a compressed stream that is no archive.
    if (header->name == "data") {
      if (may_be_of_large_files) refuse(unpacker, kLargeForm);
      throw FormatError("the payload", "is no cpio archive");
    }
    if (header->kind == MemberKind::HardLink && header->size > 0) {
      // The last name of a file carries the bytes, for which the first has waited.
      Member whole = unpacker.read_member(
          reader, {header->target, MemberKind::File, "", header->size, header->attributes});
      const auto first = std::ranges::find(members.rbegin(), members.rend(), whole.name, &Member::name);
      if (first != members.rend()) *first = std::move(whole);
      header->size = 0;
    }
    members.push_back(unpacker.read_member(reader, std::move(*header)));
  }
  return members;
}

UnpackedPackage unpack_rpm(Unpacker& unpacker) {
  const FileContent content =
      unpacker.file.size == 0 ? FileContent() : unpacker.file.content->map(0, unpacker.file.size);
  const auto [header, payload] = read_rpm_file(content.bytes);
  if (header.text(RpmTag::PayloadCompressor) == "lzma")
    refuse(unpacker, "a payload that is compressed with lzma");
  if (payload.starts_with("drpm")) refuse(unpacker, "a delta rpm");
  // glibc's own package has a trigger that runs ldconfig.
  UnpackedPackage package{
      unpacker.file.path, package_in_rpm_header(header),
      read_cpio(unpacker, payload, header.has(RpmTag::LongFileSizes)),
      format("{}\n{}", header.text(RpmTag::PostInstall), header.text(RpmTag::PostTransaction)), true};
  if (!header.has(RpmTag::SourcePackage) && package.payload.empty() && !package.record.file_list.empty())
    throw FormatError("the payload", "holds none of the files that the header lists");
  return package;
}

// An apk is three compressed pieces of one tar: its signature, its description and its files.
UnpackedPackage unpack_tar(Unpacker& unpacker, Manager manager) {
  Members control;
  Members payload;
  for (ArchiveReader reader(unpacker.file, ArchiveFormat::Tar); auto header = reader.next_member();) {
    Member member = unpacker.read_member(reader, std::move(*header));
    const bool is_control = member.name.starts_with('.') && !has(member.name, '/');
    (is_control ? control : payload).push_back(std::move(member));
  }
  if (!find_member(control, ".PKGINFO")) throw FormatError(".PKGINFO", "is missing");
  return {unpacker.file.path, package_in_pkginfo(manager, bytes_of(control, ".PKGINFO")), std::move(payload),
          "", true};
}

}  // namespace

UnpackedPackage unpack_system_package(Unpacker& unpacker) {
  const std::string& path = unpacker.file.path;
  std::string head(8, '\0');
  unpacker.file.content->read_at(0, head);
  if (has_rpm_magic(head) || (path.ends_with(".rpm") && head != "!<arch>\n")) return unpack_rpm(unpacker);
  if (head == "!<arch>\n" || path.ends_with("deb")) return unpack_deb(unpacker);
  if (head.starts_with("ADB")) refuse(unpacker, "a package in the format of apk 3");
  return unpack_tar(unpacker, path.ends_with(".apk") ? Manager::Apk : Manager::Pacman);
}

}  // namespace ldwhy
