#include <array>

#include "diagnose/causes/causes.hpp"
#include "diagnose/wording.hpp"
#include "knowledge/library_names.hpp"
#include "knowledge/system_libraries.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace ldwhy {
namespace {

// The middle of the name of NVIDIA's wheel, for each part of the CUDA runtime.
constexpr auto kCudaParts = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"cudart", "cuda-runtime"},
    {"cublas", "cublas"},
    {"cudnn", "cudnn"},
    {"cufft", "cufft"},
    {"curand", "curand"},
    {"cusolver", "cusolver"},
    {"cusparseLt", "cusparselt"},
    {"cusparse", "cusparse"},
    {"nccl", "nccl"},
    {"nvrtc", "cuda-nvrtc"},
    {"nvJitLink", "nvjitlink"},
    {"cupti", "cuda-cupti"},
    {"nvToolsExt", "nvtx"},
    {"cufile", "cufile"},
});

bool advise_on_gpu(const Inquiry& inquiry, const MissingLibrary& missing, const std::string& name,
                   Finding& finding) {
  const Fix cpu_build{format("use a build of {} for the CPU", inquiry.product(missing.user()))};
  if (is_gpu_driver(name)) {
    finding.evidence.push_back(
        format("{} is part of NVIDIA's GPU driver: only the host supplies it, or the container runtime, and "
               "no wheel or toolkit does.",
               name));
    finding.fixes = {{"install the NVIDIA driver on the host; start a container with --gpus all, through the "
                      "NVIDIA Container Toolkit"},
                     cpu_build};
    return true;
  }
  for (const auto& [part, wheel] : kCudaParts) {
    if (!link_name(name).starts_with(part)) continue;
    finding.evidence.push_back(
        format("{} is a CUDA runtime library, which comes with the toolkit and not with the driver.", name));
    finding.fixes = {{format("install the release that has {}: from the CUDA toolkit, from conda, or as "
                             "NVIDIA's nvidia-{} wheel for that CUDA release",
                             name, wheel)},
                     cpu_build};
    return true;
  }
  return false;
}

void advise_on_package(const Inquiry& inquiry, const MissingLibrary& missing, const std::string& name,
                       Finding& finding) {
  const SystemLibrary* known = find_system_library(name);
  const bool has_rpm = inquiry.files.exists("/etc/redhat-release");
  if (inquiry.process.is_musl() && inquiry.files.exists("/etc/alpine-release")) {
    finding.fixes.push_back({"install it", "apk add " + shell_quoted("so:" + name)});
  } else if (known) {
    finding.fixes.push_back(
        {"install it; slim images leave it out",
         has_rpm ? format("dnf install {}", known->red_hat) : format("apt-get install {}", known->debian)});
  } else {
    finding.fixes.push_back({"install the package that has it, which this finds",
                             has_rpm ? "dnf provides " + shell_quoted("*/" + name)
                                     : "apt-file search " + shell_quoted('/' + name)});
  }
  const auto package = inquiry.owner(missing.user().path);
  if (package && package->manager == Package::Manager::Pip && package->name.starts_with("opencv") && known) {
    finding.fixes.push_back(
        {format("replace {0} with {0}-headless, which needs no display libraries", package->name)});
  }
  if (!known) finding.fixes.push_back({"if it is installed somewhere else, name that tree with --search"});
}

}  // namespace

Finding not_installed(const Inquiry& inquiry, const MissingLibrary& missing) {
  const std::string name(base_name(missing.request.name));
  const bool is_preload = missing.request.kind == Request::Kind::Preload;
  Finding finding = inquiry.finding(
      Cause::NotInstalled, missing.user(),
      is_preload ? format("{} is to be preloaded, but is not installed", name)
                 : format("{} needs {}, which is not installed", name_of(missing.user()), name));
  finding.root = name;
  std::vector<std::string> places;
  for (const SearchStep& step : inquiry.process.plan_search(missing.user())) {
    if (step.rule == Rule::DefaultDirectory) {
      places.emplace_back("the default folders");
    } else if (step.rule == Rule::Cache || !inquiry.process.folders_of(step).empty()) {
      places.push_back(describe_rule(step.rule, step.owner));
    }
  }
  finding.evidence.push_back(
      has_slash(missing.request.name)
          ? format("{} does not exist.", inquiry.files.shown(missing.request.name))
          : format("It is not found through {}, and no copy lies nearby.", list_of(places, places.size())));
  for (const NearbyLibrary& file :
       inquiry.surroundings().files_starting_with(format("lib{}.so", link_name(name)))) {
    const auto target = inquiry.files.link_target(*file.path);
    if (!file.binary && target && base_name(*file.path) == name) {
      finding.evidence.push_back(
          format("{} is a symlink to {}, which leads nowhere.", inquiry.files.shown(*file.path), *target));
    } else if (is_link_time_stub(*file.path)) {
      finding.evidence.push_back(format("{} is only a link-time stub, and must not be put in its place.",
                                        inquiry.files.shown(*file.path)));
    }
  }
  if (is_preload) finding.fixes.push_back({"take it out of LD_PRELOAD or /etc/ld.so.preload"});
  if (!advise_on_gpu(inquiry, missing, name, finding)) advise_on_package(inquiry, missing, name, finding);
  return finding;
}

}  // namespace ldwhy
