include(ExternalProject)
set(devices_prefix "${PROJECT_BINARY_DIR}/third_party")
ExternalProject_Add(devices_project
  SOURCE_DIR "${PROJECT_SOURCE_DIR}/devices"
  INSTALL_DIR "${devices_prefix}"
  CMAKE_ARGS -DCMAKE_INSTALL_PREFIX=<INSTALL_DIR> "-DCMAKE_C_COMPILER=${CMAKE_C_COMPILER}"
  BUILD_BYPRODUCTS "${devices_prefix}/lib/libdevices.a")

Python_add_library(_core MODULE WITH_SOABI core.cpp)
set_target_properties(_core PROPERTIES LIBRARY_OUTPUT_DIRECTORY "$<1:${package_folder}>")

if(GRAPHLIB_BROKEN)
  # The first fault: the archive is linked without what it needs, and a shared link does not mind.
  add_dependencies(_core devices_project)
  target_include_directories(_core PRIVATE "${devices_prefix}/include")
  target_link_libraries(_core PRIVATE "${devices_prefix}/lib/libdevices.a" ${CMAKE_DL_LIBS})
  target_sources(_core PRIVATE ../broken/open_adapter.cpp)
else()
  ldwhy_link_static(_core devices BUILT_BY devices_project)
  target_link_libraries(_core PRIVATE ldwhy::plugin)
  target_sources(_core PRIVATE open_adapter.cpp)
endif()

if(GRAPHLIB_CHECK)
  ldwhy_check(_core HOST Python::Interpreter OPTIONS --search "${devices_prefix}")
endif()

configure_file(graphlib_example/__init__.py "${package_folder}/__init__.py" COPYONLY)
install(FILES graphlib_example/__init__.py DESTINATION graphlib_example)
install(TARGETS _core DESTINATION graphlib_example)
