#!/bin/sh
# usage: copy-without-run-path.sh READELF FILE COPY
#
# Empties the run path by zeroing only its first byte. CMake's own RPATH_REMOVE zeroes all of it, and with it the
# name of any symbol that the linker stored as its tail.
set -eu
export LC_ALL=C
mkdir -p "${3%/*}"
cp -f "$2" "$3"
"$1" -d "$3" | sed -n 's/^[^[]*(R\(UN\)\{0,1\}PATH)[^[]*\[\(..*\)\]$/\2/p' | while IFS= read -r path; do
  offset=$(grep -abzxF -m1 -e "$path" "$2" | tr -d '\0' | cut -d: -f1)
  dd if=/dev/zero of="$3" bs=1 count=1 seek="$offset" conv=notrunc status=none
done
