#pragma once

#include "findings/fact.hpp"

// What a package that is not installed declares, and how a wheel breaks its platform tag.
namespace ldwhy::fact {

FACT(cannot_be_installed, File package, Text damage);
FACT(is_no_root, Text archive);
FACT(is_one_of_images, Text archive, Number count, Text machine);
FACT(judged_on_stand_in, Text platform, Text libraries);
FACT(judged_with_requirements, File package, Strings archives);
FACT(image_sets, Text setting);
FACT(symlink_leads_outside, Text link, Text target);
FACT(symlink_becomes_text, Text link);
FACT(is_outdated, Text package);
FACT(comes_from_dependency, Text library, Text plugin, Strings packages);
FACT(no_dependency_is_tied, Strings absent);
FACT(suggestion_may_hold, Strings packages);
FACT(is_undeclared, File file, Text library, Text package);
FACT(is_found_in_package, Text path, Text package);
FACT(absent_may_bring, Strings absent);
FACT(belies_tag, File file, bool by_libc, Text actual, Text tag);
FACT(is_named_for_other_platform, File file, Text suffix, Text tag);
FACT(is_extension_in_pure_wheel, File file);
FACT(tag_forbids_versions, File file, Strings versions, Text tag);
FACT(tag_goes_up_to, Strings versions);
FACT(tag_lacks_library, File file, Text library, Text tag, bool is_held);
FACT(is_found_only_here, Text path);
FACT(is_outside_tag, Text library, Text tag, bool is_driver, Owner wheel);
FACT(tag_lacks_symbol, File file, Text symbol, Text library, Text tag);
FACT(tag_lacks_level, File file, Number level, Text tag);

}  // namespace ldwhy::fact

namespace ldwhy::remedy {

REMEDY(Install, fetch_package_again);
REMEDY(EditBinary, before_packaging, Fact advice);
// `manager` is a Package::Manager.
REMEDY(Rebuild, add_to_depends, Text library, Number manager);
REMEDY(Rebuild, declare_dependency, Text package, Number manager);
REMEDY(Install, install_suggestion, Strings packages);
REMEDY(Rebuild, build_for_tag, Text machine, Text actual);
REMEDY(Rebuild, build_in_image, Text tag);
REMEDY(Rebuild, retag, Text tag, bool for_versions);
REMEDY(Rebuild, name_module_for, Text platform);
REMEDY(Rebuild, declare_extension);
REMEDY(Rebuild, reach_bundled_copy, Text library);
REMEDY(Rebuild, drop_unused_library, Text library);
REMEDY(EditBinary, bundle);
REMEDY(Rebuild, link_in_or_require);
REMEDY(EditSource, do_without_symbol, Text symbol);
REMEDY(Rebuild, compile_for_baseline);

}  // namespace ldwhy::remedy
