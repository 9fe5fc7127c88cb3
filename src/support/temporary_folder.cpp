#include "support/temporary_folder.hpp"

#include <array>
#include <cerrno>
#include <climits>
#include <cstdlib>
#include <cstring>

#include "support/errors.hpp"
#include "support/format.hpp"
#include "support/leftovers.hpp"
#include "support/paths.hpp"

namespace ldwhy {

TemporaryFolder::TemporaryFolder() {
  const char* chosen = std::getenv("TMPDIR");
  const char* top = chosen && *chosen ? chosen : "/tmp";
  const Leftovers leftovers;
  std::array<char, PATH_MAX> real{};
  if (realpath(top, real.data())) path_ = join_path(real.data(), "ldwhy-XXXXXX");
  if (path_.empty() || !mkdtemp(path_.data())) {
    throw UsageError(
        format("cannot make a folder in {}: {}; TMPDIR names another place", top, std::strerror(errno)));
  }
  leftovers.folders.push_back(path_);
}

TemporaryFolder::~TemporaryFolder() {
  const Leftovers leftovers;
  remove_folder(path_.c_str());
  std::erase(leftovers.folders, path_);
}

}  // namespace ldwhy
