#include "files/disk_marks.hpp"

#include <sys/stat.h>
#include <sys/xattr.h>

namespace ldwhy {

DiskMarks disk_marks_of(const std::string& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) return {};
  return {.has_other_names = status.st_nlink > 1,
          .is_signed = getxattr(path.c_str(), "security.ima", nullptr, 0) > 0,
          .modified = {status.st_mtim.tv_sec, status.st_mtim.tv_nsec}};
}

}  // namespace ldwhy
