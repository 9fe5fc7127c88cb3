#include "knowledge/build_folders.hpp"

#include <array>

#include "knowledge/file_names.hpp"
#include "support/text.hpp"

namespace ldwhy {
namespace {

struct OtherSystem {
  std::string_view name;
  std::string_view words;
  std::string_view libraries{};
};

// Source: the folders of JNA, sqlite-jdbc, snappy-java, zstd-jni and Node's prebuilds, and the needs of their
// files.
constexpr auto kOtherSystems = std::to_array<OtherSystem>({
    {"Android", "android* aar", "liblog.so libandroid.so libc++_shared.so libdl.so libm.so"},
    {"FreeBSD", "freebsd*", "libc.so.7"},
    {"DragonFly BSD", "dragonfly*", "libc.so.8"},
    {"NetBSD", "netbsd*", "libc.so.12"},
    {"OpenBSD", "openbsd*", "libc.so.[0-9][0-9]*.[0-9]"},
    {"Solaris", "sunos solaris illumos", "libc.so.1"},
    {"HP-UX", "hpux"},
    {"Haiku", "haiku", "libroot.so"},
    {"OpenHarmony", "ohos openharmony"},
});

bool has_word(std::string_view path, std::string_view globs) {
  const std::string lower = lowercase(path);
  return std::ranges::any_of(tokens(lower, "/-_."),
                             [&](std::string_view word) { return matches_any_glob(globs, word); });
}

}  // namespace

std::string_view other_system_named_in(std::string_view path) {
  for (const OtherSystem& system : kOtherSystems) {
    if (has_word(path, system.words)) return system.name;
  }
  return {};
}

std::string_view other_system_with(std::string_view library) {
  for (const OtherSystem& system : kOtherSystems) {
    if (matches_any_glob(system.libraries, library)) return system.name;
  }
  return {};
}

bool names_musl(std::string_view path) { return has_word(path, "*musl* alpine*"); }

bool names_platform(std::string_view path) {
  return names_foreign_platform(path) || names_musl(path) || !other_system_named_in(path).empty() ||
         has_word(path,
                  "linux* x86 x64 amd64 i[3-6]86 ia32 arm arm32 arm64 armv* armhf armel armeabi aarch* "
                  "ppc* s390* riscv* loong* mips*");
}

}  // namespace ldwhy
