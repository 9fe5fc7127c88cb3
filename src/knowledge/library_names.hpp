#pragma once

#include <string>
#include <string_view>

// What the name of a library says.
namespace ldwhy {

// A backup that `ldwhy fix` made, or a new file that a kill left behind. It is no file to use, or to edit.
bool is_left_by_fix(std::string_view path);
// foo.dll and foo.pyd, in any case.
bool is_dll_name(std::string_view name);
// Those, libfoo.so, libfoo.so.1.2 and foo.cpython-311-x86_64-linux-gnu.so.
bool is_shared_library_name(std::string_view name);
// What follows -l: `udev` for libudev.so.1 or libudev.a.
std::string_view link_name(std::string_view file_name);
// The link name without the hash that a wheel adds and without a release: `cudart` for
// libcudart-80664282.so.10.2, `python` for libpython3.8.so.1.0. A DLL's is in lower case: `cudart` for
// cudart64_12.dll, `ssl` for libssl-3-x64.dll.
std::string library_stem(std::string_view file_name);

// libgraphbolt_pytorch_ and 2.2.1, of libgraphbolt_pytorch_2.2.1.so. Both are empty for a name of another
// form.
std::pair<std::string_view, std::string_view> split_at_release(std::string_view file_name);

bool has_hashed_name(std::string_view file_name);

// Whether the symbol's prefix or namespace is the library's name, as udev_new is libudev's.
bool is_named_after(std::string_view symbol, std::string_view library);

// Of a run-path entry.
inline bool starts_at_origin(std::string_view entry) {
  return entry.starts_with("$ORIGIN") || entry.starts_with("${ORIGIN}");
}

// One of the files that make up glibc or musl, which only work as a set.
bool is_part_of_c_library(std::string_view name);
// That, or a runtime that comes with the compiler.
bool is_toolchain_runtime(std::string_view name);
// That, or another maker's OpenMP runtime.
bool is_language_runtime(std::string_view name);
// It exports other libraries' names in order to intercept them.
bool is_interposer(std::string_view name);
bool is_gpu_driver(std::string_view name);
// CUDA's stubs folder holds libraries that link but do nothing.
bool may_have_link_time_stub(std::string_view name);
bool is_link_time_stub(std::string_view real_path);

}  // namespace ldwhy
