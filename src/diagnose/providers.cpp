#include "diagnose/providers.hpp"

#include <map>
#include <ranges>
#include <set>

#include "findings/facts/symbols.hpp"
#include "knowledge/library_names.hpp"
#include "knowledge/runtimes.hpp"
#include "knowledge/stock_words.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"
#include "symbols/cxx_names.hpp"
#include "symbols/demangle.hpp"

namespace ldwhy {
namespace {

using enum Scene::Forms;

bool is_runtime(const Source& source) {
  return is_toolchain_runtime(format("lib{}.so", library_stem(source.name())));
}

bool is_meant_for_linking(const Source& source) {
  return !source.is_shared() || source.standing == Standing::Apart ||
         (source.name().starts_with("lib") && !source.binary->own_name().empty());
}

bool has_twin(const Scene& scene, const Source& source) {
  return scene.files.exists(format("{}/lib{}.{}", directory_of(source.path), link_name(source.path),
                                   source.is_shared() ? "a" : "so"));
}

bool share_a_definition(const Binary& one, const Binary& other) {
  bool is_shared = false;
  one.for_each_export([&](const Definition& symbol) {
    // Old linkers export _init, _end and the like from every library.
    const bool tells = !symbol.is_weak && (!symbol.name.starts_with('_') || is_mangled(symbol.name));
    is_shared = is_shared || (tells && exports(other, symbol.name));
  });
  return is_shared;
}

class Search {
 public:
  Search(const Scene& scene, Wants wants) : scene_(scene), wants_(std::move(wants)) {
    for (const Source& source : scene.present) {
      present_.insert(source.binary);
      const bool is_object =
          source.binary ? source.binary->kind() == Binary::Kind::Object : source.path.ends_with(".o");
      if (source.standing >= Standing::Visible && !is_object)
        in_sight_.emplace(library_stem(source.path), &source);
      if (scene.is_from_log && source.binary)
        std::erase_if(wants_,
                      [&](const Want& want) { return scene.definition(*source.binary, want).has_value(); });
    }
    for (size_t i = 0; i < wants_.size(); ++i) open_.emplace(wants_[i].name(), i);
    if (!scene.user.path.ends_with(".a")) return;
    for (const DeclaredLibrary& library : scene.nearby->pkg_config().declared_by(scene.root(scene.user.path)))
      declared_.insert(library.name);
    lacks_declared_library_ = !absent_libraries_of(scene, scene.root(scene.user.path)).empty();
  }

  Providers among_libraries() && {
    for (const Source& source : scene_.present) {
      if (source.standing == Standing::Apart) consider(source, defined_by(*source.binary));
    }
    for (const NearbyFile& file :
         scene_.forms == ArchivesOnly ? NearbyFiles() : scene_.nearby->defining(symbols_of(wants_)))
      consider(file);
    if (scene_.forms != SharedFirst) consider_archives(true);
    cover();
    if (!open_.empty() && scene_.traces_archives()) consider_archives(false);
    cover();
    return std::move(chosen_);
  }

  Providers among_objects() && {
    constexpr size_t kMostObjectFiles = 5000;
    for (NearbyFile file :
         scene_.nearby->listed(&FolderIndex::objects, Zone::Own) | std::views::take(kMostObjectFiles)) {
      file.binary = scene_.inventory.open(*file.path);
      // One with a main is another program's own.
      if (scene_.nearby->could_use(file) && !exports(*file.binary, "main")) consider(file);
    }
    cover();
    return std::move(chosen_);
  }

 private:
  // Those that compete with shared libraries, or else the others.
  void consider_archives(bool first_choice) {
    for (NearbyFile file : scene_.nearby->listed(&FolderIndex::archives, Zone::Elsewhere)) {
      const std::string& path = *file.path;
      const bool is_wanted =
          scene_.forms == ArchivesOnly ||
          ((file.zone == Zone::Own || declared_.contains(link_name(path))) && !is_part_of_c_library(path));
      // An installed archive with a shared twin only adds that library's hidden names.
      if (!is_wanted && (first_choice || scene_.inventory.system.open(
                                             format("{}/lib{}.so", directory_of(path), library_stem(path)))))
        continue;
      file.binary = scene_.inventory.open(path);
      if (scene_.nearby->could_use(file)) consider(file);
    }
  }

  // Those that are still open. An object or a small library has fewer names than a link may lack.
  Wants defined_by(const Binary& binary) const {
    constexpr size_t kBytesForEachExport = 100;
    std::vector<size_t> positions;
    if (binary.bytes().size() / kBytesForEachExport < open_.size()) {
      binary.for_each_export([&](const Definition& symbol) {
        for (auto [entry, end] = open_.equal_range(symbol.name); entry != end; ++entry)
          positions.push_back(entry->second);
      });
    } else {
      for (const auto& [name, position] : open_) positions.push_back(position);
    }
    std::erase_if(positions, [&](size_t position) { return !scene_.definition(binary, wants_[position]); });
    sort_without_repeats(positions);
    Wants defined;
    for (const size_t position : positions) defined.push_back(wants_[position]);
    return defined;
  }

  void consider(const NearbyFile& file) {
    if (present_.contains(file.binary)) return;
    const Wants defined = defined_by(*file.binary);
    if (defined.empty()) return;
    const Source source{*file.path, file.binary, Standing::Nearby, file.zone};
    // Another release of a library that is in sight is no library to add.
    if (!is_release_of_one_in_sight(source) && !is_interposer(source.path) &&
        (file.zone == Zone::Own || is_meant_for_linking(source)))
      consider(source, defined);
  }

  bool is_release_of_one_in_sight(const Source& source) const {
    if (source.binary->kind() == Binary::Kind::Object) return false;
    const auto [first, last] = in_sight_.equal_range(library_stem(source.name()));
    return std::any_of(first, last, [&](const auto& entry) {
      const Source& seen = *entry.second;
      // A binding or a program is often named after the library that it uses, as curl.so is.
      const bool may_be_namesake =
          seen.binary && !scene_.is_on_windows &&
          (seen.binary == scene_.user.binary ||
           base_name(seen.path).starts_with("lib") != source.name().starts_with("lib"));
      return !may_be_namesake || share_a_definition(*seen.binary, *source.binary);
    });
  }

  void consider(const Source& source, const Wants& defined) {
    Provider provider{source};
    provider.is_declared = declared_.contains(link_name(source.path));
    provider.wants =
        those_where(defined, [&](const Want& want) { return is_real_definition(provider, want); });
    for (const Want& want : defined) definers_[want.name()].push_back(candidates_.size());
    candidates_.push_back(std::move(provider));
  }

  size_t count_within(const Source& source, std::string_view scope) const {
    return scope.empty() ? 0 : scene_.inventory.exports_of(*source.binary).count_within(std::array{scope});
  }

  // Whether linking to the file is the cure, and not a coincidence of names.
  bool is_real_definition(const Provider& provider, const Want& want) const {
    constexpr size_t kShortestTellingName = 4;
    const std::string_view name = want.name();
    const auto definition = scene_.definition(*provider.binary, want);
    if (!definition || (!want.stated.name.empty() && definition->version != want.stated.name)) return false;
    if (provider.standing == Standing::Apart || is_runtime(provider)) return true;
    const bool is_foreign = provider.zone != Zone::Own;
    if (is_foreign && (belongs_to_cxx_runtime(name) || name == "main" ||
                       (name.size() < kShortestTellingName && !provider.is_declared)))
      return false;
    // Any file that includes a header has weak copies of its templates and inline functions.
    if (!is_mangled(name) || !definition->is_weak || is_named_after(name, provider.path)) return true;
    if (!is_foreign && (scene_.is_link || name.starts_with("_ZT"))) return true;
    return name_path(name).scope_depth() > 0 && count_within(provider, name_family(name)) > 0;
  }

  auto plausibility(const Provider& provider) const {
    const bool wants_archive = scene_.forms == ArchivesFirst && !is_runtime(provider);
    const bool is_at_hand =
        scene_.finds(provider) || scene_.files.are_neighbours(provider.path, scene_.user.path);
    const bool is_apart = provider.standing == Standing::Apart;
    return std::tuple(provider.is_declared || (is_apart && scene_.is_link), provider.zone != Zone::Elsewhere,
                      is_meant_for_linking(provider), is_runtime(provider), provider.wants.size(), is_apart,
                      is_named_after(provider.wants[0].name(), provider.name()),
                      is_part_of_c_library(provider.name()), provider.name().starts_with("libstdc++"),
                      provider.zone == Zone::Own,
                      provider.is_shared() != wants_archive || !has_twin(scene_, provider), is_at_hand,
                      ~provider.binary->bytes().size());
  }

  // Whether nobody would give this name to a function of their own.
  bool is_distinctive(const Provider& provider, const Want& want) const {
    constexpr size_t kFewestOfAFamily = 3;
    const NamePath path = name_path(want.name());
    if (is_mangled(want.name()) && (path.parts.empty() || path.scope_depth() > 0)) return true;
    const std::string_view name = is_mangled(want.name()) ? path.leaf() : want.name();
    if (!want.stated.name.empty() || is_named_after(name, provider.name()) ||
        name == library_stem(provider.name()))
      return true;
    if (lacks_declared_library_) return false;
    if (provider.zone == Zone::Own)
      return scene_.is_link || !provider.is_shared() || !has_only_stock_words(name);
    return !starts_with_stock_word(name) &&
           (provider.wants.size() > 1 || count_within(provider, name_family(name)) >= kFewestOfAFamily);
  }

  Fact doubt_about(const Provider& best) const {
    const bool is_tied = best.is_declared || (scene_.is_link && best.standing == Standing::Apart);
    if (is_tied || is_runtime(best)) return {};
    // A library that merely has another linked into it is no alternative to the one that bears the names.
    const bool bears_names = std::ranges::any_of(best.wants, [&](const Want& want) {
      return is_mangled(want.name()) || !want.stated.name.empty() || is_named_after(want.name(), best.name());
    });
    for (const size_t position : definers_.at(best.wants[0].name())) {
      const Provider& other = candidates_[position];
      if (other.wants.empty()) continue;
      const bool is_as_near = other.zone == best.zone && other.standing == best.standing &&
                              !(scene_.is_link && best.zone == Zone::Own);
      if (is_as_near && other.is_shared() && best.is_shared() && other.name() != best.name() &&
          (!bears_names || library_stem(other.name()) == library_stem(best.name())) &&
          scene_.defined_by(*other.binary, best.wants).size() == best.wants.size())
        return fact::defines_too(scene_.shown(other.path), mention(best.wants));
    }
    for (const NearbyFile& other : best.wants.size() == 1 && best.zone != Zone::Own && !bears_names
                                       ? scene_.nearby->libraries()
                                       : NearbyFiles()) {
      if (is_named_after(best.wants[0].name(), *other.path) &&
          !library_stem(best.name()).starts_with(library_stem(*other.path)))
        return fact::prefix_is_of(*other.path);
    }
    const auto tells = [&](const Want& want) { return is_distinctive(best, want); };
    if (std::ranges::any_of(best.wants, tells)) return {};
    return lacks_declared_library_ ? fact::lacks_declared_library(scene_.user.path)
                                   : fact::generic_names(mention(best.wants));
  }

  // Takes the most plausible candidate, and then the most plausible for what is left, and so on.
  void cover() {
    // The earlier one wins a tie.
    using Rank = std::pair<decltype(plausibility(Provider())), size_t>;
    std::set<Rank, std::greater<>> queue;
    std::vector<Rank> ranks(candidates_.size());
    const auto enter = [&](size_t position) {
      if (!candidates_[position].wants.empty())
        queue.insert(ranks[position] = {plausibility(candidates_[position]), ~position});
    };
    for (size_t position = 0; position < candidates_.size(); ++position) enter(position);
    while (!queue.empty()) {
      Provider& best = chosen_.emplace_back(candidates_[~queue.begin()->second]);
      best.doubt = doubt_about(best);
      std::set<size_t> rivals;
      for (const Want& want : best.wants) {
        open_.erase(want.name());
        rivals.insert(definers_[want.name()].begin(), definers_[want.name()].end());
      }
      for (const size_t position : rivals) {
        queue.erase(ranks[position]);
        std::erase_if(candidates_[position].wants,
                      [&](const Want& want) { return !open_.contains(want.name()); });
        enter(position);
      }
    }
  }

  const Scene& scene_;
  Wants wants_;
  std::unordered_multimap<std::string_view, size_t>
      open_;  // The positions of those that no file is chosen for.
  std::unordered_set<const Binary*> present_;
  std::multimap<std::string, const Source*> in_sight_;  // By stem.
  std::set<std::string, std::less<>> declared_;
  bool lacks_declared_library_ = false;
  Providers candidates_;
  std::unordered_map<std::string_view, std::vector<size_t>> definers_;  // Positions among those.
  Providers chosen_;
};

}  // namespace

Providers find_providers(const Scene& scene, Wants wants) {
  return Search(scene, std::move(wants)).among_libraries();
}

Providers find_objects(const Scene& scene, Wants wants) {
  return Search(scene, std::move(wants)).among_objects();
}

Wants wants_of(const Providers& providers) {
  Wants wants;
  for (const Provider& provider : providers) append(wants, provider.wants);
  return wants;
}

// glibc's libm.a is a script that leads to libm-2.36.a.
std::string name_in_links(const Provider& provider) {
  const std::string stem = library_stem(provider.name());
  return is_part_of_c_library("lib" + stem + ".so") ? stem : std::string(link_name(provider.name()));
}

bool has_development_link(const Scene& scene, const Provider& provider) {
  return scene.files.exists(format("{}/lib{}.so", directory_of(provider.path), link_name(provider.name())));
}

std::string link_flag(const Scene& scene, const Provider& provider) {
  if (!provider.is_shared())
    return scene.is_link && provider.zone != Zone::Own ? "-l" + name_in_links(provider)
                                                       : std::string(base_name(provider.path));
  const std::string_view name = link_name(provider.name());
  const bool is_standard = is_toolchain_runtime(provider.name()) && name == library_stem(provider.name());
  const bool has_link = scene.is_from_log || has_development_link(scene, provider);
  return is_standard || has_link ? format("-l{}", name) : format("-l:{}", base_name(provider.path));
}

std::vector<DeclaredLibrary> absent_libraries_of(const Scene& scene, const std::string& archive) {
  std::vector<DeclaredLibrary> absent = scene.nearby->pkg_config().declared_by(archive);
  std::erase_if(absent, [&](const DeclaredLibrary& library) {
    return is_toolchain_runtime("lib" + library.name + ".so") ||
           !scene.nearby->starting_with("lib" + library.name + '.').empty();
  });
  return absent;
}

}  // namespace ldwhy
