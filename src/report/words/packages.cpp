#include "findings/facts/packages.hpp"

#include "report/words/wording.hpp"

namespace ldwhy::fact {

WORDS(cannot_be_installed, "{package} cannot be installed: {damage}");
WORDS(is_no_root, "{archive} is no root file system, so it is judged as unpacked in a folder");
WORDS(is_one_of_images, "{archive} holds images for {count} architectures; this is the one for {machine}");
WORDS(judged_on_stand_in,
      "judged on a stand-in for {platform}, taken to have {libraries} with the exports of "
      "Debian's builds; --root names a real system");
WORDS(judged_with_requirements,
      "{package} is judged with what it requires of the other packages: {archives}");
WORDS(image_sets, "the image sets {setting}");
WORDS(symlink_leads_outside, "the symlink {link} was not followed: {target} is outside the package");
WORDS(symlink_becomes_text, "{link} is stored as a symlink, which pip installs as a text file");
WORDS(is_outdated, "{package} is older here than the package asks for, so it counts as absent");
WORDS(comes_from_dependency,
      "{library?{library} is|the symbols that {plugin} leaves open are} taken to come from {packages#|one of "
      "}{packages}, which the package declares and this system lacks");
WORDS(no_dependency_is_tied,
      "{absent?The package also depends on {absent}, absent here, but nothing ties this library to those|No "
      "dependency that the package declares and this system lacks would bring it}.");
WORDS(suggestion_may_hold,
      "The package only recommends or suggests {packages}, absent here, which may hold it.");
WORDS(is_undeclared, "{file} needs {library}, which no dependency of {package} brings");
WORDS(is_found_in_package,
      "Here it is found as {path}, {package?of the package {package}|which no package owns}.");
WORDS(absent_may_bring,
      "What {absent} {absent#depends|depend} on is not known, since {absent#it is|they are} absent here.");
WORDS(belies_tag, "{file} is {by_libc?linked to|for} {actual}, but the wheel is tagged {tag}");
WORDS(is_named_for_other_platform, "{file} is named for {suffix}, so no Python of {tag} finds it");
WORDS(is_extension_in_pure_wheel, "{file} is an extension module, but the wheel is tagged for any platform");
WORDS(tag_forbids_versions, "{file} needs {versions}, which {tag} does not allow");
WORDS(tag_goes_up_to, "pip installs it on systems that go up to {versions} only.");
WORDS(tag_lacks_library,
      "{file} needs {library}, which {tag} does not provide and {is_held?no run path finds in the wheel|the "
      "wheel does not hold}");
WORDS(is_found_only_here, "Here it is found as {path}; other systems need not have it.");
WORDS(is_outside_tag,
      "{library} is outside {tag}, and comes with {is_driver?the GPU's driver|{wheel?the {wheel:full}|a "
      "requirement that is not here, where its run path leads}}");
WORDS(tag_lacks_symbol, "{file} uses {symbol}, which not every {library} of {tag} exports");
WORDS(tag_lacks_level,
      "{file} is marked as needing x86-64-v{level}, and {tag} promises any x86-64 processor");

}  // namespace ldwhy::fact

namespace ldwhy::remedy {

WORDS(fetch_package_again, "download or build the package again");
WORDS(before_packaging, "before packaging, {advice}");
WORDS(add_to_depends,
      "add the package that holds {library} to {manager=Depends, as dpkg-shlibdeps "
      "would|||Requires|depends|depends}");
WORDS(declare_dependency, "add {package} to {manager=Depends|||Requires|depends|depends}");
WORDS(install_suggestion, "if it is wanted, install {packages#|one of }{packages}");
WORDS(build_for_tag, "build it for {machine}, or tag the wheel for {actual}");
WORDS(build_in_image, "build the wheel in the {tag} image");
WORDS(retag, "tag {for_versions?it {tag}, the oldest that allows its versions|the wheel {tag}}");
WORDS(name_module_for, "build it with the EXT_SUFFIX of the target's Python, which has {platform} in it");
WORDS(declare_extension,
      "declare the extension to the build backend, so that it tags the wheel for this platform");
WORDS(reach_bundled_copy, "link it with a run path from $ORIGIN to the wheel's {library}");
WORDS(drop_unused_library, "it uses no symbol of {library}: link it with -Wl,--as-needed");
WORDS(bundle, "bundle it in the wheel");
WORDS(link_in_or_require, "link it statically, or require a package that provides it");
WORDS(do_without_symbol, "do without {symbol}, or build the wheel for a newer tag");
WORDS(compile_for_baseline, "compile it with -march=x86-64, and choose faster code at run time");

}  // namespace ldwhy::remedy
