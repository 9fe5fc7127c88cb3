#include "findings/cause.hpp"

#include <algorithm>
#include <array>

namespace ldwhy {
namespace {

using enum Cause;

constexpr auto kCauses = std::to_array<CauseInfo>({
    {Underlinked, "underlinked", "A library uses another that it is not linked to"},
    {WrongCopy, "wrong-copy", "The loader picks a copy of a library that lacks what another copy has"},
    {VersionSkew, "version-skew", "A file was built against another release of a library"},
    {SearchPath, "search-path", "A library exists where the loader does not look"},
    {CxxAbi, "cxx-abi", "Two files were compiled for different C++ ABIs"},
    {OtherVariant, "other-variant", "Only another major version, hash or flavour of a library is there"},
    {Overlinked, "overlinked", "A dependency supplies no symbol"},
    {DuplicateRuntime, "duplicate-runtime", "Two files bring the same runtime into one process"},
    {NeverDefined, "never-defined", "A file's own symbol is declared but never defined"},
    {NotExported, "not-exported", "A symbol is defined but hidden"},
    {MissingRtti, "missing-rtti", "A class was compiled without its type information"},
    {CLinkage, "c-linkage", "One side mangles a name and the other does not"},
    {Alignment, "alignment", "Segments do not fit the page size"},
    {BakedPath, "baked-path", "A path of the build machine is written into a file"},
    {NotInstalled, "not-installed", "A library is not on the machine"},
    {RuntimeTooOld, "runtime-too-old",
     "The C or C++ runtime is older than the one that a file was built for"},
    {StaticTls, "static-tls", "There is no room for a library's static thread-local storage"},
    {ExecutableStack, "executable-stack", "A file asks for an executable stack"},
    {DamagedFile, "damaged-file", "A file is cut short, corrupt or not ELF"},
    {WrongArchitecture, "wrong-architecture", "A file is for another processor or operating system"},
    {WrongLibc, "wrong-libc", "A file is for another C library"},
    {CpuLevel, "cpu-level", "A file needs a newer processor"},
    {NoexecMount, "noexec-mount", "A file lies on a mount that forbids execution"},
    {MissingInterpreter, "missing-interpreter", "A program's loader is absent"},
    {NotLoadable, "not-loadable", "A file is not of a kind that can be loaded this way"},
    {Interposed, "interposed", "A library's own symbols are captured by another file"},
    {PythonMismatch, "python-mismatch", "An extension was built for another Python, or under another name"},
    {HostMismatch, "host-mismatch", "A plugin was built for another release or build of its host"},
    {LoadOrder, "load-order", "A plugin is loaded before another that it needs"},
    {UndeclaredDependency, "undeclared-dependency",
     "A package needs a library that its dependencies do not bring"},
    {OverwrittenFile, "overwritten-file", "Two packages own one path, and one has replaced the other's file"},
    {PlatformTag, "platform-tag", "A wheel breaks its manylinux or musllinux tag"},
    {GpuArchitecture, "gpu-architecture", "A file has no code for the GPU"},
    {GpuDriver, "gpu-driver", "A file's CUDA runtime or PTX needs a newer driver"},
    {LinkOrder, "link-order", "A library stands too early on the link line"},
    {NotPic, "not-pic", "Code that is not position-independent is linked where it must be"},
    {DuplicateSymbol, "duplicate-symbol", "Two inputs of a link define one symbol"},
    {TargetCompileError, "target-compile-error", "A source file compiles here, but not for the target"},
    {ByteOrder, "byte-order", "Code depends on the order of the bytes in a value"},
    {CharSignedness, "char-signedness", "Code depends on whether plain char is signed"},
    {TypeWidth, "type-width", "Code depends on a size or a layout that the target does not share"},
    {X86Only, "x86-only", "Code uses a header, intrinsic, instruction or flag that only x86 has"},
    {Assumption, "assumption", "What ldwhy took for granted in order to judge a file"},
    {Requirement, "requirement", "What a file needs of the machine that loads it"},
    {Unexplained, "unexplained", "The load fails, and no cause can be shown"},
});

}  // namespace

std::span<const CauseInfo> all_causes() { return kCauses; }

const CauseInfo& info_of(Cause cause) { return *std::ranges::find(kCauses, cause, &CauseInfo::cause); }

const CauseInfo* find_cause(std::string_view name) {
  const auto* found = std::ranges::find(kCauses, name, &CauseInfo::name);
  return found == kCauses.end() ? nullptr : found;
}

}  // namespace ldwhy
