#pragma once

#include "diagnose/inquiry.hpp"

namespace ldwhy {

// That no symbol is left open without a library may be luck: a stub, another release or another
// implementation can answer in its place, and a file does not record who answered at the link.
struct HiddenUse {
  std::string reason;
  bool is_far_fetched = false;
};

// Nothing if the files show that the missing library supplied no symbol.
std::optional<HiddenUse> find_hidden_use(const Inquiry& inquiry, const Request& missing);

}  // namespace ldwhy
