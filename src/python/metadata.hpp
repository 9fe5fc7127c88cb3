#pragma once

#include "python/environment.hpp"

// What a wheel or a conda package declares: its tags, and what it requires.
namespace ldwhy {

struct WheelTags {
  std::string python_version;  // "3.11" for cp311; empty if they name no one release.
  Strings platforms;
  Strings interpreters;  // Each Python tag with each ABI tag: "cp39-abi3".
};
// Installers go by the file's name. Only a wheel that was renamed leaves it to the text of its WHEEL file.
WheelTags read_wheel_tags(std::string_view file_name, std::string_view wheel_file);

struct Requirement {
  std::string name;  // Normalised.
  Strings extras{};  // Those of the required package that it asks for.
  std::string marker{};
  std::string pin{};        // Of a wheel: "torch==2.3.1". Without an address, which may hold a token.
  std::string specifier{};  // "==2.3.1", or conda's ">=2.3.1,<2.4.0a0". Empty if any release will do.

  std::string conda_name{};  // As written, since conda tells `_` from `-`.

  const std::string& name_to_install() const { return conda_name.empty() ? name : conda_name; }
  // Whether it is in force when its own package is installed with this extra, or with none.
  bool applies(const PythonPlatform& platform, const std::string& extra = "") const;
  // Without an extra, and not merely because its marker cannot be worked out.
  bool surely_applies(const PythonPlatform& platform) const;
  bool applies_with_some_extra(const PythonPlatform& platform) const;
};

std::vector<Requirement> requirements_in_metadata(std::string_view metadata);
std::vector<Requirement> requirements_of(const FileTree& files, const Package& package);

}  // namespace ldwhy
