"""ldwhy import on real frameworks."""

import json
import shutil

import pytest

ADAPTER = "tensoradapter/pytorch/libtensoradapter_pytorch_2.3.1.so"


def imported(shop, prefix, *modules):
    arguments = [*modules, "--python", prefix, "--timeout", "0", "--env", "DGLBACKEND=pytorch"]
    [target] = shop.report("import", *arguments, timeout=900)["targets"]
    return target["verdict"], [finding for finding in target["findings"] if finding["severity"] != "note"]


@pytest.mark.parametrize(("name", "modules"), [("torch-mkl", "torch numpy scipy scipy.linalg"), ("dgl", "dgl")])
def test_a_healthy_environment_raises_nothing(shop, environment, name, modules):
    assert imported(shop, environment(name), *modules.split()) == ("loads", [])


def test_dgl_swallows_the_failure_of_its_adapter(shop, environment):
    prefix = environment("dgl")
    # The copy comes first on sys.path, and its $ORIGIN still leads to the environment's libraries.
    site = shop.folder / "lib/python3.10/site-packages"
    shutil.copytree(prefix / site.relative_to(shop.folder) / "dgl", site / "dgl")
    for library in (prefix / "lib").glob("*.so*"):
        (shop.folder / "lib" / library.name).symlink_to(library)
    (shop.folder / "dgl").symlink_to(site / "dgl")
    # As if it had been linked to every library of a CUDA build of PyTorch.
    shop.execute("patchelf", "--add-needed", "libtorch_cuda_cu.so", site / "dgl" / ADAPTER)

    verdict, [finding] = imported(shop, prefix, "dgl")
    assert (verdict, finding["severity"], finding["cause"]) == ("loads", "warning", "overlinked")
    assert finding["object"].endswith(ADAPTER)
    assert "libtorch_cuda_cu.so" in json.dumps(finding)
