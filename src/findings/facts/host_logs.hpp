#pragma once

#include "findings/fact.hpp"

// What the messages of plugin hosts and of bundles show by themselves.
namespace ldwhy::fact {

FACT(is_for_other_build, File plugin, Text host, Text built_for, Text release);
FACT(usual_unregistered_addon);
FACT(may_be_of_sibling, Symbols symbol, File sibling, Text host);
FACT(lacks_entry_point, File plugin, Text entry_point, Text host);
FACT(usual_absent_entry_point);
FACT(module_is_not_found, Text module, Text host);
FACT(has_two_interpreters, Text host);
FACT(is_in_two_class_loaders, File library);
FACT(cannot_mount_image);
FACT(is_not_in_bundle, File library);
FACT(has_lost_archive);
FACT(is_refused_by_stub_loader, File program);
FACT(has_qt_plugin_of_opencv);
FACT(has_no_display);

}  // namespace ldwhy::fact

namespace ldwhy::remedy {

REMEDY(EditSource, export_entry_point, Text entry_point);
REMEDY(Install, install_host_module, Text module, Text host);
REMEDY(Configure, add_to_java_path, Text library);
REMEDY(Rebuild, link_without_interpreter, Text host);
REMEDY(Configure, use_one_class_loader);
REMEDY(Configure, extract_and_run);
REMEDY(Install, keep_bundle_whole);
REMEDY(Rebuild, add_binary_to_bundle, File library);
REMEDY(Install, use_bundle_for_older_system);
REMEDY(Install, restore_bundle);
REMEDY(Install, use_headless_opencv);
REMEDY(Configure, give_qt_a_display);

}  // namespace ldwhy::remedy
