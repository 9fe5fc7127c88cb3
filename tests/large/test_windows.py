"""conda-forge's CPython for Windows with real wheels. wine runs the imports, and ldwhy is asked on Linux and there."""

import json
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from cases import wine
from conftest import LDWHY, TESTS
from windows_python.layouts import causes, commands, findings
from windows_python.shapes import FAILS, SHAPES, install_shape

EXE = Path(os.environ.get("LDWHY_EXE", TESTS.parent / "build-windows/ldwhy.exe"))
TORCH = "torch==2.5.1 numpy pillow sympy==1.13.1 mpmath networkx jinja2 markupsafe fsspec filelock typing_extensions"
ONNX = "numpy scipy onnxruntime==1.32.0 flatbuffers packaging protobuf PyQt5 PyQt5-Qt5==5.15.2 PyQt5-sip"
DGL = """dgl==2.2.1 torchdata==0.7.1 setuptools==69.5.1 scipy requests urllib3 idna certifi charset_normalizer tqdm
    colorama psutil pandas python-dateutil tzdata pydantic==2.5.3 pydantic_core==2.14.6 annotated_types pyyaml"""
OTHERS = {
    "pyarrow": "pyarrow.parquet",
    "pillow": "PIL._imaging",
    "h5py": "h5py",
    "shapely": "shapely",
    "opencv-python": "cv2",
    "lxml": "lxml.etree",
    "pyzmq": "zmq",
    "llvmlite": "llvmlite.binding",
    "shiboken6": "shiboken6",
}
# Without these, wine would put its own runtime in the place of one that is missing.
RUNTIMES = "mscoree,mshtml=;winedbg.exe=d;ucrtbase=n,b;vcruntime140,vcruntime140_1,msvcp140,msvcp140_1,vcomp140=n"


def under_wine(*command, **variables):
    settings = {"WINEDLLOVERRIDES": RUNTIMES, "WINEDEBUG": "-all", "PYTHONDONTWRITEBYTECODE": "1"}
    environment = os.environ | wine.SETTINGS | settings | variables
    options = {"capture_output": True, "text": True, "errors": "replace", "timeout": 900, "check": False}
    return subprocess.run(["wine", *command], env=environment, stdin=subprocess.DEVNULL, **options)


def imports(python, modules):
    done = under_wine(python, "-c", f"import {modules}", WINEDEBUG="-all,warn+module")
    # Where Windows refuses a file for an absent import, wine logs it and goes on.
    lacks_export = any(f"No implementation for {name}.dll" in done.stderr for name in ("torch_cpu", "c10"))
    return done.returncode == 0 and not lacks_export


def errors(report):
    assert report["problems"] == []
    return [finding for finding in findings(report) if finding["severity"] == "error"]


@pytest.fixture(params=["linux", "exe"])
def check(request):
    def ask(*words):
        words = ["check", "--format", "json", *words]
        if request.param == "exe":
            return json.loads(under_wine(EXE, *words).stdout)
        return json.loads(subprocess.run([LDWHY, *words], capture_output=True, check=False).stdout)

    return ask


@pytest.fixture(scope="module")
def wheels(downloads):
    return downloads / "windows/wheels"


@pytest.fixture(scope="module")
def prefix_with(downloads, wheels):
    """A copy of the conda prefix, made of hard links, with these wheels."""
    wine.start()
    # Otherwise Qt would start wine's desktop, which outlives an import and holds its pipe open.
    nowhere = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.DEVNULL)
    desktop = ["wine", "rundll32", "user32.dll,GetDesktopWindow"]
    subprocess.run(desktop, env=os.environ | wine.SETTINGS, timeout=120, check=False, **nowhere)
    base = downloads / "windows/base"
    if not (base / "python.exe").exists():
        create = ["micromamba", "create", "-q", "-y", "-p", base, "--platform", "win-64", "-c", "conda-forge"]
        subprocess.run([*create, "python=3.11", "pip"], check=True)
    # pip would choose the requirements of Linux.
    options = ["-q", "--no-deps", "--platform", "win_amd64", "--python-version", "3.11", "--only-binary=:all:"]

    def make(requirements="", onto=None):
        prefix = Path(tempfile.mkdtemp(dir=copies)) / "env"
        shutil.copytree(onto or base, prefix, symlinks=True, copy_function=os.link)
        pip, names = [sys.executable, "-m", "pip"], ["pip", *requirements.split()]
        subprocess.run([*pip, "download", *options, "-d", wheels, *names], check=True)
        target = ["--no-index", "-f", wheels, "--no-compile", "--upgrade", "--target", prefix / "Lib/site-packages"]
        subprocess.run([*pip, "install", *options, *target, *names], check=True)
        return prefix

    with tempfile.TemporaryDirectory(dir=base.parent) as copies:
        yield make


@pytest.fixture(scope="module")
def onnx(prefix_with):
    return prefix_with(ONNX)


@pytest.fixture(scope="module")
def torch(prefix_with):
    return prefix_with(TORCH + " torchvision==0.20.1")


@pytest.fixture(scope="module")
def skewed(prefix_with, torch):
    prefix = prefix_with("torchvision==0.21.0", onto=torch)
    shutil.rmtree(prefix / "Lib/site-packages/torchvision-0.20.1.dist-info")
    return prefix


@pytest.fixture(scope="module")
def bare(prefix_with, onnx):
    """As on a machine without the redistributable."""
    prefix = prefix_with(onto=onnx)
    for folder in (prefix, prefix / "Library/bin"):
        (folder / "msvcp140.dll").unlink()
    return prefix


@pytest.fixture(scope="module")
def others(prefix_with):
    prefix = prefix_with(" ".join(["numpy", *OTHERS]))
    assert imports(prefix / "python.exe", ", ".join(OTHERS.values()))
    return prefix


@pytest.fixture(scope="module")
def dgl(prefix_with, torch):
    prefix = prefix_with(DGL, onto=torch)
    done = under_wine(prefix / "python.exe", "-c", "import dgl", DGLBACKEND="pytorch")
    assert "graphbolt_pytorch_2.5.1.dll" in done.stderr
    return prefix


def test_healthy_environments_raise_no_error(check, onnx, torch):
    assert imports(onnx / "python.exe", "PyQt5.QtCore, numpy, scipy.linalg, onnxruntime")
    assert imports(torch / "python.exe", "torchvision")
    for prefix in (onnx, torch):
        assert errors(check(prefix)) == []


def test_other_popular_wheels_raise_no_error(check, others):
    assert errors(check(others)) == []


def test_the_newer_torchvision_is_version_skew(check, skewed):
    [finding] = {f["message"]: f for f in errors(check("--python", skewed, "torchvision"))}.values()
    assert finding["cause"] == "version-skew"
    assert '-m pip install "torch==2.5.1" "torchvision==0.20.1"' in commands(finding)[0]


def test_its_command_cures_it(prefix_with, skewed, wheels):
    prefix = prefix_with(onto=skewed)
    assert not imports(prefix / "python.exe", "torchvision")
    done = subprocess.run(
        [LDWHY, "--format", "json", "--python", prefix, "torchvision"], capture_output=True, check=False
    )
    command = shlex.split(commands(errors(json.loads(done.stdout))[0])[0])
    done = under_wine(*command, PIP_NO_INDEX="1", PIP_FIND_LINKS=f"Z:{wheels}")
    assert done.returncode == 0, done.stderr
    assert imports(prefix / "python.exe", "torchvision")


def test_without_the_runtime_the_redistributable_is_named(check, bare):
    assert not imports(bare / "python.exe", "onnxruntime")
    finding = errors(check("--python", bare, "onnxruntime"))[0]
    assert finding["cause"] == "not-installed"
    assert "redistributable" in " ".join(finding["fix"])
    assert "vc14_runtime" in commands(finding)[0]


def test_the_old_runtime_of_pyqt_spoils_onnxruntime(check, bare):
    site = bare / "Lib/site-packages"
    assert imports(bare / "python.exe", "PyQt5.QtCore")
    assert not imports(bare / "python.exe", "PyQt5.QtCore, onnxruntime")
    report = check(site / "onnxruntime/capi/onnxruntime_pybind11_state.pyd", "--after", site / "PyQt5/QtCore.pyd")
    assert ("error", "runtime-too-old") in causes(report)
    assert any("importing PyQt5.QtCore before onnxruntime" in f["message"] for f in findings(check(bare)))


def test_dgl_has_no_library_for_this_torch(check, dgl):
    [message] = {finding["message"] for finding in errors(check("--python", dgl, "dgl"))}
    assert "was built for torch 2.1.0 to 2.3.0" in message


def test_wheels_are_read_in_place(check, onnx, others, wheels):
    for name in ("numpy", "onnxruntime", "opencv_python", "pyarrow", "h5py"):
        assert errors(check(max(wheels.glob(f"{name}-*.whl")))) == []


def test_each_shape_of_source_goes_as_the_quick_tests_expect(prefix_with):
    prefix = prefix_with()
    for shape in SHAPES:
        done = under_wine(prefix / "python.exe", "-c", "import " + install_shape(prefix / "Lib/site-packages", shape))
        # The module's init function returns nothing, which Python finds out once it is loaded.
        expected = "DLL load failed" if shape in FAILS else "initialization of _m failed"
        assert expected in done.stderr.splitlines()[-1], shape
