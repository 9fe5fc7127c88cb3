#include "files/folder_members.hpp"

#include "files/walk.hpp"
#include "support/paths.hpp"

namespace ldwhy {

FolderMembers::FolderMembers(const FileTree& disk, const std::string& typed) {
  const std::string top = disk.canonical(disk.from_user_path(typed));
  const auto refuse = [&](const std::string& path, int error) {
    throw UsageError(describe_io_error(disk, path, error));
  };
  const auto add = [&](const std::string& folder, const DirectoryEntry& entry) {
    if (entry.kind == FileKind::Special) return;
    const std::string path = join_path(folder, entry.name);
    Member& member = members.emplace_back(Member{{relative_path(top, path)}});
    if (entry.kind == FileKind::Symlink) {
      member.kind = MemberKind::Symlink;
      member.target = disk.link_target(path).or_empty();
      if (is_within(member.target, top))
        member.target = join_path(".", relative_path(folder, without_dots(member.target)));
      return;
    }
    const auto file = disk.read_if(path, [](std::string_view /*head*/) { return true; });
    if (!file) refuse(path, file.error);
    member.content = file->content;
    member.size = member.content.bytes.size();
    member.attributes.mode = file->status.mode;
    bytes += member.size;
  };
  walk_tree(disk, top, {.on_file = add, .on_unreadable = refuse});
}

}  // namespace ldwhy
