#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace ldwhy {

enum class Complaint : uint8_t {
  // From a loader or the kernel.
  UndefinedSymbol,
  UndefinedUnderMusl,
  MissingVersion,
  CannotOpen,
  NotPreloaded,
  StaticTls,
  ExecutableStack,
  Misaligned,
  NotElf,
  TooShort,
  WrongClass,
  CannotMap,
  NotALibrary,
  CpuLevel,
  MissingInterpreter,
  ExecFormat,
  DifferentSize,
  NewerSystem,
  OlderLibrary,
  NoRunPath,
  BadSignature,
  RepeatedRunPath,
  // From Windows' loader. The first say the most.
  OtherPythonDll,
  NoEntryPoint,
  DllAbsent,
  DllRefused,
  ImportRefused,
  LoadError,   // Its number or sentence alone.
  LoadStatus,  // With which a program ended.
  OtherRefusal,

  // From the host of a plugin, or from a bundle.
  OtherHostRelease,
  NotRegistered,
  NoMagicBlock,
  NoPluginEntry,
  NoSiblingModule,
  NoHostModule,
  NotInJavaPath,
  SecondInterpreter,
  SecondClassLoader,
  NoFuse,
  NotBundled,
  NoBundleArchive,

  // From Python, a library or a shell.
  NoInitFunction,
  NoModule,
  NumpyAbi,
  GeneratedCode,
  ExtensionNotLoaded,
  OtherCuda,
  NoBuildForRelease,
  QtPlugin,
  MixedQt,
  NoNativeMethod,
  NoAttribute,
  OtherException,
  PageSize,
  SecondOpenMp,
  NoKernelImage,
  OldGpuDriver,
  NewPtx,
  NoGpuDriver,
  DriverStub,
  DriverMismatch,
  CompatUnsupported,
  BusError,
  IllegalInstruction,
  SegmentationFault,
  // From a linker.
  UndefinedReference,
  LibraryOffTheLine,
  DependencyNotFound,
  InputNotFound,
  NotPic,
  InputTruncated,
  InputForeign,
  // From a compiler.
  UnknownOption,
  MissingHeader,
  Narrowing,
  NoMatchingFunction,
  NoSerializer,
};

constexpr bool is_from_loader(Complaint complaint) { return complaint <= Complaint::OtherRefusal; }
constexpr bool is_from_windows_loader(Complaint complaint) {
  return complaint >= Complaint::OtherPythonDll && complaint <= Complaint::LoadStatus;
}
constexpr bool is_from_host(Complaint complaint) {
  return complaint >= Complaint::OtherHostRelease && complaint <= Complaint::NoBundleArchive;
}
constexpr bool is_from_build(Complaint complaint) { return complaint >= Complaint::UndefinedReference; }
// Only the files of its package can show it to be about native code.
constexpr bool is_common_exception(Complaint complaint) {
  return complaint == Complaint::NoAttribute || complaint == Complaint::OtherException;
}
constexpr bool is_from_cuda(Complaint complaint) {
  return complaint >= Complaint::NoKernelImage && complaint <= Complaint::CompatUnsupported;
}
// Not so where the driver's own parts are at odds.
constexpr bool is_of_gpu_code(Complaint complaint) {
  return is_from_cuda(complaint) && complaint <= Complaint::NewPtx;
}
constexpr bool is_signal(Complaint complaint) {
  return complaint >= Complaint::BusError && complaint <= Complaint::SegmentationFault;
}

// The form of one message: a fixed phrase, and what stands on each side of it. Case, spaces, line breaks and
// quotes do not count. What lies beyond a `?`, seen from the phrase, may be absent. The fields are:
//   %p %o %l  the path of the program, the object or the library
//   %O        the object's path, up to a closing bracket
//   %s %v %w  a symbol, a version, or any word as the detail
//   %q %Q     quoted text, as the symbol or the detail
//   %R %r     the rest of the line, as the symbol or the detail
//   %t        a template argument, as the detail
//   %u        a UUID in angle brackets, if there is one, which is dropped
//   %e         the text of an errno, as the detail
//   %_        a few words up to a colon, which are dropped
struct Shape {
  Complaint complaint;
  std::string_view before;
  std::string_view phrases;  // In each language, divided by `|`.
  std::string_view after{};
  bool is_of_macos = false;
  std::string_view module{};     // The Python package that says it, where the message does not.
  std::string_view host{};       // Another, of which the code that raised it needs some releases:
  std::string_view specifier{};  // these, or with %v from that version on.
  std::string_view
      plugin_host{};  // That says it. Then %v is what a plugin was built for, and %w what the host is.
};

// Of two that match the same text, the earlier wins.
std::span<const Shape> known_shapes();

}  // namespace ldwhy
