"""Finds the ldwhy program and its kit, which the wheel installs in the environment's bin, include and share."""

from pathlib import Path


def _prefix() -> Path:
    # Not sys.prefix: --user, --prefix and --target each choose another folder above this one.
    for folder in Path(__file__).absolute().parents:
        if (folder / "bin" / "ldwhy").is_file():
            return folder
    raise FileNotFoundError(f"no bin/ldwhy in a folder above {__file__}: install ldwhy again")


def executable() -> Path:
    return _prefix() / "bin" / "ldwhy"


def cmake_dir() -> Path:
    """The value of ldwhy_DIR for find_package(ldwhy)."""
    return _prefix() / "share" / "cmake" / "ldwhy"


def include_dir() -> Path:
    """The folder that holds the kit's ldwhy/*.hpp."""
    return _prefix() / "include"
