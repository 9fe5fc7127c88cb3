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

bool is_hash(std::string_view text) {
  return text.size() == 8 && text.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

}  // namespace

bool is_left_by_fix(std::string_view path) { return contains(base_name(path), ".ldwhy-"); }

bool is_shared_library_name(std::string_view name) {
  return find_so_suffix(name) != std::string_view::npos && !is_left_by_fix(name);
}

std::string_view link_name(std::string_view file_name) {
  std::string_view name = base_name(file_name);
  name = name.substr(0, name.ends_with(".a") ? name.size() - 2 : find_so_suffix(name));
  return name.starts_with("lib") ? name.substr(3) : name;
}

std::string library_stem(std::string_view file_name) {
  std::string_view name = link_name(file_name);
  const bool has_dotted_release = contains(name, ".");
  name = name.substr(0, name.find('.'));
  for (size_t dash = name.rfind('-'); dash != std::string_view::npos; dash = name.rfind('-')) {
    const std::string_view last = name.substr(dash + 1);
    if (!is_hash(last) && last.find_first_not_of(kDigits) != std::string_view::npos) break;
    name = name.substr(0, dash);
  }
  if (has_dotted_release && link_name(file_name).substr(name.size()).starts_with('.')) {
    name = name.substr(0, name.find_last_not_of(kDigits) + 1);
  }
  return std::string(name);
}

std::pair<std::string_view, std::string_view> split_at_release(std::string_view file_name) {
  const std::string_view name = file_name.substr(0, file_name.rfind(".so"));
  const size_t start = name.find_last_not_of(".0123456789") + 1;
  const std::string_view release = name.substr(start);
  if (tokens(name.substr(0, start), "_-").empty() || !has(release, '.') || !is_digit(release[0])) return {};
  return {name.substr(0, start), release};
}

bool has_hashed_name(std::string_view file_name) {
  const auto words = split(link_name(file_name), "-.");
  return std::any_of(words.begin() + 1, words.end(), is_hash);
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
         name.starts_with("libc.musl") || (name.starts_with("lib") && has(kParts, link_name(name)));
}

bool is_toolchain_runtime(std::string_view name) {
  constexpr std::array kRuntimes{"stdc++",   "gcc_s",  "gomp", "gfortran",
                                 "quadmath", "atomic", "c++",  "c++abi"};
  return is_part_of_c_library(name) || has(kRuntimes, library_stem(name));
}

bool is_language_runtime(std::string_view name) {
  return is_toolchain_runtime(name) || matches_any_glob("omp iomp5", link_name(name));
}

bool is_interposer(std::string_view name) {
  constexpr std::array kPrefixes{"asan",     "hwasan", "lsan",           "tsan",     "ubsan",
                                 "clang_rt", "fake",   "c_malloc_debug", "memusage", "nvblas"};
  const std::string_view stem = link_name(name);
  return std::ranges::any_of(kPrefixes, [&](const char* prefix) { return stem.starts_with(prefix); });
}

bool is_gpu_driver(std::string_view name) {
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
