"""What the real loader does with a program, and ldwhy's advice on it, followed to the letter."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

MAPPED = re.compile(r"^\t(\S+)(?: => (not found|.*?))?(?: \(0x\w+\))?$", re.MULTILINE)
BOUND = re.compile(r"binding file (.*) \[0\] to (.*) \[0\]: \w+ symbol `(\w+)'")


@dataclass
class Process:
    files: dict  # The real path that answers each name.
    missing: set
    bindings: dict  # The definer of each (user, symbol).


def observe(shop, program, env=None):
    """In trace mode the loader goes on after a failure, so a broken process can be seen as well."""
    tracing = {"LD_TRACE_LOADED_OBJECTS": "1", "LD_WARN": "1", "LD_BIND_NOW": "1", "LD_DEBUG": "bindings"}
    done = shop.execute(program, env=(env or {}) | tracing)

    def real(path):
        return os.path.relpath(os.path.realpath(shop.folder / path), shop.folder.resolve())

    mapped = MAPPED.findall(done.stdout)
    return Process(
        {Path(name).name: real(path or name) for name, path in mapped if path != "not found"},
        {name for name, path in mapped if path == "not found"},
        {(real(user), symbol): real(definer) for user, definer, symbol in BOUND.findall(done.stderr)},
    )


def faults(shop, *arguments, **options):
    targets = shop.report("check", *arguments, **options)["targets"]
    return [finding for target in targets for finding in target["findings"] if finding["severity"] != "note"]


def commands(findings):
    """The first command of each finding that changes a file."""
    found = [[re.search(r": ((?:patchelf|ln|cp|chmod|mkdir) .*)", fix) for fix in one["fix"]] for one in findings]
    return [next(filter(None, matches)).group(1) for matches in found if any(matches)]


def follow_advice(shop, *arguments, **options):
    lines = commands(faults(shop, *arguments, **options))
    for line in lines:
        shop.build(line)
    return lines


def use_fix(shop, *arguments, **options):
    return shop.ldwhy("fix", "--write", *arguments, **options)
