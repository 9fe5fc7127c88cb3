#include "diagnose/wording.hpp"

#include <cerrno>
#include <cstring>

#include "support/format.hpp"
#include "support/paths.hpp"

namespace ldwhy {
namespace {

struct RejectionText {
  std::string_view ours;
  std::string_view glibc{};
};

RejectionText text_of(Rejection rejection) {
  using enum Rejection;
  switch (rejection) {
    case None: return {"is fit to load"};
    case Absent: return {"does not exist"};
    case NoPermission: return {"may not be read by this user"};
    case OtherClass:
    case OtherMachine:
    case ForeignFileTaken: return {"is for another machine"};
    case NewerKernel: return {"asks for a newer kernel in its ABI note"};
    case NotSetuid: return {"lacks the setuid bit that a preload into a privileged program needs"};
    case CannotOpen: return {"cannot be opened"};
    case IsDirectory: return {"is a folder", "cannot read file data: Is a directory"};
    case IsSpecialFile: return {"is a FIFO, socket or device"};
    case TooShort: return {"is shorter than an ELF header", "file too short"};
    case NotElf: return {"is not an ELF file", "invalid ELF header"};
    case OtherByteOrder: return {"has the other byte order in EI_DATA"};
    case BadIdentVersion:
      return {"has a bad EI_VERSION", "ELF file version ident does not match current one"};
    case BadOsAbi: return {"names another operating system in EI_OSABI", "ELF file OS ABI invalid"};
    case BadAbiVersion: return {"has a bad EI_ABIVERSION", "ELF file ABI version invalid"};
    case BadPadding: return {"has bytes in the padding of e_ident", "nonzero padding in e_ident"};
    case BadVersion: return {"has a bad e_version", "ELF file version does not match current one"};
    case NotSharedObject:
      return {"is not a shared library by its e_type", "only ET_DYN and ET_EXEC can be loaded"};
    case BadSegmentEntrySize: return {"has a bad e_phentsize", "ELF file's phentsize not the expected size"};
    case CutInProgramHeaders:
      return {"ends before the program headers that e_phoff and e_phnum announce", "cannot read file data"};
    case SegmentAlignment:
      return {"is aligned for smaller pages", "ELF load command alignment not page-aligned"};
    case SegmentMisplaced:
      return {"has a segment that does not fit the page size",
              "ELF load command address/offset not page-aligned"};
    case NoSegments: return {"has no PT_LOAD segment", "object file has no loadable segments"};
    case FixedAddressProgram: return {"is a program", "cannot dynamically load executable"};
    case NoDynamicSection: return {"has no dynamic section", "object file has no dynamic section"};
    case Truncated: return {"is truncated"};
    case Damaged: return {"is damaged"};
    case NoexecMount: return {"lies on a noexec mount", "failed to map segment from shared object"};
    case PositionIndependentProgram:
      return {"is a program", "cannot dynamically load position-independent executable"};
    case NotOpenable: return {"is marked DF_1_NOOPEN", "shared object cannot be dlopen()ed"};
    case ExecutableStack:
      return {"asks for an executable stack",
              "cannot enable executable stack as shared object requires: Invalid argument"};
    case TokenInSecureMode: return {"is named with a $ token", "DST not allowed in SUID/SGID programs"};
  }
  return {};
}

std::string glibc_reason(const Attempt& fatal, const Runtime& runtime) {
  if (fatal.rejection == Rejection::OtherByteOrder) {
    return format("ELF file data encoding not {}-endian",
                  runtime.architecture.order == std::endian::big ? "big" : "little");
  }
  if (fatal.rejection == Rejection::Truncated && runtime.profile.reports_truncation)
    return "ELF load command past end of file";
  if (fatal.rejection == Rejection::SegmentMisplaced && runtime.profile.checks_segment_alignment_field) {
    return "ELF load command address/offset not properly aligned";
  }
  return std::string(text_of(fatal.rejection).glibc);
}

std::string library_error(const Process& process, const Request& request) {
  const FileTree& files = process.system.files;
  const std::string name = has_slash(request.name) ? files.shown(request.name) : request.name;
  const Attempt* fatal = request.fatal_attempt();
  if (process.profile().is_musl()) {
    if (fatal &&
        (fatal->rejection == Rejection::ForeignFileTaken || fatal->rejection == Rejection::Truncated))
      return "";
    const std::string by = request.kind == Request::Kind::Open
                               ? ""
                               : format(" (needed by {})", path_of(process, *request.requester));
    return format("Error loading shared library {}: {}{}", name, std::strerror(fatal ? ENOEXEC : ENOENT), by);
  }
  if (fatal) {
    const std::string reason = glibc_reason(*fatal, *process.runtime);
    const std::string file = fatal->rejection < Rejection::SegmentAlignment ? files.shown(fatal->path) : name;
    return reason.empty() ? "" : format("{}: {}", file, reason);
  }
  int error = ENOENT;
  for (const Attempt& attempt : request.rejected) {
    if (attempt.rejection == Rejection::OtherClass) {
      return format("{}: wrong ELF class: ELFCLASS{}", name, process.runtime->architecture.wide ? 32 : 64);
    }
    if (attempt.rule == Rule::Path && attempt.error) error = attempt.error;
  }
  return format("{}: cannot open shared object file: {}", name, std::strerror(error));
}

}  // namespace

std::string path_of(const Process& process, const LoadedObject& object) {
  return object.path.empty() ? name_of(object) : process.system.files.shown(object.path);
}

std::string name_of(const LoadedObject& object) {
  return object.path.empty() ? "the host program" : std::string(base_name(object.path));
}

std::string describe_rule(Rule rule, const LoadedObject* owner) {
  switch (rule) {
    case Rule::None: return "no rule";
    case Rule::AlreadyLoaded: return "a name that is already loaded";
    case Rule::BuiltIntoMusl: return "a name that is built into musl";
    case Rule::Path: return "its path";
    case Rule::Rpath: return format("the RPATH of {}", name_of(*owner));
    case Rule::LibraryPath: return "LD_LIBRARY_PATH";
    case Rule::Runpath: return format("the RUNPATH of {}", name_of(*owner));
    case Rule::Cache: return "ld.so.cache";
    case Rule::DefaultDirectory: return "a default folder";
    case Rule::Substitute: return "an earlier load that is assumed";
  }
  return "";
}

std::string describe_rejection(const Attempt& attempt) {
  using enum Rejection;
  const Rejection rejection = attempt.rejection;
  if (rejection == CannotOpen) return format("cannot be opened ({})", std::strerror(attempt.error));
  const bool foreign = rejection == OtherClass || rejection == OtherMachine || rejection == ForeignFileTaken;
  if (foreign && attempt.image->header) return format("is for {}", machine_name(*attempt.image->header));
  if ((foreign || rejection == Damaged) && !attempt.image->damage.empty())
    return format("is damaged: {}", attempt.image->damage);
  if (rejection == Damaged) return "is damaged: a segment's p_filesz exceeds its p_memsz";
  return std::string(text_of(rejection).ours);
}

std::string loader_error(const Process& process, const Fault& fault) {
  if (!process.runtime) return "";
  const bool musl = process.profile().is_musl();
  const std::string object = path_of(process, *fault.object);
  const std::string other = fault.other ? path_of(process, *fault.other) : "";
  const std::string_view symbol = fault.symbol ? fault.object->dynamic().symbols.name_at(fault.symbol) : "";
  const std::string_view version = fault.version ? fault.version->name : "";
  using enum FaultKind;
  switch (fault.kind) {
    case Library: return library_error(process, *fault.request);
    case MissingVersion:
      return format("{}: {}version `{}' not found (required by {})", other,
                    fault.version->weak ? "weak " : "", version, object);
    case LibraryWithoutVersions:
      return format("{}: no version information available (required by {})", other, object);
    case VersionedLibraryNotLoaded:
      return "Inconsistency detected by ld.so: dl-version.c: Assertion `needed != NULL' failed!";
    case MissingSymbol:
      if (musl) return format("Error relocating {}: {}: symbol not found", object, symbol);
      return format("{}: undefined symbol: {}{}{}", object, symbol, version.empty() ? "" : ", version ",
                    version);
    case SymbolNotInNamedLibrary:
      return format("{}: symbol {}, version {} not defined in file {} with link time reference", object,
                    symbol, version, fault.version->file);
    case SymbolInUnversionedLibrary:
      return "Inconsistency detected by ld.so: dl-lookup.c: check_match: Assertion failed!";
    case CopyLargerThanSlot:
      return format("Symbol `{}' has different size in shared object, consider re-linking", symbol);
    case ProtectedSymbol:
      return fault.effect == Effect::Fatal
                 ? format("{}: error due to GNU_PROPERTY_1_NEEDED_INDIRECT_EXTERN_ACCESS", other)
                 : "";
    case UnknownRelocation:
      if (musl) return format("Error relocating {}: unsupported relocation type {}", object, fault.number);
      return format("{}: unexpected {}reloc type {:#04x}", object, fault.detail == "PLT" ? "PLT " : "",
                    fault.number);
    case RelrWithoutMarker: return format("{}: DT_RELR without GLIBC_ABI_DT_RELR dependency", object);
    case StaticTls:
      if (musl)
        return format("Error relocating {}: {}: initial-exec TLS resolves to dynamic definition in {}",
                      object, symbol, other);
      return format("{}: cannot allocate memory in static TLS block", other);
    case CpuLevel: return format("{}: CPU ISA level is lower than required", object);
    default: return "";
  }
}

}  // namespace ldwhy
