"""`import` and the wheel, in a real CPython."""

import json

import pytest

MODULE = r"""
#include <Python.h>
int b(void);
static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "_core"};
PyObject *PyInit__core(void) { if (getenv("CALL")) b(); return PyModule_Create(&definition); }
"""
ADD_FOLDER = "import os; os.add_dll_directory(os.path.join(os.path.dirname(__file__), 'bïn'))\n"


class Package:
    """flow, whose extension needs b.dll, which lies in a folder of its own."""

    def __init__(self, windows, home):
        self.windows, self.python = windows, windows.spelled(home / "python.exe")
        (windows.shop.scratch / "module.c").write_text(MODULE)
        windows.shop.build(f"""dll b.dll "$B"; mkdir -p flow/bïn; mv b.dll flow/bïn
            dll flow/_core.pyd "$(cat $SCRATCH/module.c)" -DMS_WIN64 \
                -I{home}/include {home}/python311.dll flow/bïn/b.dll""")
        self.write("from . import _core")

    def write(self, source):
        (self.windows.shop.folder / "flow/__init__.py").write_text(source)

    def errors(self, *arguments, **options):
        return self.windows.errors("import", "--python", self.python, "flow", *arguments, **options)


@pytest.fixture
def flow(windows, python_home):
    return Package(windows, python_home)


def test_a_folder_that_is_added_at_run_time_counts(flow):
    [error] = flow.errors()
    assert (error["cause"], error["modules"]) == ("search-path", ["flow"])
    assert "b.dll" in error["message"]
    flow.write(ADD_FOLDER + "from . import _core")
    assert flow.errors() == []


def test_a_failure_that_the_package_hides(flow):
    flow.write("try:\n from . import _core\nexcept ImportError:\n pass")
    [target] = flow.windows.report("import", "--python", flow.python, "flow")["targets"]
    assert [(one["severity"], one["cause"]) for one in target["findings"]] == [("warning", "search-path")]


def test_an_absent_name_is_an_error_although_wine_loads_the_file(flow):
    flow.windows.shop.build('dll flow/bïn/b.dll "int other(void) { return 0; }"')
    flow.write(ADD_FOLDER + "from . import _core")
    [error] = flow.errors()
    assert [symbol["name"] for symbol in error["symbols"]] == ["b"]


@pytest.mark.parametrize(
    "load",
    [
        "ctypes.CDLL(path)",
        "k = ctypes.WinDLL('kernel32', use_last_error=True)\n"
        "if not k.LoadLibraryExW(path, None, 0x1100): raise ctypes.WinError(ctypes.get_last_error())",
    ],
)
def test_loads_through_ctypes(flow, load):
    flow.windows.shop.build('dll flow/a.dll "$A" flow/bïn/b.dll; rm flow/bïn/b.dll flow/_core.pyd')
    flow.write(f"import ctypes, os\npath = os.path.join(os.path.dirname(__file__), 'a.dll')\n{load}")
    [error] = flow.errors()
    assert error["cause"] == "not-installed"
    assert "a.dll needs b.dll" in error["message"]


@pytest.mark.parametrize("message", ["could not load a.dll", "no backend"])
def test_a_refusal_that_the_package_rewords(flow, message):
    flow.windows.shop.build('dll flow/a.dll "$A" flow/bïn/b.dll; rm flow/bïn/b.dll flow/_core.pyd')
    flow.write(f"import ctypes\ntry: ctypes.CDLL('./flow/a.dll')\nexcept OSError: pass\nraise OSError({message!r})")
    [error] = flow.errors()
    assert "a.dll needs b.dll" in error["message"]


def test_a_package_that_has_lost_the_dll_that_it_opens(windows, python_home):
    assert windows.run(python_home / "python.exe", "-m", "venv", "--without-pip", "env").returncode == 0
    site = windows.shop.folder / "env/Lib/site-packages"
    for name, text in {
        "bar-1.0.dist-info/METADATA": "Name: bar\nVersion: 1.0\n",
        "bar-1.0.dist-info/RECORD": "bar/__init__.py,,\nbar/scan.py,,\nbar/zbar.dll,,\n",
        "bar/__init__.py": "",
        "bar/scan.py": "import ctypes, os\ntry: ctypes.CDLL('zbar.dll')\n"
        "except OSError: ctypes.CDLL(os.path.join(os.path.dirname(__file__), 'zbar.dll'))",
    }.items():
        (site / name).parent.mkdir(exist_ok=True)
        (site / name).write_text(text)
    done = windows.ldwhy("import", "--python", "env", "bar.scan")
    assert done.stdout.count("error[") == 1
    assert "reinstall bar" in done.stdout
    assert "<string>" not in done.stderr
    [error] = windows.errors("explain", "--python", "env", input=done.stderr)
    assert "zbar.dll" in error["message"]
    assert "reinstall" in json.dumps(error)


def test_matrix_does_not_miss_an_interpreter_that_is_there(windows, python_home):
    windows.shop.build("""dll other/python312.dll "$B"
        dll ext.cp312-win_amd64.pyd 'int b(void); int PyInit_ext(void) { return b(); }' other/python312.dll""")
    printed = windows.ldwhy("matrix", "ext.cp312-win_amd64.pyd", "--against", windows.spelled(python_home)).stdout
    assert "python-mismatch" in printed
    assert "is not here" not in printed


def test_a_library_that_native_code_has_loaded(flow):
    """It wins over the good copy beside the extension, and no call of Python shows it."""
    flow.windows.shop.build("""mv flow/bïn/b.dll flow; dll old/b.dll "int other(void) { return 0; }"
        dll flow/opener.dll '#include <windows.h>
        void open_old(void) { LoadLibraryA(".\\\\old\\\\b.dll"); }'""")
    flow.write("import ctypes; ctypes.CDLL('./flow/opener.dll').open_old()\nfrom . import _core")
    [error] = flow.errors()
    assert error["cause"] == "wrong-copy"


def test_start_up_code_that_fails_is_not_laid_to_the_runtime(flow):
    flow.windows.shop.build('dll flow/b.dll "$B int DllMain(void *self, int reason, void *unused) { return 0; }"')
    [error] = flow.errors()
    assert error["cause"] == "unexplained"
    assert "start-up code of _core.pyd" in error["message"]


def test_a_crash(flow):
    flow.windows.shop.build("dll flow/b.dll 'int b(void) { return *(volatile int *)0; }'")
    [error] = flow.errors("--env", "CALL=1")
    assert "0xC0000005" in error["message"]
    assert "_core.pyd" in error["message"]


def test_an_import_that_never_ends(flow):
    flow.write("import time; time.sleep(600)")
    [error] = flow.errors("--timeout", "2")
    assert "time limit" in error["message"]


def test_the_traceback_is_pythons_own(flow):
    flow.write("print('漢字'); from . import _core")
    printed = flow.windows.ldwhy("import", "--python", flow.python, "flow").stderr
    assert "漢字" in printed
    assert "DLL load failed while importing _core" in printed
    assert "<string>" not in printed


def test_the_wheel_installs_and_diagnoses(flow, python_home):
    windows, python = flow.windows, r"env\Scripts\python.exe"
    [wheel] = windows.program.parent.glob("ldwhy-*-win_amd64.whl")
    [pip] = python_home.glob("Lib/ensurepip/_bundled/pip-*.whl")  # Run in place, which is quicker than installing it.
    for command in (
        [flow.python, "-m", "venv", "--without-pip", "env"],
        [python, windows.spelled(pip / "pip"), "install", "--no-index", windows.spelled(wheel)],
    ):
        done = windows.run(*command)
        assert done.returncode == 0, done.stdout + done.stderr
    windows.shop.build("mv flow env/Lib/site-packages")
    assert list(windows.shop.folder.glob("env/Lib/site-packages/ldwhy-*/licenses/notices/libarchive"))

    program = r"env\Scripts\ldwhy.exe"  # Nothing is activated, so it takes the environment that it lies in.
    for command in ([program, "flow"], [program, "import", "flow"], [python, "-m", "ldwhy", "import", "flow"]):
        done = windows.run(*command)
        assert done.returncode == 1, done.stderr
        assert "search-path" in done.stdout
        assert "b.dll" in done.stdout
    script = """import json, ldwhy
try:
    import flow
except ImportError as error:
    print(json.dumps([finding.cause for finding in ldwhy.explain(error).findings]))"""
    assert "search-path" in json.loads(windows.run(python, "-c", script).stdout)
