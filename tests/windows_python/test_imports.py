"""What a package's source does to the search for DLLs."""

import pytest
from windows_loader.pe_writer import image
from windows_python.layouts import LIBRARY, TAG, causes, findings, install, installation, library, module, put
from windows_python.shapes import FAILS, LOADS, SHAPES, START, install_shape

OLD_RUNTIME = image(exports=["f", "_Mtx_lock"], linker=(14, 26), version=(14, 26, 1, 0))
NEW_RUNTIME = image(exports=["f", "_Mtx_lock"], linker=(14, 44), version=(14, 44, 1, 0))
LIKE_TORCH = """
import ctypes, glob, os
def load():
    lib = os.path.join(os.path.dirname(__file__), "lib")
    kernel32 = ctypes.WinDLL("kernel32.dll", use_last_error=True)
    os.add_dll_directory(lib)
    for dll in glob.glob(os.path.join(lib, "*.dll")):
        if kernel32.LoadLibraryExW(dll, None, 0x00001100) is None:
            if kernel32.LoadLibraryW(dll) is None:
                raise ctypes.WinError()
load()
from host._C import *
"""


@pytest.fixture
def site(shop):
    return installation(shop.folder / "py")


def check(shop, *words, **options):
    return shop.report("check", "--python", "py/python.exe", *words, **options)


@pytest.mark.parametrize("shape", SHAPES)
def test_the_source_decides(shop, site, shape):
    name = install_shape(site, shape)
    report = check(shop, name)
    assert causes(report) == ([("error", "search-path")] if shape in FAILS else [])
    assert bool(report["problems"]) == (shape not in LOADS | FAILS)
    if shape in FAILS:
        assert name in findings(report)[0]["modules"]


@pytest.mark.parametrize(("method", "expected"), [("rglob", []), ("glob", [("error", "search-path")])])
def test_only_a_recursive_pattern_reaches_a_deep_folder(shop, site, method, expected):
    source = START + f"for dll in Path(here).{method}('sdk.dll'): os.add_dll_directory(dll.parent)\nfrom . import _m"
    files = {"a/__init__.py": source, f"a/_m{TAG}": module("_m", "sdk.dll"), "a/vendor/sdk/bin/sdk.dll": LIBRARY}
    install(site, "a", files)
    assert causes(check(shop, "a")) == expected


def test_a_folder_comes_from_a_variable(shop, site):
    source = "import os\nif os.getenv('SDK'): os.add_dll_directory(os.environ['SDK'] + r'\\bin')\nfrom . import _m"
    install(site, "a", {"a/__init__.py": source, f"a/_m{TAG}": module("_m", "sdk.dll")})
    put(shop.folder, {"far/sdk/Bin/SDK.dll": LIBRARY})
    assert causes(check(shop, "a", env={"SDK": f"Z:{shop.folder}/far/sdk".replace("/", "\\")})) == []
    assert findings(check(shop, "a"))[0]["confidence"] == "proven"


def test_an_unknown_folder_may_hold_anything(shop, site):
    source = "import os, winreg\nos.add_dll_directory(winreg.QueryValue(1, 'x'))\nfrom . import _m"
    install(site, "a", {"a/__init__.py": source, f"a/_m{TAG}": module("_m", "sdk.dll")})
    [finding] = findings(check(shop, "a"))
    assert (finding["severity"], finding["confidence"]) == ("error", "likely")
    put(shop.folder, {"sdk/sdk.dll": LIBRARY})
    assert causes(check(shop, "a", "--dll-directory", "sdk")) == []


def install_host(site, extra=None):
    files = {"host/__init__.py": LIKE_TORCH, f"host/_C{TAG}": module("_C", "core.dll"), "host/lib/core.dll": LIBRARY}
    install(site, "host", files | (extra or {}))


def test_a_library_that_is_opened_with_all_others_stops_the_import(shop, site):
    install_host(site, {"host/lib/unused.dll": library("far.dll")})
    for name in ("host", site / f"host/_C{TAG}"):
        [finding] = findings(check(shop, name))
        assert (finding["severity"], finding["missing"]) == ("error", "far.dll")
    put(shop.folder, {"bin/far.dll": LIBRARY})
    assert causes(check(shop, "host", "--env", f"PATH={shop.folder}/bin")) == []


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("import host\nfrom . import _m", []),
        ("from . import _m\nimport host", [("error", "search-path")]),
        ("import sys\nif sys.flags.debug: import host\nfrom . import other", []),
    ],
)
def test_a_plugin_needs_its_host_imported_first(shop, site, source, expected):
    install_host(site)
    files = {
        "a/__init__.py": source,
        "a/other.py": "import host\nfrom a import _m",
        f"a/_m{TAG}": module("_m", "CORE.dll"),
    }
    install(site, "a", files, requires=["host"])
    assert causes(check(shop, "a")) == expected


@pytest.mark.parametrize(
    ("call", "loads"),
    [
        ("ctypes.CDLL(os.path.join(libs, 'a.dll'))", True),
        ("ctypes.CDLL(os.path.join(libs, 'a.dll'), winmode=0)", False),
        ("ctypes.CDLL(os.path.join(libs, 'a.dll'), winmode=8)", True),
        ("ctypes.CDLL('a.dll')", False),
        ("os.add_dll_directory(libs); ctypes.cdll.LoadLibrary('a')", True),
        ("def later(): return ctypes.CDLL(os.path.join(libs, 'a.dll'), winmode=0x1000)", False),
    ],
)
def test_a_dll_is_judged_as_its_package_opens_it(shop, site, call, loads):
    install(site, "a", {"a/__init__.py": START + call, "a/libs/a.dll": library("b.dll"), "a/libs/b.dll": LIBRARY})
    assert (check(shop, site / "a/libs/a.dll")["targets"][0]["verdict"] == "loads") == loads


def test_what_no_import_needs_is_a_warning(shop, site):
    files = {
        "a/__init__.py": "from . import _m\ntry:\n    from . import _fast\nexcept ImportError:\n    pass",
        f"a/_m{TAG}": module("_m", "core.dll"),
        f"a/_fast{TAG}": module("_fast", "absent.dll"),
        "a/core.dll": LIBRARY,
        "a/plugins/good.dll": library("core.dll"),
        "a/plugins/sql.dll": library("core.dll", "libpq.dll"),
        "a/t64-arm.exe": image(machine="aarch64", program=True),
        "a/attach_x86.dll": library("absent.dll", machine="i386"),
    }
    install(site, "a", files)
    report = shop.report("check", "py")
    assert {(f["missing"], f["severity"]) for f in findings(report)} == {
        ("absent.dll", "warning"),
        ("libpq.dll", "warning"),
    }


def test_a_pth_file_adds_a_folder(shop, site):
    start = "import os, a_system32\nfor p in a_system32.__path__: os.add_dll_directory(p)"
    files = {"a.pth": "a\\lib\r\nimport a_start\r\n", "a/lib/a_start.py": start, "a_system32/core.dll": LIBRARY}
    install(site, "a", files | {"a/lib/api.pyd": module("api", "core.dll")})
    assert causes(shop.report("check", "py")) == []
    (site / "a.pth").write_text("a\\lib\n")
    assert causes(shop.report("check", "py")) == [("error", "search-path")]


def test_an_old_runtime_wins_if_its_package_comes_first(shop, site):
    qt = {"qt/__init__.py": START + "os.add_dll_directory(libs)", "qt/QtCore.pyd": module("QtCore", "msvcp140.dll")}
    install(site, "qt", qt | {"qt/libs/msvcp140.dll": OLD_RUNTIME})
    victim = module("_m", imports={"MSVCP140.dll": ["_Mtx_lock"]}, linker=(14, 44))
    install(site, "ml", {"ml/__init__.py": "from . import _m", "ml/_m.pyd": victim, "ml/msvcp140.dll": NEW_RUNTIME})
    assert causes(check(shop, site / "ml/_m.pyd")) == []
    assert causes(check(shop, site / "ml/_m.pyd", "--after", site / "qt/QtCore.pyd")) == [("error", "runtime-too-old")]
    [warning] = findings(shop.report("check", "py"))
    assert (warning["severity"], warning["cause"]) == ("warning", "runtime-too-old")
    assert "ml before qt.QtCore" in warning["fix"][0]
    for order, is_broken in (("from qt import QtCore\nimport ml", True), ("import ml, qt.QtCore", False)):
        install(site, "app", {"app/__init__.py": order}, requires=["qt", "ml"])
        assert (("error", "runtime-too-old") in causes(check(shop, "app"))) == is_broken


@pytest.mark.parametrize(
    "source",
    [
        "def f(): return f() + f()\nf()",
        "x = __file__\nwhile True: x = x + x",
        "x = [__file__]\nfor a in x * 9:\n for b in x: x.extend(x); x += [x]",
        "x = " + "(" * 5000 + ")" * 5000,
        "".join(" " * i + "if os.x:\n" for i in range(1000)),
        "from . import\nimport\nfrom\ndef\nclass\nfor:\nwith:\ntry:\n= =\nx[\n",
        "class A(A): pass\nclass B:\n def __init__(self): B()\nB().x.y()(__file__)[1:][-9]",
        "\0\xff'''",
    ],
    ids=range(8),
)
def test_odd_source_does_no_harm(shop, site, source):
    install(site, "a", {"a/__init__.py": START + source, f"a/_m{TAG}": module("_m")})
    report = check(shop, "a")
    assert (causes(report), report["problems"], len(report["targets"])) == ([], [], 1)
