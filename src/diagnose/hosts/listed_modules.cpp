#include "diagnose/hosts/listed_modules.hpp"

#include <unordered_set>

#include "diagnose/hosts/rules.hpp"
#include "files/glob.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"

namespace ldwhy {
namespace {

using Words = std::vector<std::string_view>;

std::string sed_address(const Words& lines, size_t index) {
  const std::string_view line = trim(lines[index]);
  const auto is_same = [&](std::string_view other) { return trim(other) == line; };
  if (std::ranges::count_if(lines, is_same) > 1 ||
      std::ranges::any_of(line, [](char c) { return c < ' ' || c > '~'; }))
    return format("{}", index + 1);
  const std::string_view blanks = line == lines[index] ? "" : "[[:space:]]*";
  std::string pattern;
  for (const char c : line) {
    if (has(std::string_view("\\/.*[^$"), c)) pattern += '\\';
    pattern += c;
  }
  return format("/^{}{}{}$/", blanks, pattern, blanks);
}

struct ListFile {
  std::string path;
  Words lines;
  bool is_of_folder;
  int depth;
};

class ListReader {
 public:
  ListReader(const FileTree& files, ModuleList list, const Binary& binary)
      : files_(files),
        list_(list),
        constants_(tokens(binary.section(".rodata"), std::string_view("\0 \n", 3))) {}

  ListedModules read_for(const std::string& program) && {
    if (list_ == ModuleList::Php) {
      read_for_php(base_name(program));
    } else if (list_ == ModuleList::Nginx) {
      const std::string prefix = prefix_of_program(files_, program);
      const std::string_view named = constant("--conf-path=", "*.conf");
      const std::string path = seen_from(prefix, named.empty() ? "conf/nginx.conf" : named);
      base_ = directory_of(path);
      module_folder_ = constant("--prefix=", "*");
      if (module_folder_.empty()) module_folder_ = prefix;
      include(path, 0);
    } else {
      module_folder_ = base_ = replace_all(constant("HTTPD_ROOT=\"", "*\""), "\"", "");
      include(replace_all(constant("SERVER_CONFIG_FILE=\"", "*\""), "\"", ""), 0);
    }
    // Only now, since PHP's last `extension_dir` holds for every line.
    for (ListedModule& module : modules_) {
      if (!default_folder_.empty()) module.path_by_default = resolved(default_folder_, module.path);
      module.path = resolved(module_folder_, module.path);
    }
    return std::move(modules_);
  }

 private:
  // The rest of the first of the program's strings that starts so, and whose rest matches.
  std::string_view constant(std::string_view start, std::string_view globs) const {
    for (const std::string_view text : constants_) {
      if (text.starts_with(start) && matches_any_glob(globs, text.substr(start.size())))
        return text.substr(start.size());
    }
    return {};
  }

  void read_for_php(std::string_view program) {
    const std::string_view modules = constant("/", "*[/-]20[0-9][0-9][01][0-9][0-3][0-9] *php*/modules");
    if (!modules.empty()) default_folder_ = module_folder_ = format("/{}", modules);
    const std::string_view folder = constant("/", "*/conf.d */php.d");
    base_ = directory_of(format("/{}", folder));
    const std::string own = contains(program, "fpm")   ? "php-fpm-fcgi.ini"
                            : contains(program, "cgi") ? "php-cgi-fcgi.ini"
                                                       : "php-cli.ini";
    include(files_.exists(join_path(base_, own)) ? own : "php.ini", 0);
    if (!folder.empty()) include(format("/{}/*.ini", folder), 0);
  }

  std::string resolved(const std::string& folder, const std::string& written) const {
    const std::string path = seen_from(folder, written);
    const bool is_known = is_absolute(written) || (is_absolute(folder) && !written.empty());
    if (!is_known || has(path, '$')) return "";
    if (list_ != ModuleList::Php) return path.ends_with(".so") ? path : "";
    // It opens a relative path from the folder in which it is started.
    if (has_slash(written)) return is_absolute(written) ? path : "";
    return path.ends_with(".so") || files_.exists(path) ? path : path + ".so";
  }

  void include(std::string_view pattern, int depth) {
    constexpr int kDeepest = 128;  // Apache's own limit.
    for (const std::string& path : matching_paths(files_, base_, pattern)) {
      if (!read_.insert(files_.canonical(path)).second) continue;
      if (depth == kDeepest)
        throw UsageError(format("{}: not read: it is included more than {} levels deep",
                                files_.to_user_path(path), kDeepest));
      if (list_ == ModuleList::Apache && files_.is_directory(path)) include(join_path(path, "*"), depth + 1);
      const auto content = files_.read(path).or_empty();
      read_file({path, split(content.bytes, "\n"), has(base_name(pattern), '*'), depth});
    }
  }

  void read_file(const ListFile& file) {
    bool continues_comment = false;
    for (size_t i = 0; i < file.lines.size(); ++i) {
      const std::string_view line = trim(without_byte_order_mark(file.lines[i]));
      // The rest of the file is for one folder or one site, and loads nothing.
      if (list_ == ModuleList::Php && matches_any_glob("[[]path=* [[]host=*", lowercase(line))) return;
      const bool is_comment = continues_comment || line.starts_with('#');
      continues_comment = list_ == ModuleList::Apache && is_comment && line.ends_with('\\');
      if (is_comment) continue;
      const std::string_view code = line.substr(0, line.find_first_of(list_ == ModuleList::Php ? ";" : "#"));
      const Words statements = tokens(trim(code), ";");
      for (const std::string_view statement : statements) {
        read_statement(file, i, trim(statement), statements.size() == 1);
        // What follows is within a string.
        if (std::ranges::count(statement, '"') % 2 != 0 || std::ranges::count(statement, '\'') % 2 != 0)
          break;
      }
    }
  }

  void read_statement(const ListFile& file, size_t index, std::string_view statement, bool is_alone) {
    const Words words = tokens(statement, " \t=\"'");
    if (words.empty()) return;
    const std::string directive = lowercase(words[0]);
    if (directive.starts_with("<if")) ++open_conditions_;
    if (directive.starts_with("</if")) --open_conditions_;
    const auto add = [&]() -> ListedModule& {
      const std::string_view last = words.back();
      return modules_.emplace_back(
          ListedModule{.name = std::string(plugin_name(last.substr(last.rfind('}') + 1))),
                       .file = file.path,
                       .line = index + 1,
                       .address = sed_address(file.lines, index),
                       .text = format("{}{}", statement, list_ == ModuleList::Nginx ? ";" : ""),
                       .written = std::string(last),
                       .is_of_folder = file.is_of_folder,
                       .is_conditional = open_conditions_ > 0});
    };
    if (words.size() > 1 && matches_any_glob("extension zend_extension load_module loadmodule", directive)) {
      ListedModule& module = add();
      module.path = file_that_is_opened(words);
      module.entry = entry_of(directive, words);
      module.has_line_to_itself = is_alone && !statement.ends_with('\\');
      module.is_of_engine = directive == "zend_extension";
    } else if (list_ != ModuleList::Php && words.back().ends_with(".so")) {
      // The rest of a directive that began on an earlier line, or Apache's LoadFile.
      add();
    } else if (words.size() > 1 && matches_any_glob("extension_dir serverroot", directive)) {
      module_folder_ = words.size() == 2 ? words[1] : "";
      ListedModule& line = add();
      line.name.clear();
      line.sets_folder = line.has_line_to_itself = true;
    } else if (words.size() > 1 && matches_any_glob("include includeoptional", directive)) {
      include(words[1], file.depth + 1);
    }
  }

  static std::string_view entry_of(std::string_view directive, const Words& words) {
    if (directive == "extension") return "get_module";
    if (directive == "zend_extension") return "zend_extension_entry";
    return directive == "loadmodule" ? words[1] : "";
  }

  // More words are the parts of a path with blanks.
  std::string_view file_that_is_opened(const Words& words) {
    if (list_ != ModuleList::Apache) return words.size() == 2 ? words[1] : "";
    // Apache passes over a module that it has already.
    const bool is_first = apache_modules_.insert(std::string(words[1])).second;
    return words.size() == 3 && is_first && open_conditions_ == 0 ? words[2] : "";
  }

  const FileTree& files_;
  ModuleList list_;
  Words constants_;
  std::string base_;  // Of includes.
  std::string module_folder_;
  std::string default_folder_;
  int open_conditions_ = 0;
  std::unordered_set<std::string> apache_modules_;
  std::unordered_set<std::string> read_;
  ListedModules modules_;
};

}  // namespace

const ListedModules& modules_listed_for(const HostKnowledge& knowledge, const PluginHost& host,
                                        const std::string& program) {
  return knowledge.listed_modules.get(format("{}/{}", host.name, program), [&] {
    const Binary& binary = knowledge.system.open_named(program);
    return host.list == ModuleList::None || !exports(binary, host.signature)
               ? ListedModules()
               : ListReader(knowledge.system.files, host.list, binary).read_for(program);
  });
}

bool counts_on(const Binary& module, const Binary& sibling) {
  return has_import(module, [&](const Import& symbol) {
    return !symbol.is_weak && symbol.version.empty() && exports(sibling, symbol.name);
  });
}

Strings modules_opened_before(const HostKnowledge& knowledge, const PluginHost& host,
                              const std::string& program, const std::string& plugin) {
  Strings paths;
  for (const ListedModule& module : modules_listed_for(knowledge, host, program)) {
    if (module.name == plugin_name(plugin)) break;
    const Binary* binary = module.path.empty() ? nullptr : knowledge.system.open(module.path).or_empty();
    if (binary && binary->is_dynamic() && counts_on(knowledge.system.open_named(plugin), *binary))
      paths.push_back(module.path);
  }
  return paths;
}

}  // namespace ldwhy
