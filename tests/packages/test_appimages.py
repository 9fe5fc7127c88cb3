"""AppImages, packed and unpacked. A real start of AppRun says what is true."""

import json
import random
import struct

import pytest
from packages.packing import findings, notes, raised, verdicts

APP = """so app/usr/lib/libb.so.1 "$B"
exe app/usr/bin/demo 'int b(void); int main(void) { return b() - 1; }' app/usr/lib/libb.so.1
write app/demo.desktop $'[Desktop Entry]\\nExec=demo %F'
"""
HERE = 'HERE="$(dirname "$(readlink -f "${0}")")"\n'
EXPORTING = HERE + 'export LD_LIBRARY_PATH="$HERE/usr/lib:$LD_LIBRARY_PATH"\nexec "$HERE/usr/bin/demo" "$@"'
# As much of a runtime as ldwhy's advice asks for.
RUNTIME = r"""#include <stdio.h>
#include <stdlib.h>
#include <string.h>
int main(int argc, char** argv) {
  char line[999];
  sprintf(line, "unsquashfs -q -n -o 65536 %s && %s", argv[0],
          argc > 1 && !strcmp(argv[1], "--appimage-extract") ? "true" : "squashfs-root/AppRun");
  return system(line) != 0;
}"""


def launcher(shop, text, name="AppRun"):
    path = shop.folder / "app" / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/bash\n{text}\n")
    path.chmod(0o755)


def pack(shop, options="", runtime=RUNTIME, mark=b"AI\2"):
    (shop.scratch / "runtime.c").write_text(runtime)
    shop.build(f"""exe $SCRATCH/runtime "$(cat $SCRATCH/runtime.c)"
        mksquashfs app $SCRATCH/fs -quiet -no-progress -noappend -processors 1 {options}""")
    start = (shop.scratch / "runtime").read_bytes().ljust(65536, b"\0")
    path = shop.folder / "demo.AppImage"
    path.write_bytes(start[:8] + mark + start[11:] + (shop.scratch / "fs").read_bytes())
    path.chmod(0o755)
    return path


def starts(shop, command="app/AppRun"):
    return shop.execute("bash", "-c", f"rm -rf squashfs-root; {command}").returncode == 0


def commands(report):
    [finding] = findings(report, "error")
    return [remedy["command"] for remedy in finding["remedies"] if "command" in remedy]


@pytest.fixture
def app(shop):
    shop.build(APP)
    launcher(shop, EXPORTING)


@pytest.mark.parametrize(
    "options",
    ["-comp gzip -b 4096", "-comp xz -Xbcj x86", "-comp zstd -b 4096 -always-use-fragments", "-comp lz4 -no-fragments",
     "-noI -noD -noF -b 8192"],
)  # fmt: skip
def test_each_way_of_packing_gives_the_same_files(shop, app, options):
    # Holes, hard links and long listings each take an inode of the extended kind.
    shop.build("""so app/usr/lib/libb.so.1.0 "const char hole[300000] = {1}; $B"
        ln -sf libb.so.1.0 app/usr/lib/libb.so.1
        ln app/usr/bin/demo app/usr/bin/same; mkfifo app/pipe; mkdir app/empty app/many
        (cd app/many; touch $(seq -f 'a-rather-long-name-%g' 600)); so app/many/z.so "$A" """)
    pack(shop, options)
    found = verdicts(shop.report("check", "demo.AppImage"))
    assert found.pop("demo.AppImage/many/z.so") == "fails"
    assert set(found.values()) == {"loads"}
    assert {"demo.AppImage", "demo.AppImage/usr/bin/demo", "demo.AppImage/usr/lib/libb.so.1.0"} <= set(found)


def test_type_1_and_a_wiped_mark(shop, app):
    pack(shop, mark=b"\0\0\0")
    assert verdicts(shop.report("check", "demo.AppImage"))["demo.AppImage/usr/bin/demo"] == "loads"
    shop.build("""genisoimage -quiet -R -o old app; dd if=$SCRATCH/runtime of=old conv=notrunc; chmod +x old
        printf 'AI\\001' | dd of=old bs=1 seek=8 conv=notrunc""")
    assert verdicts(shop.report("check", "old")) == dict.fromkeys(
        ["old", "old/usr/bin/demo", "old/usr/lib/libb.so.1"], "loads"
    )


LAUNCHERS = {
    "sets nothing": HERE + 'exec "$HERE/usr/bin/demo"',
    "forgets to export": HERE + 'LD_LIBRARY_PATH=$HERE/usr/lib\nexec "$HERE/usr/bin/demo"',
    "exports too late": HERE + 'exec "$HERE/usr/bin/demo"\nexport LD_LIBRARY_PATH=$HERE/usr/lib',
    "in a comment": HERE + '# export LD_LIBRARY_PATH=$HERE/usr/lib\n"$HERE/usr/bin/demo"',
    "in a document": HERE + 'cat <<"END" >/dev/null\nexport LD_LIBRARY_PATH=$HERE/usr/lib\nEND\n$HERE/usr/bin/demo',
    "in an idle function": HERE + "f() { export LD_LIBRARY_PATH=$HERE/usr/lib; }\n$HERE/usr/bin/demo",
    "in a branch not taken": HERE + '[ -n "$NO" ] && export LD_LIBRARY_PATH=$HERE/usr/lib\n$HERE/usr/bin/demo',
    "ok in a function": HERE + "f() {\n export LD_LIBRARY_PATH=$1/usr/lib\n}\nf $HERE\n$HERE/usr/bin/demo",
    "ok for one command": 'cd "$(dirname "$0")"; LD_LIBRARY_PATH=usr/lib ./usr/bin/demo "$@" 2>&1',
    "ok by env": 'S=`realpath "$0"`; D=${S%/*}; exec env LD_LIBRARY_PATH="$D/usr/lib" "$D"/usr/bin/demo',
    "ok by default": 'if [ -z "$TOP" ]; then TOP=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd); else exit 1; fi\n'
    'export PATH="$TOP/usr/bin:$PATH" LD_LIBRARY_PATH="${TOP}/usr/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"\ndemo',
    "ok by hooks": HERE + 'for hook in "$HERE"/apprun-hooks/*; do . "$hook"; done\nexec "$HERE"/usr/bin/demo "$@"',
    "ok by machine": HERE + "case $(uname -m) in\n (i?86 | arm*) D=lib32;;\n x86_64|aarch64) D=lib;;\n *) D=x\nesac\n"
    "LD_LIBRARY_PATH=$HERE/usr/$D $HERE/usr/bin/demo",
    "in a case not taken": HERE + "case a in a) ;; *) export LD_LIBRARY_PATH=$HERE/usr/lib;; esac; $HERE/usr/bin/demo",
    "ok by a second script": HERE + 'case $1 in -h) exit;; *) ;; esac\nexec "$HERE"/AppRun.wrapped "$@"',
}


def test_a_script_is_read_as_the_shell_runs_it(shop, app):
    launcher(shop, "export LD_LIBRARY_PATH=$HERE/usr/lib", "apprun-hooks/paths.sh")
    launcher(shop, EXPORTING, "AppRun.wrapped")
    for name, text in LAUNCHERS.items():
        launcher(shop, text)
        assert starts(shop) == name.startswith("ok"), name
        report = shop.report("check", "app")
        assert raised(report) == ([] if name.startswith("ok") else ["search-path"]), name
        assert "not all of AppRun" not in notes(report), name


def test_what_cannot_be_read_is_said(shop, app):
    launcher(shop, HERE + 'export LD_LIBRARY_PATH=$(find "$HERE" -name lib)\nexec "$HERE/usr/bin/demo"')
    report = shop.report("check", "app")
    assert starts(shop)
    assert raised(report) == []
    assert "LD_LIBRARY_PATH=$APPDIR/usr/lib; not all of AppRun could be read" in notes(report)


@pytest.mark.parametrize(
    "text", ["f() { f; f; }; f", '. "$0"; . "$0"', "a=x; " + "a=$a$a; " * 99, "{ " * 9999, "echo " + '"$(' * 9999]
)
def test_an_endless_script_ends(shop, app, text):
    launcher(shop, text)
    assert raised(shop.report("check", "app")) == ["search-path"]


def test_too_many_launchers_in_a_row_are_refused(shop, app):
    launcher(shop, 'exec "$APPDIR/1.sh"')
    shop.build("""for i in $(seq 12); do write app/$i.sh "#!/bin/sh
exec \\$APPDIR/$((i + 1)).sh"; chmod +x app/$i.sh; done""")
    done = shop.ldwhy("app")
    assert done.returncode == 2 and "launchers" in done.stderr


def test_a_compiled_launcher_has_its_path_read_from_it(shop, app):
    shop.build(r"""exe app/AppRun '#include <stdio.h>
        int main(int n, char** v) {
          return puts("Exec=") + printf("LD_LIBRARY_PATH=%s/usr/lib/:%s/lib/:%s", *v, *v, *v); }'""")
    report = shop.report("check", "app")
    assert raised(report) == []
    assert "with LD_LIBRARY_PATH=$APPDIR/usr/lib" in notes(report)


def test_a_launcher_that_brings_its_own_loader(shop, app):
    shop.build("cp -L /lib64/ld-linux-x86-64.so.2 /lib/x86_64-linux-gnu/libc.so.6 app/usr/lib; mkdir -p bare/etc")
    assert "missing-interpreter" in raised(shop.report("check", "app", "--root", "bare"))
    launcher(shop, HERE + 'exec "$HERE"/usr/lib/ld-linux-x86-64.so.2 --library-path $HERE/usr/lib $HERE/usr/bin/demo')
    assert starts(shop)
    assert raised(shop.report("check", "app", "--root", "bare")) == []


@pytest.mark.parametrize(("release", "used"), [("2.99", "app/runtime/compat/lib/libc.so.6"), ("2.17", "/lib/x86_64")])
def test_appimage_builder_takes_the_newer_glibc(shop, app, release, used):
    shop.build(f"""exe app/AppRun 'int main(void) {{ return 0; }}'
        patchelf --set-interpreter lib64/ld-linux-x86-64.so.2 app/usr/bin/demo
        cd app; mkdir -p runtime/{{compat,default}}/lib{{,64}}; ln -s /lib64/ld-linux-x86-64.so.2 runtime/default/lib64
        cp -L /lib64/ld-linux-x86-64.so.2 runtime/compat/lib64; cp /lib/x86_64-linux-gnu/libc.so.6 runtime/compat/lib
        printf '%s\\n' 'APPDIR=$ORIGIN' 'APPDIR_EXEC_PATH=$APPDIR/usr/bin/demo' 'APPDIR_LIBRARY_PATH=$APPDIR/usr/lib' \\
          'APPDIR_LIBC_LIBRARY_PATH=$APPDIR/runtime/compat/lib' APPDIR_LIBC_VERSION={release} >AppRun.env""")
    assert raised(shop.report("check", "app")) == []
    assert used in shop.ldwhy("tree", "app/usr/bin/demo").stdout


@pytest.mark.parametrize("name", ["demo.AppImage", "app"])
def test_a_link_sets_no_path_and_the_fix_does(shop, app, name):
    shop.build("ln -sf usr/bin/demo app/AppRun")
    pack(shop)
    report = shop.report("check", name)
    assert (starts(shop), raised(report)) == (False, ["search-path"])
    assert starts(shop, commands(report)[0])


@pytest.mark.parametrize("name", ["demo.AppImage", "app"])
def test_a_bundled_library_is_too_old_for_one_of_the_system(shop, app, name):
    shop.build("""so system/libb.so.1 "$B int later(void) { return 0; }"
        so system/libpango.so.0 'int later(void); int draw(void) { return later(); }' system/libb.so.1 \
          -Wl,-z,now $(runpath $HERE)
        so system/libcairo.so.2 'int later(void); int fill(void) { return later(); }' system/libb.so.1
        exe app/usr/bin/demo 'int draw(void); int main(void) { return draw(); }' \
          system/lib{b.so.1,pango.so.0,cairo.so.2} $(runpath $PWD/system)""")
    pack(shop)
    report = shop.report("check", name)
    assert (starts(shop), raised(report)) == (False, ["wrong-copy"])
    preload, delete = commands(report)
    assert starts(shop, preload)
    assert starts(shop, f"{delete} && {'app' if name == 'app' else 'squashfs-root'}/AppRun")


def test_a_bundled_library_is_too_old_for_the_graphics_driver(shop, app):
    shop.build("""so system/libb.so.1 "$B int later(void) { return 0; }"; so system/libGL.so.1 "$EMPTY"
        so system/libGLX_mesa.so.0 'int later(void); int draw(void) { return later(); }' system/libb.so.1""")
    options = ("check", "app", "--env", f"LD_LIBRARY_PATH={shop.folder}/system")
    assert raised(shop.report(*options)) == []
    shop.build("patchelf --add-needed libGL.so.1 app/usr/bin/demo")
    [finding] = findings(shop.report(*options), "error")
    assert (finding["cause"], "libGLX_mesa.so.0" in finding["message"]) == ("wrong-copy", True)


def test_built_on_a_newer_glibc(shop, app):
    shop.build("""so new/libc.so.6 'int future;' -nostdlib $(versions 'GLIBC_2.99 { future; };')
        so app/usr/lib/libb.so.1 'extern int future; int b(void) { return future; }' -nostdlib new/libc.so.6""")
    pack(shop)
    [finding] = findings(shop.report("check", "demo.AppImage/usr/bin/demo"), "error")
    assert finding["cause"] == "runtime-too-old"
    assert "get a release of demo.AppImage" in finding["fix"][0]


@pytest.mark.parametrize(
    ("user", "severity"),
    [("lib/liba.so", "error"), ("plugins/sqldrivers/liba.so", "warning"), ("plugins/platforms/libqxcb.so", "error")],
)
def test_a_library_is_left_out(shop, app, user, severity):
    shop.build(f'so x/libgone.so.3 "$B"; so app/usr/{user} "$A" x/libgone.so.3')
    [finding] = findings(shop.report("check", "app"), "error", "warning")
    assert (finding["cause"], finding["severity"]) == ("not-installed", severity)
    assert "bundle libgone.so.3" in finding["fix"][-1]


def test_the_runtime_needs_fuse_from_the_system(shop, app):
    shop.build("""so app/usr/lib/libfuse.so.2 "$EMPTY"; mkdir -p root/lib{,64}
        cp -L /lib64/ld-linux-x86-64.so.2 root/lib64; cp /lib/x86_64-linux-gnu/libc.so.6 root/lib""")
    pack(shop, runtime=RUNTIME + 'const char *a = "error loading libfuse.so.2", *b = "--appimage-extract-and-run";')
    report = shop.report("check", "demo.AppImage", "--root", "root")
    assert [path for path, verdict in verdicts(report).items() if verdict == "fails"] == ["demo.AppImage"]
    assert commands(report)[-1] == "./demo.AppImage --appimage-extract-and-run"
    assert "libfuse.so.2" in shop.ldwhy("needs", "demo.AppImage").stdout
    shop.build("cp app/usr/lib/libfuse.so.2 root/lib")
    assert raised(shop.report("check", "demo.AppImage", "--root", "root")) == []


def test_members_scans_and_other_commands(shop, app):
    shop.build('CC=aarch64-linux-gnu-gcc so app/prebuilds/linux-arm64/a.node "$B"')
    pack(shop)
    assert "demo.AppImage/usr/lib/libb.so.1" in shop.ldwhy("tree", "demo.AppImage/usr/bin/demo").stdout
    assert "such as demo.AppImage/usr/bin/demo" in shop.ldwhy("tree", "demo.AppImage").stderr
    assert "libb.so" not in json.dumps(shop.report("needs", "demo.AppImage")["platforms"][0]["libraries"])
    report = shop.report("check", ".")
    assert raised(report) == []
    assert {"./app/usr/bin/demo", "./demo.AppImage/usr/bin/demo"} <= set(verdicts(report))
    assert "does not edit" in shop.ldwhy("fix", "demo.AppImage").stderr
    assert "does not edit" not in shop.ldwhy("fix", "app").stderr


def test_damage_and_limits(shop, app):
    shop.build("truncate -s 12345 app/hole; ln app/hole app/twin")
    path = pack(shop, "-noI -noD -noF")
    whole = path.read_bytes()
    for spoilt in (whole[:65536], whole[:70000], whole.replace(b"AppRun\0", b"../a/b\0").replace(b"AppRun", b"../a/b")):
        path.write_bytes(spoilt)
        assert raised(shop.report("check", path.name)) == ["damaged-file"]
    path.write_bytes(whole[: 65536 + 20] + b"\3" + whole[65536 + 21 :])
    assert "compressed with lzo" in shop.report("check", path.name)["problems"][0]
    path.write_bytes(whole[:65536] + b"DWARFS\2\5")
    assert "cannot read DwarFS" in shop.report("check", path.name)["problems"][0]
    tables = 65536 + struct.unpack_from("<Q", whole, 65536 + 64)[0]
    for seed in range(12):
        chance, spoilt = random.Random(seed), bytearray(whole)
        spoilt[chance.randrange(tables, tables + 500)] ^= 1 << chance.randrange(8)
        path.write_bytes(spoilt)
        assert shop.ldwhy(path.name).returncode in (0, 1, 2)
    path.write_bytes(whole.replace(struct.pack("<Q", 12345), struct.pack("<Q", 1 << 40)))
    assert "more than the limit" in shop.report("check", path.name)["problems"][0]


def test_a_folder_that_an_unknown_case_chooses_is_in_doubt(shop, app):
    choice = "case $(id -u) in [0-9]*) D=lib;; *) D=x;; esac\n"
    launcher(shop, HERE + choice + "export LD_LIBRARY_PATH=$HERE/usr/$D; exec $HERE/usr/bin/demo")
    assert starts(shop)
    [finding] = findings(shop.report("check", "app"), "error")
    assert finding["confidence"] == "likely"


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("mv app/usr/bin/demo app/usr/bin/other", "not-installed"),
        ("chmod -x app/usr/bin/demo", "not-loadable"),
        ("ln -sf usr/bin/gone app/AppRun", "damaged-file"),
    ],
)
def test_what_the_launcher_starts_must_be_there_to_execute(shop, app, fault, cause):
    shop.build(fault)
    pack(shop)
    assert not starts(shop)
    for name in ("app", "demo.AppImage"):
        assert [one["cause"] for one in findings(shop.report("check", name), "error")] == [cause]


@pytest.mark.parametrize(
    "ending",
    [
        "if id; then exec $HERE/usr/bin/demo; fi; exec $HERE/gone",
        "if id; then P=usr/bin/demo; else P=gone; fi; exec $HERE/$P",
        'P="$HERE/usr/bin/demo --flag"; exec $P',
        "exec $HERE/usr/bin/dem*",
    ],
)
def test_a_program_that_may_not_be_the_one_started_is_not_missed(shop, app, ending):
    launcher(shop, f"{HERE}export LD_LIBRARY_PATH=$HERE/usr/lib\n{ending}")
    assert starts(shop)
    assert raised(shop.report("check", "app")) == []
