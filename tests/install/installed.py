"""What any installation of ldwhy must be able to do."""

import json
from pathlib import Path

from installed.test_releases import NEW_NAME, OLD_NAME

SOURCE = Path(__file__).resolve().parents[2]


def assert_diagnoses_hwloc(shop, *command):
    shop.build(f"'{SOURCE}/examples/underlinked/build.sh' demo")
    done = shop.execute(*command, "check", "--format", "json", "demo/plugin.so", "--host", "demo/host")
    assert done.returncode == 1, done.stderr
    [finding] = [f for f in json.loads(done.stdout)["targets"][0]["findings"] if f["severity"] == "error"]
    assert finding["cause"] == "underlinked"
    assert "-ludev" in finding["fix"][0]


def assert_diagnoses_environment(shop, ldwhy):
    """Only the built-in tables know the release of torch, and the package that has the library."""
    shop.build(f""""$PYTHON" -m venv --without-pip broken; SITE=broken/${{SITE#venv/}}
    so $SITE/torch/lib/libtorch_cpu.so 'int {NEW_NAME}(void) {{ return 0; }}'
    write $SITE/torch/__init__.py "import ctypes; ctypes.CDLL(__path__[0] + '/lib/libtorch_cpu.so')"
    installed torch 2.5.1 '' torch/__init__.py torch/lib/libtorch_cpu.so
    so gone/libtorch_cpu.so 'int {OLD_NAME}(void) {{ return 0; }}'; so gone/libgeos_c.so.1 "$B"
    extension $SITE/text/_c$EXT _c 'int {OLD_NAME}(void); void *f = {OLD_NAME};' gone/libtorch_cpu.so
    extension $SITE/shapes/_c$EXT _c "$A" gone/libgeos_c.so.1; rm -r gone
    write $SITE/text/__init__.py 'import torch; from . import _c'; installed text 1.0 torch text/_c$EXT
    write $SITE/shapes/__init__.py 'from . import _c'; installed shapes 1.0 '' shapes/_c$EXT""")
    done = shop.execute(ldwhy, "broken")
    assert done.returncode == 1, done.stderr
    assert "built for torch 1.13.0 to 2.3.1" in done.stdout, done.stdout
    assert "apt-get install libgeos-c1v5" in done.stdout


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
