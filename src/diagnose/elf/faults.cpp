#include "diagnose/elf/faults.hpp"

#include "diagnose/causes/causes.hpp"
#include "diagnose/elf/edit_advice.hpp"
#include "diagnose/elf/elf_scene.hpp"
#include "findings/facts/files.hpp"
#include "findings/facts/symbols.hpp"
#include "loader/elf/elf_process.hpp"

namespace ldwhy {
namespace {

using enum FaultKind;

Finding cpu_level(const LoadInquiry& inquiry, const Fault& fault) {
  const std::string needed = x86_level_name(static_cast<int>(fault.number));
  const std::string present = x86_level_name(as_elf(inquiry.process).runtime->processor.x86_level);
  const bool is_c_library = fault.object->binary == inquiry.process.loader;
  const File file = inquiry.describe(fault.object->path);
  Finding finding = inquiry.finding(Cause::CpuLevel, *fault.object,
                                    fact::needs_processor(is_c_library ? "" : file.path, needed, present));
  finding.add(fact::states_level(file, is_c_library));
  finding.remedies = {
      is_c_library ? remedy::use_baseline_build(present) : remedy::rebuild_for_level(file, present, needed),
      remedy::use_newer_processor()};
  return finding;
}

Finding now_protected(const LoadInquiry& inquiry, const Fault& fault) {
  Finding finding =
      version_skew(ElfScene(inquiry, *fault.object, false), source_of(*fault.other), {{fault.symbol}});
  finding.cause = Cause::VersionSkew;
  const File library = inquiry.describe(fault.other->path);
  finding.add(fact::is_now_protected(fault.object->path, fault.symbol.text, library));
  finding.remedies.insert(finding.remedies.begin(), remedy::rebuild_with(fault.object->path, "-fPIC"));
  return finding;
}

}  // namespace

std::unique_ptr<LoadScene> scene_under_ld_so(const LoadInquiry& inquiry, const LoadedObject& user,
                                             bool looks_around) {
  return std::make_unique<ElfScene>(inquiry, user, looks_around);
}

Finding explain_elf_fault(const LoadInquiry& inquiry, const Fault& fault) {
  const std::string& path = fault.object->path;
  const auto report = [&](Cause cause, Fact message, Fact evidence, Remedies remedies) {
    Finding finding = inquiry.finding(cause, *fault.object, std::move(message));
    finding.add(std::move(evidence));
    finding.remedies = std::move(remedies);
    return finding;
  };
  switch (fault.kind) {
    case MissingInterpreter:
    case UnknownInterpreter: return missing_interpreter(inquiry, fault);
    case StaticTls: return static_tls(inquiry, fault);
    case CpuLevel: return cpu_level(inquiry, fault);
    case CopyOfOtherSize: return copy_of_other_size(inquiry, fault);
    case ProtectedSymbol: return now_protected(inquiry, fault);
    case NotExecutable:
      return report(Cause::NotLoadable, fact::is_not_executable(path), {},
                    {remedy::make_executable().run("chmod +x " + inquiry.quoted(path))});
    case FilterRing:
      return report(Cause::NotLoadable, fact::filters_form_ring(path, fault.other->path), {},
                    {remedy::drop_filter(fault.other->path)});
    case RelrIgnored:
      return report(Cause::RuntimeTooOld, fact::packs_relocations(path, inquiry.process.loader_name()),
                    fact::pointers_stay_wrong(fault.number),
                    {remedy::link_with(path, "-Wl,-z,nopack-relative-relocs"),
                     remedy::run_on(inquiry.process.is_musl() ? "musl 1.2.4" : "glibc 2.36")});
    case RelrWithoutMarker:
      return report(Cause::NotLoadable, fact::packs_relocations(path, ""), {},
                    {remedy::announce_packing(path)});
    case UnknownRelocation:
      if (image_of(*fault.object).architecture->classify(static_cast<uint32_t>(fault.number)) ==
          RelocationKind::Resolver)
        return report(Cause::WrongLibc, fact::uses_ifunc(path), {}, {remedy::rebuild_without_ifunc(path)});
      return report(Cause::DamagedFile, fact::has_unknown_relocation(path, fault.number), {},
                    {replacement_of(inquiry, path), remedy::rebuild_with(path, "-fPIC")});
    case VersionedLibraryNotLoaded: {
      const auto& [version, library, is_weak] = fault.stated_version;
      Finding finding = report(Cause::DamagedFile, fact::needs_unloaded_versions(path, library),
                               fact::version_has_no_dependency(version), {});
      offer_edits(inquiry, finding, {{Edit::Kind::AddNeeded, path, std::string(library)}});
      finding.add(replacement_of(inquiry, path));
      return finding;
    }
    default:
      return report(Cause::DamagedFile,
                    fact::refused(path, fact::rejection(Rejection::Damaged, fault.detail)), {},
                    {replacement_of(inquiry, path)});
  }
}

}  // namespace ldwhy
