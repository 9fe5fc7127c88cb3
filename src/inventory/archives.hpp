#pragma once

#include "inventory/embedded_code.hpp"

// Questions about static libraries and object files. One that is damaged or foreign is passed over.
namespace ldwhy {

using NameSet = std::unordered_set<std::string_view>;

struct EmbeddedMember {
  std::string archive;
  std::string member;
  std::vector<std::string_view> symbols;
  EmbeddingSigns signs;
};

// The members of `archives` that are inside `library` and brought in its references to `symbols`.
// It goes through them in order until every symbol is accounted for, or kMostArchiveBytes have been read.
inline constexpr uint64_t kMostArchiveBytes = uint64_t{2} << 30;
std::vector<EmbeddedMember> trace_references(const FileTree& files, const std::vector<std::string>& archives,
                                             const Image& library, const NameSet& symbols);

// The names among `symbols` that an archive or an object file for the same machine as `user` defines
// strongly.
std::vector<std::string_view> statically_defined(const FileTree& files, const std::string& path,
                                                 const Image& user, const NameSet& symbols);

}  // namespace ldwhy
