#include "findings/facts/stores.hpp"

#include "report/words/wording.hpp"

namespace ldwhy::fact {

WORDS(meets_stub_loader, "{program} needs the loader {loader}, which on NixOS is a stub that starts nothing");
WORDS(nix_ld_lacks_loader, "{program} is started by nix-ld, which finds no loader for it at {loader}");
WORDS(
    system_has_only_store,
    "It was built for another distribution. Here each C library lies in {is_guix?Guix|Nix}'s store, with its "
    "loader.");
WORDS(
    store_loader_looks_nowhere,
    "The loader is {is_guix?Guix|Nix}'s, {loader:path}, which reads neither /etc/ld.so.cache nor /usr/lib.");
WORDS(store_lacks,
      "It names {package}, which is not in the store: it was collected as garbage, or not copied along.");

}  // namespace ldwhy::fact

namespace ldwhy::remedy {

WORDS(enable_nix_ld, "set `programs.nix-ld.enable = true;` in the system's configuration, and switch to it");
WORDS(set_nix_ld, "tell nix-ld where the loader is");
WORDS(emulate_fhs, "run it where the usual paths exist");
WORDS(package_with_hook,
      "package {program} with autoPatchelfHook in nativeBuildInputs, and its libraries in buildInputs");
WORDS(restore_store_package, "fetch that package again with {is_guix?Guix|Nix}, or copy the whole closure");
WORDS(add_to_nix_ld, "add the package that has it to programs.nix-ld.libraries; this finds it");
WORDS(take_from_store,
      "add {is_guix?Guix|Nix}'s package of {library} to the {is_guix?inputs|buildInputs} of {user}, or put "
      "that "
      "package's lib folder in LD_LIBRARY_PATH; this finds it");

}  // namespace ldwhy::remedy
