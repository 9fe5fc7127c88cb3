#include "diagnose/causes/causes.hpp"
#include "diagnose/wording.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace ldwhy {

Finding missing_interpreter(const Inquiry& inquiry, const Fault& fault) {
  const LoadedObject& program = *fault.object;
  const std::string name = name_of(program);
  const System& system = inquiry.inventory.system;
  if (fault.kind == FaultKind::UnknownInterpreter) {
    const auto file = system.images.open(fault.detail);
    const bool is_usable = file && (*file)->dynamic && (*file)->fits_with(*program.image);
    Finding finding =
        inquiry.finding(is_usable ? Cause::Unexplained : Cause::MissingInterpreter, program,
                        format("the loader of {}, {}, {}", name, fault.detail,
                               is_usable ? "is neither glibc's nor musl's, so ldwhy cannot judge it"
                                         : "is not a loader for its machine"));
    finding.fixes.push_back(
        {is_usable ? "ask that loader itself" : "reinstall the C library that owns that path"});
    return finding;
  }

  const Libc family = contains(base_name(fault.detail), "musl") ? Libc::Musl : Libc::Glibc;
  const Runtime* standard = system.standard_runtime(*program.image, family);
  Finding finding =
      inquiry.finding(Cause::MissingInterpreter, program,
                      format("{} needs the loader {}, which does not exist", name, fault.detail));
  finding.missing = finding.root = fault.detail;
  finding.evidence.push_back(format("The kernel reports that as if {} itself were not found.", name));
  if (standard && standard->profile.libc == family) {
    finding.evidence.push_back(
        format("The loader here is {}, of {}.", standard->path, standard->profile.name()));
    finding.fixes = {
        {format("link {} with this system's toolchain, or with {}", name,
                shell_quoted("-Wl,--dynamic-linker=" + standard->path))},
        {"without rebuilding", format("patchelf --set-interpreter {} {}", shell_quoted(standard->path),
                                      inquiry.quoted(program.path))}};
    return finding;
  }
  const char* wanted = family == Libc::Musl ? "musl" : "glibc";
  if (standard)
    finding.evidence.push_back(
        format("It was built for {}, and this system has {}.", wanted, standard->profile.name()));
  finding.fixes.push_back({format("install {} for {}", wanted, machine_name(*program.image->header))});
  finding.fixes.push_back({format("use a build of {} that was made for this system", name)});
  return finding;
}

}  // namespace ldwhy
