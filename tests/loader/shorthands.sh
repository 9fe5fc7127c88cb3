# More shorthands, after those of cases/prelude.sh.

# app [FLAG...], app_with SOURCE [FLAG...]: ./app, which opens its arguments and lists what is loaded.
app_with() { exe app "$1" "$(dirname "${BASH_SOURCE[0]}")/host.c" "${@:2}" -ldl; }
app() { app_with "" "$@"; }
# poke FILE OFFSET BYTES: overwrites bytes, which are given as for printf.
poke() { printf "$3" | dd of="$1" bs=1 seek="$(($2))" conv=notrunc status=none; }
# section FILE NAME: where it starts in the file.
section() { echo $((0x$(readelf -SW "$1" | sed 's/.*\] //' | awk -v name="$2" '$1 == name { print $4 }'))); }
# segment FILE TYPE: where its first program header of that type starts, in a 64-bit file.
segment() { readelf -lW "$1" | grep -E '^  [A-Z_]+ +0x' | awk -v type="$2" '$1 == type { print 64 + 56 * (NR - 1); exit }'; }
# two_copies: ./app needs libb.so, and finds bad/libb.so before good/libb.so.
two_copies() { so good/libb.so "$B"; mkdir bad; cp good/libb.so bad; app -Lgood -lb $(runpath $HERE/bad:$HERE/good); }
# tls OUT BYTES [FLAG...]: a library with that much thread-local storage of its own, by default initial-exec.
tls() { so "$1" "static __thread char block[$2]; char *get(void) { return block; }" -ftls-model=initial-exec "${@:3}"; }
