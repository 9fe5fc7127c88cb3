#pragma once

#include "commands/link_run/open_symbols.hpp"
#include "diagnose/checker.hpp"

// The costly part of `link --run`: why a link has failed, or has left symbols open.
namespace ldwhy::linking {

// It has no findings where ldwhy can add nothing to what the tool has said.
Target explain_failed_link(const LinkTools& tools, const LinkSettings& settings, const Launch& launch);

// `path` is what the link has made. Throws UsageError if it cannot be told whether that is complete.
Target judge_finished_link(const LinkTools& tools, const LinkSettings& settings, const Checker& checker,
                           const Launch& launch, const std::string& path, const OpenSymbols& open);

}  // namespace ldwhy::linking
