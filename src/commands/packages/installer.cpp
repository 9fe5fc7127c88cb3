#include "commands/packages/installer.hpp"

#include <cerrno>
#include <cstring>

#include "support/errors.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace ldwhy {
namespace {

// The real path of the nearest folder above `path` that exists.
std::string real_folder_above(const FileTree& files, const std::string& path) {
  std::string folder(directory_of(path));
  while (!files.exists(folder)) folder = std::string(directory_of(folder));
  return files.canonical(folder);
}

}  // namespace

void Installer::place(const Member& member, const std::string& top, const std::string& path) const {
  PackageTree& files = *package_.files;
  if (member.name == ".") return;
  int error = 0;
  switch (member.kind) {
    case MemberKind::File: error = files.add_file(path, member.content, member.attributes); break;
    case MemberKind::HardLink: error = files.add_hard_link(path, join_path(top, member.target)); break;
    case MemberKind::Symlink: error = files.add_symlink(path, member.target); break;
    case MemberKind::Directory:
      // An installer keeps a symlink to a folder, such as /lib, where a layer of an image replaces it.
      if (package_.kind == OpenPackage::Kind::Root || !files.is_directory(path))
        error = files.add_directory(path);
      break;
    case MemberKind::Special: files.remove(path); break;
  }
  // A link to a device, or a file behind a symlink that dangles until the system runs, harms nothing else.
  if (error && error != ENOENT) {
    throw FormatError(format("the member {}", member.name),
                      format("cannot be installed: {}", std::strerror(error)));
  }
  if (member.kind == MemberKind::File || member.kind == MemberKind::HardLink)
    package_.members.push_back(path);
  unpacker_.limit_members(files.size());
}

void Installer::place_within(const Members& members, const std::string& top) const {
  std::vector<std::string> symlinks;
  for (const Member& member : members) {
    const std::string path = join_path(top, member.name);
    if (!symlinks.empty() && !is_within(real_folder_above(*package_.files, path), top)) {
      throw FormatError(format("the member {}", member.name), "leads outside the package through a symlink");
    }
    place(member, top, path);
    if (member.kind == MemberKind::Symlink || member.kind == MemberKind::HardLink) symlinks.push_back(path);
  }
  confine_symlinks(symlinks, {top});
}

void Installer::confine_symlinks(const std::vector<std::string>& paths,
                                 const std::vector<std::string>& allowed) const {
  PackageTree& files = *package_.files;
  for (const std::string& path : paths) {
    const auto end = files.real_path(path);
    const auto holds_end = [&](const std::string& folder) { return is_within(*end, folder); };
    if (!end || files.is_own(*end) || std::ranges::any_of(allowed, holds_end)) continue;
    package_.notes.push_back(format("the symlink {} was not followed: {} is outside the package",
                                    files.to_user_path(path), *files.link_target(path)));
    files.remove(path);
  }
}

Destination settled(Destination destination, std::string_view python_version) {
  if (destination.prefix.empty()) destination.prefix = "/(prefix)";
  if (destination.site_packages.empty()) {
    destination.site_packages = format("{}/lib/python{}/site-packages", destination.prefix,
                                       python_version.empty() ? "3" : python_version);
  }
  return destination;
}

void tidy_members(OpenPackage& package) {
  std::vector<std::string>& members = package.members;
  std::ranges::sort(members);
  members.erase(std::ranges::unique(members).begin(), members.end());
  std::erase_if(members, [&](const std::string& path) {
    const auto status = package.files->link_status(path);
    return !status || status->kind != FileKind::Regular;
  });
}

}  // namespace ldwhy
