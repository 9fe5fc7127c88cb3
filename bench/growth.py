#!/usr/bin/env python3
"""Gives ldwhy ten times the input in each dimension, and prints how many times the processor time that takes."""

import argparse
import json
import os
import resource
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from growth_inputs import DIMENSIONS, Dimension
from run import BENCH, VARIABLES, positive, print_table

MOST_GROWTH = 12


def processor_seconds(command: list[str | Path], folder: Path) -> float:
    """With that of the compilers and linkers that it runs."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.call(command, cwd=folder, env=VARIABLES, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def check_answer(ldwhy: Path, words: list[str], folder: Path, dimension: Dimension) -> None:
    """A quick wrong answer must not count."""
    command: list[str | Path] = [ldwhy, words[0], "--format", "json", *words[1:]]
    done = subprocess.run(command, cwd=folder, env=VARIABLES, capture_output=True, check=False)
    report = json.loads(done.stdout)
    findings = [finding for target in report.get("targets", []) for finding in target["findings"]]
    causes = {finding["cause"] for finding in findings if finding["severity"] == "error"}
    if report["problems"] or causes != set(dimension.causes.split()):
        sys.exit(f"{dimension.title}: ldwhy found {causes} {report['problems']}, where '{dimension.causes}' is right")


def measure(ldwhy: Path, dimension: Dimension, scratch: Path, rounds: int) -> list[float]:
    runs = []
    for count in dimension.count, 10 * dimension.count:
        folder = scratch / dimension.make.__name__ / str(count) / "project"
        folder.mkdir(parents=True)
        os.chdir(folder)
        words = dimension.make(count)
        check_answer(ldwhy, words, folder, dimension)
        runs.append((words, folder))
    seconds = [[processor_seconds([ldwhy, *words], folder) for words, folder in runs] for _ in range(rounds)]
    return [statistics.median(column) for column in zip(*seconds, strict=True)]


def main() -> int:
    known = {dimension.make.__name__: dimension for dimension in DIMENSIONS}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"by default all: {', '.join(known)}")
    parser.add_argument("--ldwhy", type=Path, default=BENCH.parent / "build/ldwhy")
    parser.add_argument("--rounds", type=positive, default=5, help="(default: %(default)s)")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="leave the inputs in this new folder")
    options = parser.parse_args()
    if unknown := set(options.names) - set(known):
        parser.error(f"no such dimension: {', '.join(sorted(unknown))}")
    ldwhy = options.ldwhy.resolve()

    print_table("Ten times the input", ["Dimension", "From", "Processor time, ms", "Times as long"], [])
    worst = 0.0
    with tempfile.TemporaryDirectory() as scratch:
        folder = (options.keep or Path(scratch)).resolve()
        for name in options.names or known:
            few, many = measure(ldwhy, known[name], folder, options.rounds)
            worst = max(worst, many / few)
            row = f"{known[name].title} | {known[name].count:,} | {few * 1000:,.0f} to {many * 1000:,.0f}"
            print(f"| {row} | {many / few:.1f} |", flush=True)
    return worst > MOST_GROWTH


if __name__ == "__main__":
    sys.exit(main())
