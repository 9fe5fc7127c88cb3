"""`%load_ext ldwhy`: prints the diagnosis below the traceback of a cell that failed."""

from __future__ import annotations

import contextlib
import sys
from typing import Any

from ._questions import explain

# The prompt waits for this many seconds at most.
TIMEOUT = 15

_last_shown: object = None


def _newly_shown_error() -> object:
    """%run shows a script's traceback and lets the cell succeed, which leaves only this trace."""
    global _last_shown
    before, _last_shown = _last_shown, getattr(sys, "last_value", None)
    return None if _last_shown is before else _last_shown


def _after_cell(result: Any) -> None:
    # IPython would show a failure of this function as a second traceback.
    with contextlib.suppress(Exception, KeyboardInterrupt):
        shown = _newly_shown_error()
        error = shown if result.error_in_exec is None else result.error_in_exec
        # Not only ImportError and OSError: packages reword those as RuntimeError, ValueError and their own types.
        if isinstance(error, Exception):
            report = explain(error, timeout=TIMEOUT)
            if report.errors or report.warnings:
                print(f"\nldwhy: {report}", flush=True)


def load_ipython_extension(shell: Any) -> None:
    unload_ipython_extension(shell)
    _newly_shown_error()  # An earlier cell's error is not this one's.
    shell.events.register("post_run_cell", _after_cell)


def unload_ipython_extension(shell: Any) -> None:
    with contextlib.suppress(ValueError):
        shell.events.unregister("post_run_cell", _after_cell)
