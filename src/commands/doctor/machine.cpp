#include "commands/doctor/redactor.hpp"
#include "commands/doctor/sections.hpp"
#include "inventory/gpus.hpp"
#include "knowledge/file_names.hpp"
#include "knowledge/gpu_names.hpp"
#include "os/native_paths.hpp"
#include "os/own_windows.hpp"
#include "os/this_process.hpp"
#include "report/sentence.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"

namespace ldwhy {
namespace {

void add_processor(ReportSection& section) {
  const std::string info = disk::read_stream("/proc/cpuinfo").or_empty();
  for (const char* key : {"model name", "cpu", "vendor_id"}) {
    if (section.rows.empty() || section.rows.back()[0] != "Processor")
      section.add("Processor", setting_in(info, key));
  }
  for (const char* key : {"flags", "Features", "features", "isa"})
    section.add("CPU flags", setting_in(info, key));
}

bool is_compiler_name(std::string_view name) {
  if (name == "cl.exe") return true;
  if (name.ends_with(".exe")) name = name.substr(0, name.rfind('.'));
  const size_t dash = name.rfind('-');
  if (dash != std::string_view::npos && parse_number(name.substr(dash + 1))) name = name.substr(0, dash);
  return has(tokens("cc c++ gcc g++ gfortran clang clang++ nvcc hipcc icx rustc ld"), name) ||
         name.ends_with("-conda-linux-gnu-gcc");
}

Strings subfolders_starting_with(const FileTree& files, const std::string& folder, std::string_view start) {
  Strings paths;
  for (const DirectoryEntry& entry : files.list(folder).or_empty()) {
    if (entry.name.starts_with(start)) paths.push_back(join_path(folder, entry.name));
  }
  return paths;
}

}  // namespace

std::string setting_in(std::string_view text, std::string_view key) {
  for (std::string_view line : split(text, "\n")) {
    line = trim(line);
    if (!line.starts_with(key)) continue;
    const std::string_view rest = trim(line.substr(key.size()));
    if (!rest.starts_with(':') && !rest.starts_with('=')) continue;
    // `cuda: Optional[str] = '12.1'` has both.
    const std::string_view value = trim(rest.substr(contains(rest, " = ") ? rest.find(" = ") + 3 : 1));
    const bool is_quoted = value.starts_with('"') || value.starts_with('\'');
    return std::string(is_quoted ? value.substr(1, value.find(value[0], 1) - 1) : value);
  }
  return "";
}

std::string text_of(const FileTree& files, const std::string& path) {
  return std::string(trim(files.read(path).or_empty().bytes));
}

std::string macro_in(const FileTree& files, const std::string& header, const std::string& name) {
  return setting_in(replace_all(text_of(files, header), "#define " + name + ' ', name + '='), name);
}

ReportSection describe_machine(const TargetSystem& system) {
  const FileTree& files = system.files;
  ReportSection section{"System"};
  const char* release = files.exists("/etc/os-release") ? "/etc/os-release" : "/usr/lib/os-release";
  section.add("Distribution", setting_in(text_of(files, release), "PRETTY_NAME"));
  for (const InstalledLoader& loader : system.loaders())
    section.add("C library", format("{} for {}, {}", loader.name, loader.machine, loader.path));
  const auto first = system.main_loader();
  if (!first) section.add("C library", "none found");
  if (system.settings.is_elsewhere) return section;

  const RunningKernel kernel = describe_kernel();
  section.add("Kernel", format("{} {} {}", kernel.name, kernel.release, kernel.machine));
  section.add("Page size", std::to_string(system.settings.page_size_on(native_machine())));
  if (first) section.add("CPU level", first->cpu_level);
  add_processor(section);
  return section;
}

ReportSection describe_loader_variables(const TargetSystem& system) {
  // By name rather than by prefix: other programs keep keys in variables such as LD_SDK_KEY.
  constexpr std::string_view kNames =
      "LD_LIBRARY_PATH LD_PRELOAD LD_AUDIT LD_BIND_NOW LD_BIND_NOT LD_DYNAMIC_WEAK LD_ASSUME_KERNEL "
      "LD_HWCAP_MASK LD_ORIGIN_PATH LD_DEBUG GLIBC_TUNABLES";
  ReportSection section{"Loader variables"};
  const Variables& variables = system.settings.variables;
  for (const std::string_view name : tokens(kNames)) {
    const std::string_view value = variables.get(name);
    if (variables.is_set(name)) section.add(name, value.empty() ? "(empty)" : value);
  }
  if (section.rows.empty()) section.rows.push_back({"None is set."});
  section.add("/etc/ld.so.preload", replace_all(text_of(system.files, "/etc/ld.so.preload"), "\n", " "));
  return section;
}

// Only the options of the mount itself: those of its file system can name servers and users.
ReportSection describe_mounts(const TargetSystem& system, const Strings& paths) {
  ReportSection section{"Mounts"};
  if (system.settings.is_elsewhere) return section;
  const std::string table = disk::read_stream("/proc/self/mountinfo").or_empty();
  for (const std::string& path : paths) {
    const std::string real = system.files.canonical(path);
    Row best;
    for (const std::string_view line : tokens(table, "\n")) {
      const auto fields = tokens(line, " ");
      const auto separator = std::ranges::find(fields, "-");
      if (fields.size() < 6 || fields.end() - separator < 2) continue;
      const std::string point = replace_all(fields[4], "\\040", " ");
      if (!is_within(real, point) || (!best.empty() && point.size() < best[0].size())) continue;
      best = {point, std::string(separator[1]), std::string(fields[5])};
    }
    if (!best.empty()) add_once(section.rows, best);
  }
  return section;
}

ReportSection describe_compilers(const Inventory& inventory) {
  const FileTree& files = inventory.system.files;
  const Variables& variables = inventory.system.settings.variables;
  ReportSection section{"Compilers and linker"};
  Strings seen;
  for (const std::string& folder :
       folders_of_path(variables.is_set("PATH") ? variables.get("PATH") : kDefaultPath)) {
    for (const DirectoryEntry& entry : files.list(folder).or_empty()) {
      if (!is_compiler_name(entry.name)) continue;
      const std::string path = join_path(folder, entry.name);
      const auto real = files.real_path(path);
      if (!real || has(seen, *real)) continue;
      seen.push_back(*real);
      const Owner owner = inventory.owners.of(path, true);
      section.rows.push_back({entry.name, files.shown(*real), owner ? describe(*owner) : ""});
    }
  }
  // Without a package to ask, the folder of GCC's own files gives its release.
  if (std::ranges::all_of(section.rows, [](const Row& row) { return row[2].empty(); })) {
    for (const std::string& target : subfolders_starting_with(files, "/usr/lib/gcc", "")) {
      for (const std::string& path : subfolders_starting_with(files, target, "")) section.add("GCC", path);
    }
  }
  return section;
}

ReportSection describe_gpu_software(const TargetSystem& system) {
  const FileTree& files = system.files;
  ReportSection section{"GPU software"};
  if (!system.settings.is_elsewhere && !kRunsOnWindows) {
    section.add("NVIDIA kernel module",
                without_accounts(
                    setting_in(disk::read_stream("/proc/driver/nvidia/version").or_empty(), "NVRM version")));
  }
  const GpuSettings installed = installed_gpus(system);
  section.add("NVIDIA driver", installed.driver);
  for (const Gpu& gpu : installed.gpus) {
    section.add("GPU", gpu.capability == 0 ? gpu.product
                                           : format("{}, compute capability {}", gpu.product,
                                                    capability_text(gpu.capability)));
  }
  for (const std::string& folder : subfolders_starting_with(files, "/usr/local", "cuda")) {
    const auto number =
        parse_number(macro_in(files, folder + "/include/cuda_runtime_api.h", "CUDART_VERSION"));
    section.add(folder,
                number ? format("CUDA {}.{}", *number / 1000, *number % 1000 / 10) : "has no headers");
  }
  for (const std::string& folder : subfolders_starting_with(files, "/opt", "rocm"))
    section.add(folder, text_of(files, folder + "/.info/version"));
  return section;
}

}  // namespace ldwhy
