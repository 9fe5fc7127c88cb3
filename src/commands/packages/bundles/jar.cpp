#include "commands/packages/bundles/jar.hpp"

#include <utility>

#include "commands/packages/installer.hpp"
#include "diagnose/scan_candidates.hpp"
#include "formats/signatures.hpp"
#include "os/native_paths.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"

namespace ldwhy {
namespace {

constexpr int kDeepest = 8;

// Whatever is called a library for Linux claims to be one, as a pointer of Git LFS does.
bool is_native(std::string_view name, std::string_view head) {
  const auto foreign = identify_foreign_code(head);
  if (foreign) return foreign->is_native;
  return has_elf_magic(head) ? starts_like_machine_code(head)
                             : is_named_like_library(base_name(name)) && is_lfs_pointer(head);
}

bool may_hold_more(std::string_view name, std::string_view head) {
  return starts_like_archive(head) || may_be_tar(head) ||
         container_by_name(base_name(name)) != Content::Nothing ||
         (head.starts_with("#!") && may_be_installer(base_name(name)));
}

class JarOpener {
 public:
  JarOpener(Unpacker& unpacker, OpenPackage& package) : unpacker_(unpacker), package_(package) {}

  // Makes `folder` of the jar, with its native code and its archives. Returns false if it has neither.
  bool open(const std::string& folder, std::string_view bytes, int depth) {
    Members members;
    for (ArchiveReader reader(bytes); auto header = reader.next_member();) {
      if (header->kind != MemberKind::File || header->name.ends_with(".class")) continue;
      const std::string_view head = reader.peek();
      if (is_native(header->name, head) || may_hold_more(header->name, head))
        members.push_back(unpacker_.read_member(reader, std::move(*header)));
    }
    if (members.empty()) return false;
    package_.files->add_directory(folder);
    Jar jar{folder};
    for (const Member& member : members) {
      const std::string path = join_path(folder, member.name);
      // Whoever extracts a program makes it executable.
      if (member.name == "." || package_.files->add_file(path, member.content) != 0)
        throw FormatError(format("the member {}", member.name), "cannot be extracted");
      if (package_.installation) package_.files->claim(path, package_.archive);
      if (is_native(member.name, member.content.bytes)) {
        add_once(jar.natives, path);
      } else if (!open_inner(path, member.content, depth + 1)) {
        package_.members.push_back(path);
      }
    }
    if (!jar.natives.empty()) package_.jars.push_back(std::move(jar));
    return true;
  }

  // Returns whether nothing of it is left for a scan to look through, and to name if it cannot.
  bool open_inner(const std::string& path, const FileContent& file, int depth) {
    if (!is_jar_name(base_name(path)) || depth > kDeepest) return false;
    try {
      open(path, file.bytes, depth);
      return true;
    } catch (const FormatError&) {
      package_.files->add_file(path, file);
      return false;
    }
  }

 private:
  Unpacker& unpacker_;
  OpenPackage& package_;
};

bool has_manifest(const ArchiveFile& file) {
  for (ArchiveReader reader(file, ArchiveFormat::Zip); const auto header = reader.next_member();) {
    if (header->name == "META-INF/MANIFEST.MF") return true;
  }
  return false;
}

// Maven gives each platform a jar of its own, as in NAME-linux-aarch_64.jar.
bool has_fellows_for_linux(const FileTree& disk, const std::string& path) {
  const std::string_view name = base_name(path);
  const size_t at = name.find("linux");
  return at != std::string_view::npos &&
         std::ranges::any_of(disk.list(std::string(directory_of(path))).or_empty(),
                             [&](const DirectoryEntry& entry) {
                               return entry.name != name && entry.name.starts_with(name.substr(0, at + 5)) &&
                                      is_jar_name(entry.name);
                             });
}

}  // namespace

OpenPackage open_zip(Unpacker& unpacker, const PackagePath& path, const FileTree& disk,
                     const FileTree& system) try {
  const std::string own_path = from_native_path(path.archive);
  const FileContent file = disk.read_if_present(own_path);
  const bool is_jar = is_jar_name(base_name(own_path)) || has_manifest(unpacker.file);
  Installer installer(unpacker, is_jar ? OpenPackage::Kind::Jar : OpenPackage::Kind::Zip, system,
                      Destination().prefix);
  OpenPackage& package = installer.package;
  if (is_jar) {
    JarOpener(unpacker, package).open(package.folder, file.bytes, 0);
    for (Jar& jar : package.jars) {
      jar.is_named = jar.folder == package.folder && path.is_named;
      jar.has_fellows = jar.is_named && has_fellows_for_linux(disk, own_path);
    }
  } else if (holds_native_code(base_name(own_path), file.bytes)) {
    installer.place_within(unpacker.read_zip());
  }
  return installer.finish();
} catch (const FormatError& error) {
  throw UsageError(format("{}: not examined: {}", path.archive, error.what()));
}

void unpack_jars(Unpacker& unpacker, OpenPackage& package) {
  JarOpener opener(unpacker, package);
  for (const std::string& path : std::exchange(package.members, {})) {
    if (!is_jar_name(base_name(path)) || !opener.open_inner(path, package.files->read(path).or_empty(), 1))
      package.members.push_back(path);
  }
  std::ranges::sort(package.members);
}

}  // namespace ldwhy
