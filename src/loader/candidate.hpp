#pragma once

#include "loader/system.hpp"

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
};

constexpr bool ends_search(Rejection rejection) { return rejection > Rejection::CannotOpen; }

Rejection rejection_for_errno(int error);
// The checks of the header, which come before the file is compared with those already loaded.
Rejection vet_header(const Image& file, const Runtime& runtime);
// The checks of mapping a library.
Rejection vet_mapping(const Image& file, const Runtime& runtime);
// What the kernel requires of a program.
Rejection vet_program(const Image& file, uint64_t page_size);

}  // namespace ldwhy
