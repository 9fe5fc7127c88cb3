#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace ldwhy {

enum class Cause : uint8_t {
  Underlinked,
  WrongCopy,
  VersionSkew,
  SearchPath,
  CxxAbi,
  OtherVariant,
  Overlinked,
  DuplicateRuntime,
  NeverDefined,
  NotExported,
  MissingRtti,
  CLinkage,
  Alignment,
  BakedPath,
  NotInstalled,
  RuntimeTooOld,
  StaticTls,
  ExecutableStack,
  DamagedFile,
  WrongArchitecture,
  WrongLibc,
  CpuLevel,
  NoexecMount,
  MissingInterpreter,
  NotLoadable,
  Interposed,
  PythonMismatch,
  HostMismatch,
  LoadOrder,
  OverwrittenFile,
  UndeclaredDependency,
  PlatformTag,
  GpuArchitecture,
  GpuDriver,
  LinkOrder,
  NotPic,
  DuplicateSymbol,
  TargetCompileError,
  ByteOrder,
  CharSignedness,
  TypeWidth,
  X86Only,
  Assumption,
  Requirement,
  Unexplained,
};

struct CauseInfo {
  Cause cause;
  std::string_view name;  // Users' scripts rely on it.
  std::string_view summary;
};

std::span<const CauseInfo> all_causes();
const CauseInfo& info_of(Cause cause);
// Null if no cause has this name.
const CauseInfo* find_cause(std::string_view name);

}  // namespace ldwhy
