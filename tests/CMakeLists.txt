option(LDWHY_FUZZERS "Build the libFuzzer targets, which need clang" OFF)

find_package(GTest REQUIRED)

file(GLOB_RECURSE unit_sources CONFIGURE_DEPENDS *.cpp)
add_executable(unit_tests ${unit_sources})
target_include_directories(unit_tests PRIVATE .)
target_link_libraries(unit_tests PRIVATE ldwhy_core GTest::gtest_main)
target_precompile_headers(unit_tests PRIVATE ${standard_headers} <gtest/gtest.h>)
target_compile_options(unit_tests PRIVATE ${cold_code_options})
add_test(NAME unit COMMAND unit_tests)

add_subdirectory(examples)

if(CMAKE_CXX_FLAGS MATCHES -fsanitize)
  target_sources(ldwhy PRIVATE sanitizer_options.cc)
endif()

if(LDWHY_FUZZERS)
  add_subdirectory(fuzz)
endif()
