#include "knowledge/toolchains.hpp"

#include <array>

#include "support/text.hpp"

namespace ldwhy {
namespace {

constexpr LanguageToolchain rust(std::string_view libraries, std::string_view shared_option) {
  return {.name = "Rust",
          .libraries = libraries,
          .variables = "RUSTUP_HOME",
          .program = "rustc",
          .homes = "~/.rustup /usr/local/rustup /usr/local /usr /usr/lib/rust-*",
          .folders = "toolchains/*/lib toolchains/*/lib/rustlib/*/lib lib lib/rustlib/*/lib",
          .is_tied_to_build = true,
          .shared_option = shared_option};
}

constexpr LanguageToolchain java(std::string_view libraries, std::string_view debian_package) {
  return {
      .name = "Java",
      .libraries = libraries,
      .variables = "JAVA_HOME JDK_HOME JRE_HOME",
      .program = "java",
      .homes =
          "/usr/lib/jvm/default-java /usr/lib/jvm/default /usr/lib/jvm/jre ~/.sdkman/candidates/java/current "
          "/opt/java/openjdk /usr/lib/jvm/* /usr/lib64/jvm/*",
      // Up to Java 8 there is a folder for the processor.
      .folders =
          "lib/server lib/client lib lib/*/server jre/lib/*/server lib/* jre/lib/* lib/*/jli jre/lib/*/jli",
      .debian_package = debian_package};
}

// Source: where each language's own installer and Debian's packages put them.
constexpr auto kToolchains = std::to_array<LanguageToolchain>({
    rust("libstd-????????????????.so libtest-????????????????.so", "-C prefer-dynamic"),
    rust("librustc_driver-*.so libLLVM*-rust-*", ""),
    java("libjvm.so libjli.so libjsig.so", "default-jre-headless"),
    java("libjawt.so", "default-jre"),
    {.name = "GHC",
     .libraries = "libHS*-ghc[0-9]*.so",
     .variables = "CABAL_DIR STACK_ROOT",
     .program = "ghc",
     .homes = "~/.ghcup/ghc/* ~/.stack/programs/*/ghc-* ~/.cabal ~/.local/state/cabal /usr/local /usr",
     .folders = "lib*/ghc*/lib/*-ghc-* lib*/ghc*/* lib/*-ghc-* lib/haskell-packages/ghc/lib/*-ghc-* "
                "store/ghc-*/*/lib",
     .is_tied_to_build = true,
     .shared_option = "-dynamic"},
    {.name = "Swift",
     .libraries = "libswift[A-Z_]*.so libFoundation*.so lib_FoundationICU.so",
     .variables = "SWIFTLY_HOME_DIR",
     .program = "swift",
     .homes = "~/.local/share/swiftly /usr /usr/libexec/swift /usr/libexec/swift/* /opt/swift*/usr",
     .folders = "lib/swift/linux toolchains/*/usr/lib/swift/linux",
     .static_option = "-static-stdlib"},
    {.name = "Go",
     .libraries = "libstd.so",
     .variables = "GOROOT",
     .program = "go",
     .homes = "/usr/local/go /usr/lib/go /usr/lib/golang",
     .folders = "pkg/linux_*_dynlink",
     .is_tied_to_build = true,
     .shared_option = "-linkshared"},
    {.name = "R",
     .libraries = "libR.so libRblas.so libRlapack.so",
     .variables = "R_HOME",
     .program = "R",
     .homes = "/usr /usr/local /opt/R/*",
     .folders = "lib/R/lib lib64/R/lib lib"},
    {.name = "Julia",
     .libraries = "libjulia.so* libjulia-internal.so*",
     .variables = "JULIA_DIR JULIA_PATH",
     .program = "julia",
     .homes = "~/.julia/juliaup/julia-* /usr/local/julia /opt/julia*",
     .folders = "lib lib/julia"},
});

}  // namespace

const LanguageToolchain* toolchain_with(std::string_view library) {
  const auto* found = std::ranges::find_if(
      kToolchains, [&](const LanguageToolchain& row) { return matches_any_glob(row.libraries, library); });
  return found == kToolchains.end() ? nullptr : found;
}

std::string_view rustup_release_in(std::string_view comments) {
  // rustc version 1.82.0 (f6e511eec 2024-10-15). A distribution adds a remark of its own.
  for (const std::string_view comment : tokens(comments, std::string_view("\0", 1))) {
    const auto parts = tokens(comment);
    if (comment.starts_with("rustc version ") && parts.size() == 5 &&
        parts[2].find_first_not_of("0123456789.") == std::string_view::npos)
      return parts[2];
  }
  return {};
}

}  // namespace ldwhy
