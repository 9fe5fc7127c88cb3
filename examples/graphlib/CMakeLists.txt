# A small library with three real faults, and the kit's cure for each. docs/graphlib.md walks through it.
cmake_minimum_required(VERSION 3.21...3.31)
project(graphlib LANGUAGES C CXX)

# An installed kit, or else the one in this repository.
find_package(ldwhy QUIET)
if(NOT ldwhy_FOUND)
  add_subdirectory(../../kit kit)
endif()

option(GRAPHLIB_BROKEN "Build without the kit's cures, as many projects do" OFF)
set(check_by_default OFF)
if(LDWHY_EXECUTABLE AND NOT GRAPHLIB_BROKEN)
  set(check_by_default ON)
endif()
option(GRAPHLIB_CHECK "Stop the build if ldwhy finds that a file will not load" ${check_by_default})
message(STATUS "graphlib: GRAPHLIB_BROKEN is ${GRAPHLIB_BROKEN} and GRAPHLIB_CHECK is ${GRAPHLIB_CHECK}")

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

add_subdirectory(graphfile)

# A cross toolchain seldom has Python and libudev for its target.
if(NOT CMAKE_CROSSCOMPILING)
  find_package(Python 3.8 REQUIRED COMPONENTS Interpreter Development.Module)
  set(package_folder "${PROJECT_BINARY_DIR}/graphlib_example")
  add_subdirectory(python)
  add_subdirectory(adapter)
endif()
