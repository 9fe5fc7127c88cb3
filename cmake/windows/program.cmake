# ldwhy.exe: one static program, cross-built by `make windows`.
enable_language(C RC)
include(${CMAKE_CURRENT_LIST_DIR}/libraries.cmake)

set(src ${PROJECT_SOURCE_DIR}/src)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${src} ${src}/*.cpp)
set(linux_only os/posix/ os/linux/ port/ diagnose/link/ commands/flags/ commands/link_run/ commands/repair/
               commands/observe/trace/ commands/observe/python_probe cli/port cli/link cli/fix)
list(JOIN linux_only | linux_only)
list(FILTER sources EXCLUDE REGEX "^(${linux_only})")
list(FILTER sources EXCLUDE REGEX "^linker/(build_tree|command|driver_words|find_inputs|fixed_addresses|garbage|library_references|link_line|own_symbols|passed_words|real_link|scratch_outputs|select_.*|simulate|symbol_resolver|toolchain|trace|trust)\\.cpp")

# Compiled one by one, the sources would take three times as long.
ldwhy_group_sources(groups ${sources})

add_executable(ldwhy ${groups} ${CMAKE_CURRENT_LIST_DIR}/ldwhy.rc)
target_include_directories(ldwhy PRIVATE ${src} ${PROJECT_BINARY_DIR}/generated ${CMAKE_CURRENT_LIST_DIR})
target_include_directories(ldwhy SYSTEM PRIVATE ${headers})
target_compile_definitions(ldwhy PRIVATE NOMINMAX WIN32_LEAN_AND_MEAN _WIN32_WINNT=0x0A00 LDWHY_ARCHIVES=1
                           LDWHY_DATA_FOLDER="${src}/knowledge/data")
target_link_libraries(ldwhy PRIVATE archive iberty lzma utf8proc z zstd)
# As much stack as a thread has on Linux. Without a time in it, each build gives the same file.
target_link_options(ldwhy PRIVATE -static -s LINKER:--stack=8388608,--no-insert-timestamp)

target_link_options(ldwhy PRIVATE -B${CMAKE_CURRENT_LIST_DIR}/linker -fno-use-linker-plugin LINKER:--gc-sections)

# The build for Linux has warned of the rest, and without the false shadows between the files of a group.
set(warnings -Wall -Wextra -Wpedantic -Wconversion)
foreach(group ${groups})
  set(options -Wa,-mbig-obj)
  if(group MATCHES "/hot_[^/]*$")
    list(APPEND options -O1)
  endif()
  if(group MATCHES "/system_[^/]*$")
    list(APPEND options ${warnings})
  endif()
  set_source_files_properties(${group} PROPERTIES COMPILE_OPTIONS "${options}")
endforeach()

file(GLOB tables CONFIGURE_DEPENDS ${src}/knowledge/data/*)
list(FILTER groups INCLUDE REGEX "/hot_[^/]*$")
set_source_files_properties(${groups} PROPERTIES OBJECT_DEPENDS "${tables}")
configure_file(${src}/support/version.hpp.in generated/support/version.hpp)
