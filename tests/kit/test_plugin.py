"""plugin.hpp, against the real loader."""

import subprocess
from pathlib import Path
from types import SimpleNamespace

import pytest

HERE = Path(__file__).resolve().parent
ADAPTERS = """
for release in 1.9.0 1.10.0 1.9.1 2.0.0a0; do
  so "ada ptérs/libadapter_$release.so" "int answer(void) { return $(tr -dc 0-9 <<<$release); }"
done
touch "ada ptérs/"{libadapter_3.0.so.bak,libadapter_.so,libother_4.0.so}
"""


@pytest.fixture(scope="module")
def driver(tmp_path_factory):
    program = tmp_path_factory.mktemp("plugin") / "driver"
    flags = ["-std=c++17", "-Wall", "-Wextra", "-Wpedantic", "-Wconversion", "-Wshadow", "-Werror", "-fno-exceptions"]
    source = HERE / "plugin_driver.cc"
    subprocess.run(["g++", *flags, "-I", HERE / "../../kit/include", source, "-o", program, "-ldl"], check=True)
    return program


@pytest.fixture
def open_adapter(shop, driver):
    def run(version, *more_entries, folder="ada ptérs"):
        done = shop.execute(driver, folder, version, "answer", *more_entries)
        failure, offered, message, answer = done.stdout.splitlines()
        assert (done.returncode == 0) == (failure == "none") == (message == "")
        return SimpleNamespace(failure=failure, offered=offered.split(), message=message, answer=int(answer))

    return run


def test_the_release_picks_the_file(shop, open_adapter):
    shop.build(ADAPTERS)
    for version, answer in [
        ("1.9.0", 190),
        ("1.9.0+cu111", 190),
        ("1.10.0+cpu.cxx11.abi", 1100),
        ("1.9.1.post100", 191),
        ("2.0.0a0+git1234", 2000),
    ]:
        assert open_adapter(version).answer == answer


@pytest.mark.parametrize("version", ["1.9", "1.9.2+cu111", "1.9.0a0", "2.0.0", "", "../x"])
def test_no_other_release_stands_in(shop, open_adapter, version):
    shop.build(ADAPTERS)
    result = open_adapter(version)
    assert (result.failure, result.offered) == ("no_such_release", ["1.9.0", "1.9.1", "1.10.0", "2.0.0a0"])
    assert result.message.endswith("(releases on offer: 1.9.0, 1.9.1, 1.10.0, 2.0.0a0)")


@pytest.mark.parametrize(
    ("script", "reason"),
    [
        ("so $F 'int gone(void); int answer(void) { return gone(); }' -Wl,-z,lazy", "undefined symbol: gone"),
        ('so libcudart.so.11 "$B"; so $F "$A" libcudart.so.11', "libcudart.so.11: cannot open"),
        ("echo text >$F", "file too short"),
        ("ln -s nowhere $F", "No such file"),
    ],
)
def test_the_loaders_reason_is_kept(shop, open_adapter, script, reason):
    shop.build("mkdir a; F=a/libadapter_1.0.so; " + script)
    result = open_adapter("1.0", folder="a")
    assert (result.failure, result.offered) == ("does_not_load", ["1.0"])
    assert reason in result.message and "a/libadapter_1.0.so" in result.message


def test_entry_points_must_be_the_adapters_own(shop, open_adapter):
    shop.build("so libadapter_1.0.so 'int answer(void) { return 1; } int version = 3;'")
    assert open_adapter("1.0", "version", folder="").answer == 1
    result = open_adapter("1.0", "absent", "malloc", folder="")
    assert (result.failure, result.answer) == ("missing_entry_point", -1)
    assert "does not export absent, malloc" in result.message


def test_a_folder_that_is_not_there(open_adapter):
    result = open_adapter("1.0", folder="absent")
    assert result.failure == "unreadable_folder"
    assert result.message == "cannot read absent: No such file or directory (releases on offer: none)"
