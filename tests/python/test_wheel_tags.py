"""A wheel's Python tags are held against the names of its modules."""

import pytest
from packages.packing import wheel


@pytest.mark.parametrize(
    ("tags", "files", "severities"),
    [
        ("cp311-cp311", "m.cpython-311-x86_64-linux-gnu.so", []),
        ("cp37-cp37m", "m.cpython-37m-x86_64-linux-gnu.so", []),
        ("cp312-cp312", "m.cpython-311-x86_64-linux-gnu.so", ["error"]),
        ("cp312-cp312", "m.cpython-311-x86_64-linux-gnu.so m.py", ["warning"]),
        ("cp312-cp312", "m.cpython-311-x86_64-linux-gnu.so m.cpython-312-x86_64-linux-gnu.so", []),
        ("cp312-cp312", "m.abi3.so", []),
        ("cp313-cp313t", "m.abi3.so", ["error"]),
        ("cp313-cp313t", "m.cpython-313t-x86_64-linux-gnu.so", []),
        ("cp39-abi3", "m.cpython-39-x86_64-linux-gnu.so", ["error"]),
        ("cp39-abi3", "m.abi3.so", []),
        ("cp312-abi3", "m.abi3-x86_64-linux-gnu.so", ["error"]),
        ("cp315-abi3.abi3t", "m.abi3t-x86_64-linux-gnu.so", []),
        ("cp315-abi3.abi3t", "m.abi3.so", ["error"]),
        ("pp39-pypy39_pp73", "m.pypy39-pp73-x86_64-linux-gnu.so", []),
        ("pp310-pypy310_pp73", "m.pypy39-pp73-x86_64-linux-gnu.so", ["error"]),
        ("py3-none", "m.cpython-311-x86_64-linux-gnu.so", ["warning"]),
    ],
)
def test_every_python_that_installs_the_wheel_finds_its_modules(shop, tags, files, severities):
    shop.build(f"for file in {files}; do shared w/demo/$file 'void *PyInit_m(void) {{ return 0; }}'; done")
    if "m.py" in files.split():
        (shop.folder / "w/demo/m.py").write_text("")
    name = f"demo-1.0-{tags}-linux_x86_64.whl"
    (shop.folder / wheel(shop)).rename(shop.folder / name)
    findings = [finding for target in shop.report("check", name)["targets"] for finding in target["findings"]]
    assert [finding["severity"] for finding in findings if finding["severity"] != "note"] == severities
