#include "os/native_paths.hpp"

#include "support/text.hpp"

namespace ldwhy {

std::string from_native_path(std::string_view path) { return std::string(path); }
std::string to_native_path(std::string_view path) { return std::string(path); }

std::string as_spelled_on_disk(const std::string& path) { return path; }

std::vector<std::string> folders_of_path(std::string_view list) {
  const auto folders = tokens(list, ":");
  return {folders.begin(), folders.end()};
}

std::string program_file_name(std::string_view command) { return std::string(command); }

}  // namespace ldwhy
