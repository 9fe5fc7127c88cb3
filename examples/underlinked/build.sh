#!/bin/sh
# build.sh FOLDER [LINK FLAG...]: builds host, plugin.so and libcore.so. Without -ludev, libcore.so is broken.
set -eu
sources=$(dirname "$0")
folder=${1:?usage: build.sh FOLDER [LINK FLAG...]}
shift
mkdir -p "$folder"

gcc -shared -fPIC -s "$sources/core.c" -o "$folder/libcore.so" -Wl,-soname,libcore.so \
  -Wl,--wrap=stdout,--wrap=stderr,--wrap=program_invocation_name -l:libhwloc.a "$@"
# shellcheck disable=SC2016
gcc -shared -fPIC "$sources/plugin.c" -o "$folder/plugin.so" -L"$folder" -lcore -Wl,-rpath,'$ORIGIN'
gcc "$sources/host.c" -o "$folder/host" -ldl
