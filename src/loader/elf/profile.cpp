#include "loader/elf/profile.hpp"

#include "support/format.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace ldwhy {
namespace {

// The printable NUL-terminated strings of the loader, in order.
class LoaderStrings {
 public:
  explicit LoaderStrings(const Image& loader) {
    // Where the first segment holds no code, the linker has kept code and constants apart.
    std::optional<bool> code_stands_apart;
    for (const Segment& segment : loader.elf->segments()) {
      if (segment.type != PT_LOAD) continue;
      if (!code_stands_apart) code_stands_apart = !(segment.flags & PF_X);
      if (!*code_stands_apart || !(segment.flags & PF_X)) add(loader.elf->contents(segment).view());
    }
  }

  const std::vector<std::string_view>& all() const { return all_; }
  bool mention(std::string_view text) const { return contains(joined_, text); }
  std::string_view after(std::string_view text) const {
    const size_t start = find_bytes(joined_, text);
    return start == std::string::npos ? "" : std::string_view(joined_).substr(start + text.size());
  }

 private:
  void add(std::string_view bytes) {
    size_t start = 0;
    for (size_t i = 0; i < bytes.size(); ++i) {
      if ((bytes[i] >= ' ' && bytes[i] <= '~') || bytes[i] == '\n' || bytes[i] == '\t') continue;
      if (bytes[i] == '\0' && i - start >= 4) {
        all_.push_back(bytes.substr(start, i - start));
        joined_.append(all_.back()).push_back('\0');
      }
      start = i + 1;
    }
  }

  std::vector<std::string_view> all_;
  std::string joined_;
};

unsigned leading_number(std::string_view text) {
  return static_cast<unsigned>(parse_number(text.substr(0, text.find_first_not_of(kDigits))).value_or(0));
}

// The N of 2.N. The loader states it from 2.33; before that, its file name and its C library do.
unsigned glibc_minor(const LoaderStrings& strings, const std::string& path, const FileTree& files) {
  constexpr std::string_view kBanner = " release version 2.";
  if (const unsigned minor = leading_number(strings.after(kBanner))) return minor;
  const std::string real = files.canonical(path);
  if (base_name(real).starts_with("ld-2.")) return leading_number(base_name(real).substr(5));
  const auto libc = files.read(join_path(directory_of(real), "libc.so.6")).or_empty();
  const size_t banner = find_bytes(libc.bytes, kBanner);
  if (banner != std::string::npos) return leading_number(libc.bytes.substr(banner + kBanner.size()));
  return strings.mention("GLIBC_TUNABLES") ? 28 : 17;
}

// They are the longest run of adjacent strings that start and end with a slash.
Strings default_directories(const LoaderStrings& strings) {
  Strings longest;
  Strings run;
  const char* run_end = nullptr;
  for (std::string_view text : strings.all()) {
    if (!text.ends_with('/') || !contains(text, "/lib") || contains(text, " ")) continue;
    text.remove_prefix(text.find('/'));  // The bytes before a run may happen to be printable.
    if (text.data() != run_end) run.clear();
    run_end = text.data() + text.size() + 1;
    add_once(run, without_trailing_slashes(text));
    if (run.size() > longest.size()) longest = run;
  }
  return longest;
}

LoaderProfile glibc_profile(const LoaderStrings& strings, unsigned minor) {
  LoaderProfile profile;
  profile.release = format("2.{}", minor);
  profile.default_directories = default_directories(strings);
  const std::string first = profile.default_directories.empty() ? "/lib" : profile.default_directories[0];
  const bool multiarch = contains(base_name(first), "-linux-");
  profile.lib_token = multiarch ? join_path("lib", base_name(first)) : std::string(base_name(first));
  profile.skips_any_other_machine = multiarch;  // Both come from Debian's patches.
  for (const std::string_view text : strings.all()) {
    // Guix's has the usual path too, as the end of one that it makes for each program.
    if (is_absolute(text) && text.ends_with("/ld.so.cache") && text != LoaderProfile().cache_path)
      profile.cache_path = text;
    if (text == "/etc/ld-nix.so.preload") profile.preload_path = text;
  }

  profile.hwcaps_folders = strings.mention("glibc-hwcaps");
  profile.checks_segment_alignment_field = strings.mention("ELF load command alignment not page-aligned");
  profile.reports_truncation = strings.mention("ELF load command past end of file");
  profile.refuses_pie = strings.mention("cannot dynamically load position-independent executable");
  profile.asserts_on_unversioned_library = strings.mention("version->filename == NULL");
  profile.named_library_must_define = strings.mention("with link time reference");
  profile.checks_protected_symbols = strings.mention("GNU_PROPERTY_1_NEEDED_INDIRECT_EXTERN_ACCESS");
  profile.sorts_depth_first = strings.mention("glibc.rtld.dynamic_sort") && minor >= 35;
  profile.tunable_static_tls = strings.mention("glibc.rtld.optional_static_tls");
  profile.refuses_late_executable_stack = strings.mention("glibc.rtld.execstack");
  profile.applies_relr = strings.mention("GLIBC_ABI_DT_RELR");
  profile.checks_x86_level = strings.mention("CPU ISA level is lower than required");
  profile.names_x86_platforms = strings.mention("xeon_phi");
  profile.x86_level_of_build =
      static_cast<int>(leading_number(strings.after("CPU does not support x86-64-v")));

  profile.hides_hidden_definitions = minor >= 24;
  profile.accepts_absolute_zero = minor >= 28;
  profile.highest_abi_version = minor >= 28 ? 3 : 2;
  profile.redirects_protected_data = minor >= 22 && minor <= 35;
  profile.checks_kernel_note = minor <= 35;
  profile.legacy_capability_folders = minor <= 36;
  profile.relative_file_ends_path_list = minor <= 38;
  profile.relocates_libc_first = minor >= 39;
  profile.rseq_area_in_static_tls = minor >= 41;
  // New in 2.42, but Debian's 2.41 has it too, and no message tells of it.
  profile.prefers_exact_version = minor >= 41;
  return profile;
}

Strings musl_directories(const Image& loader, const std::string& path, const FileTree& files) {
  const std::string_view name = base_name(path);
  const std::string stem = name.starts_with("ld-musl-")
                               ? std::string(name.substr(0, name.find('.')))
                               : format("ld-musl-{}", loader.architecture->musl_name);
  const std::string_view prefix = is_absolute(path) ? directory_of(directory_of(path)) : "/";
  const auto listed = files.read(join_path(prefix, format("etc/{}.path", stem)));
  const auto directories = tokens(listed ? listed->bytes : "/lib:/usr/local/lib:/usr/lib", ":\n");
  return {directories.begin(), directories.end()};
}

LoaderProfile musl_profile(const LoaderStrings& strings, Strings directories) {
  LoaderProfile profile{.libc = Libc::Musl, .default_directories = std::move(directories)};
  for (const std::string_view text : strings.all()) {
    if (matches_glob("1.[0-9].[0-9]*", text)) profile.release = text;
  }
  profile.applies_relr = profile.drops_large_file_suffix = compare_naturally(profile.release, "1.2.4") >= 0;
  return profile;
}

}  // namespace

std::optional<LoaderProfile> detect_profile(const Image& loader, const std::string& path,
                                            const FileTree& files) {
  // A static program may hold the same messages.
  if (!loader.dynamic || !loader.architecture || (loader.dynamic->flags_1 & DF_1_PIE)) return std::nullopt;
  const LoaderStrings strings(loader);
  if (strings.mention("GLIBC_PRIVATE")) return glibc_profile(strings, glibc_minor(strings, path, files));
  if (!strings.mention("musl libc")) return std::nullopt;
  return musl_profile(strings, musl_directories(loader, path, files));
}

}  // namespace ldwhy
