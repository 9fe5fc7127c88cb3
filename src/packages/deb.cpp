#include "packages/deb_control.hpp"
#include "packages/installer.hpp"
#include "packages/ldconfig.hpp"
#include "support/errors.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace ldwhy {
namespace {

void uninstall(PackageTree& files, std::string_view control) {
  const std::string stem = join_path("/var/lib/dpkg/info", control_field(control, "Package"));
  for (const std::string& list :
       {stem + ".list", format("{}:{}.list", stem, control_field(control, "Architecture"))}) {
    const auto listed = files.read(list);
    for (const std::string_view line : tokens(listed->bytes, "\n")) {
      if (const std::string path(line); !files.is_directory(path)) files.remove(path);
    }
    files.remove(list);
  }
}

bool runs_ldconfig(const Members& control_members) {
  return std::ranges::any_of(control_members, [](const Member& member) {
    return (member.name == "triggers" || member.name == "postinst") &&
           contains(member.content.bytes, "ldconfig");
  });
}

}  // namespace

OpenPackage open_deb(Unpacker& unpacker, const FileTree& system) {
  Members control_members;
  std::optional<Members> payload;
  for (ArchiveReader reader(unpacker.file, ArchiveFormat::Ar); const auto header = reader.next_member();) {
    if (header->name.starts_with("control.tar")) control_members = unpacker.read_inner_tar(reader);
    if (header->name.starts_with("data.tar")) payload = unpacker.read_inner_tar(reader);
  }
  const Member* control = find_member(control_members, "control");
  if (!control || !payload) throw FormatError(control ? "data.tar" : "the control file", "is missing");

  OpenPackage package{.kind = OpenPackage::Kind::Deb,
                      .archive = unpacker.file.path,
                      .files = std::make_unique<PackageTree>(system),
                      .folder = "/",
                      .absent = find_absent_dependencies(system, control->content.bytes)};
  package.files->label("/", package.archive);
  uninstall(*package.files, control->content.bytes);

  // dpkg makes the symlinks last, so nothing is written through one.
  const Installer installer(unpacker, package);
  std::ranges::stable_partition(*payload,
                                [](const Member& member) { return member.kind != MemberKind::Symlink; });
  std::vector<std::string> symlinks;
  for (const Member& member : *payload) {
    installer.place(member, "/", '/' + member.name);
    if (member.kind == MemberKind::Symlink) symlinks.push_back('/' + member.name);
  }
  // Debian packages link to each other's files as a matter of course, so only other places are outside.
  installer.confine_symlinks(symlinks, {"/usr", "/lib", "/lib32", "/lib64", "/bin", "/sbin", "/opt"});
  tidy_members(package);
  if (runs_ldconfig(control_members)) run_ldconfig(*package.files);
  return package;
}

}  // namespace ldwhy
