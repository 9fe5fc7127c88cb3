# Read before project() in a build by pip, so that a machine without a compiler is told all that it lacks at once.
# Unless the user has set CXX, it names the compiler that built Python.
separate_arguments(compiler UNIX_COMMAND "$ENV{CXX} c++")
list(GET compiler 0 compiler)
find_program(LDWHY_COMPILER ${compiler})
if(NOT LDWHY_COMPILER AND NOT CMAKE_CXX_COMPILER)
  include(${CMAKE_CURRENT_LIST_DIR}/packages.cmake)
  ldwhy_stop_for_packages(g++ ${LDWHY_CORE_PACKAGES} ${LDWHY_ARCHIVE_PACKAGES})
endif()
