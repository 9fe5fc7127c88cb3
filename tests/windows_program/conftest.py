"""ldwhy.exe under wine. `make test-windows` builds it and runs these."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from cases import wine
from conftest import TESTS

BUILD = TESTS.parent / "build-windows"
PROGRAM = Path(os.environ.get("LDWHY_EXE", BUILD / "ldwhy.exe")).resolve()
# Real Python needs Microsoft's runtimes, which it brings, and not wine's.
OVERRIDES = "mscoree,mshtml=;winedbg.exe=d;ucrtbase,vcruntime140,vcruntime140_1,msvcp140=n,b"


class Windows:
    """Runs programs in a workshop's folder, which wine shows on drive Z."""

    def __init__(self, shop):
        self.shop, self.program = shop, PROGRAM
        self.here = self.spelled(shop.folder)
        self.variables = {
            "WINEPREFIX": wine.SETTINGS["WINEPREFIX"],
            "WINEDEBUG": "-all",
            "WINEDLLOVERRIDES": OVERRIDES,
            "LC_ALL": "C.UTF-8",
        }

    @staticmethod
    def spelled(path):
        return "Z:" + str(path).replace("/", "\\")

    def run(self, *command, env=None, **options):
        return self.shop.execute("wine", *command, env=self.variables | (env or {}), **options)

    def ldwhy(self, *arguments, **options):
        return self.run(PROGRAM, *arguments, **options)

    def report(self, verb, *arguments, **options):
        done = self.ldwhy(verb, "--format", "json", *arguments, **options)
        assert done.stdout, done.stderr
        return json.loads(done.stdout)

    def errors(self, verb, *arguments, **options):
        targets = self.report(verb, *arguments, **options)["targets"]
        return [finding for target in targets for finding in target["findings"] if finding["severity"] == "error"]


@pytest.fixture(scope="session")
def wine_server():
    assert PROGRAM.is_file(), f"no {PROGRAM}: run make windows"
    wine.start()


@pytest.fixture
def windows(shop, wine_server):
    return Windows(shop)


@pytest.fixture(scope="session")
def python_home():
    """conda-forge's CPython for Windows. LDWHY_WINDOWS_PYTHON names one that is there already."""
    home = Path(os.environ.get("LDWHY_WINDOWS_PYTHON", BUILD / "python"))
    if not (home / "python.exe").exists():
        if not shutil.which("micromamba"):
            pytest.skip("needs a CPython for Windows: install micromamba, or set LDWHY_WINDOWS_PYTHON")
        subprocess.run(
            ["micromamba", "create", "-qy", "-p", home, "--platform", "win-64", "-c", "conda-forge", "python=3.11"],
            check=True,
        )
    return home
