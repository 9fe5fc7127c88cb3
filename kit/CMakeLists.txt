# The kit needs nothing outside this folder, so a project may copy it and add_subdirectory() it.
cmake_minimum_required(VERSION 3.21...3.31)
if(NOT PROJECT_NAME STREQUAL "ldwhy")
  project(ldwhy_kit LANGUAGES NONE)
endif()

include(cmake/Kit.cmake)
_ldwhy_define_kit("${CMAKE_CURRENT_SOURCE_DIR}/include" "${CMAKE_CURRENT_SOURCE_DIR}/../build" GLOBAL)

# A project that adds the kit does not want it among its own installed files.
if(NOT CMAKE_PROJECT_NAME STREQUAL "ldwhy")
  return()
endif()

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)
set(package_folder ${CMAKE_INSTALL_DATADIR}/cmake/ldwhy)
configure_package_config_file(ldwhyConfig.cmake.in package/ldwhyConfig.cmake INSTALL_DESTINATION ${package_folder}
                              PATH_VARS CMAKE_INSTALL_INCLUDEDIR CMAKE_INSTALL_BINDIR)
write_basic_package_version_file(package/ldwhyConfigVersion.cmake COMPATIBILITY SameMajorVersion ARCH_INDEPENDENT)
install(DIRECTORY cmake/ "${CMAKE_CURRENT_BINARY_DIR}/package/" DESTINATION ${package_folder} COMPONENT kit)
install(DIRECTORY include/ TYPE INCLUDE COMPONENT kit)
