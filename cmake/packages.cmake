# The Debian packages that ldwhy is linked with.
set(LDWHY_CORE_PACKAGES libcli11-dev libfmt-dev nlohmann-json3-dev libiberty-dev libutf8proc-dev libzstd-dev
                        llvm-19-dev)
set(LDWHY_ARCHIVE_PACKAGES libarchive-dev liblzma-dev libbz2-dev zlib1g-dev nettle-dev)

function(ldwhy_stop_for_packages)
  list(JOIN ARGN " " packages)
  # CMake does not wrap a line that is indented.
  message(FATAL_ERROR "ldwhy needs more to build. On Debian or Ubuntu, run:\n  sudo apt-get install ${packages}\n")
endfunction()
