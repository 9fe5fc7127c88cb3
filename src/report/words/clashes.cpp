#include "findings/facts/clashes.hpp"

#include "report/words/wording.hpp"

namespace ldwhy::fact {

WORDS(brings_second_host, "{user} brings {copy?{copy}, }a second copy of what {host} has in it");
WORDS(asks_for_second_host, "{user} needs {copy}, which would be a second copy of what {host} has in it");
WORDS(would_start_on_state_of_host,
      "To install {copy}, or to have it found, is no cure: its start-up code would crash the process.");
WORDS(host_exports_too, "{host:full} exports {count:function} that {copy:full} also defines.");
WORDS(starts_on_state_of_host,
      "The start-up code of {copy} runs on the functions and variables of {host}, which are in use already.");
WORDS(takes_from_second_copy,
      "{user} takes {symbols} from {copy}, whose state is not that of the copy which is running.");
WORDS(keeps_own_state, "{copy} calls its own copy, which nothing has set up.");
WORDS(mixes_qt, "{part} is of another installation of Qt than the {core} that is loaded");
WORDS(qt_part_is, "{part:full}{release?, of Qt {release},} is loaded{opened? for {opened:path}}.");
WORDS(
    qt_parts_must_match,
    "The parts of Qt share private interfaces, and abort with \"Cannot mix incompatible Qt library\" unless "
    "they are of one release.");
WORDS(brings_second_qt, "{user} brings {second} into a process whose Qt is {first}");
WORDS(process_then_crashed, "{program} crashed with both loaded.");

}  // namespace ldwhy::fact

namespace ldwhy::remedy {

WORDS(install_build_for_host,
      "in place of {user:product}, install a build that was made for {host:path}{installer?, with "
      "{installer}}");
WORDS(leave_host_off_link,
      "leave {copy?{copy}|that copy} off the link of {user}: {host} supplies its functions");
WORDS(build_with_headers_of_host,
      "rebuild {user} with the headers of {host:path}, and leave {copy?{copy}|that copy} off the link");
WORDS(use_host_linked_to, "in place of {host:path}, run a build of it that is itself linked to {copy}");
WORDS(take_off_variable, "take {folder:path} out of {variable}");
WORDS(load_part_of_own_qt, "have {own:path} loaded, and not {part:path}");
WORDS(take_qt_from, "take all of Qt from {folder:path}");
WORDS(use_plugins_of_own_qt,
      "have Qt look only among the plugins that came with {core:path}: see qt.conf, and what sets "
      "QT_PLUGIN_PATH or QT_QPA_PLATFORM_PLUGIN_PATH");
WORDS(complete_qt,
      "install the {part} of {release?Qt {release}|the same build} beside {core:path}, and have it found "
      "there");

}  // namespace ldwhy::remedy
