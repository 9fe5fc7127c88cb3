"""Finds the ldwhy program and its kit, which the wheel installs in the environment's bin, include and share."""

import sys
from pathlib import Path

# With --target, pip uses bin on Windows too.
PROGRAMS = ("Scripts/ldwhy.exe", "bin/ldwhy.exe") if sys.platform == "win32" else ("bin/ldwhy",)


def executable() -> Path:
    # Not sys.prefix: --user, --prefix and --target each choose another folder above this one.
    for folder in Path(__file__).absolute().parents:
        for program in PROGRAMS:
            if (folder / program).is_file():
                return folder / program
    raise FileNotFoundError(f"no {PROGRAMS[0]} in a folder above {__file__}: install ldwhy again")


def _prefix() -> Path:
    if sys.platform == "win32":
        raise FileNotFoundError("the kit is for Linux, and the wheel for Windows does not have it")
    return executable().parents[1]


def cmake_dir() -> Path:
    """The value of ldwhy_DIR for find_package(ldwhy)."""
    return _prefix() / "share" / "cmake" / "ldwhy"


def include_dir() -> Path:
    """The folder that holds the kit's ldwhy/*.hpp."""
    return _prefix() / "include"
