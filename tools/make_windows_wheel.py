#!/usr/bin/env python3
"""Packs ldwhy.exe, the Python package and the licences as a win_amd64 wheel. Usage: make_windows_wheel.py BUILD"""

import re
import shutil
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

TOP = Path(__file__).resolve().parent.parent
TAG = "py3-none-win_amd64"
# Those whose code is in the program, beside the source packages in BUILD/sources.
LINKED_PACKAGES = (
    *("libcli11-dev", "libfmt-dev", "nlohmann-json3-dev", "libz-mingw-w64-dev"),
    *("mingw-w64-common", "gcc-mingw-w64-base"),
)


def notices(build: Path) -> dict[str, Path]:
    """By their paths below dist-info/licenses."""
    found = {name: Path("/usr/share/doc", name, "copyright") for name in LINKED_PACKAGES}
    found |= {source.name: source / "debian" / "copyright" for source in sorted((build / "sources").iterdir())}
    found |= {name: Path("/usr/share/common-licenses", name) for name in ("GPL-2", "GPL-3")}
    return {f"notices/{name}": path for name, path in found.items()}


def metadata(version: str, licences: list[str]) -> str:
    project = tomllib.loads((TOP / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    fields = [
        ("Metadata-Version", "2.4"),
        ("Name", project["name"]),
        ("Version", version),
        ("Summary", project["description"]),
        ("Requires-Python", project["requires-python"]),
        ("Description-Content-Type", "text/markdown"),
        *(("Classifier", classifier) for classifier in project["classifiers"]),
        *(("License-File", name) for name in licences),
    ]
    description: str = (TOP / project["readme"]).read_text(encoding="utf-8")
    return "".join(f"{name}: {value}\n" for name, value in fields) + "\n" + description


def lay_out(build: Path, folder: Path) -> None:
    version = re.findall(r"project\(ldwhy VERSION ([0-9.]+)", (TOP / "CMakeLists.txt").read_text(encoding="utf-8"))[0]
    info = folder / f"ldwhy-{version}.dist-info"
    licences = {name: TOP / name for name in ("LICENSE", "THIRD-PARTY.md")} | notices(build)
    files = {info / "licenses" / name: path for name, path in licences.items()}
    files[folder / f"ldwhy-{version}.data" / "scripts" / "ldwhy.exe"] = build / "ldwhy.exe"
    for destination, source in files.items():
        destination.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(source, destination)
    shutil.copytree(TOP / "packaging/python/ldwhy", folder / "ldwhy", ignore=shutil.ignore_patterns("__pycache__"))
    (info / "METADATA").write_text(metadata(version, list(licences)), encoding="utf-8")
    (info / "WHEEL").write_text(f"Wheel-Version: 1.0\nGenerator: ldwhy\nRoot-Is-Purelib: false\nTag: {TAG}\n")


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    build = Path(sys.argv[1])
    with tempfile.TemporaryDirectory() as folder:
        try:
            lay_out(build, Path(folder))
        except OSError as error:
            sys.exit(f"cannot make the wheel: {error}")
        subprocess.run([sys.executable, "-m", "wheel", "pack", folder, "--dest-dir", build], check=True)


if __name__ == "__main__":
    main()
