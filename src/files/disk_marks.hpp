#pragma once

#include <cstdint>
#include <string>
#include <utility>

namespace ldwhy {

using FileTime = std::pair<int64_t, int64_t>;  // Seconds and nanoseconds.

// What only a file on disk has, and an edit must respect.
struct DiskMarks {
  bool has_other_names = false;  // Hard links.
  bool is_signed = false;        // For the kernel's integrity checks.
  FileTime modified{};
};

// Empty for a path that is not on disk, such as that of an archive's member.
DiskMarks disk_marks_of(const std::string& path);

}  // namespace ldwhy
