"""What real tools print about files on this machine is traced to a proven cause."""

import json
import sys
import tomllib
from pathlib import Path

import pytest

CASES = tomllib.loads((Path(__file__).parent.parent / "cases" / "causes.toml").read_text())["case"]
OPENS = "import ctypes, sys; ctypes.CDLL(sys.argv[1])"
HOST = """#include <dlfcn.h>
#include <stdio.h>
int main(int argc, char **argv) { return !dlopen(argv[1], RTLD_NOW) && fputs(dlerror(), stderr); }"""


def explained(shop, text, *arguments):
    report = shop.report("explain", *arguments, input=text)
    return [f for target in report["targets"] for f in target["findings"] if f["severity"] != "note"]


def is_simple(case):
    return not case.keys() & {"cc", "env", "args", "tolerated"} and len(case.get("open", "x")) == 1


@pytest.mark.parametrize("case", filter(is_simple, CASES), ids=lambda case: case["name"])
def test_the_real_message_of_each_cause(shop, case):
    shop.build(case["build"])
    if "run" in case:
        done = shop.execute("bash", "-c", f"./{case['run']}; :", env={"LD_BIND_NOW": "1"})
        text = done.stderr
    else:
        shop.build(f"exe $SCRATCH/host '{HOST}'")
        done = shop.execute(shop.scratch / "host", case["open"][0])
        text = f"$ host {case['open'][0]}\n{done.stderr or 'Bus error'}"
    [finding] = explained(shop, text)
    confidence = "likely" if case["cause"] == "never-defined" else "proven"
    assert (finding["cause"], finding["confidence"]) == (case["cause"], confidence), text


def test_a_traceback_leads_to_the_file_that_needs_the_library(shop):
    shop.build("""venv; so $SITE/pkg/libs/libb.so "$B"; extension $SITE/pkg/_good$EXT _good ""
        extension $SITE/pkg/_core$EXT _core "$A" -L$SITE/pkg/libs -lb
        write $SITE/pkg/__init__.py "from . import _good, _core" """)
    [finding] = explained(shop, shop.execute("venv/bin/python", "-c", "import pkg").stderr)
    assert (finding["cause"], finding["confidence"]) == ("search-path", "proven")
    assert "_core" in finding["object"]


def test_paths_with_spaces_and_accents(shop):
    shop.build("""so "my café/ext.so" 'void *udev_new(void); void *f(void) { return udev_new(); }'
        so gone.so "$B"; exe "my café/app" "$MAIN $A" gone.so; rm gone.so""")
    folder = shop.folder / "my café"
    [finding] = explained(shop, shop.execute(sys.executable, "-c", OPENS, folder / "ext.so").stderr)
    assert (finding["cause"], finding["confidence"]) == ("underlinked", "proven")
    [finding] = explained(shop, shop.execute(folder / "app").stderr)
    assert (finding["cause"], finding["confidence"]) == ("not-installed", "proven")


def test_the_copy_that_the_log_names_is_the_one_judged(shop):
    shop.build("""so old/libb.so "$B" $(versions 'V1 { global: b; };')
        so new/libb.so "$B" $(versions 'V1 { }; V2 { global: b; } V1;')
        so ext.so "$A" -Lnew -lb $(runpath $HERE/new)""")
    text = shop.execute(sys.executable, "-c", OPENS, "./ext.so", env={"LD_LIBRARY_PATH": "old"}).stderr
    [finding] = explained(shop, text)
    assert (finding["cause"], finding["confidence"]) == ("wrong-copy", "proven")
    assert "new/libb.so" in json.dumps(finding)


def test_a_file_that_loads_here_proves_nothing(shop):
    shop.build('so ext.so "$B"')
    [finding] = explained(shop, "./ext.so: undefined symbol: udev_new")
    assert finding["confidence"] == "likely"
    assert "loads here" in finding["evidence"][-1]
    assert "ldwhy run" in finding["fix"][-1]


def test_a_symbol_cut_short_is_completed(shop):
    shop.build("""soxx libjit.so 'namespace jit { void parseSchema(const char *, bool) {} }'
        soxx ext.so 'namespace jit { void parseSchema(const char *); } void f() { jit::parseSchema(""); }' \
          -L. -ljit $(runpath $HERE)""")
    [finding] = explained(shop, "./ext.so: undefined symbol: _ZN3jit11parseSc...")
    assert (finding["cause"], finding["confidence"]) == ("version-skew", "proven")
    [finding] = explained(shop, "/srv/ext.so: undefined symbol: _ZN3jit11parseSchemaEPKc")
    assert (finding["cause"], finding["confidence"]) == ("version-skew", "likely")
    assert finding["near_misses"][0]["offered"] == "jit::parseSchema(char const*, bool)"


def test_a_script_with_crlf(shop):
    shop.build(r"printf '#!/bin/sh\r\n' >go.sh; chmod +x go.sh")
    [finding] = explained(shop, shop.execute("bash", "-c", "./go.sh; :").stderr)
    assert (finding["cause"], finding["confidence"]) == ("missing-interpreter", "proven")
    assert "CRLF" in finding["evidence"][0]


@pytest.mark.parametrize(
    ("build", "link", "cause", "confidence"),
    [
        (
            'so libb.so "$B"; so libp.so "" -L. -lb $(runpath $HERE)',
            "-Wl,--no-as-needed -L. -lp",
            "underlinked",
            "proven",
        ),
        ('so d/libq.so "$EMPTY"; so libb.so "$B" -Ld -lq', "-L. -lb -lnone", "not-installed", "likely"),
        ('CC=aarch64-linux-gnu-gcc so libb.so "$B"', "./libb.so", "wrong-architecture", "proven"),
        ('so libb.so "$B"; truncate -s 3000 libb.so', "./libb.so", "damaged-file", "proven"),
        ("archive libb.a 'int x; int *b(void) { return &x; }' -fno-pic", "libb.a -shared", "not-pic", "likely"),
        ('so libb.so "$B"', "-fuse-ld=gold", "underlinked", "likely"),
    ],
)
def test_the_real_messages_of_the_linker(shop, build, link, cause, confidence):
    shop.build(f'object m.o "$MAIN $A"; {build}')
    [finding] = explained(shop, shop.execute("gcc", "m.o", *link.split(), env={"LC_ALL": "C.UTF-8"}).stderr)
    assert (finding["cause"], finding["confidence"]) == (cause, confidence)


@pytest.mark.parametrize(
    "build",
    [
        'extension $SITE/pkg/_core.cpython-38-x86_64-linux-gnu.so _core ""',
        'extension $SITE/pkg/_core$EXT other ""',
    ],
)
def test_an_extension_that_python_does_not_take(shop, build):
    shop.build(f'venv; {build}; write $SITE/pkg/__init__.py "import pkg._core"')
    [finding] = explained(shop, shop.execute("venv/bin/python", "-c", "import pkg").stderr)
    assert (finding["cause"], finding["confidence"]) == ("python-mismatch", "proven")


def test_the_files_here_undo_a_line_break(shop):
    shop.build("""so 'my libs/liba.so' 'int frobWidget(void); int a(void) { return frobWidget(); }'""")
    [finding] = explained(shop, f"ImportError: {shop.folder}/my\nlibs/liba.so: undefined symbol: frob\nWidget\n")
    assert (finding["object"], finding["symbols"][0]["name"]) == (f"{shop.folder}/my libs/liba.so", "frobWidget")
    assert "line break" not in str(finding)
