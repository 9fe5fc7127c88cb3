#include "commands/packages/bundles/appimage.hpp"

#include "commands/packages/bundles/jar.hpp"
#include "commands/packages/installer.hpp"
#include "files/folder_members.hpp"
#include "findings/facts/bundles.hpp"
#include "formats/appimage.hpp"
#include "formats/signatures.hpp"
#include "os/native_paths.hpp"
#include "os/own_windows.hpp"
#include "support/paths.hpp"

namespace ldwhy {
namespace {

constexpr const char* kMountPoint = "/(AppImage)";

OpenPackage mount(const Unpacker& unpacker, Members members, std::shared_ptr<AppImage> appimage) {
  Installer installer(unpacker, OpenPackage::Kind::AppImage, *appimage->system, kMountPoint);
  installer.package.appimage = std::move(appimage);
  // The symlinks come last, so that nothing is placed through one.
  std::ranges::stable_partition(members,
                                [](const Member& member) { return member.kind != MemberKind::Symlink; });
  Strings symlinks;
  for (const Member& member : members) {
    const std::string path = join_path(kMountPoint, member.name);
    if (member.kind == MemberKind::Symlink) {
      if (installer.files.canonical(std::string(directory_of(path))) != directory_of(path))
        throw FormatError("the member " + member.name, "lies behind a symlink");
      symlinks.push_back(path);
    }
    installer.place(member, kMountPoint, path);
  }
  // It is mounted, so an absolute symlink leads to the system's file.
  confine_symlinks(installer.package, symlinks, {kCodeFolders.begin(), kCodeFolders.end()});
  if (!installer.files.exists(join_path(kMountPoint, "AppRun")))
    throw FormatError("AppRun, which starts it,", "is missing or leads nowhere");
  return installer.finish();
}

std::string as_in_launcher(const OpenPackage& package, const std::string& list) {
  Strings entries;
  for (const std::string_view entry : tokens(list, ": ")) {
    const bool is_absent = is_within(entry, package.folder) && !package.files->exists(std::string(entry));
    if (!is_absent)
      entries.push_back(replace_all(without_trailing_slashes(entry), package.folder, "$APPDIR"));
  }
  return join(entries, ":");
}

}  // namespace

OpenPackage open_appimage(Unpacker& unpacker, const FileTree& disk, const FileTree& system) {
  const std::string path = from_native_path(unpacker.file.path);
  const FileContent file = disk.read_if_present(path);
  const auto parts = split_appimage(file.bytes);
  if (!parts) throw FormatError("the file system that follows its runtime", "is missing");

  auto appimage = std::make_shared<AppImage>(AppImage{std::make_unique<PackageTree>(system)});
  std::string runtime(parts->runtime);
  if (is_appimage(runtime)) runtime.replace(8, 3, 3, '\0');
  appimage->can_extract = contains(runtime, "appimage-extract");
  appimage->can_extract_and_run = contains(runtime, "appimage-extract-and-run");
  if (contains(runtime, "error loading libfuse.so.2")) appimage->opened_by_runtime = {"libfuse.so.2"};
  const uint32_t mode = kRunsOnWindows ? 0755 : disk.status(path).or_empty().mode & 0777;
  appimage->system->add_file(kAppImageRuntime, std::move(runtime), {.mode = mode});
  appimage->system->label(kAppImageRuntime, unpacker.file.path);
  return mount(unpacker, unpack_appimage(*parts, unpacker), std::move(appimage));
}

OpenPackage open_appdir(const std::string& typed, const FileTree& disk, const FileTree& system) {
  FolderMembers folder(disk, typed);
  const ArchiveFile file(typed, folder.bytes);
  Unpacker unpacker(file);
  OpenPackage package = mount(unpacker, std::move(folder.members),
                              std::make_shared<AppImage>(AppImage{std::make_unique<PackageTree>(system),
                                                                  disk.canonical(from_native_path(typed))}));
  unpack_jars(unpacker, package);
  return package;
}

void apply_launcher(OpenPackage& package, const Variables& inherited) {
  AppImage& appimage = *package.appimage;
  PackageTree& files = *package.files;
  appimage.inherited = inherited;
  appimage.launch = read_launcher(files, package.folder, package.members, inherited);
  const Launch& launch = appimage.launch;

  // Advice to set a variable is only good if the launcher passes it on.
  constexpr std::string_view kProbe = "/(probe)";
  Variables probing = inherited;
  for (const char* name : {"LD_LIBRARY_PATH", "LD_PRELOAD"}) probing.set(name, std::string(kProbe));
  const NamedValues probed = read_launcher(files, package.folder, package.members, probing).variables;
  Strings settings;
  for (const char* name : {"LD_LIBRARY_PATH", "LD_PRELOAD"}) {
    if (!probed.contains(name) || contains(probed.at(name), kProbe))
      appimage.kept_variables.emplace_back(name);
    const std::string value =
        launch.variables.contains(name) ? as_in_launcher(package, launch.variables.at(name)) : "";
    if (!value.empty()) settings.push_back(join({name, value}, "="));
  }
  const std::string loader = launch.loader.empty() ? "" : as_in_launcher(package, launch.loader);
  package.notes.push_back(fact::judged_as_launched(package.archive, settings, loader, launch.is_guessed));

  // Every program is started through that loader, whichever it names.
  for (const char* folder : {"/lib", "/lib64"}) {
    if (!launch.loader.empty()) files.add_symlink(join_path(folder, base_name(launch.loader)), launch.loader);
  }
  if (is_within(launch.working_directory, package.folder))
    files.set_working_directory(launch.working_directory);
  std::erase_if(package.members, [&](const std::string& path) {
    return !launch.unused_folder.empty() && is_within(path, launch.unused_folder);
  });
}

}  // namespace ldwhy
