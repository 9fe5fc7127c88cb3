#include <algorithm>
#include <utility>

#include "loader/elf/steps.hpp"

namespace ldwhy {
namespace {

bool failed_to_load(const ElfProcess& process, std::string_view name) {
  return std::ranges::any_of(process.requests,
                             [&](const Request& request) { return !request.object && request.name == name; });
}

void check_versions(ElfProcess& process, const LoadedObject& object) {
  const Effect warning = object.stage == 0 ? Effect::Warning : Effect::Silent;
  const LoadedObject* library = nullptr;
  std::string_view library_name;
  const std::vector<Version>& needed = dynamic_of(object).versions.needed();
  for (const Version& version : needed) {
    const bool is_first_of_library = std::exchange(library_name, version.file) != version.file;
    if (is_first_of_library) library = versioned_library(process, object, version.file);
    const auto report = [&](FaultKind kind, Effect effect) {
      process.faults.push_back({.kind = kind,
                                .effect = effect,
                                .object = &object,
                                .other = library,
                                .stated_version = as_need(&version),
                                .asked_version = version.name,
                                .number = static_cast<uint64_t>(&version - needed.data())});
    };
    if (!library) {
      if (is_first_of_library && !failed_to_load(process, version.file))
        report(FaultKind::VersionedLibraryNotLoaded, Effect::Fatal);
    } else if (dynamic_of(*library).versions.defined().empty()) {
      if (is_first_of_library) report(FaultKind::LibraryWithoutVersions, warning);
    } else if (!dynamic_of(*library).versions.defines(version)) {
      report(FaultKind::MissingVersion, version.weak ? warning : Effect::Fatal);
    }
  }
}

void check_packed_relocations(ElfProcess& process, const LoadedObject& object) {
  const DynamicInfo& dynamic = dynamic_of(object);
  if (dynamic.relr.empty() || object.binary == &process.runtime->image) return;
  const auto& needed = dynamic.versions.needed();
  const bool marked = !process.is_musl() && has(needed, "GLIBC_ABI_DT_RELR", &Version::name);
  if (marked) return;
  if (!process.profile().applies_relr) {
    process.faults.push_back(
        {.kind = FaultKind::RelrIgnored,
         .object = &object,
         .number = count_packed_relocations(dynamic.relr, image_of(object).header->wide)});
  } else if (!process.is_musl() && !needed.empty() &&
             std::ranges::any_of(dynamic.dependencies, [](const ElfDependency& entry) {
               return entry.name.starts_with("libc.so.");
             })) {
    process.faults.push_back({.kind = FaultKind::RelrWithoutMarker, .object = &object});
  }
}

void check_processor(ElfProcess& process, const LoadedObject& object) {
  const LoaderProfile& profile = process.profile();
  int needed = profile.checks_x86_level
                   ? static_cast<int>(std::bit_width(image_of(object).notes.x86_levels_needed))
                   : 0;
  if (object.binary == &process.runtime->image) needed = profile.x86_level_of_build;
  if (needed > process.runtime->processor.x86_level) {
    process.faults.push_back(
        {.kind = FaultKind::CpuLevel, .object = &object, .number = static_cast<uint64_t>(needed)});
  }
}

}  // namespace

const LoadedObject* versioned_library(const ElfProcess& process, const LoadedObject& user,
                                      std::string_view name) {
  // It is nearly always a direct dependency, and those are few.
  for (const Request* request : user.requests) {
    if (request->object && request->name == name) return request->object;
  }
  return process.find_by_name(name);
}

void check_gates(ElfProcess& process, const LoadedObject& object) {
  if (!process.is_musl()) {
    check_versions(process, object);
  } else if (image_of(object).elf && !dynamic_of(object).hash_table.exists()) {
    process.faults.push_back({.kind = FaultKind::Damaged,
                              .object = &object,
                              .detail = "DT_GNU_HASH and DT_HASH are both missing"});
  }
  check_packed_relocations(process, object);
  check_processor(process, object);
}

}  // namespace ldwhy
