#pragma once

#include <string>

namespace ldwhy {

// A private folder in $TMPDIR or /tmp. It goes with this object, or when a signal interrupts ldwhy.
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
