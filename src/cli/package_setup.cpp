#include "cli/package_setup.hpp"

#include "formats/signatures.hpp"
#include "support/errors.hpp"
#include "support/format.hpp"
#include "support/text.hpp"

namespace ldwhy {
namespace {

[[noreturn]] void ask_for_member(const OpenPackage& package) {
  const auto is_elf = [&](const std::string& path) {
    return has_elf_magic(*package.files->read_head(path, kHeadSize));
  };
  const auto example = std::ranges::find_if(package.members, is_elf);
  if (example == package.members.end())
    throw UsageError(package.archive + ": holds no program or shared library");
  throw UsageError(format("{} is a package; name one file in it, such as {}", package.archive,
                          shell_quoted(package.files->to_user_path(*example))));
}

}  // namespace

std::optional<PackagePath> package_named(const Options& options, const std::string& typed) {
  auto path = find_package(TargetFiles::disk(), typed);
  if (!path || options.root.empty()) return path;
  // Inside the root a symlink may end at another file than it does on this machine.
  const FileTree& files = TargetFiles::of(options).files();
  const bool is_same_there =
      files.status(files.from_user_path(path->archive))->id == TargetFiles::disk().status(path->archive)->id;
  return is_same_there ? path : std::nullopt;
}

const CheckSetup& setup_holding(const Options& options, const std::string& typed) {
  const auto path = package_named(options, typed);
  if (!path) return CheckSetup::open(options);
  try {
    static const TargetFiles target(options, *path);
    if (!path->names_member) ask_for_member(*target.package);
    static const CheckSetup setup(options, target);
    return setup;
  } catch (const FormatError& error) {
    throw UsageError(format("{}: {}", path->archive, error.what()));
  }
}

}  // namespace ldwhy
