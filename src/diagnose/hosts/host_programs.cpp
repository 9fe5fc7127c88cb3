#include "diagnose/hosts/rules.hpp"
#include "diagnose/surroundings.hpp"
#include "files/glob.hpp"
#include "knowledge/file_names.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"

// Where the programs of a known host are installed.
namespace ldwhy {
namespace {

class ProgramSearch {
 public:
  ProgramSearch(const Subject& subject, const PluginHost& host)
      : knowledge_(subject.knowledge),
        files_(subject.files()),
        host_(host),
        home_(files_.real_folder_of(subject.path)) {}

  std::vector<HostProgram> run() && {
    for (std::string folder = home_; found_.empty() && folder.size() > 1;
         folder = std::string(directory_of(folder)))
      search_own_tree(folder);
    if (!found_.empty()) return std::move(found_);
    // The system's own modules are no business of what the user has on the path.
    if (!is_within(home_, "/usr") && !search_user_path()) return {};
    for (const char* prefix : {"/usr", "/usr/local", "/opt", "/"}) search_prefix(prefix, false);
    return std::move(found_);
  }

 private:
  void add(const std::string& path, bool is_preferred) {
    const Binary* binary = knowledge_.system.open(path).or_empty();
    if (!binary || !binary->is_program() || !binary->is_dynamic() || has(binaries_, binary)) return;
    binaries_.push_back(binary);
    found_.push_back({files_.canonical(path), is_preferred});
  }

  void search_folder(const std::string& folder, bool is_preferred) {
    const auto& entries = knowledge_.system.files.entries(folder).or_empty();
    for (const std::string_view glob : tokens(host_.programs)) {
      for (const DirectoryEntry& entry : entries) {
        if (entry.name[0] == glob[0] && matches_glob(glob, entry.name))
          add(join_path(folder, entry.name), is_preferred);
      }
    }
  }

  void search_prefix(const std::string& prefix, bool is_preferred) {
    for (const char* name : {"bin", "sbin"}) search_folder(join_path(prefix, name), is_preferred);
    for (const std::string_view pattern : tokens(host_.homes)) {
      for (const std::string& folder : matching_paths(files_, prefix, pattern))
        search_folder(folder, is_preferred);
    }
  }

  void search_own_tree(const std::string& folder) {
    if (is_common_ground(folder, knowledge_.system)) return;
    search_folder(folder, true);
    search_prefix(folder, true);
    if (!found_.empty() || host_.signature.empty() || folder == "/usr/local" ||
        files_.exists(join_path(folder, "conda-meta")))
      return;
    // A product may have the host built in under its own name, as an Electron application has Node.
    for (const std::string& place : {folder, join_path(folder, "bin")}) {
      for (const Supplier& program : knowledge_.programs_in(place)) {
        if (exports(*program.binary, host_.signature)) add(program.path, true);
      }
    }
  }

  // Returns false if a version manager decides which one runs.
  bool search_user_path() {
    const Variables& variables = knowledge_.system.settings.variables;
    if (host_.program == "java" && variables.is_set("JAVA_HOME"))
      add(join_path(variables.get("JAVA_HOME"), "bin/java"), true);
    const std::string_view name = tokens(host_.programs)[0];
    for (const std::string_view folder : tokens(variables.get("PATH"), ":")) {
      const std::string path = join_path(folder, name);
      if (!files_.exists(path)) continue;
      if (matches_any_glob("*/shims */.volta/bin", folder)) return !found_.empty();
      add(path, found_.empty() && !host_.has_variants);
      // It may be a script that starts the real one, as R is.
      search_prefix(std::string(directory_of(files_.real_folder_of(files_.canonical(path)))), false);
    }
    return true;
  }

  const HostKnowledge& knowledge_;
  const FileTree& files_;
  const PluginHost& host_;
  std::string home_;
  std::vector<HostProgram> found_;
  std::vector<const Binary*> binaries_;
};

}  // namespace

const std::vector<HostProgram>& programs_of_host(const Subject& subject, const PluginHost& host) {
  return subject.knowledge.host_programs.get(
      format("{}/{}", host.name, subject.files().real_folder_of(subject.path)), [&] {
        return host.programs.empty() ? std::vector<HostProgram>() : ProgramSearch(subject, host).run();
      });
}

std::string prefix_of_program(const FileTree& files, const std::string& program) {
  std::string folder(directory_of(files.canonical(program)));
  while (matches_any_glob("bin sbin exec", base_name(folder))) folder = std::string(directory_of(folder));
  return folder;
}

}  // namespace ldwhy
