#include "knowledge/gpu_names.hpp"
#include "knowledge/gpus.hpp"
#include "report/json_values.hpp"
#include "report/needs/formats.hpp"

namespace ldwhy {
namespace {

using namespace json_values;

// In the order of their enums.
constexpr std::array kSources{"unknown", "system", "requirement", "pypi",
                              "conda",   "driver", "vendor",      "python"};
constexpr std::array kCodes{"none", "ptx", "native"};

Json asker_json(const Asker& asker) {
  return {{"path", asker.path}, {"package", text_or_null(asker.package)}};
}

Json askers_json(const Askers& askers) { return array_of(askers, asker_json); }

Json version_json(const VersionDemand& demand) {
  return {{"version", demand.version},
          {"library", demand.library},
          {"release", text_or_null(release_that_introduced(demand.version))},
          {"askers", askers_json(demand.askers)},
          {"symbols", demand.symbols},
          {"declared_by", text_or_null(demand.declared)}};
}

Json library_json(const OutsideLibrary& library) {
  return {{"name", library.name},
          {"optional", library.is_optional},
          {"source", kSources.at(static_cast<size_t>(library.source))},
          {"supplier", text_or_null(library.supplier)},
          {"askers", askers_json(library.askers)}};
}

Json system_json(const SystemFit& fit) {
  return {{"name", fit.system->name},
          {"release", text_or_null(std::string(fit.system->release))},
          {"admitted", fit.is_admitted()},
          {"lacks", fit.lacks},
          {"install", text_or_null(shell_command(fit.install))},
          {"unpackaged", fit.unpackaged}};
}

Json range_json(const PythonRange& range) {
  return {{"releases", range.releases}, {"onwards", range.onwards}};
}

Json python_json(const PlatformNeeds& needs) {
  if (needs.python_demands.empty()) return {};
  Json json = range_json(needs.pythons);
  json["demands"] = array_of(needs.python_demands, [](const PythonDemand& demand) {
    Json entry = range_json(demand.range);
    entry["askers"] = askers_json(demand.askers);
    return entry;
  });
  return json;
}

Json torch_json(const TorchNeeds& torch) {
  if (torch.demands.empty() && torch.included.empty()) return {};
  const auto demand_json = [](const TorchDemand& demand) {
    return Json{{"asker", asker_json(demand.asker)},
                {"declared", text_or_null(demand.declared)},
                {"by_symbols", demand.by_symbols ? Json(demand.by_symbols->releases) : Json()},
                {"by_file_names", demand.by_file_names}};
  };
  return {{"included", text_or_null(torch.included)},
          {"releases", torch.releases},
          {"may_be_older", torch.may_be_older},
          {"may_be_newer", torch.may_be_newer},
          {"demands", array_of(torch.demands, demand_json)}};
}

Json gpu_json(const GpuRow& row) {
  return {{"capability", capability_text(row.capability)},
          {"generation", find_gpu_architecture(row.capability)->generation},
          {"code", kCodes.at(static_cast<size_t>(row.fit))},
          {"driver", text_or_null(row.driver)},
          {"limited_by", askers_json(row.worst)},
          {"optional_without_code", askers_json(row.optional)}};
}

Json cuda_file_json(const CudaFile& file) {
  Json json = asker_json(file.file);
  for (const auto& [target, count] : file.entries) json["entries"][target.name()] = count;
  return json;
}

Json cuda_json(const GpuNeeds& gpus) {
  if (gpus.files.empty() && gpus.driver.driver.empty()) return {};
  return {{"targets", gpus.targets},
          {"ptx_targets", gpus.ptx_targets},
          {"gpus", array_of(gpus.rows, gpu_json)},
          {"driver", text_or_null(gpus.driver.driver)},
          {"release", text_or_null(gpus.driver.cuda)},
          {"driver_is_for_ptx", gpus.driver.is_for_ptx},
          {"driver_askers", askers_json(gpus.driver_askers)},
          {"files", array_of(gpus.files, cuda_file_json)}};
}

Json platform_json(const PlatformNeeds& needs) {
  const VersionDemand* glibc = needs.glibc();
  const VersionDemand* cxx = needs.libstdcxx();
  return {{"machine", needs.machine},
          {"libc", !needs.libc ? Json() : Json(needs.libc == Libc::Musl ? "musl" : "glibc")},
          {"os", needs.is_windows ? "windows" : "linux"},
          {"files", askers_json(needs.files)},
          {"cpu_level", text_or_null(needs.cpu_level)},
          {"cpu_askers", askers_json(needs.cpu_askers)},
          {"stack_askers", askers_json(needs.stack_askers)},
          {"glibc", glibc ? Json(glibc_release_of(glibc->version)) : Json()},
          {"libstdcxx", cxx ? Json(cxx->version) : Json()},
          {"visual_cpp", text_or_null(needs.visual_cpp)},
          {"visual_cpp_askers", askers_json(needs.visual_cpp_askers)},
          {"versions", array_of(needs.versions, version_json)},
          {"systems", array_of(needs.systems, system_json)},
          {"libraries", array_of(needs.libraries, library_json)},
          {"python", python_json(needs)},
          {"torch", torch_json(needs.torch)},
          {"cuda", cuda_json(needs.gpus)},
          {"amd_targets", needs.gpus.amd_targets}};
}

}  // namespace

std::string render_json(const Needs& needs) {
  return dump({{"schema", kSchema},
               {"inputs", needs.inputs},
               {"platforms", array_of(needs.platforms, platform_json)},
               {"problems", needs.problems}});
}

}  // namespace ldwhy
