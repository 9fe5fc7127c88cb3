# ldwhy-port is a program of its own, so that ldwhy stays static and does not pay for loading libclang.
option(LDWHY_PORT "Build ldwhy-port, which `ldwhy port` runs; it needs libclang 19" ON)
if(NOT LDWHY_PORT)
  message(STATUS "ldwhy-port is not built, since LDWHY_PORT is OFF")
  return()
endif()

set(LDWHY_LLVM_PREFIX /usr/lib/llvm-19 CACHE PATH "Where libclang 19 is installed")
find_path(LIBCLANG_INCLUDE_DIR clang-c/Index.h PATHS ${LDWHY_LLVM_PREFIX}/include NO_DEFAULT_PATH)
find_library(LIBCLANG_LIBRARY clang PATHS ${LDWHY_LLVM_PREFIX}/lib ${LDWHY_LLVM_PREFIX}/lib64 NO_DEFAULT_PATH)
if(NOT LIBCLANG_INCLUDE_DIR OR NOT LIBCLANG_LIBRARY)
  message(STATUS "ldwhy-port is not built: no libclang in ${LDWHY_LLVM_PREFIX} (install libclang-19-dev)")
  return()
endif()

find_package(nlohmann_json REQUIRED)

file(GLOB_RECURSE port_sources CONFIGURE_DEPENDS *.cpp)
add_executable(ldwhy-port ${port_sources} ../cli/port/main.cpp ../cli/console.cpp ../cli/deliver.cpp
               ../cli/options.cpp)
target_include_directories(ldwhy-port SYSTEM PRIVATE ${LIBCLANG_INCLUDE_DIR})
target_precompile_headers(ldwhy-port REUSE_FROM ldwhy_model)
ldwhy_compile_in_groups(ldwhy-port)
target_compile_options(ldwhy-port PRIVATE ${cold_code_options})
target_link_libraries(ldwhy-port PRIVATE ldwhy_core nlohmann_json::nlohmann_json ${LIBCLANG_LIBRARY})

set(host_multiarch ${CMAKE_LIBRARY_ARCHITECTURE})
if(NOT host_multiarch)
  set(host_multiarch ${CMAKE_SYSTEM_PROCESSOR}-linux-gnu)
endif()
# clang finds its own headers from the path of its driver, which need not be installed.
target_compile_definitions(ldwhy-port PRIVATE LDWHY_CLANG_DRIVER="${LDWHY_LLVM_PREFIX}/bin/clang"
                                              LDWHY_HOST_MULTIARCH="${host_multiarch}")
set_target_properties(ldwhy-port PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

set(LDWHY_PORT_PACKAGES "libclang1-19, libclang-common-19-dev" CACHE STRING "The Debian packages that ldwhy-port needs")
install(TARGETS ldwhy-port OPTIONAL COMPONENT port)
