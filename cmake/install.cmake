# What `cmake --install`, pip and CPack install. The kit and ldwhy-port have rules of their own.
include(GNUInstallDirs)
include(${CMAKE_CURRENT_LIST_DIR}/packages.cmake)

install(TARGETS ldwhy COMPONENT program)
# Copies, since a wheel cannot hold a symlink. They lie beside the program in the build tree too.
foreach(name ldwhy-cc ldwhy-c++)
  configure_file(packaging/ldwhy-cc ${PROJECT_BINARY_DIR}/${name} COPYONLY)
  install(PROGRAMS ${PROJECT_BINARY_DIR}/${name} TYPE BIN COMPONENT program)
endforeach()

# The notices of what is linked in, as the build machine's packages word them. THIRD-PARTY.md explains each.
install(FILES LICENSE TYPE DOC RENAME copyright COMPONENT program)
install(FILES THIRD-PARTY.md TYPE DOC COMPONENT program)
set(notices ${CMAKE_INSTALL_DOCDIR}/notices)
foreach(package ${LDWHY_CORE_PACKAGES} ${LDWHY_ARCHIVE_PACKAGES} libc6-dev)
  file(REAL_PATH /usr/share/doc/${package}/copyright notice)
  if(EXISTS ${notice})
    install(FILES ${notice} DESTINATION ${notices} RENAME ${package} COMPONENT program)
  else()
    list(APPEND without_notice ${package})
  endif()
endforeach()
foreach(licence LGPL-2.1 LGPL-3 GPL-3)
  install(FILES /usr/share/common-licenses/${licence} DESTINATION ${notices} COMPONENT program OPTIONAL)
endforeach()
if(without_notice)
  message(STATUS "Before passing this build on, add the notices that THIRD-PARTY.md lists for: ${without_notice}")
endif()

install(FILES packaging/completions/ldwhy.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions
        RENAME ldwhy COMPONENT manual)
install(FILES packaging/completions/ldwhy.fish DESTINATION ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d
        COMPONENT manual)
# Debian's zsh looks for a package's completions in one folder, and for everyone else's in another.
install(CODE "
  set(folder site-functions)
  if(CMAKE_INSTALL_PREFIX STREQUAL /usr AND EXISTS /etc/debian_version)
    set(folder vendor-completions)
  endif()
  cmake_path(APPEND CMAKE_INSTALL_PREFIX \"${CMAKE_INSTALL_DATADIR}\" zsh \${folder} OUTPUT_VARIABLE folder)
  file(INSTALL \"${PROJECT_SOURCE_DIR}/packaging/completions/ldwhy.zsh\" DESTINATION \"\${folder}\" RENAME _ldwhy)
" COMPONENT manual)

# Made while configuring, so that it is there whichever targets have been built.
find_program(LOWDOWN_PROGRAM lowdown)
if(LOWDOWN_PROGRAM)
  set(page ${PROJECT_SOURCE_DIR}/docs/ldwhy.1.md)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${page})
  execute_process(COMMAND ${LOWDOWN_PROGRAM} -s -tman --out-no-smarty -M title=LDWHY -M section=1
                          -M "source=ldwhy ${PROJECT_VERSION}" -o ${PROJECT_BINARY_DIR}/ldwhy.1 ${page}
                  COMMAND_ERROR_IS_FATAL ANY)
  install(FILES ${PROJECT_BINARY_DIR}/ldwhy.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1 COMPONENT manual)
else()
  message(STATUS "The man page is left out; for it, run: sudo apt-get install lowdown")
endif()

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The ldwhy project" CACHE STRING "The Maintainer field of the Debian package")
set(CPACK_STRIP_FILES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE
                                                WORLD_READ WORLD_EXECUTE)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "ldwhy reads ELF files, Python environments, packages and images without
running them, and names the cause of each failure to link or load.")
# Nothing is required, so that it can be installed on a machine that is already broken.
set(recommended patchelf ${LDWHY_PORT_PACKAGES})
list(JOIN recommended ", " CPACK_DEBIAN_PACKAGE_RECOMMENDS)
if(NOT LDWHY_STATIC)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
endif()
include(CPack)
