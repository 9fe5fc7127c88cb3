# The readers and the loader with their unit tests, as a project of their own that needs no compiled library.
# So any cross compiler can build it: see test-s390x in ../hardening.mk.
cmake_minimum_required(VERSION 3.25)
project(ldwhy_cross_tests LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(GOOGLETEST_SOURCES /usr/src/googletest/googletest CACHE PATH "Where GoogleTest's sources are")
set(src ${CMAKE_CURRENT_SOURCE_DIR}/../../src)

file(GLOB_RECURSE model CONFIGURE_DEPENDS ${src}/loader/*.cpp ${src}/formats/elf/*.cpp ${src}/formats/pe/*.cpp)
foreach(name support/bytes support/format support/memo support/paths support/text os/parallel os/posix/threads
             os/posix/this_process files/file_tree files/memory_tree files/root_tree
             formats/ar_archive os/posix/own_windows os/posix/native_paths knowledge/windows_libraries
             knowledge/dll_sources knowledge/library_names)
  list(APPEND model ${src}/${name}.cpp)
endforeach()

add_executable(unit_tests ${model} ../formats/elf_builder.cpp ../formats/elf_test.cpp
               ../formats/ar_archive_test.cpp ../formats/ld_cache_test.cpp ../files/root_tree_test.cpp
               ../loader/simulate_test.cpp ${GOOGLETEST_SOURCES}/src/gtest-all.cc
               ${GOOGLETEST_SOURCES}/src/gtest_main.cc)
target_include_directories(unit_tests PRIVATE ${src} .. ${GOOGLETEST_SOURCES} ${GOOGLETEST_SOURCES}/include)
target_compile_definitions(unit_tests PRIVATE LDWHY_DATA_FOLDER="${src}/knowledge/data")
# Parts of knowledge/ that the loader never calls would need the demangler.
target_compile_options(unit_tests PRIVATE -ffunction-sections)
target_link_options(unit_tests PRIVATE -static LINKER:--gc-sections)
include(../../cmake/build_time.cmake)
target_precompile_headers(unit_tests PRIVATE ${standard_headers})
set_source_files_properties(${src}/support/format.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
