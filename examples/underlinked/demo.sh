#!/bin/sh
# demo.sh LDWHY FOLDER: breaks a library, has ldwhy find the cause, and applies the cure.
set -eu
ldwhy=${1:?usage: demo.sh LDWHY FOLDER}
folder=${2:?usage: demo.sh LDWHY FOLDER}
build=$(dirname "$0")/build.sh

say() { printf '\n# %s\n' "$1"; }

# show STATUS COMMAND...: runs it in view, and stops the demo if it ends any other way.
show() {
  expected=$1
  shift
  echo "\$ $*"
  status=0
  "$@" || status=$?
  [ "$status" = "$expected" ] || { echo "demo: exit status $status, where $expected was expected" >&2; exit 1; }
}

say "libcore.so embeds hwloc's static archive, and plugin.so uses libcore.so. Both link without a warning."
show 0 "$build" "$folder"
say "The real loader refuses the plugin, over a symbol that neither source file mentions."
show 1 "$folder/host" "$folder/plugin.so"
say "ldwhy says why."
show 1 "$ldwhy" "$folder/plugin.so" --host "$folder/host"
say "Linked again with -ludev, in another folder, it loads."
show 0 "$build" "$folder-cured" -ludev
show 0 "$folder/host" "$folder-cured/plugin.so"
show 0 "$ldwhy" "$folder-cured/plugin.so" --host "$folder/host"
