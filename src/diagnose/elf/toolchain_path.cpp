#include "diagnose/elf/edit_advice.hpp"
#include "findings/facts/toolchains.hpp"
#include "inventory/toolchain_homes.hpp"
#include "loader/simulate.hpp"
#include "support/paths.hpp"

namespace ldwhy {
namespace {

// What the loader's own search does not find, with what was only supposed to be found.
void add_unfound_names(const Process& process, Strings& names) {
  for (const Request& request : process.requests) {
    if (!request.object || request.taken.rule == Rule::Substitute) add_once(names, request.name);
  }
}

}  // namespace

void offer_toolchain_path(const LoadInquiry& inquiry, Finding& finding, const std::string& copy) {
  const TargetSystem& system = inquiry.inventory.system;
  const LanguageToolchain* toolchain = toolchain_with(base_name(copy));
  if (!toolchain) return;
  for (const ToolchainFolders& folders : installations_of(system, *toolchain)) {
    if (!has(folders, directory_of(copy))) continue;
    // One setting must serve all the libraries of that installation, which need each other.
    Strings names;
    add_unfound_names(inquiry.process, names);
    add_unfound_names(*simulate(system, {.openings = {{copy}}}), names);
    Strings wanted;
    for (const std::string& name : names) {
      const LanguageToolchain* owner = toolchain_with(name);
      if (!owner || owner->name != toolchain->name) continue;
      const std::string path =
          find_in_folders(folders, name, [&](const std::string& one) { return inquiry.files.exists(one); });
      if (!path.empty()) add_once(wanted, directory_of(path));
    }
    if (wanted.empty()) return;
    std::ranges::sort(wanted);
    return propose(finding, {{way_of_prepending(inquiry, "LD_LIBRARY_PATH", wanted,
                                                remedy::put_toolchain_on_library_path(toolchain->name))}});
  }
}

}  // namespace ldwhy
