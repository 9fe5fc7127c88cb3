#pragma once

#include "diagnose/inquiry.hpp"
#include "inventory/archives.hpp"
#include "inventory/link_metadata.hpp"

namespace ldwhy {

// From a library's open symbols back to the archives that brought them in, and what those declare.
class ArchiveTrail {
 public:
  // Archives whose .pc file leads to one of `suspected_libraries`, by link name, are looked in first.
  ArchiveTrail(const Inquiry& inquiry, const LoadedObject& user, const OpenSymbols& symbols,
               const std::vector<std::string>& suspected_libraries);

  // The archives whose members use any of `symbols`.
  std::vector<std::string> archives_using(const OpenSymbols& symbols) const;
  // The libraries that the archive's .pc file asks for, by link name.
  std::vector<std::string> declared_libraries(const std::string& archive) const;

  // These add sentences and locations to a finding.
  void describe_members(const std::string& archive, Finding& finding) const;
  void describe_declaration(const std::string& archive, const std::string& library, Finding& finding) const;

 private:
  const Inquiry& inquiry_;
  const LoadedObject& user_;
  PcPackages packages_;
  std::vector<EmbeddedMember> members_;
};

}  // namespace ldwhy
