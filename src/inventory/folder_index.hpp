#pragma once

#include <span>

#include "inventory/definers.hpp"
#include "loader/target_system.hpp"

namespace ldwhy {

// The files below some folders that could explain a failure, by their names alone.
class FolderIndex {
 public:
  static constexpr size_t kMostEntries = 200'000;
  static constexpr size_t kWholeTree = 32;  // As a depth.

  FolderIndex(const FileTree& files, const Strings& folders, size_t depth);

  Strings libraries;  // Sorted by file name.
  Strings archives;
  Strings objects;
  Strings pc_files;
  Strings cmake_files;

  std::span<const std::string> libraries_starting_with(std::string_view prefix) const;
  // In step with `libraries`; null for what is not dynamic.
  const Definers& opened_libraries(const TargetSystem& system) const;

 private:
  Lazy<std::unique_ptr<Definers>> opened_;
};

}  // namespace ldwhy
