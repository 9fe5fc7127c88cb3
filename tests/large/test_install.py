"""Installs ldwhy with pip, outside the checkout. Each of the two builds compiles the last commit."""

import os
import subprocess
import sys

import pytest
from install.installed import (
    SOURCE,
    assert_diagnoses_environment,
    assert_diagnoses_hwloc,
    assert_kit_is_found,
    assert_stands_in_for_compilers,
)


def run(*command):
    subprocess.run(command, check=True)


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    run("git", "clone", "-q", SOURCE, folder / "source")
    run(sys.executable, "-m", "venv", folder / "builder")
    run(folder / "builder/bin/pip", "wheel", "-q", "-w", folder, folder / "source")
    [built] = folder.glob("ldwhy-*.whl")
    return built


def assert_works(shop, prefix):
    assert_diagnoses_hwloc(shop, prefix / "bin/ldwhy")
    assert_diagnoses_environment(shop, prefix / "bin/ldwhy")
    assert_stands_in_for_compilers(shop, prefix)
    assert_diagnoses_hwloc(shop, prefix / "bin/python", "-m", "ldwhy")
    assert_kit_is_found(shop, prefix)
    assert "There is no dynamic section" in shop.build(f"readelf -d '{prefix}/bin/ldwhy'")
    assert f"{prefix}\n" in shop.execute(prefix / "bin/python", "-m", "ldwhy", "doctor").stdout


def test_the_wheel_installs_without_a_compiler(shop, wheel):
    assert "-py3-none-" in wheel.name
    shop.build('"$PYTHON" -m venv venv')
    done = shop.execute(shop.folder / "venv/bin/pip", "install", "--no-index", wheel, env={"PATH": ""})
    assert done.returncode == 0, done.stderr
    assert_works(shop, shop.folder / "venv")
    assert shop.execute("venv/bin/ldwhy", "--fail-on", "warning", wheel).returncode == 0
    shop.build(f"venv/bin/pip install --no-index --target elsewhere '{wheel}'; venv/bin/pip uninstall -y ldwhy")
    assert not list(shop.folder.glob("venv/**/*ldwhy*.*"))
    assert_diagnoses_hwloc(shop, "env", "PYTHONPATH=elsewhere", sys.executable, "-m", "ldwhy")


def test_a_git_url_installs(shop):
    shop.build('"$PYTHON" -m venv venv')
    run(shop.folder / "venv/bin/pip", "install", "-q", "git+" + SOURCE.as_uri())
    assert_works(shop, shop.folder / "venv")


def test_a_machine_without_a_compiler_is_told_what_to_install(shop):
    shop.build(f'"$PYTHON" -m venv venv; git clone -q "{SOURCE}" source')
    variables = {name: value for name, value in os.environ.items() if name not in ("CC", "CXX")} | {"PATH": ""}
    hide = "--config-settings=cmake.define.CMAKE_FIND_USE_CMAKE_SYSTEM_PATH=OFF"
    done = shop.execute(shop.folder / "venv/bin/pip", "install", hide, "./source", env=variables)
    assert done.returncode != 0
    assert "sudo apt-get install g++ libcli11-dev" in done.stdout + done.stderr
