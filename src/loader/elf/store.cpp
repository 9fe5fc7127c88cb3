#include "loader/elf/store.hpp"

#include <array>

#include "formats/signatures.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace ldwhy {
namespace {

constexpr std::array<std::string_view, 2> kStores{"/nix/store", "/gnu/store"};

// Without the hash: glibc-2.40-66.
std::string_view package_name(std::string_view folder) {
  const std::string_view name = base_name(folder);
  return name.substr(name.find('-') + 1);
}

const Runtime* fitting_runtime(const TargetSystem& system, const Image& library, const std::string& loader) {
  const Runtime* runtime = elf_of(system).runtime_at(loader);
  const bool fits = runtime && runtime->image.fits_with(library) &&
                    runtime->profile.libc == linked_libc(library).value_or(runtime->profile.libc);
  return fits ? runtime : nullptr;
}

const Runtime* runtime_in(const TargetSystem& system, const Image& library, std::string_view folder) {
  if (store_package_of(folder).empty()) return nullptr;
  for (const std::string& standard : interpreters_of(*library.architecture, Libc::Glibc)) {
    if (const Runtime* runtime = fitting_runtime(system, library, join_path(folder, base_name(standard))))
      return runtime;
  }
  return nullptr;
}

const Runtime* runtime_on_run_path(const TargetSystem& system, const Image& library, const Image& owner) {
  if (!owner.dynamic || !contains(owner.dynamic->run_path(), "/store/")) return nullptr;
  for (const std::string_view folder : owner.search_folders()) {
    if (const Runtime* runtime = runtime_in(system, library, folder)) return runtime;
  }
  return nullptr;
}

// The files of one package are built against one C library.
const Runtime* runtime_of_neighbours(const TargetSystem& system, const Image& library,
                                     const std::string& folder) {
  for (const DirectoryEntry& entry : system.files.entries(folder).value) {
    const Image* file =
        elf_of(system).images.open_if(join_path(folder, entry.name), has_elf_magic).or_empty();
    if (!file || !file->elf) continue;
    const std::string loader(unless_damaged([&] { return file->elf->interpreter(); }).value_or(""));
    const Runtime* runtime = loader.empty() ? runtime_on_run_path(system, library, *file)
                                            : runtime_in(system, library, directory_of(loader));
    if (runtime) return runtime;
  }
  return nullptr;
}

}  // namespace

std::string_view store_package_of(std::string_view path) {
  for (const std::string_view store : kStores) {
    if (path.size() > store.size() + 1 && is_within(path, store))
      return path.substr(0, path.find('/', store.size() + 1));
  }
  return {};
}

bool has_store(const FileTree& files) {
  return std::ranges::any_of(kStores,
                             [&](std::string_view store) { return files.is_directory(std::string(store)); });
}

Strings loaders_in_stores(const TargetSystem& system) {
  Strings packages;
  for (const std::string_view store : kStores) {
    for (const DirectoryEntry& entry : system.files.entries(std::string(store)).value) {
      if (starts_with_any(package_name(entry.name), {"glibc", "musl"}))
        packages.push_back(join_path(store, entry.name));
    }
  }
  std::ranges::stable_sort(packages, [](const std::string& one, const std::string& other) {
    return compare_naturally(package_name(one), package_name(other)) > 0;
  });
  Strings loaders;
  for (const std::string& package : packages) {
    const std::string folder = join_path(package, "lib");
    for (const DirectoryEntry& entry : system.files.entries(folder).value) {
      if (matches_any_glob("ld-linux*.so.? ld-musl-*.so.? ld.so.? ld64.so.?", entry.name))
        loaders.push_back(join_path(folder, entry.name));
    }
  }
  return loaders;
}

const Runtime* store_runtime_for(const TargetSystem& system, const Image& library, const std::string& path) {
  if (!library.architecture) return nullptr;
  if (const Runtime* runtime = runtime_on_run_path(system, library, library)) return runtime;
  if (!elf_of(system).has_store()) return nullptr;
  const std::string real = system.files.canonical(path);
  const std::string_view package = store_package_of(real);
  if (package.empty()) return nullptr;
  const Runtime* runtime = runtime_in(system, library, join_path(package, "lib"));
  for (const std::string& folder : {join_path(package, "bin"), std::string(directory_of(real))}) {
    if (!runtime) runtime = runtime_of_neighbours(system, library, folder);
  }
  return runtime ? runtime
                 : elf_of(system).newest_in_store(library, linked_libc(library).value_or(Libc::Glibc));
}

// Source: nixos/modules/config/stub-ld.nix in nixpkgs.
bool is_stub_loader(const Image& file) {
  return contains(file.bytes(), "NixOS cannot run dynamically linked");
}

// Source, here and below: src/main.rs of nix-community/nix-ld.
bool is_nix_ld(const Image& file) { return contains(file.bytes(), "NIX_LD_LIBRARY_PATH"); }

Forwarding forwarding_of_nix_ld(const Variables& variables, const Architecture& architecture) {
  const std::string processor =
      replace_all(architecture.triplet.substr(0, architecture.triplet.find('-')), "i386", "i686");
  const auto setting = [&](std::string_view name, std::string_view otherwise) {
    const std::string of_processor = format("{}_{}_linux", name, processor);
    if (variables.is_set(of_processor)) return variables.get(of_processor);
    return variables.is_set(name) ? variables.get(name) : otherwise;
  };
  const std::string_view loader = setting("NIX_LD", "");
  return {std::string(loader.empty() ? "/run/current-system/sw/share/nix-ld/lib/ld.so" : loader),
          setting("NIX_LD_LIBRARY_PATH", "/run/current-system/sw/share/nix-ld/lib")};
}

}  // namespace ldwhy
