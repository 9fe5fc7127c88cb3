#include <ranges>

#include "diagnose/hosts/rules.hpp"
#include "findings/facts/bundles.hpp"
#include "findings/facts/files.hpp"
#include "findings/facts/plugins.hpp"
#include "python/package_tool.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"
#include "symbols/cxx_names.hpp"

// What makes a known host refuse a plugin, beside the loader.
namespace ldwhy {
namespace {

Finding about_plugin(const Inquiry& inquiry, const std::string& path, Cause cause, Fact message) {
  return {.cause = cause,
          .message = std::move(message),
          .object = inquiry.shown(path).path,
          .root = inquiry.root(path)};
}

std::pair<const LoadedObject*, HostRelease> host_in(const Process& process, const PluginHost& host) {
  for (const LoadedObject* object : process.load_order) {
    if (object == process.target || (object->stage > 0 && !host.programs.empty())) continue;
    if (HostRelease release = release_of_host(host.mark, *object->binary)) return {object, release};
  }
  return {};
}

Remedy rebuilding(const std::string& plugin, const PluginHost& host, const HostRelease& release) {
  return remedy::rebuild_for_host(plugin, host.name, release ? release_as_written(host.mark, release) : "")
      .run(std::string(host.rebuild));
}

// A distribution keeps a plugin in step with its host, so the file was replaced or is out of date.
Remedy reinstalling(const Inquiry& inquiry, const Owner& owner) {
  return remedy::reinstall(owner).run(PackageTool(inquiry.inventory.system, *owner).reinstall());
}

// Another installed program that would take the plugin as it is.
void offer_matching_host(const Subject& subject, const HostRelease& wanted, Finding& finding) {
  const PluginHost& host = *subject.plan.host;
  for (const HostProgram& program : programs_of_host(subject, host)) {
    if (const HostRelease& release = release_of(subject, host, program.path);
        release && takes_plugin(host.mark, release, wanted))
      return finding.add(remedy::use_matching_host(subject.files().shown(program.path), host.name,
                                                   release_as_written(host.mark, release)));
  }
}

void check_release(const Subject& subject, const Inquiry& inquiry, const Process& process) {
  const PluginHost& host = *subject.plan.host;
  const HostRelease wanted = release_built_for(host.mark, subject.binary);
  if (!wanted) return;
  const auto [holder, release] = host_in(process, host);
  if (takes_plugin(host.mark, release, wanted)) return;
  const std::string ours = release_as_written(host.mark, release, wanted);
  Finding finding = about_plugin(
      inquiry, subject.path, Cause::HostMismatch,
      fact::is_for_other_host(subject.path, host.name, release_as_written(host.mark, wanted, release), ours));
  finding.providers = {holder->path};
  finding.add(fact::is_of_release(inquiry.describe(holder->path), host.name, ours));

  if (const Owner owner = inquiry.owner(subject.path); owner && owner->is_of_system())
    finding.add(reinstalling(inquiry, owner));
  finding.add(rebuilding(subject.path, host, release));
  offer_matching_host(subject, wanted, finding);
  subject.plan.findings.push_back(std::move(finding));
}

void report_misnamed(const Subject& subject, const Inquiry& inquiry, const std::string& entry,
                     const std::string& wanted) {
  Finding finding = about_plugin(inquiry, subject.path, Cause::NotExported,
                                 fact::lacks_required_export(subject.path, wanted, subject.plan.host->name));
  finding.add(remedy::rename_entry(entry, wanted, format("{}.so", entry.substr(entry.find('_') + 1))));
  subject.plan.findings.push_back(std::move(finding));
}

void check_entry_points(const Subject& subject, const Inquiry& inquiry) {
  const PluginHost& host = *subject.plan.host;
  const PluginEntry entry = find_plugin_entry(subject.binary, subject.path);
  if (!entry.mangled.empty()) {
    const auto& [plain, mangled] = entry.mangled[0];
    Finding finding =
        about_plugin(inquiry, subject.path, Cause::CLinkage,
                     fact::entry_is_mangled(subject.path, {plain, entry.mangled.size()}, host.name));
    for (const auto& names : entry.mangled) finding.symbols.push_back({names.first});
    finding.add(fact::exports_mangled(readable(mangled), plain));
    const bool may_be_registered = plain.starts_with("Java_") && exports(subject.binary, "JNI_OnLoad");
    if (may_be_registered) finding.add(fact::may_register_natives());
    // Java looks each method up at its first call, so a few among very many break little.
    constexpr size_t kVeryMany = 20;
    size_t sound = 0;
    subject.binary.for_each_export([&](const Definition& one) { sound += one.name.starts_with("Java_"); });
    const bool is_stray = sound >= kVeryMany * entry.mangled.size();
    if (is_stray) finding.add(fact::other_methods_are_found(sound));
    // R goes on without that function, and then looks routines up by their names.
    if (may_be_registered || is_stray || plain.starts_with("R_init_")) finding.severity = Severity::Warning;
    finding.add(remedy::give_entry_c_linkage(subject.path));
    subject.plan.findings.push_back(std::move(finding));
  }
  // Ruby looks for the function that is named after the file.
  if (const std::string wanted = format("Init_{}", plugin_name(subject.path));
      host.mark == ReleaseMark::Ruby && entry.mangled.empty() &&
      !base_name(subject.path).starts_with("lib") && !entry.name.empty() && entry.name != wanted)
    report_misnamed(subject, inquiry, entry.name, wanted);
  const std::string_view required = host.required_export;
  if (required.empty() || entry.name.empty() || exports(subject.binary, required) ||
      has(std::views::keys(entry.mangled), required))
    return;
  Finding finding = about_plugin(inquiry, subject.path, Cause::NotExported,
                                 fact::lacks_required_export(subject.path, required, host.name));
  finding.add(remedy::define_required_export(subject.path, required, host.mark == ReleaseMark::Postgres));
  subject.plan.findings.push_back(std::move(finding));
}

// `require` looks for luaopen_ and the module's name, which ends in the file's or starts with it.
void check_name_for_lua(const Subject& subject, const Inquiry& inquiry) {
  const std::string_view name = plugin_name(subject.path);
  if (!contains(subject.path, "/lua/5.") || has(name, '-') || name.starts_with("lib")) return;
  Strings entries;
  subject.binary.for_each_export([&](const Definition& symbol) {
    if (symbol.name.starts_with("luaopen_")) entries.emplace_back(symbol.name);
  });
  if (entries.size() != 1 || contains(entries[0], name)) return;
  report_misnamed(subject, inquiry, entries[0], format("luaopen_{}", name));
}

void warn_of_silent_addon(const Subject& subject) {
  if (!subject.path.ends_with(".node") ||
      imports_any(subject.binary, {"napi_module_register", "node_module_register"}))
    return;
  Finding finding = about_plugin(Inquiry(subject.knowledge.inventory, subject.depth), subject.path,
                                 Cause::NotExported, fact::does_not_register(subject.path));
  finding.severity = Severity::Warning;
  finding.add(remedy::register_addon(subject.path));
  subject.plan.findings.push_back(std::move(finding));
}

bool is_guess(const Finding& finding) {
  return finding.lacking == Lacking::Symbols &&
         (finding.cause == Cause::Unexplained || finding.confidence == Confidence::Likely);
}

// A file for another release lacks the host's symbols, versions and library for that one reason.
void fold_into_mismatch(const PluginHost& host, Findings& findings) {
  const auto found = std::ranges::find(findings, Cause::HostMismatch, &Finding::cause);
  if (found == findings.end() || !is_error(*found)) return;
  Finding mismatch = *found;
  findings.erase(found);
  std::erase_if(findings, [&](const Finding& other) {
    const bool is_hidden_by_host = other.cause == Cause::NotExported && other.lacking == Lacking::Symbols &&
                                   other.providers == mismatch.providers;
    const bool is_of_host = is_guess(other) || is_hidden_by_host || other.cause == Cause::VersionSkew ||
                            other.cause == Cause::WrongCopy ||
                            contains(lowercase(other.missing), host.program) ||
                            (other.lacking == Lacking::Symbols && is_of_api(host, other.symbols[0].name));
    if (!is_error(other) || (other.object != mismatch.object && !is_guess(other)) || !is_of_host)
      return false;
    append(mismatch.symbols, other.symbols);
    if (mismatch.loader_error.empty()) mismatch.loader_error = other.loader_error;
    return true;
  });
  findings.insert(findings.begin(), std::move(mismatch));
}

void replace_explanation(Finding& finding, Cause cause, Fact message) {
  finding.cause = cause;
  finding.message = std::move(message);
  finding.evidence.clear();
  finding.remedies.clear();
  finding.edits.clear();
}

}  // namespace

void warn_of_other_release(const Subject& subject) {
  const PluginHost& host = *subject.plan.host;
  for (const HostProgram& program : programs_of_host(subject, host)) {
    const HostRelease& release = release_of(subject, host, program.path);
    if (takes_plugin(host.mark, release, subject.release)) continue;
    Finding finding = about_plugin(
        Inquiry(subject.knowledge.inventory, subject.depth), subject.path, Cause::HostMismatch,
        fact::is_for_other_host(subject.path, host.name, release_as_written(host.mark, subject.release),
                                release_as_written(host.mark, release)));
    finding.severity = Severity::Warning;
    finding.add(rebuilding(subject.path, host, release));
    return subject.plan.findings.push_back(std::move(finding));
  }
}

void check_folder_of_release(const Subject& subject) {
  const PluginHost& host = *subject.plan.host;
  if (!is_of_language(host.mark) && host.mark != ReleaseMark::Postgres && host.mark != ReleaseMark::Php)
    return;
  const HostRelease built_for = release_built_for(host.mark, subject.binary);
  if (!built_for) return;
  // postgresql/16, php/20220829, lua/5.4 or ruby/3.1.0: a number of the form of its own.
  std::string form;
  for (const char c : built_for.number) form += c == '.' ? "." : "[0-9]";
  const auto steps = tokens(subject.path, "/");
  for (size_t i = steps.size() - 1; i-- > 1;) {
    if (steps[i - 1] != host.program || !matches_any_glob(format("{} {}.[0-9]*", form, form), steps[i]))
      continue;
    const HostRelease place{std::string(steps[i].substr(0, built_for.number.size()))};
    if (place.number == built_for.number) return;
    Finding finding = about_plugin(
        Inquiry(subject.knowledge.inventory, subject.depth), subject.path, Cause::HostMismatch,
        fact::lies_with_other_release(subject.path, host.name, release_as_written(host.mark, built_for),
                                      release_as_written(host.mark, place)));
    finding.add(rebuilding(subject.path, host, place));
    return subject.plan.findings.push_back(std::move(finding));
  }
}

void check_hidden_entry(Subject& subject) {
  const PluginEntry hidden = find_hidden_entry(subject.binary, subject.path);
  if (!hidden.host && subject.depth == Depth::Full) warn_of_silent_addon(subject);
  if (!hidden.host) return;
  subject.entry = hidden;
  Finding finding =
      about_plugin(Inquiry(subject.knowledge.inventory, subject.depth), subject.path, Cause::NotExported,
                   fact::entry_is_hidden(subject.path, hidden.name, hidden.host->name));
  finding.add(remedy::export_entry(subject.path, hidden.name));
  subject.plan.findings.push_back(std::move(finding));
}

bool has_host(const Scope& objects, const std::string& program, const PluginHost& host) {
  const auto is_host = [&](const LoadedObject* object) { return exports(*object->binary, host.signature); };
  return plugin_host_run_as(program) == &host ||
         (!host.signature.empty() && std::ranges::any_of(objects, is_host));
}

void check_plugin(const HostKnowledge& knowledge, const Process& process, Plan& plan) {
  const std::string path = subject_of(plan.scenario);
  const Subject subject{knowledge, path, knowledge.system.open_named(path), Depth::Full, plan};
  const Inquiry inquiry(knowledge.inventory, Depth::Full);
  check_release(subject, inquiry, process);
  check_entry_points(subject, inquiry);
  if (plan.host->mark == ReleaseMark::Lua) check_name_for_lua(subject, inquiry);
}

void explain_for_host(const Inquiry& inquiry, const Process& process, const Plan& plan, Findings& findings) {
  const PluginHost& host = *plan.host;
  fold_into_mismatch(host, findings);
  const std::string plugin = subject_of(plan.scenario);
  // A program that the user has named may load the host later, or never.
  if (plan.scenario.program.empty() || !has_host(process.global_scope, plan.scenario.program, host)) return;
  for (Finding& finding : findings) {
    if (!is_error(finding) || finding.lacking != Lacking::Symbols || finding.cause == Cause::LoadOrder ||
        finding.object != inquiry.shown(plugin).path)
      continue;
    const Symbols symbols(finding.symbols[0].name, finding.symbols.size());
    const Binary* provider =
        finding.providers.empty() ? nullptr : inquiry.inventory.open(finding.providers[0]);
    const auto is_of_host = [&](const SymbolName& symbol) { return is_of_api(host, symbol.name); };
    if (finding.cause == Cause::Underlinked && host.shares_symbols && provider && provider->is_dynamic() &&
        find_plugin_entry(*provider, finding.providers[0]).host == &host) {
      const std::string& sibling = finding.providers[0];
      replace_explanation(finding, Cause::LoadOrder, fact::is_loaded_too_early(plugin, sibling, false));
      finding.add(fact::sibling_defines(inquiry.describe(sibling), symbols));
      finding.add(remedy::load_sibling_first(sibling, plugin, line_to_load(host, sibling)));
    } else if (is_guess(finding) ||
               (finding.cause == Cause::Underlinked && std::ranges::all_of(finding.symbols, is_of_host))) {
      if (std::ranges::all_of(finding.symbols, is_of_host)) {
        replace_explanation(finding, Cause::HostMismatch,
                            fact::host_lacks_symbols(plugin, host.name, symbols));
        finding.confidence = Confidence::Likely;
        finding.providers = {plan.scenario.program};
        finding.root = inquiry.root(plugin);
        if (const Owner owner = inquiry.inventory.owners.of(plugin, true); owner && owner->is_of_system())
          finding.add(reinstalling(inquiry, owner));
        finding.add(fact::host_does_not_export(inquiry.describe(plan.scenario.program), symbols));
      }
      if (host.list != ModuleList::None)
        finding.remedies.insert(finding.remedies.begin(), remedy::find_sibling(plugin, host.name, ""));
      if (finding.cause != Cause::NeverDefined)
        finding.add(rebuilding(plugin, host, host_in(process, host).second));
    }
  }
  findings = consolidate(std::move(findings));
}

}  // namespace ldwhy
