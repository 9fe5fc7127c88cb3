#include "diagnose/causes/causes.hpp"
#include "diagnose/wording.hpp"
#include "knowledge/library_names.hpp"
#include "knowledge/releases.hpp"
#include "support/format.hpp"
#include "support/text.hpp"
#include "symbols/cxx_names.hpp"

namespace ldwhy {
namespace {

void add_fixes(const Inquiry& inquiry, const MissingVersions& missing, std::string_view newest,
               Finding& finding) {
  const std::string_view wanted = missing.versions.back()->name;
  const std::string release = release_that_introduced(wanted);
  const std::string available = newest.empty() ? "" : release_that_introduced(newest);
  const std::string product = inquiry.product(missing.user);
  if (is_part_of_c_library(missing.library.path) || is_part_of_c_library(missing.versions.back()->file)) {
    const std::string systems = distributions_with(wanted);
    finding.fixes = {{format("install a build of {} for {} or older, or build it on such a system", product,
                             inquiry.process.loader_name())},
                     {format("use a system or container with {}{}; glibc cannot be swapped on its own",
                             release.empty() ? "a newer glibc" : release + " or later",
                             systems.empty() ? "" : format(" (from {})", systems))}};
    return;
  }
  const auto package = inquiry.owner(missing.library.path);
  const std::string from = release.empty() ? "the compiler that built it" : release + " or later";
  if (package && package->manager != Package::Manager::Dpkg) {
    finding.fixes.push_back(
        {format("upgrade {} to that of {}", package->name, from), package->upgrade_command()});
  } else {
    finding.fixes.push_back({format("install the {} of {}{}", name_of(missing.library), from,
                                    package ? format(" (package {})", package->name) : "")});
  }
  finding.fixes.push_back({format("rebuild {} with {}", product,
                                  available.empty() ? "this system's compiler" : available + " or older")});
}

}  // namespace

Explanation runtime_too_old(const Inquiry& inquiry, const MissingVersions& missing) {
  const Version& wanted = *missing.versions.back();
  const std::string_view newest = newest_in_series(missing.library.binary->versions(), wanted.name);
  const bool is_newer =
      compare_naturally(wanted.name, newest) > 0 && !dynamic_of(missing.library).versions.defined().empty();
  if (!is_toolchain_runtime(wanted.file) || !is_newer) return std::nullopt;

  Finding finding = inquiry.finding(
      Cause::RuntimeTooOld, missing.user,
      format("{} needs a newer {}: one with {}", name_of(missing.user), wanted.file, wanted.name));
  finding.root = format("{} {}", inquiry.root(missing.library.path), wanted.name);
  const std::string release = release_that_introduced(wanted.name);
  finding.evidence.push_back(
      format("{} {}{}.", inquiry.describe(missing.library.path),
             newest.empty() ? "lacks it" : format("goes up to {}", newest),
             release.empty() ? "" : format("; {} came with {}", wanted.name, release)));
  for (const Version* version : missing.versions) {
    std::vector<std::string> askers;
    for (const OpenSymbol& symbol : missing.symbols) {
      if (symbol.wanted.version == version) askers.push_back(qualified_name(symbol.name()));
    }
    if (!askers.empty())
      finding.evidence.push_back(format("{} is asked for by {}.", version->name, list_of(askers)));
  }
  add_fixes(inquiry, missing, newest, finding);
  return finding;
}

Explanation kernel_too_old(const Inquiry& inquiry, const Attempt& file) {
  if (file.rejection != Rejection::NewerKernel || image_of(file).notes.for_another_system)
    return std::nullopt;
  const auto spelled = [](uint32_t version) {
    return format("{}.{}.{}", version >> 16, version >> 8 & 0xff, version & 0xff);
  };
  const std::string needed = spelled(image_of(file).notes.oldest_kernel);
  return Finding{.cause = Cause::RuntimeTooOld,
                 .message = format("{} asks for Linux {}, so the loader passes it over",
                                   inquiry.files.shown(file.path), needed),
                 .evidence = {format("That is in its ABI note, and the kernel is taken to be {}.",
                                     spelled(as_elf(inquiry.process).runtime->kernel))},
                 .fixes = {{format("run it on Linux {} or later", needed)},
                           {"if it does not really need that, remove the note",
                            "strip --remove-section=.note.ABI-tag " + inquiry.quoted(file.path)}}};
}

Finding unsupported_relocations(const Inquiry& inquiry, const Fault& fault) {
  const std::string name = name_of(*fault.object);
  const LoaderProfile& profile = as_elf(inquiry.process).profile();
  if (fault.kind == FaultKind::RelrIgnored) {
    Finding finding =
        inquiry.finding(Cause::RuntimeTooOld, *fault.object,
                        format("{} has packed relocations, which {} ignores", name, profile.name()));
    finding.evidence.push_back(
        format("Its DT_RELR table adjusts {}, which would stay wrong and crash the program.",
               count_of(fault.number, "pointer")));
    finding.fixes = {{format("link {} with -Wl,-z,nopack-relative-relocs", name)},
                     {format("run it on {} or later", profile.is_musl() ? "musl 1.2.4" : "glibc 2.36")}};
    return finding;
  }
  if (fault.kind == FaultKind::RelrWithoutMarker) {
    Finding finding =
        inquiry.finding(Cause::NotLoadable, *fault.object,
                        format("{} has packed relocations without the version that announces them", name));
    finding.evidence.emplace_back("glibc requires a need of GLIBC_ABI_DT_RELR beside DT_RELR.");
    finding.fixes = {
        {format("link {} with -z pack-relative-relocs instead of --pack-dyn-relocs=relr", name)}};
    return finding;
  }
  const bool is_resolver =
      image_of(*fault.object).architecture->classify(static_cast<uint32_t>(fault.number)) ==
      RelocationKind::Resolver;
  Finding finding = inquiry.finding(
      is_resolver ? Cause::WrongLibc : Cause::DamagedFile, *fault.object,
      is_resolver
          ? format("{} uses IFUNC, which glibc has and musl does not", name)
          : format("{} has a relocation of type {}, which the loader does not know", name, fault.number));
  finding.fixes = {{is_resolver ? format("rebuild {} for musl, without ifunc or target_clones", name)
                                : format("reinstall {}, or recompile it with -fPIC and link it again",
                                         inquiry.product(*fault.object))}};
  return finding;
}

void audit_requirements(const Inquiry& inquiry, std::vector<Finding>& findings) {
  const LoadedObject& target = *inquiry.process.target;
  std::map<std::string_view, const Version*> highest;
  for (const Version& version : dynamic_of(target).versions.needed()) {
    const std::string_view series =
        version.name == "GLIBC_ABI_DT_RELR" ? version.name : version_series(version.name);
    if (version.weak || series.empty() || !is_toolchain_runtime(version.file)) continue;
    const Version*& kept = highest[series];
    if (!kept || compare_naturally(version.name, kept->name) > 0) kept = &version;
  }
  if (highest.empty()) return;
  Finding finding = inquiry.finding(Cause::Requirement, target, "");
  finding.severity = Severity::Note;
  std::vector<std::string> needs;
  for (const auto& [series, version] : highest) {
    const std::string release = release_that_introduced(version->name);
    needs.push_back(release.empty() ? std::string(version->name) : format("{} ({})", version->name, release));
    std::vector<std::string> askers;
    for (const Binding& binding : as_elf(inquiry.process).bindings) {
      const Version* asked =
          binding.user == &target ? dynamic_of(target).versions.of_symbol(binding.reference.symbol) : nullptr;
      if (asked && asked->name == version->name)
        add_once(askers, qualified_name(dynamic_of(target).symbols.name_at(binding.reference.symbol)));
    }
    if (!askers.empty())
      finding.evidence.push_back(format("{} is asked for by {}.", version->name, list_of(askers)));
  }
  finding.message = format("{} needs at least {}", name_of(target), list_of(needs, needs.size()));
  findings.push_back(std::move(finding));
}

}  // namespace ldwhy
