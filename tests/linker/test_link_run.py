"""`ldwhy link --run`: the command is run as it is, and only a link's fault makes ldwhy speak."""

import json
import os
import shlex
import shutil
import signal
import subprocess
import sysconfig
import time

import pytest
from conftest import LDWHY

ZLIB = "const char *zlibVersion(void); int f(void) { return *zlibVersion(); }"


def run(shop, command, *options, **keywords):
    return shop.ldwhy("link", "--run", *options, "--", *shlex.split(command), **keywords)


def assert_passes(shop, command, *options, output="x.so", **keywords):
    done = run(shop, command, *options, **keywords)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
    (shop.folder / output).unlink()


def assert_is_stopped(shop, command, *options, output="x.so", **keywords):
    done = run(shop, command, *options, **keywords)
    assert (done.returncode, done.stdout) == (1, ""), done.stderr
    assert not (shop.folder / output).exists()
    assert list(shop.scratch.glob("ldwhy-*")) == []
    return done.stderr


def fake_compiler(shop, script):
    (shop.folder / "my-cc").write_text(f"#!/bin/sh\n{script}\n")
    (shop.folder / "my-cc").chmod(0o755)


@pytest.mark.parametrize(
    "command",
    [
        "gcc -shared a.o {} -o x.so",
        "gcc -shared -fPIC -flto a.c {} -ox.so -fuse-ld=gold",
        "env A=b nice gcc @words {} -Wl,-o,x.so",
        "ld -shared a.o {} -o x.so",
    ],
)
def test_an_open_library_is_explained_and_removed(shop, command):
    shop.build(f"object a.o '{ZLIB}'; write a.c '{ZLIB}'; write words '-shared a.o'")
    assert_passes(shop, command.format("-lz"))
    assert "-lz" in assert_is_stopped(shop, command.format(""))


def test_a_link_that_cannot_be_modelled_is_judged_by_its_output(shop):
    command = "gcc -shared -fPIC -xc - -o x.so"
    assert "libz.so.1" in assert_is_stopped(shop, command, input=ZLIB)
    assert_passes(shop, command + " -lz", input=ZLIB)
    done = shop.ldwhy("link", "--run", "--", "sh", "-c", command, input=ZLIB)
    assert done.returncode == 0 and "nothing was checked" in done.stderr


def test_a_failure_is_explained_after_the_linkers_own_words(shop):
    shop.build(f"object a.o '{ZLIB} int main(void) {{ return f(); }}'; write bad.c 'no C'")
    bare, done = shop.execute("gcc", "a.o"), run(shop, "gcc a.o")
    assert done.returncode == 1 and done.stderr.startswith(bare.stderr) and "gcc a.o -lz" in done.stderr
    for command in ("gcc bad.c", "gcc absent.o", "gcc a.o -lz -Wl,--hash-style=none-such"):
        assert run(shop, command).stderr == shop.execute(*command.split()).stderr


def test_a_link_for_another_system_is_left_alone(shop):
    shop.build(f"CC=x86_64-w64-mingw32-gcc object a.o '{ZLIB}'")
    command = "x86_64-w64-mingw32-gcc -shared a.o -o x.dll"
    assert run(shop, command).stderr == shop.execute(*command.split()).stderr


def test_the_library_that_counts_is_the_one_that_was_linked(shop):
    shop.build(f"object a.o '{ZLIB}'; so old/libz.so.1 'int other;'; ln -s libz.so.1 old/libz.so")
    for words in ("-Lold -lz", "old/libz.so"):
        assert_is_stopped(shop, f"gcc -shared a.o -Wl,--no-as-needed {words} -o x.so")


def test_a_healthy_link_starts_no_other_program(shop):
    shop.build("""object a.o "$A"; so l/libb.so.1 "$B"; ln -s libb.so.1 l/libb.so""")
    fake_compiler(shop, 'echo >>calls; exec gcc "$@"')
    assert_passes(shop, "./my-cc -shared a.o -L l -lb -o x.so")
    assert (shop.folder / "calls").read_text() == "\n"


@pytest.mark.parametrize(
    ("entry", "symbol", "output"),
    [
        ("PyInit_x", "PyLong_FromLong", "x.so"),
        ("luaopen_x", "lua_pushnil", "x.so"),
        ("napi_register_module_v1", "napi_create_object", "x.node"),
        ("caml_plugin_header", "any_name_at_all", "x.cmxs"),
    ],
)
def test_a_known_hosts_symbols_may_stay_open(shop, entry, symbol, output):
    source = f"int {symbol}(void); double cbrt(double); int {entry}(int x) {{ return {symbol}() + cbrt(x); }}"
    udev = "int udev_new(void); int f(void) { return udev_new(); }"
    shop.build(f"object a.o '{source}'; object z.o '{udev}'; object plain.o '{source.replace(entry, 'plain')}'")
    assert_passes(shop, f"gcc -shared a.o -o {output}", output=output)
    said = assert_is_stopped(shop, f"gcc -shared a.o z.o -o {output}", output=output)
    assert said.count("error[") == 1 and "-ludev" in said
    assert symbol in assert_is_stopped(shop, "gcc -shared plain.o -lm -o x.so")


def test_a_projects_own_plugins(shop):
    shop.build(
        f"""object a.o 'int app_log(void), app_exit(void); int init(void) {{ return app_log() + app_exit(); }}'
        exe "$SCRATCH/app" 'int app_log, app_exit; int main(void) {{}}' -rdynamic; object z.o '{ZLIB}'"""
    )
    command = "gcc -shared a.o -o x.so"
    assert "--allow-undefined 'app_*'" in assert_is_stopped(shop, command)
    assert_passes(shop, command, "--allow-undefined", "app_*")
    assert_passes(shop, command, "--host", shop.scratch / "app")
    assert_passes(shop, "gcc -shared z.o -lz -o x.so", "--host", "not-built-yet")
    assert run(shop, command, "--host", "not-built-yet").returncode == 2
    assert "app_log" not in assert_is_stopped(shop, command + " z.o", "--allow-undefined", "app_*").split("note")[0]
    assert shop.ldwhy("link", "--allow-undefined", "app_*", "--", *command.split()).returncode == 0


def test_an_archive_inside_a_rust_crate_leads_to_its_pc_file(shop):
    shop.build(
        f"""archive l/libtopo.a '{ZLIB}'; mkdir deps; cp l/libtopo.a deps/libtopo_sys-12ab.rlib
        write l/pkgconfig/topo.pc "$(printf 'Name: t\\nVersion: 1\\nLibs: -L%s/l -ltopo\\nLibs.private: -lz' "$PWD")"
        object a.o 'int f(void); int g(void) {{ return f(); }}'"""
    )
    said = assert_is_stopped(shop, "gcc -shared a.o deps/libtopo_sys-12ab.rlib -L l -o x.so")
    assert "topo.pc:4 lists -lz" in said and "cargo:rustc-link-lib=z" in said and "corrected command" not in said


def test_policy(shop):
    shop.build(f"object a.o '{ZLIB}'")
    command = "gcc -shared a.o -o x.so"
    assert_passes(shop, command, "--ignore", "underlinked:x.so")
    report = assert_is_stopped(shop, command, "--format", "json")
    assert json.loads(report)["targets"][0]["findings"][0]["cause"] == "underlinked"
    assert_passes(shop, command, "--baseline", "/dev/stdin", input=report)
    assert run(shop, command, "--ignore", "no-such-cause").returncode == 2
    assert not (shop.folder / "x.so").exists()
    unused = command + " -lz -Wl,--no-as-needed -lm"
    assert "overlinked" in assert_is_stopped(shop, unused, "--audit", "--fail-on", "warning")


@pytest.mark.parametrize(
    "command",
    [
        "gcc -c a.c",
        "gcc --version",
        "gcc -shared -print-file-name=libz.so",
        "gcc -shared -Wl,--version -o old.so",
        "gcc -r a.o -o all.o",
        "ar rcs liba.a a.o",
        "gcc -shared a.o -o /dev/null",
        "gcc -shared a.o -o libconftest.so",
        "gcc a.o -o conftest",
        "gcc a.o -o cmTC_1f2e3",
    ],
)
def test_what_is_no_link_of_the_build_passes_through(shop, command):
    shop.build(f"object a.o '{ZLIB}'; write a.c '{ZLIB}'; gcc -shared a.o -o old.so")
    bare, done = shop.execute(*command.split()), run(shop, command)
    said = [[line for line in one.stderr.splitlines() if "/tmp/" not in line] for one in (bare, done)]
    assert (done.returncode, done.stdout, said[1]) == (bare.returncode, bare.stdout, said[0])
    assert (shop.folder / "old.so").exists()


def test_streams_and_status_are_the_commands(shop):
    fake_compiler(shop, "cat; echo said >&2; exit 7")
    done = run(shop, "./my-cc a.o", input="fed")
    assert (done.returncode, done.stdout, done.stderr) == (7, "fed", "said\n")
    fake_compiler(shop, "kill -SEGV $$")
    assert run(shop, "./my-cc a.o").returncode == -signal.SIGSEGV
    assert [run(shop, command).returncode for command in ("./absent-cc a.o", "./absent-cc -c a.c")] == [127, 127]


@pytest.mark.parametrize(
    "script",
    [
        '[ -e ended ] && exit 1; trap "exec >ended; kill \\$!; exit 1" TERM; sleep 60 & touch waiting; wait',
        '[ -e x.so ] || exec gcc "$@"; touch ended waiting; exec sleep 60',
    ],
    ids=["while-linking", "while-explaining"],
)
def test_a_signal_reaches_the_command_and_leaves_no_open_library(shop, script):
    shop.build(f"object a.o '{ZLIB}'")
    fake_compiler(shop, script)
    command = [LDWHY, "link", "--run", "--", "./my-cc", "-shared", "a.o", "-o", "x.so"]
    with subprocess.Popen(command, cwd=shop.folder) as process:
        while not (shop.folder / "waiting").exists() and process.poll() is None:
            time.sleep(0.01)
        process.terminate()
        assert process.wait(30) != 0
    assert (shop.folder / "ended").exists() and not (shop.folder / "x.so").exists()


def test_ldwhy_cc_takes_its_settings_from_variables(shop):
    shop.build(f"object a.o '{ZLIB}'; touch zlib-file")
    command = (LDWHY.with_name("ldwhy-cc"), "-shared", "a.o", "-o", "x.so")
    assert shop.execute(*command).returncode == 1
    assert shop.execute(*command, env={"LDWHY_LINK_OPTIONS": "--allow-undefined zlib*"}).returncode == 0
    assert shop.execute(*command, env={"LDWHY_LINK_DISABLE": "1"}).returncode == 0
    assert shop.execute(command[0], "hello", env={"LDWHY_CC": "echo -n"}).stdout == "hello"


def test_without_run_it_says_that_nothing_was_written(shop):
    shop.build(f"object a.o '{ZLIB}'")
    done = shop.ldwhy("link", "--", "gcc", "-shared", "a.o", "-lz", "-o", "x.so")
    assert done.returncode == 0 and "nothing was written" in done.stdout and "--run" in done.stdout
    assert os.listdir(shop.folder) == ["a.o"]


@pytest.mark.skipif(not shutil.which("nvcc"), reason="needs nvcc")
def test_nvcc(shop):
    shop.build(f"archive libtopo.a '{ZLIB}'; object a.o 'int f(), (*g)() = f;'; write words a.o")
    command = "nvcc -shared -Xcompiler -fPIC,-O2 --options-file words libtopo.a -o x.so"
    assert_passes(shop, command + " -lz")
    assert "put -lz after libtopo.a" in assert_is_stopped(shop, command)
    assert "put -lz after libtopo.a" in assert_is_stopped(shop, command + " -Xlinker -z,defs")


def test_a_file_named_after_a_library_does_not_hide_it(shop):
    source = f"{ZLIB} int own_helper(void); int g(void) {{ return own_helper(); }}"
    shop.build(f"write z.c '{source}'; object a.o '{source}'; cp a.o z.os")
    for words, output in (("-fPIC z.c", "x.so"), ("z.os", "x.so"), ("a.o", "z.so"), ("a.o", "libz.so")):
        command = f"gcc -shared {words} -o {output}"
        stopped = assert_is_stopped(shop, command, "--format", "json", output=output)
        shop.execute(*command.split())
        for report in (stopped, shop.ldwhy("check", "--format", "json", f"./{output}").stdout):
            findings = [one for one in json.loads(report)["targets"][0]["findings"] if one["severity"] == "error"]
            told = {one["cause"]: [symbol["name"] for symbol in one["symbols"]] for one in findings}
            assert told == {"underlinked": ["zlibVersion"], "never-defined": ["own_helper"]}
        (shop.folder / output).unlink()


def test_a_library_is_not_told_to_link_its_installed_self(shop):
    shop.build(f"object a.o '{ZLIB} int inflate(void) {{ return 0; }}'")
    said = assert_is_stopped(shop, "gcc -shared a.o -o libz.so.1.9", output="libz.so.1.9")
    assert "is another build of this library" in said and "fix: add the source file" in said
    assert "underlinked" not in said and "-lz" not in said


def test_an_extensions_own_py_names_are_not_left_to_python(shop):
    source = (
        "int PyLong_OfAnotherBuild(void), {0}(void); int PyInit_x(void) {{ return PyLong_OfAnotherBuild() + {0}(); }}"
    )
    shop.build(f"object a.o '{source.format('PyFoo_New')}'; object b.o '{source.format('PyList_New')}'")
    output = "x" + sysconfig.get_config_var("EXT_SUFFIX")
    assert_passes(shop, f"gcc -shared b.o -o {output}", output=output)
    said = assert_is_stopped(shop, f"gcc -shared a.o -o {output}", output=output)
    assert "1 undefined symbol: PyFoo_New" in said and "-Wl,-z,defs" not in said
    assert_passes(shop, "gcc -shared a.o -o x.cpython-399-any.so", output="x.cpython-399-any.so")


def test_flags_are_offered_only_for_the_archive_that_they_name(shop):
    shop.build(
        f"""archive l/libtopo.a '{ZLIB}'; mkdir mine; cp l/libtopo.a mine
        write l/pkgconfig/topo.pc "$(printf 'Name: t\\nVersion: 1\\nLibs: -L%s/l -ltopo\\nLibs.private: -lz' "$PWD")"
        object a.o 'int f(void); int g(void) {{ return f(); }}'"""
    )
    assert "ldwhy flags" in assert_is_stopped(shop, "gcc -shared a.o l/libtopo.a -o x.so")
    said = assert_is_stopped(shop, "gcc -shared a.o mine/libtopo.a -o x.so")
    assert "topo.pc" in said and "ldwhy flags" not in said


def test_advice_for_meson_and_for_a_library_of_the_same_libtool_tree(shop):
    shop.build(
        f"""object x.so.p/a.o '{ZLIB}'; object a.o "$A"; so core/.libs/libb.so.1 "$B"
        touch core/libb.la; mkdir .libs"""
    )
    assert "add '-lz' to the link_args" in assert_is_stopped(shop, "gcc -shared x.so.p/a.o -o x.so")
    said = assert_is_stopped(shop, "gcc -shared a.o -o .libs/x.so", output=".libs/x.so")
    assert "add core/libb.la at the end of x_la_LIBADD" in said


def test_a_setting_whose_first_word_setuptools_has_replaced(shop):
    shop.build(f"object a.o '{ZLIB}'")
    done = run(shop, "g++ -O2 link --run -- gcc -shared a.o -o x.so")
    assert done.returncode == 1 and "set CC=ldwhy-cc CXX=ldwhy-c++" in done.stderr
