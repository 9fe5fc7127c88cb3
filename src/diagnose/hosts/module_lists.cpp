#include "diagnose/hosts/rules.hpp"
#include "files/glob.hpp"
#include "findings/facts/plugins.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"
#include "symbols/cxx_names.hpp"

// The order in which a host's configuration has it open its modules.
namespace ldwhy {
namespace {

struct ListedModule {
  std::string name;
  std::string file;
  size_t line;
  std::string text;
};
using ListedModules = std::vector<ListedModule>;

// The first of a program's strings that starts and ends so, without that start.
std::string_view constant_between(std::string_view constants, std::string_view start, std::string_view end) {
  for (const std::string_view text : tokens(constants, std::string_view("\0 ", 2))) {
    if (text.starts_with(start) && text.ends_with(end)) return text.substr(start.size());
  }
  return {};
}

class ListReader {
 public:
  ListReader(const FileTree& files, ModuleList list) : files_(files), list_(list) {}

  ListedModules read_for(const std::string& program, const Binary& binary) && {
    const std::string_view constants = binary.section(".rodata");
    const std::string prefix = prefix_of_program(files_, program);
    if (list_ == ModuleList::Php) {
      std::string_view folder = constant_between(constants, "/", "/conf.d");
      if (folder.empty()) folder = constant_between(constants, "/", "/php.d");
      base_ = directory_of(format("/{}", folder));
      include("php.ini", 0);
      if (!folder.empty()) include(format("/{}/*.ini", folder), 0);
    } else if (list_ == ModuleList::Nginx) {
      const std::string_view named = constant_between(constants, "--conf-path=", ".conf");
      const std::string path = seen_from(prefix, named.empty() ? "conf/nginx.conf" : named);
      base_ = directory_of(path);
      include(path, 0);
    } else {
      base_ = replace_all(constant_between(constants, "HTTPD_ROOT=\"", "\""), "\"", "");
      include(replace_all(constant_between(constants, "SERVER_CONFIG_FILE=\"", "\""), "\"", ""), 0);
    }
    return std::move(modules_);
  }

 private:
  void include(std::string_view pattern, int depth) {
    constexpr int kDeepest = 8;
    for (const std::string& path : depth < kDeepest ? matching_paths(files_, base_, pattern) : Strings()) {
      if (has(read_, path)) continue;
      read_.push_back(path);
      const auto content = files_.read(path).or_empty();
      size_t number = 0;
      for (const std::string_view line : split(without_byte_order_mark(content.bytes), "\n"))
        read_line(trim(line), path, ++number, depth);
    }
  }

  void read_line(std::string_view line, const std::string& path, size_t number, int depth) {
    const std::string_view code = line.substr(0, line.find_first_of(list_ == ModuleList::Php ? ";" : "#"));
    for (const std::string_view statement : tokens(code, ";")) {
      const auto words = tokens(statement, " \t=\"'");
      if (words.size() < 2) continue;
      const std::string directive = lowercase(words[0]);
      if (matches_any_glob("extension load_module loadmodule", directive))
        modules_.push_back({std::string(plugin_name(words.back())), path, number,
                            format("{}{}", trim(statement), list_ == ModuleList::Nginx ? ";" : "")});
      if (matches_any_glob("include includeoptional", directive)) include(words[1], depth + 1);
    }
  }

  const FileTree& files_;
  ModuleList list_;
  std::string base_;
  Strings read_;
  ListedModules modules_;
};

std::string command_to_reorder(const Inquiry& inquiry, const ListedModule& plugin,
                               const ListedModule* sibling, const std::string& line) {
  const auto user_path = [&](const std::string& path) { return inquiry.files.to_user_path(path); };
  if (sibling && sibling->file != plugin.file && directory_of(sibling->file) == directory_of(plugin.file)) {
    const std::string_view name = base_name(sibling->file);
    const std::string first = join_path(directory_of(plugin.file),
                                        format("00-{}", name.substr(name.find_first_not_of("0123456789-"))));
    if (first < plugin.file && !inquiry.files.link_status(first))
      return shell_command({"mv", user_path(sibling->file), user_path(first)});
  }
  // sed would replace a symlink, and under --root could follow it out of the root.
  const auto edited = [&](const ListedModule& module) {
    return user_path(inquiry.files.canonical(module.file));
  };
  const std::string insertion = format("{}i {}", plugin.line, replace_all(line, "\\", "\\\\"));
  if (!sibling) return shell_command({"sed", "-i", insertion, edited(plugin)});
  const std::string deletion = format("{}d", sibling->line);
  if (sibling->file == plugin.file)
    return sibling->line == plugin.line
               ? ""
               : shell_command({"sed", "-i", "-e", insertion, "-e", deletion, edited(plugin)});
  return format("{} && {}", shell_command({"sed", "-i", deletion, edited(*sibling)}),
                shell_command({"sed", "-i", insertion, edited(plugin)}));
}

}  // namespace

void check_module_order(const Subject& subject, const Lack& lack, const Supplier& sibling) {
  const PluginHost& host = *subject.plan.host;
  if (host.list == ModuleList::None) return;
  const std::string& program = subject.plan.scenario.program;
  const ListedModules modules =
      ListReader(subject.files(), host.list).read_for(program, subject.knowledge.system.open_named(program));
  const auto plugin = std::ranges::find(modules, plugin_name(subject.path), &ListedModule::name);
  const auto needed = std::ranges::find(modules, plugin_name(sibling.path), &ListedModule::name);
  if (plugin == modules.end() || needed < plugin) return;
  const bool is_listed = needed != modules.end();

  const Inquiry inquiry(subject.knowledge.inventory, subject.depth);
  const File shown = inquiry.shown(subject.path);
  Finding finding{.cause = Cause::LoadOrder,
                  .message = fact::is_loaded_too_early(shown, sibling.path, is_listed),
                  .object = shown.path,
                  .lacking = Lacking::Symbols,
                  .providers = {sibling.path}};
  for (const Fault* fault : lack.symbols) {
    // A function that is bound at its first call finds a module that came later.
    if (fault->object != lack.process.target || !lack.process.would_bind(*sibling.binary, *fault) ||
        (is_listed && fault->effect != Effect::Fatal) ||
        has(finding.symbols, fault->symbol.text, &SymbolName::name))
      continue;
    if (finding.symbols.empty()) finding.loader_error = lack.process.error_line(*fault);
    finding.symbols.push_back({std::string(fault->symbol.text)});
  }
  if (finding.symbols.empty()) return;
  finding.add(fact::sibling_defines(inquiry.describe(sibling.path),
                                    {finding.symbols[0].name, finding.symbols.size()}));
  for (const auto& [listed, path] : {std::pair(plugin, subject.path), std::pair(needed, sibling.path)}) {
    if (listed == modules.end()) continue;
    finding.add(fact::is_listed_at(path, inquiry.files.to_user_path(listed->file), listed->line));
    finding.locations.push_back({inquiry.files.to_user_path(listed->file), static_cast<int>(listed->line)});
  }
  const std::string line = is_listed ? needed->text : line_to_load(host, sibling.path);
  finding.add(remedy::load_sibling_first(sibling.path, shown, is_listed ? "" : line)
                  .run(command_to_reorder(inquiry, *plugin, is_listed ? &*needed : nullptr, line)));
  // One command may mend several modules.
  finding.root = finding.remedies[0].command;
  subject.plan.findings.push_back(std::move(finding));
}

}  // namespace ldwhy
