"""Every dynamic program in /usr/bin, against the loader's trace mode, in which none of them runs."""

import json
import os
import re
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from conftest import LDWHY

PROBLEM = re.compile(r"(?<!weak )version `[^']*' not found|=> not found|undefined symbol|error while loading")


def interpreter_of(path):
    headers = subprocess.run(["readelf", "-lW", path], capture_output=True, text=True, check=False).stdout
    found = re.search(r"program interpreter: (.*)\]", headers)
    return found and os.path.realpath(found[1])


def trace(loader, program, **variables):
    """The loader is given the program, since one that gains privileges would ignore the variables, and run."""
    variables |= {"LD_TRACE_LOADED_OBJECTS": "1", "LD_WARN": "1"}
    done = subprocess.run([loader, program], env=variables, capture_output=True, text=True, check=False)
    return done.stdout + done.stderr


def truth(loader, program):
    eager = trace(loader, program, LD_BIND_NOW="1")
    if PROBLEM.search(eager):
        return "fails" if PROBLEM.search(trace(loader, program)) else "fails-on-call", None
    files = [os.path.realpath(path) for path in re.findall(r"(/\S*) \(0x", eager)]
    return "loads", [path for path in files if path != loader]


def test_verdicts_and_files_agree():
    loader = interpreter_of("/bin/sh")
    paths = sorted({os.path.realpath(path) for path in Path("/usr/bin").iterdir() if path.is_file()})
    with ThreadPoolExecutor() as pool:
        readable = [path for path in paths if os.access(path, os.R_OK)]
        programs = [
            path for path, found in zip(readable, pool.map(interpreter_of, readable), strict=True) if found == loader
        ]
        real = dict(zip(programs, pool.map(lambda program: truth(loader, program), programs), strict=True))
    assert len(programs) > 100

    done = subprocess.run([LDWHY, "check", "--format", "json", *programs], env={}, capture_output=True, check=False)
    predicted = {}
    for target in json.loads(done.stdout)["targets"]:
        files = [os.path.realpath(entry["path"]) for entry in target["loaded"][1:]]
        files = [path for path in files if path != loader] if target["verdict"] == "loads" else None
        predicted[target["path"]] = target["verdict"], files
    assert predicted == real
