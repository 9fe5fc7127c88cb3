"""The example's package. It is not called graphlib, because the standard library has a module of that name."""

import os
import warnings
from importlib import import_module
from typing import Any

_core = import_module("._core", __name__)
device_count = _core.device_count


def empty(length: int) -> Any:
    """A PyTorch tensor of floats, allocated from C++ through the adapter if there is one for this release."""
    torch = import_module("torch")
    why_not = _core.load_adapter(os.fsencode(os.path.dirname(__file__)), torch.__version__)
    if why_not is None:
        return torch.from_dlpack(_core.allocate(length))
    if why_not:
        warnings.warn(f"allocating without the adapter: {why_not}", RuntimeWarning, stacklevel=2)
    return torch.empty(length)
