#include "diagnose/wording.hpp"

#include <cstring>

#include "support/format.hpp"

namespace ldwhy {
namespace {

std::string_view text_of(Rejection rejection) {
  using enum Rejection;
  switch (rejection) {
    case None: return "is fit to load";
    case Absent: return "does not exist";
    case NoPermission: return "may not be read by this user";
    case OtherClass:
    case OtherMachine:
    case ForeignFileTaken: return "is for another machine";
    case NewerKernel: return "asks for a newer kernel in its ABI note";
    case NotSetuid: return "lacks the setuid bit that a preload into a privileged program needs";
    case CannotOpen: return "cannot be opened";
    case IsDirectory: return "is a folder";
    case IsSpecialFile: return "is a FIFO, socket or device";
    case TooShort: return "is shorter than an ELF header";
    case NotElf: return "is not an ELF file";
    case OtherByteOrder: return "has the other byte order in EI_DATA";
    case BadIdentVersion: return "has a bad EI_VERSION";
    case BadOsAbi: return "names another operating system in EI_OSABI";
    case BadAbiVersion: return "has a bad EI_ABIVERSION";
    case BadPadding: return "has bytes in the padding of e_ident";
    case BadVersion: return "has a bad e_version";
    case NotSharedObject: return "is not a shared library by its e_type";
    case BadSegmentEntrySize: return "has a bad e_phentsize";
    case CutInProgramHeaders: return "ends before the program headers that e_phoff and e_phnum announce";
    case SegmentAlignment: return "is aligned for smaller pages";
    case SegmentMisplaced: return "has a segment that does not fit the page size";
    case NoSegments: return "has no PT_LOAD segment";
    case FixedAddressProgram: return "is a program";
    case NoDynamicSection: return "has no dynamic section";
    case Truncated: return "is truncated";
    case Damaged: return "is damaged";
    case NoexecMount: return "lies on a noexec mount";
    case PositionIndependentProgram: return "is a program";
    case NotOpenable: return "is marked DF_1_NOOPEN";
    case ExecutableStack: return "asks for an executable stack";
    case TokenInSecureMode: return "is named with a $ token";
  }
  return {};
}

}  // namespace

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
  if (foreign && !attempt.binary->machine().empty()) return format("is for {}", attempt.binary->machine());
  if ((foreign || rejection == Damaged) && !attempt.binary->damage().empty())
    return format("is damaged: {}", attempt.binary->damage());
  if (rejection == Damaged) return "is damaged: a segment's p_filesz exceeds its p_memsz";
  return std::string(text_of(rejection));
}

}  // namespace ldwhy
