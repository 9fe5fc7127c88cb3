#include "findings/facts/host_logs.hpp"

#include "report/words/wording.hpp"

namespace ldwhy::fact {

WORDS(is_for_other_build,
      "{plugin?{plugin}|a module} was built for another release or configuration of {host}{built_for? "
      "({built_for}{release?, where this one has {release}})}");
WORDS(usual_unregistered_addon,
      "Node says the same of an addon that is not context-aware when a worker thread or a test runner loads "
      "it again.");
WORDS(may_be_of_sibling,
      "{sibling} defines such names as {symbol:name}, and {host} shows a module only those that it loaded "
      "earlier.");
WORDS(lacks_entry_point,
      "{plugin} does not export {entry_point?{entry_point}|the entry point}, which {host} looks for");
WORDS(usual_absent_entry_point,
      "It is compiled as C++ without extern \"C\", is hidden, or has another name, as in a file that was "
      "renamed or is of another release.");
WORDS(module_is_not_found, "{host} does not find {module}");
WORDS(has_two_interpreters, "a module brings a second copy of {host} into the process");
WORDS(is_in_two_class_loaders, "two class loaders of one JVM load {library}, and Java allows one");
WORDS(cannot_mount_image, "the AppImage cannot mount itself, since FUSE is absent or closed to it");
WORDS(is_not_in_bundle, "the bundle lacks {library}, or a library that this needs");
WORDS(is_refused_by_stub_loader,
      "{program} names the usual loader, which on NixOS is a stub that starts nothing");
WORDS(has_lost_archive,
      "the program has lost the archive that PyInstaller appended, as a cut download, strip or patchelf "
      "leaves it");
WORDS(has_qt_plugin_of_opencv, "one Qt has opened the platform plugin of the Qt that opencv-python bundles");
WORDS(has_no_display, "Qt's platform plugin loaded, and found no display");

}  // namespace ldwhy::fact

namespace ldwhy::remedy {

WORDS(export_entry_point,
      "define {entry_point?{entry_point}|it} extern \"C\" and with default visibility, or give the file the "
      "name that it was built under");
WORDS(install_host_module,
      "install the package that has {module} for this release of {host}, or correct the name");
WORDS(add_to_java_path, "install {library}, and name its folder with -Djava.library.path=FOLDER");
WORDS(link_without_interpreter,
      "link the module without {host}'s library: the program supplies its functions");
WORDS(use_one_class_loader,
      "load it from a class of the loader that both share, such as one in Tomcat's lib folder");
WORDS(extract_and_run, "run the AppImage without FUSE, with its option --appimage-extract-and-run");
WORDS(keep_bundle_whole, "run the program that is in dist, and keep its _internal folder beside it");
WORDS(add_binary_to_bundle,
      "build it again with --add-binary for {library}, or --collect-binaries for its package");
WORDS(use_bundle_for_older_system, "use a bundle that was built on a system as old as this one");
WORDS(restore_bundle, "get or build the program again, and keep it from being stripped or edited");
WORDS(use_headless_opencv, "replace opencv-python with opencv-python-headless, which has no Qt");
WORDS(give_qt_a_display, "set DISPLAY, or run it under xvfb-run or with QT_QPA_PLATFORM=offscreen");

}  // namespace ldwhy::remedy
