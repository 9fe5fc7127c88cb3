"""What is loaded before a file that its package opens by a computed path, or that lies outside the environment."""

import sysconfig

import pytest

SITE = f"venv/lib/python{sysconfig.get_python_version()}/site-packages"
LOADER = """import ctypes, importlib, pathlib
def load_part(name):
    return ctypes.CDLL(str(pathlib.Path(__file__).parent / "lib" / f"{name}.so"))
def find_part(name):
    return name
"""
PACKAGES = f"""venv
so $SITE/host/lib/libcore.so "$B"
write $SITE/host/__init__.py 'import ctypes, os; ctypes.CDLL(os.path.dirname(__file__) + "/lib/libcore.so")'
so $SITE/audio/lib/libcodec6.so "$B"
extension $SITE/audio/lib/_codec6.so _codec6 "$A" $SITE/audio/lib/libcodec6.so
so $SITE/audio/lib/ops.so "$A" $SITE/host/lib/libcore.so
write $SITE/audio/utils.py '{LOADER}'; touch $SITE/audio/__init__.py
"""
IMPORT = "import audio.lib._codec6"
LAZY = """def use(release="6"):
    module = f"audio.lib._codec{release}"
    library = f"libcodec{release}"
    %s
    importlib.import_module(module)
"""


@pytest.mark.parametrize("module", ["__init__", "part"])
@pytest.mark.parametrize(
    ("file", "source", "loads"),
    [
        ("_codec6.so", f'load_part("libcodec6")\n{IMPORT}', True),
        ("_codec6.so", f'for name in ["libcodec6"]:\n    load_part(name)\n{IMPORT}', True),
        ("_codec6.so", f'def prepare():\n    load_part("libcodec6")\nprepare()\n{IMPORT}', True),
        ("_codec6.so", f'def prepare():\n    load_part("libcodec6")\n{IMPORT}', False),
        ("_codec6.so", f'{IMPORT}\nload_part("libcodec6")', False),
        ("_codec6.so", f'find_part("libcodec6")\n{IMPORT}', False),
        ("_codec6.so", f'if sys.platform == "darwin":\n    load_part("libcodec6")\n{IMPORT}', False),
        ("_codec6.so", LAZY % "load_part(library)", True),
        ("_codec6.so", LAZY % "pass", False),
        ("ops.so", 'import host\nload_part("ops")', True),
        ("ops.so", 'def use():\n    import host\n    load_part("ops")', True),
        ("ops.so", 'load_part("ops")\nimport host', False),
        ("ops.so", 'def other():\n    import host\ndef use():\n    load_part("ops")', False),
    ],
)
def test_a_package_loads_by_a_computed_path(shop, module, file, source, loads):
    shop.build(PACKAGES)
    head = "import importlib, sys\nfrom .utils import find_part, load_part\n"
    (shop.folder / SITE / "audio" / f"{module}.py").write_text(f"{head}{source}\n")
    name = "audio" if module == "__init__" else f"audio.{module}"
    real = shop.execute("venv/bin/python", "-c", f"import {name} as m; getattr(m, 'use', int)()")
    assert (real.returncode == 0) == loads, real.stderr
    assert (shop.check(f"{SITE}/audio/lib/{file}")["verdict"] == "loads") == loads


def test_a_call_under_an_unknown_condition_gives_no_verdict(shop):
    source = f'import os\nfrom .utils import load_part\nif not os.getpid():\n    load_part("libcodec6")\n{IMPORT}'
    shop.build(PACKAGES + f"write $SITE/audio/__init__.py '{source}'")
    assert shop.ldwhy(f"{SITE}/audio/lib/_codec6.so").returncode == 2


def judge_outside(shop, name):
    """Both ways of naming the environment give one answer."""
    active = shop.check(name, env={"VIRTUAL_ENV": str(shop.folder / "venv")})
    assert shop.check(name, "--python", "venv")["verdict"] == active["verdict"]
    return active


@pytest.mark.parametrize("build", ['so build/op.so "$A"', 'extension build/op.so op "$A"'])
def test_a_new_op_is_judged_after_the_import_of_its_host(shop, build):
    shop.build(PACKAGES + build + " $SITE/host/lib/libcore.so")
    assert shop.execute("venv/bin/python", "-c", "import ctypes, host; ctypes.CDLL('build/op.so')").returncode == 0
    target = judge_outside(shop, "build/op.so")
    assert target["verdict"] == "loads"
    assert any("after import host" in finding["message"] for finding in target["findings"])
    assert shop.check("build/op.so")["verdict"] == "fails"


def test_a_new_op_for_another_release_of_its_host_lacks_symbols(shop):
    shop.build(PACKAGES + """so build/op.so "$A int c(void); int d(void) { return c(); }" $SITE/host/lib/libcore.so""")
    error = judge_outside(shop, "build/op.so")["findings"][0]
    assert [symbol["name"] for symbol in error["symbols"]] == ["c"]


@pytest.mark.parametrize(("library", "opened"), [("libblasx.so.3", True), ("libhost.so", False)])
def test_a_package_that_merely_holds_the_library_is_no_host(shop, library, opened):
    shop.build(PACKAGES + f'so $SITE/host/lib/{library} "$B"; so build/op.so "$A" $SITE/host/lib/{library}')
    if opened:
        shop.build(f"sed -i s/libcore.so/{library}/ $SITE/host/__init__.py")
    assert judge_outside(shop, "build/op.so")["verdict"] == "fails"


def test_global_flags_hold_through_a_module_of_source(shop):
    shop.build("""venv; extension $SITE/pkg/_error$EXT _error 'int pkg_error;'
        extension $SITE/pkg/_repo$EXT _repo 'extern int pkg_error; int *p = &pkg_error;'
        write $SITE/pkg/error.py 'if __package__ or "." in __name__:
    from . import _error
else:
    import _error'
        write $SITE/pkg/__init__.py 'import os, sys
sys.setdlopenflags(os.RTLD_NOW | os.RTLD_GLOBAL)
from . import error
sys.setdlopenflags(os.RTLD_NOW)
from . import _repo'
        venv/bin/python -c 'import pkg'""")
    assert shop.ldwhy("venv").returncode == 0
