#include "diagnose/scan_candidates.hpp"

#include <cerrno>
#include <utility>

#include "files/archive_reader.hpp"
#include "files/walk.hpp"
#include "formats/ar_archive.hpp"
#include "formats/signatures.hpp"
#include "knowledge/library_names.hpp"
#include "python/modules.hpp"
#include "support/errors.hpp"
#include "support/parallel.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace ldwhy {
namespace {

bool is_within_any(std::string_view path, std::initializer_list<std::string_view> folders) {
  return std::ranges::any_of(folders, [&](std::string_view folder) { return is_within(path, folder); });
}

bool has_ending(std::string_view name, std::initializer_list<std::string_view> endings) {
  return std::ranges::any_of(endings, [&](std::string_view ending) { return name.ends_with(ending); });
}

bool is_named_like_compressed(std::string_view name) {
  return has_ending(name, {".gz", ".xz", ".bz2", ".zst"});
}

// Their files are not on any disk, and some block or never end.
bool is_kernel_view(const std::string& path) { return is_within_any(path, {"/proc", "/sys"}); }

// libfoo.so and libfoo.so.1.2, but neither ld.so.conf nor the ._libfoo.so that macOS puts into archives.
bool is_named_like_library(std::string_view name) {
  const size_t last_letter = name.find_last_not_of("0123456789.");
  if (last_letter == std::string_view::npos || name.starts_with('.')) return false;
  const std::string_view release = name.substr(last_letter + 1);
  return name.substr(0, last_letter + 1).ends_with(".so") && (release.empty() || release.starts_with('.'));
}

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
  std::vector<std::string> follow(std::vector<Candidate> links, std::vector<Candidate>& candidates) {
    std::vector<IoResult<std::string>> ends(links.size());
    parallel_for_in_runs(links.size(), [&](size_t i) { ends[i] = end_of(links[i].path); });
    std::vector<std::string> folders;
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
    return files_.real_path(link);
  }

  bool is_scanned(const std::string& real_path) const {
    return std::ranges::any_of(tops_, [&](const std::string& top) { return is_within(real_path, top); });
  }

  // Not for a way back up, nor for one of the many links by which a system's folders refer to each other.
  bool is_worth_entering(const std::string& link, const std::string& end) const {
    const std::string home = files_.canonical(std::string(directory_of(link)));
    return !is_within(tops_[0], end) && !is_within(end, "/dev") &&
           (!is_in_system_folder(home) || is_within_any(home, {"/opt", "/usr/local", "/nix"}));
  }

  const FileTree& files_;
  std::vector<std::string> tops_;
};

bool may_hold_code(std::string_view head) {
  return starts_like_machine_code(head) || starts_like_archive(head);
}
bool may_hold_or_stand_for_code(std::string_view head) {
  return may_hold_code(head) || is_lfs_pointer(head) || head.starts_with("#!");
}

// By its name. Manuals come by the thousand.
Content classify_container(std::string_view path) {
  const Content named = container_by_name(base_name(path));
  const bool is_compressed =
      is_named_like_compressed(path) && !contains(path, "/share/man/") && !contains(path, "/share/doc/");
  return named == Content::Nothing && is_compressed ? Content::Archive : named;
}

// Whether a file that is named like a library, and is not ELF, has other business there.
bool is_no_library_on_purpose(std::string_view bytes, std::string_view path) {
  if (is_linker_script(bytes) || has_archive_magic(bytes)) return true;
  // Records about a library, and documentation.
  const std::string_view folder = base_name(directory_of(path));
  return is_text(bytes) && (folder == "alternatives" || contains(path, "/man/") || contains(path, "/doc/"));
}

// A package for several systems has a module for each, or Python source to fall back on.
bool has_twin_for_linux(const TargetSystem& system, const std::string& path) {
  const std::string stem = std::string(ModuleFile(path).module) + '.';
  const std::string folder(directory_of(path));
  return std::ranges::any_of(*system.files.entries(folder), [&](const DirectoryEntry& entry) {
    if (!entry.name.starts_with(stem)) return false;
    return entry.name == stem + "py" ||
           has_elf_magic(*system.files.read_head(join_path(folder, entry.name), kHeadSize));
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
  return code.is_program && !has_ending(lowercase(name), {".dll", ".pyd"}) ? Content::ForeignProgram
                                                                           : Content::ForeignLibrary;
}

Content classify_binary(const TargetSystem& system, const std::string& path, const Binary& binary) {
  if (has_elf_magic(binary.bytes()))
    return binary.is_meant_to_be_loaded() ? Content::ToJudge : Content::Nothing;
  if (const auto code = identify_foreign_code(binary.bytes())) return classify_foreign(system, path, *code);
  const bool is_archive = starts_like_archive(binary.bytes()) || !payload_of_script(binary.bytes()).empty();
  if (is_archive && !is_named_like_library(base_name(path))) {
    const Content named = container_by_name(base_name(path));
    return named == Content::Nothing ? Content::Archive : named;
  }
  if (is_lfs_pointer(binary.bytes()) && may_be_named_like_code(path)) return Content::ToJudge;
  return (is_named_like_library(base_name(path)) || (binary.bytes().empty() && path.ends_with(".node"))) &&
                 !is_no_library_on_purpose(binary.bytes(), path)
             ? Content::ToJudge
             : Content::Nothing;
}

// The layouts of OCI, of `docker save` and of skopeo.
bool marks_image_layout(const FileTree& files, const std::string& path) {
  if (base_name(path) != "manifest.json") return base_name(path) == "oci-layout";
  const auto manifest = files.read_head(path, 4096);
  return (contains(*manifest, "\"Layers\"") && contains(*manifest, "\"Config\"")) ||
         contains(*manifest, "vnd.oci.image.layer") || contains(*manifest, "vnd.docker.image.rootfs");
}

}  // namespace

void add_folder(const FileTree& files, const std::string& folder, size_t input, bool follows_links,
                std::vector<Candidate>& candidates) {
  std::vector<Candidate> links;
  const auto add_file = [&](const std::string& directory, const DirectoryEntry& entry) {
    const bool is_symlink = entry.kind == FileKind::Symlink;
    if (!is_left_by_fix(entry.name) && (entry.kind == FileKind::Regular || (is_symlink && follows_links)))
      (is_symlink ? links : candidates).push_back({join_path(directory, entry.name), input, is_symlink});
  };
  const auto add_problem = [&](const std::string& directory, int error) {
    candidates.push_back({directory, input, false, Content::Unreadable, {.error = error}});
  };
  LinkFollower follower(files, folder);
  for (std::vector<std::string> folders{folder}; !folders.empty();) {
    for (const std::string& top : folders)
      walk_tree(files, top, {.on_file = add_file, .on_unreadable = add_problem, .skips = is_kernel_view});
    folders = follower.follow(std::exchange(links, {}), candidates);
  }
}

void classify(const TargetSystem& system, Candidate& candidate) {
  const std::string& path = candidate.path;
  const bool claims_to_be_library = is_named_like_library(base_name(path));
  if (candidate.is_symlink && system.files.status(path)->kind != FileKind::Regular) return;
  const bool is_suspect = may_be_named_like_code(path) || may_be_installer(base_name(path));
  candidate.binary = claims_to_be_library || path.ends_with(".node")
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

bool may_be_installer(std::string_view name) {
  return !has(name, '.') || has_ending(name, {".sh", ".bash", ".run", ".bin", ".bsx", ".shar", ".installer"});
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

bool is_named_like_tar(std::string_view name) {
  return has_ending(name, {".tar", ".tar.gz", ".tgz", ".tar.bz2", ".tbz", ".tbz2", ".tar.xz", ".txz",
                           ".tar.zst", ".tzst", ".gem", ".crate"});
}

Content container_by_name(std::string_view name) {
  if (name.starts_with("._")) return Content::Nothing;
  if (name.starts_with("lib") && is_named_like_compressed(name) &&
      is_named_like_library(name.substr(0, name.rfind('.'))))
    return Content::OtherPackage;
  if (has_ending(name, {".whl", ".conda", ".deb", ".udeb"})) return Content::Package;
  if (has_ending(name, {".rpm", ".apk", ".snap", ".flatpak", ".squashfs", ".sif", ".rar", ".tar.lz",
                        ".tar.lz4", ".tar.lzma", ".tar.Z"}) ||
      contains(name, ".pkg.tar"))
    return Content::OtherPackage;
  return is_named_like_tar(name) || has_ending(name, {".zip", ".jar", ".war", ".ear", ".aar", ".jmod", ".egg",
                                                      ".pex", ".pyz", ".nupkg", ".vsix", ".7z", ".cpio"})
             ? Content::Archive
             : Content::Nothing;
}

bool is_in_system_folder(std::string_view real_path) {
  return is_within_any(real_path, {"/usr", "/opt", "/lib", "/lib32", "/lib64", "/bin", "/sbin", "/boot",
                                   "/etc", "/nix", "/snap", "/var/lib", "/var/cache"});
}

bool names_foreign_platform(std::string_view path) {
  constexpr std::array kNames{"win",    "win32", "win64", "windows", "mingw", "mingw32", "msvc",
                              "darwin", "mac",   "macos", "macosx",  "osx",   "ios"};
  const std::string lower = lowercase(path);
  return std::ranges::any_of(tokens(lower, "/-_."), [&](std::string_view word) { return has(kNames, word); });
}

}  // namespace ldwhy
