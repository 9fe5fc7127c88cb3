#pragma once

#include "loader/elf/elf_system.hpp"

// Nix and Guix keep each package in a folder of a store, C libraries too, and no loader at a standard path.
namespace ldwhy {

// /nix/store/HASH-zlib-1.3 for that folder or a path below it. Empty outside a store.
std::string_view store_package_of(std::string_view path);

bool has_store(const FileTree& files);

// The loaders of all the C libraries in the stores, the newest release first.
Strings loaders_in_stores(const TargetSystem& system);

// The loader of a store that the library's run path or its package points to. Null if there is none.
const Runtime* store_runtime_for(const TargetSystem& system, const Image& library, const std::string& path);

// NixOS puts one of these at the standard path of the loader.
bool is_stub_loader(const Image& file);
bool is_nix_ld(const Image& file);

// What nix-ld does: it starts another loader, with more folders at the end of LD_LIBRARY_PATH.
struct Forwarding {
  std::string loader;
  std::string_view library_path;
};
Forwarding forwarding_of_nix_ld(const Variables& variables, const Architecture& architecture);

}  // namespace ldwhy
