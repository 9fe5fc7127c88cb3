#include "diagnose/gpu/package_cures.hpp"
#include "diagnose/packages/dispute.hpp"
#include "findings/facts/gpus.hpp"
#include "knowledge/gpu_builds.hpp"
#include "knowledge/gpu_names.hpp"
#include "knowledge/gpus.hpp"
#include "knowledge/package_contents.hpp"
#include "knowledge/plugin_releases.hpp"
#include "python/versions.hpp"
#include "support/format.hpp"
#include "support/windows_shell.hpp"

// The release and flavour of a framework that would serve a machine.
namespace ldwhy {
namespace {

// 12 for cu128.
unsigned cuda_of_flavour(std::string_view flavour) {
  return flavour.starts_with("cu") ? static_cast<unsigned>(parse_number(flavour.substr(2)).value_or(0) / 10)
                                   : 0;
}

// PTX would take minutes at each first start.
bool serves(const GpuBuild& build, const GpuSettings& machine) {
  const auto has_cubin = [&](const Gpu& gpu) {
    return std::ranges::any_of(tokens(build.code), [&](std::string_view name) {
      const char suffix = is_digit(name.back()) ? '\0' : name.back();
      return name.starts_with("sm_") &&
             fits({CudaTarget::Kind::Cubin, parse_capability(name).value_or(0), suffix}, gpu.capability,
                  machine.driver);
    });
  };
  return std::ranges::all_of(machine.gpus, has_cubin) &&
         (machine.driver.empty() ||
          !is_older_driver(least_driver_of(machine),
                           oldest_driver_for(cuda_of_flavour(build.flavour), build.is_for_windows)));
}

// The driver that it takes beyond what is known to be there.
std::string_view driver_to_mention(const GpuBuild& build, const GpuSettings& machine) {
  const std::string_view of_build = oldest_driver_for(cuda_of_flavour(build.flavour), build.is_for_windows);
  const std::string_view driver =
      is_older_driver(least_driver_of(machine), of_build) ? of_build : least_driver_of(machine);
  return is_older_driver(machine.driver, driver) ? driver : "";
}

// The toolkit's wheels for two major releases share file names, and an installer would leave the old ones.
Strings leftovers(const Dispute& dispute) {
  const InstalledPackages& installed = dispute.review.installed;
  Strings names;
  for (const Package* wheel : installed.all()) {
    const auto keeps_it = [&](const Package* other) {
      return other != &dispute.host && !is_toolkit_wheel(*other) &&
             std::ranges::any_of(installed.requirements_of(*other),
                                 [&](const Requirement& one) { return installed.find(one.name) == wheel; });
    };
    if (is_toolkit_wheel(*wheel) && !installed.libraries_of(*wheel).empty() &&
        std::ranges::none_of(installed.all(), keeps_it))
      names.push_back(wheel->name);
  }
  return names;
}

Remedy cure_with(const Dispute& dispute, const GpuBuild& build, const GpuSettings& machine) {
  const Review& review = dispute.review;
  const Package& host = dispute.host;
  const bool keeps_release = release_numbers(host.version, 2) == release_numbers(build.release, 2);
  const std::string release = keeps_release ? release_numbers(host.version) : std::string(build.release);
  // To pip, the installed 2.5.1+cu118 is a 2.5.1 already.
  const std::string flavour(build.is_default && !keeps_release ? "" : build.flavour);
  Strings words;
  add_wheel(words, dispute.host_name, "==" + release, flavour);
  std::vector<const Package*> followers = dispute.those_pinning(host, release);
  // The makers' other packages must have the same flavour, whatever they pin.
  for (const Package* other : review.installed.all()) {
    if (other != &host && makers_index(normalised_name(other->name), "", build.flavour).options ==
                              makers_index(dispute.host_name, "", build.flavour).options)
      add_once(followers, other);
  }
  Strings others;
  for (const Package* other : followers) {
    const std::string name = normalised_name(other->name);
    const std::string_view own = plugin_release_for(name, dispute.host_name, release);
    add_wheel(words, name, own.empty() ? "" : format("=={}", own), flavour);
    others.push_back(other->name);
  }
  Strings unserved = bystanders(dispute, release);
  std::erase_if(unserved, [&](const std::string& name) { return has(others, name); });
  // A framework that another environment lends is overshadowed here, and stays as it is for its other users.
  const PythonEnvironment& python = review.installed.python;
  const PackageTool tool = python.interpreter.empty() ? PackageTool(review.system, host)
                                                      : PackageTool(review.system, host, python);
  const Strings old = cuda_of_flavour(flavour_of(review, host)) == cuda_of_flavour(build.flavour)
                          ? Strings()
                          : leftovers(dispute);
  return remedy::install_gpu_build(host.name, release, build.flavour, others, unserved,
                                   driver_to_mention(build, machine))
      .run((old.empty() ? "" : tool.uninstall(old) + " && ") + tool.install(words));
}

}  // namespace

std::optional<Remedy> newest_build_for(std::string_view framework, const GpuSettings& machine,
                                       const DistantSite& site) {
  std::optional<GpuBuild> best;
  for (const GpuBuild& build : gpu_builds_of(framework, site.is_of_windows)) {
    const bool is_better = !best || best->release != build.release || !best->is_default;
    if (build.machine == "x86-64" && serves(build, machine) && is_better &&
        is_built_for_python(framework, build.release, site.python))
      best = build;
  }
  if (!best) return std::nullopt;
  Strings words{"pip", "install"};

  add_wheel(words, std::string(framework), format("=={}", best->release),
            std::string(best->is_default ? "" : best->flavour));
  return remedy::install_gpu_build(framework, best->release, best->flavour, {}, {},
                                   driver_to_mention(*best, machine))
      .run((site.is_of_windows ? windows_command : shell_command)(words));
}

Remedies other_framework_builds(const Review& review, const Package& framework, std::string_view architecture,
                                const GpuSettings& machine) {
  const Dispute dispute(review, framework, {});
  const std::string installed = release_numbers(framework.version, 2);
  const std::string flavour = flavour_of(review, framework);
  std::vector<GpuBuild> builds = gpu_builds_of(dispute.host_name, review.installed.python.is_windows);
  std::erase_if(builds, [&](const GpuBuild& build) {
    return build.machine != architecture || !serves(build, machine) ||
           !is_built_for_python(dispute.host_name, build.release, review.installed.python.version) ||
           (release_numbers(build.release, 2) == installed && build.flavour == flavour);
  });
  const auto number_of = [](std::string_view release) {
    constexpr int64_t kMinorsInMajor = 1000;
    int64_t number = 0;
    const std::string minor_release = release_numbers(release, 2);
    for (const std::string_view part : tokens(minor_release, "."))
      number = number * kMinorsInMajor + static_cast<int64_t>(parse_number(part).value_or(0));
    return number;
  };
  // The nearest release, and in it the CUDA that is installed or else the newest.
  std::ranges::reverse(builds);
  std::ranges::stable_sort(builds, {}, [&](const GpuBuild& build) {
    return std::tuple(std::abs(number_of(build.release) - number_of(installed)),
                      cuda_of_flavour(build.flavour) != cuda_of_flavour(flavour), !build.is_default);
  });
  if (builds.empty()) return {};
  Remedies remedies{cure_with(dispute, builds[0], machine)};
  const auto from_pypi = std::ranges::find(builds, true, &GpuBuild::is_default);
  if (from_pypi == builds.begin() || from_pypi == builds.end() ||
      release_numbers(builds[0].release, 2) == installed)
    return remedies;
  // Whoever must change the release anyway can stay with the index that they use.

  remedies.insert(dispute.flavour.empty() ? remedies.begin() : remedies.end(),
                  cure_with(dispute, *from_pypi, machine));
  return remedies;
}

}  // namespace ldwhy
