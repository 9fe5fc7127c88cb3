"""conda packages go into a prefix, and Debian packages over the system."""

import json

import pytest
from packages.packing import conda, deb, findings, notes, raised, verdicts

IN_PREFIX = """
so p/lib/libb.so.1.0 "$B" -Wl,-soname,libb.so.1
so p/lib/liba.so "$A" p/lib/libb.so.1.0 $(runpath "$HERE/.")
"""
NEEDS_LIBB = 'so libb.so.1 "$B"; exe d/usr/bin/demo "$A $MAIN" ./libb.so.1'


@pytest.mark.parametrize("ending", [".conda", ".tar.bz2"])
def test_a_conda_package_keeps_its_symlinks(shop, ending):
    shop.build(IN_PREFIX)
    path = conda(shop, ending, {"lib": shop.folder / "p/lib", "lib/libb.so.1": ("symlink", "libb.so.1.0")})
    assert verdicts(shop.report("check", path)) == {f"{path}/lib/liba.so": "loads", f"{path}/lib/libb.so.1.0": "loads"}
    assert raised(shop.report("check", conda(shop, ending, {"lib": shop.folder / "p/lib"}))) == ["search-path"]


def test_an_absent_conda_dependency_is_an_assumption(shop):
    shop.build(IN_PREFIX)
    members = {"lib/liba.so": shop.folder / "p/lib/liba.so"}
    report = shop.report("check", conda(shop, ".conda", members, depends=["libb >=1"]))
    assert raised(report) == []
    assert "libb.so.1" in notes(report)
    assert raised(shop.report("check", conda(shop, ".conda", members))) == ["not-installed"]


def test_no_sibling_brings_in_this_machines_copy_of_a_required_runtime(shop):
    shop.build("""so libstdc++.so.6 "$B int _ZSt9terminatev(void) {}" \
      $(versions 'GLIBCXX_3.4 { _ZSt9terminatev; }; CXXABI_1.3.99 { b; };')
    so p/lib/liba.so "$A int _ZSt9terminatev(void); int c(void) { return _ZSt9terminatev(); }" ./libstdc++.so.6
    so p/lib/libtop.so "$EMPTY" p/lib/liba.so $(runpath $HERE)""")
    members = {"lib": shop.folder / "p/lib"}
    assert raised(shop.report("check", conda(shop, ".conda", members, depends=["libstdcxx >=99"]))) == []
    assert set(raised(shop.report("check", conda(shop, ".conda", members)))) == {"runtime-too-old"}


def test_the_build_prefix_in_a_run_path_is_replaced(shop):
    shop.build('so p/lib/libb.so "$B"; exe p/bin/demo "$A $MAIN" p/lib/libb.so $(rpath /build/placehold/lib)')
    paths = {"paths": [{"_path": "bin/demo", "file_mode": "binary", "prefix_placeholder": "/build/placehold"}]}
    path = conda(shop, ".conda", {".": shop.folder / "p"}, info={"info/paths.json": json.dumps(paths).encode()})
    assert raised(shop.report("check", path)) == []


@pytest.mark.parametrize("compression", ["gzip", "xz", "zstd", "none"])
def test_a_deb_is_laid_over_the_system(shop, compression):
    shop.build('so d/lib/x86_64-linux-gnu/libb.so.1 "$B"; exe d/usr/bin/demo "$A $MAIN" d/lib/*/libb.so.1')
    report = shop.report("check", deb(shop, compression=compression))
    assert verdicts(report) == {"demo.deb/lib/x86_64-linux-gnu/libb.so.1": "loads", "demo.deb/usr/bin/demo": "loads"}


def test_only_the_ldconfig_trigger_brings_a_new_folder_into_the_cache(shop):
    shop.build("""
    so d/opt/demo/libb.so.1.0 "$B" -Wl,-soname,libb.so.1
    exe d/usr/bin/demo "$A $MAIN" d/opt/demo/libb.so.1.0 -lz
    write d/etc/ld.so.conf.d/demo.conf /opt/demo
    """)
    assert verdicts(shop.report("check", deb(shop)))["demo.deb/usr/bin/demo"] == "fails"
    shop.build("write d/DEBIAN/triggers 'activate-noawait ldconfig'")
    assert raised(shop.report("check", deb(shop))) == []


@pytest.mark.parametrize(
    "fields",
    ["Depends: libc6,\n libb1 (>= 1.2)", "Depends: libb1t64:any | libother", "Depends: b-runtime", "Recommends: libb1"],
)
def test_what_an_absent_dependency_would_supply_is_an_assumption(shop, fields):
    shop.build(NEEDS_LIBB)
    report = shop.report("check", deb(shop, fields))
    assert raised(report) == []
    assert verdicts(report) == {"demo.deb/usr/bin/demo": "loads"}
    assert "libb.so.1 is taken to come from" in notes(report)


@pytest.mark.parametrize(
    "fields", ["", "Depends: libc6", "Depends: libb2", "Depends: demo-data", "Depends: absent | awk"]
)
def test_an_undeclared_library_is_an_error(shop, fields):
    shop.build(NEEDS_LIBB)
    [finding] = findings(shop.report("check", deb(shop, fields)), "error")
    assert finding["cause"] == "not-installed"
    assert "Depends" in finding["fix"][0]


def test_a_dependency_that_is_named_after_one_library_does_not_excuse_another(shop):
    shop.build('so libextra.so.2 "int e(void) {}"; so libb.so.1 "$B"')
    shop.build('exe d/usr/bin/demo "int e(void); int f(void) { return e(); } $A $MAIN" ./libb.so.1 ./libextra.so.2')
    [finding] = findings(shop.report("check", deb(shop, "Depends: libb1")), "error", "warning")
    assert "libextra.so.2" in finding["message"]


def test_an_absent_dependency_hides_no_undefined_symbol(shop):
    shop.build("so d/usr/lib/liba.so.1 'void udev_unref(void*); void a(void) { udev_unref(0); }'")
    assert raised(shop.report("check", deb(shop, "Depends: libb1, something"))) == ["underlinked"]


def test_a_plugin_takes_its_symbols_from_an_absent_host(shop):
    shop.build("shared d/usr/lib/server/plugin.so 'int server_log(void); int a(void) { return server_log(); }'")
    assert raised(shop.report("check", deb(shop, "Depends: some-server"))) == []
    assert raised(shop.report("check", deb(shop, "Depends: libc6"))) != []


@pytest.mark.parametrize(
    ("folder", "symbol", "depends", "status"),
    [
        ("webd9/modules", "log_line", "webd9-core", 0),
        ("webd/2024", "log_line", "webdapi-2024", 0),
        ("demo", "webd_log", "webd", 0),
        ("demo", "widget_turn", "some-tool", 2),
        ("webd/modules", "widget_turn", "webd-addon", 2),
        ("demo", "udev_unref", "some-tool", 1),
        ("webd/modules", "udev_unref", "webd", 0),
        ("webd/9/lib", "log_line", "webd-9", 0),
    ],
)
def test_something_must_tie_a_plugin_to_an_absent_dependency(shop, folder, symbol, depends, status):
    shop.build(f"shared d/usr/lib/{folder}/plugin.so 'int {symbol}(void); int a(void) {{ return {symbol}(); }}'")
    assert shop.ldwhy(deb(shop, f"Depends: {depends}")).returncode == status


def test_a_program_of_the_package_is_not_the_host_of_every_plugin(shop):
    shop.build(NEEDS_LIBB + '; shared d/usr/lib/other/plugin.so "$A"')
    assert verdicts(shop.report("check", deb(shop, "Depends: libb1")))["demo.deb/usr/lib/other/plugin.so"] == "fails"


@pytest.mark.parametrize("wanted", ["1.10", "1.9-2", "1.9-2+b1", "1.9-2~bpo", "1:0.1", "1.9a", "1.09", "1.9-10"])
def test_a_dependency_that_is_too_old_counts_as_absent(shop, wanted):
    shop.build(f"""{NEEDS_LIBB}; so root/lib/libb.so.1 "$EMPTY"
    mkdir root/lib64; cp /lib64/ld-linux-x86-64.so.2 root/lib64; cp /lib/x86_64-linux-gnu/libc.so.6 root/lib
    write root/var/lib/dpkg/status 'Package: libb1\nStatus: install ok installed\nVersion: 1.9-2'
    write root/var/lib/dpkg/info/libb1.list /lib/libb.so.1""")
    is_too_old = shop.execute("dpkg", "--compare-versions", "1.9-2", "lt", wanted).returncode == 0
    report = shop.report("check", deb(shop, f"Depends: libb1 (>= {wanted})"), "--root", "root")
    assert (raised(report) == []) == is_too_old


def test_the_root_says_what_is_installed(shop):
    shop.build(
        NEEDS_LIBB
        + """
    mkdir -p root/lib64 root/lib; cp /lib64/ld-linux-x86-64.so.2 root/lib64; cp /lib/x86_64-linux-gnu/libc.so.6 root/lib
    write root/var/lib/dpkg/status 'Package: libb1\nStatus: install ok installed\nArchitecture: amd64'
    """
    )
    path = deb(shop, "Depends: libb1")
    assert raised(shop.report("check", path, "--root", "root")) == ["not-installed"]
    shop.build("cp libb.so.1 root/lib")
    assert raised(shop.report("check", path, "--root", "root")) == []


def test_a_plugin_takes_symbols_from_the_absent_libraries_of_its_host(shop):
    shop.build(NEEDS_LIBB + '; shared d/usr/lib/demo/plugin.so "$A"')
    assert raised(shop.report("check", deb(shop, "Depends: libb1"))) == []
