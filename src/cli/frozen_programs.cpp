#include "cli/frozen_programs.hpp"

#include "commands/packages/bundles/pyinstaller.hpp"
#include "findings/facts/bundles.hpp"
#include "formats/pyinstaller.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"

namespace ldwhy {
namespace {

void report_lost_folder(const FileTree& files, const FrozenProgram& program, Report& report) {
  const auto target = std::ranges::find(report.targets, program.typed, &Target::path);
  if (target == report.targets.end()) return;
  target->verdict = Verdict::Fails;
  target->findings.insert(target->findings.begin(), {.cause = Cause::NotInstalled,
                                                     .message = fact::lacks_its_python(
                                                         program.typed, files.to_user_path(program.python)),
                                                     .object = program.typed,
                                                     .remedies = {remedy::copy_whole_folder(program.typed)},
                                                     .root = program.python});
}

}  // namespace

std::optional<FrozenProgram> frozen_program(const TargetSystem& system, const std::string& typed) {
  const std::string path = system.files.from_user_path(typed);
  const Binary* binary = system.open(path).or_empty();
  if (!binary || !binary->is_program() || binary->is_for_windows()) return std::nullopt;
  const auto layout = pyinstaller_layout(binary->bytes());
  if (!layout) return std::nullopt;
  if (layout->carries_libraries) {
    const bool is_on_disk =
        TargetFiles::disk().status(typed).or_empty().id == system.files.status(path).or_empty().id;
    return is_on_disk ? std::optional(FrozenProgram{typed}) : std::nullopt;
  }
  const std::string folder =
      system.files.canonical(seen_from(directory_of(system.files.canonical(path)), layout->folder));
  return FrozenProgram{typed, folder, join_path(folder, layout->python)};
}

void judge_frozen_folder(const Options& options, const FrozenProgram& program, const ScanSettings& settings,
                         Report& report) {
  const TargetSystem& system = CheckSetup::open(options).system;
  const FileTree& files = system.files;
  if (!files.exists(program.python)) return report_lost_folder(files, program, report);

  Options own = options;
  own.variables.push_back("LD_LIBRARY_PATH=" + path_of_bootloader(program.folder, system.settings.variables));
  if (own.host.empty()) {
    own.host = has_slash(program.typed) ? program.typed : "./" + program.typed;
    own.earlier_files.insert(own.earlier_files.begin(), {files.to_user_path(program.python), true});
  }
  const CheckSetup setup(own, TargetFiles::of(options));
  const std::string typed_folder(has_slash(program.typed) ? directory_of(program.typed) : ".");
  const std::string real_folder = files.canonical(files.from_user_path(typed_folder));
  const std::string shown =
      is_within(program.folder, real_folder)
          ? without_dots(join_path(typed_folder, relative_path(real_folder, program.folder)))
          : files.to_user_path(program.folder);
  Report libraries = check_paths(setup.checker, {shown}, {.progress = settings.progress});
  const auto is_the_program = [&](const Target& target) {
    return files.canonical(files.from_user_path(target.path)) ==
           files.canonical(files.from_user_path(program.typed));
  };
  std::erase_if(libraries.targets, is_the_program);
  adapt_to_pyinstaller(program.typed, program.folder, libraries);
  std::erase_if(report.targets, [&](const Target& target) {
    return is_within(files.canonical(files.from_user_path(target.path)), program.folder) &&
           !frozen_program(system, target.path);
  });
  absorb(report, std::move(libraries));
}

}  // namespace ldwhy
