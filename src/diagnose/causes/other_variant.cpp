#include <array>

#include "diagnose/causes/causes.hpp"
#include "diagnose/wording.hpp"
#include "knowledge/library_names.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace ldwhy {
namespace {

constexpr size_t kShortestCommonStart = 3;

// `torch` for torch_cuda and for torch_cpu.
std::string without_flavour(const std::string& stem) {
  constexpr std::array kFlavours{"cpu", "cuda", "gpu", "hip", "rocm", "xpu"};
  std::vector<std::string> words;
  for (const std::string_view word : tokens(stem, "_-")) {
    if (has(kFlavours, word)) break;
    words.emplace_back(word);
  }
  return join(words, "_");
}

enum class Kinship : uint8_t { None, OtherDevice, SameSymbols, SameStem };

Kinship kinship(const Inquiry& inquiry, const MissingLibrary& missing, const std::string& stem,
                const NearbyLibrary& file) {
  const std::string other = library_stem(*file.path);
  if (other == stem) return Kinship::SameStem;
  if (!missing.symbols.empty() &&
      inquiry.defined_by(image_of(file), missing.symbols).size() == missing.symbols.size())
    return Kinship::SameSymbols;
  const bool is_sibling = without_flavour(stem) != stem && without_flavour(other) == without_flavour(stem);
  return is_sibling ? Kinship::OtherDevice : Kinship::None;
}

}  // namespace

Explanation other_variant(const Inquiry& inquiry, const MissingLibrary& missing) {
  const std::string name(base_name(missing.request.name));
  const std::string stem = library_stem(name);
  const std::string start = (name.starts_with("lib") ? "lib" : "") + stem.substr(0, kShortestCommonStart);
  Kinship closest = Kinship::None;
  std::vector<NearbyLibrary> variants;
  for (NearbyLibrary file : inquiry.surroundings().files_starting_with(start)) {
    if (!inquiry.surroundings().could_load(file.binary) || file.binary == missing.user().binary ||
        is_link_time_stub(inquiry.files.canonical(*file.path)))
      continue;
    const Kinship found = kinship(inquiry, missing, stem, file);
    if (found > closest) variants.clear();
    closest = std::max(closest, found);
    if (found != closest || found == Kinship::None) continue;
    const auto twin = std::ranges::find(variants, file.binary, &NearbyLibrary::binary);
    if (twin == variants.end()) {
      variants.push_back(file);
    } else if (base_name(*file.path) == image_of(file).dynamic->soname &&
               base_name(*twin->path) != base_name(*file.path)) {
      *twin = file;
    }
  }
  if (variants.empty()) return std::nullopt;

  const std::string& path = *variants[0].path;
  const std::string user = inquiry.product(missing.user());
  Finding finding = inquiry.finding(
      Cause::OtherVariant, missing.user(),
      format("{} needs {}, but what is installed is {}", name_of(missing.user()), name, base_name(path)));
  finding.root = name;
  if (closest != Kinship::SameStem) finding.confidence = Confidence::Likely;
  std::vector<std::string> described;
  for (size_t i = 0; i < variants.size(); ++i)
    described.push_back(i < 3 ? inquiry.describe(*variants[i].path) : inquiry.files.shown(*variants[i].path));
  finding.evidence.push_back(format(
      "Only {} {} there: another release, build or flavour, which a symlink cannot safely stand in for.",
      list_of(described), variants.size() == 1 ? "is" : "are"));
  const auto package = inquiry.owner(path);
  finding.fixes = {
      {format("install the build of {} that was made for {}, or rebuild it against that", user,
              package ? format("{} {}", package->name, package->version) : std::string(base_name(path)))},
      {format("install the release or flavour of {} that has {}", package ? package->name : "the library",
              name)}};
  if (name.ends_with(".so") && base_name(path).starts_with(name + '.')) {
    finding.fixes.back() = {
        format("install the development package that adds the unversioned name {}", name)};
  }
  return finding;
}

}  // namespace ldwhy
