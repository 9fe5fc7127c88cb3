#include "commands/packages/installer.hpp"

#include "findings/facts/packages.hpp"
#include "inventory/package_records.hpp"
#include "support/errors.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"

namespace ldwhy {
namespace {

// The real path of the nearest folder above `path` that exists.
std::string real_folder_above(const FileTree& files, const std::string& path) {
  std::string folder(directory_of(path));
  while (!files.exists(folder)) folder = std::string(directory_of(folder));
  return files.canonical(folder);
}

}  // namespace

std::string_view bytes_of(const Members& members, std::string_view name) {
  const Member* member = find_member(members, name);
  return member ? member->content.bytes : "";
}

Installer::Installer(const Unpacker& unpacker, OpenPackage::Kind kind, const FileTree& system,
                     const std::string& folder, const std::optional<StandIn>& stand_in)
    : package{kind, unpacker.file.path,
              kind == OpenPackage::Kind::Root ? PackageTree::as_root(system, unpacker.file.path)
              : stand_in ? std::make_unique<PackageTree>(build_stand_in(*stand_in, system))
                         : std::make_unique<PackageTree>(system),
              folder},
      files(*package.files),
      unpacker_(unpacker) {
  package.stand_in = stand_in;
  if (kind != OpenPackage::Kind::Root) files.label(folder, package.archive);
}

void Installer::uninstall(const Package& installed) {
  for (const RecordedFile& file : files_of(files, installed)) {
    if (!files.is_directory(file.path)) files.remove(file.path);
  }
  const bool has_folder = installed.is_wheel();
  files.remove(has_folder ? std::string(directory_of(installed.manifest)) : installed.manifest);
}

void Installer::place(const Member& member, const std::string& top, const std::string& path) {
  if (member.name == ".") return;
  int error = 0;
  switch (member.kind) {
    case MemberKind::File: error = files.add_file(path, member.content, member.attributes); break;
    case MemberKind::HardLink: error = files.add_hard_link(path, join_path(top, member.target)); break;
    case MemberKind::Symlink: error = files.add_symlink(path, member.target); break;
    case MemberKind::Directory:
      // An installer keeps a symlink to a folder, such as /lib, where a layer of an image replaces it.
      if (package.kind == OpenPackage::Kind::Root || !files.is_directory(path))
        error = files.add_directory(path);
      break;
    case MemberKind::Special: files.remove(path); break;
  }
  // A link to a device, or a file behind a symlink that dangles until the system runs, harms nothing else.
  if (error && error != ENOENT) {
    throw FormatError(format("the member {}", member.name),
                      format("cannot be installed: {}", std::strerror(error)));
  }
  if (member.kind == MemberKind::File || member.kind == MemberKind::HardLink) package.members.push_back(path);
  unpacker_.limit_members(files.size());
}

void Installer::place_within(const Members& members) {
  const std::string& top = package.folder;
  Strings symlinks;
  for (const Member& member : members) {
    const std::string path = join_path(top, member.name);
    if (!symlinks.empty() && !is_within(real_folder_above(files, path), top)) {
      throw FormatError(format("the member {}", member.name), "leads outside the package through a symlink");
    }
    place(member, top, path);
    if (member.kind == MemberKind::Symlink || member.kind == MemberKind::HardLink) symlinks.push_back(path);
  }
  confine_symlinks(package, symlinks, {top});
}

void confine_symlinks(OpenPackage& package, const Strings& paths, const Strings& allowed) {
  PackageTree& files = *package.files;
  for (const std::string& path : paths) {
    const auto end = files.real_path(path);
    const auto holds_end = [&](const std::string& folder) { return is_within(*end, folder); };
    if (!end || files.is_own(*end) || std::ranges::any_of(allowed, holds_end)) continue;
    package.notes.push_back(
        fact::symlink_leads_outside(files.to_user_path(path), files.link_target(path).or_empty()));
    files.remove(path);
  }
}

void list_members(OpenPackage& package) {
  Strings& members = package.members;
  std::ranges::sort(members);
  members.erase(std::ranges::unique(members).begin(), members.end());
  std::erase_if(members, [&](const std::string& path) {
    const auto status = package.files->link_status(path);
    return !status || status->kind != FileKind::Regular;
  });
}

OpenPackage Installer::finish() {
  list_members(package);
  return std::move(package);
}

}  // namespace ldwhy
