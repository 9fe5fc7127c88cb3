#pragma once

#include <functional>

#include "diagnose/inquiry.hpp"

namespace ldwhy {

// A library that might offer nearly the symbol wanted. `object` is null for one that is not loaded.
struct Neighbour {
  const Binary* binary = nullptr;
  std::string path;
  const LoadedObject* object = nullptr;
};

// The user's scope, the user itself, the rest of the process, and in a full diagnosis the libraries of its
// own package: --as-needed drops a library in which no name matched.
std::vector<Neighbour> neighbours_of(const Inquiry& inquiry, const LoadedObject& user);

struct Offer {
  OpenSymbol symbol;
  std::string_view offered;
};

struct BestOffers {
  Neighbour from;
  std::vector<Offer> offers;

  OpenSymbols symbols() const;
};

// Returns the name in `image` that stands in for the symbol, or nothing.
using OfferFinder = std::function<std::string_view(const Neighbour& neighbour, const OpenSymbol& symbol)>;

// The first neighbour among those with the most offers.
std::optional<BestOffers> best_offers(const std::vector<Neighbour>& neighbours, const OpenSymbols& symbols,
                                      const OfferFinder& find);

void add_near_misses(Finding& finding, const std::vector<Offer>& offers,
                     std::string (*spell)(std::string_view));

// The loaded object with the most definitions in the narrowest class, namespace or prefix that holds the
// symbol.
struct Ownership {
  const LoadedObject* owner = nullptr;
  std::string scope{};  // "c10::TensorImpl", or "udev".
  size_t count = 0;
};
Ownership find_owner(const Inquiry& inquiry, const LoadedObject& user,
                     const std::vector<const LoadedObject*>& visible, std::string_view symbol);

}  // namespace ldwhy
