"""`ldwhy flags`: the real linker must accept what it prints."""

import re
import shlex

import pytest

PACKAGES = """
pc() { write "pré fix/lib/pkgconfig/$1.pc" "libdir=\\${pcfiledir}/..
Name: $1
Description: $1
Version: 1.10
Libs: -L\\${libdir} -l$1
${2:-}"; }
L='pré fix/lib'
"""
VARIABLES = {"PKG_CONFIG_PATH": "pré fix/lib/pkgconfig"}


def ask(shop, *arguments, env=VARIABLES):
    """The flags with their folders dropped, and the findings."""
    [target] = shop.report("flags", *arguments, env=env)["targets"]
    return [flag.rsplit("/")[-1] for flag in target["flags"] if not flag.startswith("-L")], target["findings"]


def needed_after_link(shop, *arguments):
    printed = shop.ldwhy("flags", *arguments, env=VARIABLES)
    assert printed.returncode == 0, printed.stderr
    done = shop.execute("gcc", "m.o", *shlex.split(printed.stdout), "-o", "out")
    assert done.returncode == 0, done.stderr
    return set(re.findall(r"NEEDED.*\[(.*)\]", shop.execute("readelf", "-d", "out").stdout)) - {"libc.so.6"}


def test_debians_hwloc(shop):
    shop.build("object m.o 'int hwloc_topology_init(void *); int main() { void *t; return hwloc_topology_init(&t); }'")
    assert needed_after_link(shop, "hwloc") == {"libm.so.6", "libudev.so.1"}
    assert shop.execute("./out").returncode == 0
    assert needed_after_link(shop, "--static", "hwloc") == {"libm.so.6", "libudev.so.1"}
    flags, [warning] = ask(shop, "--pic", "hwloc")
    assert (flags, warning["severity"], warning["cause"]) == (["-lhwloc"], "warning", "not-pic")


def test_dependencies_are_shared_unless_asked(shop):
    shop.build(
        PACKAGES
        + """object m.o "$MAIN"; archive "$L/liba.a" "$A"; so "$L/liba.so" "$A"; pc a 'Requires.private: b >= 1.9'
        Z='const char *zlibVersion(void); int b(void) { return !zlibVersion(); }'
        archive "$L/libb.a" "$Z"; so "$L/libb.so" "$Z" -lz; pc b 'Requires.private: zlib'"""
    )
    assert ask(shop, "a") == (["liba.a", "-lb"], [])
    assert needed_after_link(shop, "a") == {"libb.so"}
    assert ask(shop, "b", "a") == (["liba.a", "libb.a", "-lz"], [])
    assert ask(shop, "--static", "a")[0] == ["liba.a", "libb.a", "libz.a"]
    assert needed_after_link(shop, "--static", "a") == set()


def test_an_incomplete_file_is_named_and_completed(shop):
    shop.build(
        PACKAGES
        + """object m.o "$MAIN"; pc a 'Libs.private: -lm -lgone'
        archive "$L/liba.a" 'void *udev_unref(void *); int a(void) { return !udev_unref(0); }'"""
    )
    flags, [warning, note] = ask(shop, "a")
    assert flags == ["liba.a", "-lm", "-ludev"]
    assert warning["message"] == "a.pc is incomplete: liba.a also needs -ludev"
    assert warning["locations"] == [{"file": "pré fix/lib/pkgconfig/a.pc", "line": 6}]
    assert (note["severity"], "-lgone" in note["message"]) == ("note", True)
    assert needed_after_link(shop, "a") == {"libudev.so.1"}
    assert shop.ldwhy("flags", "a", "--fail-on", "warning", env=VARIABLES).returncode == 1


def test_packages_in_a_cycle_are_grouped(shop):
    shop.build(
        PACKAGES
        + """object m.o "$MAIN"; object a.o "$A"; object c.o 'int c(void) { return 0; }'
        archive "$L/libb.a" 'int c(void); int b(void) { return c(); }'; ar rcs "$L/liba.a" a.o c.o
        pc a 'Requires.private: b'; pc b 'Requires.private: a'"""
    )
    assert ask(shop, "a")[0] == ["-Wl,--start-group", "liba.a", "libb.a", "-Wl,--end-group"]
    assert needed_after_link(shop, "a") == set()


def test_variables_that_double_each_other_are_refused(shop):
    doubling = "".join(f"v{n + 1}=${{v{n}}}${{v{n}}}\n" for n in range(60))
    (shop.folder / "a.pc").write_text(f"v0=x\n{doubling}Name: a\nLibs: ${{v60}}\n")
    done = shop.ldwhy("flags", "./a.pc")
    assert done.returncode == 2
    assert "a.pc: line 25" in done.stderr
    assert "16 MiB" in done.stderr


def test_a_symbol_that_nothing_defines_is_an_error(shop):
    shop.build(PACKAGES + """archive "$L/liba.a" 'int gone_open(void); int a(void) { return gone_open(); }'; pc a""")
    done = shop.ldwhy("flags", "a", env=VARIABLES)
    assert (done.returncode, "gone_open" in done.stderr, done.stdout.endswith("liba.a\n")) == (1, True, True)


def test_a_package_without_an_archive_stays_shared(shop):
    flags, [warning] = ask(shop, "libudev")
    assert (flags, warning["severity"]) == (["-ludev"], "warning")


def test_pkg_configs_variables(shop):
    shop.build("""archive root/opt/lib/libb.a "$B"; archive tree/libb.a "$B"
        write root/pc/b.pc $'Name: b\\nVersion: 1\\nLibs: -L/opt/lib -lb'
        write root/pc/b-uninstalled.pc $'Name: b\\nVersion: 2\\nLibs: -L${pc_top_builddir} -lb'""")
    variables = {"PKG_CONFIG_LIBDIR": "root/pc", "PKG_CONFIG_TOP_BUILD_DIR": "tree"}
    assert shop.ldwhy("flags", "b", env=variables).stdout == f"{shop.folder}/tree/libb.a\n"
    variables |= {"PKG_CONFIG_DISABLE_UNINSTALLED": "1", "PKG_CONFIG_SYSROOT_DIR": f"{shop.folder}/root"}
    assert shop.ldwhy("flags", "b", env=variables).stdout == f"{shop.folder}/root/opt/lib/libb.a\n"
    assert shop.ldwhy("flags", "zlib", env=variables).returncode == 2


@pytest.mark.parametrize(
    ("package", "words"), [("absent", "no absent.pc"), ("zlib > 99", "is version"), ("./x.pc", "No such file")]
)
def test_what_is_not_there_is_refused(shop, package, words):
    done = shop.ldwhy("flags", package)
    assert (done.returncode, done.stdout, words in done.stderr) == (2, "", True)


@pytest.mark.parametrize(("libraries", "status"), [("", 1), ("Libs.private: -latomic", 0)])
def test_a_call_that_shows_only_once_lto_code_is_compiled(shop, libraries, status):
    source = "__int128 wave(_Atomic __int128 *x) { return *x; }"
    shop.build(PACKAGES + f"""archive "$L/libwave.a" '{source}' -flto -O2; pc wave '{libraries}'""")
    done = shop.ldwhy("flags", "wave", env=VARIABLES)
    assert (done.returncode, "undefined reference" in done.stderr) == (status, bool(status)), done.stderr


def test_a_package_with_no_library_stands_for_those_that_it_requires(shop):
    shop.build(
        PACKAGES
        + """object m.o "$MAIN"; archive "$L/liba.a" "$A"; so "$L/liba.so" "$A"; pc a 'Requires.private: b'
        archive "$L/libb.a" "$B"; so "$L/libb.so" "$B"; pc b; so "$L/libonly.so" "$B"; pc only
        meta() { write "$L/pkgconfig/$1.pc" "$(printf 'Name: x\\nDescription: x\\nVersion: 1\\n%b' "$2")"; }
        meta inner 'Requires: a\\nLibs: -lm'; meta outer 'Requires: inner'; meta hollow 'Requires: only'"""
    )
    assert ask(shop, "outer") == (["-lm", "liba.a", "-lb"], [])
    flags, [warning] = ask(shop, "hollow")
    assert (flags, warning["severity"]) == (["-lonly"], "warning")


def test_a_library_with_a_release_in_its_name_needs_no_development_package(shop):
    shop.build(
        PACKAGES
        + """archive "$L/liba.a" "$A"; so "$L/libb-2.5.so.0" "$B"; so "$L/libb-1.0-extra.so.0" ""
        pc a 'Libs.private: -lb'"""
    )
    flags, [warning] = ask(shop, "a")
    assert (flags, warning["cause"]) == (["liba.a", "libb-2.5.so.0"], "not-installed")
