"""Real frameworks, downloaded once into $LDWHY_DOWNLOADS (default: ~/.cache/ldwhy-tests)."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

ENVIRONMENTS = {
    "dgl": "dgl=2.2.1=py310* pytorch=2.3.1=cpu_generic* numpy<2 torchdata<0.8 pydantic pandas pyyaml",
    "torch-2.1": "libtorch=2.1.2=cpu_generic*",
    "torch-2.4": "python=3.10 pytorch=2.4.1=cpu_generic* numpy<2",
    "torch-mkl": "python=3.11 pytorch=2.13.0=cpu_mkl* numpy scipy",
}


@pytest.fixture(scope="session")
def downloads():
    folder = Path(os.environ.get("LDWHY_DOWNLOADS", Path.home() / ".cache" / "ldwhy-tests")).resolve()
    folder.mkdir(parents=True, exist_ok=True)
    return folder


@pytest.fixture(scope="session")
def environment(downloads):
    """A conda-forge prefix: one of ENVIRONMENTS, or a new one with these packages."""

    def create(name, packages=None):
        prefix = downloads / name
        if not (prefix / "conda-meta").is_dir():
            specs = (packages or ENVIRONMENTS[name]).split()
            subprocess.run(["micromamba", "create", "-q", "-y", "-p", prefix, "-c", "conda-forge", *specs], check=True)
        return prefix

    return create


@pytest.fixture(scope="session")
def tools(downloads):
    """A virtual environment with pip and auditwheel."""
    folder = downloads / "tools"
    if not (folder / "bin/auditwheel").exists():
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        subprocess.run([folder / "bin/pip", "install", "-q", "auditwheel==6.8.*"], check=True)
    return folder
