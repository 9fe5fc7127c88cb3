#include "diagnose/precedence.hpp"

#include <variant>

#include "diagnose/causes/causes.hpp"
#include "diagnose/causes/dll_causes.hpp"
#include "diagnose/toolchain_libraries.hpp"
#include "findings/facts/symbols.hpp"
#include "findings/finding.hpp"
#include "python/package_tool.hpp"

namespace ldwhy {
namespace {

// One that has a finding for each file gives them all at once, the largest first.
using CauseOfOne = Explanation (*)(const Scene&, const Wants&);
using CauseOfSeveral = Findings (*)(const Scene&, const Wants&);
using SymbolCause = std::variant<CauseOfOne, CauseOfSeveral>;

Findings ask(const SymbolCause& cause, const Scene& scene, const Wants& wants) {
  if (const auto* several = std::get_if<CauseOfSeveral>(&cause)) return (*several)(scene, wants);
  Findings findings;
  if (Explanation one = std::get<CauseOfOne>(cause)(scene, wants)) findings.push_back(std::move(*one));
  return findings;
}

// A stronger kind of proof is tried first. Within one kind the cause that explains the most symbols wins, and
// the earlier one wins a tie.
const std::vector<std::vector<SymbolCause>> kSymbolCauses = {
    {wrong_libc, python_mismatch},
    {wrong_copy, cxx_abi, c_linkage, missing_rtti, not_exported_by_intended_provider, objects_left_out,
     underlinked, not_exported},
    {runtime_too_old, version_skew_shown},
    {underlinked_to_absent_library, compiler_runtime_left_off},
    {underlinked_by_chance},
    {beyond_musl},
    {version_skew_inferred},
    {never_defined},
    {missing_rtti_by_name, cxx_abi_by_name, version_skew_by_name},
};

// An import of a Windows file names its library, so that is either the wrong copy or another release.
const std::vector<std::vector<SymbolCause>> kDllSymbolCauses = {
    {python_mismatch}, {wrong_copy}, {version_skew_of_dll}};

Findings best_explanation(const Scene& scene, const Wants& wants) {
  for (const auto& kind : scene.is_on_windows && !scene.is_from_log ? kDllSymbolCauses : kSymbolCauses) {
    Findings best;
    for (const SymbolCause& cause : kind) {
      Findings next = ask(cause, scene, wants);
      if (!next.empty() && (best.empty() || next[0].symbols.size() > best[0].symbols.size()))
        best = std::move(next);
      if (!best.empty() && best[0].symbols.size() == wants.size()) break;
    }
    if (!best.empty()) return best;
  }
  return {unexplained(scene, wants)};
}

// A file that was built for another release lacks symbols for many reasons at once, and needs one rebuild.
bool follows_from(const Scene& scene, const Finding& skew, const Finding& other) {
  if (other.cause == Cause::Unexplained) return true;
  if (other.providers.empty() ||
      !has(std::array{Cause::VersionSkew, Cause::CxxAbi, Cause::NotExported}, other.cause))
    return false;
  const Owner package = scene.owner(skew.providers[0]);
  return other.providers[0] == skew.providers[0] || (package && package == scene.owner(other.providers[0]));
}

void fold_into_skew(const Scene& scene, Findings& findings) {
  const auto first = std::ranges::find_if(findings, [](const Finding& finding) {
    return (finding.cause == Cause::VersionSkew || finding.cause == Cause::CxxAbi) &&
           finding.confidence == Confidence::Proven;
  });
  if (first == findings.end()) return;
  std::rotate(findings.begin(), first, first + 1);
  for (size_t i = findings.size() - 1; i > 0; --i) {
    Finding& other = findings[i];
    if (!follows_from(scene, findings[0], other) ||
        (other.cause == Cause::Unexplained && findings[0].cause == Cause::CxxAbi))
      continue;
    if (other.cause == Cause::VersionSkew && other.confidence == Confidence::Proven &&
        findings[0].cause == Cause::CxxAbi)
      std::swap(findings[0], other);
    absorb(findings[0], other);
    if (other.cause != Cause::Unexplained) append(findings[0].evidence, other.evidence);
    findings.erase(findings.begin() + static_cast<ptrdiff_t>(i));
  }
}

}  // namespace

Findings explain_symbols(const Scene& scene, Wants wants) {
  Findings findings;
  while (!wants.empty()) {
    const size_t first = findings.size();
    std::ranges::move(best_explanation(scene, wants), std::back_inserter(findings));
    NameSet explained;
    for (Finding& finding : std::span(findings).subspan(first)) {
      finding.lacking = Lacking::Symbols;
      for (const SymbolName& symbol : finding.symbols) explained.insert(symbol.name);
    }
    std::erase_if(wants, [&](const Want& want) { return explained.contains(want.name()); });
  }
  fold_into_skew(scene, findings);
  for (Finding& finding : findings) blame_overwritten_file(scene, finding);
  return findings;
}

Finding explain_versions(const Scene& scene, const MissingVersions& missing) {
  Explanation finding = wrong_copy_of_versions(scene, missing);
  if (!finding) finding = runtime_without_versions(scene, missing);
  if (!finding) finding = version_skew_of_versions(scene, missing);
  finding->lacking = Lacking::Version;
  finding->missing = missing.versions.back();
  finding->versions.assign(missing.versions.begin(), missing.versions.end());
  blame_overwritten_file(scene, *finding);
  return std::move(*finding);
}

Finding explain_library(const Scene& scene, const MissingLibrary& missing, const Sources& copies) {
  Explanation finding = library_of_other_libc(scene, missing);
  if (!finding && missing.refused && copies.empty())
    return explain_refusal(scene, *missing.refused, missing.is_dependency);
  if (!finding) finding = lost_from_package(scene, missing);
  if (!finding) finding = baked_path(scene, missing, copies);
  if (!finding && !copies.empty()) finding = search_path(scene, missing, copies);
  if (!finding) finding = library_of_other_python(scene, missing);
  if (!finding) finding = scene.unused(missing);
  const bool is_nowhere = !finding;
  if (!finding && !(scene.is_on_windows && must_be_installed(scene, missing)))
    finding = other_variant(scene, missing);
  if (!finding) finding = (scene.is_on_windows ? dll_not_installed : not_installed)(scene, missing);
  if (is_nowhere && !missing.is_preload) advise_getting_toolchain(scene, missing.name, *finding);
  finding->lacking = Lacking::Library;
  finding->missing = missing.name;
  return std::move(*finding);
}

Finding explain_refusal(const Scene& scene, const Attempt& file, bool is_dependency) {
  Explanation finding;
  if (scene.is_on_windows) finding = refused_dll(scene, file);
  for (const auto cause :
       {wrong_architecture, alignment, not_loadable, noexec_mount, executable_stack, kernel_too_old}) {
    if (!finding) finding = cause(scene, file);
  }
  if (!finding) finding = damaged_file(scene, file);
  if (finding->root.empty()) finding->root = scene.root(file.path);
  const Finding of_user = scene.finding(finding->cause, {}, {});
  finding->object = scene.is_link && !scene.is_from_log ? of_user.object : scene.shown(file.path).path;
  if (is_dependency) finding->chain = of_user.chain;
  if (!scene.is_link && !scene.is_from_log) finding->chain.push_back(finding->object);
  return std::move(*finding);
}

void put_installing_first(Finding& finding, const Remedy& otherwise) {
  const auto rest = std::ranges::stable_partition(
      finding.remedies, [](const Remedy& remedy) { return remedy.kind() < RemedyKind::Investigate; });
  if (rest.begin() == finding.remedies.begin()) finding.remedies.insert(rest.begin(), otherwise);
}

void address_reader(const Inquiry& inquiry, Finding& finding, bool is_installed) {
  if (finding.severity == Severity::Note || finding.object.empty()) return;
  finding.package = inquiry.owner(inquiry.files.from_user_path(finding.object));
  // Whoever asks to load a linker script or an archive is at fault, and not its package.
  if (is_installed && finding.cause != Cause::NotLoadable && finding.severity == Severity::Error &&
      finding.package && !finding.remedies.empty() && finding.remedies[0].kind() > RemedyKind::Investigate)
    put_installing_first(finding,
                         remedy::try_other_release(finding.package)
                             .run(PackageTool(inquiry.inventory.system, *finding.package).upgrade()));
}

}  // namespace ldwhy
