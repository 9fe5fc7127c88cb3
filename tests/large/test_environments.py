"""Real PyTorch and DGL environments."""

import json
import re
from pathlib import Path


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


def test_dgl_plugins_against_three_releases(shop, environment):
    dgl = environment("dgl") / "lib/python3.10/site-packages/dgl"
    plugins = [next(dgl.rglob(f"lib{name}_pytorch_*.so")) for name in ("tensoradapter", "graphbolt", "dgl_sparse")]
    installs = [environment(name) for name in ("torch-2.1", "dgl", "torch-2.4")]
    cells = shop.report("matrix", *plugins, "--against", *installs)["targets"]
    errors = [[finding for finding in cell["findings"] if finding["severity"] == "error"] for cell in cells]
    assert [sum(len(finding["symbols"]) for finding in cell) for cell in errors] == [0, 0, 0, 30, 0, 4, 19, 0, 3]
    assert {finding["cause"] for cell in errors for finding in cell} == {"version-skew"}
    assert "torch::jit::parseSchema(std::string const&, bool)" in json.dumps(errors[5])
