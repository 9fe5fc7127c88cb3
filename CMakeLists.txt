cmake_minimum_required(VERSION 3.25)
project(ldwhy VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "Tells whether a native library will load, why not, and what to change")

option(LDWHY_STATIC "Link a fully static program, which runs even where the system's libraries are broken" ON)
option(LDWHY_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})

if(NOT CMAKE_BUILD_TYPE AND PROJECT_IS_TOP_LEVEL)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)

include(cmake/groups.cmake)

if(WIN32)
  include(cmake/windows/program.cmake)
  return()
endif()

add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion)

include(cmake/build_time.cmake)

add_subdirectory(src)
add_subdirectory(src/port)
add_subdirectory(kit)
include(cmake/install.cmake)

if(LDWHY_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
