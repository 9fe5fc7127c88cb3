"""Tells whether a native library will load, why not, and what to change."""

from ._files import cmake_dir, executable, include_dir
from ._ipython import load_ipython_extension, unload_ipython_extension
from ._questions import check, explain
from ._report import Finding, Package, Remedy, Report, Target

__all__ = [
    "Finding",
    "Package",
    "Remedy",
    "Report",
    "Target",
    "check",
    "cmake_dir",
    "executable",
    "explain",
    "include_dir",
    "load_ipython_extension",
    "unload_ipython_extension",
]
