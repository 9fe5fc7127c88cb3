"""`flags` reads the .pc files that the first pkg-config on PATH would."""

import os

import pytest

PREFIXES = """
for top in env other; do
  archive $top/lib/libdemo.a "$B"; mkdir -p $top/conda-meta
  write $top/lib/pkgconfig/demo.pc "Name: demo
Version: 1
Libs: -L$PWD/$top/lib -ldemo"
done
"""


@pytest.mark.parametrize(
    ("tools", "variables", "found"),
    [
        ("pkg-config pkg-config.bin", {}, "env"),
        ("pkg-config pkg-config.bin", {"CONDA_PREFIX": "other"}, "other"),
        ("pkg-config pkg-config.bin", {"PKG_CONFIG_LIBDIR": "absent"}, "env"),
        ("pkg-config", {"CONDA_PREFIX": "other"}, "env"),
        ("pkg-config", {"PKG_CONFIG_PATH": "other/lib/pkgconfig"}, "other"),
        ("pkg-config", {"PKG_CONFIG_LIBDIR": "absent"}, None),
        ("", {"CONDA_PREFIX": "env"}, None),
    ],
)
def test_condas_pkg_config_looks_in_its_prefix(shop, tools, variables, found):
    shop.build(PREFIXES + f"for tool in {tools}; do write env/bin/$tool ''; done")
    done = shop.ldwhy("flags", "demo", env={"PATH": f"{shop.folder}/env/bin:{os.environ['PATH']}"} | variables)
    assert f"/{found}/lib/libdemo.a" in done.stdout if found else done.returncode != 0
