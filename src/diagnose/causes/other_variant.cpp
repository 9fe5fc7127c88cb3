#include "diagnose/causes/causes.hpp"
#include "findings/facts/libraries.hpp"
#include "knowledge/library_names.hpp"
#include "python/modules.hpp"
#include "support/paths.hpp"

namespace ldwhy {
namespace {

constexpr size_t kShortestCommonStart = 3;

// `torch` for torch_cuda and for torch_cpu.
std::string without_flavour(const std::string& stem) {
  Strings words;
  for (const std::string_view word : tokens(stem, "_-")) {
    if (matches_any_glob("cpu cuda gpu hip rocm xpu", word)) break;
    words.emplace_back(word);
  }
  return join(words, "_");
}

// A module or a binding bears the name of its library, and is no release of it.
bool is_namesake_only(const MissingLibrary& missing, const std::string& stem, const NearbyFile& file) {
  const bool is_binding = std::ranges::any_of(
      file.binary->needs(), [&](std::string_view need) { return library_stem(need) == stem; });
  const bool is_module =
      file.binary->own_name().empty() && file.path->ends_with(".so") && !missing.name.ends_with(".so") &&
      std::ranges::none_of(missing.wants,
                           [&](const Want& want) { return exports(*file.binary, want.name()); });
  return is_binding || is_module ||
         (!init_functions_of(*file.binary).empty() && ModuleFile(missing.name).tag.empty() &&
          !is_python_runtime(*file.binary));
}

enum class Kinship : uint8_t { None, OtherDevice, SameSymbols, SameStem };

Kinship kinship(const Scene& scene, const MissingLibrary& missing, const std::string& stem,
                const NearbyFile& file) {
  const std::string other = library_stem(*file.path);
  const bool is_sibling = without_flavour(stem) != stem && without_flavour(other) == without_flavour(stem);
  const bool has_symbols =
      !missing.wants.empty() && scene.defined_by(*file.binary, missing.wants).size() == missing.wants.size();
  const Kinship found = other == stem ? Kinship::SameStem
                        : has_symbols ? Kinship::SameSymbols
                        : is_sibling  ? Kinship::OtherDevice
                                      : Kinship::None;
  return found == Kinship::None || is_namesake_only(missing, stem, file) ? Kinship::None : found;
}

}  // namespace

Explanation other_variant(const Scene& scene, const MissingLibrary& missing) {
  const std::string name(base_name(missing.name));
  const std::string stem = library_stem(name);
  if (missing.is_link_name || (scene.is_from_log && !scene.nearby->named(name).empty())) return std::nullopt;
  Kinship closest = Kinship::None;
  NearbyFiles variants;
  for (const NearbyFile& file : scene.nearby->starting_with((name.starts_with("lib") ? "lib" : "") +
                                                            stem.substr(0, kShortestCommonStart))) {
    if (!scene.nearby->could_use(file) || !file.binary->is_dynamic() || file.binary == scene.user.binary ||
        is_link_time_stub(scene.root(*file.path)))
      continue;
    const Kinship found = kinship(scene, missing, stem, file);
    if (found > closest) variants.clear();
    closest = std::max(closest, found);
    if (found != closest || found == Kinship::None) continue;
    const auto twin = std::ranges::find(variants, file.binary, &NearbyFile::binary);
    if (twin == variants.end()) {
      variants.push_back(file);
    } else if (base_name(*file.path) == file.binary->own_name() &&
               base_name(*twin->path) != base_name(*file.path)) {
      *twin = file;
    }
  }
  if (variants.empty()) return std::nullopt;

  const File user = scene.describe(scene.user.path);
  const File variant = scene.describe(*variants[0].path);
  Finding finding =
      scene.finding(Cause::OtherVariant, fact::only_other_variant(user, name, variant), missing.wants);
  finding.root = name;
  if (closest != Kinship::SameStem) finding.confidence = Confidence::Likely;
  Facts described;
  for (const NearbyFile& file : variants)
    described.push_back(
        fact::described(described.size() < 3 ? scene.describe(*file.path) : scene.shown(*file.path)));
  finding.add(fact::variants_are(described));
  if (name.ends_with(".so") && base_name(variant.path).starts_with(name + '.'))
    finding.add(remedy::install_development_name(name));
  // The files of one package were made for each other.
  if (!user.owner || user.owner != variant.owner)
    finding.add(remedy::install_build_for_variant(user, variant));
  if (finding.remedies.size() < 2) finding.add(remedy::install_variant(variant.owner, name));
  return finding;
}

}  // namespace ldwhy
