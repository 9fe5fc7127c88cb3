"""Two flavours of one PyTorch release in miniature, and the three ways of linking an adapter to them."""

import shutil

import pytest
from conftest import Workshop
from packages.packing import EXT, wheel

FLAVOURS = """
flavour() { local lib=$1/torch/lib cudart=$2; shift 2
  so $lib/$cudart 'int cudaMalloc(void) { return 0; }'; so $lib/libc10.so 'int c10_alloc(void) { return 0; }'
  so $lib/libtorch_cpu.so 'int c10_alloc(void); int at_empty(void) { return c10_alloc(); }' \
    $lib/libc10.so $(runpath $HERE)
  for part; do
    so $lib/$part 'int cudaMalloc(void); int kernel(void) { return cudaMalloc(); }' $lib/$cudart $(runpath $HERE)
  done
  so $lib/libtorch.so "" $lib/libtorch_c*.so $(runpath $HERE); }
flavour cu102 libcudart-80664282.so.10.2 libtorch_cuda.so
flavour cu111 libcudart-6d56b25a.so.11.0 libtorch_cuda.so libtorch_cuda_cu.so
USE='int at_empty(void), c10_alloc(void); int TAempty(void) { return at_empty() + c10_alloc(); }'
so adapters/everything.so "$USE" cu111/torch/lib/*.so*
so adapters/umbrella.so "$USE" -Wl,--as-needed cu111/torch/lib/libtorch.so
so adapters/by_name.so "$USE" cu111/torch/lib/libtorch_cpu.so cu111/torch/lib/libc10.so
so adapters/with_run_path.so "$USE" cu111/torch/lib/libtorch_cpu.so $(runpath $HERE/../cu111/torch/lib)
so next/torch/lib/libtorch_cpu.so 'int at_zeros(void) { return 0; }'
exe host '#include <dlfcn.h>
int main(int n, char **v) { return !dlopen(v[1], RTLD_NOW) || !dlopen(v[2], RTLD_NOW); }'
"""
ADAPTERS = ["adapters/everything.so", "adapters/umbrella.so", "adapters/by_name.so"]


@pytest.fixture(scope="module")
def flavours(tmp_path_factory):
    shop = Workshop(tmp_path_factory.mktemp("flavours"))
    shop.build(FLAVOURS)
    return shop


def causes(target):
    return {finding["cause"] for finding in target["findings"] if finding["severity"] == "error"}


def test_every_cell_agrees_with_the_loader(flavours):
    cells = flavours.report("matrix", *ADAPTERS, "--against", "cu102", "cu111")["targets"]
    assert [(cell["path"], cell["against"]) for cell in cells] == [(a, f) for a in ADAPTERS for f in ("cu102", "cu111")]
    for cell in cells:
        real = flavours.execute("./host", f"{cell['against']}/torch/lib/libtorch.so", cell["path"])
        assert (cell["verdict"] == "loads") == (real.returncode == 0), cell
    assert [causes(cell) for cell in cells] == [{"overlinked"}, set(), {"underlinked"}, {"underlinked"}, set(), set()]


def test_a_library_counts_however_deep_it_lies_in_the_plugin(flavours):
    deep = "deep/" + "d/" * 40
    flavours.build(f"mkdir -p {deep}; cp adapters/by_name.so deep; cp adapters/everything.so {deep}")
    assert flavours.ldwhy("matrix", "deep", "--against", "cu102").returncode == 1


def test_the_table_comes_first_and_ties_are_named(flavours):
    done = flavours.ldwhy("matrix", *ADAPTERS, "--against", "cu102", "cu111")
    assert done.returncode == 1
    lines = done.stdout.splitlines()
    assert lines[0].split() == ["plugin", "cu102", "cu111"]
    assert lines[3].split() == ["by_name.so", "loads", "loads"]
    assert "libcudart-6d56b25a.so.11.0 has a hash in its name, and is never used." in done.stdout
    assert "libtorch_cuda_cu.so is split off in only some installs, and is never used." in done.stdout
    assert "by_name.so is tied" not in done.stdout


def test_the_install_answers_before_the_plugins_run_path(flavours):
    [cell] = flavours.report("matrix", "adapters/with_run_path.so", "--against", "next")["targets"]
    assert cell["verdict"] == "fails"
    assert any("next/torch/lib/libtorch_cpu.so" in file["path"] for file in cell["loaded"])
    assert "wrong-copy" not in causes(cell)


def test_a_wheel_is_an_install_whose_own_needs_are_excused(flavours, tmp_path):
    shutil.copytree(flavours.folder / "cu102", tmp_path / "tree")
    (tmp_path / "tree/torch/lib/libcudart-80664282.so.10.2").unlink()
    flavours.build(
        'so adapters/cuda.so "int kernel(void); int f(void) { return kernel(); }" cu102/torch/lib/libtorch_cuda.so'
    )
    wheel = tmp_path / "torch-1.9.0-py3-none-linux_x86_64.whl"
    shutil.move(shutil.make_archive(tmp_path / "wheel", "zip", tmp_path / "tree"), wheel)
    cells = flavours.report("matrix", "adapters/cuda.so", "adapters/umbrella.so", "--against", wheel)["targets"]
    assert [cell["verdict"] for cell in cells] == ["loads", "fails"]


@pytest.mark.parametrize(
    "arguments", [["adapters/by_name.so"], ["absent.so", "--against", "cu102"], ["host", "--against", "absent"]]
)
def test_wrong_usage(flavours, arguments):
    done = flavours.ldwhy("matrix", *arguments)
    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr.startswith("ldwhy: ")


@pytest.mark.parametrize(("symbol", "verdict"), [("cuLaunchKernel", "loads"), ("dropped", "fails")])
@pytest.mark.parametrize("linked", ["", "libcuda.so.1"])
def test_what_the_host_lacks_excuses_only_the_symbols_named_after_it(shop, symbol, verdict, linked):
    shop.build(f"""so libcuda.so.1 'int cuLaunchKernel(void) {{ return 0; }}'
        so host/libhost.so 'int cuLaunchKernel(void); int run(void) {{ return cuLaunchKernel(); }}' libcuda.so.1
        so p.so 'int run(void), {symbol}(void); int f(void) {{ return run() + {symbol}(); }}' host/libhost.so {linked}
        rm libcuda.so.1""")
    [cell] = shop.report("matrix", "p.so", "--against", "host")["targets"]
    assert cell["verdict"] == verdict


def test_a_wheel_is_not_excused_a_library_that_it_forgot(shop):
    shop.build("""so libb.so "$B"; so w/demo/liba.so "$A" libb.so; so p.so "$MAIN" w/demo/liba.so; rm libb.so""")
    unfounded = ["numpy", "b", 'b-libs; extra == "gpu"', 'b-libs; sys_platform == "win32"']
    for requires, verdict in (["b-libs"], "loads"), (unfounded, "fails"):
        [cell] = shop.report("matrix", "p.so", "--against", wheel(shop, requires=requires))["targets"]
        assert cell["verdict"] == verdict


def test_a_wheel_for_another_python_fails(shop):
    shop.build('so w/demo/_c.cpython-34-x86_64-linux-gnu.so "$B"; extension p$EXT p ""')
    [cell] = shop.report("matrix", f"p{EXT}", "--against", wheel(shop))["targets"]
    assert causes(cell) == {"python-mismatch"}
