"""Status 0 means that everything named was examined, and that nothing was found."""

import ctypes
import json
import os
import random
import shutil

import pytest
from conftest import LDWHY, assert_nothing_is_passed_in_silence
from packages.packing import EXT, conda, notes, raised, tar, verdicts, wheel
from windows_loader.pe_writer import image

MACH_O = b"\xcf\xfa\xed\xfe\x0c\0\0\x01\0\0\0\0\x06\0\0\0" + bytes(400)
LFS = b"version https://git-lfs.github.com/spec/v1\noid sha256:" + b"0" * 64 + b"\nsize 12345\n"
BROKEN = 'so libbad.so "$A"; '


def windows(is_library=True, is_managed=False):
    return image({"absent.dll": ["f"]}, program=not is_library, managed=is_managed)


def put(shop, files):
    for name, content in files.items():
        (shop.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (shop.folder / name).write_bytes(content)


def refusal(shop, *arguments):
    done = shop.ldwhy(*arguments)
    assert done.returncode == 2, done.stdout
    return done.stderr


@pytest.mark.parametrize("content", [b"", LFS, MACH_O, windows(), b"404: Not Found", bytes(5000)], ids=range(6))
@pytest.mark.parametrize("name", ["libfoo.so", "libfoo.so.1.2", f"_c{EXT}"])
def test_what_is_named_like_a_library_is_judged_as_one(shop, name, content):
    put(shop, {f"w/demo/{name}": content})
    shutil.copy("/bin/true", shop.folder / "w")
    with pytest.raises(OSError, match=name):
        ctypes.CDLL(str(shop.folder / "w/demo" / name))
    named = raised(shop.report("check", f"w/demo/{name}"))
    assert named
    assert raised(shop.report("check", "w")) == named
    assert set(named) <= set(raised(shop.report("check", wheel(shop))))


@pytest.mark.parametrize(
    ("name", "content"), [("a.node", b""), ("a.node", LFS), ("liba.so.1.0d", LFS), ("bin/a", LFS), ("bin/a", MACH_O)]
)
def test_what_stands_in_for_an_addon_or_a_command(shop, name, content):
    put(shop, {f"d/{name}": content, "d/mesh.node": b"4 2 0 1", "d/data.bin": LFS})
    assert verdicts(shop.report("check", "d")) == {f"d/{name}": "fails"}


def test_an_object_file_in_the_place_of_a_library(shop):
    shop.build('object d/libobject.so "$B"; object d/b.o "$B"')
    assert verdicts(shop.report("check", "d")) == {"d/libobject.so": "fails"}


def test_what_only_looks_like_a_library_is_left_alone(shop):
    files = {"libc.so": b"GROUP ( libc.so.6 )", "ld.so.conf": b"/lib", "libx.so.1-gdb.py": b"", "._libx.so": b"\0\5"}
    files |= {"alternatives/libblas.so.3": b"auto\n", "A.class": b"\xca\xfe\xba\xbe\0\0\0\x3d" + bytes(99)}
    files |= {"Managed.dll": windows(is_managed=True), "main.c": b"", "data.tar.gz": tar({"a.c": b"int a;"}, "gz")}
    put(shop, {f"d/{name}": content for name, content in files.items()})
    assert shop.report("check", "d") == {"schema": 1, "targets": [], "problems": []}


def test_code_for_macos_is_refused_by_name(shop):
    put(shop, {"d/a.dylib": MACH_O})
    assert "d/a.dylib: not examined" in refusal(shop, "d")
    shutil.copy("/bin/true", shop.folder / "d")
    assert "d/a.dylib: not examined" in refusal(shop, "d")


@pytest.mark.parametrize(("name", "content"), [("a.dll", windows()), ("a.exe", windows(False))], ids=["dll", "exe"])
def test_code_for_windows_is_judged(shop, name, content):
    put(shop, {f"d/{name}": content})
    assert verdicts(shop.report("check", "d")) == {f"d/{name}": "fails"}
    shutil.copy("/bin/true", shop.folder / "d")
    assert verdicts(shop.report("check", "d")) == {f"d/{name}": "fails", "d/true": "loads"}


def test_such_code_is_data_in_an_environment_or_in_a_folder_of_its_own(shop):
    shop.build('venv; so app/linux/libb.so "$B"')
    site = next(shop.folder.glob("venv/lib/*/site-packages"))
    put(shop, {f"{site}/pip/t64.exe": windows(False), f"{site}/x/a.dll": windows(), "app/darwin/libb.so": MACH_O})
    for folder, name in (("venv", "t64.exe"), (site, "a.dll"), ("app", "libb.so")):
        report = shop.report("check", folder)
        assert (raised(report), report["problems"]) == ([], [])
        assert name in notes(report)


@pytest.mark.parametrize(
    ("name", "content"), [("cp311-win_amd64.pyd", windows()), ("cpython-311-darwin.so", MACH_O)], ids=["pe", "mach-o"]
)
def test_a_module_for_another_system_needs_a_twin_for_linux(shop, name, content):
    shop.build("venv")
    site = next(shop.folder.glob("venv/lib/*/site-packages"))
    put(shop, {f"{site}/x/_c.{name}": content})
    assert raised(shop.report("check", "venv")) == ["wrong-architecture"]
    shop.build('extension $SITE/x/_c$EXT _c ""')
    assert raised(shop.report("check", "venv")) == []


def test_a_package_passes_only_if_it_is_pure(shop):
    put(shop, {"w/demo/__init__.py": b"", "w/demo/t64.exe": windows(False), "w/demo/zones.tar.gz": tar({}, "gz")})
    assert shop.ldwhy(wheel(shop, platform="any")).returncode == 0
    for platform in ("macosx_11_0_arm64", "manylinux_2_34_x86_64"):
        assert platform in refusal(shop, wheel(shop, platform=platform))
    assert "t64.exe needs absent.dll" in shop.ldwhy(wheel(shop, platform="win_amd64")).stdout
    assert shop.ldwhy(wheel(shop, platform="any", extra={"demo/a.dll": windows()})).returncode == 1
    index = {"info/index.json": json.dumps({"name": "demo", "subdir": "osx-arm64"}).encode()}
    assert "osx-arm64" in refusal(shop, conda(shop, ".conda", {"a.dylib": MACH_O}, info=index))


def test_symlinks_bring_in_what_lies_outside(shop):
    shop.build(f"""{BROKEN} mkdir files folders up gone; so real/libbad.so "$A"
        ln -s ../libbad.so files; ln -s ../real folders/current; ln -s .. up/up; ln -s . up/here
        ln -s ../nothing gone/libx.so.1""")
    assert verdicts(shop.report("check", "files")) == {"files/libbad.so": "fails"}
    assert verdicts(shop.report("check", "folders")) == {"folders/current/libbad.so": "fails"}
    assert verdicts(shop.report("check", "up")) == {}
    assert "gone/libx.so.1" in refusal(shop, "gone")


def test_archives_in_a_folder_are_judged_or_refused(shop):
    shop.build(f"""{BROKEN} mkdir -p tars zips snaps; tar czf tars/tool.tar.gz libbad.so
        $PYTHON -m zipfile -c zips/tool.jar libbad.so; echo x >snaps/tool.snap""")
    assert verdicts(shop.report("check", "tars")) == {"tars/tool.tar.gz/libbad.so": "fails"}
    assert verdicts(shop.report("check", "zips")) == {"zips/tool.jar/libbad.so": "fails"}
    assert "snaps/tool.snap" in refusal(shop, "snaps")


NESTS = {
    "a.war": "zipped in.zip $1; zipped a.war in.zip",
    "a.gem": "tar czf data.tar.gz $1; echo x | gzip >metadata.gz; tar cf a.gem metadata.gz data.tar.gz",
    "a.7z": "cmake -E tar cf a.7z --format=7zip $1",
    "a.tar.gz": "cmake -E tar cf in.7z --format=7zip $1; tar czf a.tar.gz in.7z",
    "a.zip": "tar cJf in.txz $1; zipped payload in.txz; zipped a.zip payload",
    "a.run": "{ echo '#!/bin/sh'; echo exit; tar cz $1; } >a.run",
    "b.tar": "{ echo '#!/bin/sh'; echo exit; cat $1; } >setup.sh; zipped in.zip setup.sh; tar cf b.tar in.zip",
    "a.plugin": "tar czf in.tgz $1; zipped a.plugin in.tgz",
    "a-1-py3-none-any.whl": "zipped in.zip $1; write a-1.dist-info/WHEEL 'Tag: py3-none-any'; "
    "zipped a-1-py3-none-any.whl in.zip a-1.dist-info",
}


@pytest.mark.parametrize("name", NESTS)
@pytest.mark.parametrize(("content", "status"), [("code", 2), ("text", 0)])
def test_archives_within_archives_pass_only_without_native_code(shop, name, content, status):
    shop.build(f"""zipped() {{ $PYTHON -m zipfile -c "$@"; }}; pack() {{ {NESTS[name]}; }}
        cp /bin/true code; echo words >text; pack {content}; mkdir d; mv {name} d""")
    for path in ("d", f"d/{name}"):
        done = shop.ldwhy(path)
        assert (done.returncode, f"d/{name}" in done.stderr) == (status, status == 2), done.stderr


@pytest.mark.parametrize(("content", "status"), [(MACH_O, 0), (None, 1)], ids=["macos", "linux"])
def test_a_jar_for_another_system_is_data_in_a_system_folder(shop, content, status):
    put(shop, {"libjni.jnilib": content or LDWHY.read_bytes()[:4096]})
    shop.build("mkdir -p root/usr/share; $PYTHON -m zipfile -c root/usr/share/a.jar libjni.jnilib")
    assert shop.ldwhy("--root", "root", "root/usr/share").returncode == status


def test_a_compressed_program_and_endless_nesting_are_refused(shop):
    shop.build("""mkdir d e; gzip </bin/true >d/tool.gz; echo 1,2 | gzip >d/data.csv.gz; gzip </dev/null >d/empty.gz
        echo x >x; for i in $(seq 12); do tar cf y x; mv y x; done; mv x e/deep.tar""")
    [problem] = shop.report("check", "d")["problems"]
    assert problem.startswith("d/tool.gz: not examined")
    assert "nested too deeply" in refusal(shop, "e")


def test_a_tarball_of_wheels_is_refused(shop):
    shop.build('so w/libbad.so "$A"')
    path = wheel(shop)
    shop.build(f"tar cf wheels.tar {path}")
    assert path in refusal(shop, "wheels.tar")


def test_an_appimage_within_a_package_is_refused_by_name(shop):
    shop.build("cp /bin/true tool; printf 'AI\\002' | dd of=tool bs=1 seek=8 conv=notrunc; tar cf a.tar tool")
    for arguments in (["a.tar"], ["a.tar/tool"]):
        assert "a.tar/tool: not examined" in refusal(shop, *arguments)


def test_a_limit_on_ldwhy_itself_is_no_fault_of_the_file(shop):
    shop.build('so liba.so "$B $A"; truncate -s 3G liba.so; exe app "$MAIN" liba.so $(runpath $HERE)')
    limited = ("bash", "-c", 'ulimit -v 2000000; exec "$@"', "-")
    assert shop.execute(*limited, "./app").returncode == 0
    if shop.execute(*limited, LDWHY, "--version").returncode != 0:
        pytest.skip("a sanitizer needs more address space")
    for name in ("app", "."):
        done = shop.execute(*limited, LDWHY, name)
        assert (done.returncode, "ulimit -v" in done.stderr, "error[" in done.stdout) == (2, True, False)


def spoil(path, chance):
    content = path.read_bytes()
    path.unlink()
    way = chance.randrange(7)
    if way == 1:
        path.mkdir()
    elif way == 2:
        path.symlink_to(path.name)
    elif way == 3:
        os.mkfifo(path)
    elif way > 3:
        other_machine = content[:18] + b"\xb7" + content[19:]
        path.write_bytes([content[: chance.randrange(3000)], LFS, other_machine][way - 4])


def test_no_failing_verdict_goes_without_an_error_and_no_error_exits_0(shop):
    shop.build("""venv; so $SITE/base/libb.so "$B"; so $SITE/pk/liba.so "$A" $SITE/base/libb.so
        extension $SITE/pk/_c$EXT _c "$MAIN" $SITE/pk/liba.so $SITE/base/libb.so $(runpath $HERE:$HERE/../base)
        write $SITE/pk/__init__.py 'from . import _c'
        installed base 1 "" base/libb.so; installed pk 1 base pk/_c$EXT pk/liba.so; mv venv healthy""")
    for seed in range(30):
        chance = random.Random(seed)
        shutil.rmtree(shop.folder / "venv", ignore_errors=True)
        shutil.copytree(shop.folder / "healthy", shop.folder / "venv", symlinks=True)
        site = next(shop.folder.glob("venv/lib/*/site-packages"))
        spoil(site / chance.choice(["base/libb.so", "pk/liba.so"]), chance)
        module = site / f"pk/_c{EXT}"
        for arguments in (["check", module], ["check", "venv"], ["matrix", module, "--against", "venv"]):
            done = shop.ldwhy(*arguments, "--format", "json")
            assert done.returncode != 0, (seed, arguments)
            if done.stdout:
                assert_nothing_is_passed_in_silence(json.loads(done.stdout), done.returncode)


def test_only_ignore_lets_an_error_pass(shop):
    shop.build(BROKEN)
    [cause] = raised(shop.report("check", "libbad.so"))
    done = shop.ldwhy("libbad.so", "--ignore", cause)
    assert (done.returncode, "1 ignored" in done.stdout) == (0, True)
