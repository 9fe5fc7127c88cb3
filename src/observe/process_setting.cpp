#include "observe/process_setting.hpp"

#include "files/memory_tree.hpp"
#include "files/walk.hpp"
#include "observe/recording.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace ldwhy {
namespace {

constexpr size_t kFolderSearchDepth = 4;
constexpr size_t kMostEntriesSearched = 50'000;

class SeenFromFolder final : public MemoryTree {
 public:
  SeenFromFolder(const FileTree& files, std::string folder)
      : MemoryTree(&files), folder_(std::move(folder)) {}

  std::string working_directory() const override { return folder_; }
  std::string to_user_path(const std::string& path) const override { return without_dots(absolute(path)); }

 private:
  std::string folder_;
};

// The relative paths that the process is known to have reached.
std::vector<std::string> relative_paths(const RecordedProcess& process) {
  std::vector<std::string> paths{process.program};
  for (const RecordedOpening& opening : process.openings) {
    if (opening.progress != Progress::Asked) paths.push_back(opening.opening.name);
  }
  std::erase_if(paths, [](const std::string& path) {
    return !has_slash(path) || is_absolute(path) || path.starts_with('$');
  });
  return paths;
}

// The log does not give the working folder. Empty if ldwhy's own will do, or no single one below it does.
std::string infer_working_folder(const RecordedProcess& process, const FileTree& files) {
  const std::vector<std::string> paths = relative_paths(process);
  const auto fits = [&](const std::string& folder) {
    return std::ranges::all_of(
        paths, [&](const std::string& path) { return files.exists(join_path(folder, path)); });
  };
  if (fits(".")) return "";
  std::vector<std::string> folders;
  const auto visit = [&](const std::string& folder) {
    if (fits(folder)) folders.push_back(folder);
    return false;
  };
  walk_tree(files, files.working_directory(),
            {.on_file = [](auto&&...) {},
             .skips = visit,
             .most_entries = kMostEntriesSearched,
             .most_depth = kFolderSearchDepth});
  return folders.size() == 1 ? folders[0] : "";
}

std::string preloads_of(const RecordedProcess& process, const Image& program) {
  std::vector<std::string> names;
  for (const std::string& name : process.first_libraries) {
    if (program.dynamic->needs(name) ||
        contains(program.dynamic->dependencies.empty() ? "" : program.dynamic->dependencies[0].name, "$"))
      break;
    names.push_back(name);
  }
  return join(names, ":");
}

bool same_entries(std::string_view one, std::string_view other) {
  return std::ranges::equal(tokens(one, ":; "), tokens(other, ":; "), {}, without_trailing_slashes,
                            without_trailing_slashes);
}

}  // namespace

ProcessSetting::ProcessSetting(const RecordedProcess& process, const Checker& own) : checker_(&own) {
  const System& system = own.system();
  MachineSettings settings = system.settings;
  const std::string folder = infer_working_folder(process, system.files);
  const bool is_moved = !folder.empty() && has_slash(process.program) && !is_absolute(process.program);
  program_ = find_in_path(is_moved ? join_path(folder, process.program) : process.program,
                          settings.variables.get("PATH"));
  const Image* image = program_.empty() ? nullptr : *system.images.open(program_);
  if (!image || !image->elf) program_.clear();

  const auto adopt = [&](const char* name, const std::string& value) {
    if (same_entries(settings.variables.get(name), value)) return;
    settings.variables.set(name, value);
    assumptions_.push_back(format("{} ran with {}={}", base_name(process.program), name, value));
  };
  if (process.library_path) adopt("LD_LIBRARY_PATH", *process.library_path);
  if (image && image->dynamic && !process.first_libraries.empty())
    adopt("LD_PRELOAD", preloads_of(process, *image));
  if (!folder.empty()) {
    files_ = std::make_unique<SeenFromFolder>(system.files, folder);
    assumptions_.push_back(format("{} is taken to have run in {}, where its relative paths lead to files",
                                  base_name(process.program), folder));
  }
  if (assumptions_.empty()) return;
  std::vector<std::string> trees;
  for (const std::string& tree : own.inventory().search_trees) trees.push_back(system.files.absolute(tree));
  system_ = std::make_unique<System>(files_ ? *files_ : static_cast<const FileTree&>(system.files),
                                     std::move(settings));
  inventory_ = std::make_unique<Inventory>(*system_, std::move(trees));
  other_checker_ = std::make_unique<Checker>(*inventory_, CheckSettings{});
  checker_ = other_checker_.get();
}

}  // namespace ldwhy
