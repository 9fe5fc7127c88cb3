"""Wheels and conda packages for Windows, read in place."""

import zipfile

import pytest
from packages.packing import conda
from windows_python.layouts import LIBRARY, TAG, causes, findings, installation, library, module

PATCH = (
    "import os\nos.add_dll_directory(os.path.join(os.path.dirname(__file__), os.pardir, 'a.libs'))\nfrom . import _m"
)


def wheel(shop, files, tags="cp311-cp311-win_amd64", requires=()):
    name = f"a-1.0-{tags}.whl"
    info = {"METADATA": "Name: a\n" + "".join(f"Requires-Dist: {r}\n" for r in requires), "WHEEL": f"Tag: {tags}\n"}
    with zipfile.ZipFile(shop.folder / name, "w", zipfile.ZIP_DEFLATED) as archive:
        for member, content in (files | {f"a-1.0.dist-info/{key}": text for key, text in info.items()}).items():
            archive.writestr(member, content)
    return name


def test_the_interpreter_is_trusted_and_the_source_is_followed(shop):
    # Of a large file that holds no code, only the start is kept.
    files = {f"a/_m{TAG}": module("_m", "VCRUNTIME140.dll", "z.dll"), "a.libs/z.dll": LIBRARY + bytes(65 << 20)}
    report = shop.report("check", wheel(shop, files | {"a/__init__.py": PATCH}))
    assert (causes(report), report["problems"], len(report["targets"])) == ([], [], 2)
    report = shop.report("check", wheel(shop, files | {"a/__init__.py": "from . import _m"}))
    assert causes(report) == [("error", "search-path")]


def test_the_redistributable_is_a_warning_until_an_environment_is_named(shop):
    name = wheel(shop, {f"a/_m{TAG}": module("_m", "msvcp140.dll")})
    [finding] = findings(shop.report("check", name))
    assert finding["severity"] == "warning"
    assert "redistributable" in finding["fix"][0]
    installation(shop.folder / "py")
    assert causes(shop.report("check", name, "--python", "py")) == [("error", "not-installed")]


@pytest.mark.parametrize(("requires", "loads"), [("torch", True), ("torch; os_name == 'posix'", False), ("six", False)])
def test_an_absent_requirement_must_be_tied_to_the_library(shop, requires, loads):
    name = wheel(shop, {f"a/_m{TAG}": module("_m", "c10.dll")}, requires=[requires])
    assert causes(shop.report("check", name)) == ([] if loads else [("error", "not-installed")])


@pytest.mark.parametrize(
    ("tags", "name", "content"),
    [
        ("cp312-cp312-win_amd64", f"_m{TAG}", module("_m")),
        ("cp39-abi3-win_amd64", "_m.pyd", module("_m")),
        ("cp311-cp311-win_amd64", "_m.pyd", module("_m", machine="i386")),
        ("cp311-cp311-win_arm64", f"_m{TAG}", module("_m", machine="aarch64")),
        ("py3-none-win32", "b.dll", LIBRARY),
        ("cp311-cp311-manylinux_2_28_x86_64", f"_m{TAG}", module("_m")),
    ],
    ids=["python", "abi3", "machine", "suffix", "library", "linux"],
)
def test_the_tags_are_held_against_the_files(shop, tags, name, content):
    assert causes(shop.report("check", wheel(shop, {f"a/{name}": content}, tags))) == [("error", "platform-tag")]


def test_a_python_for_linux_cannot_take_it(shop):
    shop.build("venv")
    report = shop.report("check", wheel(shop, {f"a/_m{TAG}": module("_m")}), "--python", "venv")
    assert "a Python for Linux" in report["problems"][0]


def test_a_conda_package_counts_on_its_dependencies(shop):
    files = {"Library/bin/b.dll": library("msvcp140.dll"), f"Lib/site-packages/a/_m{TAG}": module("_m", "b.dll")}
    report = shop.report("check", conda(shop, ".conda", files, ["vc14_runtime", "python"], subdir="win-64"))
    assert (causes(report), report["problems"], len(report["targets"])) == ([], [], 2)
    report = shop.report("check", conda(shop, ".conda", files, ["python"], subdir="win-64"))
    assert causes(report) == [("error", "not-installed")]
