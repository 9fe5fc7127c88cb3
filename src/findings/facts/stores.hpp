#pragma once

#include "findings/fact.hpp"

// The stores of Nix and Guix.
namespace ldwhy::fact {

FACT(meets_stub_loader, File program, Text loader);
FACT(nix_ld_lacks_loader, File program, Text loader);
FACT(system_has_only_store, bool is_guix);
FACT(store_loader_looks_nowhere, File loader, bool is_guix);
FACT(store_lacks, Text package);

}  // namespace ldwhy::fact

namespace ldwhy::remedy {

REMEDY(ChangeSystem, enable_nix_ld);
REMEDY(Configure, set_nix_ld);
REMEDY(Configure, emulate_fhs);
REMEDY(Rebuild, package_with_hook, File program);
REMEDY(Install, restore_store_package, bool is_guix);
REMEDY(Install, add_to_nix_ld);
REMEDY(Install, take_from_store, Text library, File user, bool is_guix);

}  // namespace ldwhy::remedy
