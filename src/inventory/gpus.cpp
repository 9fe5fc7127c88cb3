#include "inventory/gpus.hpp"

#include "knowledge/gpu_names.hpp"
#include "knowledge/gpus.hpp"
#include "loader/simulate.hpp"
#include "os/disk.hpp"
#include "os/native_paths.hpp"
#include "os/own_windows.hpp"
#include "os/subprocess.hpp"
#include "support/paths.hpp"

namespace ldwhy {
namespace {

constexpr std::string_view kOfKernelModule = "/proc/driver/nvidia";
constexpr std::string_view kDriverOfWsl = "/usr/lib/wsl/lib";

std::string find_nvidia_smi(const TargetSystem& system) {
  Strings folders = folders_of_path(system.settings.variables.get("PATH"));
  // The working folder may be the one under examination.
  std::erase_if(folders, [](std::string_view folder) { return !is_absolute(folder); });
  folders.emplace_back(kDriverOfWsl);
  return find_in_folders(folders, program_file_name("nvidia-smi"),
                         [&](const std::string& path) { return system.files.exists(path); });
}

GpuSettings read_kernel_module(const FileTree& files) {
  GpuSettings found{.gpus = {}, .driver = "", .is_detected = true};
  const std::string banner = disk::read_stream(join_path(kOfKernelModule, "version")).or_empty();
  const auto words = tokens(split(banner, "\n")[0]);
  if (const auto release = std::ranges::find_if(words, is_driver_release); release != words.end())
    found.driver = *release;
  const std::string folder = join_path(kOfKernelModule, "gpus");
  for (const DirectoryEntry& entry : files.list(folder).or_empty()) {
    constexpr std::string_view kModel = "Model:";
    const std::string text = disk::read_stream(join_path(folder, entry.name + "/information")).or_empty();
    for (const std::string_view line : tokens(text, "\n")) {
      if (!line.starts_with(kModel)) continue;
      const std::string_view product = trim(line.substr(kModel.size()));
      add_once(found.gpus, Gpu{capability_of_product(product).value_or(0), std::string(product)});
    }
  }
  return found;
}

void ask_nvidia_smi(const std::string& program, GpuSettings& found) {
  const SubprocessResult answer =
      run_subprocess({{program, "--query-gpu=name,compute_cap,driver_version", "--format=csv,noheader"}});
  std::vector<Gpu> gpus;
  for (const std::string_view line : tokens(answer.out, "\n")) {
    const auto fields = split(line, ",");
    if (!answer.succeeded() || fields.size() != 3 || !is_driver_release(trim(fields[2]))) return;
    const auto capability = parse_capability(trim(fields[1]));
    add_once(gpus, Gpu{capability.value_or(capability_of_product(fields[0]).value_or(0)),
                       std::string(trim(fields[0]))});
    found.driver = trim(fields[2]);
  }
  if (!gpus.empty()) found.gpus = gpus;
}

// The release in the name of the libcuda that a program would get, which cuda-compat makes a newer one.
std::string user_mode_driver(const TargetSystem& system) {
  constexpr std::string_view kStart = "libcuda.so.";
  const auto loader = system.main_loader();
  if (!loader) return "";
  const auto process = simulate(system, {.openings = {{loader->path}}});
  const std::string path = process->loader ? process->file_found(process->program(), "libcuda.so.1") : "";
  const std::string_view name = base_name(path);
  return name.starts_with(kStart) && is_driver_release(name.substr(kStart.size()))
             ? std::string(name.substr(kStart.size()))
             : "";
}

}  // namespace

bool has_nvidia_driver(const TargetSystem& system) {
  return !system.settings.is_elsewhere &&
         (system.files.exists(join_path(kOfKernelModule, "version")) || !find_nvidia_smi(system).empty());
}

GpuSettings installed_gpus(const TargetSystem& system) {
  if (!has_nvidia_driver(system)) return {};
  GpuSettings found = kRunsOnWindows ? GpuSettings{.gpus = {}, .driver = "", .is_detected = true}
                                     : read_kernel_module(system.files);
  const bool is_settled =
      !found.driver.empty() && !found.gpus.empty() && !has(found.gpus, 0U, &Gpu::capability);
  if (const std::string program = is_settled ? "" : find_nvidia_smi(system); !program.empty())
    ask_nvidia_smi(program, found);
  if (found.driver.empty()) return found;
  if (std::string newer = user_mode_driver(system); compare_naturally(newer, found.driver) > 0)
    found.driver = std::move(newer);
  return found;
}

}  // namespace ldwhy
