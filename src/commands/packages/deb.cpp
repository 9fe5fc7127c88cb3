#include "commands/packages/deb_control.hpp"
#include "commands/packages/installer.hpp"
#include "commands/packages/ldconfig.hpp"
#include "support/errors.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace ldwhy {
namespace {

// Returns the paths of its files.
std::vector<std::string> uninstall(PackageTree& files, std::string_view name, std::string_view architecture) {
  const std::string stem = join_path("/var/lib/dpkg/info", name);
  std::vector<std::string> removed;
  for (const std::string& list : {stem + ".list", format("{}:{}.list", stem, architecture)}) {
    const auto listed = files.read(list);
    for (const std::string_view line : tokens(listed->bytes, "\n")) {
      if (!files.is_directory(std::string(line))) files.remove(removed.emplace_back(line));
    }
    files.remove(list);
  }
  return removed;
}

// apt would upgrade them, so what they hold now says nothing of the package.
void set_aside_outdated(OpenPackage& package, std::string_view architecture) {
  for (const std::string& name : package.absent.outdated) {
    for (const std::string& path : uninstall(*package.files, name, architecture))
      package.absent.owners_of_outdated_files.emplace(base_name(path), name);
    package.notes.push_back(
        format("{} is older here than the package asks for, so it counts as absent", name));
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
  const std::string_view architecture = control_field(control->content.bytes, "Architecture");
  uninstall(*package.files, control_field(control->content.bytes, "Package"), architecture);
  set_aside_outdated(package, architecture);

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
