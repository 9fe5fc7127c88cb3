#include "diagnose/causes/causes.hpp"
#include "diagnose/wording.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"

namespace ldwhy {

Explanation noexec_mount(const Inquiry& inquiry, const Attempt& file) {
  if (file.rejection != Rejection::NoexecMount) return std::nullopt;
  const FileTree& files = inquiry.files;
  std::string mount = files.canonical(file.path);
  while (mount != "/" && files.is_mounted_noexec(std::string(directory_of(mount))))
    mount = std::string(directory_of(mount));
  return Finding{
      .cause = Cause::NoexecMount,
      .message = format("{} lies on a file system that is mounted noexec", base_name(file.path)),
      .evidence = {format("The mount at {} forbids mapping code from {}.", files.shown(mount),
                          files.shown(file.path))},
      .fixes =
          {{"install it on another file system; if a program unpacks it at run time, point TMPDIR at one"},
           {"allow execution there, as root", "mount -o remount,exec " + inquiry.quoted(mount)}},
      .root = mount};
}

}  // namespace ldwhy
