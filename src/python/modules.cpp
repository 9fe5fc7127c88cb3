#include "python/modules.hpp"

#include "inventory/export_index.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace ldwhy {

constexpr std::string_view kInitOfCffiOnPyPy = "_cffi_pypyinit_";

ModuleFile::ModuleFile(std::string_view path) {
  const std::string_view name = base_name(path);
  module = name.substr(0, name.find('.'));
  const std::string_view suffix = name.substr(module.size());
  if (suffix.size() > 4 && suffix.ends_with(".so")) tag = suffix.substr(1, suffix.size() - 4);
  if (suffix.size() > 5 && suffix.ends_with(".pyd")) tag = suffix.substr(1, suffix.size() - 5);
}

bool ModuleFile::is_for_one_interpreter() const {
  return starts_with_any(tag, {"cpython-", "pypy"}) || (tag.starts_with("cp3") && contains(tag, "-win"));
}

bool has_module_ending(std::string_view name) {
  return name.ends_with(".so") || name.ends_with(".pyd") || name.ends_with(".PYD");
}

std::string ModuleFile::version() const {
  auto parts = split(tag, "-");
  if (is_for_one_interpreter() && tag.starts_with("cp3")) parts = {"cpython", parts[0].substr(2)};
  if (parts.size() < 2 || parts[0] != "cpython" || parts[1].size() < 2) return "";
  // The other letters, d and m, do not stand in the name of the library folder.
  const std::string_view minor = parts[1].substr(1, parts[1].find_first_not_of(kDigits) - 1);
  return format("{}.{}{}", parts[1][0], minor, contains(parts[1], "t") ? "t" : "");
}

std::string ModuleFile::release() const {
  const std::string_view name = split(tag, "-")[0];
  return name.starts_with("pypy") && name.size() > 5 ? format("{}.{}", name.substr(0, 5), name.substr(5))
                                                     : version();
}

std::string_view ModuleFile::stable_abi() const {
  const std::string_view name = tag.substr(0, tag.find('-'));
  return name == "abi3" || name == "abi3t" ? name : "";
}

std::string_view ModuleFile::c_library() const {
  const auto words = split(tag, "-");
  // Before 3.11 it says gnu under musl too.
  if (words.size() != 5 || words[0] != "cpython" || !is_python_from(version(), 11)) return "";
  if (words[4].starts_with("musl")) return "musl";
  return words[4].starts_with("gnu") ? "gnu" : "";
}

bool lacks_twin(const FileTree& files, const std::string& path) {
  const std::string stem = std::string(ModuleFile(path).module) + '.';
  return std::ranges::none_of(
      files.list(std::string(directory_of(path))).or_empty(), [&](const DirectoryEntry& entry) {
        return entry.name == stem + "py" || (entry.name.starts_with(stem) && has_module_ending(entry.name) &&
                                             entry.name.ends_with(".so") != path.ends_with(".so"));
      });
}

std::string imported_name(const FileTree& files, std::string_view path) {
  const std::string_view module = ModuleFile(path).module;
  return module == "__init__" ? std::string(base_name(files.real_folder_of(path))) : std::string(module);
}

bool is_python_from(std::string_view version, uint64_t minor) {
  const auto parts = split(version, ".t");
  return parts.size() > 1 && parts[0] == "3" && parse_number(parts[1]) >= minor;
}

bool is_python_api(std::string_view symbol) {
  if (symbol.starts_with("pypy_")) return true;
  if (symbol.starts_with('_')) symbol.remove_prefix(1);
  return symbol.size() > 2 && symbol.starts_with("Py") && (is_upper(symbol[2]) || symbol[2] == '_') &&
         !is_init_function(symbol);
}

bool is_init_function(std::string_view symbol) {
  return starts_with_any(symbol, {"PyInit_", "PyInitU_", "PyModExport_", "PyModExportU_", kInitOfCffiOnPyPy});
}

bool is_python_runtime(const Binary& binary) {
  return exports(binary, "Py_IsInitialized") || exports(binary, "PyPy_IsInitialized");
}

bool is_free_threaded(const Binary& binary) {
  constexpr std::string_view kSharedCount = "_Py_DecRefShared";
  return exports(binary, kSharedCount) || imports_any(binary, {kSharedCount});
}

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
                               [](std::string_view name) { return contains(name, "U_"); });
  }
  const std::string name = replace_all(module, "-", "_");
  return exports(binary, "PyInit_" + name) || exports(binary, "PyModExport_" + name) ||
         exports(binary, format("{}{}", kInitOfCffiOnPyPy, name));
}

}  // namespace ldwhy
