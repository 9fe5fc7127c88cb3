#include "diagnose/run_path_advice.hpp"

#include "diagnose/wording.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace ldwhy {

std::string run_path_entry_for(const Inquiry& inquiry, const LoadedObject& user, const std::string& folder) {
  const std::string from = inquiry.files.canonical(user.origin);
  std::string to = inquiry.files.canonical(folder);
  const std::string relative = relative_path(from, to);
  const auto steps = tokens(relative, "/");
  const auto steps_up = static_cast<size_t>(std::ranges::count(steps, ".."));
  const bool unrelated = steps_up > 0 && tokens(from, "/").size() - steps_up < (steps_up == 1 ? 1 : 2);
  return unrelated ? to : join_path("$ORIGIN", relative);
}

std::string run_path_command(const Inquiry& inquiry, const LoadedObject& user, const std::string& entry,
                             const std::optional<std::string_view>& replaced) {
  const std::string_view old = user.dynamic().run_path();
  std::vector<std::string> entries{entry};
  for (const std::string_view kept : tokens(old, ":")) {
    if (kept != replaced) add_once(entries, kept);
  }
  const std::string file = inquiry.quoted(user.path);
  // patchelf overwrites a run path in place, and the linker may have stored a symbol's name in its tail.
  const std::string removal = old.empty() ? "" : format("patchelf --remove-rpath {} && ", file);
  return format("{}patchelf {}--set-rpath {} {}", removal, user.dynamic().rpath ? "--force-rpath " : "",
                shell_quoted(join(entries, ":")), file);
}

std::vector<Fix> run_path_fixes(const Inquiry& inquiry, const LoadedObject& user, const std::string& entry,
                                const std::optional<std::string_view>& replaced) {
  if (user.path.empty()) return {};
  return {{format("link {} with {}", name_of(user), shell_quoted("-Wl,-rpath," + entry))},
          {"without rebuilding", run_path_command(inquiry, user, entry, replaced)}};
}

}  // namespace ldwhy
