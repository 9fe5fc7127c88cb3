#include "diagnose/scan_candidates.hpp"

#include <utility>

#include "files/archive_reader.hpp"
#include "files/walk.hpp"
#include "formats/appimage.hpp"
#include "formats/ar_archive.hpp"
#include "formats/signatures.hpp"
#include "knowledge/file_names.hpp"
#include "knowledge/library_names.hpp"
#include "loader/windows/paths.hpp"
#include "os/parallel.hpp"
#include "python/modules.hpp"
#include "support/paths.hpp"

namespace ldwhy {
namespace {

// Other files have such names too, so only a pointer of Git LFS or an empty addon is held against them.
bool may_be_named_like_code(std::string_view path) {
  const std::string_view name = base_name(path);
  const size_t release = name.find(".so.");
  return name.ends_with(".node") || base_name(directory_of(path)) == "bin" ||
         (release != std::string_view::npos && name.find_first_of(kDigits, release) == release + 4);
}

// Takes in the files and folders outside a scan that its symlinks lead to.
class LinkFollower {
 public:
  LinkFollower(const FileTree& files, const std::string& top) : files_(files), tops_{files.canonical(top)} {}

  // Returns the folders.
  Strings follow(std::vector<Candidate> links, std::vector<Candidate>& candidates) {
    std::vector<IoResult<std::string>> ends(links.size());
    parallel_for_in_runs(links.size(), [&](size_t i) { ends[i] = end_of(links[i].path); });
    Strings folders;
    for (size_t i = 0; i < links.size(); ++i) {
      if (ends[i] && (ends[i]->empty() || is_scanned(*ends[i]) || is_kernel_view(*ends[i]))) continue;
      if (!ends[i] || !files_.is_directory(*ends[i])) {
        candidates.push_back(std::move(links[i]));
      } else if (is_worth_entering(links[i].path, *ends[i])) {
        tops_.push_back(*ends[i]);
        folders.push_back(links[i].path);
      }
    }
    return folders;
  }

 private:
  // Empty for a link to a neighbour, as most are.
  IoResult<std::string> end_of(const std::string& link) const {
    const auto target = files_.link_target(link);
    if (target && !has_slash(*target) && files_.exists(link)) return {};
    if (!target || matches_any_glob(". ..", base_name(*target)) || target->ends_with('/'))
      return files_.real_path(link);
    // Links come by the hundred, and lead to a few folders, whose real paths are remembered.
    const auto folder = files_.real_path(seen_from(files_.real_folder_of(link), directory_of(*target)));
    const std::string end = folder ? join_path(*folder, base_name(*target)) : "";
    const auto found = files_.link_status(end);
    return folder && found && found->kind != FileKind::Symlink ? IoResult<std::string>{end}
                                                               : files_.real_path(link);
  }

  bool is_scanned(const std::string& real_path) const {
    return std::ranges::any_of(tops_, [&](const std::string& top) { return is_within(real_path, top); });
  }

  // Not for a way back up, nor for one of the many links by which a system's folders refer to each other.
  bool is_worth_entering(const std::string& link, const std::string& end) const {
    const std::string home = files_.real_folder_of(link);
    return !is_within(tops_[0], end) && !is_within(end, "/dev") &&
           (!is_in_system_folder(home) || is_within(home, "/opt") || is_within(home, "/usr/local") ||
            is_within(home, "/nix"));
  }

  const FileTree& files_;
  Strings tops_;
};

bool is_passed_by(const std::string& folder) {
  return is_kernel_view(folder) || folder.ends_with("/__pycache__");
}

// Anywhere else, a compiled program may keep the name of its script.
bool holds_installed_sources(std::string_view folder) {
  return !matches_any_glob("bin sbin libexec", base_name(folder)) &&
         (is_within(folder, "/usr/lib") || is_within(folder, "/usr/share") || folder.ends_with("/include") ||
          contains(folder, "/include/") || contains(folder, "/lib/python"));
}

bool may_hold_code(std::string_view head) {
  return starts_like_machine_code(head) || starts_like_archive(head);
}
bool may_hold_or_stand_for_code(std::string_view head) {
  return may_hold_code(head) || is_lfs_pointer(head) || head.starts_with("#!");
}

// By its name. Manuals come by the thousand.
Content classify_container(std::string_view path) {
  if (packing_of(base_name(path)) != Packing::Compressed) return container_by_name(base_name(path));
  return contains(path, "/share/man/") || contains(path, "/share/doc/") ? Content::Nothing : Content::Archive;
}

// Whether a file that is named like a library, and is not ELF, has other business there.
bool is_no_library_on_purpose(std::string_view bytes, std::string_view path) {
  if (is_linker_script(bytes) || has_archive_magic(bytes)) return true;
  // Records about a library, documentation, and data such as roff's includes.
  const std::string_view folder = base_name(directory_of(path));
  return is_text(bytes) && (folder == "alternatives" || contains(path, "/man/") || contains(path, "/doc/") ||
                            (contains(path, "/usr/share/") && !base_name(path).starts_with("lib")));
}

// A package for several systems has a module for each, or Python source to fall back on.
bool has_twin_for_linux(const TargetSystem& system, const std::string& path) {
  const std::string stem = std::string(ModuleFile(path).module) + '.';
  const std::string folder(directory_of(path));
  return std::ranges::any_of(system.files.entries(folder).or_empty(), [&](const DirectoryEntry& entry) {
    if (!entry.name.starts_with(stem)) return false;
    return entry.name == stem + "py" ||
           has_elf_magic(system.files.read_head(join_path(folder, entry.name), kHeadSize).or_empty());
  });
}

Content classify_foreign(const TargetSystem& system, const std::string& path, const ForeignCode& code) {
  const std::string_view name = base_name(path);
  const bool is_module = name.ends_with(".pyd") || (name.ends_with(".so") && contains(name, ".cpython-"));
  const bool is_command = base_name(directory_of(path)) == "bin" && !has(name, '.');
  const bool is_wanted_on_linux =
      is_module ? !has_twin_for_linux(system, path) : is_named_like_library(name) || is_command;
  // The tag of a module always names its platform.
  const std::string_view folder = directory_of(path);
  const bool is_set_apart = names_foreign_platform(base_name(folder)) ||
                            names_foreign_platform(base_name(directory_of(folder))) ||
                            (!is_module && names_foreign_platform(name));
  if (is_wanted_on_linux && !is_set_apart) return Content::ToJudge;
  if (!code.is_native) return Content::Nothing;
  return code.is_program && !matches_any_glob("*.dll *.pyd", lowercase(name)) ? Content::ForeignProgram
                                                                              : Content::ForeignLibrary;
}

Content classify_binary(const TargetSystem& system, const std::string& path, const Binary& binary) {
  const std::string_view bytes = binary.bytes();
  if (is_appimage_file(base_name(path), bytes)) return Content::AppImage;
  if (has_elf_magic(bytes)) return binary.is_meant_to_be_loaded() ? Content::ToJudge : Content::Nothing;
  if (const auto code = identify_foreign_code(bytes)) return classify_foreign(system, path, *code);
  const bool is_library =
      is_named_like_library(base_name(path)) || (bytes.empty() && path.ends_with(".node"));
  if (!is_library && (starts_like_archive(bytes) || !payload_of_script(bytes).empty())) {
    const Content named = container_by_name(base_name(path));
    return named == Content::Nothing ? Content::Archive : named;
  }
  if (is_named_for_windows(path) && !base_name(path).starts_with("._")) return Content::NamedForWindows;
  if (is_lfs_pointer(bytes) && may_be_named_like_code(path)) return Content::ToJudge;
  return is_library && !is_no_library_on_purpose(bytes, path) ? Content::ToJudge : Content::Nothing;
}

}  // namespace

bool marks_image_layout(const FileTree& files, const std::string& path) {
  if (base_name(path) != "manifest.json") return base_name(path) == "oci-layout";
  const auto manifest = files.read_head(path, 4096).or_empty();
  return (contains(manifest, "\"Layers\"") && contains(manifest, "\"Config\"")) ||
         contains(manifest, "vnd.oci.image.layer") || contains(manifest, "vnd.docker.image.rootfs") ||
         contains(manifest, "vnd.oci.image.index") ||
         contains(manifest, "vnd.docker.distribution.manifest.list");
}

bool is_appdir(const FileTree& files, const std::string& folder) {
  return files.link_status(join_path(folder, "AppRun")) &&
         std::ranges::any_of(files.list(folder).or_empty(), [](const DirectoryEntry& entry) {
           return entry.name.ends_with(".desktop") || entry.name == ".DirIcon" || entry.name == "usr";
         });
}

void add_folder(const FileTree& files, const std::string& folder, size_t input, bool follows_links,
                std::vector<Candidate>& candidates) {
  std::vector<Candidate> links;
  const auto add_file = [&](const std::string& directory, const DirectoryEntry& entry) {
    const bool is_symlink = entry.kind == FileKind::Symlink;
    if (entry.name == "AppRun" && is_appdir(files, directory))
      candidates.push_back({join_path(directory, entry.name), input, is_symlink, Content::AppRun});
    if (is_named_like_source(entry.name) && directory != folder && holds_installed_sources(directory)) return;
    if (!is_left_by_fix(entry.name) && (entry.kind == FileKind::Regular || (is_symlink && follows_links)))
      (is_symlink ? links : candidates).push_back({join_path(directory, entry.name), input, is_symlink});
  };
  const auto add_problem = [&](const std::string& directory, int error) {
    candidates.push_back({directory, input, false, Content::Unreadable, {.error = error}});
  };
  LinkFollower follower(files, folder);
  for (Strings folders{folder}; !folders.empty();) {
    for (const std::string& top : folders)
      walk_tree(files, top, {.on_file = add_file, .on_unreadable = add_problem, .skips = is_passed_by});
    folders = follower.follow(std::exchange(links, {}), candidates);
  }
}

void classify(const TargetSystem& system, Candidate& candidate) {
  const std::string& path = candidate.path;
  const bool claims_to_be_library = is_named_like_library(base_name(path));
  if (candidate.is_symlink && system.files.status(path).or_empty().kind != FileKind::Regular) return;
  const bool is_suspect = may_be_named_like_code(path) || may_be_installer(base_name(path));
  candidate.binary = claims_to_be_library || path.ends_with(".node") || is_named_for_windows(path)
                         ? system.open(path)
                         : system.open_if(path, is_suspect ? may_hold_or_stand_for_code : may_hold_code);
  const int error = candidate.binary.error;
  if (candidate.binary) {
    candidate.content = classify_binary(system, path, **candidate.binary);
  } else if (error == ENOEXEC) {
    candidate.content =
        marks_image_layout(system.files, path) ? Content::ImageLayout : classify_container(path);
  } else if (!candidate.is_symlink || (error == EACCES && claims_to_be_library)) {
    candidate.content = Content::Unreadable;
  } else if (claims_to_be_library || container_by_name(base_name(path)) == Content::Package) {
    candidate.content = Content::DanglingLink;
  }
}

std::string_view payload_of_script(std::string_view bytes) {
  const size_t first_nul = bytes.starts_with("#!") ? bytes.find('\0') : std::string_view::npos;
  if (first_nul == std::string_view::npos) return "";
  // From the last line back, since the script may well hold a magic number as text.
  for (size_t end = first_nul; (end = bytes.rfind('\n', end - 1)) != std::string_view::npos;) {
    const std::string_view rest = bytes.substr(end + 1);
    if (has_elf_magic(rest) || starts_like_archive(rest) || may_be_tar(rest)) return rest;
  }
  return "";
}

Content container_by_name(std::string_view name) {
  const Packing packing = packing_of(name);
  if (packing == Packing::None || packing == Packing::Compressed) return Content::Nothing;
  if (packing == Packing::Other) return Content::OtherPackage;
  return packing < Packing::Tarball ? Content::Package : Content::Archive;
}

}  // namespace ldwhy
