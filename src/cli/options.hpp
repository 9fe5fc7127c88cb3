#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace ldwhy {

struct EarlierFile {
  std::string path;
  bool global = false;
};

// The options that commands share, with paths as typed.
struct Options {
  std::vector<std::string> inputs;
  std::string format = "text";
  std::string color = "auto";
  std::string root;
  std::string host;
  std::string python;
  std::vector<EarlierFile> earlier_files;
  std::vector<std::string> variables;
  std::string cpu;
  uint64_t page_size = 0;
  std::vector<std::string> search_trees;
  bool audit = false;
  std::string fail_on = "error";
  std::vector<std::string> ignored;
  unsigned threads = 0;
};

}  // namespace ldwhy
