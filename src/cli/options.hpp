#pragma once

#include "report/policy.hpp"

namespace ldwhy {

struct EarlierFile {
  std::string path;
  bool global = false;
};

// The options that commands share, with paths as typed.
struct Options {
  Strings inputs;
  std::string format = "text";
  std::string color = "auto";
  std::string root;
  std::string host;
  std::string python;
  std::vector<EarlierFile> earlier_files;
  Strings dll_directories;
  Strings variables;
  std::string cpu;
  uint64_t page_size = 0;
  Strings gpus;
  std::string driver;
  Strings search_trees;
  bool audit = false;
  std::string fail_on = "error";
  Strings ignored;
  bool ignores_packages = false;  // The report will tell which names are those of packages.
  std::string baseline;
  bool shows_all = false;
  unsigned threads = 0;

  // Throws UsageError for an unknown cause, or a baseline that cannot be read.
  Policy policy() const;
};

}  // namespace ldwhy
