#pragma once

#include "diagnose/load/load_inquiry.hpp"

namespace ldwhy {

// With the cures for Windows' loader.
class WindowsScene final : public LoadScene {
 public:
  // An import names its library, so only `asked` is in the user's sight. It may be null.
  WindowsScene(const LoadInquiry& about, const LoadedObject& failing, const LoadedObject* asked,
               bool looks_around = true);

  Sources copies_of(const Source& source) const override;
  Strings paths_meant_for(const MissingLibrary& missing) const override;
  Fact places_searched() const override;
  // No cause finds a provider that a Windows file does not name.
  void add(Finding& /*finding*/, const Providers& /*providers*/, const Strings& /*archives*/) const override {
  }
  void replace(Finding& finding, const Source& source, const Sources& better) const override;
  void reach(Finding& finding, const MissingLibrary& missing, const std::string& copy) const override;

  // How `winner` came to answer the user.
  Fact choice_of(const LoadedObject& winner) const;
  // The advice to open the user before what brought `winner` in, if that has it get `better`.
  std::optional<Remedy> reordering(const LoadedObject& winner, const Source& better) const;

 private:
  Facts rules_of(size_t stage) const;
  // The file whose folder is searched first. Null if there is none.
  const LoadedObject* anchor_of(size_t stage) const;
  Remedy copying(const Strings& paths, const LoadedObject& beside) const;
};

Finding older_runtime(const LoadInquiry& inquiry, const Fault& fault);

// A command on files, for the shell of the machine that has them under these paths.
enum class FileVerb : uint8_t { Copy, Move };
std::string file_command(const FileTree& files, FileVerb verb, const Strings& from, const std::string& to);

}  // namespace ldwhy
