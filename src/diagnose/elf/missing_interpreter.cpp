#include "diagnose/elf/faults.hpp"
#include "diagnose/elf/stores.hpp"
#include "diagnose/elf/trial/proposal.hpp"
#include "findings/facts/files.hpp"
#include "support/paths.hpp"

namespace ldwhy {
namespace {

// The glibc that the program brings along, which works only with the loader that was built with it.
const LoadedObject* bundled_c_library(const LoadInquiry& inquiry) {
  const LoadedObject* libc = inquiry.process.find_by_name("libc.so.6");
  if (!libc || !libc->first_request || !libc->first_request->taken.rule_owner) return nullptr;
  const auto is_its_folder = [&](const std::string& folder) {
    return inquiry.files.is_same_file(folder, libc->origin);
  };
  return std::ranges::any_of(inquiry.process.default_folders(), is_its_folder) ? nullptr : libc;
}

}  // namespace

Finding missing_interpreter(const LoadInquiry& inquiry, const Fault& fault) {
  const LoadedObject& program = *fault.object;
  const std::string& path = fault.detail;
  const ElfSystem& system = elf_of(inquiry.inventory.system);
  if (Explanation foreign = foreign_program_on_store_system(inquiry, fault)) return std::move(*foreign);
  if (fault.kind == FaultKind::UnknownInterpreter) {
    const auto file = system.images.open(path);
    const bool is_usable = file && (*file)->dynamic && (*file)->fits_with(*program.binary);
    Finding finding = inquiry.finding(is_usable ? Cause::Unexplained : Cause::MissingInterpreter, program,
                                      fact::has_odd_loader(program.path, path, is_usable));
    finding.add(is_usable ? remedy::ask_loader() : remedy::reinstall_c_library());
    return finding;
  }
  const Libc family = contains(base_name(path), "musl") ? Libc::Musl : Libc::Glibc;
  const Runtime* standard = system.standard_runtime(image_of(program), family);
  Finding finding =
      inquiry.finding(Cause::MissingInterpreter, program, fact::lacks_loader(program.path, path));
  finding.missing = finding.root = path;
  finding.add(fact::seems_absent(program.path));
  if (system.has_store()) offer_lost_store_package(inquiry, finding, path);
  const auto advise_loader = [&](const std::string& loader) {
    finding.add(remedy::link_with(program.path, shell_quoted("-Wl,--dynamic-linker=" + loader)));
    offer_patchelf(inquiry, finding, program.path, "--set-interpreter", loader);
  };
  if (const LoadedObject* libc = bundled_c_library(inquiry)) {
    finding.add(fact::brings_c_library(inquiry.shown(libc->path)));
    if (const std::string beside = join_path(inquiry.root(libc->origin), base_name(path));
        system.runtime_at(beside))
      advise_loader(beside);
    finding.add(remedy::install_own_loader(path));
    return finding;
  }
  if (standard) finding.add(fact::loader_here_is(standard->path, standard->profile.name()));
  if (standard && standard->profile.libc == family) {
    advise_loader(standard->path);
    return finding;
  }
  // An image without any C library is meant for static programs.
  if (!standard) finding.add(remedy::link_statically(program.path));
  finding.add(remedy::install_c_library(family == Libc::Musl, program.binary->machine()));
  if (standard) finding.add(remedy::install_for_machine(program.path, ""));
  return finding;
}

}  // namespace ldwhy
