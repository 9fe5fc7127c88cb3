#pragma once

#include <array>
#include <string_view>

// How the parts of Qt are told. Source: the builds of Qt 5 and 6 in Debian and on PyPI.
namespace ldwhy {

inline constexpr std::string_view kQtPluginEntry = "qt_plugin_instance";
// The lists of folders below which it looks for plugins.
inline constexpr std::array<std::string_view, 4> kQtPathVariables{
    "QT_PLUGIN_PATH", "QT_QPA_PLATFORM_PLUGIN_PATH", "QML2_IMPORT_PATH", "QML_IMPORT_PATH"};

bool is_qt_library(std::string_view path);
bool is_qt_core(std::string_view path);
// Of a symbol version.
bool is_private_to_qt(std::string_view version);
// "5.15.8", from the text of QLibraryInfo::build in a QtCore. Empty before 5.3.
std::string_view qt_release_in(std::string_view bytes);

}  // namespace ldwhy
