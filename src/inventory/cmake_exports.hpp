#pragma once

#include "inventory/pkg_config.hpp"

namespace ldwhy {

// The INTERFACE_LINK_LIBRARIES item that names `library`, in the exported CMake targets of this archive.
std::optional<Declaration> find_in_cmake_exports(const FileTree& files, const Strings& paths,
                                                 const std::string& archive, std::string_view library);

}  // namespace ldwhy
