"""The libraries of PyInstaller's programs, in one file or in a folder."""

import json
from pathlib import Path

import pytest

FREEZE = f"""
$PYTHON {Path(__file__).with_name("frozen.py")} top >archive
exe dist/app 'char name[] = "_pyi_main_co"; int main(void) {{}}'; objcopy --add-section pydata=archive dist/app"""
HEALTHY = """so top/kv.libs/libkv.so.1 'char table[600000] = {1}; int kv(void) { return 0; }'
    ln -s kv.libs/libkv.so.1 top/libkv.so.1; write top/notes.txt words
    so top/libpython3.11.so.1.0 'int kv(void); int f(void) { return kv(); }' top/libkv.so.1
    """
TOO_NEW = """so new/libc.so.6 'int future;' -nostdlib $(versions 'GLIBC_2.99 { future; };')
    so top/libpython3.11.so.1.0 'extern int future; int *f = &future;' -nostdlib new/libc.so.6"""


def said(report, severity):
    return [f for target in report["targets"] for f in target["findings"] if f["severity"] == severity]


def test_its_libraries_find_each_other(shop):
    shop.build(HEALTHY + FREEZE)
    report = shop.report("check", "dist/app")
    assert {target["path"]: target["verdict"] for target in report["targets"]} == dict.fromkeys(
        ["dist/app", "dist/app/kv.libs/libkv.so.1", "dist/app/libpython3.11.so.1.0"], "loads"
    )
    assert shop.check("dist/app/libpython3.11.so.1.0")["verdict"] == "loads"


@pytest.mark.parametrize("named", ["dist/app", "dist"])
def test_one_that_was_built_on_a_newer_system(shop, named):
    shop.build(TOO_NEW + FREEZE)
    [finding] = said(shop.report("check", named), "error")
    assert finding["cause"] == "runtime-too-old" and "get a release of app" in finding["fix"][0]
    assert "GLIBC_2.99" in json.dumps(shop.report("needs", named))


def test_a_module_that_may_never_be_imported_is_a_warning(shop):
    shop.build(HEALTHY + "so libgone.so.1 ''; so top/extra/libplugin.so '' libgone.so.1; rm libgone.so.1" + FREEZE)
    report = shop.report("check", "dist/app")
    assert [finding["cause"] for finding in said(report, "warning")] == ["not-installed"]
    assert shop.ldwhy("dist/app").returncode == 0
    assert shop.ldwhy("dist/app/extra/libplugin.so").returncode == 1


def test_a_module_meets_the_python_that_is_carried(shop):
    shop.build(
        """so top/libpython3.11.so.1.0 'int _PyOnly_Here(void) { return 0; }'
        shared top/m.cpython-311-x86_64-linux-gnu.so 'int _PyOnly_Here(void);
          int PyInit_m(void) { return _PyOnly_Here(); }'
        """
        + FREEZE
    )
    assert [target["verdict"] for target in shop.report("check", "dist/app")["targets"]] == ["loads"] * 3


AS_FOLDER = "\nmkdir dist; mv top/* dist; write top/main.pyc words" + FREEZE


def test_one_with_a_folder_is_judged_with_that(shop):
    shop.build(HEALTHY + AS_FOLDER)
    for named in "dist/app", "dist":
        assert {target["path"]: target["verdict"] for target in shop.report("check", named)["targets"]} == (
            dict.fromkeys(["dist/app", "dist/kv.libs/libkv.so.1", "dist/libpython3.11.so.1.0"], "loads")
        )
    shop.build("cp dist/app alone")
    assert [finding["cause"] for finding in said(shop.report("check", "alone"), "error")] == ["not-installed"]


def test_a_folder_that_was_built_on_a_newer_system(shop):
    shop.build(TOO_NEW + AS_FOLDER)
    assert [finding["cause"] for finding in said(shop.report("check", "dist/app"), "error")] == ["runtime-too-old"]
    assert "GLIBC_2.99" in json.dumps(shop.report("needs", "dist/app"))


def test_a_download_that_was_cut_short(shop):
    shop.build(HEALTHY + FREEZE + "; truncate -s -4000 dist/app")
    assert [finding["cause"] for finding in said(shop.report("check", "dist/app"), "error")] == ["damaged-file"]


def test_a_damaged_member(shop):
    damage = "; dd if=/dev/zero of=archive bs=1 seek=40 count=200 conv=notrunc status=none\nexe"
    shop.build(HEALTHY + FREEZE.replace("\nexe", damage))
    assert [finding["cause"] for finding in said(shop.report("check", "dist/app"), "error")] == ["damaged-file"]
