#include "diagnose/elf/stores.hpp"

#include <utility>

#include "diagnose/elf/trial/proposal.hpp"
#include "findings/facts/files.hpp"
#include "findings/facts/libraries.hpp"
#include "findings/facts/stores.hpp"
#include "knowledge/library_names.hpp"
#include "loader/elf/elf_process.hpp"
#include "loader/elf/store.hpp"
#include "support/paths.hpp"

namespace ldwhy {
namespace {

bool is_of_guix(std::string_view path) { return path.starts_with("/gnu/"); }

bool is_lost(const LoadInquiry& inquiry, std::string_view path) {
  const std::string package(store_package_of(path));
  return !package.empty() && !inquiry.files.exists(package);
}

// Another distribution built it, for another C library.
bool is_outside_of_store(const SoughtLibrary& library) {
  return matches_any_glob("/lib* /usr/lib*", library.path);
}

}  // namespace

Explanation foreign_program_on_store_system(const LoadInquiry& inquiry, const Fault& fault) {
  const LoadedObject& program = *fault.object;
  const std::string& path = fault.detail;
  const ElfSystem& system = elf_of(inquiry.inventory.system);
  const Image* there = system.images.open(path).or_empty();
  const bool is_stub = there && is_stub_loader(*there);
  const bool forwards = there && is_nix_ld(*there);
  const Runtime* runtime = as_elf(inquiry.process).runtime;
  const bool has_loader = runtime && !store_package_of(runtime->path).empty();
  if (!is_stub && !forwards && (there || !has_loader || !store_package_of(path).empty())) return std::nullopt;

  Finding finding =
      inquiry.finding(Cause::MissingInterpreter, program, fact::lacks_loader(program.path, path));
  finding.missing = finding.root = path;
  if (forwards) {
    const Forwarding forwarding =
        forwarding_of_nix_ld(inquiry.inventory.system.settings.variables, *image_of(program).architecture);
    finding.message = fact::nix_ld_lacks_loader(program.path, forwarding.loader);
    finding.add(has_loader ? remedy::set_nix_ld().run("NIX_LD=" + shell_quoted(runtime->path))
                           : remedy::enable_nix_ld());
    return finding;
  }
  const bool is_guix = has_loader && is_of_guix(runtime->path);
  if (is_stub) {
    finding.message = fact::meets_stub_loader(program.path, path);
  } else {
    finding.add(fact::seems_absent(program.path));
  }
  finding.add(fact::system_has_only_store(is_guix));
  if (is_guix) {
    finding.add(remedy::emulate_fhs().run("guix shell --container --emulate-fhs"));
  } else if (is_stub || inquiry.files.exists("/etc/NIXOS")) {
    finding.add(remedy::enable_nix_ld());
  }
  if (has_loader) offer_patchelf(inquiry, finding, program.path, "--set-interpreter", runtime->path);
  if (!is_guix) finding.add(remedy::package_with_hook(program.path));
  return finding;
}

void offer_lost_store_package(const LoadInquiry& inquiry, Finding& finding, std::string_view path) {
  if (!is_lost(inquiry, path)) return;
  const std::string_view package = store_package_of(path);
  const bool is_guix = is_of_guix(package);
  finding.add(fact::store_lacks(package));
  finding.add(remedy::restore_store_package(is_guix).run((is_guix ? "guix build " : "nix-store --realise ") +
                                                         shell_quoted(package)));
}

void advise_under_store_loader(const LoadInquiry& inquiry, Finding& finding, const Request& request) {
  const ElfProcess& process = as_elf(inquiry.process);
  const std::string loader = inquiry.root(process.runtime->path);
  const bool is_absent = finding.cause == Cause::NotInstalled || finding.cause == Cause::OtherVariant;
  if (store_package_of(loader).empty() || request.kind == Request::Kind::Preload || has_slash(request.name) ||
      !(is_absent || std::ranges::any_of(finding.sought, is_outside_of_store)))
    return;
  const bool is_guix = is_of_guix(loader);
  finding.add(fact::store_loader_looks_nowhere(inquiry.shown(loader), is_guix));
  if (is_gpu_driver(request.name)) return;  // It must be the host's.

  Remedies others = std::exchange(finding.remedies, {});
  // The loader would not see what another distribution installs.
  std::erase_if(others, [](const Remedy& other) {
    return other.advice.is(remedy::install_libraries) || other.advice.is(remedy::find_package) ||
           other.advice.is(remedy::install_unknown_package);
  });
  for (const PathEntry& entry : request.requester->run_path) {
    if (finding.remedies.empty()) offer_lost_store_package(inquiry, finding, entry.folder);
  }
  const Remedy cure = process.forwarded_library_path
                          ? remedy::add_to_nix_ld()
                          : remedy::take_from_store(request.name, request.requester->path, is_guix);
  finding.add(cure.run(is_guix
                           ? "guix locate " + shell_quoted(request.name)
                           : "nix-locate --at-root --whole-name " + shell_quoted("/lib/" + request.name)));
  append(finding.remedies, others);
}

}  // namespace ldwhy
