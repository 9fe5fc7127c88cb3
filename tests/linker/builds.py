"""For builds that link static hwloc without libudev."""

import os
import re
import sys

from conftest import LDWHY

# Debian's libhwloc.a is not position-independent; the wrappers give it local copies of three libc variables.
WRAP = "-Wl,--wrap=stdout,--wrap=stderr,--wrap=program_invocation_name"
CORE = """#include <hwloc.h>
__attribute__((visibility("hidden"))) void *__wrap_stdout, *__wrap_stderr, *__wrap_program_invocation_name;
int discover(void) { hwloc_topology_t t; hwloc_topology_init(&t); return hwloc_topology_load(t); }
"""
PATH = {"PATH": f"{LDWHY.parent}:{os.environ['PATH']}"}
RUN = "ldwhy link --run --"


def write(shop, files):
    for name, text in files.items():
        (shop.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (shop.folder / name).write_text(text)


def edit(shop, name, old, new):
    text = (shop.folder / name).read_text()
    assert old in text
    write(shop, {name: text.replace(old, new)})


def passes(shop, *command, env=None):
    done = shop.execute(*command, env=PATH | (env or {}))
    assert done.returncode == 0, done.stdout + done.stderr
    assert "ldwhy: " not in done.stdout + done.stderr


def is_stopped(shop, *command, env=None):
    """Twice, since the library must not stay behind. Returns the advice."""
    for _ in range(2):
        done = shop.execute(*command, env=PATH | (env or {}))
        said = done.stdout + done.stderr
        assert done.returncode != 0, said
        assert re.search(r"hwloc\.pc:\d+ lists -ludev under Libs\.private", said), said
    return re.search(r"fix: (.*)", said)[1]


def assert_loads(shop, pattern):
    [library] = shop.folder.glob(pattern)
    passes(shop, sys.executable, "-c", f"import ctypes; ctypes.CDLL('{library}')")
