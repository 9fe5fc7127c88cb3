#pragma once

#include "diagnose/inquiry.hpp"

namespace ldwhy {

// A library outside an object's scope that defines some of what the object lacks.
struct Provider {
  std::string path;
  const Binary* binary = nullptr;  // Null for a static library.
  const LoadedObject* loaded = nullptr;
  Zone zone = Zone::Own;
  OpenSymbols symbols{};
  bool is_at_hand = false;  // The user would find it by its name, or lies beside it.
  std::string rival{};      // Another library, as near, that defines the same names.

  std::string_view name() const;  // As DT_NEEDED would have it.
};

// The few libraries that between them define as many of `symbols` as can be, the most plausible first.
std::vector<Provider> find_providers(const Inquiry& inquiry, const LoadedObject& user, OpenSymbols symbols);

// Why the names may be no more than a coincidence. Empty if they show that the library is the one meant.
std::string doubt_about(const Inquiry& inquiry, const Provider& provider);

// Whether the symbol's prefix or namespace is the library's name, as udev_new is libudev's.
bool is_named_after(std::string_view symbol, std::string_view library);

}  // namespace ldwhy
