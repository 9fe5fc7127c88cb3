#include "commands/packages/bundles/appimage.hpp"
#include "commands/packages/bundles/builds.hpp"
#include "findings/facts/advice.hpp"
#include "findings/facts/bundles.hpp"
#include "findings/facts/libraries.hpp"
#include "findings/facts/symbols.hpp"
#include "knowledge/library_names.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"

namespace ldwhy {
namespace {

// A finding that stands for several users names the file for each.
bool seeks_one_file(const Finding& finding) {
  return !finding.sought.empty() && std::ranges::all_of(finding.sought, [&](const SoughtLibrary& library) {
    return library.path == finding.sought[0].path;
  });
}

class Adviser {
 public:
  explicit Adviser(const OpenPackage& package)
      : package_(package),
        appimage_(*package.appimage),
        is_packed_(appimage_.real_folder.empty()),
        start_(!is_packed_                  ? join_path(package.archive, "AppRun")
               : has_slash(package.archive) ? package.archive
                                            : "./" + package.archive) {}

  void advise(Finding& finding) const {
    if (finding.severity == Severity::Note) return;
    const bool is_of_bundle = finding.object.starts_with(package_.archive + '/');
    const bool is_bundled_copy =
        finding.cause == Cause::WrongCopy && is_within(finding.root, package_.folder);
    const bool is_out_of_reach = finding.cause == Cause::SearchPath && seeks_one_file(finding) &&
                                 is_within(finding.sought[0].path, package_.folder);
    if (is_bundled_copy) {
      replace_bundled_copy(finding);
    } else if (is_out_of_reach) {
      reach_bundled_library(finding);
    } else {
      adapt_remedies(finding, is_of_bundle);
    }
    if (finding.cause == Cause::NotInstalled && is_of_bundle && !finding.missing.empty() &&
        !is_gpu_driver(finding.missing) &&
        !matches_any_glob("libGL*.so.* libEGL.so.* libOpenGL.so.*", finding.missing))
      finding.add(remedy::put_into_appimage(finding.missing));
    if (appimage_.launch.is_guessed &&
        (is_bundled_copy || is_out_of_reach || finding.cause == Cause::MissingInterpreter)) {
      finding.confidence = Confidence::Likely;
      finding.add(fact::launcher_may_differ());
    }
  }

 private:
  // A path of the bundle, for a shell that has unpacked it.
  std::string unpacked(const std::string& path) const {
    const std::string below = relative_path(package_.folder, path);
    return is_packed_ ? "\"$PWD\"/" + shell_quoted(without_dots(join_path("squashfs-root", below)))
                      : shell_quoted(join_path(appimage_.real_folder, below));
  }

  std::string after_unpacking(const std::string& command) const {
    return is_packed_ ? format("{} --appimage-extract && {}", shell_quoted(start_), command) : command;
  }

  std::string prepending(const char* variable, const std::string& word) const {
    const std::string_view old = appimage_.inherited.get(variable);
    return format("{}={}{}", variable, word, old.empty() ? "" : ':' + shell_quoted(old));
  }

  void replace_bundled_copy(Finding& finding) const {
    const std::string name(finding.sought.empty() ? base_name(finding.root) : finding.sought[0].name);
    // Such advice is only given once it has cured the fault in the model, so the other copy suits the bundle.
    const bool is_tried = std::ranges::any_of(finding.remedies, [](const Remedy& fix) {
      return fix.kind() == RemedyKind::Configure || fix.kind() == RemedyKind::EditBinary ||
             fix.advice.is(remedy::link_with_run_path);
    });
    const bool is_replaceable = is_tried && seeks_one_file(finding) && !is_part_of_c_library(name) &&
                                !is_within(finding.sought[0].path, package_.folder);
    finding.remedies.clear();
    finding.edits.clear();
    if (is_replaceable && has(appimage_.kept_variables, "LD_PRELOAD")) {
      finding.add(remedy::start_with_system_copy(name).run(format(
          "{} {}", prepending("LD_PRELOAD", shell_quoted(finding.sought[0].path)), shell_quoted(start_))));
    }
    if (is_replaceable && (!is_packed_ || appimage_.can_extract)) {
      finding.add(
          remedy::delete_bundled_copy(name, is_packed_).run(after_unpacking("rm " + unpacked(finding.root))));
    }
    finding.add(remedy::leave_out_of_appimage(name, is_part_of_c_library(name), is_replaceable));
  }

  void reach_bundled_library(Finding& finding) const {
    const std::string folder(directory_of(finding.sought[0].path));
    const bool has_its_name = package_.files->exists(join_path(folder, finding.sought[0].name));
    if (!has_its_name) return adapt_remedies(finding, true);
    finding.remedies.clear();
    finding.edits.clear();
    if (has(appimage_.kept_variables, "LD_LIBRARY_PATH") && (!is_packed_ || appimage_.can_extract)) {
      finding.add(
          remedy::start_with_folder(is_packed_)
              .run(after_unpacking(format("{} {}", prepending("LD_LIBRARY_PATH", unpacked(folder)),
                                          is_packed_ ? "squashfs-root/AppRun" : shell_quoted(start_)))));
    }
    finding.add(remedy::reach_in_appimage(join_path("$APPDIR", relative_path(package_.folder, folder))));
  }

  void adapt_remedies(Finding& finding, bool is_of_bundle) const {
    const auto is_void = [&](const Remedy& fix) {
      return fix.advice.is(remedy::name_other_tree) || contains(fix.command, package_.folder) ||
             (fix.command.starts_with("LD_") &&
              !has(appimage_.kept_variables, fix.command.substr(0, fix.command.find('='))));
    };
    const auto own = appimage_.launch.variables.find("LD_LIBRARY_PATH");
    for (Remedy& fix : finding.remedies) {
      // The launcher adds its own folders.
      if (own != appimage_.launch.variables.end() && fix.command.starts_with("LD_LIBRARY_PATH=") &&
          finding.cause == Cause::SearchPath && seeks_one_file(finding))
        fix.command = prepending("LD_LIBRARY_PATH", shell_quoted(directory_of(finding.sought[0].path)));
      if (fix.advice.is(remedy::install_for_older_glibc) && is_of_bundle) {
        fix = remedy::get_bundle_for_older_glibc(package_.archive);
      } else if (is_packed_ && is_of_bundle && fix.kind() >= RemedyKind::Rebuild && fix.command.empty()) {
        fix = remedy::as_its_maker(fix.advice);
      }
    }
    std::erase_if(finding.remedies, is_void);
    if (finding.remedies.empty()) finding.add(remedy::tell_its_maker(package_.archive));
  }

  const OpenPackage& package_;
  const AppImage& appimage_;
  bool is_packed_;
  std::string start_;  // The command that starts it.
};

// Source: the folders that Qt, GTK, GLib, GStreamer, Mesa and Python open files from on request. No Qt
// program starts without its platform plugin for X11.
bool is_optional_plugin(std::string_view path) {
  return !path.ends_with("/libqxcb.so") &&
         std::ranges::any_of(tokens(directory_of(path), "/"), [](std::string_view folder) {
           return matches_any_glob(
               "plugins plug-ins modules immodules loaders printbackends gstreamer-* qml lib-dynload dri",
               folder);
         });
}

}  // namespace

void adapt_to_appimage(const OpenPackage& package, Report& report) {
  const Adviser adviser(package);
  for (Target& target : report.targets) {
    const std::string path = package.files->from_user_path(target.path);
    // A file that is named is judged in full, and only then is it known what it loads.
    if (!target.loaded && is_optional_plugin(path)) excuse_outside_libraries(target);
    for (Finding& finding : target.findings) adviser.advise(finding);
  }
}

}  // namespace ldwhy
