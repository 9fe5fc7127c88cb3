#include "diagnose/causes/causes.hpp"
#include "diagnose/causes/dll_causes.hpp"
#include "findings/facts/files.hpp"
#include "findings/facts/windows.hpp"
#include "formats/signatures.hpp"

namespace ldwhy {
namespace {

// What the file is for, if that is why it was refused.
std::string platform_of(const Attempt& file) {
  if (!file.binary) return "";
  if (file.rejection == Rejection::OtherMachine || file.rejection == Rejection::ForeignFileTaken)
    return file.binary->machine();
  if (file.rejection != Rejection::NotPe) return "";
  if (has_elf_magic(file.binary->bytes())) return "Linux (ELF)";
  return std::string(identify_foreign_code(file.binary->bytes()).value_or(ForeignCode()).platform);
}

}  // namespace

Finding refused_dll(const Scene& scene, const Attempt& file) {
  if (file.rejection == Rejection::NoPermission) {
    return {.cause = Cause::NotLoadable,
            .message = fact::refused(file.path, describe_rejection(file)),
            .remedies = {remedy::allow_reading()}};
  }
  const std::string platform = platform_of(file);
  if (platform.empty()) return wrong_architecture(scene, file).value_or(damaged_file(scene, file));
  Finding finding{.cause = Cause::WrongArchitecture};
  if (platform == scene.machine) {
    finding.message = fact::windows_does_not_run(file.path, platform);
    finding.root = platform;
    finding.add(remedy::install_for_windows(file.path, ""));
    return finding;
  }
  finding.message = fact::is_for_other_windows(file.path, platform, scene.machine);
  finding.add(fact::described_as(scene.describe(file.path),
                                 fact::is_for(platform == "i386" ? "32-bit x86" : platform)));
  // Its installer chooses the build for the interpreter.
  if (scene.owner(file.path)) finding.add(replacement_of(scene, file.path));
  finding.add(remedy::install_for_windows(file.path, scene.machine));
  return finding;
}

}  // namespace ldwhy
