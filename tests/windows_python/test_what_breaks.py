"""Which imports a fault breaks on Windows, and which it leaves alone."""

import pytest
from windows_python.layouts import (
    LIBRARY,
    TAG,
    causes,
    conda_package,
    findings,
    install,
    installation,
    library,
    module,
    put,
    venv,
)

MISSING = [("error", "not-installed")]
START = "import ctypes, os\nhere = os.path.dirname(__file__)\n"
LOOP = """
def load():
    for place in ("lib/c", "other"):
        try:
            return ctypes.CDLL(os.path.join(here, f"{place}x.dll"))
        except OSError:
            pass
    raise OSError("no library")
lib = load()
"""
FLAG = """
lib = None
try:
    lib = ctypes.CDLL("c.dll")
except OSError:
    pass
if lib is None:
    try:
        ctypes.CDLL(os.path.join(here, "lib", "msvcr120.dll"))
    except OSError:
        pass
    try:
        lib = ctypes.CDLL(os.path.join(here, "lib", "c.dll"))
    except OSError:
        pass
if lib is None:
    raise ImportError("no library")
"""


def broken_imports(report):
    return sorted({name for finding in findings(report) for name in finding.get("modules", [])})


@pytest.mark.parametrize("is_gone", [True, False])
@pytest.mark.parametrize(
    ("source", "others", "fails"),
    [
        (LOOP, {}, True),
        (LOOP, {"a/otherx.dll": LIBRARY}, False),
        (LOOP.replace('raise OSError("no library")', "return None"), {}, False),
    ],
    ids=["raises", "has-another", "does-without"],
)
def test_tries_that_end_in_a_raise_need_one_to_work(shop, source, others, fails, is_gone):
    site = installation(shop.folder / "py")
    install(site, "a", {"a/__init__.py": START + source, "a/lib/cx.dll": library("absent.dll")} | others)
    if is_gone:
        (site / "a/lib/cx.dll").unlink()
    report = shop.report("check", "--python", "py", "a")
    assert causes(report) == [("error" if fails else "warning", "not-installed")]
    assert broken_imports(report) == (["a"] if fails else [])


def test_a_try_by_name_alone_is_not_the_last_word(shop):
    files = {"a/__init__.py": START + FLAG, "a/lib/c.dll": library("msvcr120.dll"), "a/lib/msvcr120.dll": LIBRARY}
    install(installation(shop.folder / "py"), "a", files)
    report = shop.report("check", "--python", "py", "a")
    assert (causes(report), report["problems"]) == ([], [])


@pytest.mark.parametrize("words", [["env"], ["env", "ssl"], ["py", "ssl"]])
def test_the_standard_library_is_judged(shop, words):
    installation(shop.folder / "py")
    venv(shop.folder / "env", shop.folder / "py")
    put(shop.folder / "py", {"DLLs/_ssl.pyd": module("_ssl", "libssl-3-x64.dll")})
    assert causes(shop.report("check", "--python", *words)) == MISSING


def test_modules_of_the_profiling_run_are_passed_over(shop):
    installation(shop.folder / "py")
    put(shop.folder / "py", {"DLLs/instrumented/_ssl.pyd": module("_ssl", "pgort140.dll")})
    assert causes(shop.report("check", "--python", "py")) == []


def test_one_finding_names_each_package(shop):
    site = installation(shop.folder / "py")
    for name, need in (("a", "mfc140u.dll"), ("b", "msvcp140.dll")):
        install(site, name, {f"{name}/__init__.py": "from . import _m", f"{name}/_m{TAG}": module("_m", need)})
    text = shop.ldwhy("check", "--python", "py").stdout
    assert text.count("error[") == 1
    assert "a needs mfc140u.dll; this import fails: a" in text
    assert "b needs msvcp140.dll; this import fails: b" in text


def test_a_guarded_module_does_not_break_its_package(shop):
    prefix = shop.folder / "py"
    installation(prefix)
    conda_package(prefix, "python", {})
    conda_package(prefix, "z", {"Library/bin/z.dll": LIBRARY})
    source = "try:\n    from . import _m\nexcept ImportError:\n    pass\n"
    files = {"Lib/site-packages/a/__init__.py": source, f"Lib/site-packages/a/_m{TAG}": module("_m", "z.dll")}
    conda_package(prefix, "a", files, ["z"])
    (prefix / "Library/bin/z.dll").unlink()
    assert broken_imports(shop.report("check", "--python", "py")) == ["a._m"]


def test_a_wheel_that_names_no_installer_counts_in_a_conda_prefix(shop):
    site = installation(shop.folder / "py")
    conda_package(shop.folder / "py", "python", {})
    install(site, "a", {"a/__init__.py": "from . import _m", f"a/_m{TAG}": module("_m")})
    (site / "a-1.0.dist-info/INSTALLER").unlink()
    (site / f"a/_m{TAG}").unlink()
    assert causes(shop.report("check", "--python", "py", "a")) == MISSING
