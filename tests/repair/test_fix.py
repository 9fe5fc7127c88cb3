"""ldwhy fix: what it edits, what it declines, and that the original is always whole."""

import json
import os
import shutil
import stat
import sys

import pytest
from conftest import LDWHY

NEEDS_ZLIB = "'const char *zlibVersion(void); int a(void) { return *zlibVersion(); }'"
UNDERLINKED = f"so ext.so {NEEDS_ZLIB} -lm"
BACKUP = ".ext.so.ldwhy-orig"


def contents(shop):
    return {str(path.relative_to(shop.folder)): path.read_bytes() for path in shop.folder.rglob("*") if path.is_file()}


def fix(shop, *arguments, **options):
    """The exit status, and all that the report says."""
    done = shop.ldwhy("fix", "--format", "json", *arguments, **options)
    return done.returncode, json.dumps(json.loads(done.stdout))


def needed(shop, path):
    return shop.execute("patchelf", "--print-needed", path).stdout.split()


def starts(shop, program="./app", *under):
    return shop.execute(*under, program, env={"LD_BIND_NOW": "1"}).returncode == 0


def with_patchelf(shop, after):
    """An environment whose patchelf runs this script on $file once it has done its work."""
    script = shop.scratch / "patchelf"
    script.write_text(f'#!/bin/bash\n{shutil.which("patchelf")} "$@"\nfile=${{@: -1}}\n{after}\n')
    script.chmod(0o755)
    return {"PATH": f"{shop.scratch}:{os.environ['PATH']}"}


def test_the_plan_changes_nothing_and_write_does_what_it_says(shop):
    shop.build(f"{UNDERLINKED}; chmod 550 ext.so; ln ext.so $SCRATCH/twin; ln -s ext.so link.so")
    before = contents(shop)
    status, report = fix(shop, "link.so")
    assert (status, contents(shop)) == (1, before)
    assert "add the dependency libz.so.1" in report

    status, report = fix(shop, "--write", "link.so")
    assert (status, BACKUP in report) == (0, True)
    assert needed(shop, "ext.so") == ["libm.so.6", "libc.so.6", "libz.so.1"]
    assert stat.S_IMODE((shop.folder / "ext.so").stat().st_mode) == 0o550
    assert (shop.folder / "link.so").is_symlink()
    assert (shop.scratch / "twin").read_bytes() == contents(shop)[BACKUP] == before["ext.so"]

    after = contents(shop)
    assert (fix(shop, "--write", ".")[0], contents(shop)) == (0, after)


def test_an_earlier_backup_is_kept(shop):
    shop.build(f"{UNDERLINKED}; echo first >{BACKUP}")
    original = contents(shop)["ext.so"]
    fix(shop, "--write", "ext.so")
    assert (contents(shop)[BACKUP], contents(shop)[".ext.so~2.ldwhy-orig"]) == (b"first\n", original)


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")
def test_the_owner_is_kept(shop):
    shop.build(f"{UNDERLINKED}; chown 12:34 ext.so; chmod 2755 ext.so")
    assert fix(shop, "--write", "ext.so")[0] == 0
    status = (shop.folder / "ext.so").stat()
    assert (status.st_uid, status.st_gid, stat.S_IMODE(status.st_mode)) == (12, 34, 0o2755)


@pytest.mark.parametrize("flags", ["-pie $(runpath /gone)", "-no-pie $(rpath /gone)"])
def test_several_faults_in_several_files(shop, flags):
    shop.build(f"""so "my lib/é/libb.so" 'const char *zlibVersion(void); int b(void) {{ return *zlibVersion(); }}'
        so "my lib/liba.so" "$A" "my lib/é/libb.so"; so libunused.so "$EMPTY"
        exe app "$MAIN" "my lib/liba.so" libunused.so {flags}; rm libunused.so""")
    assert not starts(shop)
    assert fix(shop, "--write", "app")[0] == 0
    assert starts(shop)
    assert ("(RPATH)" in shop.execute("readelf", "-d", "app").stdout) == ("no-pie" in flags)


def test_a_baked_path_with_symbol_versions(shop):
    shop.build("""shared build/liba.so "$A $B" $(versions 'V1 { global: a; };')
        exe app "$MAIN" $PWD/build/liba.so; mv build lib""")
    assert fix(shop, "--write", "app")[0] == 0
    assert starts(shop)


def test_a_big_endian_root(shop):
    shop.build(
        """sysroot s390x-linux-gnu
        so root/app/liba.so 'double cbrt(double); double (*root)(double) = cbrt; int a(void) { return 0; }' -z execstack
        exe root/app/app "$MAIN" -Lroot/app -la $(runpath $HERE)""",
        cc="s390x-linux-gnu-gcc",
    )
    assert fix(shop, "--write", "--clear-executable-stack", "--root", "root", "root/app")[0] == 0
    assert starts(shop, "root/app/app", "qemu-s390x", "-L", "root")
    assert " RWE " not in shop.execute("readelf", "-lW", "root/app/liba.so").stdout


def test_the_stack_flag_is_cleared_only_by_name(shop):
    shop.build('so ext.so "$B" -z execstack')
    before = contents(shop)
    assert "only with --clear-executable-stack" in fix(shop, "--write", "--audit", "ext.so")[1]
    assert contents(shop) == before
    assert fix(shop, "--write", "--clear-executable-stack", "ext.so")[0] == 0
    assert " RWE " not in shop.execute("readelf", "-lW", "ext.so").stdout
    assert sum(old != new for old, new in zip(before["ext.so"], contents(shop)["ext.so"], strict=True)) == 1


@pytest.mark.parametrize(
    ("build", "reason"),
    [
        ('so libb.so "$B"; so ext.so "$A" libb.so; rm libb.so', "is not here"),
        ('so libb.so "$B" -fvisibility=hidden; so ext.so "$A" libb.so $(runpath $HERE)', "another build"),
        ('so ext.so "$B"; truncate -s 5000 ext.so', "cannot be made up"),
    ],
)
def test_what_no_edit_cures_is_declined(shop, build, reason):
    shop.build(build)
    before = contents(shop)
    status, report = fix(shop, "--write", "ext.so")
    assert (status, contents(shop)) == (1, before)
    assert "ldwhy fix declines" in report
    assert reason in report


def test_an_ignored_cause_is_not_repaired(shop):
    shop.build(UNDERLINKED)
    before = contents(shop)
    fix(shop, "--write", "--ignore", "underlinked", "ext.so")
    assert contents(shop) == before


def overwrite(old, new):
    code = f"import sys; f = open(sys.argv[1], 'r+b'); d = f.read(); f.seek(0); f.write(d.replace({old}, {new}))"
    return f'{sys.executable} -c "{code}" "$file"'


@pytest.mark.parametrize(
    ("sabotage", "reason"),
    [
        (overwrite(b"kept_name", b"lost_name"), "symbol kept_name has changed"),
        (overwrite(b"some data", b"other one"), ".rodata"),
        (overwrite(b"libz.so.1", b"libq.so.1"), "not those planned"),
        ('truncate -s 9000 "$file"', "patchelf"),
        ("exit 3", "status 3"),
        ("kill -KILL $$", "status 137"),
    ],
    ids=["symbol", "data", "dependency", "truncated", "failed", "killed"],
)
def test_what_patchelf_makes_is_not_trusted(shop, sabotage, reason):
    shop.build(f"""so ext.so {NEEDS_ZLIB}' const char *kept_name(void) {{ return "some data"; }}'""")
    before = contents(shop)
    status, report = fix(shop, "--write", "ext.so", env=with_patchelf(shop, sabotage))
    assert (status, contents(shop)) == (1, before)
    assert reason in report


def test_without_patchelf(shop):
    shop.build(UNDERLINKED)
    assert "patchelf program is not installed" in fix(shop, "--write", "ext.so", env={"PATH": "/absent"})[1]


def test_a_file_that_changes_meanwhile_is_left(shop):
    shop.build(UNDERLINKED)
    status, report = fix(shop, "--write", "ext.so", env=with_patchelf(shop, "echo rebuilt >new; mv new ext.so"))
    assert (status, contents(shop)) == (2, {"ext.so": b"rebuilt\n"})
    assert "something else is changing it" in report


@pytest.mark.parametrize("fault", ["signal=KILL", "error=ENOSPC"])
@pytest.mark.parametrize("call", ["pwrite64:when=5", "fchmod", "fsync", "link", "rename"])
def test_the_original_is_whole_whichever_step_fails(shop, call, fault):
    if not shutil.which("strace") or shop.execute("strace", "true").returncode:
        pytest.skip("strace cannot run here")
    shop.build(UNDERLINKED)
    original = contents(shop)["ext.so"]
    done = shop.execute("strace", "-o", "/dev/null", "-e", f"inject={call}:{fault}", LDWHY, "fix", "--write", "ext.so")
    if (call, fault) == ("link", "error=ENOSPC"):  # The backup is then a copy.
        assert (done.returncode, contents(shop)[BACKUP]) == (0, original)
        return
    assert (done.returncode, contents(shop)["ext.so"]) == (-9 if "KILL" in fault else 2, original)
    assert fix(shop, "--write", "ext.so")[0] == 0
    assert sorted(contents(shop)) == [BACKUP, "ext.so"]


def test_a_disk_that_is_really_full(shop):
    shop.build(f"{UNDERLINKED}; mkdir small")
    script = """mount -t tmpfs -o size=64k none small || exit 77; cp ext.so small; cat /dev/zero >small/filler
        "$0" fix --write small/ext.so >/dev/null; echo $?; cmp ext.so small/ext.so; ls -A small"""
    done = shop.execute("unshare", "-rm", "sh", "-c", script, LDWHY)
    if not done.stdout:
        pytest.skip("no private mounts here")
    assert done.stdout.split() == ["2", "ext.so", "filler"]
    assert "No space left on device; nothing was changed" in done.stderr


def test_a_package_is_refused(shop):
    shop.build(f"{UNDERLINKED}; $PYTHON -m zipfile -c x-1-py3-none-linux_x86_64.whl ext.so")
    done = shop.ldwhy("fix", "--write", "x-1-py3-none-linux_x86_64.whl")
    assert (done.returncode, "unpack it" in done.stderr) == (2, True)


def test_a_fixed_address_program_whose_tables_outgrow_their_segment(shop):
    functions = "".join(f"int exported_function_{number}(void) {{ return 0; }}" for number in range(200))
    shop.build(f"""so lib/liba.so "$A $B"; exe app "$MAIN {functions}" -no-pie -rdynamic lib/liba.so""")
    assert fix(shop, "--write", "app")[0] == 0
    assert starts(shop)


def test_a_file_that_is_written_to_meanwhile_is_left(shop):
    shop.build(UNDERLINKED)
    status, report = fix(shop, "--write", "ext.so", env=with_patchelf(shop, "echo more >>ext.so"))
    assert (status, list(contents(shop)), "something else is changing it" in report) == (2, ["ext.so"], True)


def test_a_failure_half_way_puts_the_first_file_back(shop):
    if not shutil.which("strace") or shop.execute("strace", "true").returncode:
        pytest.skip("strace cannot run here")
    shop.build(f"{UNDERLINKED}; cp ext.so more.so")
    before = contents(shop)
    done = shop.execute(
        "strace", "-o", "/dev/null", "-e", "inject=rename:error=EIO:when=2", LDWHY, "fix", "--write", "."
    )
    assert (done.returncode, contents(shop)) == (2, before)
