#include "python/windows/import_trace.hpp"

#include "python/logical_lines.hpp"
#include "python/modules.hpp"
#include "python/windows/follower.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"

namespace ldwhy {
namespace {

constexpr std::string_view kSignsOfPaths =
    "__file__ __path__ add_dll_directory DllDirectory DLL( LoadLibrary load_library dlopen import_module "
    "find_spec sys.platform sys.prefix platform.system os.name environ";

}  // namespace

std::string innermost_package(const FileTree& files, const std::string& path) {
  const std::string root = import_root_of(files, path);
  std::string folder = files.real_folder_of(path);
  while (!root.empty() && directory_of(folder).size() > root.size() &&
         !files.exists(join_path(folder, "__init__.py")))
    folder = std::string(directory_of(folder));
  return folder;
}

const ImportTracer::SourceFile& ImportTracer::source_at(const std::string& path) const {
  return sources_.get(path, [&] {
    SourceFile file{system_.files.read(path).or_empty(), {}};
    file.lines = logical_lines(without_byte_order_mark(file.content.bytes));
    std::erase_if(file.lines, [](const PythonStatement& line) { return trim(line.code).empty(); });
    file.is_about_paths = std::ranges::any_of(
        tokens(kSignsOfPaths), [&](std::string_view sign) { return contains(file.content.bytes, sign); });
    return file;
  });
}

const std::optional<ImportTracer::ModulePlace>& ImportTracer::place_of(const PythonEnvironment& python,
                                                                       const Strings& folders,
                                                                       const std::string& name) const {
  const std::string key = format("{}?{}?{}?{}", python.interpreter, python.version, join(folders, "?"), name);
  return places_.get(key, [&]() -> std::optional<ModulePlace> {
    const RememberingTree& files = system_.files;
    // Most names are those of the standard library or of a class, and the listings rule them out.
    const std::string_view own = split(name, ".").back();
    Strings holders;
    std::ranges::copy_if(folders, std::back_inserter(holders), [&](const std::string& folder) {
      return has(files.entries(folder).or_empty(), own,
                 [](const DirectoryEntry& entry) { return ModuleFile(entry.name).module; });
    });
    const Strings homes = homes_in(files, python, holders, name);
    if (homes.empty()) return std::nullopt;
    const std::string init = join_path(homes[0], "__init__");
    for (const std::string& path : {extension_at(files, python, init), init + ".py",
                                    extension_at(files, python, homes[0]), homes[0] + ".py"}) {
      if (!path.empty() && files.exists(path))
        return ModulePlace{path, is_within(path, homes[0]) ? homes : Strings()};
    }
    return ModulePlace{"", homes};
  });
}

const ImportTrace& ImportTracer::trace(const PythonEnvironment& python,
                                       const std::vector<ImportOrder>& orders) const {
  std::string key = format("{}?{}?{}", python.interpreter, python.version, join(python.site_folders, "?"));
  for (const ImportOrder& order : orders) {
    key += format("?{}{}{}", order.only_its_packages, order.calls_functions,
                  order.only_its_packages ? innermost_package(system_.files, order.path) : order.path);
  }
  return traces_.get(key, [&] { return python::Follower(*this, system_, python).follow(orders); });
}

}  // namespace ldwhy
