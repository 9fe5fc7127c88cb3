"""Wheels are judged as pip would install them."""

import shlex
import zipfile

from packages.packing import EXT, findings, notes, raised, verdicts, wheel

BUNDLED = """
so w/demo.libs/libb.so.1 "$B"
extension w/demo/_a$EXT _a "$A" w/demo.libs/libb.so.1 $(runpath "$HERE/../demo.libs")
"""
NEEDS_OTHER = """
so o/other/libb.so.1 "$B"
extension w/demo/_a$EXT _a "$A" o/other/libb.so.1 $(runpath "$HERE/../other")
"""


def test_each_library_is_a_target_under_the_name_of_the_wheel(shop):
    shop.build(BUNDLED)
    path = wheel(shop)
    report = shop.report("check", path)
    assert verdicts(report) == {f"{path}/demo.libs/libb.so.1": "loads", f"{path}/demo/_a{EXT}": "loads"}
    assert raised(report) == []


def test_a_large_script_that_carries_code_is_not_passed_as_text(shop):
    shop.build(BUNDLED)
    script = b"#!/bin/sh\n" + b"# a long licence\n" * 500 + (shop.folder / "w/demo.libs/libb.so.1").read_bytes()
    done = shop.ldwhy(wheel(shop, extra={"demo/setup.sh": script.ljust(65 << 20, b"\0")}))
    assert done.returncode == 2 and "setup.sh" in done.stderr


def test_an_undefined_symbol_is_found_and_the_command_that_digs_deeper_works(shop):
    shop.build("""extension w/demo/_a$EXT _a 'void udev_unref(void*); void a(void) { udev_unref(0); }'""")
    path = wheel(shop)
    [finding] = findings(shop.report("check", path), "error")
    assert finding["cause"] == "underlinked"
    assert [symbol["name"] for symbol in finding["symbols"]] == ["udev_unref"]
    [command] = [fix[fix.index("ldwhy ") :] for fix in finding["fix"] if "ldwhy " in fix]
    assert "patchelf" not in str(finding["fix"])
    assert raised(shop.report(*shlex.split(command)[1:])) == ["underlinked"]


def test_a_bundled_library_out_of_reach_is_a_search_path_fault(shop):
    shop.build(BUNDLED.replace("../demo.libs", "libs"))
    assert raised(shop.report("check", wheel(shop, requires=["other"]))) == ["search-path"]


def test_data_folders_go_where_pip_puts_them(shop):
    shop.build("""
    so w/demo-1.0.data/data/lib/libb.so.1 "$B"
    extension w/demo-1.0.data/platlib/demo/_a$EXT _a "$A" w/demo-1.0.data/data/lib/libb.so.1 $(runpath "$HERE/../../..")
    exe w/demo-1.0.data/scripts/tool "$A $MAIN" w/demo-1.0.data/data/lib/libb.so.1 $(runpath "$HERE/../lib")
    chmod -x w/demo-1.0.data/scripts/tool
    """)
    path = wheel(shop)
    report = shop.report("check", path)
    assert raised(report) == []
    assert sorted(verdicts(report)) == [
        f"{path}/demo-1.0.data/data/lib/libb.so.1",
        f"{path}/demo-1.0.data/scripts/tool",
        f"{path}/demo/_a{EXT}",
    ]


def test_an_absent_declared_requirement_is_an_assumption(shop):
    shop.build(NEEDS_OTHER)
    report = shop.report("check", wheel(shop, requires=["other"]))
    assert raised(report) == []
    assert "libb.so.1" in notes(report)
    assert "not-installed" in raised(shop.report("check", wheel(shop)))


def test_with_python_a_requirement_that_is_installed_is_judged(shop):
    shop.build(NEEDS_OTHER + 'venv; cp -r o/other $SITE; installed other 1 "" other/libb.so.1')
    path = wheel(shop, requires=["other"])
    assert raised(shop.report("check", path, "--python", "venv/bin/python")) == []
    shop.build('so $SITE/other/libb.so.1 "$EMPTY"; installed other 1 "" other/libb.so.1')
    assert verdicts(shop.report("check", path, "--python", "venv/bin/python")) == {f"{path}/demo/_a{EXT}": "fails"}


def test_the_release_that_is_installed_already_fills_no_gap(shop):
    shop.build(BUNDLED + 'venv; mv w/demo.libs $SITE; installed Demo 0.9 "" demo.libs/libb.so.1')
    assert "not-installed" in raised(shop.report("check", wheel(shop), "--python", "venv/bin/python"))
    assert list(shop.folder.glob("venv/lib/*/site-packages/demo.libs/libb.so.1"))


def test_with_a_root_the_wheel_gets_only_what_is_there(shop):
    shop.build("""
    mkdir -p root/lib64 root/lib; cp /lib64/ld-linux-x86-64.so.2 root/lib64; cp /lib/x86_64-linux-gnu/libc.so.6 root/lib
    extension w/demo/_a$EXT _a 'int zlibVersion(void); int a(void) { return zlibVersion(); }' -lz
    """)
    path = wheel(shop)
    assert raised(shop.report("check", path)) == []
    assert raised(shop.report("check", path, "--root", "root")) == ["not-installed"]


def test_a_symlink_becomes_a_text_file_as_with_pip(shop):
    shop.build(BUNDLED + "mv w/demo.libs/libb.so.1 .")
    link = zipfile.ZipInfo("demo.libs/libb.so.1")
    link.create_system, link.external_attr = 3, 0o120777 << 16
    path = wheel(shop, extra={link: str(shop.folder / "libb.so.1")})
    report = shop.report("check", path)
    assert verdicts(report) == {f"{path}/demo.libs/libb.so.1": "fails", f"{path}/demo/_a{EXT}": "fails"}
    assert "pip installs as a text file" in notes(report)


def test_names_with_accents_and_spaces_survive_the_c_locale(shop):
    shop.build('so "w/démo/a b/libä.so" "$B"')
    path = wheel(shop)
    assert verdicts(shop.report("check", path)) == {f"{path}/démo/a b/libä.so": "loads"}


def test_a_folder_brings_the_wheels_at_any_depth(shop):
    shop.build('so w/demo/libb.so "$B"; mkdir -p dist/old')
    one, two, old = (wheel(shop, name=name) for name in ("one", "two", "old"))
    shop.build(f"mv {one} {two} dist; mv {old} dist/old")
    found = [f"dist/{path}/demo/libb.so" for path in (f"old/{old}", one, two)]
    assert list(verdicts(shop.report("check", "dist"))) == found


def test_tree_takes_a_member_and_offers_one_for_a_whole_wheel(shop):
    shop.build(BUNDLED)
    path = wheel(shop)
    assert f"{path}/demo.libs/libb.so.1" in shop.ldwhy("tree", f"{path}/demo/_a{EXT}").stdout
    whole = shop.ldwhy("tree", path)
    assert whole.returncode == 2
    assert f"such as {path}/demo" in whole.stderr
    assert shop.ldwhy("check", f"{path}/demo/absent.so").returncode == 2
