#pragma once

#include "diagnose/link/link_inquiry.hpp"

// Where in a command a library belongs, and how it is written there.
namespace ldwhy::linking {

struct Place {
  size_t position = 0;
  InputMode mode{};
};

// The first place that comes after all these users, after the object files beside them, and if possible
// outside --whole-archive and -Bstatic.
Place place_after(const LinkInquiry& inquiry, const References& references);

// The same after all the inputs, where a shared library cannot take a symbol away from any of them.
Place place_at_end(const LinkInquiry& inquiry);

// -lNAME if that finds this very file at that place, and otherwise its path.
Strings words_for(const LinkInquiry& inquiry, const std::string& path, const Place& place);

// The words that name this input and nothing else. There are none inside a longer -Wl, word.
std::optional<CommandChange> words_of(const LinkInquiry& inquiry, const NamedInput& input);

// Advises, and where the input has words of its own makes, the change to this file.
void offer_instead(const LinkInquiry& inquiry, Finding& finding, const NamedInput& input,
                   const std::string& path);

void apply_changes(std::vector<CommandChange> changes, LinkCommand& command);

}  // namespace ldwhy::linking
