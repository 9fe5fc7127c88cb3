#pragma once

#include "cli/options.hpp"
#include "diagnose/link/link_inquiry.hpp"

namespace ldwhy {

// The options of `link` that are its own.
struct LinkOptions {
  bool runs = false;
  std::string host;
  Strings allowed;
  linking::ToolSettings tools;
};

class CheckSetup;

// Throws UsageError if the host cannot be read.
linking::LinkSettings link_settings(const Options& options, const LinkOptions& own, const CheckSetup& setup);

// `link --run`. Returns the exit status, unless the command takes ldwhy's place or dies of a signal.
int run_link(const Options& options, LinkOptions own, const Strings& command);

}  // namespace ldwhy
