"""Real wheels, each checked alone. Every error must be confirmed without ldwhy."""

import json
import re
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

# Each project, and the module that its users import.
CURRENT = {
    "torch": "torch",
    "numpy": "numpy",
    "scipy": "scipy",
    "pandas": "pandas",
    "pyarrow": "pyarrow",
    "scikit-learn": "sklearn",
    "opencv-python-headless": "cv2",
    "onnxruntime": "onnxruntime",
    "xgboost": "xgboost",
}
OLD = {"oneflow": "0.9.0", "dgl": "2.1.0"}


def run(*command):
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def wheel_of(folder, project):
    return next(folder.glob(project.replace("-", "_") + "-[0-9]*.whl"), None)


@pytest.fixture(scope="module")
def venv(downloads):
    """The current wheels, installed with all that they require."""
    folder, wheels = downloads / "venv", downloads / "wheels"
    if not all(wheel_of(wheels, project) for project in CURRENT) or not list(folder.glob("lib/*/*/xgboost")):
        run(sys.executable, "-m", "venv", folder)
        run(folder / "bin/pip", "download", "-d", wheels, *CURRENT)
        run(folder / "bin/pip", "install", "--no-compile", "--no-index", "-f", wheels, *CURRENT)
    return folder


@pytest.fixture(scope="module")
def policies(tools):
    """auditwheel's own table, by tag."""
    [file] = tools.glob("lib/*/site-packages/auditwheel/policy/manylinux-policy.json")
    return {name: policy for policy in json.loads(file.read_text()) for name in [policy["name"], *policy["aliases"]]}


def errors_in(shop, wheel):
    targets = shop.report("check", wheel, timeout=600)["targets"]
    assert any(target["verdict"] == "loads" for target in targets)
    return [
        (target["path"].removeprefix(f"{wheel}/"), finding)
        for target in targets
        for finding in target["findings"]
        if finding["severity"] == "error"
    ]


def breaks_tag(shop, policies, wheel, member, message, supplied=()):
    """Whether the file needs what the message names first, and the tag's policy lacks that."""
    needed, tag = re.search(r" needs ([^\s,]+).*which (\S+)_x86_64 does not", message).groups()
    with zipfile.ZipFile(wheel) as archive:
        listing = run("readelf", "-dVW", archive.extract(member, shop.scratch))
        bundled = {Path(name).name for name in archive.namelist()}
    if f"Shared library: [{needed}]" in listing:
        return needed not in {*policies[tag]["lib_whitelist"], *bundled, *supplied}
    series, _, number = needed.partition("_")
    return f"Name: {needed} " in listing and number not in policies[tag]["symbol_versions"]["x86_64"][series]


@pytest.mark.parametrize("project", CURRENT)
def test_a_current_wheel_raises_no_error_that_is_not_real(shop, downloads, venv, policies, project):
    wheel = wheel_of(downloads / "wheels", project)
    [site] = venv.glob("lib/python*/site-packages")
    for member, finding in errors_in(shop, wheel):
        if finding["cause"] == "platform-tag":
            installed = {file.name for file in site.rglob("*.so*")}
            assert breaks_tag(shop, policies, wheel, member, finding["message"], installed), finding["message"]
        else:
            script = f"import ctypes, sys, {CURRENT[project]}; ctypes.CDLL(sys.argv[1])"
            done = shop.execute(venv / "bin/python", "-B", "-c", script, site / member, timeout=600)
            assert "OSError" in done.stderr, (finding["message"], done.stderr)


@pytest.mark.parametrize("project", OLD)
def test_an_old_wheel_has_only_its_known_faults(shop, downloads, tools, policies, project):
    folder = downloads / "old"
    if not wheel_of(folder, project):
        only = ["--no-deps", "--python-version", "3.10", "--only-binary", ":all:"]
        run(tools / "bin/pip", "download", "-d", folder, *only, f"{project}=={OLD[project]}")
    wheel = wheel_of(folder, project)
    errors = errors_in(shop, wheel)
    # dgl is tagged manylinux1, and was built on a far newer system. oneflow declares none of its CUDA wheels.
    assert errors
    for member, finding in errors:
        if finding["cause"] == "platform-tag":
            assert breaks_tag(shop, policies, wheel, member, finding["message"]), finding["message"]
        else:
            assert project == "oneflow", finding["message"]
            library = re.search(r" needs (libcu(dnn|blas)[^\s,]+)", finding["message"])[1]
            assert any(f" needs {library}," in one["message"] for _, one in errors if one["cause"] == "platform-tag")


def test_every_error_in_their_environment_is_real(shop, venv):
    report = shop.report("check", venv)
    assert len(report["targets"]) > 300
    for target in (target for target in report["targets"] if target["verdict"] != "loads"):
        package = Path(target["path"].split("site-packages/")[1]).parts[0].removesuffix(".libs")
        code = f"import ctypes, sys\ntry: import {package}\nexcept ImportError: pass\nctypes.CDLL(sys.argv[1])"
        assert "OSError" in shop.execute(venv / "bin/python", "-c", code, target["path"]).stderr, target["path"]
