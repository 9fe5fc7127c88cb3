"""Real PyTorch and DGL environments."""

import json
import re
import subprocess
from pathlib import Path

import pytest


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


@pytest.mark.parametrize("name", ["torch-mkl", "dgl"])
def test_a_healthy_environment_is_quiet(shop, environment, name):
    done = shop.ldwhy(environment(name))
    assert done.returncode == 0 and len(done.stdout.splitlines()) < 20


def first_command(report):
    findings = [finding for target in report["targets"] for finding in target["findings"]]
    return next(finding for finding in findings if finding["severity"] == "error")["remedies"][0]["command"]


def test_conda_cures_a_torch_that_was_forced_in(shop):
    prefix = shop.folder / "env"
    micromamba = ["micromamba", "-q", "-y", "-p", prefix, "-c", "conda-forge"]
    packages = ["dgl=2.2.1=py310*", "pytorch=2.3.1=cpu_generic*", "numpy<2", "torchdata<0.8"]
    forced = ["--no-deps", "pytorch=2.4.1=cpu_generic_py310*", "libtorch=2.4.1=cpu_generic*"]
    for verb, words in (("create", packages), ("install", forced)):
        subprocess.run([micromamba[0], verb, *micromamba[1:], *words], check=True)
    use = [prefix / "bin/python", "-c", "import dgl"]
    assert shop.execute(*use).returncode == 1
    command = first_command(shop.report("check", prefix))
    assert command.startswith("micromamba install")
    subprocess.run(command, shell=True, check=True)
    assert shop.execute(*use).returncode == 0


def test_oneflow_gets_the_cudnn_that_it_was_built_for(shop, environment):
    subprocess.run([environment("torch-2.4") / "bin/python", "-m", "venv", shop.folder / "venv"], check=True)
    pip = [shop.folder / "venv/bin/pip", "install", "-q"]
    subprocess.run([*pip, "oneflow==0.9.0", "numpy<2"], check=True)
    subprocess.run(first_command(shop.report("check", "venv")), shell=True, check=True)
    assert shop.execute("venv/bin/python", "-c", "import oneflow").returncode == 0


@pytest.mark.parametrize(
    ("wheel", "torch"),
    [("torchvision==0.15.2", "2.0.1"), ("torchaudio==2.4.1", "2.4.1"), ("torchvision==0.22.0", "2.7.0")],
)
def test_the_history_of_symbols_holds_the_pinned_torch(shop, tools, wheel, torch):
    subprocess.run(
        [tools / "bin/pip", "install", "-q", "--no-deps", "--target", shop.folder / "site", wheel], check=True
    )
    [library] = [path for name in ("_C.so", "libtorchaudio.so") for path in shop.folder.rglob(name)]
    names = shop.build(f"nm -Du {library} | awk '$1 == \"U\" && $2 !~ /@/ {{ print $2 }}'").split()
    log = "".join(f"ImportError: /far/{library.name}: undefined symbol: {name}\n" for name in names)
    findings = [one for target in shop.report("explain", input=log)["targets"] for one in target["findings"]]
    bounds = [re.search(r"built for torch (\S+)(?: to (\S+)| or (older|newer))?$", one["message"]) for one in findings]
    assert any(bounds)

    def numbers(version):
        return [int(number) for number in version.split(".")]

    for first, last, side in (bound.groups() for bound in bounds if bound):
        assert side == "older" or numbers(first) <= numbers(torch)
        assert side == "newer" or numbers(torch) <= numbers(last or first)
