# Finds what ldwhy is linked with, or stops with the one command that installs all that is missing.
include(${CMAKE_CURRENT_LIST_DIR}/packages.cmake)

find_package(Threads REQUIRED)
find_package(CLI11 QUIET)
find_package(fmt QUIET)
find_package(nlohmann_json QUIET)
find_library(IBERTY_LIBRARY libiberty.a)
find_library(UTF8PROC_LIBRARY NAMES libutf8proc.a utf8proc)
find_library(ZSTD_LIBRARY NAMES libzstd.a zstd)
# For Microsoft's names. Any release from 17 on will do.
file(GLOB llvm_folders /usr/lib/llvm-1[7-9] /usr/lib/llvm-[2-9][0-9])
find_library(DEMANGLE_LIBRARY libLLVMDemangle.a HINTS ${llvm_folders} PATH_SUFFIXES lib)
find_path(DEMANGLE_HEADERS llvm/Demangle/Demangle.h HINTS ${llvm_folders} PATH_SUFFIXES include)
set(wanted ${LDWHY_CORE_PACKAGES})
set(results CLI11_FOUND fmt_FOUND nlohmann_json_FOUND IBERTY_LIBRARY UTF8PROC_LIBRARY ZSTD_LIBRARY
            DEMANGLE_LIBRARY)

# Static, so that only the formats in use are linked, and so that --wrap reaches libarchive's calls.
if(LDWHY_ARCHIVES)
  list(APPEND wanted ${LDWHY_ARCHIVE_PACKAGES})
  foreach(name archive lzma bz2 z nettle)
    find_library(${name}_LIBRARY lib${name}.a)
    list(APPEND results ${name}_LIBRARY)
    list(APPEND LDWHY_ARCHIVE_LIBRARIES ${${name}_LIBRARY})
  endforeach()
endif()

set(missing)
foreach(package result IN ZIP_LISTS wanted results)
  if(NOT ${result})
    list(APPEND missing ${package})
  endif()
endforeach()
if(missing)
  ldwhy_stop_for_packages(${missing})
endif()
