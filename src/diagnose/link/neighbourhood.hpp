#pragma once

#include "diagnose/link/link_inquiry.hpp"
#include "inventory/link_metadata.hpp"

namespace ldwhy::linking {

// A file that is not on the link line and could be.
struct Candidate {
  std::string path;
  const InputFile* file = nullptr;
  const Input* needed_by = nullptr;  // The library on the line that depends on it.
  Names symbols{};                   // Those of the open ones that it is chosen for.
};
using Candidates = std::vector<Candidate>;

// The places that are looked in to explain the failures of one link. Each list is made at its first use.
class Neighbourhood {
 public:
  explicit Neighbourhood(const LinkInquiry& inquiry) : inquiry_(inquiry) {}

  // In the folders of the command, the build tree and --search.
  const Candidates& own_libraries() const;
  Candidates own_objects() const;
  // In the folders of the compiler and the system.
  Candidates runtimes() const;
  Candidates installed_libraries() const;
  Candidates installed_archives() const;
  // What the shared libraries on the line depend on, however far down.
  Candidates dependencies() const;
  // The other libraries with the same link name.
  Candidates copies_of(const Input& input) const;
  // Own and installed paths whose file name starts so, whatever they hold.
  std::vector<std::string> paths_starting_with(std::string_view prefix) const;

  // The libraries that the archive's .pc file leads to, by link name, each with the lines that lead there.
  std::vector<std::pair<std::string, std::vector<DeclaredDependency>>> declared_by(
      const std::string& archive) const;
  std::optional<std::string> pc_file_of(const std::string& archive) const;
  // The files that might be meant by these link names.
  Candidates declared_libraries(const std::string& archive) const;
  std::vector<std::string> cmake_files() const;

 private:
  struct Folders {
    std::vector<const FolderIndex*> own;
    std::vector<const FolderIndex*> installed;
    std::vector<std::string> of_inputs;
  };
  using List = std::vector<std::string> FolderIndex::*;
  const Folders& folders() const;
  const PcPackages& packages() const;
  Candidates usable(const std::vector<std::string>& paths) const;

  const LinkInquiry& inquiry_;
  Lazy<Folders> folders_;
  Lazy<Candidates> own_libraries_;
  Lazy<PcPackages> packages_;
};

// The few candidates that between them define as many of `symbols` as can be, the most plausible first.
Candidates cover(const LinkInquiry& inquiry, Candidates candidates, const References& references);

}  // namespace ldwhy::linking
