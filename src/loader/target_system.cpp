#include "loader/target_system.hpp"

#include "loader/elf/elf_system.hpp"
#include "loader/windows/windows_system.hpp"

namespace ldwhy {

struct TargetSystem::Platforms {
  ElfSystem elf;
  WindowsSystem windows;

  // Each file is mapped as an Image, which is all that ld.so makes of a PE file.
  const Binary* understood(const Image* image) const {
    if (image && has_dos_magic(image->bytes())) return &windows.parse(*image);
    return image;
  }
};

const ElfSystem& elf_of(const TargetSystem& system) { return system.platforms->elf; }
const WindowsSystem& windows_of(const TargetSystem& system) { return system.platforms->windows; }

TargetSystem::TargetSystem(const FileTree& file_tree, MachineSettings machine_settings)
    : files(file_tree),
      settings(std::move(machine_settings)),
      platforms(new Platforms{ElfSystem(*this), WindowsSystem(*this)}) {}

TargetSystem::~TargetSystem() = default;

IoResult<const Binary*> TargetSystem::open(std::string_view path) const {
  const auto image = platforms->elf.images.open(path);
  return {platforms->understood(image.value), image.error};
}

IoResult<const Binary*> TargetSystem::open_if(const std::string& path, HeadTest accepts) const {
  const auto image = platforms->elf.images.open_if(path, accepts);
  return {platforms->understood(image.value), image.error};
}

const Binary& TargetSystem::open_named(const std::string& path) const {
  return *platforms->understood(&platforms->elf.images.open_named(path));
}

std::vector<InstalledLoader> TargetSystem::loaders() const {
  std::vector<InstalledLoader> found;
  std::vector<const Image*> seen;
  const auto add = [&](const Runtime* runtime) {
    if (!runtime || has(seen, &runtime->image)) return;
    seen.push_back(&runtime->image);
    const int level = runtime->processor.x86_level;
    found.push_back({runtime->path, runtime->profile.name(), runtime->architecture.name,
                     level > 0 ? x86_level_name(level) : ""});
  };
  for (const Architecture* architecture : platforms->elf.architectures()) {
    for (const std::string& path : interpreters_of(*architecture, Libc::Glibc))
      add(platforms->elf.runtime_at(path));
  }
  std::ranges::for_each(platforms->elf.runtimes_of_store_system(), add);
  return found;
}

std::optional<InstalledLoader> TargetSystem::main_loader() const {
  const std::vector<InstalledLoader> all = loaders();
  if (all.empty()) return std::nullopt;
  const auto native = std::ranges::find(all, std::string_view(native_machine()), &InstalledLoader::machine);
  return native == all.end() ? all.front() : *native;
}

bool TargetSystem::has_glibc_library(const Binary& user, std::string_view name) const {
  const Image* image = if_image(user);
  const Runtime* runtime = image ? platforms->elf.standard_runtime(*image, Libc::Glibc) : nullptr;
  return runtime && linked_libc(user) != Libc::Musl && !runtime->ask_cache(name).empty();
}

std::optional<Libc> linked_libc(const Binary& binary) {
  for (const std::string_view name : binary.needs()) {
    if (name == "libc.so" || name.starts_with("libc.musl-")) return Libc::Musl;
    if (name == "libc.so.6" || name.starts_with("ld-linux")) return Libc::Glibc;
  }
  for (const VersionNeed& version : binary.version_needs()) {
    if (version.name.starts_with("GLIBC_2.") && !version.library.starts_with("libgcc")) return Libc::Glibc;
  }
  return std::nullopt;
}

}  // namespace ldwhy
