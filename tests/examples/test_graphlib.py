"""examples/graphlib from a clean tree, without libtorch. tests/large/test_kit.py covers the adapter."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

HERE = Path(__file__).resolve().parent
EXAMPLE = HERE.parents[1] / "examples/graphlib"
LDWHY = Path(os.environ.get("LDWHY", HERE.parents[1] / "build/ldwhy")).resolve()
FILES = HERE / "dgl-files"
TRUTH = json.loads((FILES / "truth.json").read_text())["files"]


def execute(*command, **options):
    return subprocess.run(command, capture_output=True, text=True, check=False, **options)


def run(*command, **options):
    done = execute(*command, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def configure(folder, *options):
    settings = [f"-DLDWHY_EXECUTABLE={LDWHY}", f"-DPython_EXECUTABLE={sys.executable}", "-DGRAPHLIB_LIBTORCH="]
    return run("cmake", "-S", EXAMPLE, "-B", folder, "-GNinja", *settings, *options)


def build(factory, name, *options):
    folder = factory.mktemp(name) / "build tree"
    configure(folder, *options)
    run("cmake", "--build", folder)
    return folder


@pytest.fixture(scope="module")
def default(tmp_path_factory):
    return build(tmp_path_factory, "default", "-DCMAKE_CXX_FLAGS=-Wall -Wextra -Wshadow -Wconversion -Werror")


@pytest.fixture(scope="module")
def broken(tmp_path_factory):
    return build(tmp_path_factory, "broken", "-DGRAPHLIB_BROKEN=ON")


@pytest.fixture(scope="module")
def graphfile(default, tmp_path_factory):
    """The command that starts the program, for each machine."""
    cross = build(tmp_path_factory, "s390x", f"-DCMAKE_TOOLCHAIN_FILE={EXAMPLE}/s390x.cmake")
    return {"native": [default / "bin/graphfile"], "s390x": ["qemu-s390x", cross / "bin/graphfile"]}


def test_the_default_build_is_checked_and_runs(default):
    assert "GRAPHLIB_CHECK is ON" in configure(default)
    script = "import graphlib_example as g; print(g.device_count('cpu'), g.device_count('nonesuch'))"
    processors = len(list(Path("/sys/bus/cpu/devices").glob("*")))
    assert run(sys.executable, "-c", script, cwd=default).split() == [str(processors), "0"]


def test_without_an_adapter_it_falls_back_and_says_why(default, tmp_path):
    (tmp_path / "torch.py").write_text("__version__ = '1.9.0+cu111'\nempty = bytes\n")
    script = "import graphlib_example as g; print(len(g.empty(3)))"
    done = execute(sys.executable, "-c", script, cwd=default, env={"PYTHONPATH": str(tmp_path)})
    assert done.stdout == "3\n"
    assert "no adapter for release 1.9.0 (releases on offer: none)" in done.stderr


def test_the_broken_build_fails_on_import(broken):
    done = execute(sys.executable, "-c", "import graphlib_example", cwd=broken)
    assert done.stderr.endswith("undefined symbol: udev_unref\n")


def test_the_check_stops_the_broken_build(tmp_path):
    configure(tmp_path, "-DGRAPHLIB_BROKEN=ON", "-DGRAPHLIB_CHECK=ON")
    done = execute("cmake", "--build", tmp_path, "--target", "_core")
    assert done.returncode != 0
    for words in ["underlinked", "udev_unref", "libdevices.a", "devices.pc"]:
        assert words in done.stdout


def test_the_broken_serializer_works_here_and_does_not_compile_for_s390x(broken):
    header = subprocess.run([broken / "bin/save_header"], capture_output=True, check=True).stdout
    assert header == (FILES / "homo.bin").read_bytes()[:24] + bytes(8)
    source = EXAMPLE / "broken/save_header.cpp"
    done = execute("s390x-linux-gnu-g++", "-fsyntax-only", "-idirafter", "/usr/include", source)
    assert "UndefinedSerializerFor<GraphType>" in done.stderr


def test_port_finds_the_broken_serializer_without_that_machine(broken):
    done = execute(LDWHY, "port", "--target", "s390x-linux-gnu", "-p", broken, "--format", "json")
    findings = [finding for target in json.loads(done.stdout)["targets"] for finding in target["findings"]]
    [error] = [finding for finding in findings if finding["severity"] == "error"]
    assert error["cause"] == "target-compile-error" and "GraphType" in error["message"]


@pytest.mark.parametrize("machine", ["native", "s390x"])
@pytest.mark.parametrize("name", TRUTH)
def test_files_of_dgl_are_read_and_written_again_unchanged(graphfile, machine, name, tmp_path):
    expected = {key: value for key, value in TRUTH[name].items() if key != "formats"}
    assert json.loads(run(*graphfile[machine], "show", FILES / name)) == expected
    run(*graphfile[machine], "copy", FILES / name, tmp_path / name)
    assert (tmp_path / name).read_bytes() == (FILES / name).read_bytes()


def test_both_machines_write_a_new_graph_alike(graphfile, tmp_path):
    for machine, command in graphfile.items():
        run(*command, "ring", "50000", tmp_path / machine)
    assert (tmp_path / "s390x").read_bytes() == (tmp_path / "native").read_bytes()
    [graph] = json.loads(run(*graphfile["native"], "show", tmp_path / "s390x"))["graphs"]
    assert graph["edges"][0]["dst"] == [*range(1, 50000), 0]
    assert graph["ndata"]["_N"]["id"]["values"][49999] == 49999 * 0x0102030405


def test_large_tensors_pass_through_pipes(graphfile):
    script = '"$0" ring 50000 /dev/stdout | "$0" copy /dev/stdin /dev/stdout | cmp - <("$0" ring 50000 /dev/stdout)'
    run("bash", "-o", "pipefail", "-c", script, *graphfile["native"])


def test_a_file_cut_anywhere_is_refused_and_nothing_is_written(graphfile, tmp_path):
    whole = (FILES / "hetero.bin").read_bytes()
    for length in [0, 7, 100, *range(4096, len(whole), 23), len(whole) - 1]:
        (tmp_path / "cut").write_bytes(whole[:length])
        done = execute(*graphfile["native"], "copy", tmp_path / "cut", tmp_path / "out")
        assert done.returncode == 1 and "the input ends" in done.stderr and "at byte" in done.stderr
    assert not (tmp_path / "out").exists()


def test_a_damaged_byte_never_crashes_it(graphfile, tmp_path):
    whole = (FILES / "homo.bin").read_bytes()
    statuses = set()
    for offset in range(4096, len(whole), 5):
        (tmp_path / "bad").write_bytes(whole[:offset] + b"\x7f" + whole[offset + 1 :])
        statuses.add(execute(*graphfile["native"], "show", tmp_path / "bad").returncode)
    assert statuses == {0, 1}
