#include "findings/facts/bundles.hpp"

#include "report/words/wording.hpp"

namespace ldwhy::fact {

WORDS(
    judged_as_launched,
    "{bundle} is judged as its AppRun {is_guessed?is taken to start|starts} it, {loader?through {loader} and "
    "}with {settings?{settings:and}|no library path of its own}{is_guessed?; not all of AppRun could be "
    "read}");
WORDS(judged_as_unpacked,
      "the libraries in {program} are judged as PyInstaller unpacks them, with their folder first in "
      "LD_LIBRARY_PATH");
WORDS(lacks_its_python, "{program} was made by PyInstaller to open {python:path}, which is not there");
WORDS(launcher_may_differ,
      "Not all of AppRun could be read, so it may set this right. ldwhy run shows what happens.");
WORDS(starts_absent_program, "{starter} starts {program}, which does not exist");
WORDS(volume_may_bring_it,
      "A container of it starts only if a volume brings that file, or with another command.");
WORDS(is_started_by_launcher, "The application cannot start without it.");
WORDS(runtime_lacks_fuse, "{appimage} needs {library} to mount itself, and that is not installed");
WORDS(
    lacks_fusermount,
    "mounting an AppImage takes /dev/fuse and fusermount, which is not installed{can_do_without?; its option "
    "--appimage-extract-and-run does without}");
WORDS(
    is_opened_for_graphics,
    "The bundle uses OpenGL, which opens the system's {driver:path} once the program runs{has_other?, unless "
    "NVIDIA's driver serves the screen}.");
WORDS(is_bundled_for_request, "{file} is opened only on request, so the rest works without it.");
WORDS(other_builds_passed_over, "{bundle} also has builds for {systems:6}, which are passed over");
WORDS(other_images_passed_over,
      "{archive} also holds {platforms#an image|images} for {platforms}, which ldwhy does not judge");
WORDS(has_no_build, "{jar} has no native code for {wanted}, only for {others:8}");
WORDS(jar_may_fall_back,
      "What needs that code throws UnsatisfiedLinkError, unless it falls back on Java or on a library of the "
      "system.");
WORDS(other_methods_are_found, "Its {count} other methods are found, so only a call of one of these fails.");
WORDS(is_loaded_from_jar, "the jar's own code is taken to load its {libraries} first");
WORDS(is_extracted_to_noexec, "{jar} extracts its native code to /tmp, which is mounted noexec");

}  // namespace ldwhy::fact

namespace ldwhy::remedy {

WORDS(start_without_mounting, "start it without mounting it");
WORDS(start_with_system_copy, "start it with the system's {library}");
WORDS(delete_bundled_copy,
      "{is_packed?unpack it, delete its {library}, and from then on start squashfs-root/AppRun|delete the "
      "bundled {library}}");
WORDS(start_with_folder, "{is_packed?unpack it, and }start it with that folder in LD_LIBRARY_PATH");
WORDS(
    leave_out_of_appimage,
    "if you build the AppImage, {is_of_libc?leave {library} and the rest of the C library out, or start the "
    "program through their own loader|{system_has_one?leave {library} out, so that the system's is "
    "used|bundle one {library} that suits all its files}}");
WORDS(supply_started_program,
      "put the program there, or correct its path in {is_image?ENTRYPOINT or CMD|the launcher}");
WORDS(put_into_appimage, "if you build the AppImage, bundle {library}");
WORDS(reach_in_appimage, "if you build the AppImage, have AppRun or a run path lead to {folder}");
WORDS(get_bundle_for_older_glibc,
      "get a release of {bundle} that was built on a system no newer than this one, or build it on such a "
      "system");
WORDS(as_its_maker, "if you build the AppImage, {advice}");
WORDS(copy_whole_folder,
      "copy the whole folder in which {program} came, and start it there or through a symlink");
WORDS(tell_its_maker, "send this report to whoever builds {bundle}");
WORDS(get_jar_for, "get a release or classifier of {jar} that has a build for {system}");
WORDS(extract_elsewhere, "start Java with -Djava.io.tmpdir=FOLDER, for a folder that allows execution");

}  // namespace ldwhy::remedy
