#!/usr/bin/env python3
"""Times `ldwhy port` beside `clang -fsyntax-only` on the files of a compile_commands.json, and prints the ratios."""

import argparse
import json
import os
import resource
import shlex
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

SOURCE_ENDINGS = {".c", ".cc", ".cpp", ".cxx"}
DROPPED = {"-c", "-MD", "-MMD", "-fopenmp"}
DROPPED_WITH_VALUE = {"-o", "-MF", "-MT", "-MQ"}
# Debian's clang has no omp.h without libomp, and GCC's needs this to pass.
OPENMP = ["-D_OPENMP=201511", "-D__malloc__(...)=__malloc__"]


def clang_commands(database: Path, clang: str) -> list[tuple[list[str], str]]:
    """Each entry as a parse for this machine, with the folder to run it in."""
    commands = []
    for entry in json.loads(database.read_text(encoding="utf-8-sig")):
        if Path(entry["file"]).suffix not in SOURCE_ENDINGS:
            continue
        compiler, *flags = entry.get("arguments") or shlex.split(entry["command"])
        words = [clang, "-fsyntax-only", "-w", "--driver-mode=" + ("g++" if "++" in compiler else "gcc")]
        for before, flag in zip(["", *flags], flags, strict=False):
            if flag not in DROPPED | DROPPED_WITH_VALUE and before not in DROPPED_WITH_VALUE:
                words.append(flag)
        if "-fopenmp" in flags:
            headers = subprocess.check_output(["gcc", "-print-file-name=include"], text=True).strip()
            words += [*OPENMP, "-idirafter", headers]
        commands.append((words, str(database.parent / entry["directory"])))
    return commands


def run(words: list[str], folder: str | None, statuses: tuple[int, ...]) -> None:
    done = subprocess.run(words, cwd=folder, capture_output=True, text=True, check=False)
    if done.returncode not in statuses:
        sys.exit(f"exit status {done.returncode} from: {shlex.join(words)}\n{done.stderr[:1000]}")


def measure(work: Callable[[], object]) -> tuple[float, float]:
    """Seconds on the clock, and seconds of processor time."""

    def processor_time() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    start, used = time.perf_counter(), processor_time()
    work()
    return time.perf_counter() - start, processor_time() - used


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("database", type=Path, help="a compile_commands.json, or its folder")
    parser.add_argument("--target", default="s390x-linux-gnu")
    parser.add_argument("--ldwhy", default=str(Path(__file__).resolve().parent.parent / "build" / "ldwhy"))
    parser.add_argument("--clang", default="clang-19")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    database = options.database / "compile_commands.json" if options.database.is_dir() else options.database
    commands = clang_commands(database, options.clang)
    cores = len(os.sched_getaffinity(0))

    def parse_all() -> None:
        with ThreadPoolExecutor(cores) as pool:
            list(pool.map(lambda command: run(command[0], command[1], (0,)), commands))

    def port() -> None:
        run([options.ldwhy, "port", "--target", options.target, "-p", str(database)], None, (0, 1))

    rounds = [(measure(parse_all), measure(port)) for _ in range(options.rounds)]
    print(f"{len(commands)} files, {cores} cores, the median of {options.rounds} rounds")
    for column, name in enumerate(["clock", "processor"]):
        clang, ldwhy = (statistics.median(pair[tool][column] for pair in rounds) for tool in (0, 1))
        print(f"{name:9}  clang {clang:6.2f} s  ldwhy port {ldwhy:6.2f} s  ratio {ldwhy / clang:.2f}")


if __name__ == "__main__":
    main()
