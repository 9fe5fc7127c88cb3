#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace ldwhy {

// Where a plugin and its host say which release they are of.
enum class ReleaseMark : uint8_t { None, Apache, Lua, Nginx, Node, Perl, Php, Postgres, Qt, Ruby };
constexpr bool is_of_language(ReleaseMark mark) {
  return mark == ReleaseMark::Lua || mark == ReleaseMark::Perl || mark == ReleaseMark::Ruby;
}
// The file that lists the modules which a host opens as it starts.
enum class ModuleList : uint8_t { None, Apache, Nginx, Php };
// When a plugin's functions are bound. Distributions build PHP to do it at once, and its own default is lazy.
enum class BindTime : uint8_t { Now, Lazy, ByBuild };

// A program whose plugins can be told by a convention. Lists are globs, parted by spaces, in which %s is the
// plugin's name.
struct PluginHost {
  std::string_view name;     // As people write it.
  std::string_view program;  // As folders and packages are called after it.
  std::string_view older_name{};

  std::string_view entry_points{};
  std::string_view
      common_entry_points{};           // Other files may have these, so a use of `api` must bear them out.
  std::string_view places{};           // The same, for the path of a plugin that needs no entry point.
  std::string_view required_export{};  // Without it the host refuses a plugin.
  std::string_view index_file{};       // Lies beside plugins that reach it through a table.

  std::string_view programs{};      // None: only `core`, or whatever loads the plugin.
  std::string_view homes{};         // Where they lie below a prefix, besides bin and sbin.
  std::string_view core{};          // A library that is loaded before any plugin, below the same prefix.
  std::string_view libraries{};     // What a plugin may be linked to and finds only in that process.
  std::string_view module_trees{};  // Where its plugins lie below a prefix, if not all in one folder.
  std::string_view signature{};     // Every build exports it, under whichever name it is installed.
  std::string_view api{};
  bool has_open_api = false;  // It also supplies names of any form, or those of its own libraries.
  bool has_variants = false;  // Its programs differ in what they export, and any of them may be absent.

  BindTime binding = BindTime::Now;
  bool shares_symbols = false;  // RTLD_GLOBAL: a plugin sees those that were opened before it.
  ReleaseMark mark = ReleaseMark::None;
  ModuleList list = ModuleList::None;
  std::string_view load_line{};  // What has it open a module: %s is its name, and %p its path.
  std::string_view rebuild{};    // The usual command, run in the plugin's source or project.
};

extern const std::span<const PluginHost> kPluginHosts;

// By the name of its program's file. Null if it is none of them.
const PluginHost* plugin_host_run_as(std::string_view program);

// The 8.2 of PHP that has the API 20220829. Empty if it is not known.
std::string_view release_with_interface(ReleaseMark mark, std::string_view number);

// What %s stands for: `ssl` for mod_ssl.so.
std::string_view plugin_name(std::string_view path);
// Empty if the host has no such line.
std::string line_to_load(const PluginHost& host, std::string_view plugin);

// A Python package that hosts extensions, and the file in which it records the GPU toolkit of its build.
inline constexpr auto kFrameworks =
    std::to_array<std::array<const char*, 2>>({{"PyTorch", "torch/version.py"}});

// What `__name__` is in a program, and `sys.executable` in PyTorch's embedded interpreter. No import sees
// them.
inline constexpr std::array<std::string_view, 2> kNamesOfOtherRuns{"__main__", "torch_deploy"};

// Of libc, libltdl and GLib.
inline constexpr std::array<std::string_view, 3> kOpeningFunctions{"dlopen", "lt_dlopen", "g_module_open"};

}  // namespace ldwhy
