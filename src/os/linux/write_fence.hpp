#pragma once

#include <string>
#include <vector>

// Two ways to let a process, and what it starts, write only in one folder and to devices.
namespace ldwhy {

// For the calling thread. False on a kernel without Landlock.
bool confine_writes_to(const std::string& folder);

// A mount namespace in which all else is read-only.
class ReadOnlyView {
 public:
  explicit ReadOnlyView(std::string writable_folder);

  // For the child of a fork, so it allocates nothing. False where namespaces are not allowed.
  bool enter() const;

 private:
  std::string folder_;
  std::vector<std::string> mounts_;
  std::string user_map_;
  std::string group_map_;
};

}  // namespace ldwhy
