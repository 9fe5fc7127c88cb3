"""`ldwhy link -- COMMAND`: what the cases in tests/cases cannot express."""

import re

import pytest

UDEV = "archive libb.a 'void *udev_unref(void *); int b(void) { return !udev_unref(0); }'; object a.o \"$A\"\n"


def link(shop, command, *options):
    [target] = shop.report("link", *options, "--", *command.split())["targets"]
    return target


def causes(target, severity):
    return [finding["cause"] for finding in target["findings"] if finding["severity"] == severity]


def test_each_flag_goes_to_its_place_and_nothing_is_written(shop):
    shop.build(UDEV + "write rest.rsp '-o out'")
    before = sorted(shop.folder.iterdir())
    for command, corrected in [
        ("gcc -shared a.o libb.a @rest.rsp", "gcc -shared a.o libb.a -ludev @rest.rsp"),
        ("gcc -shared -Wl,--as-needed -ludev a.o libb.a", "gcc -shared -Wl,--as-needed a.o libb.a -ludev"),
        ("ccache gcc -shared libb.a a.o", "ccache gcc -shared a.o libb.a -ludev"),
        (
            "ld -shared a.o -L . -Bstatic -l b",
            "ld -shared a.o -L . -Bstatic -l b --push-state -Bdynamic -ludev --pop-state",
        ),
    ]:
        assert link(shop, command)["corrected_command"] == corrected.split()
    assert sorted(shop.folder.iterdir()) == before


def test_a_python_extension_leaves_only_the_interpreters_symbols_open(shop):
    shop.build("""
        object ext.o 'void *PyModule_Create2(); extern char _Py_NoneStruct;
            void *PyInit_ext() { return PyModule_Create2(&_Py_NoneStruct); }'
        object other.o 'void *udev_unref(void *); int b(void) { return !udev_unref(0); }'""")
    healthy = link(shop, "gcc -shared ext.o -o ext.so")
    assert (healthy["verdict"], causes(healthy, "note")) == ("loads", ["assumption"])
    broken = link(shop, "gcc -shared ext.o other.o -o ext.so")
    assert [symbol["name"] for symbol in broken["findings"][0]["symbols"]] == ["udev_unref"]
    assert broken["corrected_command"] == ["gcc", "-shared", "ext.o", "other.o", "-ludev", "-o", "ext.so"]


def test_a_plugin_leaves_its_hosts_symbols_open(shop):
    shop.build("""object a.o "$A"; exe host "$B int main() {}" -rdynamic""")
    assert link(shop, "gcc -shared a.o")["verdict"] == "fails"
    assert link(shop, "gcc -shared a.o", "--host", "host")["verdict"] == "loads"


def test_audit_finds_unused_libraries_and_paths(shop):
    shop.build("""object a.o "$A"; shared lib/libb.so "$B" """)
    command = "gcc -shared a.o -Wl,--no-as-needed lib/libb.so -ludev -o out"
    assert link(shop, command)["findings"] == []
    target = link(shop, command, "--audit")
    assert target["verdict"] == "loads"
    assert target["needed"] == ["lib/libb.so", "libudev.so.1", "libc.so.6"]
    assert sorted(causes(target, "warning")) == ["baked-path", "overlinked"]
    shop.execute(*target["corrected_command"])
    assert re.findall(r"NEEDED.*\[(.*)\]", shop.execute("readelf", "-d", "out").stdout) == ["libb.so", "libc.so.6"]
    assert link(shop, " ".join(target["corrected_command"]), "--audit")["findings"] == []
    assert causes(link(shop, "gcc -shared a.o -Llib -lb -Wl,-rpath,/opt/x:$ORIGIN", "--audit"), "warning") == [
        "baked-path"
    ]


@pytest.mark.parametrize(
    "saved", [b"%s\n%s\n", b"%s\r\n%s\r\n", b"\xef\xbb\xbf%s\r\n%s", b"%s \\\n  %s\n", b"%s \\\r\n%s"]
)
def test_text_files_read_the_same_however_they_are_saved(shop, saved):
    shop.build(UDEV + "mkdir 'dé jà'; mv libb.a 'dé jà'")
    (shop.folder / "libs.ld").write_bytes(saved % ('GROUP ( "dé jà/libb.a"'.encode(), b"/* a comment */ -lm )"))
    (shop.folder / "v.map").write_bytes(saved % (b"{ global: a;", b"local: *; };"))
    (shop.folder / "link.rsp").write_bytes(saved % (b"a.o -Wl,--version-script=v.map", b"libs.ld"))
    target = link(shop, "gcc -shared @link.rsp")
    is_marked = b"\\" in saved or saved.startswith(b"\xef")
    assert causes(target, "error") == ["underlinked", *["damaged-file"] * is_marked]
    assert "-ludev" in target["findings"][0]["fix"][0]


@pytest.mark.parametrize(
    ("script", "words"),
    [
        ("INPUT ( libx.so )", "names itself"),
        ("GROUP ( a.o", "line 2 ends in the middle"),
        ("<html>\\n<body>", "line 2"),
    ],
)
def test_a_bad_linker_script_is_a_finding(shop, script, words):
    shop.build(f"""object a.o "$B"; printf '{script}\\n' >libx.so""")
    [finding] = link(shop, "gcc -shared a.o -L. -lx")["findings"]
    assert finding["cause"] == "damaged-file"
    assert words in finding["evidence"][0]


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("", "either"),
        ("gcc", "no file to link"),
        ("gcc absent.o", "absent.o: No such file"),
        ("gcc -c a.c", "only compiles"),
        ("gcc a.c", "error"),
        ("gcc --no-such-option a.o", "--no-such-option"),
        ("gcc @loop.rsp", "includes itself"),
        ("gcc @huge.rsp", "64 MiB"),
        ("gcc @absent.rsp", "absent.rsp"),
        ("gcc @wide.rsp", "UTF-16"),
        ("absent-gcc a.o", "absent-gcc: No such file"),
        ("touch made", "not a compiler driver"),
    ],
)
def test_what_cannot_be_judged_is_refused(shop, command, words):
    shop.build("write loop.rsp @loop.rsp; write a.c 'not C'; printf '\\xff\\xfea\\0' >wide.rsp")
    shop.build("truncate -s 100G huge.rsp")
    done = shop.ldwhy("link", "--", *command.split())
    assert done.returncode == 2
    assert words in done.stderr
    assert not (shop.folder / "made").exists()


SHAPES = {
    "own": "int g; int *f(void) { return &g; }",
    "static": "static int g; int *f(void) { return &g; }",
    "foreign": "extern char **environ; char **f(void) { return environ; }",
    "call": "int puts(const char *); int f(const char *s) { return puts(s); }",
    "thread": "__thread int g; int f(void) { return g; }",
}


@pytest.mark.parametrize(
    ("compiler", "linkers"),
    [("gcc", ["bfd", "gold", "lld", "mold"]), ("aarch64-linux-gnu-gcc", ["bfd"]), ("i686-linux-gnu-gcc", ["bfd"])],
)
def test_not_pic_agrees_with_the_linker(shop, compiler, linkers):
    for name, text in SHAPES.items():
        (shop.folder / f"{name}.c").write_text(text)
    shop.build("for m in no-pic PIE; do mkdir $m; (cd $m; $CC -O -f$m -c ../*.c); done", cc=compiler)
    wrong = []
    for linker in linkers:
        for path in sorted(shop.folder.glob("*/*.o")):
            for more in ["", "-Wl,-Bsymbolic"] if path.stem == "own" else [""]:
                command = f"{compiler} -fuse-ld={linker} -shared {path.relative_to(shop.folder)} {more}"
                truth = shop.execute(*command.split(), "-Wl,-z,defs")
                if causes(link(shop, command), "error") != (["not-pic"] if truth.returncode else []):
                    wrong.append(f"{command}: {truth.stderr or 'links'}")
    assert not wrong, "\n".join(wrong)
