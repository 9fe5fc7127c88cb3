"""The messages of Windows, from another machine and with their files at hand."""

import json
import textwrap

import pytest

SITE = r"C:\Users\new user\app (2)\venv\Lib\site-packages"
TORCH = SITE + r"\torch\lib"
NOT_FOUND = "The specified module could not be found."
PARSE = "?parse@jit@@YAHPEBD@Z"


def traceback(error, frame=SITE + r"\ops\__init__.py", statement="from . import _C"):
    return f'Traceback (most recent call last):\n  File "{frame}", line 1, in <module>\n    {statement}\n{error}\n'


def loading(number, sentence, name):
    return f'OSError: [WinError {number}] {sentence} Error loading "{TORCH}\\{name}" or one of its dependencies.'


# The text, the cause, and words that the finding must hold.
MESSAGES = [
    (traceback(f"ImportError: DLL load failed while importing _C: {NOT_FOUND}"), "not-installed", ["import ops"]),
    (traceback("ImportError: DLL load failed: " + NOT_FOUND, SITE + r"\a\b.py"), "not-installed", ["import a.b"]),
    (traceback(f"ImportError: DLL load failed: {NOT_FOUND}"), "not-installed", ["the extension", "import ops"]),
    ("ImportError: DLL load failed while importing _C: 找不到指定的程序。", "version-skew", ["_C", "ldwhy doctor"]),
    ("ImportError: DLL load failed: 操作系统无法运行 %1。", "version-skew", ["ordinal"]),
    ("ImportError: DLL load failed while importing cv2: Не найден указанный модуль.", "not-installed", ["mfplat"]),
    ("ImportError: DLL load failed while importing _C: Määritettyä osaa ei löydy.", "unexplained", ["_C"]),
    ("ImportError: DLL load failed with error code 193 while importing _C", "wrong-architecture", ["_C"]),
    ("ImportError: Module use of python39.dll conflicts with this version of Python.", "python-mismatch", ["3.9"]),
    (loading(126, "Määritettyä osaa ei löydy.", "fbgemm.dll"), "not-installed", ["libomp140", f'check "{TORCH}']),
    (loading(127, "", "torch_cuda.dll"), "version-skew", ["torch_cuda.dll"]),
    (loading(193, "%1 is not a valid Win32 application.", "x.dll"), "wrong-architecture", ["32-bit"]),
    (loading(1114, "", "c10.dll"), "runtime-too-old", ["msvcp140.dll", "winget"]),
    (loading(14001, "", "x.dll"), "not-installed", ["manifest"]),
    (loading(5, "Zugriff verweigert.", "x.dll"), "not-loadable", ["denied"]),
    (loading(998, "", "x.dll"), "unexplained", ["error 998"]),
    (f"[WinError 126] {NOT_FOUND}", "not-installed", ["ldwhy check FILE"]),
    (
        rf"FileNotFoundError: Could not find module '{SITE}\dgl\dgl.dll' (or one of its dependencies). Try using",
        "not-installed",
        [rf'check "{SITE}\dgl\dgl.dll"'],
    ),
    ("Could not find module 'nvcuda' (or one of its dependencies).", "not-installed", ["NVIDIA's driver"]),
    (
        "tool.exe - System Error\nThe code execution cannot proceed because MSVCP140.dll was not found.",
        "not-installed",
        ["vc_redist.x64.exe", "ldwhy check tool.exe"],
    ),
    ("由于找不到 VCRUNTIME140D.dll，无法继续执行代码。", "not-installed", ["debug runtime"]),
    ("Could not load dynamic library 'cudart64_110.dll'; dlerror: cudart64_110.dll not found", "not-installed", ["11"]),
    ("RuntimeError: Library cublas64_12.dll is not found or cannot be loaded", "not-installed", ["CUDA 12"]),
    (
        f"The procedure entry point {PARSE} could not be located in the dynamic link library {SITE}\\ops\\_C.pyd.",
        "version-skew",
        ["jit::parse(char const*)", rf'check "{SITE}\ops\_C.pyd"'],
    ),
    ("The ordinal 242 could not be located in the dynamic link library mkl_core.dll", "version-skew", ["#242"]),
    (r"process didn't exit successfully: `target\release\t.exe` (exit code: 0xc0000135)", "not-installed", ["t.exe"]),
    ("Process finished with exit code -1073741511 (0xC0000139)", "version-skew", ["the program"]),
    ("Command failed with exit code 3221225595", "wrong-architecture", ["the program"]),
    (
        r'D:\a\_work\1\s\bridge.cc:1209 FAIL : LoadLibrary failed with error 126 "" when trying to load '
        r'"D:\new\onnxruntime_providers_cuda.dll"',
        "not-installed",
        ["cuDNN", r"check D:\new\onnxruntime_providers_cuda.dll"],
    ),
    (
        r'Error loading "D:\x\provider.dll" which depends on "cudnn64_9.dll" which is missing. (Error 126: "")',
        "not-installed",
        ["cuDNN 9", r"check D:\x\provider.dll"],
    ),
    (
        r"java.lang.UnsatisfiedLinkError: C:\Program Files (x86)\tool\native.dll: Can't find dependent libraries",
        "not-installed",
        [r'check "C:\Program Files (x86)\tool\native.dll"'],
    ),
    (
        f"Error: {NOT_FOUND}\n" + r"\\?\C:\app\node_modules\x\addon.node" + "\n    at Module._extensions..node (a:1)",
        "not-installed",
        [r"check C:\app\node_modules\x\addon.node"],
    ),
    (
        "OMP: Error #15: Initializing libiomp5md.dll, but found libomp140.x86_64.dll already initialized.",
        "duplicate-runtime",
        ["libomp140.x86_64.dll", "ldwhy doctor"],
    ),
]


def findings_of(shop, text, *options):
    (shop.folder / "log").write_bytes(text if isinstance(text, bytes) else text.encode())
    report = shop.report("explain", "log", *options)
    return [finding for target in report["targets"] for finding in target["findings"] if finding["severity"] != "note"]


@pytest.mark.parametrize(("text", "cause", "words"), MESSAGES)
def test_each_message_is_read(shop, text, cause, words):
    [finding] = findings_of(shop, text)
    assert (finding["cause"], finding["confidence"]) == (cause, "likely")
    said = "\n".join([finding["message"], *finding["evidence"], *finding["fix"]])
    assert [word for word in words if word not in said] == []
    assert "ldwhy " in finding["fix"][-1]


@pytest.mark.parametrize(("number", "word"), [(1455, "paging file"), (4551, "Smart App Control")])
def test_what_no_file_shows_ends_in_no_command(shop, number, word):
    [finding] = findings_of(shop, loading(number, "", "shm.dll"))
    assert (finding["cause"], word in json.dumps(finding)) == ("not-loadable", True)
    assert "ldwhy " not in finding["fix"][-1]


@pytest.mark.parametrize(
    "paste",
    [
        lambda text: text.replace("\n", "\r\n").encode("utf-16"),
        lambda text: json.dumps({"log": text}),
        lambda text: json.dumps(json.dumps(text)),
        lambda text: "\r\n".join(line[at : at + 80] for line in text.split("\n") for at in range(0, len(line), 80)),
        lambda text: textwrap.indent(text, "2024-09-14T02:54:18.1Z "),
        lambda text: text + text,
    ],
)
def test_a_path_survives_the_paste(shop, paste):
    text = traceback(loading(126, NOT_FOUND, "nvrtc.dll"))
    [finding] = findings_of(shop, paste(text))
    assert finding["fix"][-1].endswith(f'ldwhy check "{TORCH}\\nvrtc.dll"')


@pytest.mark.parametrize(
    "text",
    [
        r"PermissionError: [WinError 5] Access is denied: 'C:\app\x.dll'",
        "FileNotFoundError: [WinError 2] The system cannot find the file specified",
        "Could not find module 'ember' imported from 'app'",
        "commit abc0000135f took 13221225781 ns",
        "Error loading plugin.dll: bad licence",
    ],
)
def test_other_errors_of_windows_are_not_taken_for_loads(shop, text):
    assert shop.ldwhy("explain", text).returncode == 2


def test_an_escaped_line_break_after_a_letter_is_no_drive(shop):
    [finding] = findings_of(shop, json.dumps("E:\nImportError: libq.so.1: cannot open shared object file"))
    assert finding["missing"] == "libq.so.1"


def test_files_in_a_root_prove_the_cause(shop):
    shop.build(
        """
        F='namespace jit { __declspec(dllexport) int parse(const char *PARAMETER) { return 1; } }'
        msvc 'root/My App/core.dll' "${F/PARAMETER/}"
        msvc 'root/My App/ext.dll' 'namespace jit { __declspec(dllimport) int parse(const char *); }
          __declspec(dllexport) int f() { return jit::parse(""); }' 'root/My App/core.lib'
        msvc 'root/My App/core.dll' "${F/PARAMETER/, bool}"
        """
    )
    named = r'Error loading "C:\my app\EXT.dll" or one of its dependencies.'
    [finding] = findings_of(shop, "OSError: [WinError 127] " + named, "--root", "root")
    assert (finding["cause"], finding["confidence"]) == ("version-skew", "proven")
    assert "jit::parse(char const*, bool)" in json.dumps(finding)
    # Another reason is not this fault.
    [finding] = findings_of(shop, "OSError: [WinError 126] " + named, "--root", "root")
    assert finding["confidence"] == "likely"
    assert "fails here in another way" in json.dumps(finding)
    (shop.folder / "root/My App/core.dll").unlink()
    [finding] = findings_of(shop, "OSError: [WinError 126] " + named, "--root", "root")
    assert (finding["missing"], finding["confidence"]) == ("core.dll", "proven")


def test_a_dll_that_is_not_in_its_folder(shop):
    log = "".join(
        f"FileNotFoundError: Could not find module '{name}' (or one of its dependencies).\n"
        for name in ("zbar.dll", r"C:\app\zbar.dll")
    )
    shop.build('dll root/app/other.dll "$EMPTY"')
    [finding] = findings_of(shop, log, "--root", "root")
    assert "has no such file" in finding["message"]
    assert "ldwhy check" not in json.dumps(finding)
