#pragma once

#include <string>

namespace ldwhy {

// $TMPDIR, or else the usual place.
std::string temporary_place(bool is_for_large_files = false);

// A private folder there. It goes with this object, or when a signal interrupts ldwhy.
class TemporaryFolder {
 public:
  TemporaryFolder();  // Throws UsageError if it cannot be made.
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  const std::string& path() const { return path_; }  // Absolute, and free of links.

 private:
  std::string path_;
};

}  // namespace ldwhy
