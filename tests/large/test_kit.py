"""examples/graphlib against real PyTorch and real DGL."""

import json
import os
import re
import subprocess
from pathlib import Path

import pytest

TOP = Path(__file__).resolve().parents[2]
EXAMPLE = TOP / "examples/graphlib"
LDWHY = Path(os.environ.get("LDWHY", TOP / "build/ldwhy")).resolve()
ADAPTER = "graphlib_example/libadapter_pytorch_2.3.1.so"
ALLOCATE = """
import json, torch, graphlib_example
tensor = graphlib_example.empty(1000).fill_(2)
files = {line.split()[-1] for line in open("/proc/self/maps") if "libadapter" in line or "libtorch_cpu" in line}
print(json.dumps([tensor.sum().item(), torch.backends.mkl.is_available(), sorted(files)]))
"""


def execute(*command, **options):
    return subprocess.run(command, capture_output=True, text=True, check=False, **options)


def run(*command, **options):
    done = execute(*command, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def builds(environment):
    """Two builds of PyTorch 2.3.1: cpu_generic and cpu_mkl."""
    return [environment("dgl"), environment("torch-2.3-mkl", "python=3.10 pytorch=2.3.1=cpu_mkl* numpy<2")]


def configure(folder, prefix, *options):
    settings = [f"-DPython_EXECUTABLE={prefix}/bin/python", f"-DGRAPHLIB_LIBTORCH={prefix}/lib/libtorch.so"]
    run("cmake", "-S", EXAMPLE, "-B", folder, "-GNinja", f"-DLDWHY_EXECUTABLE={LDWHY}", *settings, *options)


def needed(file):
    return set(re.findall(r"\(NEEDED\).*\[(.*)\]", run("readelf", "-d", file)))


def predicted(adapter, installs):
    against = [word for install in installs for word in ("--against", install)]
    report = json.loads(execute(LDWHY, "matrix", adapter, *against, "--format", "json").stdout)
    return [target["verdict"] for target in report["targets"]]


def test_one_adapter_allocates_under_two_builds_of_a_release(builds, tmp_path):
    configure(tmp_path / "build", builds[0], f"-DGRAPHLIB_AGAINST={builds[0]};{builds[1]}")
    run("cmake", "--build", tmp_path / "build")
    run("cmake", "--install", tmp_path / "build", "--prefix", tmp_path)
    runtimes = {"libstdc++.so.6", "libgcc_s.so.1", "libc.so.6"}
    assert needed(tmp_path / ADAPTER) - runtimes == {"libtorch_cpu.so", "libc10.so"}
    assert "PATH" not in run("readelf", "-d", tmp_path / ADAPTER)

    assert predicted(tmp_path / ADAPTER, builds) == ["loads", "loads"]
    for prefix, has_mkl in zip(builds, [False, True], strict=True):
        # A fallback would warn.
        answer = run(prefix / "bin/python", "-W", "error::RuntimeWarning", "-c", ALLOCATE, cwd=tmp_path)
        files = sorted([str(prefix.resolve() / "lib/libtorch_cpu.so"), str(tmp_path / ADAPTER)])
        assert json.loads(answer) == [2000, has_mkl, files]


def test_the_broken_adapter_loads_under_neither(builds, tmp_path):
    configure(tmp_path, builds[0], "-DGRAPHLIB_BROKEN=ON")
    run("cmake", "--build", tmp_path, "--target", "adapter")
    assert not any("torch" in name or "c10" in name for name in needed(tmp_path / ADAPTER))
    assert predicted(tmp_path / ADAPTER, builds) == ["fails", "fails"]
    for prefix in builds:
        done = execute(prefix / "bin/python", "-c", f"import ctypes, torch; ctypes.CDLL('{ADAPTER}')", cwd=tmp_path)
        assert "undefined symbol" in done.stderr

    configure(tmp_path, builds[0], "-DGRAPHLIB_CHECK=ON", f"-DGRAPHLIB_AGAINST={builds[1]}")
    done = execute("cmake", "--build", tmp_path, "--target", "adapter")
    assert done.returncode != 0 and "libtorch_cpu.so" in done.stdout


def test_dgl_loads_a_graph_that_s390x_wrote(environment, tmp_path):
    run("cmake", "-S", EXAMPLE, "-B", tmp_path, "-GNinja", f"-DCMAKE_TOOLCHAIN_FILE={EXAMPLE}/s390x.cmake")
    run("cmake", "--build", tmp_path)
    run("qemu-s390x", tmp_path / "bin/graphfile", "ring", "4", tmp_path / "ring.bin")
    script = """
import dgl, json
[graph], labels = dgl.load_graphs("ring.bin")
[by_offset], _ = dgl.load_graphs("ring.bin", [0])
tensors = [*graph.edges(), graph.ndata["id"], graph.edata["weight"], labels["size"], by_offset.in_degrees()]
print(json.dumps([tensor.tolist() for tensor in tensors]))
"""
    variables = os.environ | {"DGLBACKEND": "pytorch", "HOME": str(tmp_path)}
    answer = run(environment("dgl") / "bin/python", "-c", script, cwd=tmp_path, env=variables)
    ids = [node * 0x0102030405 for node in range(4)]
    assert json.loads(answer) == [[0, 1, 2, 3], [1, 2, 3, 0], ids, [0.5, 1.5, 2.5, 3.5], [4], [1, 1, 1, 1]]
