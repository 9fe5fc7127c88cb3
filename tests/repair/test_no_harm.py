"""Neither `fix` nor a printed command changes anything but the fault. The real loader is the judge."""

import json
import os
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from conftest import LDWHY
from repair.real_loader import commands, faults, follow_advice, observe, use_fix

either_way = pytest.mark.parametrize("repair", [use_fix, follow_advice])
as_root = pytest.mark.skipif(os.geteuid() != 0, reason="it takes another user")

# `app` ends with what v() returns, plus what f() does.
PARTS = """
v() { so "$1" "int v(void) { return $2; }" "${@:3}"; }
F='int f(void) { return 0; }'
USES_BOTH='int v(void), f(void); int main(void) { return f() + v(); }'
"""
LOST_LIBRARY = 'v lib/libv.so 2; so lib/libf.so "$F"; exe app "$USES_BOTH" -Llib -lv -lf'
OWN_GLIBC = """mkdir glibc; cp -L $(gcc -print-file-name=libc.so.6) glibc
    exe probe 'int main(void) {}'; LOADER=$(patchelf --print-interpreter probe); cp -L $LOADER glibc; rm probe
    OWN_LOADER=-Wl,--dynamic-linker=$PWD/glibc/${LOADER##*/}
"""


def build(shop, script):
    shop.build(PARTS + script)


def status(shop, program="./app", env=None):
    return shop.execute(program, env=env).returncode


def snapshot(shop):
    return {path: path.read_bytes() for path in shop.folder.rglob("*") if path.is_file()}


def assert_declined(shop, reason, *arguments):
    before = snapshot(shop)
    assert reason in " ".join(use_fix(shop, *arguments).stdout.split())
    assert snapshot(shop) == before
    assert commands(faults(shop, *arguments)) == []


@either_way
@pytest.mark.parametrize(
    "script",
    [
        'exe app "$USES_BOTH" -Llib -lv -Lold -lf $(runpath $HERE/lib)',
        'exe app "$USES_BOTH" -Llib -lv -Lold -lf $(rpath $HERE/lib)',
        # A RUNPATH would switch off the inherited RPATH, and an RPATH would come before it.
        """so lib/libmid.so 'int v(void), f(void); int a(void) { return f() + v(); }' -Llib -lv -Lold -lf
        exe app 'int a(void); int main(void) { return a(); }' -Llib -lmid $(rpath $HERE/lib)""",
        # The folder would be inherited, ahead of the RUNPATH that finds libv.so later.
        """so lib/libmid.so 'int v(void); int a(void) { return v(); }' -Llib -lv $(runpath $HERE)
        exe app 'int a(void), f(void); int main(void) { return f() + a(); }' -Llib -lmid -Lold -lf \
          $(rpath $HERE/lib)""",
    ],
    ids=["runpath", "rpath", "inherited", "deeper"],
)
def test_a_healthy_library_is_not_swapped(shop, repair, script):
    build(shop, f'v lib/libv.so 2; v old/libv.so 1; so old/libf.so "$F"\n{script}')
    repair(shop, "app")
    assert status(shop) == 2


@either_way
@pytest.mark.parametrize("flag", ["", "$(versions 'F1 { global: f; };')"], ids=["plain", "versioned"])
def test_a_folder_that_would_hide_a_system_library(shop, repair, flag):
    build(
        shop,
        f"""so old/libf.so "$F" {flag}; so old/libz.so.1 'char *zlibVersion(void) {{ return "0"; }}'
        exe app 'char *zlibVersion(void); int f(void); int main(void) {{ return f() + *zlibVersion() - 48; }}' \
          -lz old/libf.so""",
    )
    repair(shop, "app")
    assert status(shop) == 1


@either_way
def test_two_folders_for_one_file(shop, repair):
    build(shop, 'v one/libv.so 2; so two/libf.so "$F"; exe app "$USES_BOTH" one/libv.so two/libf.so')
    repair(shop, "app")
    assert status(shop) == 2


@either_way
def test_another_program_that_shares_the_library(shop, repair):
    build(
        shop,
        """v one/libv.so 1; v two/libv.so 2; so lib/libmid.so 'int v(void); int a(void) { return v(); }' one/libv.so
        USES_MID='int a(void); int main(void) { return a(); }'
        exe app "$USES_MID" lib/libmid.so $(runpath $HERE/lib:$HERE/one)
        exe bin/other "$USES_MID" lib/libmid.so $(rpath $HERE/../lib:$HERE/../two)""",
    )
    repair(shop, "app")
    assert status(shop, "bin/other") == 2
    assert "bin/other" in json.dumps(faults(shop, "app"))


@pytest.mark.parametrize("calls", range(1, 4))
def test_another_program_may_be_removed_meanwhile(shop, calls):
    if shop.execute("sh", "-c", "strace true").returncode:
        pytest.skip("strace cannot run here")
    build(
        shop,
        """v one/libv.so 1; so lib/libmid.so 'int v(void); int a(void) { return v(); }' one/libv.so
        exe app "$MAIN" lib/libmid.so $(runpath $HERE/lib)
        exe bin/other "$MAIN" lib/libmid.so $(runpath $HERE/../lib)""",
    )
    vanishing = ["-P", shop.folder / "bin/other", "-e", f"inject=openat:error=ENOENT:when={calls}+"]
    done = shop.execute("strace", "-o", "/dev/null", *vanishing, LDWHY, "--threads", "1", "app")
    assert (done.returncode, done.stderr) == (1, "")
    assert "search-path" in done.stdout


@either_way
def test_a_program_with_its_own_c_library_keeps_it(shop, repair):
    build(
        shop,
        OWN_GLIBC
        + """so more/libf.so "$F"; cp glibc/libc.so.6 more
        exe app 'int f(void); int main(void) { return f(); }' more/libf.so $OWN_LOADER $(runpath $PWD/glibc)""",
    )
    repair(shop, "app")
    assert (status(shop), observe(shop, "./app").files["libc.so.6"]) == (0, "glibc/libc.so.6")


def test_a_foreign_library_is_blamed_and_not_the_programs_own_c_library(shop):
    build(
        shop,
        OWN_GLIBC
        + """sed -i 's/GLIBC_2\\.25\\x00/GLIBC_2.0X\\x00/g' glibc/libc.so.6; so own/libf.so "$F"
        so usr/libf.so 'long getrandom(void *, long, int); int f(void) { return getrandom(0, 0, 0); }'
        exe app 'int f(void); int main(void) { return f(); }' own/libf.so $OWN_LOADER $(runpath $PWD/own:$PWD/glibc)""",
    )
    env = {"LD_LIBRARY_PATH": "usr"}
    assert (status(shop), status(shop, env=env)) == (0, 1)
    [finding] = faults(shop, "app", env=env)
    assert finding["fix"] == ["take usr out of LD_LIBRARY_PATH"]


def test_a_bundled_c_library_gets_its_own_loader(shop):
    build(shop, OWN_GLIBC + "exe app 'int main(void) {}' -Wl,--dynamic-linker=/gone/${LOADER##*/} $(rpath $HERE/glibc)")
    follow_advice(shop, "app")
    assert status(shop) == 0
    assert "/glibc/" in shop.execute("patchelf", "--print-interpreter", "app").stdout


def test_a_folder_that_other_libraries_need_stays_in_the_variable(shop):
    build(shop, f"""{LOST_LIBRARY} $(runpath $HERE/lib); v env/libv.so 7; so env/libf.so "$EMPTY" """)
    env = {"LD_LIBRARY_PATH": str(shop.folder / "env")}
    [finding] = faults(shop, "app", env=env)
    variable, value = finding["fix"][0].split(": ")[1].split("=")
    assert status(shop, env=env | {variable: value}) == 7


@pytest.mark.parametrize("captor", [False, True])
def test_a_preload_is_advised_only_if_it_takes_nothing_over(shop, captor):
    extra = "int rand(void) { return 4; }" * captor
    shop.build(f"""so big.so '__thread char room[9000]; char *f(void) {{ return room; }} {extra}' \
          -ftls-model=initial-exec
        so kept.so "$EMPTY"; exe host 'int rand(void); int main(void) {{ return rand(); }}'""")
    [finding] = faults(shop, "big.so", "--host", "host", "--env", "LD_PRELOAD=./kept.so")
    assert [fix.endswith("big.so:./kept.so") for fix in finding["fix"] if "LD_PRELOAD" in fix] == [True] * (not captor)


@pytest.mark.parametrize("name", ["compress", "crc32", "inflate"])
def test_one_generic_name_adds_no_library(shop, name):
    shop.build(f"so ext.so 'int {name}(int); int go(void) {{ return {name}(21); }}'")
    assert_declined(shop, "any code might use", "ext.so")


def test_a_name_that_two_libraries_define_adds_neither(shop):
    shop.build('so libone.so "$B"; so libtwo.so "$B"; so ext.so "$A"')
    assert_declined(shop, "defines it too", "ext.so")


EXTRA = "so lib/libextra.so 'int extra_work(void) { return 0; } int v(void) { return 1; }'; v lib/libv.so 2"


@either_way
def test_an_added_library_takes_no_symbol_from_a_direct_dependency(shop, repair):
    build(
        shop,
        f"""{EXTRA}; so libuser.so 'int v(void), extra_work(void); int main(void) {{ return extra_work() + v(); }}' \
          lib/libv.so $(runpath $HERE/lib)
        exe app '' libuser.so $(runpath $HERE)""",
    )
    repair(shop, "app")
    assert status(shop) == (2 if repair is use_fix else 127)


def test_an_added_library_takes_no_symbol_from_a_deeper_one(shop):
    build(
        shop,
        f"""{EXTRA}; so lib/libmid.so 'int v(void); int a(void) {{ return v(); }}' lib/libv.so $(runpath $HERE)
        so ext.so 'int a(void), extra_work(void); int go(void) {{ return a() + extra_work(); }}' \
          lib/libmid.so $(runpath $HERE/lib)""",
    )
    assert_declined(shop, "libmid.so would get v from", "ext.so")


@pytest.mark.parametrize(
    ("library", "flags", "user", "reason"),
    [
        ('int puts(const char *); __attribute__((constructor)) void up(void) { puts(""); }', "", "", "constructors"),
        ("__attribute__((constructor)) void up(void) {}", "-nostartfiles", "", "constructors"),
        ("void up(void) {}", "-Wl,-init,up", "", "constructors"),
        ("int hook;", "", 'void *dlsym(void *, char *); void *p(void) { return dlsym(0, "hook"); }', "dlsym"),
    ],
)
def test_a_library_that_works_without_being_called_is_kept(shop, library, flags, user, reason):
    shop.build(f"so libside.so '{library}' {flags}; exe app '{user} int main(void) {{}}' libside.so $(runpath $HERE)")
    assert_declined(shop, reason, "--audit", "app")


def test_an_idle_library_is_dropped(shop):
    shop.build("""so libside.so "$B"; exe app 'int main(void) {}' libside.so $(runpath $HERE)""")
    use_fix(shop, "--audit", "app")
    assert (status(shop), "libside.so" in observe(shop, "./app").files) == (0, False)


def test_a_dependency_that_a_program_relies_on_is_kept(shop):
    shop.build("""so libb.so "$B"; so libfront.so 'int zlibVersion(), (*front)() = zlibVersion;' \
          -lz libb.so $(runpath $HERE)
        exe app 'int b(void); int main(void) { return b(); }' libfront.so -Wl,--copy-dt-needed-entries libb.so \
          $(runpath $HERE); patchelf --remove-needed libb.so app""")
    assert_declined(shop, "undefined symbol: b", "--audit", "libfront.so")


def test_an_umbrella_keeps_its_only_dependency(shop):
    shop.build('so libb.so "$B"; so libfront.so "int release(void) { return 3; }" libb.so $(runpath $HERE)')
    assert_declined(shop, "may count on it", "--audit", "libfront.so")


@either_way
def test_what_a_library_opens_through_an_inherited_run_path(shop, repair):
    build(
        shop,
        """so plugins/libplug.so "$EMPTY"; so more/libf.so "$F"
        so libmid.so 'void *dlopen(char *, int); int f(void); int a(void) { return f() + !dlopen("libplug.so", 2); }' \
          more/libf.so
        exe app 'int a(void); int main(void) { return a(); }' libmid.so $(rpath $HERE:$HERE/plugins)""",
    )
    repair(shop, "app")
    assert status(shop) == 0


@pytest.mark.parametrize(
    "script",
    [
        "so ext.so '' libb.so.1",
        'so libb.so.2 "$B"; so ext.so "$A" libb.so.1 libb.so.2 $(runpath $HERE)',
        'so libstubs.so "$B"; so ext.so "$A" libb.so.1 libstubs.so $(runpath $HERE)',
        'so libfar.so "$B"; so libnear.so "$EMPTY" libfar.so; so ext.so "$A" libb.so.1 libnear.so $(rpath $HERE)',
        "so ext.so '__attribute__((weak)) int b(void); int a(void) { return b ? b() : 0; }' libb.so.1",
    ],
    ids=["umbrella", "other-release", "stub", "by-luck", "optional"],
)
def test_a_missing_library_that_was_used_is_not_overlinked(shop, script):
    shop.build(f'so libb.so.1 "$B"; {script}; rm libb.so.1')
    assert [finding["cause"] for finding in faults(shop, "ext.so")] in (["not-installed"], ["other-variant"])
    assert_declined(shop, "is not here", "ext.so")


@pytest.mark.parametrize(
    ("script", "reason"),
    [
        ("printf payload >>app", "7 bytes appended"),
        ("echo 1234 >.app.hmac", "signed by .app.hmac"),
        ("echo 1234 >sum; objcopy --add-section .signature=sum app", "signed in its section"),
    ],
)
def test_a_file_whose_bytes_must_stay(shop, script, reason):
    build(shop, f"{LOST_LIBRARY}; {script}")
    assert_declined(shop, reason, "app")


@either_way
def test_hard_links_modes_and_attributes(shop, repair):
    build(shop, f"{LOST_LIBRARY}; ln app $SCRATCH/twin")
    app = shop.folder / "app"
    try:
        os.setxattr(app, "user.origin", b"here")
    except OSError:
        pytest.skip("no extended attributes here")
    app.chmod(0o555)
    original = app.read_bytes()
    repair(shop, "app")
    assert (status(shop), (shop.scratch / "twin").read_bytes()) == (2, original)
    assert (app.stat().st_mode & 0o7777, os.getxattr(app, "user.origin")) == (0o555, b"here")


@pytest.fixture
def open_shop(shop):
    """In a folder that another user can reach."""
    with TemporaryDirectory() as folder:
        shop.folder = Path(folder)
        shop.folder.chmod(0o755)
        yield shop


@as_root
@either_way
@pytest.mark.parametrize("grant", ["chmod u+s", "chmod g+s", "setcap cap_net_raw+ep"])
def test_a_privileged_program_starts_for_other_users(open_shop, repair, grant):
    if not shutil.which(grant.split()[0]) or (repair is follow_advice and "setcap" in grant):
        pytest.skip("it takes setcap, and only `fix` keeps capabilities")
    build(open_shop, f"umask 022; {LOST_LIBRARY}; {grant} app")
    mode = (open_shop.folder / "app").stat().st_mode
    repair(open_shop, "app")
    use_fix(open_shop, "--audit", "app")
    assert open_shop.execute("./app", user=65534, group=65534, extra_groups=[]).returncode == 2
    assert (open_shop.folder / "app").stat().st_mode == mode
    assert not any(path.stat().st_mode & 0o6000 for path in open_shop.folder.glob(".app*"))


def test_a_privileged_program_is_not_led_to_a_folder_that_anyone_can_write(shop):
    build(shop, f"{LOST_LIBRARY}; chmod u+s app; chmod 777 lib")
    assert_declined(shop, "could run code with the privileges of app", "app")


def test_ldconfig_is_advised_only_if_it_swaps_nothing(shop):
    build(
        shop,
        """write root/etc/ld.so.conf /opt/lib; v root/usr/lib/libv.so 2; so root/opt/lib/libf.so "$F"
        exe root/opt/bin/app "$USES_BOTH" root/usr/lib/libv.so root/opt/lib/libf.so
        ldd root/opt/bin/app | grep -o '/[^ ]*' | xargs cp -L --parents -t root""",
    )
    arguments = ["root/opt/bin/app", "--root", "root"]
    assert faults(shop, *arguments)[0]["fix"] == ["rebuild the cache, as root: ldconfig"]
    build(shop, "v root/opt/lib/libv.so 1")
    assert "--replace-needed libf.so" in faults(shop, *arguments)[0]["fix"][0]


@as_root
def test_a_file_is_not_taken_from_its_owner(open_shop):
    build(open_shop, f"umask 022; {LOST_LIBRARY}; chmod 777 .; cp {LDWHY} ldwhy")
    before = snapshot(open_shop)
    done = open_shop.execute("./ldwhy", "fix", "--write", "app", user=65534, group=65534, extra_groups=[])
    assert (done.returncode, "same owner" in done.stderr, snapshot(open_shop) == before) == (2, True, True)


def test_no_program_gets_two_copies_of_a_library(shop):
    shop.build("""so lib/libb.so "$B"; so lib/liba.so "$A"; so own/libb.so "$B"
        exe other "$MAIN" lib/liba.so own/libb.so $(runpath $HERE/own:$HERE/lib)
        exe app "$MAIN" lib/liba.so $(runpath $HERE/lib)""")
    use_fix(shop, "app")
    assert status(shop, env={"LD_BIND_NOW": "1"}) == 0
    assert shop.execute("ldd", "./other").stdout.count("/libb.so") == 1
