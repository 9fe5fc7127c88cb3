#pragma once

#include "loader/elf/elf_system.hpp"
#include "loader/elf/lookup.hpp"
#include "loader/process.hpp"

namespace ldwhy {

struct Binding {
  const LoadedObject* user = nullptr;
  Reference reference;
  const LoadedObject* definer = nullptr;  // Null if nothing defines it.
  uint32_t definition = 0;
};

struct StaticTlsUse {
  const LoadedObject* object = nullptr;
  uint64_t bytes = 0;
};

// A process under glibc's or musl's ld.so.
struct ElfProcess final : Process {
  using Process::Process;

  const Runtime* runtime = nullptr;  // Null if there is no loader.
  bool secure = false;
  std::vector<PathEntry> library_path;
  std::optional<std::string_view> forwarded_library_path;  // What nix-ld adds, if it starts the loader.
  std::vector<Binding> bindings;                           // Only if the scenario asks for them.
  std::vector<StaticTlsUse> static_tls_uses;
  mutable size_t paths_tried = 0;  // Needs times folders can be astronomical, so there is a limit.

  const LoaderProfile& profile() const { return runtime->profile; }
  // For the settings that the loader ignores in secure mode.
  const Variables& trusted_variables() const {
    static const Variables none;
    return secure ? none : system.settings.variables;
  }

  std::string error_line(const Fault& fault) const override;
  bool is_musl() const override { return runtime && profile().is_musl(); }
  std::string loader_name() const override { return profile().name(); }
  bool could_load(const Binary& binary) const override;
  std::optional<Definition> would_bind(const Binary& binary, const Fault& fault) const override;
  bool supplies(const LoadedObject& library, const LoadedObject& user) const override;
  std::vector<SearchStep> plan_search(const LoadedObject& requester) const override;
  Strings folders_of(const SearchStep& step) const override;
  void for_each_candidate(const Request& request, const std::function<bool(Attempt&)>& visit) const override;
};

// These are for code that only ever meets ELF, and check nothing.
inline const ElfProcess& as_elf(const Process& process) { return static_cast<const ElfProcess&>(process); }
inline const DynamicInfo& dynamic_of(const LoadedObject& object) { return *image_of(object).dynamic; }

// A C++ vtable, or one of the tables that go with it under virtual inheritance.
inline bool is_table_of_virtuals(std::string_view symbol) {
  return starts_with_any(symbol, {"_ZTV", "_ZTT", "_ZTC"});
}

// The entry behind `asked_version`, or null.
const Version* version_of(const Fault& fault);

}  // namespace ldwhy
