// `link --run`: ldwhy as a step of a build. Standard output is the command's, so all is said on standard
// error.

#include "cli/link_run.hpp"

#include "cli/console.hpp"
#include "cli/setup.hpp"
#include "commands/link_run/judge_step.hpp"
#include "files/disk_tree.hpp"
#include "findings/facts/build_steps.hpp"
#include "os/launcher.hpp"
#include "os/this_process.hpp"
#include "report/build_step.hpp"
#include "report/formats.hpp"
#include "report/sentence.hpp"

namespace ldwhy {
namespace {

using linking::Launch;

// With a shell's status.
int report_no_start(const std::string& program, int error) {
  print_error(SystemError("cannot run " + program, error).what());
  return error == ENOENT ? 127 : 126;
}

Report report_on(Target target, const Policy& policy) {
  Report report{{std::move(target)}, {}, Question::Links};
  policy.apply(report);
  return report;
}

// Notes alone are not worth a build's log.
void tell(const Report& report, const Options& options, const Fact& ending) {
  if (std::ranges::none_of(report.targets[0].findings, [](const Finding& finding) {
        return finding.severity != Severity::Note && !finding.is_in_baseline;
      }))
    return;
  Terminal terminal = describe_standard_output(options.color);
  terminal.color &= options.color == "always" || is_terminal(Stream::Error);
  terminal.folds = !options.shows_all;
  write_standard_error(options.format == "text" ? render_build_step(report, terminal, ending)
                                                : render(report, options.format, terminal));
}

// The command's own failure must stand, whatever becomes of the explanation.
void explain_failure(const Options& options, const LinkOptions& own, const Launch& launch) try {
  const CheckSetup& setup = CheckSetup::open(options);
  const linking::LinkSettings settings = link_settings(options, own, setup);
  const Report report =
      report_on(explain_failed_link({setup.inventory, own.tools}, settings, launch), setup.policy);
  tell(report, options, fact::link_has_failed(launch.output));
} catch (const std::exception& error) {
  print_error(error.what());
}

// What is left of `ldwhy link --run -- gcc` once a build has put a compiler in place of its first word.
bool has_headless_setting(const Strings& command) {
  for (size_t i = 1; i + 1 < command.size(); ++i) {
    if (command[i] == "link" && command[i + 1] == "--run" && base_name(command[i - 1]) != "ldwhy")
      return true;
  }
  return false;
}

int check_output(const Options& options, const LinkOptions& own, const Launch& launch) {
  const linking::Products products = products_of(DiskTree(), launch);
  if (products.binary.empty()) return 0;
  if (!disk::status(products.binary)) {
    if (launch.asks_for_shared) print_error(words(fact::output_is_unchecked(launch.command[launch.program])));
    return 0;
  }
  // Unless it passes, the next build must not find it up to date.
  ProvisionalFiles provisional(products.files);
  const CheckSetup& setup = CheckSetup::open(options);
  const Binary* binary = *setup.system.open(products.binary);
  const bool is_elf = binary->is_dynamic() && !binary->is_for_windows();
  // The same build may make the host later, which matters only to a library that needs it.
  LinkOptions for_now = own;
  if (!own.host.empty() && !disk::status(find_program(own.host, setup.system))) for_now.host.clear();
  const linking::LinkSettings settings = link_settings(options, for_now, setup);
  // The linker itself lets no program through with open symbols.
  const linking::OpenSymbols open =
      is_elf && (launch.asks_for_shared || !binary->is_program())
          ? find_open_symbols(setup.inventory, settings, launch, *binary, products.binary)
          : linking::OpenSymbols();
  if (open.names.empty() && !(options.audit && is_elf)) {
    provisional.keep();
    return 0;
  }
  const Report report =
      report_on(judge_finished_link({setup.inventory, own.tools}, link_settings(options, own, setup),
                                    setup.checker, launch, products.binary, open),
                setup.policy);
  const int status = setup.policy.exit_status(report);
  if (status == 0) provisional.keep();
  tell(report, options,
       status == 0 ? fact::output_is_kept(launch.output)
                   : fact::output_is_removed(launch.output, has_error(report.targets[0].findings)));
  return status;
}

}  // namespace

linking::LinkSettings link_settings(const Options& options, const LinkOptions& own, const CheckSetup& setup) {
  linking::LinkSettings settings{.audit = options.audit,
                                 .is_for_python = !options.python.empty(),
                                 .host = own.host.empty() ? "" : find_program(own.host, setup.system),
                                 .allowed = own.allowed,
                                 .known_hosts = &setup.checker.knowledge(),
                                 .is_build_step = own.runs};
  if (!own.host.empty()) setup.system.open_named(settings.host);
  return settings;
}

int run_link(const Options& options, LinkOptions own, const Strings& command) {
  options.policy();  // Wrong usage is told before anything is made.
  // A tree that remembers would not see what the command makes.
  const Launch launch = own_variable("LDWHY_LINK_DISABLE").value_or("").empty()
                            ? linking::read_launch(DiskTree(), command)
                            : Launch{command};
  for (const std::string& setting : options.variables) {
    if (const size_t equals = setting.find('='); equals != std::string::npos)
      set_own_variable(setting.substr(0, equals).c_str(), setting.substr(equals + 1).c_str());
  }
  if (launch.work == Launch::Work::NoLink) return report_no_start(command[0], become(command));
  const SubprocessResult result = run_in_own_place(command);
  if (result.start_error) return report_no_start(command[0], result.start_error);
  if (result.signal) die_of(result.signal);
  if (!result.succeeded() && has_headless_setting(command)) {
    print_error(words(fact::first_word_was_replaced(command[0])));
    return result.status;
  }
  if (launch.work == Launch::Work::Untold) {
    if (result.succeeded()) print_error(words(fact::output_is_unchecked(command[launch.program])));
    return result.status;
  }
  // The same command has just run with all the user's rights, and containers often have no means to confine
  // it.
  own.tools.is_unconfined = true;
  if (result.succeeded()) return check_output(options, own, launch);
  explain_failure(options, own, launch);
  return result.status;
}

}  // namespace ldwhy
