"""Commands that unpack their libraries, and take them away again."""

import json

import pytest
from observe.watching import UDEV, labels, program, run


def unpacking(command, folder="unpacked"):
    return ("sh", "-c", f"cp -a payload {folder}; {command}; status=$?; rm -r {folder}; exit $status")


@pytest.mark.parametrize(("place", "cause"), [("payload/lib", "search-path"), ("lost", "not-installed")])
def test_a_program_that_is_gone(shop, place, cause):
    shop.build(f"""so {place}/libb.so.1.0 "$B" -Wl,-soname,libb.so.1; ln -s libb.so.1.0 {place}/libb.so.1
        exe payload/bin/tool 'int b(void); int main(void) {{ return b(); }}' {place}/libb.so.1; rm -rf lost""")
    _, [finding] = run(shop, *unpacking("unpacked/bin/tool"))
    assert (finding["severity"], finding["cause"]) == ("error", cause)
    assert "was there only while the command ran" in json.dumps(finding)
    assert "patchelf" not in json.dumps(finding)


@pytest.mark.parametrize(
    "body",
    [
        'void *h = dlopen("./1.tmp", RTLD_NOW); unlink("1.tmp"); return !h;',
        'void *h = dlopen("./1.tmp", RTLD_LAZY); unlink("1.tmp"); ((int (*)(void))dlsym(h, "f"))();',
    ],
    ids=["refused", "deleted-before-the-call"],
)
def test_a_library_that_its_host_extracts_and_deletes(shop, body):
    shop.build(f"so packed {UDEV} -Wl,-z,lazy; {program(body)}")
    _, [finding] = run(shop, "sh", "-c", "cp packed 1.tmp; ./app")
    assert (finding["severity"], finding["cause"]) == ("error", "underlinked")
    assert "-ludev" in finding["fix"][0]


LEAK = f"""so lib/libb.so "$B"; so payload/libb.so "$EMPTY"
    exe helper 'int b(void); int main(void) {{ return b() - 1; }}' lib/libb.so $(runpath "$HERE/lib")
    {program('return system("./helper") != 0;')}"""


@pytest.mark.parametrize(("folder", "value"), [("_MEI123", "LD_LIBRARY_PATH_ORIG"), ("unpacked", "as it was before")])
def test_a_library_path_that_leaks_to_a_child(shop, folder, value):
    shop.build(LEAK)
    _, [finding] = run(shop, *unpacking(f"LD_LIBRARY_PATH=$PWD/{folder} ./app", folder))
    assert (finding["severity"], finding["cause"]) == ("error", "wrong-copy")
    assert finding["fix"][0].startswith("have app start other programs with LD_LIBRARY_PATH")
    assert value in finding["fix"][0]


def test_a_library_path_that_was_set_for_the_program_itself_is_no_leak(shop):
    shop.build(LEAK)
    _, findings = run(shop, "sh", "-c", "LD_LIBRARY_PATH=$PWD/payload ./helper")
    assert labels(findings) == [("error", "wrong-copy")]
    assert "out of LD_LIBRARY_PATH" in findings[0]["fix"][0]


def test_the_server_of_a_mount_is_let_go(shop):
    serve = """if (fork()) return wait(0) < 0;
        open("/dev/fuse", O_RDWR); return system("grep TracerPid /proc/$PPID/status");"""
    shop.build(program(serve))
    done = shop.ldwhy("run", "--", "./app")
    assert (done.returncode, done.stderr.split()) == (0, ["TracerPid:", "0"])


def test_a_build_for_musl_is_blamed_and_not_the_linker_script_that_it_finds(shop):
    shop.build("so a.so '#include <stdio.h>\nint a(void) { return puts(\"\"); }'", cc="musl-gcc")
    shop.build(program('if (!dlopen("./a.so", RTLD_NOW)) return fprintf(stderr, "%s\\n", dlerror()) > 0;'))
    _, findings = run(shop, "./app")
    assert labels(findings) == [("error", "wrong-libc")]
