#include "linker/profile.hpp"

#include "support/text.hpp"

namespace ldwhy::linking {
namespace {

using Family = LinkerProfile::Family;

std::string word_after(std::string_view text, std::string_view mark) {
  const auto words = tokens(text.substr(text.find(mark) + mark.size()));
  return words.empty() ? "" : std::string(words[0]);
}

LinkerProfile gnu_ld(std::string_view banner, std::string_view headline) {
  constexpr std::string_view kFolder = "SEARCH_DIR(\"";
  LinkerProfile profile;
  profile.version = tokens(headline).back();
  for (size_t at = banner.find(kFolder); at != std::string_view::npos; at = banner.find(kFolder, at)) {
    at += kFolder.size();
    profile.default_folders.emplace_back(banner.substr(at, banner.find('"', at) - at));
  }
  return profile;
}

LinkerProfile newer_linker(Family family, std::string name, std::string_view version) {
  return {.family = family,
          .name = std::move(name),
          .version = std::string(version),
          .library_check = LinkerProfile::LibraryCheck::IfDependenciesAreInputs,
          .drops_libraries_at_once = false,
          .needs_archive_index = family == Family::Gold,
          .refuses_hidden_for_library = false};
}

LinkerProfile gold(std::string_view headline) {
  LinkerProfile profile = newer_linker(Family::Gold, "gold", tokens(headline).back());
  profile.default_folders = {"=/lib", "=/usr/lib"};
  return profile;
}

LinkerProfile lld(std::string_view headline) {
  LinkerProfile profile = newer_linker(Family::Lld, "lld", word_after(headline, "LLD"));
  profile.archives = LinkerProfile::Archives::Remembered;
  profile.skips_incompatible = false;
  profile.allows_text_relocations = false;
  profile.counts_live_uses_only = true;
  profile.refuses_hidden_for_library = compare_naturally(profile.version, "18") >= 0;
  return profile;
}

LinkerProfile mold(std::string_view headline) {
  LinkerProfile profile = newer_linker(Family::Mold, "mold", word_after(headline, "mold"));
  profile.archives = LinkerProfile::Archives::Ranked;
  profile.library_check = LinkerProfile::LibraryCheck::Never;
  profile.libraries_keep_libraries = false;
  return profile;
}

}  // namespace

std::optional<LinkerProfile> identify_linker(std::string_view banner) {
  const std::string_view headline = banner.substr(0, banner.find('\n'));
  if (headline.starts_with("GNU ld")) return gnu_ld(banner, headline);
  if (headline.starts_with("GNU gold")) return gold(headline);
  if (headline.starts_with("mold")) return mold(headline);
  if (contains(headline, "LLD")) return lld(headline);
  return std::nullopt;
}

}  // namespace ldwhy::linking
