"""Packages that are named together, what they declare, and the audit of that."""

import pytest
from packages.packing import EXT, PYTHON, conda, findings, notes, raised, tar, verdicts, wheel

LIBRARY = "usr/lib/x86_64-linux-gnu/libb.so.1"
BUILD = 'so libb.so.1 "$B"; so old/libb.so.1 "$EMPTY"; exe app "$A $MAIN" ./libb.so.1'


def deb(shop, name, members, fields="", version="1", architecture="amd64", postinst=""):
    """Each member is a file of the shop, or as `tar` takes it."""
    control = f"Package: {name}\nVersion: {version}\nArchitecture: {architecture}\n{fields}\n"
    parts = {
        "debian-binary": b"2.0\n",
        "control.tar": tar({"control": control.encode(), "postinst": postinst.encode()}),
        "data.tar": tar({path: shop.folder / it if isinstance(it, str) else it for path, it in members.items()}),
    }
    entries = (f"{part:<48}{len(body):<10}`\n".encode() + body for part, body in parts.items())
    path = f"{name}_{version}_{architecture}.deb"
    (shop.folder / path).write_bytes(b"!<arch>\n" + b"".join(entries))
    return path


@pytest.fixture
def built(shop):
    shop.build(BUILD)
    return shop


def app(shop, fields, **options):
    return deb(shop, "app", {"usr/bin/app": "app"}, fields, **options)


def test_a_named_dependency_is_loaded_and_no_longer_trusted(built):
    user, library = app(built, "Depends: b-abi-1"), deb(built, "libb1", {LIBRARY: "libb.so.1"}, "Provides: b-abi-1")
    report = built.report("check", user, library)
    assert verdicts(report) == {f"{user}/usr/bin/app": "loads", f"{library}/{LIBRARY}": "loads"}
    assert "taken to come" not in notes(report)
    assert "libb.so.1" in built.ldwhy("needs", user).stdout
    assert "libb.so.1" not in built.ldwhy("needs", user, library).stdout

    deb(built, "libb1", {LIBRARY: "old/libb.so.1"}, "Provides: b-abi-1")
    built.build("mkdir pool; cp *.deb pool")
    assert verdicts(built.report("check", "pool"))[f"pool/{user}/usr/bin/app"] != "loads"
    assert built.ldwhy(f"{user}/usr/bin/app", library).returncode == 1


@pytest.mark.parametrize(("bound", "status"), [(">= 2", 0), ("<< 2", 1), ("= 1", 1), (">> 0", 0)])
def test_of_two_versions_a_package_gets_the_one_that_it_allows(built, bound, status):
    old = deb(built, "libb1", {LIBRARY: "old/libb.so.1"})
    new = deb(built, "libb1", {LIBRARY: "libb.so.1"}, version="2")
    report = built.report("check", app(built, f"Depends: libb1 ({bound})"), old, new)
    assert len(verdicts(report)) == 3
    assert bool(raised(report)) == bool(status)


@pytest.mark.parametrize(("fields", "architecture"), [("Conflicts: app", "amd64"), ("", "arm64")])
def test_what_cannot_be_installed_together_supplies_nothing(built, fields, architecture):
    other = deb(built, "libb1", {LIBRARY: "libb.so.1"}, fields, architecture=architecture)
    assert verdicts(built.report("check", other, app(built, "")))["app_1_amd64.deb/usr/bin/app"] == "fails"


def test_no_file_is_hidden_by_another_packages(built):
    broken, sound = app(built, ""), deb(built, "other", {"usr/bin/app": "/bin/true"})
    report = built.report("check", broken, sound)
    assert verdicts(report) == {f"{broken}/usr/bin/app": "fails", f"{sound}/usr/bin/app": "loads"}


def test_a_stranger_does_not_choose_the_machine_of_a_package_for_all(shop):
    foreign = deb(shop, "data", {"usr/share/a": b""}, architecture="arm64")
    assert shop.ldwhy(foreign, deb(shop, "tool", {"usr/bin/tool": "/bin/true"}, architecture="all")).returncode == 0


def test_a_damaged_package_spoils_no_other(built):
    (built.folder / "cut.deb").write_bytes(b"!<arch>\n")
    report = built.report("check", "cut.deb", app(built, ""), deb(built, "libb1", {LIBRARY: "libb.so.1"}))
    assert raised(report) == ["damaged-file"]


@pytest.mark.parametrize(("prefix", "status"), [("", 0), ("# ", 1)])
def test_alternatives_make_their_links(built, prefix, status):
    def offering(name, file, priority):
        script = f"""lib=/usr/lib/x86_64-linux-gnu
        {prefix}update-alternatives --quiet --install ${{lib}}/libb.so.1 libb \\
            "$lib/{name}/libb.so.1" {priority}"""
        return deb(built, name, {f"usr/lib/x86_64-linux-gnu/{name}/libb.so.1": file}, postinst=script)

    named = [offering("slow", "old/libb.so.1", 10), offering("fast", "libb.so.1", 100), app(built, "Depends: fast")]
    assert built.ldwhy(*named).returncode == status


def test_what_a_named_dependency_lacks_is_excused_by_its_own_declaration(built):
    built.build('so liba.so.1 "$A" ./libb.so.1; exe user "int a(void); $MAIN" ./liba.so.1 -Wl,-rpath-link,.')
    user = deb(built, "user", {"usr/bin/user": "user"}, "Depends: liba1")
    assert built.ldwhy(user, deb(built, "liba1", {"usr/lib/liba.so.1": "liba.so.1"}, "Depends: libb1")).returncode == 0
    assert built.ldwhy(user, deb(built, "liba1", {"usr/lib/liba.so.1": "liba.so.1"})).returncode == 1


def test_a_plugin_is_blamed_once_its_host_is_there(shop):
    shop.build("""shared mod.so 'int gzopen(void), webd_log(void); int f(void) { return gzopen() + webd_log(); }'
    exe webd 'int webd_log(void) { return 0; } int main(void) {}' -rdynamic""")
    plugin = deb(shop, "webd-mod", {"usr/lib/webd/mod.so": "mod.so"}, "Depends: webd")
    assert "taken to come from webd" in notes(shop.report("check", plugin))
    assert raised(shop.report("check", plugin, deb(shop, "webd", {"usr/sbin/webd": "webd"}))) == ["underlinked"]


@pytest.mark.parametrize(
    ("fields", "severity"),
    [("Suggests: libb1", "warning"), ("Recommends: vendor-kit", "warning"), ("Suggests: app-doc, libb2", "error")],
)
def test_a_library_that_a_suggestion_may_hold_is_a_warning(built, fields, severity):
    report = built.report("check", app(built, fields))
    assert [finding["severity"] for finding in findings(report, "error", "warning")] == [severity]
    assert list(verdicts(report).values()) == ["fails"]


@pytest.mark.parametrize(
    ("declared", "of_library", "is_quiet"),
    [
        ("Depends: libc6", "", False),
        ("Depends: b-files", "", True),
        ("Depends: middle", "", True),
        ("Recommends: b-files", "", True),
        ("Depends: virtual", "Provides: virtual", True),
        ("Depends: some-absent-tool", "", True),
        ("Depends: libc6", "Essential: yes", True),
    ],
)
def test_the_audit_names_the_package_that_is_not_declared(built, declared, of_library, is_quiet):
    library = deb(built, "b-files", {LIBRARY: "libb.so.1"}, of_library)
    named = [app(built, declared), library, deb(built, "middle", {}, "Depends: b-files")]
    found = findings(built.report("check", "--audit", *named), "warning", "error")
    assert [(finding["cause"], finding["fix"][0]) for finding in found] == (
        [] if is_quiet else [("undeclared-dependency", "add b-files to Depends")]
    )


def test_a_wheel_gets_the_build_of_its_requirement_that_suits_it(shop):
    shop.build(f"""so good/core/libcore.so.1 "$B"; so bad/core/libcore.so.1 "$EMPTY"
    shared w/demo/m{EXT} "$A int PyInit_m(void) {{}}" good/core/libcore.so.1 '-Wl,-rpath,$ORIGIN/../core'""")
    user = wheel(shop, requires=["core"])
    other_python = wheel(shop, "bad", name="core").replace(PYTHON, "cp37").replace("1.0", "2.0")
    shop.build(f"mv core-1.0-*.whl {other_python}")
    report = shop.report("check", user, other_python, wheel(shop, "good", name="core"))
    assert raised(report) == []
    assert "is judged with what it requires" in notes(report)
    assert shop.ldwhy(user, wheel(shop, "bad", name="core")).returncode == 1
    # It would lack a requirement of its own, so it stays on trust.
    assert shop.ldwhy(user, wheel(shop, "bad", name="core", requires=["absent"])).returncode == 0


@pytest.mark.parametrize(("library", "status"), [("libb.so.1", 0), ("old/libb.so.1", 1)])
def test_a_conda_package_gets_its_dependency(built, library, status):
    built.build("""exe user "$A $MAIN" ./libb.so.1 '-Wl,-rpath,$ORIGIN/../lib'""")
    needed = conda(built, ".tar.bz2", {"lib/libb.so.1": built.folder / library}, name="b-files", subdir="linux-64")
    built.build(f"mv {needed} b-files-1.0-0.tar.bz2")
    user = conda(built, ".conda", {"bin/user": built.folder / "user"}, ["b-files >=1"], subdir="linux-64")
    assert built.ldwhy(user, "b-files-1.0-0.tar.bz2").returncode == status


def test_no_dependency_is_advised_for_the_other_c_library(shop):
    shop.build("so liba.so.1 '#include <stdio.h>\nint a(void) { return puts(\"\"); }'", cc="musl-gcc")
    shop.build("""mkdir -p root/lib root/lib64; cp /lib64/ld-linux-x86-64.so.2 root/lib64
        cp /lib/x86_64-linux-gnu/libc.so.6 root/lib""")
    output = shop.ldwhy("--root", "root", deb(shop, "a", {"usr/lib/liba.so.1": "liba.so.1"})).stdout
    assert "error[wrong-libc]" in output
    assert "Depends" not in output


@pytest.mark.parametrize(("folder", "causes"), [("/usr/lib/app", []), ("/usr/lib/app:/build/lib", ["baked-path"])])
def test_a_run_path_may_name_a_folder_that_the_package_installs(built, folder, causes):
    built.build(f'exe app "$A $MAIN" ./libb.so.1 -Wl,-rpath,{folder}')
    package = deb(built, "app", {"usr/bin/app": "app", "usr/lib/app/libb.so.1": "libb.so.1"})
    assert raised(built.report("check", "--audit", package)) == causes


def test_guiles_bytecode_is_passed_over(built):
    code = bytearray((built.folder / "app").read_bytes())
    code[7], code[18:20] = 0xFF, b"\0\0"  # Standalone, and for no machine.
    package = deb(built, "b", {LIBRARY: "libb.so.1", "usr/lib/guile/boot.go": bytes(code)})
    assert verdicts(built.report("check", package)) == {f"{package}/{LIBRARY}": "loads"}
