#include "commands/observe/process_setting.hpp"

#include "files/memory_tree.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace ldwhy {
namespace {

class SeenFromFolder final : public MemoryTree {
 public:
  SeenFromFolder(const FileTree& files, std::string folder)
      : MemoryTree(&files), folder_(std::move(folder)) {}

  std::string working_directory() const override { return folder_; }
  std::string to_user_path(const std::string& path) const override { return without_dots(absolute(path)); }

 private:
  std::string folder_;
};

bool depends_on_folder(const RecordedProcess& process) {
  const auto is_relative = [](std::string_view path) { return !is_absolute(path) && !path.starts_with('$'); };
  const auto lists_relative = [&](const std::string& variable) {
    const auto found = process.variables.find(variable);
    return found != process.variables.end() && std::ranges::any_of(split(found->second, ":; "), is_relative);
  };
  return is_relative(process.program) || lists_relative("LD_LIBRARY_PATH") || lists_relative("LD_PRELOAD") ||
         process.start == Progress::Refused || !process.openings.empty();
}

}  // namespace

ProcessSetting::ProcessSetting(const RecordedProcess& process, const Checker& own) : checker_(&own) {
  const TargetSystem& system = own.system();
  MachineSettings settings = system.settings;
  for (const char* name : {"LD_LIBRARY_PATH", "LD_PRELOAD", "LD_AUDIT", "LD_BIND_NOW", "LD_DYNAMIC_WEAK",
                           "LD_ASSUME_KERNEL", "GLIBC_TUNABLES"}) {
    const auto found = process.variables.find(name);
    const std::string value = found == process.variables.end() ? "" : found->second;
    if (process.folder.empty() || settings.variables.get(name) == value) continue;
    settings.variables.set(name, value);
    assumptions_.push_back(value.empty()
                               ? format("{} ran without {}", base_name(process.program), name)
                               : format("{} ran with {}={}", base_name(process.program), name, value));
  }
  if (!process.folder.empty() && !system.files.is_same_file(process.folder, ".") &&
      depends_on_folder(process))
    files_ = std::make_unique<SeenFromFolder>(system.files, process.folder);
  if (assumptions_.empty() && !files_) return;
  std::vector<std::string> trees;
  for (const std::string& tree : own.inventory().search_trees) trees.push_back(system.files.absolute(tree));
  system_ = std::make_unique<TargetSystem>(files_ ? *files_ : static_cast<const FileTree&>(system.files),
                                           std::move(settings));
  inventory_ = std::make_unique<Inventory>(*system_, std::move(trees));
  other_checker_ = std::make_unique<Checker>(*inventory_, CheckSettings{});
  checker_ = other_checker_.get();
}

}  // namespace ldwhy
