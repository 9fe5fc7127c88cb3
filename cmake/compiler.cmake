# Read before project() in a build by pip, so that a machine without a compiler is told all that it lacks at once.
find_program(LDWHY_ANY_COMPILER NAMES c++ g++ clang++)
if(NOT LDWHY_ANY_COMPILER AND NOT CMAKE_CXX_COMPILER AND NOT DEFINED ENV{CXX})
  include(${CMAKE_CURRENT_LIST_DIR}/packages.cmake)
  ldwhy_stop_for_packages(g++ ${LDWHY_CORE_PACKAGES} ${LDWHY_ARCHIVE_PACKAGES})
endif()
