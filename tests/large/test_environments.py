"""Real PyTorch and DGL environments."""

import json
import re
import subprocess
import sys
from pathlib import Path

PIP_PACKAGES = "torch numpy scipy pandas pyarrow scikit-learn opencv-python-headless onnxruntime xgboost"


def failing(report):
    return [target for target in report["targets"] if target["verdict"] != "loads"]


def test_a_healthy_conda_environment_shows_only_what_really_fails(shop, environment):
    report = shop.report("check", environment("torch-mkl"))
    assert len(report["targets"]) > 400
    names = {Path(target["path"]).name.split(".")[0] for target in failing(report)}
    assert len(names) == 7
    assert all(re.match("libmkl_(blacs|scalapack|intel_thread)", name) for name in names)
    findings = [
        finding for target in report["targets"] if target["verdict"] == "loads" for finding in target["findings"]
    ]
    assert [finding for finding in findings if finding["severity"] != "note"] == []


def test_every_error_in_a_pip_environment_is_real(shop, downloads):
    venv = downloads / "pip-environment"
    if not venv.exists():
        subprocess.run([sys.executable, "-m", "venv", venv], check=True)
        subprocess.run([venv / "bin/pip", "install", "-q", *PIP_PACKAGES.split()], check=True)
    report = shop.report("check", venv)
    assert len(report["targets"]) > 300
    for target in failing(report):
        package = Path(target["path"].split("site-packages/")[1]).parts[0].removesuffix(".libs")
        code = f"import ctypes, sys\ntry: import {package}\nexcept ImportError: pass\nctypes.CDLL(sys.argv[1])"
        assert "OSError" in shop.execute(venv / "bin/python", "-c", code, target["path"]).stderr, target["path"]


def test_dgl_plugins_against_three_releases(shop, environment):
    dgl = environment("dgl") / "lib/python3.10/site-packages/dgl"
    plugins = [next(dgl.rglob(f"lib{name}_pytorch_*.so")) for name in ("tensoradapter", "graphbolt", "dgl_sparse")]
    installs = [environment(name) for name in ("torch-2.1", "dgl", "torch-2.4")]
    cells = shop.report("matrix", *plugins, "--against", *installs)["targets"]
    errors = [[finding for finding in cell["findings"] if finding["severity"] == "error"] for cell in cells]
    assert [sum(len(finding["symbols"]) for finding in cell) for cell in errors] == [0, 0, 0, 30, 0, 4, 19, 0, 3]
    assert {finding["cause"] for cell in errors for finding in cell} == {"version-skew"}
    assert "torch::jit::parseSchema(std::string const&, bool)" in json.dumps(errors[5])
