#pragma once

#include "diagnose/load/load_inquiry.hpp"

namespace ldwhy {

// With the cures for ld.so.
class ElfScene final : public LoadScene {
 public:
  using LoadScene::LoadScene;

  Sources copies_of(const Source& source) const override;
  Strings paths_meant_for(const MissingLibrary& missing) const override;
  Explanation foreign_copy(const MissingVersions& missing) const override;
  Explanation unused(const MissingLibrary& missing) const override;
  void add(Finding& finding, const Providers& providers, const Strings& archives) const override;
  void replace(Finding& finding, const Source& source, const Sources& better) const override;
  void drop(Finding& finding, const MissingLibrary& missing) const override;
  void reach(Finding& finding, const MissingLibrary& missing, const std::string& copy) const override;
};

}  // namespace ldwhy
