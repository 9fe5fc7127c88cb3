"""Static hwloc without libudev, in real builds: one added setting stops it, and the printed advice cures it."""

import sys

import pytest
from linker.builds import CORE, RUN, WRAP, assert_loads, edit, is_stopped, passes, write


@pytest.mark.parametrize(
    ("source", "setting"), [("flow.c", {"LDSHARED": f"{RUN} gcc -shared"}), ("flow.cpp", {"CXX": "ldwhy-c++"})]
)
def test_setuptools(shop, source, setting):
    module = """
    #ifdef __cplusplus
    extern "C" {
    #endif
    void *PyLong_FromLong(long);
    void *PyInit_flow(void) { return PyLong_FromLong(discover()); }
    #ifdef __cplusplus
    }
    #endif
    """
    setup = f"""from setuptools import Extension, setup
setup(name="flow", ext_modules=[Extension("flow", ["{source}"], extra_link_args=["{WRAP}", "-l:libhwloc.a"])])"""
    write(shop, {source: CORE + module, "setup.py": setup})
    build = (sys.executable, "setup.py", "build_ext")
    assert """add "-ludev" at the end of the extension's extra_link_args""" in is_stopped(shop, *build, env=setting)
    edit(shop, "setup.py", '.a"]', '.a", "-ludev"]')
    passes(shop, *build, env=setting)
    assert_loads(shop, "build/lib*/flow*.so")


def test_cmake(shop):
    lists = f"""cmake_minimum_required(VERSION 3.21)
    project(flow C)
    add_library(flow SHARED flow.c)
    target_link_libraries(flow PRIVATE {WRAP} libhwloc.a)"""
    write(shop, {"flow.c": CORE, "CMakeLists.txt": lists})
    passes(shop, "cmake", "-Bbuild", "-DCMAKE_C_LINKER_LAUNCHER=ldwhy;link;--run;--")
    assert "add -ludev at the end of target_link_libraries(flow" in is_stopped(shop, "cmake", "--build", "build")
    assert "-ludev" in shop.ldwhy("link", "-p", "build").stdout
    edit(shop, "CMakeLists.txt", "libhwloc.a", "libhwloc.a -ludev")
    passes(shop, "cmake", "--build", "build")
    assert_loads(shop, "build/libflow.so")


def test_autotools(shop):
    configure = """AC_INIT([flow], [1])
AM_INIT_AUTOMAKE([foreign no-dependencies])
LT_INIT([disable-static])
AC_CONFIG_FILES([Makefile])
AC_OUTPUT
"""
    makefile = f"""lib_LTLIBRARIES = libflow.la
libflow_la_SOURCES = flow.c
libflow_la_LDFLAGS = {WRAP} -export-symbols-regex '^discover'
libflow_la_LIBADD = -l:libhwloc.a
"""
    write(shop, {"flow.c": CORE, "configure.ac": configure, "Makefile.am": makefile})
    passes(shop, "autoreconf", "--install")
    passes(shop, "./configure", f"CC={RUN} gcc")
    advice = "add -ludev at the end of libflow_la_LIBADD"
    assert advice in is_stopped(shop, "make")
    # Now in front of libtool alone.
    edit(shop, "libtool", f'\nCC="{RUN} gcc"', '\nCC="gcc"')
    in_front = ("make", "V=0", "CC=gcc", f"LIBTOOL={RUN} ./libtool")
    assert advice in is_stopped(shop, *in_front)
    assert not list(shop.folder.glob(".libs/libflow.so*"))
    passes(shop, *in_front, "libflow_la_LIBADD=-l:libhwloc.a -ludev")
    assert_loads(shop, ".libs/libflow.so")
