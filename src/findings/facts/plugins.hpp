#pragma once

#include "findings/fact.hpp"

// Plugins of the hosts in knowledge/plugin_hosts. `host` is the name of such a row, or of any program.
namespace ldwhy::fact {

FACT(judged_in_known_host, Text host, File program, bool by_entry_point);
FACT(judged_without_host, Text host, Text release, Number symbols);
FACT(needs_sibling_first, File plugin, File sibling, Text host);
FACT(is_loaded_too_early, File plugin, File sibling, bool is_listed);
FACT(sibling_defines, File sibling, Symbols symbols);
FACT(is_listed_at, File module, File list, Number line);
FACT(lists_absent_module, Text host, File module, bool goes_on);
FACT(looks_for_modules_elsewhere, Text host, Text folder, File usual);
FACT(is_listed_twice, File module, Text host, bool goes_on);
FACT(lies_with_other_release, File plugin, Text host, Text built_for, Text release);
FACT(is_for_other_host, File plugin, Text host, Text built_for, Text release);
FACT(is_of_release, File file, Text host, Text release);
FACT(host_lacks_symbols, File plugin, Text host, Symbols symbols);
FACT(host_does_not_export, File program, Symbols symbols);
FACT(entry_is_mangled, File plugin, Symbols entry_points, Text host);
FACT(exports_mangled, Text mangled, Text plain);
FACT(may_register_natives);
FACT(does_not_register, File addon);
FACT(is_left_to_programs);
FACT(entry_is_hidden, File plugin, Text entry_point, Text host);
FACT(host_loads_library, Text host, Strings libraries);
FACT(runs_within, Text host, File plugin);
FACT(is_of_same_package);
FACT(script_sets_path);
FACT(is_of_its_product);
FACT(is_plugin_of_framework);
FACT(links_only_together, File library, File mate);
FACT(has_unknown_host, File plugin, Symbols symbols);
FACT(lies_in_folder_of_plugins, File folder);
FACT(lacks_required_export, File plugin, Text symbol, Text host);

}  // namespace ldwhy::fact

namespace ldwhy::remedy {

// `line` is what line_to_load gives for the sibling, and may be empty.
REMEDY(Configure, load_sibling_first, File sibling, File plugin, Text line);
REMEDY(Install, install_listed_module, File module, Text host);
REMEDY(Configure, stop_loading, File module);
REMEDY(Configure, drop_repeated_line, File module);
REMEDY(Configure, drop_line, Text line);
REMEDY(Configure, correct_line, Text line);
REMEDY(Configure, restore_alternative, Text library);
// Where the sibling is not known.
REMEDY(Install, find_sibling, File plugin, Text host, Text line);
REMEDY(Install, use_matching_host, File program, Text host, Text release);
// `release` may be empty.
REMEDY(Rebuild, rebuild_for_host, File plugin, Text host, Text release);
REMEDY(EditSource, give_entry_c_linkage, File plugin);
REMEDY(EditSource, export_entry, File plugin, Text entry_point);
REMEDY(EditSource, rename_entry, Text entry_point, Text wanted, Text file_name);
REMEDY(EditSource, register_addon, File addon);
REMEDY(Rebuild, link_to_mate, File library, File mate);
REMEDY(EditSource, define_required_export, File plugin, Text symbol, bool is_magic_block);

}  // namespace ldwhy::remedy
