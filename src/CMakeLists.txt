option(LDWHY_ARCHIVES "Read wheels, packages and images, with libarchive" ON)
include(${PROJECT_SOURCE_DIR}/cmake/dependencies.cmake)

# fmt's headers only: support/format.cpp compiles its implementation.
get_target_property(fmt_headers fmt::fmt-header-only INTERFACE_INCLUDE_DIRECTORIES)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
list(FILTER sources EXCLUDE REGEX "^(findings|diagnose|report|commands|cli|port|os/windows)/")
add_library(ldwhy_model STATIC ${sources})
target_include_directories(ldwhy_model PUBLIC .)
target_include_directories(ldwhy_model SYSTEM PUBLIC ${fmt_headers})
target_precompile_headers(ldwhy_model PRIVATE ${standard_headers})
target_compile_definitions(ldwhy_model PUBLIC _FILE_OFFSET_BITS=64)
target_link_libraries(ldwhy_model PUBLIC Threads::Threads PRIVATE nlohmann_json::nlohmann_json ${IBERTY_LIBRARY}
                      ${UTF8PROC_LIBRARY})

if(NOT WIN32)
  target_link_libraries(ldwhy_model PRIVATE ${DEMANGLE_LIBRARY})
  set_source_files_properties(os/posix/undecorate.cpp PROPERTIES COMPILE_OPTIONS "-isystem;${DEMANGLE_HEADERS}")
endif()

if(LDWHY_ARCHIVES)
  target_link_libraries(ldwhy_model PRIVATE ${LDWHY_ARCHIVE_LIBRARIES})
  target_link_options(ldwhy_model INTERFACE LINKER:--wrap=nl_langinfo,--undefined=__wrap_nl_langinfo)
endif()
# After libarchive, which uses it too.
target_link_libraries(ldwhy_model PRIVATE ${ZSTD_LIBRARY})
set_source_files_properties(files/archive_reader.cpp formats/pyinstaller.cpp formats/squashfs_compression.cpp
                            PROPERTIES COMPILE_DEFINITIONS LDWHY_ARCHIVES=$<BOOL:${LDWHY_ARCHIVES}>)

file(GLOB tables CONFIGURE_DEPENDS knowledge/data/*)
set_source_files_properties(knowledge/distributions.cpp knowledge/plugin_releases.cpp knowledge/symbol_history.cpp
                            knowledge/system_exports.cpp knowledge/windows_libraries.cpp
                            PROPERTIES OBJECT_DEPENDS "${tables}" COMPILE_DEFINITIONS
                            LDWHY_DATA_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}/knowledge/data")

set_source_files_properties(support/format.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON)

# A library of its own, so that what every finding is made of can be precompiled for it.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} findings/*.cpp diagnose/*.cpp
     report/*.cpp commands/*.cpp)
list(FILTER sources EXCLUDE REGEX "^commands/(observe|doctor)/windows/")
add_library(ldwhy_core STATIC ${sources})
target_link_libraries(ldwhy_core PUBLIC ldwhy_model PRIVATE nlohmann_json::nlohmann_json)
target_precompile_headers(ldwhy_core PRIVATE ${standard_headers} diagnose/scene.hpp)
list(FILTER sources INCLUDE REGEX "^(diagnose/(causes|elf|gpu|link)|findings|report|commands)/")
set_source_files_properties(${sources} PROPERTIES COMPILE_OPTIONS "${cold_code_options}")

file(GLOB cli_sources CONFIGURE_DEPENDS cli/*.cpp)
add_executable(ldwhy ${cli_sources})
target_link_libraries(ldwhy PRIVATE ldwhy_core CLI11::CLI11)
target_precompile_headers(ldwhy REUSE_FROM ldwhy_core)
target_compile_options(ldwhy PRIVATE ${cold_code_options})
set_target_properties(ldwhy PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
if(LDWHY_STATIC)
  target_link_options(ldwhy PRIVATE -static)
  # A static program sorts all its unwinding tables at the first throw, which takes 6 ms. With these weak hooks left
  # undefined, it uses the linker's index instead, as a dynamic one does.
  target_link_options(ldwhy PRIVATE LINKER:--eh-frame-hdr,--wrap=__register_frame_info,--wrap=__deregister_frame_info)
endif()

foreach(target ldwhy_model ldwhy_core ldwhy)
  ldwhy_compile_in_groups(${target})
endforeach()

configure_file(support/version.hpp.in generated/support/version.hpp)
target_include_directories(ldwhy_model PUBLIC ${CMAKE_CURRENT_BINARY_DIR}/generated)
