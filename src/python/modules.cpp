#include "python/modules.hpp"

#include "inventory/export_index.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace ldwhy {

ModuleFile::ModuleFile(std::string_view path) {
  const std::string_view name = base_name(path);
  module = name.substr(0, name.find('.'));
  const std::string_view suffix = name.substr(module.size());
  if (suffix.size() > 4 && suffix.ends_with(".so")) tag = suffix.substr(1, suffix.size() - 4);
}

std::string ModuleFile::version() const {
  const auto parts = split(tag, "-");
  if (parts.size() < 2 || parts[0] != "cpython" || parts[1].size() < 2) return "";
  // The other letters, d and m, do not stand in the name of the library folder.
  const std::string_view minor = parts[1].substr(1, parts[1].find_first_not_of(kDigits) - 1);
  return format("{}.{}{}", parts[1][0], minor, contains(parts[1], "t") ? "t" : "");
}

bool is_python_api(std::string_view symbol) {
  if (symbol.starts_with('_')) symbol.remove_prefix(1);
  return symbol.size() > 2 && symbol.starts_with("Py") && (is_upper(symbol[2]) || symbol[2] == '_') &&
         !is_init_function(symbol);
}

bool is_init_function(std::string_view symbol) {
  return symbol.starts_with("PyInit_") || symbol.starts_with("PyInitU_") ||
         symbol.starts_with("PyModExport_");
}

bool is_python_runtime(const Binary& binary) { return exports(binary, "Py_IsInitialized"); }

std::vector<std::string_view> init_functions_of(const Binary& binary) {
  std::vector<std::string_view> names;
  binary.for_each_export([&](const Definition& symbol) {
    if (is_init_function(symbol.name)) names.push_back(symbol.name);
  });
  return names;
}

bool has_init_function(const Binary& binary, std::string_view module) {
  if (!std::ranges::all_of(module, [](char c) { return c > 0 && c < 0x7f; })) {
    // Such a name is spelt in Punycode.
    return std::ranges::any_of(init_functions_of(binary),
                               [](std::string_view name) { return name.starts_with("PyInitU_"); });
  }
  const std::string name = replace_all(module, "-", "_");
  return exports(binary, "PyInit_" + name) || exports(binary, "PyModExport_" + name);
}

}  // namespace ldwhy
