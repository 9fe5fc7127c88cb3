#include "knowledge/library_names.hpp"

#include <array>

#include "support/paths.hpp"
#include "support/text.hpp"
#include "symbols/cxx_names.hpp"

namespace ldwhy {
namespace {

size_t find_so_suffix(std::string_view name) {
  return name.ends_with(".so") && !contains(name, ".so.") ? name.size() - 3 : name.find(".so.");
}

// auditwheel's has 8 digits, and delvewheel's 32.
bool is_hash(std::string_view text, bool is_of_dll) {
  return (text.size() == 8 || (is_of_dll && text.size() == 32)) &&
         text.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

// Its numbers tell libraries apart, not releases of one: vcruntime140_1.dll is no other vcruntime140.dll.
bool is_of_visual_cpp(std::string_view stem) {
  return matches_any_glob(
      "msvc[mpr][0-9]* vcruntime[0-9]* vcomp[0-9]* vcamp[0-9]* vccorlib[0-9]* concrt[0-9]* omp140*", stem);
}

std::string stem_of_dll(std::string_view file_name) {
  std::string name(link_name(lowercase(file_name)));
  name.resize(std::min(name.find('.'), name.size()));
  if (const size_t dash = name.rfind('-'); dash != std::string::npos && is_hash(name.substr(dash + 1), true))
    name.resize(dash);
  if (is_of_visual_cpp(name)) return name;
  bool has_release = false;
  for (size_t at = name.find_last_of("-_"); at != std::string::npos && at > 0; at = name.find_last_of("-_")) {
    const std::string last = name.substr(at + 1);
    const bool is_number = parse_number(last).has_value();
    if (!is_number && !matches_any_glob("x64 x86 x32 arm64 mt vc1[0-9]* v[0-9]", last)) break;
    has_release |= is_number;
    name.resize(at);
  }
  const size_t letters = name.find_last_not_of(kDigits) + 1;
  const std::string_view number = std::string_view(name).substr(letters);
  // cudart64_12, opencv_world4100, python39 and icuuc73, but not hdf5 or x264.
  const bool is_release = has_release ? number == "64" || number == "32"
                                      : (number.size() > 2 && letters > 3) ||
                                            (number.size() == 2 && starts_with_any(name, {"python", "icu"}));
  if (is_release && letters > 0) name.resize(letters);
  return name;
}

}  // namespace

bool is_left_by_fix(std::string_view path) { return contains(base_name(path), ".ldwhy-"); }

bool is_dll_name(std::string_view name) {
  if (name.size() < 4 || name[name.size() - 4] != '.') return false;
  const std::string ending = lowercase(name.substr(name.size() - 3));
  return ending == "dll" || ending == "pyd";
}

bool is_shared_library_name(std::string_view name) {
  return (find_so_suffix(name) != std::string_view::npos || is_dll_name(name)) && !is_left_by_fix(name);
}

std::string_view link_name(std::string_view file_name) {
  std::string_view name = base_name(file_name);
  name = name.substr(0, name.ends_with(".a") ? name.size() - 2
                        : is_dll_name(name)  ? name.size() - 4
                                             : find_so_suffix(name));
  return name.starts_with("lib") ? name.substr(3) : name;
}

std::string library_stem(std::string_view file_name) {
  if (is_dll_name(file_name)) return stem_of_dll(file_name);
  std::string_view name = link_name(file_name);
  const bool has_dotted_release = contains(name, ".");
  name = name.substr(0, name.find('.'));
  for (size_t dash = name.rfind('-'); dash != std::string_view::npos; dash = name.rfind('-')) {
    const std::string_view last = name.substr(dash + 1);
    if (!is_hash(last, false) && last.find_first_not_of(kDigits) != std::string_view::npos) break;
    name = name.substr(0, dash);
  }
  if (has_dotted_release && link_name(file_name).substr(name.size()).starts_with('.')) {
    name = name.substr(0, name.find_last_not_of(kDigits) + 1);
  }
  return std::string(name);
}

std::pair<std::string_view, std::string_view> split_at_release(std::string_view file_name) {
  const std::string_view name =
      file_name.substr(0, is_dll_name(file_name) ? file_name.size() - 4 : file_name.rfind(".so"));
  const size_t start = name.find_last_not_of(".0123456789") + 1;
  const std::string_view release = name.substr(start);
  if (tokens(name.substr(0, start), "_-").empty() || !has(release, '.') || !is_digit(release[0])) return {};
  return {name.substr(0, start), release};
}

bool has_hashed_name(std::string_view file_name) {
  const auto words = split(link_name(file_name), "-.");
  return std::any_of(words.begin() + 1, words.end(),
                     [&](std::string_view word) { return is_hash(word, is_dll_name(file_name)); });
}

bool is_named_after(std::string_view symbol, std::string_view library) {
  const std::string family = lowercase(name_family(symbol));
  const std::string stem = lowercase(library_stem(library));
  return !stem.empty() && (family == stem || family == stem + "lib" || family == "lib" + stem);
}

bool is_part_of_c_library(std::string_view name) {
  constexpr std::array kParts{"c", "m", "dl", "pthread", "rt", "util", "resolv", "anl", "mvec"};
  name = base_name(name);
  return name.starts_with("ld-linux") || name.starts_with("ld-musl") || name.starts_with("ld64.so") ||
         name.starts_with("libc.musl") ||
         (name.starts_with("lib") && has(kParts, link_name(name)) && !is_dll_name(name));
}

bool is_toolchain_runtime(std::string_view name) {
  constexpr std::array kRuntimes{"stdc++",   "gcc_s",  "gomp", "gfortran",
                                 "quadmath", "atomic", "c++",  "c++abi"};
  if (!is_dll_name(name)) return is_part_of_c_library(name) || has(kRuntimes, library_stem(name));
  const std::string stem = library_stem(name);
  return is_of_visual_cpp(stem) || matches_any_glob("ucrtbase* msvcrt api-ms-win-crt-*", stem) ||
         (base_name(name).starts_with("lib") &&
          (has(kRuntimes, stem) || matches_any_glob("gcc_s_* winpthread ssp unwind", stem)));
}

bool is_language_runtime(std::string_view name) {
  return is_toolchain_runtime(name) || matches_any_glob("omp iomp5 iomp5md", link_name(name));
}

bool is_interposer(std::string_view name) {
  constexpr std::array kPrefixes{"asan",     "hwasan", "lsan",           "tsan",     "ubsan",
                                 "clang_rt", "fake",   "c_malloc_debug", "memusage", "nvblas"};
  const std::string_view stem = link_name(name);
  return std::ranges::any_of(kPrefixes, [&](const char* prefix) { return stem.starts_with(prefix); });
}

bool is_gpu_driver(std::string_view name) {
  if (is_dll_name(name))
    return matches_any_glob("nvcuda.dll nvml.dll nvcuvid.dll nvoptix.dll nvapi64.dll nvencodeapi64.dll",
                            lowercase(base_name(name)));
  const std::string_view stem = link_name(name);
  return stem == "cuda" || stem == "nvcuvid" || stem == "nvoptix" || stem.starts_with("nvidia-");
}

bool may_have_link_time_stub(std::string_view name) {
  name = base_name(name);
  return name.starts_with("libcu") || name.starts_with("libnv") || name.starts_with("libnpp");
}

bool is_link_time_stub(std::string_view real_path) {
  return base_name(directory_of(real_path)) == "stubs" && may_have_link_time_stub(real_path);
}

}  // namespace ldwhy
