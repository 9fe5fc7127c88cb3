#pragma once

#include "loader/target_system.hpp"

// Which files a scan meets, and what each of them is.
namespace ldwhy {

enum class Content : uint8_t {
  Nothing,  // No machine code, and no claim to be any.
  ToJudge,
  Unreadable,
  ForeignProgram,
  ForeignLibrary,
  ForAnotherMachine,  // Than that of the files around it.
  NamedForWindows,    // And without the header that it should have.
  Package,            // A wheel, conda or Debian package.
  OtherPackage,       // Of a kind that ldwhy cannot read.
  Archive,            // Or a compressed file. It may hold anything.
  ImageLayout,        // The file that marks its folder as a container image.
  AppImage,
  AppRun,        // The launcher of an unpacked AppImage.
  DanglingLink,  // Named like a library.
};

struct Candidate {
  std::string path;
  size_t input = 0;  // Which of the paths that the user typed led to it.
  bool is_symlink = false;
  Content content = Content::Nothing;
  IoResult<const Binary*> binary{};
};

// The regular files below `folder`, the folders that cannot be listed, and with `follows_links` what
// symlinks bring in from outside.
void add_folder(const FileTree& files, const std::string& folder, size_t input, bool follows_links,
                std::vector<Candidate>& candidates);

// Looks into the file, and sets `content` and `binary`.
void classify(const TargetSystem& system, Candidate& candidate);

// Whether the file marks its folder as an image, as OCI, `docker save` or skopeo lays one out.
bool marks_image_layout(const FileTree& files, const std::string& path);
// An AppImage before it is packed, or unpacked again.
bool is_appdir(const FileTree& files, const std::string& folder);

// The archive or program that a self-extracting script carries after its text. Empty if there is none.
std::string_view payload_of_script(std::string_view bytes);
// By the name alone: one of the kinds from Package to Archive, or else Nothing.
Content container_by_name(std::string_view name);

enum class CodeFor : uint8_t { AnySystem, Linux };
// Whether an archive, or one within it, holds a program or library for Linux, a library for another system, a
// package or an image. It is read up to the first. Throws FormatError if some of it cannot be read.
bool holds_native_code(std::string_view name, std::string_view bytes, CodeFor systems = CodeFor::AnySystem);

}  // namespace ldwhy
