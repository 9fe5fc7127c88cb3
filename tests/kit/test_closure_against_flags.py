"""The kit reads .pc files in CMake, and `ldwhy flags` in C++. Both must arrive at the same libraries."""

import re
import shlex

import pytest

ARCHIVES = """
archive p/lib/libtop.a 'int mid(void), side(void); int top(void) { return mid() + side(); }'
archive p/lib/libmid.a 'int low(void); int mid(void) { return low(); }'
archive p/lib/libside.a 'double cbrt(double), x = 8; int side(void) { return cbrt(x); }'
archive p/lib/liblow.a 'long compressBound(long); int low(void) { return compressBound(0) > 0; }'
archive p/lib/libunrelated.a 'int unrelated;'
"""
LOW = "Libs: -L${lib} -llow\nLibs.private: -lz"
SIDE = "Libs: -L${lib} -lside\nLibs.private: -lm"
MID = "Libs: -L${lib} -lmid\nRequires.private: low"
SHAPES = {
    "private": {"top": "Libs: -L${lib} -ltop\nRequires.private: mid, side >= 1", "mid": MID},
    "public": {"top": "Libs: -L${lib} -ltop\nRequires: mid side", "mid": "Libs: -L${lib} -lmid\nRequires: low"},
    "flat": {"top": "Libs: -L${lib} -ltop\nLibs.private: -lmid -lside -llow -lz -lm"},
    "diamond": {"top": "Libs: -L${lib} -ltop\nRequires.private: low mid side", "mid": MID},
    "paths": {"top": "Libs: ${lib}/libtop.a\nLibs.private: ${lib}/libmid.a\nRequires.private: side low"},
    "no-library-of-its-own": {
        "top": "Requires: core",
        "core": "Libs: -L${lib} -ltop\nRequires.private: mid side",
        "mid": MID,
    },
}


def libraries_in(words):
    """By link name. Which form of a system library is taken is each tool's own choice."""
    names = (re.fullmatch(r"-l(.+)|(?:.*/)?lib([^/]+)\.(?:a|so)", word) for word in words)
    return {name[1] or name[2] for name in names if name}


def assert_they_agree(project, package, source, variables):
    project.write("main.c", source)
    project.make(f"add_executable(app main.c)\nldwhy_link_static(app {package})", env=variables)
    link = shlex.split(project.run("ninja", "-C", "build", "-t", "commands", "app").splitlines()[-1])
    done = project.shop.ldwhy("flags", package, env=variables)
    assert done.returncode == 0, done.stderr
    assert libraries_in(link) == libraries_in(shlex.split(done.stdout))
    return libraries_in(link)


@pytest.mark.parametrize("shape", SHAPES)
def test_made_up_packages(project, shape):
    project.shop.build(ARCHIVES)
    folder = project.folder / "p/lib"
    for name, fields in ({"low": LOW, "side": SIDE} | SHAPES[shape]).items():
        project.write(f"p/lib/pkgconfig/{name}.pc", f"lib={folder}\nName: x\nDescription: x\nVersion: 2\n{fields}\n")
    source = "int top(void); int main(void) { return top() != 3; }"
    found = assert_they_agree(project, "top", source, {"PKG_CONFIG_PATH": f"{folder}/pkgconfig"})
    assert found == {"top", "mid", "side", "low", "z", "m"}
    project.run("build/app")


def test_hwloc(project):
    source = "#include <hwloc.h>\nint main(void) { hwloc_topology_t t; return hwloc_topology_init(&t); }"
    assert {"hwloc", "udev"} <= assert_they_agree(project, "hwloc", source, {})
