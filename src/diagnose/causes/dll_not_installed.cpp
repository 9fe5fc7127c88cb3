#include "diagnose/causes/dll_causes.hpp"
#include "findings/facts/libraries.hpp"
#include "findings/facts/windows.hpp"
#include "python/package_tool.hpp"
#include "support/paths.hpp"
#include "support/windows_shell.hpp"

namespace ldwhy {
namespace {

using enum DllSource::Kind;

bool is_assembly(const MissingLibrary& missing) {
  return missing.request && has(missing.request->rejected, Rule::SideBySide, &Attempt::rule);
}

bool is_stable_python(std::string_view name) {
  return matches_any_glob("python3.dll python3t.dll", lowercase(name));
}

// Its installer puts the standard library's modules, and all that they need, in DLLs beside the interpreter.
bool is_lost_from_python(const Scene& scene, const File& user) {
  const std::string_view folder = directory_of(scene.user.path);
  return !user.owner && base_name(folder) == "DLLs" &&
         scene.files.exists(join_path(directory_of(folder), "python.exe"));
}

void add_cures(const Scene& scene, const std::string& name, const DllSource& source, Finding& finding) {
  const File user = scene.describe(scene.user.path);
  if (source.kind == DebugRuntime) return finding.add(remedy::build_for_release(user));
  if (source.kind == Mingw) {
    append(finding.remedies, {remedy::link_mingw_statically(user), remedy::copy_mingw_runtime(name, user)});
  } else {
    finding.add(remedy::install_product(source.product, source.address).run(winget_command(source)));
  }
  const bool is_conda = user.owner && user.owner->is_conda();
  if (const std::string& package = is_conda ? source.conda : source.wheel; user.owner && !package.empty()) {
    // A wheel's folder is not searched, and conda's record may list the runtime although its file is gone.
    const bool goes_first = is_conda && source.kind != VisualCpp;
    finding.remedies.insert(goes_first ? finding.remedies.begin() : finding.remedies.end(),
                            remedy::install_dll_package(name, is_conda)
                                .run(PackageTool(scene.inventory.system, *user.owner).install({package})));
  }
  if (source.kind == Cuda || (source.kind == GpuDriver && lowercase(name).starts_with("nv")))
    finding.add(remedy::use_cpu_build(user));
}

}  // namespace

std::string winget_command(const DllSource& source) {
  return source.winget.empty() ? ""
                               : windows_command({"winget", "install", "--exact", "--id", source.winget});
}

bool must_be_installed(const Scene& scene, const MissingLibrary& missing) {
  const DllSource::Kind kind = source_of_dll(missing.name, scene.machine).kind;
  return is_stable_python(missing.name) || is_assembly(missing) || is_api_set(missing.name) ||
         kind == VisualCpp || kind == DebugRuntime || kind == GpuDriver;
}

Finding dll_not_installed(const Scene& scene, const MissingLibrary& missing) {
  const std::string name(base_name(missing.name));
  const File user = scene.describe(scene.user.path);
  const DllSource source = source_of_dll(name, scene.machine);
  Finding finding = scene.finding(Cause::NotInstalled,
                                  fact::not_installed(user, name, false, scene.is_from_log), missing.wants);
  // One installer brings all the libraries of a runtime.
  finding.root =
      has(std::array{VisualCpp, DebugRuntime, Mingw}, source.kind) ? source.product : lowercase(name);
  if (is_assembly(missing)) {
    finding.add(fact::needs_assembly(user));
  } else if (!must_be_installed(scene, missing)) {
    finding.add(has_slash(missing.name) && !scene.is_from_log
                    ? fact::does_not_exist(scene.shown(missing.name), false)
                    : scene.places_searched());
  }
  if (source.kind != VisualCpp && is_lost_from_python(scene, user)) finding.add(remedy::repair_python(name));
  if (source.kind != Unknown) {
    finding.add(fact::is_of_product(name, source.product, static_cast<Number>(source.kind)));
    add_cures(scene, name, source, finding);
  } else if (is_stable_python(name)) {
    finding.add(fact::is_part_of_python(name));
    finding.add(remedy::repair_python(name));
  } else if (is_api_set(name)) {
    // The built-in list of contracts cannot be complete.
    if (!is_known_api_set(name)) finding.confidence = Confidence::Likely;
    finding.add(fact::is_unknown_contract(name));
    finding.add(remedy::use_newer_windows());
  } else if (is_windows_library(name)) {
    finding.add(fact::is_part_of_windows(name));
    finding.remedies = {remedy::use_newer_windows(), remedy::repair_windows().run("sfc /scannow")};
  } else if (!missing.is_dependency) {
    finding.remedies = {remedy::install_and_add_folder(name), remedy::name_other_tree()};
  } else {
    finding.add(
        remedy::obtain_dll(name, user, missing.request && missing.request->kind == Request::Kind::Delayed));
    if (!scene.is_from_log) finding.add(remedy::name_other_tree());
  }
  return finding;
}

}  // namespace ldwhy
