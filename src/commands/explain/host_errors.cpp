#include "commands/explain/host_errors.hpp"

#include "findings/facts/host_logs.hpp"
#include "findings/facts/libraries.hpp"
#include "findings/facts/logs.hpp"
#include "findings/facts/plugins.hpp"
#include "findings/facts/runs.hpp"
#include "knowledge/bundlers.hpp"
#include "knowledge/host_messages.hpp"
#include "knowledge/library_names.hpp"
#include "knowledge/plugin_hosts.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"

namespace ldwhy {
namespace {

using enum Complaint;

// One without a row has no conventions.
PluginHost host_of(const PastedError& error) {
  const auto row = std::ranges::find(kPluginHosts, error.plugin_host, &PluginHost::name);
  return row == kPluginHosts.end() ? PluginHost{.name = error.plugin_host, .program = ""} : *row;
}

// The message's own line up to its start. R and Lua end their part with a colon and a line break.
std::string_view words_before(const PastedError& error) {
  const std::string_view context = error.context;
  const size_t line = context.rfind('\n');
  if (line == std::string_view::npos) return context;
  const std::string_view earlier = context.substr(0, line);
  const bool is_continued = trim(context.substr(line)).empty() && trim(earlier).ends_with(':');
  return context.substr((is_continued ? earlier.rfind('\n') : line) + 1);
}

bool is_entry_point(const PluginHost& host, const PastedError& error) {
  const std::string globs = format("{} {}", host.entry_points, host.common_entry_points);
  // Apache's modules also refer to each other by such names.
  return matches_any_glob(replace_all(globs, "%s", plugin_name(error.object)), error.symbol) ||
         contains(words_before(error), "API module structure");
}

// nginx writes 1.22.1 as 1022001.
std::string as_written(const PluginHost& host, const std::string& release) {
  const uint64_t number = host.mark == ReleaseMark::Nginx ? parse_number(release).value_or(0) : 0;
  return number == 0 ? release : format("{}.{}.{}", number / 1000000, number / 1000 % 1000, number % 1000);
}

File plugin_of(const PastedError& error) { return error.object.empty() ? "the module" : error.object; }

Remedy rebuild(const PastedError& error, const PluginHost& host) {
  return remedy::rebuild_for_host(plugin_of(error), host.name, "").run(std::string(host.rebuild));
}

Remedy load_first(const PastedError& error, const PluginHost& host, std::string_view module) {
  const std::string sibling =
      has_slash(error.object) ? join_path(directory_of(error.object), module) : std::string(module);
  return remedy::load_sibling_first(sibling, plugin_of(error), line_to_load(host, sibling));
}

void explain_symbol_of_plugin(const PastedError& error, Finding& finding) {
  const PluginHost host = host_of(error);
  const Symbols symbol(error.symbol);
  const std::string_view sibling = module_that_defines(host.name, error.symbol);
  const bool is_of_host = matches_any_glob(host.api, error.symbol);
  if (!sibling.empty() && sibling != base_name(error.object)) {
    finding.cause = Cause::LoadOrder;
    finding.message = fact::needs_sibling_first(plugin_of(error), sibling, host.name);
    finding.evidence = {fact::may_be_of_sibling(symbol, sibling, host.name)};
    finding.remedies = {load_first(error, host, sibling), rebuild(error, host)};
    finding.root = format("{} {}", error.object, sibling);
    return;
  }
  // PostgreSQL's names have no form by which to tell them.
  if (is_of_host || (finding.cause == Cause::Unexplained && host.has_open_api && host.api.empty())) {
    finding.cause = Cause::HostMismatch;
    finding.message = fact::host_lacks_symbols(plugin_of(error), host.name, symbol);
    finding.evidence.clear();
    finding.remedies = {rebuild(error, host)};
  }
  if (host.list == ModuleList::None) return;
  finding.remedies.insert(
      finding.cause == Cause::Unexplained ? finding.remedies.begin() : finding.remedies.end(),
      remedy::find_sibling(plugin_of(error), host.name, line_to_load(host, "NAME.so")));
}

void allow_for_bundle(const PastedError& error, Finding& finding) {
  const auto put_first = [&](Remedy fix) {
    finding.remedies.insert(finding.remedies.begin(), std::move(fix));
  };
  const std::string_view before = words_before(error);
  if (error.complaint == CannotOpen && contains(error.quotation, "dlopen(): error loading"))
    return finding.add(remedy::extract_and_run());
  const bool is_of_bootloader =
      contains(before, "loading Python lib") || contains(before, "load Python shared library");
  if (is_of_bootloader && error.complaint == CannotOpen && has_slash(error.library)) {
    finding.cause = Cause::NotInstalled;
    finding.message = fact::package_lacks_file(base_name(error.library));
    finding.evidence.clear();
    finding.remedies = {remedy::keep_bundle_whole()};
    return;
  }
  if (error.complaint != MissingVersion && error.complaint != UndefinedSymbol) return;
  if (finding.cause == Cause::RuntimeTooOld && (is_of_bootloader || bundler_of(error.object)) &&
      !bundler_of(error.library))
    return put_first(remedy::use_bundle_for_older_system());
  // A program outside the bundle has got one of its libraries, or one inside has given its own to the
  // system's.
  const Bundler* bundler = bundler_of(error.library.empty() ? error.object : error.library);
  const bool is_child = is_absolute(error.program) ? !bundler_of(error.program)
                                                   : !error.program.empty() && error.program == error.object;
  if (!bundler || (!is_child && (error.library.empty() || error.object.empty() || bundler_of(error.object))))
    return;
  const std::string& stray = error.library.empty() ? error.object : error.library;
  finding.cause = Cause::WrongCopy;
  finding.message = fact::meets_other_copy(is_child ? error.program : error.object, stray);
  finding.remedies = {remedy::leave_out_of_bundle(stray)};
  if (is_child) put_first(remedy::restore_library_path("", bundler->saved_path));
}

}  // namespace

void read_words_of_host(PastedError& error) {
  if (!is_from_loader(error.complaint) || error.is_of_windows) return;
  if (error.object.ends_with(".node")) error.plugin_host = "Node.js";
  const std::string_view before = words_before(error);
  for (const HostWords& words : words_of_hosts()) {
    const size_t start = before.rfind(words.before);
    if (!error.plugin_host.empty() || start == std::string_view::npos ||
        !contains(before.substr(start), words.later))
      continue;
    error.plugin_host = words.host;
    for (const std::string_view word : tokens(before.substr(start), " \n':(),")) {
      if (has_slash(word) && is_shared_library_name(base_name(word))) error.plugin = word;
    }
  }
  if (error.complaint == CannotOpen && error.object.empty() && !has_slash(error.library) &&
      base_name(error.plugin) != error.library)
    error.object = error.plugin;
  if (error.complaint == UndefinedSymbol && !error.plugin_host.empty() &&
      is_entry_point(host_of(error), error))
    error.complaint = NoPluginEntry;
}

// PHP tries a name as it is, and again in its own folder with .so added.
bool is_other_spelling(const PastedError& error, const PastedError& other) {
  if (error.complaint != CannotOpen || error.plugin_host != "PHP" || other.plugin_host != "PHP" ||
      &error == &other || !has_slash(error.library))
    return false;
  const std::string_view name = base_name(error.library);
  const std::string_view tried =
      base_name(has_slash(other.library) || other.object.empty() ? other.library : other.object);
  return tried.ends_with(".so") && !tried.ends_with(".so.so") && plugin_name(name) == plugin_name(tried) &&
         name != tried;
}

void read_host_error(const PastedError& error, Finding& finding) {
  const PluginHost host = host_of(error);
  const auto say = [&](Cause cause, Fact message, Remedies remedies, Fact evidence = {}) {
    finding.cause = cause;
    finding.message = std::move(message);
    finding.remedies = std::move(remedies);
    finding.add(std::move(evidence));
  };
  switch (error.complaint) {
    case OtherHostRelease:
    case NotRegistered:
      return say(Cause::HostMismatch,
                 fact::is_for_other_build(error.object, host.name, as_written(host, error.version),
                                          as_written(host, error.detail)),
                 {rebuild(error, host)},
                 error.complaint == NotRegistered ? fact::usual_unregistered_addon() : Fact());
    case NoMagicBlock:
      return say(Cause::NotExported,
                 fact::lacks_required_export(plugin_of(error), host.required_export, host.name),
                 {remedy::define_required_export(plugin_of(error), host.required_export, true)});
    case NoPluginEntry:
      return say(Cause::NotExported, fact::lacks_entry_point(plugin_of(error), error.symbol, host.name),
                 {remedy::export_entry_point(error.symbol)}, fact::usual_absent_entry_point());
    case NoSiblingModule: {
      const std::string sibling = lowercase(error.detail) + ".so";
      return say(Cause::LoadOrder, fact::needs_sibling_first(plugin_of(error), sibling, host.name),
                 {load_first(error, host, sibling)});
    }
    case NoHostModule:
      return say(Cause::NotInstalled, fact::module_is_not_found(error.detail, host.name),
                 {remedy::install_host_module(error.detail, host.name)});
    case NotInJavaPath: {
      const std::string file = error.is_of_windows ? error.detail + ".dll" : format("lib{}.so", error.detail);
      return say(Cause::SearchPath, fact::module_is_not_found(file, host.name),
                 {remedy::add_to_java_path(file)});
    }
    case SecondInterpreter:
      return say(Cause::DuplicateRuntime, fact::has_two_interpreters(host.name),
                 {remedy::link_without_interpreter(host.name)});
    case SecondClassLoader:
      return say(Cause::DuplicateRuntime, fact::is_in_two_class_loaders(error.library),
                 {remedy::use_one_class_loader()});
    case NoFuse: return say(Cause::NotInstalled, fact::cannot_mount_image(), {remedy::extract_and_run()});
    case NotBundled:
      return say(Cause::NotInstalled, fact::is_not_in_bundle(error.library),
                 {remedy::add_binary_to_bundle(error.library)});
    default: return say(Cause::DamagedFile, fact::has_lost_archive(), {remedy::restore_bundle()});
  }
}

void allow_for_host(const PastedError& error, Finding& finding) {
  if (error.is_of_windows || error.is_of_macos) return;
  const bool lacks_symbol = error.complaint == UndefinedSymbol || error.complaint == UndefinedUnderMusl;
  if (error.version.starts_with("Qt_") && is_from_loader(error.complaint)) {
    finding.remedies.insert(finding.remedies.begin(), remedy::keep_one_qt());
  } else if (lacks_symbol && error.version.empty() && !error.plugin_host.empty()) {
    explain_symbol_of_plugin(error, finding);
  } else if (error.complaint == CannotOpen && has_slash(error.library) &&
             host_of(error).list != ModuleList::None) {
    finding.remedies = {remedy::install_host_module(base_name(error.library), error.plugin_host)};
  } else {
    allow_for_bundle(error, finding);
  }
}

}  // namespace ldwhy
