#!/bin/sh
# Builds and runs wire.cpp. Needs g++ and libdmlc-dev.
set -eu
top=$(dirname "$0")/..
mkdir -p "$top/build"
"${CXX:-g++}" -std=c++17 -O2 -I"$top/kit/include" "$top/bench/wire.cpp" -o "$top/build/wire-bench"
"$top/build/wire-bench"
