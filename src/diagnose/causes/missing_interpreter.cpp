#include "diagnose/causes/causes.hpp"
#include "diagnose/elf/trial/patchelf_advice.hpp"
#include "diagnose/wording.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace ldwhy {
namespace {

// The glibc that the program brings along, which works only with the loader that was built with it.
const LoadedObject* bundled_c_library(const Inquiry& inquiry) {
  const LoadedObject* libc = inquiry.process.find_by_name("libc.so.6");
  if (!libc || !libc->first_request) return nullptr;
  const bool is_the_systems = std::ranges::any_of(
      as_elf(inquiry.process).profile().default_directories,
      [&](const std::string& folder) { return inquiry.files.is_same_file(folder, libc->origin); });
  return libc->first_request->taken.rule_owner && !is_the_systems ? libc : nullptr;
}

void advise_loader(const Inquiry& inquiry, const LoadedObject& program, const std::string& loader,
                   Finding& finding) {
  finding.fixes = {
      {format("link {} with {}", name_of(program), shell_quoted("-Wl,--dynamic-linker=" + loader))}};
  offer_patchelf(inquiry, finding, program.path, "--set-interpreter", loader);
}

}  // namespace

Finding missing_interpreter(const Inquiry& inquiry, const Fault& fault) {
  const LoadedObject& program = *fault.object;
  const std::string name = name_of(program);
  const TargetSystem& system = inquiry.inventory.system;
  if (fault.kind == FaultKind::UnknownInterpreter) {
    const auto file = elf_of(system).images.open(fault.detail);
    const bool is_usable = file && (*file)->dynamic && (*file)->fits_with(image_of(program));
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
  const Runtime* standard = elf_of(system).standard_runtime(image_of(program), family);
  Finding finding =
      inquiry.finding(Cause::MissingInterpreter, program,
                      format("{} needs the loader {}, which does not exist", name, fault.detail));
  finding.missing = finding.root = fault.detail;
  finding.evidence.push_back(format("The kernel reports that as if {} itself were not found.", name));
  if (const LoadedObject* libc = bundled_c_library(inquiry)) {
    finding.evidence.push_back(
        format("It brings its own C library, {}, which works only with its own loader.",
               path_of(inquiry.process, *libc)));
    const std::string beside = join_path(inquiry.root(libc->origin), base_name(fault.detail));
    if (elf_of(system).runtime_at(beside)) advise_loader(inquiry, program, beside, finding);
    finding.fixes.push_back({format("install the loader of that C library as {}", fault.detail)});
    return finding;
  }
  if (standard && standard->profile.libc == family) {
    finding.evidence.push_back(
        format("The loader here is {}, of {}.", standard->path, standard->profile.name()));
    advise_loader(inquiry, program, standard->path, finding);
    return finding;
  }
  const char* wanted = family == Libc::Musl ? "musl" : "glibc";
  if (standard)
    finding.evidence.push_back(
        format("It was built for {}, and this system has {}.", wanted, standard->profile.name()));
  finding.fixes.push_back({format("install {} for {}", wanted, machine_name(*image_of(program).header))});
  finding.fixes.push_back({format("use a build of {} that was made for this system", name)});
  return finding;
}

}  // namespace ldwhy
