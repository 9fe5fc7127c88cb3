# NAME.cc becomes the program fuzz_NAME. run.py seeds and runs them.
add_custom_target(fuzzers)
file(GLOB fuzz_sources CONFIGURE_DEPENDS *.cc)
foreach(source ${fuzz_sources})
  cmake_path(GET source STEM name)
  add_executable(fuzz_${name} ${source})
  target_include_directories(fuzz_${name} PRIVATE .. ${PROJECT_SOURCE_DIR}/kit/include)
  target_link_libraries(fuzz_${name} PRIVATE ldwhy_core)
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  add_dependencies(fuzzers fuzz_${name})
endforeach()
# The rest of ldwhy-port needs libclang.
target_sources(fuzz_small_readers PRIVATE ${PROJECT_SOURCE_DIR}/src/port/syntax/printf.cpp)
