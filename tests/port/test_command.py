"""`ldwhy port` as a command: its inputs, its flags, the headers that it corrects, and its report."""

import json
import shutil
import sysconfig

import pytest
from conftest import LDWHY
from port.porting import database, places, port, raised, write

RAW_WRITE = "#include <stdio.h>\nvoid save(FILE *file, int size) { fwrite(&size, sizeof size, 1, file); }\n"
NEEDS_FLAGS = '#include "the header.h"\n_Static_assert(sizeof NAME == 4, "");\n' + RAW_WRITE


@pytest.mark.parametrize("form", ["command", "arguments", "response file", "windows"])
def test_forms_of_a_database(shop, form):
    source = "café au lait/sävé it.c"
    write(shop, source, "\ufeff" + NEEDS_FLAGS.replace("\n", "\r\n") if form == "windows" else NEEDS_FLAGS)
    write(shop, "my includés/the header.h", "")
    write(shop, "build/inner flags.rsp", '\ufeff-I "../my includés"\r\n')
    write(shop, "build/flags.rsp", '"@inner flags.rsp"\r\n\'-DNAME="a b"\'\r\n')
    entry = {"directory": str(shop.folder / "build"), "file": f"../{source}"}
    if form == "arguments":
        entry["arguments"] = ["ccache", "gcc", "-I../my includés", '-DNAME="a b"', "-c", entry["file"]]
    elif form == "response file":
        entry["command"] = f"gcc @flags.rsp -c '../{source}'"
    else:
        entry["command"] = f'/usr/bin/cc -I"../my includés" -DNAME=\\"a\\ b\\" -o x.o -c "../{source}"'
    text = json.dumps([entry], indent=2, ensure_ascii=form == "arguments")
    write(shop, "build/compile_commands.json", "\ufeff" + text.replace("\n", "\r\n") if form == "windows" else text)
    assert places(port(shop, "-p", "build")) == [("byte-order", source, 4)]


@pytest.mark.parametrize(
    ("text", "said"),
    [("[{", "line 1"), ("{}", "not a list"), ("[]", "lists no file"), ('[{"directory": "."}]', "entry 1: key 'file'")],
)
def test_damaged_database_is_explained(shop, text, said):
    write(shop, "compile_commands.json", text)
    done = shop.ldwhy("port", "--target", "s390x", "-p", ".")
    assert done.returncode == 2
    assert said in done.stderr


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["a.c"], "--target"),
        (["--target", "s390x"], "-p"),
        (["--target", "vax", "a.c"], "riscv64-linux-gnu"),
        (["--target", "aarch64-apple-darwin", "a.c"], "no such target"),
        (["--target", "s390x", "-p", "."], "CMAKE_EXPORT_COMPILE_COMMANDS"),
        (["--target", "s390x", "absent.c"], "absent.c: No such file"),
        (["--target", "s390x", "a.c", "--", "@loop"], "includes itself"),
    ],
)
def test_wrong_usage(shop, arguments, said):
    write(shop, "a.c", "int a;\n")
    write(shop, "loop", "@loop\n")
    done = shop.ldwhy("port", *arguments)
    assert done.returncode == 2
    assert said in done.stderr


@pytest.mark.parametrize(
    ("target", "causes"),
    [
        ("s390x-ibm-linux", {"byte-order", "char-signedness"}),
        ("ppc64", {"byte-order", "char-signedness"}),
        ("powerpc64le-linux-gnu", {"char-signedness"}),
        ("arm64", {"char-signedness"}),
        ("arm-linux-gnueabihf", {"char-signedness", "type-width"}),
        ("i686", {"type-width"}),
        ("riscv64", {"char-signedness"}),
    ],
)
def test_warnings_are_only_for_targets_where_they_matter(shop, target, causes):
    write(shop, "a.c", RAW_WRITE + "int at_end(char c) { return c == EOF; }\nlong big(void) { return 1L << 40; }\n")
    assert {finding["cause"] for finding in raised(port(shop, "a.c", target=target))} == causes


def test_missing_program_names_the_package(shop):
    shutil.copy(LDWHY, shop.folder)
    done = shop.execute("./ldwhy", "port", "--target", "s390x", "a.c")
    assert done.returncode == 2
    assert "ldwhy-port is missing" in done.stderr
    assert "libclang-19-dev" in done.stderr


@pytest.mark.parametrize(("source", "package"), [("a.c", "libc6-dev-arm64-cross"), ("a.cc", "g++-aarch64-linux-gnu")])
def test_missing_headers_name_the_package(shop, source, package):
    write(shop, source, "int a;\n")
    done = shop.ldwhy("port", "--target", "aarch64", "--sysroot", shop.scratch, source)
    assert done.returncode == 2
    assert package in done.stderr


def test_flags_of_gcc_do_no_harm(shop):
    write(
        shop, "a.c", "#include <omp.h>\n#include <stdatomic.h>\nint f(atomic_int *a) { return atomic_load(a) + ONE; }\n"
    )
    write(shop, "first.h", "#define ONE TWO\n")
    flags = (
        "-fopenmp -fno-var-tracking -flto=auto -Werror -Wlogical-op --param l1-cache-size=32 -Wp,-DTWO=2 -MD -MF a.d"
    )
    database(shop, ["gcc", *flags.split(), "-I/usr/include", "-include", "first.h", "-o", "a.o", "-c", "a.c"])
    assert raised(port(shop, "-p", "build")) == []
    assert sorted(path.name for path in shop.folder.iterdir()) == ["a.c", "build", "first.h"]


def test_x86_flags(shop):
    write(shop, "a.c", "#ifdef __AVX2__\n#include <immintrin.h>\n#endif\n")
    [finding] = raised(port(shop, "a.c", "--", "-mavx2", "-march=haswell", "-O2"))
    assert (finding["cause"], finding["severity"]) == ("x86-only", "error")
    assert "-mavx2 and -march=haswell" in finding["message"]
    assert raised(port(shop, "a.c", "--", "-mavx2", target="i686")) == []


def test_assembly_file(shop):
    write(shop, "bare.S", "movq %rdi, %rax\n")
    write(shop, "guarded.S", "#ifdef __x86_64__\nmovq %rdi, %rax\n#endif\n")
    assert places(port(shop, "bare.S", "guarded.S")) == [("x86-only", "bare.S", 0)]


@pytest.mark.parametrize(
    ("text", "status"),
    [
        ("#ifdef __ELF__\nf: movq %rdi, %rax\n#endif\n", 1),
        ('#include "body.inc"\n', 1),
        ('/* %rax\n */ .section .note.GNU-stack,"",@progbits\n#define R %rax\ndescription: .long 1\n', 0),
        ("#ifdef __s390x__\nbr %r14\n#else\nmovq %rdi, %rax\n#endif\n", 0),
        ("f: cpuid; ret\n", 1),
        ("f: br %r14\n", 0),
        ("#ifdef __s390x__\nbr %r99\n#endif\n", 1),
        (".no_such_directive\n", 1),
        ("#ifndef __x86_64__\n#error not ported\n#endif\n", 2),
    ],
)
def test_assembly_is_judged_by_what_the_preprocessor_leaves(shop, text, status):
    write(shop, "a.S", text)
    write(shop, "body.inc", "mov rax, rdi\n")
    assert shop.ldwhy("port", "--target", "s390x", "a.S").returncode == status


@pytest.mark.parametrize(("instruction", "causes"), [("bcr 15,0", []), ("no_such 15,0", ["target-compile-error"])])
def test_inline_assembly_for_the_target_is_assembled(shop, instruction, causes):
    write(shop, "a.c", f'void fence(void) {{\n#ifdef __s390x__\n__asm__("{instruction}");\n#endif\n}}\n')
    assert [finding["cause"] for finding in raised(port(shop, "a.c"))] == causes
    assert [path.name for path in shop.folder.iterdir()] == ["a.c"]


def test_the_assembler_is_given_no_response_file(shop):
    write(shop, "a.s", "br %r14\n")
    write(shop, "flags", "A")
    assert port(shop, "a.s")["problems"] == []
    assert "not examined" in port(shop, "a.s", "--", "-D@flags")["problems"][0]


def test_a_database_and_a_response_file_saved_by_powershell(shop):
    write(shop, "é.c", "#ifdef SAVES\n" + RAW_WRITE + "#endif\n")
    entries = json.dumps([{"directory": ".", "file": "é.c", "command": "cc @flags -c é.c"}], ensure_ascii=False)
    (shop.folder / "compile_commands.json").write_text(entries, "utf-16")
    (shop.folder / "flags").write_text("-DSAVES\n", "utf-16")
    assert places(port(shop, "-p", ".")) == [("byte-order", "é.c", 3)]
    (shop.folder / "flags").write_text("-DSAVES\n", "utf-16-le")
    assert "flags: line 1 holds a NUL" in port(shop, "-p", ".")["problems"][0]


def test_file_that_cannot_be_parsed_is_listed_and_not_passed(shop):
    write(shop, "good.c", RAW_WRITE)
    write(shop, "bad.c", '#include "generated.h"\n')
    write(shop, "kernel.cu", "")
    done = shop.ldwhy("port", "--format", "json", "--target", "s390x", "good.c", "bad.c", "kernel.cu")
    report = json.loads(done.stdout)
    assert done.returncode == 2
    assert [target["path"] for target in report["targets"]] == ["good.c"]
    assert [problem.split(":")[0] for problem in report["problems"]] == ["bad.c", "kernel.cu"]
    assert "'generated.h' file not found" in report["problems"][0]


PYTHON_MODULE = """#define PY_SSIZE_T_CLEAN
#include <Python.h>
PyObject *f(PyObject *args, PyObject *keywords) {
  const char *text; Py_ssize_t size; PyObject *list; int small; long wide; long long widest;
  PyArg_ParseTuple(args, "s#O!i|lL:f", &text, &size, &PyList_Type, &list, &small, &wide, &widest);
  PyArg_ParseTuple(args, "s#(Oi)", &text, &size, &list, &wide);
  PyArg_ParseTupleAndKeywords(args, keywords, "|$l", NULL, &widest);
  return list;
}
"""


@pytest.mark.parametrize(
    ("target", "expected"),
    [("s390x", [("byte-order", "module.c", 6)]), ("i686", [("type-width", "module.c", 7)]), ("aarch64", [])],
)
def test_python_formats_with_headers_of_the_build_machine(shop, target, expected):
    write(shop, "module.c", PYTHON_MODULE)
    assert places(port(shop, "module.c", "--", "-I" + sysconfig.get_path("include"), target=target)) == expected


@pytest.mark.parametrize(
    ("line", "test"),
    [
        ("#define HOST_LITTLE_ENDIAN 1", "!HOST_LITTLE_ENDIAN"),
        ("#define HAVE_LITTLE_ENDIAN", "!defined(HAVE_LITTLE_ENDIAN)"),
        ("#define HAVE_LITTLE_ENDIAN 1", "!defined(HAVE_LITTLE_ENDIAN)"),
        ("#define IS_BIG_ENDIAN 0 /* from\n the configure step */", "IS_BIG_ENDIAN"),
        ("/* #undef WORDS_BIGENDIAN */", "defined WORDS_BIGENDIAN"),
        ("#define LIB_BYTEORDER 1234", "LIB_BYTEORDER == 4321"),
        (
            "#define LIB_BYTE_ORDER LIB_LITTLE_ENDIAN\n#define LIB_LITTLE_ENDIAN 1\n#define LIB_BIG_ENDIAN 2",
            "LIB_BYTE_ORDER == LIB_BIG_ENDIAN",
        ),
    ],
)
def test_header_that_fixes_the_byte_order(shop, line, test):
    write(shop, "config.h", f"#ifndef CONFIG_H\r\n#define CONFIG_H\r\n{line}\r\n#endif\r\n")
    for name in ("a.c", "b.c"):
        write(shop, name, f'#include "config.h"\n#if {test}\nint broken = missing;\n#endif\n')
    header = ("byte-order", "config.h", 3)
    assert places(port(shop, "a.c", "b.c")) == [
        ("target-compile-error", "a.c", 3),
        header,
        ("target-compile-error", "b.c", 3),
        header,
    ]
    assert raised(port(shop, "a.c", target="aarch64")) == []


def test_flag_that_fixes_the_byte_order(shop):
    write(shop, "a.c", "#if !IS_LITTLE_ENDIAN\nint broken = missing;\n#endif\n")
    error, flag = raised(port(shop, "a.c", "--", "-DIS_LITTLE_ENDIAN=1"))
    assert error["cause"] == "target-compile-error"
    assert "IS_LITTLE_ENDIAN is 1" in flag["message"]


def test_macros_that_do_not_describe_the_machine(shop):
    write(
        shop,
        "a.c",
        """#include <endian.h>
#define FILE_IS_LITTLE_ENDIAN 1
#define MY_LITTLE_ENDIAN 1
#define MY_BIG_ENDIAN 0
#if __BYTE_ORDER == __LITTLE_ENDIAN
#define HOST_BIG_ENDIAN 0
#else
#define HOST_BIG_ENDIAN 1
#endif
int swaps(int order) { return (order == MY_BIG_ENDIAN) != HOST_BIG_ENDIAN; }
int f(void) { return FILE_IS_LITTLE_ENDIAN && swaps(MY_LITTLE_ENDIAN); }
""",
    )
    assert raised(port(shop, "a.c")) == []


def test_one_root_cause_lists_every_line(shop):
    start = "#include <dmlc/io.h>\nenum class Kind : short { A };\n"
    write(shop, "a.cc", start + "void f(dmlc::Stream &out) {\n  out.Write(Kind::A);\n  out.Write(Kind::A);\n}\n")
    write(
        shop,
        "b.cc",
        start + "template <class T> void put(dmlc::Stream &out, T t) { out.Write(t); }\n"
        "void g(dmlc::Stream &out) { put(out, Kind::A); }\n",
    )
    text = shop.ldwhy("port", "--target", "s390x", "a.cc", "b.cc").stdout
    assert text.count("error[") == 1
    assert "a.cc:4, a.cc:5, b.cc:4 and b.cc:3" in text
    assert "static_cast<short>" in text
    assert (
        "DMLC_IO_NO_ENDIAN_SWAP differs between the two: it depends on __BYTE_ORDER, which is 1234 here and 4321"
        in text
    )


@pytest.mark.parametrize(
    ("above", "beside", "count"),
    [
        ("", "// ldwhy: ignore", 0),
        ("/* ldwhy: ignore[type-width, byte-order] a cache of this machine */", "", 0),
        ("", "// ldwhy: ignore[type-width]", 1),
        ("int other;  // ldwhy: ignore", "", 1),
        ("", 'const char *text = "// ldwhy: ignore";', 1),
    ],
)
def test_comment_silences_a_line(shop, above, beside, count):
    include, function = RAW_WRITE.splitlines()
    write(shop, "a.c", f"{include}\n{above}\n{function} {beside}\n")
    assert len(raised(port(shop, "a.c"))) == count


def test_system_headers_raise_nothing(shop):
    write(shop, "theirs/save.h", RAW_WRITE)
    write(shop, "a.c", "#include <save.h>\n")
    assert raised(port(shop, "a.c", "--", "-isystem", "theirs")) == []
    assert places(port(shop, "a.c", "--", "-Itheirs")) == [("byte-order", "theirs/save.h", 2)]


def test_count_by_component_and_exit_status(shop):
    write(shop, "io/save.c", RAW_WRITE)
    write(shop, "simd/fast.c", "#include <emmintrin.h>\n")
    write(shop, "tools/main.c", "int main(void) {}\n")
    database(
        shop,
        ["cc", "-o", "CMakeFiles/store.dir/io/save.c.o", "-c", "io/save.c"],
        ["cc", "-o", "simd/CMakeFiles/kernels.dir/fast.c.o", "-c", "simd/fast.c"],
        ["cc", "-c", "tools/main.c"],
    )
    command = ["port", "--target", "s390x", "-p", "build"]
    done = shop.ldwhy(*command)
    assert done.returncode == 1
    rows = [line.split() for line in done.stdout.splitlines()[-5:-2]]
    assert rows == [["kernels", "1", "1", "1", "0"], ["store", "1", "0", "0", "1"], ["tools", "1", "0", "0", "0"]]
    assert shop.ldwhy(*command, "io", "tools/main.c").returncode == 0
    assert shop.ldwhy(*command, "io", "--fail-on", "warning").returncode == 1
    assert shop.ldwhy(*command, "--ignore", "x86-only:simd/*").returncode == 0
