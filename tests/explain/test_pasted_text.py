"""Logs from another machine: what each line shows alone, however it was pasted."""

import html
import json
import re
import textwrap

import pytest

SITE = "/srv/absent/venv/lib/python3.11/site-packages"
EXT = f"{SITE}/ops/_C.cpython-311-x86_64-linux-gnu.so"
OLD_ABI = "_ZN5frame3jit11parseSchemaERKSsb"
NEW_ABI = "_ZN5frame6detail9checkFailEPKcS2_jRKNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEE"
ABSENT = "cannot open shared object file: No such file or directory"

# The text, the cause, and words that the finding must hold.
SHAPES = [
    (f"{EXT}: undefined symbol: {OLD_ABI}", "cxx-abi", ["frame::jit::parseSchema(std::string const&, bool)", "ABI=0"]),
    (f"{EXT}: undefined symbol: {NEW_ABI}", "version-skew", ["frame::detail::checkFail", "ABI=1", f"check {EXT}"]),
    (f"{EXT}: undefined symbol: udev_unref", "underlinked", ["libudev.so.1", "-ludev"]),
    (f"{EXT}: undefined symbol: __gxx_personality_v0", "underlinked", ["g++"]),
    (f"{EXT}: undefined symbol: _ZSt28__throw_bad_array_new_lengthv", "runtime-too-old", ["GCC 11"]),
    (f"{EXT}: undefined symbol: _Z11zlibVersionv", "c-linkage", ["libz.so.1", "extern"]),
    (f"{EXT}: undefined symbol: _ZTIN5frame4BaseE", "missing-rtti", ["-fno-rtti"]),
    (f"{EXT}: undefined symbol: _ZTV5Shape", "never-defined", ["virtual"]),
    (f"{EXT}: undefined symbol: _PyGen_Send", "python-mismatch", ["_PyGen_Send"]),
    (f"{EXT}: undefined symbol: wholly_unknown_name", "unexplained", ["wholly_unknown_name"]),
    (f"{EXT}: undefined symbol: _ZN5frame6detail9checkFailEPKcS2_jRKNSt7__cx…", "version-skew", ["cut short"]),
    (f"{EXT}: undefined symbol: blasLtRun, version libblasLt.so.11", "wrong-copy", ["blasLtRun", "libblasLt.so.11"]),
    ("./tool: symbol lookup error: /srv/libx.so.2: undefined symbol: zlibVersion", "underlinked", ["libx.so.2", "-lz"]),
    (
        "/srv/libx.so: symbol fresh, version GLIBC_2.34 not defined in file libc.so.6 with link time reference",
        "runtime-too-old",
        ["libx.so", "fresh", "glibc 2.34"],
    ),
    (f"ImportError: libabsent.so.4: {ABSENT}", "not-installed", ["libabsent.so.4"]),
    (f"ImportError: libcuda.so.1: {ABSENT}", "not-installed", ["driver"]),
    (f"ImportError: libudev.so.0: {ABSENT}", "other-variant", ["libudev.so.1"]),
    (f"ImportError: libpython3.4m.so.1.0: {ABSENT}", "python-mismatch", ["libpython3.4m"]),
    (f"Error: libc.musl-x86_64.so.1: {ABSENT}", "wrong-libc", ["musl"]),
    (f"OSError: /srv/a/../lib/libabsent.so: {ABSENT}", "not-installed", ["architecture"]),
    (f"/srv/tool: error while loading shared libraries: libz.so.1: {ABSENT}", "not-installed", ["check /srv/tool"]),
    (f"/srv/tool: error while loading shared libraries: /build/libq.so: {ABSENT}", "baked-path", ["soname"]),
    ("/srv/tool: error while loading shared libraries: libq.so: unheard of", "unexplained", ["libq.so", "/srv/tool"]),
    (
        "/srv/node: /lib64/libc.so.6: version `GLIBC_2.28' not found (required by /srv/node)",
        "runtime-too-old",
        ["GLIBC_2.28", "Debian 10", "check /srv/node"],
    ),
    (
        "/usr/lib64/libstdc++.so.6: version `GLIBCXX_3.4.29' not found (required by /srv/conda/envs/a/lib/libq.so)",
        "wrong-copy",
        ["GLIBCXX_3.4.29", "GCC 11", "/srv/conda/envs/a/lib/libq.so"],
    ),
    ("/srv/libssl.so: version `SSL_1_1_1' not found (required by /srv/libq.so)", "version-skew", ["SSL_1_1_1"]),
    ("Error: /lib64/libm.so.6: version GLIBC_2.29 not found", "runtime-too-old", ["glibc 2.29"]),
    ("/srv/libgomp-d22c30c5.so.1: cannot allocate memory in static TLS block", "static-tls", ["libgomp-d22c30c5"]),
    (
        "libtr.so.4: cannot enable executable stack as shared object requires: Invalid argument",
        "executable-stack",
        ["libtr.so.4", "noexecstack"],
    ),
    ("/srv/libq.so: ELF load command address/offset not page-aligned", "alignment", ["libq.so"]),
    ("/srv/libq.so: ELF load command address/offset not properly aligned", "alignment", ["libq.so"]),
    ("/srv/libq.so: invalid ELF header", "damaged-file", ["libq.so", "LFS"]),
    ("/srv/libq.so: file too short", "damaged-file", ["libq.so"]),
    ("/srv/libq.so: wrong ELF class: ELFCLASS32", "wrong-architecture", ["libq.so", "32-bit"]),
    ("/srv/libq.so: failed to map segment from shared object: Operation not permitted", "noexec-mount", ["libq.so"]),
    ("/srv/libq.so: CPU ISA level is lower than required", "cpu-level", ["libq.so"]),
    ("Fatal glibc error: CPU does not support x86-64-v2", "cpu-level", ["x86-64-v2"]),
    (
        "ERROR: ld.so: object 'libq.so' from LD_PRELOAD cannot be preloaded (cannot open shared object file): ignored.",
        "not-installed",
        ["libq.so", "LD_PRELOAD", "warning"],
    ),
    ("\tlibm.so.6 => /lib/libm.so.6 (0x7f00)\n\tlibabsent.so.4 => not found", "not-installed", ["libabsent.so.4"]),
    ("bash: /srv/tool: cannot execute: required file not found", "missing-interpreter", ["/srv/tool"]),
    ("exec /srv/tool: exec format error", "wrong-architecture", ["/srv/tool"]),
    ("Error relocating /srv/libq.so: __sprintf_chk: symbol not found", "wrong-libc", ["__sprintf_chk", "libq.so"]),
    (
        "Error relocating /srv/libq.so: state: initial-exec TLS resolves to dynamic definition in /srv/libq.so",
        "static-tls",
        ["libq.so"],
    ),
    (
        "Error loading shared library ld-linux-x86-64.so.2: No such file or directory (needed by /srv/libq.so)",
        "wrong-libc",
        ["/srv/libq.so"],
    ),
    ("/usr/bin/ld: m.c:(.text+0x1a): undefined reference to `zlibVersion'", "underlinked", ["m.c", "-lz"]),
    ("gcc -lz m.o\nm.c:12: undefined reference to `zlibVersion'", "link-order", ["-lz", '"line": 12']),
    ("m.cc:(.text+0x1a): undefined reference to `frame::name[abi:cxx11](int)'", "cxx-abi", ["frame::name"]),
    ("m.cc:(.text+0x1a): undefined reference to `operator new(unsigned long)'", "underlinked", ["g++"]),
    ("m.cc:(.text+0x1a): undefined reference to `std::thread::join()'", "underlinked", ["libstdc++"]),
    ("/usr/bin/ld: /srv/libq.so: undefined reference to `fstat@GLIBC_2.33'", "runtime-too-old", ["glibc 2.33"]),
    (
        "/usr/bin/ld: m.o: undefined reference to symbol 'cbrt@@GLIBC_2.2.5'\n"
        "/usr/bin/ld: /srv/libm.so.6: error adding symbols: DSO missing from command line",
        "underlinked",
        ["cbrt", "-lm"],
    ),
    (
        "/usr/bin/ld: warning: libq.so.1, needed by /srv/libp.so, not found (try using -rpath or -rpath-link)",
        "search-path",
        ["libq.so.1", "libp.so", "-rpath-link"],
    ),
    (
        "/usr/bin/ld: /srv/libq.a(q.o): relocation R_X86_64_32 against `.rodata' can not be used when making a "
        "shared object; recompile with -fPIC",
        "not-pic",
        ["libq.a", "-fPIC"],
    ),
    ("/srv/libq.so: file not recognized: File truncated", "damaged-file", ["libq.so"]),
    ("/usr/bin/ld: /srv/libq.so: error adding symbols: File in wrong format", "wrong-architecture", ["libq.so"]),
    ("ld.lld: error: undefined symbol: udev_new\n>>> referenced by m.c\n>>> m.o:(f)", "underlinked", ["m.c", "-ludev"]),
    ("cc1plus: error: unrecognized command-line option '-msse4.2'", "x86-only", ["-msse4.2"]),
    ("cc1plus: error: unrecognized command line option '-mfpu=neon'", "target-compile-error", ["-mfpu=neon"]),
    ("k.cc:3:10: fatal error: immintrin.h: No such file or directory", "x86-only", ["immintrin.h", "k.cc"]),
    ("k.cc:3:9: error: narrowing conversion of '-1' from 'int' to 'char' [-Wnarrowing]", "char-signedness", ["-1"]),
    ("k.cc:3:9: error: no matching function for call to 'min(unsigned int&, long unsigned int)'", "type-width", []),
    ("k.cc:7:9: error: 'Write' is not a member of 'dmlc::serializer::UndefinedSerializerFor<Kind>'", "byte-order", []),
    ("ImportError: dynamic module does not define module export function (PyInit_fast)", "python-mismatch", ["_fast"]),
    ("ModuleNotFoundError: No module named 'absent._core'", "python-mismatch", ["ldwhy import absent._core"]),
    ("AttributeError: _ARRAY_API not found", "version-skew", ["NumPy"]),
    ("<jemalloc>: Unsupported system page size", "alignment", ["lg-page"]),
    ("Bus error (core dumped)", "damaged-file", ["ldwhy run"]),
    ("Illegal instruction (core dumped)", "cpu-level", ["ldwhy run"]),
    ("Segmentation fault", "unexplained", ["ldwhy run"]),
    ("ImportError: libabsent.so.4: 无法打开共享对象文件：没有那个文件或目录", "not-installed", ["libabsent.so.4"]),
    ("libabsent.so.4: Ne peut ouvrir le fichier d’objet partagé: Aucun fichier", "not-installed", ["libabsent.so.4"]),
    (f"File '{SITE}/cv/__init__.py', line 3\nImportError: libabsent.so.4: {ABSENT}", "not-installed", ["import cv"]),
    (f"Failed to load library /srv/libp.so with error: libq.so: {ABSENT}", "not-installed", ["check /srv/libp.so"]),
    (f"LoadError: libabsent.so.4: {ABSENT} - /srv/gems/pg_ext.so", "not-installed", ["check /srv/gems/pg_ext.so"]),
    ("Error loading shared library libq.so.6: No such file or directory (needed by /srv/a)", "not-installed", ["apk"]),
    ("k.cc:7:9: error: 'dmlc::serializer::UndefinedSerializerFor<dgl::GraphType>'", "byte-order", ["dgl::GraphType"]),
    ("/srv/a: Symbol `limits' has different size in shared object, consider re-linking", "version-skew", ["limits"]),
    ("/lib/libc.so.6: version `GLIBC_ABI_GNU2_TLS' not found (required by /srv/a)", "runtime-too-old", ["glibc"]),
    ("/lib/libstdc++.so.6: version `GLIBCXX_3.4.99' not found (required by /srv/a)", "runtime-too-old", ["newer"]),
    (
        "/nix/store/a-glibc/lib/libc.so.6: version `GLIBC_2.25' not found (required by /usr/local/lib/libsalt.so.2)",
        "wrong-copy",
        ["copy of libsalt.so.2", "LD_LIBRARY_PATH"],
    ),
    ("/srv/libre.so.0: file too short", "damaged-file", ["symlink again"]),
    (f"{EXT}: undefined symbol: _ZN7flowkit8Registry3GetEv", "version-skew", ["does not export"]),
    (f"{EXT}: undefined symbol: tens_exp", "unexplained", ["LD_LIBRARY_PATH", "another release"]),
    (
        "m.cc:(.text+0x1): undefined reference to `std::basic_ostream<char, std::char_traits<char> >& "
        "std::endl<char, std::char_traits<char> >(std::basic_ostream<char, std::char_traits<char> >&)'",
        "underlinked",
        ["g++"],
    ),
    ("m.c:(.text+0x1a) : référence indéfinie vers « zlibVersion »", "underlinked", ["-lz"]),
]


def findings_of(shop, text):
    done = shop.ldwhy("explain", "--format", "json", input=text, encoding="utf-8")
    assert done.stdout, done.stderr
    findings = [finding for target in json.loads(done.stdout)["targets"] for finding in target["findings"]]
    assert done.returncode == any(finding["severity"] == "error" for finding in findings)
    return findings


def essence(findings):
    return [(f["cause"], f["object"], f.get("missing"), f["symbols"], f["message"]) for f in findings]


@pytest.mark.parametrize(("text", "cause", "words"), SHAPES)
def test_each_shape_is_read(shop, text, cause, words):
    [finding] = findings_of(shop, text)
    assert (finding["cause"], finding["confidence"]) == (cause, "likely")
    assert [word for word in words if word not in json.dumps(finding)] == []
    assert "ldwhy " in finding["fix"][-1]


FROM = "\n  Referenced from: <0B6E1C1A-0000-3000-8000-000000000001> /env/ops/_C.so"
FOREIGN = "tried: '/env/libomp.dylib' (mach-o file, but is an incompatible architecture (have 'x86_64', need 'arm64'))"
MACOS = [
    (f"Symbol not found: __ZN3c105ErrorC2Ev{FROM}\n  Expected in:     /env/libc10.dylib", "version-skew", "libc10"),
    (f"Symbol not found: _sqlite3_fresh{FROM}\n  Expected in: /usr/lib/libsqlite3.dylib", "version-skew", "libsqlite3"),
    (f"Symbol not found: _PyGen_Send{FROM}\n  Expected in: flat namespace", "python-mismatch", '"PyGen_Send"'),
    ("dlopen(/env/_C.so, 0x0002): symbol not found in flat namespace '_zlibVersion'", "unexplained", "_C.so"),
    (f"Library not loaded: @rpath/libomp.dylib{FROM}\n  Reason: image not found", "not-installed", "libomp.dylib"),
    (f"Library not loaded: @rpath/libomp.dylib{FROM}\n  Reason: {FOREIGN}", "wrong-architecture", "x86_64"),
    (f"Symbol not found: _f{FROM} (built for macOS 14.0 which is newer than running OS)", "runtime-too-old", "macOS"),
    ("dlopen(/env/_C.so, 2): tried: '/env/_C.so' (code signature invalid)", "damaged-file", "codesign"),
    (
        f"Library not loaded: @rpath/libq.dylib{FROM}\n  Reason: (duplicate LC_RPATH '@loader_path')",
        "not-loadable",
        "rpath",
    ),
    (f"Symbol not found: ____chkstk_darwin{FROM} (which was built for Mac OS X 10.15)", "runtime-too-old", "macOS"),
    (f"Library not loaded: @rpath/libq.dylib{FROM}\n  Reason: no LC_RPATH's found", "search-path", "-add_rpath"),
    (
        f"Library not loaded: /opt/libq.1.dylib{FROM}\n  Reason: Incompatible library version: _C.so requires version "
        "5.0.0 or later, but libq.1.dylib provides version 3.0.0",
        "version-skew",
        "update libq.1.dylib",
    ),
]


@pytest.mark.parametrize(("text", "cause", "word"), MACOS)
def test_the_messages_of_macos(shop, text, cause, word):
    [finding] = findings_of(shop, text)
    assert (finding["cause"], finding["confidence"], word in json.dumps(finding)) == (cause, "likely", True)


@pytest.mark.parametrize(
    "wrapper",
    [
        "ImportError: {}",
        "tensorflow.python.framework.errors_impl.NotFoundError: {}",
        "Original error was: {}",
        "Failed to load library /srv/libprovider.so with error: {}",
        "RuntimeError: Failed to load shared library '/srv/libllama.so': {}",
        "Could not load library libops.so.8. Error: {}",
        "[12:01:02] /src/runtime.cc:41: dlopen failed: {}",
        "Error message(s): ['{}']",
        "java.lang.UnsatisfiedLinkError: /srv/libjni.so: {}",
    ],
)
@pytest.mark.parametrize("line", [f"libabsent.so.4: {ABSENT}", f"{EXT}: undefined symbol: wholly_unknown_name"])
def test_wrappers_change_nothing(shop, wrapper, line):
    assert essence(findings_of(shop, wrapper.format(line))) == essence(findings_of(shop, line))


def each_line(change):
    return lambda text: "".join(change(line) + "\n" for line in text.splitlines())


def folded(width):
    return each_line(lambda line: "\n".join(line[at : at + width] for at in range(0, len(line), width)))


PASTES = {
    "crlf": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "timestamps": each_line(lambda line: f"2025-03-01T12:00:01.1234567Z #12 3.456 {line}"),
    "colour": lambda text: re.sub(r"\S*/\S*|\w+Error", "\x1b[01;31m\x1b[K\\g<0>\x1b[m\x1b[K", text),
    "colour-debris": lambda text: re.sub(r"\w+Error|:", "[0;31m\\g<0>[0m", text),
    "json": lambda text: json.dumps({"errorMessage": text + "\x1b[0m"}).replace("/", "\\/"),
    "json-twice": lambda text: json.dumps({"log": json.dumps({"error": text})}),
    "html": html.escape,
    "curly-quotes": lambda text: text.replace("`", "‘").replace("'", "’"),
    "backticks-eaten": lambda text: text.replace("`", ""),
    "log-viewer-links": lambda text: text.replace("3", "[3](https://example.com/job/7#step:8:3)"),
    "quoted-reply": each_line(lambda line: f"> {line}"),
    "numbers-nearby": lambda text: "".join(f"{'4' * digits} retries\n" for digits in range(1, 9)) + text,
    "word-wrap": each_line(lambda line: textwrap.fill(line, 72, break_on_hyphens=False)),
    "word-wrap-indented": each_line(
        lambda line: textwrap.fill(line, 60, subsequent_indent="    ", break_long_words=False, break_on_hyphens=False)
    ),
    "wrapped-then-stamped": lambda text: each_line(lambda line: f"[2025-03-01 12:00:01] {line}")(folded(64)(text)),
} | {f"fold-{width}": folded(width) for width in (40, 53, 80, 100, 117)}

TRACEBACK = f"""Traceback (most recent call last):
  File "{SITE}/ops/__init__.py", line 3, in <module>
    from . import _C
ImportError: {{}}
Error: Process completed with exit code 1.
"""


@pytest.mark.parametrize("paste", PASTES)
@pytest.mark.parametrize(
    "line",
    [
        f"{EXT}: undefined symbol: {NEW_ABI}",
        f"{EXT}: undefined symbol: udev_device_get_sysattr_value",
        f"{SITE}/ops/../lib/libstdc++.so.6: version `GLIBCXX_3.4.32' not found (required by {EXT})",
        f"{SITE}/ops.libs/libabsent-80664282.so.10.3: {ABSENT}",
    ],
)
def test_a_paste_reads_as_the_clean_line(shop, paste, line):
    assert essence(findings_of(shop, PASTES[paste](TRACEBACK.format(line)))) == essence(findings_of(shop, line))


def test_lines_of_one_length_are_not_joined(shop):
    text = "".join(f"/srv/lib{name}.so: undefined symbol: unknown_{name}\n" for name in "abc") + "Aborted\n"
    found = [(finding["object"], finding["symbols"][0]["name"]) for finding in findings_of(shop, text)]
    assert found == [(f"/srv/lib{name}.so", f"unknown_{name}") for name in "abc"]


@pytest.mark.parametrize("rule", ["-" * 80, "#" * 80, "─" * 80, " Captured stderr call ".center(80, "-")])
def test_a_rule_is_no_part_of_the_next_name(shop, rule):
    text = f"{rule}\nlibabsent.so.4: {ABSENT}\n{rule}\n/srv/libq.so: file too short\n{rule}\n"
    first, second = findings_of(shop, text)
    assert (first["missing"], second["object"]) == ("libabsent.so.4", "/srv/libq.so")


def test_link_errors_of_one_length_keep_their_files(shop):
    text = "".join(f"{name}.c:7: undefined reference to `{name}_unknown'\n" for name in ("aaa", "bbb", "ccc"))
    assert [finding["object"] for finding in findings_of(shop, text)] == ["aaa.c", "bbb.c", "ccc.c"]


def test_a_long_log_full_of_look_alikes(shop):
    noise = "".join(f"-- header part{number}.h not found\n" for number in range(30000))
    assert [f["missing"] for f in findings_of(shop, f"{noise}\nlibabsent.so.4: {ABSENT}")] == ["libabsent.so.4"]


def test_two_messages_on_one_line(shop):
    text = f"Error message(s): ['liba.so.1: {ABSENT}', 'libb.so.1: {ABSENT}'] libc9.so.1: {ABSENT} libd.so.1: {ABSENT}"
    assert [f["missing"] for f in findings_of(shop, text)] == [f"lib{name}.so.1" for name in ("a", "b", "c9", "d")]


def test_a_name_that_never_ends(shop):
    [finding] = findings_of(shop, "/srv/libq.so: undefined symbol: " + "long_name\n" * 20 + "x" * 9000)
    assert finding["symbols"][0]["name"].startswith("long_name")


def test_repeats_and_consequences_give_one_finding(shop):
    line = "/srv/node: /lib64/libc.so.6: version `GLIBC_2.{}' not found (required by /srv/node)\n"
    text = "".join(line.format(minor) for minor in (25, 28, 9, 28)) + "Segmentation fault\n"
    assert [finding["missing"] for finding in findings_of(shop, text)] == ["GLIBC_2.28"]


def test_references_to_one_library_give_one_finding(shop):
    text = "".join(f"m.c:(.text+0x1): undefined reference to `udev_{name}'\n" for name in ("new", "ref", "unref"))
    [finding] = findings_of(shop, text)
    assert [symbol["name"] for symbol in finding["symbols"]] == ["udev_new", "udev_ref", "udev_unref"]


@pytest.mark.parametrize(
    "text",
    [
        "",
        "All 12 tests passed.\n",
        "ModuleNotFoundError: No module named 'requests'\n",
        "ImportError: cannot import name 'Mapping' from 'collections'\n",
        "Python version 3.9 not found\nbash: foo: command not found\nHEAD => not found\n",
        "fatal error: config.h: No such file or directory\n",
        "I have an undefined symbol problem. The file too short to tell. A syllabus error.\n",
        "OSError: [Errno 2] No such file or directory: 'data.csv'\n",
    ],
)
def test_text_without_such_an_error_is_refused(shop, text):
    done = shop.ldwhy("explain", input=text)
    assert (done.returncode, done.stdout) == (2, "")
    assert "holds no error" in done.stderr


def test_text_comes_from_an_argument_or_a_file(shop):
    line = f"libabsent.so.4: {ABSENT}"
    (shop.folder / "ci é.log").write_text(line)
    expected = shop.ldwhy("explain", input=line).stdout
    assert "(likely)" in expected
    for arguments in ([line], line.split(), ["ci é.log"]):
        assert shop.ldwhy("explain", *arguments).stdout == expected


@pytest.mark.parametrize(
    ("name", "reason"),
    [("absent.log", "No such file"), (".", "directory"), ("/bin/sh", "ldwhy check"), ("/dev/zero", "64 MiB")],
)
def test_an_unusable_file_is_named(shop, name, reason):
    done = shop.ldwhy("explain", name)
    assert done.returncode == 2
    assert reason in done.stderr


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_utf_16_with_its_mark_reads_as_the_clean_log(shop, encoding):
    chinese = "正在安装所需的软件包并且检查它们之间的依赖关系"
    text = f"{chinese}\r\n{'═' * 40}{'…' * 40}\r\n\r\n/srv/é𝄞/libq.so: undefined symbol: udev_unref\r\n"
    saved = ("\ufeff" + text).encode(encoding)
    expected = shop.ldwhy("explain", input=text.encode(), text=False, errors=None).stdout
    assert "/srv/é𝄞/libq.so" in expected.decode()
    (shop.folder / "first.log").write_text("build started\n")
    for content in (saved, saved + saved, saved[:-1]):
        (shop.folder / "saved.log").write_bytes(content)
        for arguments in ([], ["saved.log"], ["first.log", "saved.log"]):
            assert shop.ldwhy("explain", *arguments, input=content, text=False, errors=None).stdout == expected


LINE = f"ImportError: libGL.so.1: {ABSENT}\r\n"
NOT_ONE_TEXT = {
    "no mark": (LINE.encode("utf-16-le"), "line 1 holds a NUL"),
    "appended by PowerShell": (b"build started\n" + LINE.encode("utf-16-le"), "line 2 holds a NUL"),
    "appended to PowerShell's": ("started\r\n".encode("utf-16") + LINE.encode(), "another encoding"),
    "both orders": ("\ufeffstarted\n".encode("utf-16-le") + f"\ufeff{LINE}".encode("utf-16-be"), "another encoding"),
    "utf-32": (LINE.encode("utf-32"), "holds a NUL"),
    "a hole": (LINE.encode().replace(b"GL", b"\0\0"), "line 1 holds a NUL"),
}


@pytest.mark.parametrize("kind", NOT_ONE_TEXT)
def test_other_text_with_nul_bytes_is_refused_by_name(shop, kind):
    content, reason = NOT_ONE_TEXT[kind]
    (shop.folder / "good.log").write_text(LINE)
    (shop.folder / "odd.log").write_bytes(content)
    done = shop.ldwhy("explain", "good.log", "odd.log")
    assert (done.returncode, done.stdout) == (2, "")
    assert "odd.log: " in done.stderr and reason in done.stderr


def test_a_pasted_name_stays_text_in_a_command(shop):
    [finding] = findings_of(shop, "/srv/libq.so: version `V_1' not found (required by /srv/a b/$HOME&.so)")
    assert finding["fix"][-1].endswith("ldwhy check '/srv/a b/$HOME&.so'")


@pytest.mark.parametrize("broken", ["zlib\nVersion", "udev_\nnew while loading", "udev_new\nretrying"])
def test_a_library_here_shows_where_a_broken_symbol_ends(shop, broken):
    [finding] = findings_of(shop, f"/srv/libq.so: undefined symbol: {broken}\n")
    assert finding["symbols"][0]["name"] == ("udev_new" if "udev" in broken else "zlibVersion")
    assert (finding["cause"], "line break" in str(finding)) == ("underlinked", False)


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("/srv/libq.so: undefined symbol: frob\nWidget", "frobWidget"),
        ("/srv/libq.so: undefined symbol: frob_widget\nretrying", "frob_widget"),
        ("ImportError: /srv/my\nlibs/libq.so: file too short", "/srv/my libs/libq.so"),
        ("/srv/my old\nlibs/libq.so: file too short", "/srv/my old libs/libq.so"),
        ("/srv/my libs/libq.so: file too short", "/srv/my libs/libq.so"),
        ("/srv/venv\n/lib/libq.so: file too short", "/srv/venv/lib/libq.so"),
        ("/srv/libq.so: version `V_1' not found (required by /srv/my\napp)", "/srv/my app"),
        (f"/srv/my\napp: error while loading shared libraries: libq.so: {ABSENT}", "/srv/my app"),
        ("/usr/bin/ld: cannot find -lfrob\nwidget: No such file or directory", "frobwidget"),
        ("m.o: undefined reference to `frob(unsigned\nint)'", "frob(unsigned int)"),
    ],
)
def test_a_line_break_that_leaves_a_name_in_doubt_is_told(shop, text, meant):
    [finding] = findings_of(shop, text)
    [doubt] = [line for line in finding["evidence"] if "line break" in line]
    assert re.search(f"may be {re.escape(meant)}[;.] ", doubt)


def test_the_lines_around_a_whole_message_raise_no_doubt(shop):
    assert "line break" not in str(findings_of(shop, "$ cd /srv/work\n/srv/libq.so: file too short\n"))
    for line in (f"{EXT}: undefined symbol: wholly_unknown_name", f"libabsent.so.4: {ABSENT}"):
        for text in (TRACEBACK.format(line), f"$ ./app\n./app: symbol lookup error: {line}\nAborted (core dumped)\n"):
            assert "line break" not in str(findings_of(shop, text))


@pytest.mark.parametrize("line", ["No module named 'plain{}'", "/srv/libq.so: version `GLIBC_2.{}' not found"])
def test_errors_that_were_not_read_give_status_2(shop, line):
    done = shop.ldwhy("explain", input="".join(f"{line.format(number)}.\n" for number in range(2001)))
    assert (done.returncode, "were not read" in done.stderr) == (2, True)


@pytest.mark.parametrize(("version", "is_of_gcc"), [("8", True), ("1.4", False)])
def test_only_later_versions_of_libgfortran_are_releases_of_gcc(shop, version, is_of_gcc):
    line = f"/srv/libgfortran.so.3: version `GFORTRAN_{version}' not found (required by /srv/libq.so)"
    assert (f"GCC {version}" in shop.ldwhy("explain", input=line).stdout) == is_of_gcc
