#include "diagnose/hosts/listed_modules.hpp"
#include "diagnose/hosts/rules.hpp"
#include "findings/facts/files.hpp"
#include "findings/facts/libraries.hpp"
#include "findings/facts/plugins.hpp"
#include "python/package_tool.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"

// The faults of the lines with which a host's configuration has it open its modules.
namespace ldwhy {
namespace {

// One configuration, and the commands that edit it.
class ListJudge {
 public:
  ListJudge(const Subject& subject, const PluginHost& host, const ListedModules& modules)
      : subject_(subject),
        inquiry_(subject.knowledge.inventory, subject.depth),
        host_(host),
        modules_(modules),
        shown_(inquiry_.shown(subject.path).path) {}

  void check_presence() const {
    for (const ListedModule& module : modules_) {
      if (module.path.empty() || inquiry_.files.status(module.path).error != ENOENT) continue;
      if (!module.path_by_default.empty() && inquiry_.files.exists(module.path_by_default)) {
        report_wrong_folder(module);
        continue;
      }
      const std::string path = inquiry_.files.to_user_path(module.path);
      Finding finding = about(Cause::NotInstalled, fact::lists_absent_module(host_.name, path, goes_on()));
      if (goes_on()) finding.severity = Severity::Warning;
      finding.missing = base_name(path);
      cite(module, path, finding);
      finding.add(fact::does_not_exist(path, false));
      const Owner owner = inquiry_.inventory.owners.of(module.path, true);
      finding.add(
          owner ? remedy::reinstall(owner).run(PackageTool(inquiry_.inventory.system, *owner).reinstall())
                : remedy::install_listed_module(path, host_.name));
      finding.add(remedy::stop_loading(path).run(commenting_out(module)));
      finding.root = inquiry_.root(module.path);
      subject_.plan.findings.push_back(std::move(finding));
    }
  }

  void check_own_lines() const {
    const ListedModule* earlier = nullptr;
    for (const ListedModule& module : modules_) {
      if (module.path.empty() || inquiry_.inventory.system.open(module.path).or_empty() != &subject_.binary)
        continue;
      if (!module.entry.empty() && !exports(subject_.binary, module.entry)) {
        report_wrong_entry(module);
      } else if (earlier && earlier->entry == module.entry) {
        report_repeat(*earlier, module);
      } else {
        earlier = &module;
      }
    }
  }

  void check_order(const Lack& lack, const Supplier& sibling) const {
    const ListedModule* plugin = listing_of(subject_.path);
    const ListedModule* needed = listing_of(sibling.path);
    if (!plugin || (needed && needed < plugin)) return;
    Finding finding =
        about(Cause::LoadOrder, fact::is_loaded_too_early(shown_, sibling.path, needed != nullptr));
    if (plugin->is_conditional) finding.severity = Severity::Warning;
    finding.lacking = Lacking::Symbols;
    finding.providers = {sibling.path};
    for (const Fault* fault : lack.symbols) {
      // A function that is bound at its first call finds a module that came later.
      if (fault->object != lack.process.target || !lack.process.would_bind(*sibling.binary, *fault) ||
          (needed && fault->effect != Effect::Fatal) ||
          has(finding.symbols, fault->symbol.text, &SymbolName::name))
        continue;
      if (finding.symbols.empty()) finding.loader_error = lack.process.error_line(*fault);
      finding.symbols.push_back({std::string(fault->symbol.text)});
    }
    if (finding.symbols.empty()) return;
    finding.add(fact::sibling_defines(inquiry_.describe(sibling.path),
                                      {finding.symbols[0].name, finding.symbols.size()}));
    cite(*plugin, subject_.path, finding);
    if (needed) cite(*needed, sibling.path, finding);
    if (const ListedModule* again = listing_of(subject_.path, needed); needed && again) {
      cite(*again, subject_.path, finding);
      finding.add(remedy::drop_repeated_line(shown_).run(commenting_out(*plugin)));
    } else {
      const std::string line = needed ? "" : line_to_load(host_, sibling.path);
      finding.add(remedy::load_sibling_first(sibling.path, shown_, line)
                      .run(needed ? reordering(*plugin, *needed, *sibling.binary)
                                  : adding(line, sibling.path, first_user(*plugin, *sibling.binary))));
    }
    report(std::move(finding));
  }

 private:
  bool goes_on() const { return host_.list == ModuleList::Php; }

  Finding about(Cause cause, Fact message) const {
    return {.cause = cause, .message = std::move(message), .object = shown_};
  }

  void cite(const ListedModule& module, const std::string& path, Finding& finding) const {
    const std::string list = inquiry_.files.to_user_path(module.file);
    finding.add(fact::is_listed_at(path, list, module.line));
    finding.locations.push_back({list, static_cast<int>(module.line)});
  }

  // One command may mend several modules, or several faults of one.
  void report(Finding finding) const {
    finding.root = finding.remedies[0].command;
    if (finding.root.empty() || !has(subject_.plan.findings, finding.root, &Finding::root))
      subject_.plan.findings.push_back(std::move(finding));
  }

  void report_wrong_folder(const ListedModule& module) const {
    const auto line = std::ranges::find(modules_.rbegin(), modules_.rend(), true, &ListedModule::sets_folder);
    const std::string list = inquiry_.files.to_user_path(line->file);
    const std::string usual = inquiry_.files.to_user_path(std::string(directory_of(module.path_by_default)));
    Finding finding =
        about(Cause::SearchPath, fact::looks_for_modules_elsewhere(host_.name, line->written, usual));
    finding.severity = Severity::Warning;
    finding.locations.push_back({list, static_cast<int>(line->line)});
    finding.add(remedy::drop_line(line->text).run(commenting_out(*line)));
    report(std::move(finding));
  }

  void report_wrong_entry(const ListedModule& module) const {
    Strings others;
    subject_.binary.for_each_export([&](const Definition& symbol) {
      const bool is_entry = goes_on() ? symbol.name == "get_module" || symbol.name == "zend_extension_entry"
                                      : symbol.name.ends_with("_module") && !symbol.is_function;
      if (is_entry) others.emplace_back(symbol.name);
    });
    if (others.size() != 1) return;
    const std::string line = goes_on() ? (module.is_of_engine ? module.text.substr(5) : "zend_" + module.text)
                                       : format("LoadModule {} {}", others[0], module.written);
    Finding finding =
        about(Cause::NotExported, fact::lacks_required_export(shown_, module.entry, host_.name));
    cite(module, subject_.path, finding);
    finding.add(
        remedy::correct_line(line).run(sed({format("{}c {}", module.address, for_sed(line))}, module)));
    report(std::move(finding));
  }

  void report_repeat(const ListedModule& first, const ListedModule& second) const {
    Finding finding = about(Cause::LoadOrder, fact::is_listed_twice(shown_, host_.name, goes_on()));
    if (goes_on()) finding.severity = Severity::Warning;
    cite(first, subject_.path, finding);
    cite(second, subject_.path, finding);
    const bool keeps_second = is_shared(second) && !is_shared(first);
    finding.add(remedy::drop_repeated_line(shown_).run(commenting_out(keeps_second ? first : second)));
    report(std::move(finding));
  }

  const ListedModule* listing_of(const std::string& path, const ListedModule* after = nullptr) const {
    for (const ListedModule& module : modules_) {
      if (module.name == plugin_name(path) && !module.is_of_engine && (!after || &module > after))
        return &module;
    }
    return nullptr;
  }

  // The sibling goes before all that need it, so that one command serves them all.
  const ListedModule& first_user(const ListedModule& plugin, const Binary& sibling) const {
    return *std::ranges::find_if(modules_, [&](const ListedModule& module) {
      const Binary* binary =
          module.path.empty() ? nullptr : inquiry_.inventory.system.open(module.path).or_empty();
      return &module == &plugin || (binary && !module.is_of_engine && counts_on(*binary, sibling));
    });
  }

  // A package's file that is enabled by a symlink, which other configurations may have too.
  bool is_shared(const ListedModule& module) const {
    return module.is_of_folder && !!inquiry_.files.link_target(module.file);
  }

  static std::string for_sed(const std::string& line) { return replace_all(line, "\\", "\\\\"); }
  static std::string inserting(const std::string& line, const ListedModule& before) {
    return format("{}i {}", before.address, for_sed(line));
  }

  // sed would replace a symlink, and under --root could follow it out of the root.
  std::string sed(const Strings& scripts, const ListedModule& module) const {
    Strings words{"sed", "-i"};
    for (const std::string& script : scripts) {
      if (scripts.size() > 1) words.emplace_back("-e");
      words.push_back(script);
    }
    words.push_back(inquiry_.files.to_user_path(inquiry_.files.canonical(module.file)));
    return shell_command(words);
  }

  std::string commenting_out(const ListedModule& module) const {
    return module.has_line_to_itself
               ? sed({format("{}s/^/{}/", module.address, goes_on() ? ";" : "#")}, module)
               : "";
  }

  // A free name that sorts before or after `than`. Empty if there is none.
  std::string new_file(const ListedModule& beside, const std::string& name, bool comes_first,
                       const std::string& than) const {
    const std::string path = join_path(directory_of(beside.file), name);
    return (path < than) == comes_first && !inquiry_.files.link_status(path)
               ? inquiry_.files.to_user_path(path)
               : "";
  }

  std::string adding(const std::string& line, const std::string& sibling, const ListedModule& user) const {
    const std::string_view name = base_name(user.file);
    if (is_shared(user) && has(name, '.')) {
      const std::string_view rank = name.substr(0, name.find_first_not_of("0123456789-"));
      const std::string file =
          new_file(user, format("{}0-{}{}", rank, plugin_name(sibling), name.substr(name.rfind('.'))), true,
                   user.file);
      if (!file.empty()) return writing(line, file);
    }
    return user.has_line_to_itself ? sed({inserting(line, user)}, user) : "";
  }

  static std::string writing(const std::string& line, const std::string& file) {
    return format("{} >{}", shell_command({"echo", line}), shell_quoted(file));
  }

  std::string reordering(const ListedModule& plugin, const ListedModule& sibling,
                         const Binary& binary) const {
    const ListedModule& user = first_user(plugin, binary);
    const std::string_view name = base_name(sibling.file);
    if (sibling.file != user.file && directory_of(sibling.file) == directory_of(user.file)) {
      const std::string first = new_file(
          sibling, format("00-{}", name.substr(std::min(name.find_first_not_of("0123456789-"), name.size()))),
          true, user.file);
      if (!first.empty()) return shell_command({"mv", inquiry_.files.to_user_path(sibling.file), first});
    }
    if (is_shared(sibling) && !is_shared(plugin) && has(name, '.') && plugin.has_line_to_itself) {
      const std::string last = new_file(sibling, format("zz-{}{}", plugin.name, name.substr(name.rfind('.'))),
                                        false, sibling.file);
      if (!last.empty()) return format("{} && {}", writing(plugin.text, last), commenting_out(plugin));
    }
    if (!sibling.has_line_to_itself || !user.has_line_to_itself) return "";
    const std::string insertion = inserting(sibling.text, user);
    const std::string deletion = sibling.address + 'd';
    return sibling.file == user.file ? sed({insertion, deletion}, user)
                                     : format("{} && {}", sed({deletion}, sibling), sed({insertion}, user));
  }

  const Subject& subject_;
  Inquiry inquiry_;
  const PluginHost& host_;
  const ListedModules& modules_;
  std::string shown_;
};

// PHP has a configuration for each of its programs.
std::vector<ListJudge> judges_for_plugin(const Subject& subject) {
  const PluginHost& host = *subject.plan.host;
  const std::string& chosen = subject.plan.scenario.program;
  if (host.list == ModuleList::None || chosen.empty()) return {};
  Strings programs{chosen};
  if (subject.knowledge.settings.host.empty()) {
    for (const HostProgram& other : programs_of_host(subject, host)) {
      if (prefix_of_program(subject.files(), other.path) == prefix_of_program(subject.files(), chosen) &&
          takes_plugin(host.mark, release_of(subject, host, other.path), release_of(subject, host, chosen)))
        add_once(programs, other.path);
    }
  }
  std::vector<ListJudge> judges;
  for (const std::string& program : programs)
    judges.emplace_back(subject, host, modules_listed_for(subject.knowledge, host, program));
  return judges;
}

}  // namespace

void check_listed_modules(const Subject& subject) {
  const PluginHost* host = plugin_host_run_as(subject.path);
  if (!host || host->list == ModuleList::None) return;
  ListJudge(subject, *host, modules_listed_for(subject.knowledge, *host, subject.path)).check_presence();
}

void check_lines_of_module(const Subject& subject) {
  for (const ListJudge& judge : judges_for_plugin(subject)) judge.check_own_lines();
}

void check_module_order(const Subject& subject, const Lack& lack, const Supplier& sibling) {
  for (const ListJudge& judge : judges_for_plugin(subject)) judge.check_order(lack, sibling);
}

}  // namespace ldwhy
