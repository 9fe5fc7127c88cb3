"""Lays out Pythons for Windows and their packages. The binaries have the right tables, and no code."""

import json
import textwrap

from windows_loader.pe_writer import image

TAG = ".cp311-win_amd64.pyd"
LIBRARY = image(exports=["f"])


def put(folder, files):
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(textwrap.dedent(content).encode() if isinstance(content, str) else content)


def module(name, *needs, python="python311.dll", **traits):
    imports = {python: ["Py_IsInitialized"]} | {need: ["f"] for need in needs}
    return image(**{"imports": imports, "exports": [f"PyInit_{name}"]} | traits)


def library(*needs, **traits):
    return image(imports={need: ["f"] for need in needs}, exports=["f"], **traits)


def installation(prefix, release="311"):
    """As python.org's installer leaves it. Returns the folder of its packages."""
    dll = f"python{release}.dll"
    files = {
        "python.exe": image(imports={dll: ["Py_Main"]}, program=True),
        dll: image(exports=["Py_IsInitialized", "Py_Main"]),
        "python3.dll": image(exports=[f"Py_IsInitialized={dll[:-4]}.Py_IsInitialized"]),
        "vcruntime140.dll": LIBRARY,
        "Lib/os.py": "",
        "Lib/site-packages/pip/__init__.py": "",
    }
    put(prefix, files)
    return prefix / "Lib/site-packages"


def venv(prefix, home, settings=""):
    launcher = image(imports={"kernel32.dll": ["Sleep"]}, program=True)
    configuration = f"home = {home}\r\nversion = 3.11.9\r\n{settings}"
    put(prefix, {"Scripts/python.exe": launcher, "pyvenv.cfg": configuration, "Lib/site-packages/pip/__init__.py": ""})
    return prefix / "Lib/site-packages"


def conda_package(prefix, name, files, depends=()):
    put(prefix, files)
    record = {"channel": "conda-forge", "depends": list(depends), "files": [f.replace("/", "\\") for f in files]}
    put(prefix, {f"conda-meta/{name}-1.0-0.json": json.dumps(record)})


def install(site, name, files, version="1.0", requires=(), spell=str):
    metadata = f"Name: {name}\nVersion: {version}\n" + "".join(f"Requires-Dist: {r}\n" for r in requires)
    info = f"{name}-{version}.dist-info"
    record = "".join(f"{spell(file)},,\r\n" for file in files)
    put(site, files | {f"{info}/METADATA": metadata, f"{info}/RECORD": record, f"{info}/INSTALLER": "pip"})


def findings(report):
    return [f for target in report["targets"] for f in target["findings"] if f["severity"] != "note"]


def causes(report):
    return sorted({(finding["severity"], finding["cause"]) for finding in findings(report)})


def commands(finding):
    return [remedy["command"] for remedy in finding["remedies"] if "command" in remedy]
