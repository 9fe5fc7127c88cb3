#include "diagnose/causes/dll_causes.hpp"
#include "diagnose/windows/windows_scene.hpp"
#include "findings/facts/libraries.hpp"
#include "findings/facts/windows.hpp"
#include "loader/windows/windows_process.hpp"
#include "python/package_tool.hpp"
#include "support/paths.hpp"

namespace ldwhy {
namespace {

// What the first to ask for the runtime would get if that copy were gone. Empty if it would get none.
Source successor_of(const Process& process, const LoadedObject& runtime) {
  Source next;
  process.for_each_candidate(*runtime.first_request, [&](const Attempt& file) {
    if (file.rejection == Rejection::None && file.binary != runtime.binary) next = {file.path, file.binary};
    return next.binary != nullptr;
  });
  return next;
}

}  // namespace

Finding older_runtime(const LoadInquiry& inquiry, const Fault& fault) {
  const LoadedObject& runtime = *fault.other;
  const WindowsScene scene(inquiry, *fault.object, &runtime);
  const std::string needed = fault.object->binary->toolset();
  const File old = scene.describe(runtime.path);
  Finding finding = scene.finding(Cause::RuntimeTooOld,
                                  fact::runtime_is_older(fault.object->path, needed, old, fault.detail), {});
  finding.root = scene.root(runtime.path);
  finding.providers = {runtime.path};
  finding.add(fact::older_runtime_harms(fault.effect == Effect::Fatal));
  finding.add(scene.choice_of(runtime));

  const auto is_new_enough = [&](const Source& copy) {
    return copy.binary && compare_naturally(release_of_cxx_runtime(*copy.binary), needed) >= 0;
  };
  for (const Source& copy : scene.copies_of(source_of(runtime))) {
    if (const auto order = is_new_enough(copy) ? scene.reordering(runtime, copy) : std::nullopt)
      finding.add(*order);
  }
  const DllSource source = source_of_dll("msvcp140.dll", scene.machine);
  const std::string& system_folder = as_windows(inquiry.process).system_folder;
  const Source next = runtime.first_request ? successor_of(inquiry.process, runtime) : Source();
  const bool is_replaceable = runtime.first_request && runtime.first_request->is_dependency() &&
                              runtime.answers_to("msvcp140.dll") && !(old.owner && old.owner->is_conda());
  if (runtime.origin == system_folder) {
    finding.add(remedy::update_product(source.product, source.address).run(winget_command(source)));
  } else if (is_replaceable &&
             (is_new_enough(next) || !next.binary || directory_of(next.path) == system_folder)) {
    finding.add(remedy::set_copy_aside(old, is_new_enough(next) ? scene.shown(next.path) : "", source.product)
                    .run(file_command(scene.files, FileVerb::Move, {runtime.path}, runtime.path + ".old")));
  }
  if (old.owner)
    finding.add(
        remedy::upgrade_winner(old.owner).run(PackageTool(inquiry.inventory.system, *old.owner).upgrade()));
  if (finding.remedies.empty()) finding.add(remedy::update_copy(old, needed));
  if (fault.effect == Effect::Fatal) finding.add(remedy::build_for_older_runtime(fault.object->path));
  return finding;
}

}  // namespace ldwhy
