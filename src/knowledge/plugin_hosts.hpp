#pragma once

#include <array>
#include <string_view>

namespace ldwhy {

// A program whose plugins can be told by a convention.
struct PluginHost {
  std::string_view program;
  std::string_view entry_point{};  // What it looks up in a plugin called %s.
  std::string_view index_file{};   // Lies beside plugins that reach it through a table, and not by symbols.
  std::string_view older_name{};   // Under which it keeps its plugins.
};

// Source: each host's convention for extensions, and the folders of Debian's packages.
inline constexpr auto kPluginHosts = std::to_array<PluginHost>({
    {"apache", "%s_module"},
    {"httpd", "%s_module"},
    {"bash", "%s_struct"},
    {"lua", "luaopen_%s"},
    {"perl", "boot_%s"},
    {"ruby", "Init_%s"},
    {.program = "tclsh", .index_file = "pkgIndex.tcl"},
    {.program = "mariadb", .older_name = "mysql"},
    {.program = "slapd", .older_name = "ldap"},
});

// A Python package that hosts extensions, and the file in which it records the GPU toolkit of its build.
inline constexpr auto kFrameworks =
    std::to_array<std::array<const char*, 2>>({{"PyTorch", "torch/version.py"}});

// What `__name__` is in a program, and `sys.executable` in PyTorch's embedded interpreter. No import sees
// them.
inline constexpr std::array<std::string_view, 2> kNamesOfOtherRuns{"__main__", "torch_deploy"};

// Of libc, libltdl and GLib.
inline constexpr std::array<std::string_view, 3> kOpeningFunctions{"dlopen", "lt_dlopen", "g_module_open"};

}  // namespace ldwhy
