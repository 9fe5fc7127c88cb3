# Never built by default. It puts the sources that other projects compile into compile_commands.json, for clang-tidy.
set(graphlib ${PROJECT_SOURCE_DIR}/examples/graphlib)
file(GLOB sources CONFIGURE_DEPENDS ${graphlib}/graphfile/*.cpp ${graphlib}/*/open_adapter.cpp)
add_library(linted_examples OBJECT EXCLUDE_FROM_ALL ${sources})
set_target_properties(linted_examples PROPERTIES CXX_STANDARD 17)
target_include_directories(linted_examples PRIVATE ${PROJECT_SOURCE_DIR}/kit/include ${graphlib}/devices)

find_package(Python QUIET COMPONENTS Development.Module)
if(Python_FOUND)
  target_sources(linted_examples PRIVATE ${graphlib}/python/core.cpp)
  target_link_libraries(linted_examples PRIVATE Python::Module)
endif()

find_path(DMLC_INCLUDE_DIR dmlc/memory_io.h)
if(DMLC_INCLUDE_DIR)
  target_sources(linted_examples PRIVATE ${graphlib}/broken/save_header.cpp ${PROJECT_SOURCE_DIR}/bench/wire.cpp)
  target_include_directories(linted_examples SYSTEM PRIVATE ${DMLC_INCLUDE_DIR})
endif()
