"""What any installation of ldwhy must be able to do."""

import json
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]


def assert_diagnoses_hwloc(shop, *command):
    shop.build(f"'{SOURCE}/examples/underlinked/build.sh' demo")
    done = shop.execute(*command, "check", "--format", "json", "demo/plugin.so", "--host", "demo/host")
    assert done.returncode == 1, done.stderr
    [finding] = [f for f in json.loads(done.stdout)["targets"][0]["findings"] if f["severity"] == "error"]
    assert finding["cause"] == "underlinked"
    assert "-ludev" in finding["fix"][0]


def assert_stands_in_for_compilers(shop, prefix):
    shop.build("object open.o 'const char *zlibVersion(void); int f(void) { return *zlibVersion(); }'")
    for name in ("ldwhy-cc", "ldwhy-c++"):
        done = shop.execute(prefix / "bin" / name, "-shared", "open.o", "-o", "open.so")
        assert done.returncode == 1 and "-lz" in done.stderr, done.stderr


def assert_kit_is_found(shop, prefix):
    shop.build(f"""
    write user/CMakeLists.txt 'cmake_minimum_required(VERSION 3.20)
    project(user NONE)
    find_package(ldwhy REQUIRED)
    if(NOT COMMAND ldwhy_check)
      message(FATAL_ERROR "no ldwhy_check")
    endif()'
    PATH='{prefix}/bin':$PATH cmake -S user -B user/build
    grep -F 'ldwhy_DIR:PATH={prefix}/' user/build/CMakeCache.txt
    test -f '{prefix}/include/ldwhy/wire.hpp'
    """)
