#pragma once

#include "findings/fact.hpp"

// AppImages, jars and images: what is assumed of them, and what can be done about files that nobody can edit.
namespace ldwhy::fact {

FACT(judged_as_launched, Text bundle, Strings settings, Text loader, bool is_guessed);
FACT(judged_as_unpacked, Text program);
FACT(lacks_its_python, File program, File python);
FACT(launcher_may_differ);
FACT(starts_absent_program, File starter, Text program);
FACT(volume_may_bring_it);
FACT(is_started_by_launcher);
FACT(runtime_lacks_fuse, File appimage, Text library);
FACT(lacks_fusermount, bool can_do_without);
FACT(is_opened_for_graphics, File driver, bool has_other);
FACT(is_bundled_for_request, File file);
FACT(other_builds_passed_over, Text bundle, Strings systems);
FACT(other_images_passed_over, Text archive, Strings platforms);
FACT(has_no_build, File jar, Text wanted, Strings others);
FACT(jar_may_fall_back);
FACT(other_methods_are_found, Number count);
FACT(is_loaded_from_jar, Strings libraries);
FACT(is_extracted_to_noexec, File jar);

}  // namespace ldwhy::fact

namespace ldwhy::remedy {

REMEDY(Configure, start_without_mounting);
REMEDY(Configure, start_with_system_copy, Text library);
REMEDY(Configure, delete_bundled_copy, Text library, bool is_packed);
REMEDY(Configure, start_with_folder, bool is_packed);
REMEDY(Rebuild, leave_out_of_appimage, Text library, bool is_of_libc, bool system_has_one);
REMEDY(Rebuild, supply_started_program, bool is_image);
REMEDY(Rebuild, put_into_appimage, Text library);
REMEDY(Rebuild, reach_in_appimage, Text folder);
REMEDY(Install, get_bundle_for_older_glibc, File bundle);
REMEDY(Rebuild, as_its_maker, Fact advice);
REMEDY(Install, copy_whole_folder, File program);
REMEDY(Investigate, tell_its_maker, File bundle);
REMEDY(Install, get_jar_for, File jar, Text system);
REMEDY(Configure, extract_elsewhere);

}  // namespace ldwhy::remedy
