#include "commands/packages/bundles/pyinstaller.hpp"

#include "commands/packages/installer.hpp"
#include "findings/facts/bundles.hpp"
#include "findings/facts/libraries.hpp"
#include "formats/pyinstaller.hpp"
#include "os/native_paths.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"

namespace ldwhy {
namespace {

constexpr const char* kUnpackedFolder = "/(PyInstaller)";
constexpr const char* kBootloader = "/(PyInstaller)/(bootloader)";

bool is_interpreter(std::string_view path) { return matches_glob("libpython3.[0-9]*", base_name(path)); }

}  // namespace

OpenPackage open_pyinstaller_program(Unpacker& unpacker, const FileTree& disk, const FileTree& system) {
  const FileContent file = disk.read_if_present(from_native_path(unpacker.file.path));
  Installer installer(unpacker, OpenPackage::Kind::PyInstaller, system, kUnpackedFolder);
  installer.place_within(unpack_pyinstaller_program(file.bytes, unpacker));
  installer.files.add_file(kBootloader, file, {.mode = 0755});
  installer.package.notes.push_back(fact::judged_as_unpacked(unpacker.file.path));
  return installer.finish();
}

std::string path_of_bootloader(const std::string& folder, const Variables& inherited) {
  const std::string_view old = inherited.get("LD_LIBRARY_PATH");
  return old.empty() ? folder : format("{}:{}", folder, old);
}

void apply_bootloader(const OpenPackage& package, Variables& variables) {
  if (package.kind == OpenPackage::Kind::PyInstaller)
    variables.set("LD_LIBRARY_PATH", path_of_bootloader(package.folder, variables));
}

void judge_in_bootloader(const OpenPackage& package, CheckSettings& settings) {
  if (package.kind != OpenPackage::Kind::PyInstaller || !settings.host.empty()) return;
  settings.host = kBootloader;
  if (const auto python = std::ranges::find_if(package.members, is_interpreter);
      python != package.members.end())
    settings.earlier_openings.insert(settings.earlier_openings.begin(), {.name = *python, .global = true});
}

void adapt_to_pyinstaller(const std::string& program, const std::string& folder, Report& report) {
  for (Target& target : report.targets) {
    // A file that is named is judged in full, and only then is it known what it loads.
    const bool is_needed = target.loaded || is_interpreter(target.path);
    for (Finding& finding : target.findings) {
      if (finding.severity == Severity::Note) continue;
      const bool is_too_new = finding.cause == Cause::RuntimeTooOld;
      if (is_error(finding) && !is_needed && !is_too_new) {
        finding.severity = Severity::Warning;
        finding.is_optional = true;
        finding.add(fact::is_bundled_for_request(target.path));
      }
      std::erase_if(finding.remedies, [&](const Remedy& fix) {
        return finding.cause != Cause::NotInstalled || fix.advice.is(remedy::name_other_tree) ||
               contains(fix.command, folder);
      });
      finding.add(is_too_new ? remedy::get_bundle_for_older_glibc(program) : remedy::tell_its_maker(program));
    }
  }
}

}  // namespace ldwhy
