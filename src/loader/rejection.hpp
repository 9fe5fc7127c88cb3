#pragma once

#include <cstdint>

namespace ldwhy {

// Why the loader does not take a file.
enum class Rejection : uint8_t {
  None,
  // The search goes on.
  Absent,
  NoPermission,
  OtherClass,
  OtherMachine,
  NewerKernel,
  NotSetuid,
  // The rest of this list of folders is abandoned.
  CannotOpen,
  // The search ends, although a good file may lie further on.
  IsDirectory,
  IsSpecialFile,
  TooShort,
  NotElf,
  OtherByteOrder,
  BadIdentVersion,
  BadOsAbi,
  BadAbiVersion,
  BadPadding,
  BadVersion,
  NotSharedObject,
  BadSegmentEntrySize,
  CutInProgramHeaders,
  ForeignFileTaken,  // musl checks neither class nor machine, and then crashes.
  SegmentAlignment,
  SegmentMisplaced,
  NoSegments,
  FixedAddressProgram,
  NoDynamicSection,
  Truncated,
  Damaged,
  NoexecMount,
  PositionIndependentProgram,
  NotOpenable,
  ExecutableStack,
  TokenInSecureMode,
  NotPe,
};

constexpr bool ends_search(Rejection rejection) { return rejection > Rejection::CannotOpen; }

}  // namespace ldwhy
