"""Archives, with the libraries that were built for ldwhy.exe."""

import zipfile

import pytest

FILES = 'dll b.dll "$B"; dll a.dll "$A" b.dll'
CONDA = """mkdir -p info Library/bin; mv a.dll Library/bin/ä.dll
    echo '{"name": "flow", "version": "1", "build": "0", "subdir": "win-64", "depends": []}' >info/index.json"""


def make_wheel(shop, files):
    (shop.folder / "dïst").mkdir()
    with zipfile.ZipFile(shop.folder / "dïst/flow-1-py3-none-win_amd64.whl", "w", zipfile.ZIP_DEFLATED) as wheel:
        wheel.writestr("flow-1.dist-info/METADATA", "Name: flow\nVersion: 1\n")
        wheel.writestr("flow-1.dist-info/WHEEL", "Wheel-Version: 1.0\nTag: py3-none-win_amd64\n")
        wheel.writestr("flow-1.dist-info/RECORD", "".join(f"{name},,\n" for name in files))
        for name, content in files.items():
            wheel.writestr(name, (shop.folder / content).read_bytes() if isinstance(content, str) else content)
    return r"dïst\flow-1-py3-none-win_amd64.whl"


def test_a_broken_wheel_and_its_member(windows):
    windows.shop.build(FILES)
    wheel = make_wheel(windows.shop, {"flow/__init__.py": b"", "flow/漢.pyd": "a.dll"})
    for typed in (wheel, wheel + r"\flow\漢.pyd", wheel.replace("\\", "/") + "/flow/漢.pyd"):
        [error] = windows.errors("check", typed)
        assert (error["cause"], error["object"]) == ("not-installed", wheel + r"\flow\漢.pyd")


def test_a_whole_wheel_that_outgrows_memory(windows):
    windows.shop.build(f"{FILES}; mkdir temp")
    padding = {f"flow/{number}.bin": bytes(50 << 20) for number in range(4)}
    wheel = make_wheel(windows.shop, {"flow/a.pyd": "a.dll", **padding, "flow/b.dll": "b.dll"})
    # Wine sets TMP itself.
    done = windows.run(
        "cmd", "/c", "set", "TMP=temp&&", windows.spelled(windows.program), "tree", wheel + r"\flow\a.pyd"
    )
    assert done.returncode == 0, done.stderr
    assert wheel + r"\flow\b.dll" in done.stdout
    assert not list((windows.shop.folder / "temp").iterdir())


def test_a_wheel_that_is_cut_short(windows):
    windows.shop.build(FILES)
    wheel = make_wheel(windows.shop, {"flow/a.pyd": "a.dll"})
    windows.shop.build("truncate -s 2000 dïst/*")
    assert [error["cause"] for error in windows.errors("check", wheel)] == ["damaged-file"]


@pytest.mark.parametrize(
    ("name", "packing"),
    [
        ("flow-1-0.tar.bz2", "tar cjf flow-1-0.tar.bz2 info Library"),
        ("flow-1-0.tar.xz", "tar cJf flow-1-0.tar.xz --format pax info Library"),
        (
            "flow-1-0.conda",
            """tar caf info-flow-1-0.tar.zst info; tar caf pkg-flow-1-0.tar.zst Library
            "$PYTHON" -m zipfile -c flow-1-0.conda *.zst""",
        ),
    ],
)
def test_conda_packages(windows, name, packing):
    windows.shop.build(f"export LC_ALL=C.UTF-8; {FILES}; {CONDA}; {packing}; rm -r b.dll Library")
    [error] = windows.errors("check", name)
    assert (error["cause"], error["object"]) == ("not-installed", name + r"\Library\bin\ä.dll")
