#pragma once

#include "diagnose/inquiry.hpp"

namespace ldwhy {

// The run-path entry by which `user` would find a folder: from $ORIGIN, unless the two have nothing in
// common.
std::string run_path_entry_for(const Inquiry& inquiry, const LoadedObject& user, const std::string& folder);

// The command that puts `entry` first in the user's run path, and takes `replaced` out.
std::string run_path_command(const Inquiry& inquiry, const LoadedObject& user, const std::string& entry,
                             const std::optional<std::string_view>& replaced = std::nullopt);

// The two ways to give `user` that entry: when it is linked, and afterwards.
std::vector<Fix> run_path_fixes(const Inquiry& inquiry, const LoadedObject& user, const std::string& entry,
                                const std::optional<std::string_view>& replaced = std::nullopt);

}  // namespace ldwhy
