#pragma once

#include <map>

#include "formats/pe/pe_binary.hpp"
#include "loader/target_system.hpp"

namespace ldwhy {

// What the target machine holds for Windows processes. Away from Windows, that is a new installation of it.
class WindowsSystem {
 public:
  explicit WindowsSystem(const TargetSystem& system) : system_(system) {}

  // The same bytes as a PE file. Each is parsed once.
  const PeBinary& parse(const Binary& file) const;
  // For a library of Windows that is known by its name alone, or a program that is only supposed.
  const Binary& presumed(const std::string& machine, Binary::Kind kind) const;

  // C:\Windows in the tree. Empty if there is none.
  const std::string& folder() const;
  // System32, or SysWOW64 for a 32-bit process. Empty if there is none.
  std::string system_folder(std::string_view machine) const;
  // kernel32.dll. If it is there, the files show what Windows has; if it is null, the built-in list does.
  const PeBinary* kernel() const;
  bool runs(std::string_view machine) const;
  bool is_known(const std::string& key) const;

  // The library behind a contract. It is the contract itself where only the built-in list knows it, and empty
  // where Windows lacks it.
  std::string host_of_api_set(const std::string& key) const;
  // Where WinSxS has the assembly, or nothing.
  std::string shared_assembly(const Assembly& assembly, std::string_view machine) const;
  const Strings& path_folders() const;

 private:
  std::string in_folder(std::string_view name) const;

  const TargetSystem& system_;
  Memo<std::unique_ptr<PeBinary>, const Binary*> parsed_;
  Memo<std::unique_ptr<Binary>> presumed_;
  Lazy<std::string> folder_;
  Lazy<const PeBinary*> kernel_;
  Lazy<Strings> known_;
  Lazy<std::map<std::string, std::string>> api_sets_;
  Lazy<Strings> path_folders_;
};

const WindowsSystem& windows_of(const TargetSystem& system);

// Whether the target machine is Windows itself, or a tree of it.
inline bool is_windows_machine(const TargetSystem& system) { return !windows_of(system).folder().empty(); }

}  // namespace ldwhy
