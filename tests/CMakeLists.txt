option(LDWHY_FUZZERS "Build the libFuzzer targets, which need clang" OFF)
option(LDWHY_PRECOMPILE "Precompile the standard headers, which take most of an unoptimised build" OFF)

find_package(GTest REQUIRED)

file(GLOB_RECURSE unit_sources CONFIGURE_DEPENDS *.cpp)
add_executable(unit_tests ${unit_sources})
target_include_directories(unit_tests PRIVATE .)
target_link_libraries(unit_tests PRIVATE ldwhy_core GTest::gtest_main)
add_test(NAME unit COMMAND unit_tests)

add_subdirectory(examples)

if(LDWHY_PRECOMPILE)
  include(standard_headers.cmake)
  target_precompile_headers(ldwhy_core PRIVATE ${standard_headers})
  target_precompile_headers(ldwhy PRIVATE ${standard_headers})
  target_precompile_headers(unit_tests PRIVATE ${standard_headers} <gtest/gtest.h>)
endif()

if(CMAKE_CXX_FLAGS MATCHES -fsanitize)
  target_sources(ldwhy PRIVATE sanitizer_options.cc)
endif()

if(LDWHY_FUZZERS)
  add_subdirectory(fuzz)
endif()
