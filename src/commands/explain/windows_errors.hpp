#pragma once

#include "commands/explain/log_scene.hpp"

// The steps of explain_log, for an error from Windows.
namespace ldwhy {

bool is_overshadowed_on_windows(const PastedError& error, const PastedError& other);
bool accounts_for_windows(const Finding& finding, const PastedError& error);
std::optional<Target> reproduce_on_windows(const PastedError& error, const NamedFiles& here);
Finding infer_on_windows(const LogScene& scene, const PastedError& error);
// The ldwhy command that finds out, if one can. `package` is that of the traceback's last frame.
std::string next_command_on_windows(const PastedError& error, const std::string& package);

// Says so if the DLL's folder is here and the DLL is not. Returns whether it did.
bool note_absent_file(const PastedError& error, const NamedFiles& here, Finding& finding);

}  // namespace ldwhy
