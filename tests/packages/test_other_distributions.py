"""The packages and databases of rpm, apk and pacman."""

import gzip

import pytest
from packages import rpm_databases
from packages.packing import findings, notes, raised, tar, verdicts, zstd

BUILD = 'so libb.so.1 "$B"; so old/libb.so.1 "$EMPTY"; exe app "$A $MAIN" ./libb.so.1'
ROOT = """mkdir -p root/lib64 root/lib root/usr/bin; cp /lib64/ld-linux-x86-64.so.2 root/lib64
cp /lib/x86_64-linux-gnu/libc.so.6 libb.so.1 root/lib; cp app root/usr/bin"""


def rpm(shop, name, members, lines="", payload="w1.gzdio", links=""):
    """rpmbuild works out what it requires and provides, unless `lines` turn that off."""
    copies = "".join(f"install -D {shop.folder / file} %{{buildroot}}/{path}\n" for path, file in members.items())
    (shop.folder / "a.spec").write_text(
        f"Name: {name}\nVersion: 1\nRelease: 1\nSummary: a\nLicense: MIT\n{lines}\n%description\n"
        f"%install\n{copies}cd %{{buildroot}}\n{links}\n%files\n/*\n"
    )
    macros = [
        f"_topdir {shop.scratch}",
        "__os_install_post %{nil}",
        f"_binary_payload {payload}",
        "_build_id_links none",
    ]
    done = shop.execute("rpmbuild", "-bb", *(f"-D{macro}" for macro in macros), "a.spec")
    assert done.returncode == 0, done.stderr
    next(shop.scratch.glob(f"RPMS/*/{name}-1-1.*")).rename(shop.folder / f"{name}.rpm")
    return f"{name}.rpm"


def with_pkginfo(shop, name, members, lines):
    info = f"pkgname = {name}\npkgver = 1-r0\narch = x86_64\n{lines}\n".encode()
    return {".PKGINFO": info}, {path: shop.folder / file for path, file in members.items()}


def apk(shop, name, members, lines=""):
    control, data = with_pkginfo(shop, name, members, lines)
    # Only the last piece has the blocks that end a tar.
    pieces = [tar({".SIGN.RSA.key": b"x"})[:1024], tar(control)[:1024], tar(data)]
    (shop.folder / f"{name}.apk").write_bytes(b"".join(map(gzip.compress, pieces)))
    return f"{name}.apk"


def arch(shop, name, members, lines=""):
    control, data = with_pkginfo(shop, name, members, lines)
    (shop.folder / f"{name}.pkg.tar.zst").write_bytes(zstd(tar(control | data)))
    return f"{name}.pkg.tar.zst"


@pytest.mark.parametrize("payload", ["w1.gzdio", "w1.xzdio", "w1.zstdio"])
def test_an_rpm_is_read_with_its_links(shop, payload):
    shop.build(BUILD)
    links = "ln usr/bin/app usr/bin/twin; ln -s libb.so.1.0 usr/lib64/libb.so.1"
    path = rpm(shop, "app", {"usr/bin/app": "app", "usr/lib64/libb.so.1.0": "libb.so.1"}, "", payload, links)
    report = shop.report("check", path)
    assert verdicts(report) == {"app.rpm/usr/bin/app": "loads", "app.rpm/usr/lib64/libb.so.1.0": "loads"}
    assert "taken to come" not in notes(report)
    whole = (shop.folder / path).read_bytes()
    for length in (0, 100, len(whole) // 2, len(whole) - 200):
        (shop.folder / path).write_bytes(whole[:length])
        assert raised(shop.report("check", path)) == ["damaged-file"]


@pytest.mark.parametrize(
    ("pack", "compiler", "folder", "undeclared", "requires", "provides"),
    [
        (rpm, "gcc", "usr/lib64", "AutoReq: no", "", ""),
        (apk, "musl-gcc", "usr/lib", "", "depend = so:libb.so.1", "provides = so:libb.so.1=1.0"),
        (arch, "gcc", "usr/lib", "", "depend = glibc\ndepend = libb.so=1-64", "provides = libb.so=1-64"),
    ],
)
def test_a_required_library_is_trusted_until_it_is_named(shop, pack, compiler, folder, undeclared, requires, provides):
    shop.build(BUILD, cc=compiler)
    user = pack(shop, "app", {"usr/bin/app": "app"}, requires)
    assert "libb.so.1 is taken to come from" in notes(shop.report("check", user))
    assert shop.ldwhy(user, pack(shop, "b", {f"{folder}/libb.so.1": "old/libb.so.1"}, provides)).returncode == 1
    library = pack(shop, "b", {f"{folder}/libb.so.1": "libb.so.1"}, provides)
    assert raised(shop.report("check", "--audit", user, library)) == []

    user = pack(shop, "app", {"usr/bin/app": "app"}, undeclared)
    assert raised(shop.report("check", "--audit", user, library)) == ["undeclared-dependency"]
    done = shop.ldwhy(user)
    assert done.returncode == 1
    assert "apt" not in done.stdout
    assert "dpkg" not in done.stdout


@pytest.mark.parametrize("pack", [apk, arch])
def test_a_tar_that_is_cut_short_is_damaged(shop, pack):
    path = shop.folder / pack(shop, "app", {"usr/bin/app": "/bin/ls"})
    path.write_bytes(path.read_bytes()[:-5000])
    assert raised(shop.report("check", path.name)) == ["damaged-file"]


def test_an_android_package_is_not_called_damaged(shop):
    shop.build('so lib/x86_64/liba.so "$B"; $PYTHON -m zipfile -c app.apk lib')
    assert "damaged" not in shop.ldwhy("app.apk").stdout


def reinstalling(shop):
    """The owner of the program in the root, and the command for the library that it has lost."""
    [finding] = findings(shop.report("check", "--root", "root", "root/usr/bin/app"), "error")
    return finding["package"], finding["remedies"][0]["command"]


def test_each_form_of_rpms_database_names_owners_and_what_is_installed(shop):
    shop.build(f"{BUILD}; {ROOT}; rm root/lib/libb.so.1")
    installed = rpm(shop, "tool", {"usr/bin/app": "app", "lib/libb.so.1": "libb.so.1"}, "Epoch: 2")
    user = rpm(shop, "user", {"usr/bin/user": "app"})
    assert shop.ldwhy("--root", "root", user).returncode == 0
    headers = [rpm_databases.header_of((shop.folder / installed).read_bytes())] * 3
    logged, log = rpm_databases.sqlite(headers, in_log=True)
    shop.build(f"rpm --dbpath $PWD/real --justdb --nodeps -i {installed}")
    forms = [
        ("ID=fedora", {"rpmdb.sqlite": (shop.folder / "real/rpmdb.sqlite").read_bytes()}, "dnf reinstall"),
        ("", {"rpmdb.sqlite": logged, "rpmdb.sqlite-wal": log}, "dnf reinstall"),
        ("ID=amzn\nVERSION_ID=2", {"Packages": rpm_databases.berkeley(headers)}, "yum reinstall"),
        ("ID=rhel\nVERSION_ID=8.9", {"Packages": rpm_databases.berkeley(headers, ">")}, "dnf reinstall"),
        ("ID=new\nID_LIKE=suse", {"Packages.db": rpm_databases.ndb(headers)}, "zypper install --force"),
    ]
    for release, files, command in forms:
        shop.build(f"rm -rf root/var; mkdir -p root/var/lib/rpm; write root/etc/os-release '{release}'")
        for name, content in files.items():
            (shop.folder / "root/var/lib/rpm" / name).write_bytes(content)
        assert reinstalling(shop) == ({"name": "tool", "version": "2:1-1"}, f"{command} tool")
        assert shop.ldwhy("--root", "root", user).returncode == 1
    shop.build("truncate -s 5000 root/var/lib/rpm/Packages.db")
    assert "Packages.db: cannot be read" in shop.ldwhy("--root", "root", user).stderr


@pytest.mark.parametrize(
    ("records", "pack", "command"),
    [
        (
            "write root/lib/apk/db/installed $'P:tool\\nV:1-r0\\nF:lib\\nR:libb.so.1\\nF:usr/bin\\nR:app\\n'",
            apk,
            "apk fix --reinstall tool",
        ),
        (
            """write root/var/lib/pacman/local/tool-1-r0/desc $'%NAME%\\ntool\\n\\n%VERSION%\\n1-r0'
            write root/var/lib/pacman/local/tool-1-r0/files $'%FILES%\\nlib/\\nlib/libb.so.1\\nusr/bin/app'""",
            arch,
            "pacman -S tool",
        ),
    ],
)
def test_the_databases_of_apk_and_pacman(shop, records, pack, command):
    shop.build(f"{BUILD}; {ROOT}; {records}")
    # The installed release goes first, with its library.
    upgrade = pack(shop, "tool", {"usr/bin/app": "app"})
    [finding] = findings(shop.report("check", "--root", "root", upgrade), "error")
    assert "package" not in finding
    assert shop.ldwhy("--root", "root", pack(shop, "user", {"usr/bin/user": "app"}, "depend = tool")).returncode == 0
    shop.build("rm root/lib/libb.so.1")
    assert reinstalling(shop) == ({"name": "tool", "version": "1-r0"}, command)
    assert shop.ldwhy("--root", "root", pack(shop, "user", {"usr/bin/user": "app"}, "depend = tool")).returncode == 1
    newer = pack(shop, "user", {"usr/bin/user": "app"}, "depend = tool>=1.1")
    assert "tool is older here" in notes(shop.report("check", "--root", "root", newer))
    shop.build(": >root/usr/bin/app")
    assert "(package tool 1-r0)" in shop.ldwhy("--root", "root", "root/usr/bin/app").stdout


@pytest.mark.parametrize(
    ("pack", "compiler", "folder", "requires"),
    [(rpm, "gcc", "usr/lib64", "Requires: b"), (apk, "musl-gcc", "usr/lib", "depend = b\ndepend = so:libb.so.1")],
)
def test_a_capability_is_not_trusted_once_the_required_package_has_moved_on(shop, pack, compiler, folder, requires):
    shop.build(f'{BUILD}; so libb.so.2 "$B"', cc=compiler)
    user = pack(shop, "app", {"usr/bin/app": "app"}, requires)
    [finding] = findings(shop.report("check", user, pack(shop, "b", {f"{folder}/libb.so.2": "libb.so.2"})), "error")
    assert finding["cause"] == "other-variant"
    assert "rebuild" in finding["fix"][0]


def test_a_library_that_the_stand_in_lacks_is_named_for_its_symbols(shop):
    shop.build("so liba.so.1 'int zlibVersion(void); int a(void) { return zlibVersion(); }' -Wl,-z,now", cc="musl-gcc")
    [finding] = findings(shop.report("check", apk(shop, "a", {"usr/lib/liba.so.1": "liba.so.1"})), "error")
    assert finding["cause"] == "underlinked"
    assert "-lz" in finding["fix"][0]
