#pragma once

#include <optional>
#include <string>

#include "loader/elf/image.hpp"
#include "loader/target_system.hpp"

namespace ldwhy {

// How one build of a loader behaves. Vendors backport, so a release number does not settle that: each
// difference is a switch, set where possible from a message that only the code in question contains.
struct LoaderProfile {
  Libc libc = Libc::Glibc;
  std::string release{};
  Strings default_directories{};
  std::string lib_token{};
  std::string cache_path = "/etc/ld.so.cache";
  std::string preload_path = "/etc/ld.so.preload";

  // Searching.
  bool hwcaps_folders = false;
  bool legacy_capability_folders = false;
  bool names_x86_platforms = false;
  bool relative_file_ends_path_list = false;

  // Candidates.
  bool skips_any_other_machine = false;
  bool checks_kernel_note = false;
  bool checks_segment_alignment_field = false;
  bool reports_truncation = false;
  bool refuses_pie = false;
  uint8_t highest_abi_version = 0;

  // Symbols.
  bool hides_hidden_definitions = false;
  bool accepts_absolute_zero = false;
  bool asserts_on_unversioned_library = false;
  bool named_library_must_define = false;
  bool prefers_exact_version = false;
  bool checks_protected_symbols = false;
  bool redirects_protected_data = false;
  bool drops_large_file_suffix = false;

  // Other gates.
  bool sorts_depth_first = false;
  bool relocates_libc_first = false;
  bool tunable_static_tls = false;
  bool rseq_area_in_static_tls = false;
  bool refuses_late_executable_stack = false;
  bool applies_relr = false;
  bool checks_x86_level = false;
  int x86_level_of_build = 0;  // 2 for a C library that was itself compiled for x86-64-v2.

  bool is_musl() const { return libc == Libc::Musl; }
  std::string name() const { return (is_musl() ? "musl " : "glibc ") + release; }
};

// Reads the loader's file, which is at `path`; it is never run. Absent if it is neither glibc's nor musl's.
std::optional<LoaderProfile> detect_profile(const Image& loader, const std::string& path,
                                            const FileTree& files);

}  // namespace ldwhy
