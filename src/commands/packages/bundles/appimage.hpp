#pragma once

#include "commands/packages/bundles/launcher.hpp"
#include "commands/packages/open_package.hpp"

namespace ldwhy {

class Checker;
struct Report;
class Unpacker;

// Where the runtime lies in the tree. The user knows it by the name of the AppImage.
inline constexpr const char* kAppImageRuntime = "/(runtime)";

// What an AppImage, or the folder that one unpacks to, has besides its files.
struct AppImage {
  std::unique_ptr<PackageTree> system;  // With the runtime, and nothing else of the bundle.
  std::string real_folder{};            // Of one that is unpacked. It has no runtime.
  bool can_extract = false;
  bool can_extract_and_run = false;
  Strings opened_by_runtime{};

  Variables inherited{};  // By the runtime.
  Launch launch{};
  Strings kept_variables{};  // Of the loader's, those whose values reach the application.
};

// These throw as open_package does.
OpenPackage open_appimage(Unpacker& unpacker, const FileTree& disk, const FileTree& system);
OpenPackage open_appdir(const std::string& typed, const FileTree& disk, const FileTree& system);

// Changes the package's tree as its launcher would change the process, and notes what was assumed.
void apply_launcher(OpenPackage& package, const Variables& inherited);

// Adds what starting it takes besides the loading of its files: its runtime, and the graphics driver.
void judge_start(const OpenPackage& package, const Checker& checker, Report& report);
// Its files cannot be changed, and its launcher has the last word on the library path.
void adapt_to_appimage(const OpenPackage& package, Report& report);

}  // namespace ldwhy
