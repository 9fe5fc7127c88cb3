#include "report/sentence.hpp"

namespace ldwhy {

std::string_view words(Rejection rejection) {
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
    case TooShort: return "is truncated: it is shorter than an ELF header";
    case NotPe: return "is not a Windows program or DLL";
    case NotElf: return "is not an ELF file";
    case OtherByteOrder: return "has the other byte order in EI_DATA";
    case BadIdentVersion: return "has a bad EI_VERSION";
    case BadOsAbi: return "names another operating system in EI_OSABI";
    case BadAbiVersion: return "has a bad EI_ABIVERSION";
    case BadPadding: return "has bytes in the padding of e_ident";
    case BadVersion: return "has a bad e_version";
    case NotSharedObject: return "is not a shared library by its e_type";
    case BadSegmentEntrySize: return "has a bad e_phentsize";
    case CutInProgramHeaders:
      return "is truncated or corrupt: it ends before the program headers that e_phoff and e_phnum announce";
    case SegmentAlignment: return "is aligned for smaller pages";
    case SegmentMisplaced: return "has a segment that does not fit the page size";
    case NoSegments: return "has no PT_LOAD segment";
    case FixedAddressProgram:
    case PositionIndependentProgram: return "is a program, not a library";
    case NoDynamicSection: return "has no dynamic section";
    case Truncated: return "is truncated";
    case Damaged: return "is damaged";
    case NoexecMount: return "lies on a file system that is mounted noexec";
    case NotOpenable: return "is marked DF_1_NOOPEN, which forbids dlopen";
    case ExecutableStack: return "asks for an executable stack";
    case TokenInSecureMode: return "is named with a $ token, which a privileged program may not use";
  }
  return "";
}

}  // namespace ldwhy
