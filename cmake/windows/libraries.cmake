# The libraries of ldwhy.exe. Debian builds only zlib for mingw-w64, so the parts of the others that ldwhy calls are
# compiled here, from the source packages that `make windows` has fetched.
set(LDWHY_SOURCES ${PROJECT_BINARY_DIR}/sources CACHE PATH "A folder of unpacked source for each of the libraries")

# add_c_library(TARGET FOLDER NAME...), with the names of the sources in FOLDER without .c.
function(add_c_library target folder)
  list(TRANSFORM ARGN REPLACE "(.+)" "${LDWHY_SOURCES}/${folder}/\\1.c")
  add_library(${target} STATIC ${ARGN})
  target_include_directories(${target} SYSTEM PUBLIC ${LDWHY_SOURCES}/${folder})
  target_compile_options(${target} PRIVATE -w -O1)
endfunction()

add_c_library(utf8proc utf8proc utf8proc)
target_compile_definitions(utf8proc PUBLIC UTF8PROC_STATIC)

add_c_library(iberty libiberty libiberty/cp-demangle)
target_include_directories(iberty PRIVATE ${LDWHY_SOURCES}/libiberty/include)
target_compile_definitions(iberty PRIVATE HAVE_LIMITS_H HAVE_STDLIB_H HAVE_STRING_H)

add_c_library(bz2 bzip2 blocksort bzlib compress crctable decompress huffman randtable)

add_c_library(zstd libzstd/lib common/entropy_common common/error_private common/fse_decompress common/xxhash
              common/zstd_common decompress/huf_decompress decompress/zstd_ddict decompress/zstd_decompress
              decompress/zstd_decompress_block)
target_compile_definitions(zstd PRIVATE ZSTD_DISABLE_ASM DYNAMIC_BMI2=0 ZSTD_TRACE=0)

set(parts alone_decoder block_decoder block_header_decoder block_util common filter_common filter_decoder
          filter_flags_decoder index_hash stream_decoder stream_flags_common stream_flags_decoder vli_decoder vli_size)
list(TRANSFORM parts PREPEND common/)
add_c_library(lzma xz-utils/src/liblzma ${parts} check/check check/crc32_small check/crc64_small check/sha256
              delta/delta_common delta/delta_decoder lz/lz_decoder lzma/lzma2_decoder lzma/lzma_decoder
              simple/simple_coder simple/simple_decoder simple/x86)
set(folders ../common check common delta lz lzma rangecoder simple)
list(TRANSFORM folders PREPEND ${LDWHY_SOURCES}/xz-utils/src/liblzma/)
target_include_directories(lzma PRIVATE ${folders} PUBLIC ${LDWHY_SOURCES}/xz-utils/src/liblzma/api)
target_compile_definitions(lzma PUBLIC LZMA_API_STATIC PRIVATE HAVE_INTTYPES_H HAVE_LIMITS_H HAVE_STDBOOL_H HAVE_STDINT_H
                           HAVE_STRING_H HAVE_SMALL HAVE_FUNC_ATTRIBUTE_CONSTRUCTOR HAVE_CHECK_CRC32 HAVE_CHECK_CRC64
                           HAVE_CHECK_SHA256 HAVE_DECODER_DELTA HAVE_DECODER_LZMA1 HAVE_DECODER_LZMA2 HAVE_DECODER_X86)

set(parts acl check_magic cmdline cryptor entry entry_sparse entry_xattr hmac ppmd7 ppmd8 random rb read
          read_add_passphrase read_open_memory string string_sprintf util virtual windows)
foreach(name bzip2 gzip program xz zstd)
  list(APPEND parts read_support_filter_${name})
endforeach()
foreach(name 7zip ar cpio empty iso9660 raw tar zip)
  list(APPEND parts read_support_format_${name})
endforeach()
list(TRANSFORM parts PREPEND archive_)
add_c_library(archive libarchive/libarchive ${parts} filter_fork_windows)
target_compile_definitions(archive PUBLIC LIBARCHIVE_STATIC
                           PRIVATE PLATFORM_CONFIG_H="${CMAKE_CURRENT_LIST_DIR}/libarchive_config.h")
target_precompile_headers(archive PRIVATE ${LDWHY_SOURCES}/libarchive/libarchive/archive_platform.h)
target_link_libraries(archive PRIVATE bz2 lzma zstd z bcrypt)

# Headers that are the same for every system, kept apart from those of Linux that lie beside them. The paths of
# libiberty's are as Debian installs them.
set(headers ${PROJECT_BINARY_DIR}/include)
file(CONFIGURE OUTPUT ${headers}/bits/auxv.h CONTENT "/* Debian's elf.h includes this, for names that ldwhy does not use. */")
foreach(name CLI fmt nlohmann elf.h)
  file(CREATE_LINK /usr/include/${name} ${headers}/${name} SYMBOLIC)
endforeach()
file(CREATE_LINK ${LDWHY_SOURCES}/libiberty/include ${headers}/libiberty SYMBOLIC)
