"""An environment that real pip fills from wheels which the test builds, so that advice can be followed."""

import json
import os
import subprocess
import sys
import zipfile

import pytest


@pytest.fixture(scope="session")
def pip_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pip")
    subprocess.run([sys.executable, "-m", "venv", folder], check=True)
    (folder / "only").mkdir()
    (folder / "only" / "pip").symlink_to(folder / "bin" / "pip")
    return folder / "only"


class Environment:
    def __init__(self, shop, pip_folder):
        self.shop = shop
        self.site = shop.folder / shop.build("venv; mkdir wheels; echo $SITE").strip()
        self.variables = {
            "PATH": f"{pip_folder}:{os.environ['PATH']}",
            "VIRTUAL_ENV": str(shop.folder / "venv"),
            "PIP_NO_INDEX": "1",
            "PIP_FIND_LINKS": str(shop.folder / "wheels"),
        }

    def wheel(self, name, version, *requires):
        """Packs the folder NAME-VERSION."""
        source, info = self.shop.folder / f"{name}-{version}", f"{name.replace('-', '_')}-{version}"
        path = self.shop.folder / "wheels" / f"{info}-py3-none-manylinux_2_5_{os.uname().machine}.whl"
        with zipfile.ZipFile(path, "w") as wheel:
            for file in source.rglob("*.*"):
                wheel.write(file, file.relative_to(source))
            metadata = f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n"
            wheel.writestr(f"{info}.dist-info/METADATA", metadata + "".join(f"Requires-Dist: {r}\n" for r in requires))
            wheel.writestr(f"{info}.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: false\n")
            record = "".join(f"{member.filename},,{member.file_size}\n" for member in wheel.infolist())
            wheel.writestr(f"{info}.dist-info/RECORD", record)
        return path

    def shell(self, command):
        done = self.shop.execute("sh", "-c", command, env=self.variables)
        assert done.returncode == 0, done.stderr

    def install(self, requirements):
        self.shell(f"pip --python venv/bin/python install --no-deps {requirements}")

    def python(self, code):
        return self.shop.execute("venv/bin/python", "-B", "-c", code)

    def ldwhy(self, *arguments, **options):
        return self.shop.ldwhy(*arguments, env=self.variables | options.pop("env", {}), **options)

    def findings(self, *arguments, severity="error", **options):
        """One for each message."""
        done = self.ldwhy(*arguments, "--format", "json", **options)
        assert done.stdout, done.stderr
        found = [finding for target in json.loads(done.stdout)["targets"] for finding in target["findings"]]
        return list({one["message"]: one for one in found if one["severity"] == severity}.values())

    def commands(self, *arguments, **options):
        [finding] = self.findings(*arguments, **options)
        return [remedy.get("command", "") for remedy in finding["remedies"]]

    def diagnose(self, module):
        """The one finding on which a scan, the name, the import and its traceback agree."""
        failure = self.python(f"import {module}")
        assert failure.returncode != 0
        [imported] = self.findings("import", module)
        for other in (self.findings(), self.findings(module), self.findings("explain", input=failure.stderr)):
            assert [(one["message"], one["fix"]) for one in other] == [(imported["message"], imported["fix"])]
        return imported

    def follow(self, finding, module):
        self.shell(finding["remedies"][0]["command"])
        assert self.python(f"import {module}").stderr == ""
        assert self.findings() == []


@pytest.fixture
def env(shop, pip_folder):
    return Environment(shop, pip_folder)
