#include "diagnose/causes/causes.hpp"
#include "findings/facts/files.hpp"
#include "findings/facts/libraries.hpp"
#include "formats/signatures.hpp"

namespace ldwhy {
namespace {

using enum Rejection;

// What the file is for, if that is why it was refused.
std::string platform_of(const Attempt& file) {
  if (file.rejection == NotElf)
    return std::string(identify_foreign_code(file.binary->bytes()).value_or(ForeignCode()).platform);
  if (file.rejection == BadOsAbi || file.rejection == NewerKernel)
    return std::string(file.binary->other_system());
  // A flipped byte in the header also reads as another machine, but leaves the rest making no sense.
  return has(std::array{OtherClass, OtherMachine, OtherByteOrder, ForeignFileTaken}, file.rejection) &&
                 file.binary->damage().empty()
             ? file.binary->machine()
             : "";
}

}  // namespace

Explanation wrong_architecture(const Scene& scene, const Attempt& file) {
  const std::string platform = file.binary ? platform_of(file) : "";
  if (platform.empty() && !(scene.is_from_log && file.rejection == OtherMachine)) return std::nullopt;
  Finding finding{.cause = Cause::WrongArchitecture,
                  .remedies = {remedy::install_for_machine(file.path, scene.machine)}};
  if (!scene.machine.empty() || scene.is_from_log) {
    finding.message = !platform.empty() && platform == scene.machine
                          ? fact::has_other_convention(file.path)
                          : fact::is_for_other_machine(file.path, platform, scene.is_link, scene.machine);
    if (file.binary)
      finding.add(scene.is_link ? fact::described_as(scene.describe(file.path), fact::is_for(platform))
                                : fact::is_met(scene.describe(file.path), ends_search(file.rejection)));
    return finding;
  }
  // All the files of a foreign folder have this one fault.
  finding.root = platform;
  const bool is_modelled = !triplet_of(platform).empty();
  finding.message = fact::is_not_run_here(
      file.path, platform, file.rejection != NotElf && file.binary->machine() == platform && !is_modelled);
  if (is_modelled && !scene.inventory.system.main_loader()) {
    finding.cause = Cause::NotInstalled;
    finding.message = fact::not_installed(file.path, "a C library", false, false);
    finding.remedies = {remedy::install_c_library(false, platform)};
  }
  if (is_modelled) finding.add(fact::has_no_loader(platform));
  if (is_modelled) finding.add(remedy::name_root(platform));
  return finding;
}

}  // namespace ldwhy
