#pragma once

#include "diagnose/scene.hpp"
#include "symbols/difference.hpp"

namespace ldwhy {

// The files that might offer nearly the symbol wanted: those that are present, and the libraries of the
// user's own tree, since --as-needed drops one in which no name matched.
Sources neighbours_of(const Scene& scene);

// What one file offers in the place of the wanted names.
struct Offers {
  Source from;
  Wants wants;
  std::vector<std::string_view> names;  // In step with `wants`.

  Difference difference() const { return WantedName(wants[0].name()).difference(names[0]); }
  void show(Finding& finding, std::string (*spell)(std::string_view)) const;
};

// Returns the name in a neighbour that stands in for the wanted one, or nothing.
using OfferFinder =
    std::function<std::string_view(const Source& neighbour, const Want& want, const WantedName& name)>;
// Of the first neighbour among those with the most.
std::optional<Offers> best_offers(const Scene& scene, const Sources& neighbours, const Wants& wants,
                                  const OfferFinder& find);
// The nearest name in the file that differs by `most` to `least`, or nothing.
std::string_view nearest_name(const Scene& scene, const Source& source, const WantedName& name,
                              Difference most, Difference least);

// The visible file with the most definitions in the narrowest class, namespace or prefix of the symbol.
struct Ownership {
  const Source* owner = nullptr;
  std::string scope{};  // "c10::TensorImpl", or "udev".
  size_t count = 0;
};
class ScopeOwners {
 public:
  explicit ScopeOwners(const Scene& scene);

  Ownership of(std::string_view symbol) const;

 private:
  Ownership within(std::span<const std::string_view> scope, bool admits_runtimes,
                   bool admits_cxx_runtime) const;

  const Scene& scene_;
  std::vector<const Source*> libraries_;
  // A link may have thousands of objects, each with a few scopes.
  std::unordered_multimap<size_t, const Source*> objects_;
  Memo<Ownership> known_;
};

}  // namespace ldwhy
