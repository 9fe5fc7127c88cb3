#include "loader/windows/windows_system.hpp"

#include "formats/pe/api_sets.hpp"
#include "knowledge/windows_libraries.hpp"
#include "loader/windows/paths.hpp"
#include "os/own_windows.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"

namespace ldwhy {
namespace {

class PresumedFile final : public Binary {
 public:
  PresumedFile(std::string machine, Kind kind) : machine_(std::move(machine)), kind_(kind) {}

  Kind kind() const override { return kind_; }
  std::string_view bytes() const override { return {}; }
  bool is_for_windows() const override { return true; }
  std::string machine() const override { return machine_; }
  void for_each_import(const ImportVisitor& /*visit*/) const override {}
  void for_each_export(const DefinitionVisitor& /*visit*/) const override {}
  void for_each_hidden_definition(const DefinitionVisitor& /*visit*/) const override {}

 private:
  std::optional<Definition> look_up(const HashedName& /*name*/, std::string_view /*version*/) const override {
    return std::nullopt;
  }

  std::string machine_;
  Kind kind_;
};

}  // namespace

const PeBinary& WindowsSystem::parse(const Binary& file) const {
  return *parsed_.get(&file, [&] { return std::make_unique<PeBinary>(file.bytes()); });
}

const Binary& WindowsSystem::presumed(const std::string& machine, Binary::Kind kind) const {
  return *presumed_.get(format("{} {}", machine, static_cast<int>(kind)),
                        [&] { return std::make_unique<PresumedFile>(machine, kind); });
}

const std::string& WindowsSystem::folder() const {
  return folder_.get([&]() -> std::string {
    if (!system_.settings.is_elsewhere) return own_windows_folder();
    const std::string system32 = find_ignoring_case(system_.files, "/Windows/System32");
    return system32.empty() ? "" : std::string(directory_of(system32));
  });
}

std::string WindowsSystem::in_folder(std::string_view name) const {
  return folder().empty() ? "" : find_ignoring_case(system_.files, join_path(folder(), name));
}

std::string WindowsSystem::system_folder(std::string_view machine) const {
  const std::string narrow = machine == "i386" ? in_folder("SysWOW64") : "";
  return narrow.empty() ? in_folder("System32") : narrow;
}

const PeBinary* WindowsSystem::kernel() const {
  return kernel_.get([&]() -> const PeBinary* {
    const Binary* file = system_.open(in_folder("System32/kernel32.dll")).or_empty();
    return file ? if_pe(*file) : nullptr;
  });
}

bool WindowsSystem::runs(std::string_view machine) const {
  if (!kernel()) return machine == "x86-64" || machine == "i386" || machine == "aarch64";
  const std::string own = kernel()->machine();
  return machine == own || (machine == "x86-64" && own == "aarch64") ||
         (machine == "i386" && !in_folder("SysWOW64/kernel32.dll").empty());
}

bool WindowsSystem::is_known(const std::string& key) const {
  const Strings& registered = known_.get([&] {
    Strings names = system_.settings.is_elsewhere ? Strings() : own_known_dlls();
    for (std::string& name : names) name = dll_key(name);
    return names;
  });
  // The registry leaves out those that are known because the others need them.
  return has(registered, key) || is_known_dll(key);
}

std::string WindowsSystem::host_of_api_set(const std::string& key) const {
  const auto& hosts = api_sets_.get([&] {
    const Binary* schema = system_.open(in_folder("System32/apisetschema.dll")).or_empty();
    return unless_damaged([&] { return read_api_sets(schema ? schema->section(".apiset") : ""); });
  });
  if (const auto found = hosts.find(api_set_key(key)); found != hosts.end()) return found->second;
  if (!hosts.empty() || !is_known_api_set(key)) return "";
  return key.starts_with("api-ms-win-crt-") ? "ucrtbase.dll" : key;
}

std::string WindowsSystem::shared_assembly(const Assembly& assembly, std::string_view machine) const {
  const std::string store = in_folder("WinSxS");
  if (store.empty()) return "";
  const char* processor = machine == "i386" ? "x86" : machine == "aarch64" ? "arm64" : "amd64";
  const std::string start = lowercase(format("{}_{}_{}_", processor, assembly.name, assembly.publisher));
  // The publisher's policy leads every user to the newest.
  std::string newest;
  for (const DirectoryEntry& entry : system_.files.entries(store).or_empty()) {
    if (lowercase(entry.name).starts_with(start) && compare_naturally(entry.name, newest) > 0)
      newest = entry.name;
  }
  return newest.empty() ? "" : join_path(store, newest);
}

const Strings& WindowsSystem::path_folders() const {
  return path_folders_.get([&] { return windows_path_folders(system_); });
}

}  // namespace ldwhy
