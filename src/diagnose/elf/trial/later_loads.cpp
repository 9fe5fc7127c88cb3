#include "diagnose/elf/trial/side_effects.hpp"
#include "findings/facts/advice.hpp"
#include "knowledge/library_names.hpp"
#include "support/paths.hpp"

namespace ldwhy {
namespace {

// The real paths of the object's run paths, inherited ones included, or else of LD_LIBRARY_PATH.
Strings folders_searched(const Process& process, const LoadedObject& object, bool of_run_paths) {
  Strings folders;
  for (const SearchStep& step : process.plan_search(object)) {
    if (of_run_paths ? !step.owner : step.rule != Rule::LibraryPath) continue;
    for (const std::string& folder : process.folders_of(step))
      add_once(folders, process.system.files.canonical(folder.empty() ? "." : folder));
  }
  return folders;
}

// Those that a change can have put ahead of another, or taken away.
Strings changed_folders(const Process& before, const LoadedObject& was, const Process& after,
                        const LoadedObject& is) {
  Strings folders = folders_searched(before, was, true);
  const Strings run_paths = folders_searched(after, is, true);
  if (folders == run_paths) {
    folders.clear();
  } else {
    for (const std::string& folder : run_paths) add_once(folders, folder);
  }
  // A folder is taken out of the variable because its libraries do not belong.
  const Strings old_list = folders_searched(before, was, false);
  const Strings new_list = folders_searched(after, is, false);
  if (new_list != old_list && new_list.size() >= old_list.size()) add_once(folders, new_list[0]);
  return folders;
}

bool opens_libraries(const LoadedObject& object) {
  return !object.path.empty() && !is_toolchain_runtime(object.path) &&
         imports_any(*object.binary, {"dlopen", "dlmopen"});
}

// What is opened inherits an RPATH from above, even where its opener has a RUNPATH and does not.
bool serves_later_loads(const Process& process, const LoadedObject& object) {
  if (opens_libraries(object)) return true;
  if (dynamic_of(object).runpath && !process.is_musl()) return false;
  return std::ranges::any_of(process.objects, [&](const LoadedObject& opener) {
    const LoadedObject* above = &opener;
    while (above && above != &object) above = above->parent;
    return (above || &object == &process.program()) && opens_libraries(opener);
  });
}

// In any process: to unwind a thread, to look up a user or a host.
bool is_opened_by_glibc(std::string_view name) {
  return name.starts_with("libgcc_s.") || name.starts_with("libnss_") || name.starts_with("libidn2.");
}

Strings library_names_in(const RememberingTree& files, const std::string& folder) {
  Strings folders{folder};
  const std::string variants = join_path(folder, "glibc-hwcaps");
  for (const DirectoryEntry& entry : files.entries(variants).or_empty())
    folders.push_back(join_path(variants, entry.name));
  Strings names;
  for (const std::string& one : folders) {
    for (const DirectoryEntry& entry : files.entries(one).or_empty()) {
      if (is_shared_library_name(entry.name)) names.push_back(entry.name);
    }
  }
  return names;
}

}  // namespace

Fact effect_on_later_loads(const Process& before, const LoadedObject& object, const Process& after,
                           const LoadedObject& twin) {
  if (object.path.empty()) return {};
  const bool is_glibc = dynamic_of(object).soname == "libc.so.6";
  if (is_toolchain_runtime(object.path) && !is_glibc) return {};
  const Strings folders = changed_folders(before, object, after, twin);
  if (folders.empty() || !(is_glibc || serves_later_loads(after, twin))) return {};
  const RememberingTree& files = before.system.files;
  for (const std::string& folder : folders) {
    for (const std::string& name : library_names_in(files, folder)) {
      if ((is_glibc && !is_opened_by_glibc(name)) || after.find_by_name(name)) continue;
      const std::string was = before.file_found(object, name);
      const std::string is = was.empty() ? "" : after.file_found(twin, name);
      if (was != is)
        return fact::later_load_differs(object.path, is.empty() ? is : files.shown(is), files.shown(was));
    }
  }
  return {};
}

}  // namespace ldwhy
