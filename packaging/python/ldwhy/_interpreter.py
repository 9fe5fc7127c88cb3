"""Describes the running interpreter to the program, in environment variables."""

import contextlib
import os
import site
import sys
import sysconfig
from collections.abc import MutableMapping
from pathlib import Path

LOADER_VARIABLES = ("LD_LIBRARY_PATH", "LD_PRELOAD", "LD_BIND_NOW", "GLIBC_TUNABLES")


def activate(variables: MutableMapping[str, str]) -> None:
    """Whoever types `venv/bin/python -m ldwhy import x` means that environment, activated or not."""
    variables.pop("VIRTUAL_ENV", None)
    if sys.prefix != sys.base_prefix:
        variables["VIRTUAL_ENV"] = sys.prefix
    elif Path(sys.prefix, "conda-meta").is_dir():
        variables["CONDA_PREFIX"] = sys.prefix


def _python_path() -> list[str]:
    """The PYTHONPATH that gives a new interpreter this one's sys.path."""
    stdlib = sysconfig.get_path("stdlib")
    standard = {stdlib, os.path.join(stdlib, "lib-dynload"), os.path.join(sys.base_prefix, "DLLs")}
    sites = {*site.getsitepackages(), site.getusersitepackages()}
    # An empty entry is the working folder. One with a colon cannot be said.
    entries = [entry or os.curdir for entry in sys.path if isinstance(entry, str) and os.pathsep not in entry]
    folders = [os.path.abspath(entry) for entry in entries if os.path.isdir(entry) and entry not in standard]
    # The program finds site-packages by itself. It is named only to keep it ahead of what was appended.
    while folders and folders[-1] in sites:
        folders.pop()
    return folders


def _restore_loader_variables(variables: MutableMapping[str, str]) -> None:
    """The loader read them when the process started, and no change to os.environ has reached it since."""
    try:
        entries = os.fsdecode(Path("/proc/self/environ").read_bytes()).split("\0")
    except OSError:
        return
    at_start = dict(entry.split("=", 1) for entry in entries if "=" in entry)
    if not at_start:  # Setting the process's title overwrites them.
        return
    for name in LOADER_VARIABLES:
        variables.pop(name, None)
        if name in at_start:
            variables[name] = at_start[name]


def own_variables() -> dict[str, str]:
    variables = dict(os.environ)
    activate(variables)
    _restore_loader_variables(variables)
    with contextlib.suppress(FileNotFoundError):  # The working folder may be gone.
        variables["PYTHONPATH"] = os.pathsep.join(_python_path())
    return variables
