#include <cerrno>
#include <cstring>

#include "loader/elf/elf_process.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"

namespace ldwhy {
namespace {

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
  using enum Rejection;
  switch (fatal.rejection) {
    case IsDirectory: return "cannot read file data: Is a directory";
    case TooShort: return "file too short";
    case NotElf: return "invalid ELF header";
    case BadIdentVersion: return "ELF file version ident does not match current one";
    case BadOsAbi: return "ELF file OS ABI invalid";
    case BadAbiVersion: return "ELF file ABI version invalid";
    case BadPadding: return "nonzero padding in e_ident";
    case BadVersion: return "ELF file version does not match current one";
    case NotSharedObject: return "only ET_DYN and ET_EXEC can be loaded";
    case BadSegmentEntrySize: return "ELF file's phentsize not the expected size";
    case CutInProgramHeaders: return "cannot read file data";
    case SegmentAlignment: return "ELF load command alignment not page-aligned";
    case SegmentMisplaced: return "ELF load command address/offset not page-aligned";
    case NoSegments: return "object file has no loadable segments";
    case FixedAddressProgram: return "cannot dynamically load executable";
    case NoDynamicSection: return "object file has no dynamic section";
    case NoexecMount: return "failed to map segment from shared object";
    case PositionIndependentProgram: return "cannot dynamically load position-independent executable";
    case NotOpenable: return "shared object cannot be dlopen()ed";
    case ExecutableStack: return "cannot enable executable stack as shared object requires: Invalid argument";
    case TokenInSecureMode: return "DST not allowed in SUID/SGID programs";
    default: return "";
  }
}

std::string library_error(const ElfProcess& process, const Request& request) {
  const FileTree& files = process.system.files;
  const std::string name = has_slash(request.name) ? files.shown(request.name) : request.name;
  const Attempt* fatal = request.fatal_attempt();
  if (process.is_musl()) {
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

std::string ElfProcess::error_line(const Fault& fault) const {
  if (!runtime) return "";
  const bool musl = is_musl();
  const std::string object = path_of(*this, *fault.object);
  const std::string other = fault.other ? path_of(*this, *fault.other) : "";
  const std::string_view symbol = fault.symbol.text;
  const std::string_view version = fault.asked_version;
  using enum FaultKind;
  switch (fault.kind) {
    case Library: return library_error(*this, *fault.request);
    case MissingVersion:
      return format("{}: {}version `{}' not found (required by {})", other,
                    fault.stated_version.is_weak ? "weak " : "", version, object);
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
                    symbol, version, fault.stated_version.library);
    case SymbolInUnversionedLibrary:
      return "Inconsistency detected by ld.so: dl-lookup.c: check_match: Assertion failed!";
    case CopyOfOtherSize:
      if (musl || fault.number < dynamic_of(*fault.object).symbols.at(fault.symbol_index).size) return "";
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
