find_library(GRAPHLIB_LIBTORCH torch HINTS "${Python_SITEARCH}/torch/lib" DOC "The path of libtorch.so")
if(NOT GRAPHLIB_LIBTORCH)
  message(STATUS "graphlib: no libtorch.so, so the adapter is left out. GRAPHLIB_LIBTORCH names one.")
  return()
endif()

# The headers and the CMake files lie beside lib/, in a wheel and in a conda environment alike.
file(REAL_PATH "${GRAPHLIB_LIBTORCH}" torch_root)
string(REGEX REPLACE "/lib(64|/[^/]+-linux-[^/]+)?/[^/]+$" "" torch_root "${torch_root}")
file(STRINGS "${torch_root}/include/torch/csrc/api/include/torch/version.h" release
     REGEX "define TORCH_VERSION_(MAJOR|MINOR|PATCH) ")
list(TRANSFORM release REPLACE ".* " "")
list(JOIN release "." release)

add_library(adapter MODULE adapter.cpp)
set_target_properties(adapter PROPERTIES OUTPUT_NAME adapter_pytorch_${release}
                                         LIBRARY_OUTPUT_DIRECTORY "$<1:${package_folder}>")
target_include_directories(adapter SYSTEM PRIVATE "${torch_root}/include")
if(EXISTS "${torch_root}/share/cmake/Torch/TorchConfig.cmake")
  file(READ "${torch_root}/share/cmake/Torch/TorchConfig.cmake" torch_config)
  string(REGEX MATCH "_GLIBCXX_USE_CXX11_ABI=[01]" string_abi "${torch_config}")
  target_compile_definitions(adapter PRIVATE ${string_abi})
endif()

if(GRAPHLIB_BROKEN)
  # The second fault. libtorch.so defines none of the API, so --as-needed, which many compilers pass by default,
  # drops it, and the adapter depends on nothing of PyTorch's.
  target_link_libraries(adapter PRIVATE -Wl,--as-needed "${GRAPHLIB_LIBTORCH}")
else()
  ldwhy_link_by_name(adapter "${GRAPHLIB_LIBTORCH}")
endif()

set(GRAPHLIB_AGAINST "" CACHE STRING "Installs of PyTorch that the adapter must load with")
if(GRAPHLIB_CHECK AND GRAPHLIB_AGAINST)
  ldwhy_check(adapter AGAINST ${GRAPHLIB_AGAINST})
elseif(GRAPHLIB_CHECK)
  ldwhy_check(adapter HOST Python::Interpreter)
endif()

install(TARGETS adapter DESTINATION graphlib_example)
