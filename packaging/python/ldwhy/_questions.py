"""Asks the program. Whatever keeps it from answering is a problem in the report, since callers are handling errors."""

from __future__ import annotations

import json
import os
import subprocess
import sys
import traceback
from collections.abc import Iterable
from dataclasses import replace
from typing import Literal, Union

from ._files import executable
from ._interpreter import own_variables
from ._report import Report, read_report

StrPath = Union[str, "os.PathLike[str]"]  # noqa: UP007 (Python 3.9 evaluates this.)

NOT_EXAMINED = 2
# The program refuses such a text as it refuses a wrong option, and only these words tell the two apart.
NOTHING_KNOWN = "the text holds no error"


def _options(name: str, values: StrPath | Iterable[StrPath] | None) -> list[str]:
    if values is None:
        return []
    if isinstance(values, (str, os.PathLike)):
        values = [values]
    # As one word, so that a value may start with a dash.
    return [f"--{name}={os.fspath(value)}" for value in values]


def _ask(
    verb: str,
    arguments: list[str],
    python: StrPath | None,
    root: StrPath | None,
    timeout: float | None,
    standard_input: bytes = b"",
) -> Report:
    is_about_this_process = root is None and (python is None or os.fspath(python) == sys.executable)
    if is_about_this_process:
        python = sys.executable or None
    options = ["--format=json", *_options("python", python), *_options("root", root)]
    try:
        done = subprocess.run(
            [os.fspath(executable()), verb, *options, *arguments],
            input=standard_input,
            env=own_variables() if is_about_this_process else None,
            capture_output=True,
            timeout=timeout,
            check=False,
        )
    except subprocess.TimeoutExpired:
        return Report(NOT_EXAMINED, problems=(f"no answer within {timeout:g} seconds",))
    except OSError as error:
        return Report(NOT_EXAMINED, problems=(str(error),))
    try:
        return read_report(json.loads(done.stdout), done.returncode)
    except ValueError:
        complaint = done.stderr.decode(errors="replace").strip().removeprefix("ldwhy: ")
    if complaint.startswith(NOTHING_KNOWN):
        return Report(NOT_EXAMINED)
    return Report(NOT_EXAMINED, problems=(complaint or f"ended with status {done.returncode} and no report",))


def check(
    *names: StrPath,
    python: StrPath | None = None,
    root: StrPath | None = None,
    host: StrPath | None = None,
    search: StrPath | Iterable[StrPath] = (),
    ignore: str | Iterable[str] = (),
    baseline: StrPath | None = None,
    fail_on: Literal["error", "warning"] = "error",
    timeout: float | None = 300,
) -> Report:
    """Will these files, folders, modules or distributions load? Without a name, the whole environment is checked.

    `python` is the running interpreter unless it or `root` is given. The others are the options of `ldwhy check`.
    """
    arguments = _options("host", host) + _options("search", search) + _options("ignore", ignore)
    arguments += _options("baseline", baseline) + _options("fail-on", fail_on)
    if names:
        arguments += ["--", *(os.fspath(name) for name in names)]
    return _ask("check", arguments, python, root, timeout)


def _whole_traceback(error: BaseException) -> str:
    summary = traceback.TracebackException.from_exception(error)
    link: traceback.TracebackException | None = summary
    while link is not None:
        # `raise ... from None` is how many packages hide the loader's message.
        link.__suppress_context__ = False
        link = link.__cause__ or link.__context__
    return "".join(summary.format())


def explain(
    error: BaseException | str,
    *,
    python: StrPath | None = None,
    root: StrPath | None = None,
    search: StrPath | Iterable[StrPath] = (),
    timeout: float | None = 30,
) -> Report:
    """What is behind this exception, or this traceback or log? The report has no findings if ldwhy does not know."""
    if isinstance(error, str):
        text = original = error
    else:
        text = _whole_traceback(error)
        original = "".join(traceback.format_exception_only(type(error), error)).strip()
    # The program would take a NUL for a sign of UTF-16.
    log = text.replace("\0", " ").encode(errors="backslashreplace")
    return replace(_ask("explain", _options("search", search), python, root, timeout, log), original=original)
