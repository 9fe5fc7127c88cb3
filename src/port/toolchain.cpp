#include "port/toolchain.hpp"

#include "files/disk_tree.hpp"
#include "support/errors.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace ldwhy::port {
namespace {

constexpr std::string_view kHostHeaders = "/usr/include/" LDWHY_HOST_MULTIARCH;

Overlay gcc_extras(const std::string& versions) {
  const DiskTree disk;
  std::string newest;
  for (const DirectoryEntry& entry : disk.list(versions).or_empty()) {
    const std::string folder = format("{}/{}/include", versions, entry.name);
    if (disk.is_directory(folder) && compare_naturally(folder, newest) > 0) newest = folder;
  }
  Overlay overlay;
  for (const char* name : {"omp.h", "openacc.h", "quadmath.h", "backtrace.h"}) {
    const std::string path = join_path(newest, name);
    const std::string place = join_path("/usr/include", name);
    if (!newest.empty() && disk.exists(path) && !disk.exists(place))
      overlay[place] = format("#include \"{}\"\n", path);
  }
  return overlay;
}

std::string_view debian_name_of(const Machine& machine) {
  if (machine.name == "aarch64") return "arm64";
  if (machine.name == "ppc64le") return "ppc64el";
  return machine.is_x86 ? "i386" : machine.name;
}

}  // namespace

Toolchain::Toolchain(const Machine& machine, std::string sysroot)
    : machine_(machine),
      sysroot_(std::move(sysroot)),
      target_extras_(gcc_extras(format("/usr/lib/gcc-cross/{}", machine.triplet))),
      host_extras_(gcc_extras("/usr/lib/gcc/" LDWHY_HOST_MULTIARCH)) {
  if (target_extras_.empty()) target_extras_ = host_extras_;
  if (!sysroot_.empty() && !DiskTree().is_directory(sysroot_))
    throw UsageError(format("--sysroot {}: no such folder", sysroot_));
}

Strings Toolchain::machine_flags() const {
  Strings words{format("--target={}", machine_.triplet)};
  if (machine_.name == "armhf") append(words, {"-march=armv7-a", "-mfpu=vfpv3-d16"});
  if (!sysroot_.empty()) words.push_back("--sysroot=" + sysroot_);
  return words;
}

void Toolchain::require(Language language) const {
  const bool is_cxx = language == Language::Cxx;
  const std::string probe = "/ldwhy-probe";
  Strings words = machine_flags();
  append(words, {"-x", is_cxx ? "c++" : "c"});
  const Unit unit(
      probe, words,
      {{probe, format("#include <stddef.h>\n#include <errno.h>\n{}", is_cxx ? "#include <cstddef>\n" : "")}});
  const auto error = std::ranges::find_if(unit.diagnostics(), &Diagnostic::is_error);
  if (error == unit.diagnostics().end()) return;
  if (contains(error->message, "'stddef.h'"))
    throw UsageError("clang's own headers are missing: install libclang-common-19-dev");
  // gcc's package only recommends the C library; g++'s depends on it.
  const std::string packages =
      is_cxx ? format("g++-{}", machine_.triplet)
             : format("gcc-{} and libc6-dev-{}-cross", machine_.triplet, debian_name_of(machine_));
  throw UsageError(
      format("the {} headers for {} are missing ({}): install {}, or name a --sysroot that has them",
             is_cxx ? "C++" : "C", machine_.name, error->message, packages));
}

Strings Toolchain::target_flags(const Flags& flags) const {
  Strings words = machine_flags();
  append(words, flags.common);

  append(words, {"-idirafter", "/usr/include", "-idirafter", std::string(kHostHeaders)});
  return words;
}

Strings Toolchain::host_flags(const Flags& flags) {
  Strings words = flags.common;
  append(words, flags.host_only);
  append(words, {"-idirafter", "/usr/include"});
  return words;
}

bool Toolchain::is_borrowed(std::string_view path) { return is_within(path, kHostHeaders); }

Overlay Toolchain::stand_ins(const Unit& unit) const {
  const DiskTree disk;
  const std::string start = format("'{}/", machine_.multiarch);
  Overlay overlay;
  for (const Diagnostic& diagnostic : unit.diagnostics()) {
    const std::string& message = diagnostic.message;
    if (!message.starts_with(start) || !message.ends_with("' file not found")) continue;
    const std::string name = message.substr(start.size(), message.rfind('\'') - start.size());
    const std::string own = join_path(kHostHeaders, name);
    if (disk.exists(own))
      overlay[format("/usr/include/{}/{}", machine_.multiarch, name)] = format("#include \"{}\"\n", own);
  }
  return overlay;
}

}  // namespace ldwhy::port
