# What find_package(ldwhy) and add_subdirectory() both load.
include_guard(GLOBAL)
cmake_policy(VERSION 3.21...3.31)

foreach(part Libraries Steps StaticClosure SharedClosure LinkStatic LinkByName Check)
  include("${CMAKE_CURRENT_LIST_DIR}/${part}.cmake")
endforeach()

# Further arguments go to add_library().
function(_ldwhy_define_kit header_folder program_folder)
  if(NOT TARGET ldwhy)
    find_program(LDWHY_EXECUTABLE ldwhy HINTS "${program_folder}" NO_CMAKE_FIND_ROOT_PATH
                 DOC "The program that ldwhy_check() runs")
  endif()
  foreach(header plugin wire)
    if(NOT TARGET ldwhy::${header})
      add_library(ldwhy::${header} INTERFACE IMPORTED ${ARGN})
      set_target_properties(ldwhy::${header} PROPERTIES INTERFACE_INCLUDE_DIRECTORIES "${header_folder}"
                                                        INTERFACE_COMPILE_FEATURES cxx_std_17)
    endif()
  endforeach()
  set_target_properties(ldwhy::plugin PROPERTIES INTERFACE_LINK_LIBRARIES dl)
endfunction()
