#!/bin/sh
# usage: link-exactly.sh NM READELF LINK_COMMAND...
#
# The linker launcher of ldwhy_link_by_name(). Even under --as-needed, GNU ld keeps a library that only another
# library uses, and every linker keeps one that merely repeats a symbol of the C or C++ runtime. So this links with
# all the candidates, and if the result depends on such a library, links again with only those that it uses.
#
# Each -L flag of the kit's names a folder with these files:
#   all         the flags for all candidates, one on each line
#   candidates  for each shared library: "named" or "found", its soname, its path and its line in `all`
#   runtime     the paths of the runtime's libraries
#   flags       the response file that the command reads
set -eu
nm=$1 readelf=$2
shift 2

# Calls the function $1 with each of the kit's folders among the further arguments.
each_folder() {
  action=$1
  shift
  for word; do
    case $word in -L*/ldwhy-flags/*) "$action" "${word#-L}" ;; esac
  done
}

offer_all() { cp "$1/all" "$1/flags"; }

defined_by() { "$nm" -D --defined-only "$1" | awk '{ sub(/@.*/, "", $3); print $3 }'; }

# A program's copy of a library's variable counts as defined in the program.
used_by() {
  "$nm" -D --undefined-only "$1" | awk '$1 == "U" { sub(/@.*/, "", $2); print $2 }'
  "$readelf" -rW "$1" | awk '$3 ~ /_COPY$/ { sub(/@.*/, "", $5); print $5 }'
}

# A library counts for the symbols that it is the first to define. One that the user named also comes before the
# runtime, as an allocator must.
offer_used() {
  used_by "$output" >"$1/used"
  "$readelf" -d "$output" | sed -n 's/.*(NEEDED).*\[\(.*\)\]$/\1/p' >"$1/needed"
  : >"$1/taken-if-named"
  while IFS= read -r library; do defined_by "$library"; done <"$1/runtime" >"$1/taken-if-found"
  while IFS='	' read -r kind soname library line; do
    if grep -qxFe "$soname" "$1/needed"; then
      if defined_by "$library" | grep -xFf "$1/used" | grep -vxFf "$1/taken-if-$kind" >"$1/supplied"; then
        tee -a "$1/taken-if-named" <"$1/supplied" >>"$1/taken-if-found"
        continue
      fi
      has_extra=yes
    fi
    printf '%s\n' "$line"
  done <"$1/candidates" >"$1/unused"
  grep -vxFf "$1/unused" "$1/all" >"$1/flags"
}

output= previous= has_extra=
for word; do
  [ "$previous" != -o ] || output=$word
  previous=$word
  # Once more at the end, because CMake puts the archives that other archives need after the target's own items.
  case $word in -L*/ldwhy-flags/*) set -- "$@" -Wl,--as-needed "@${word#-L}/flags" ;; esac
done

each_folder offer_all "$@"
"$@"
export LC_ALL=C
each_folder offer_used "$@"
if [ -n "$has_extra" ]; then
  # A program cannot do without a library that one of its libraries uses and forgot to depend on.
  "$@" 2>/dev/null && exit
  each_folder offer_all "$@"
  exec "$@"
fi
