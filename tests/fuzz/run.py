#!/usr/bin/env python3
"""Seeds the fuzzers, runs them, and prints how many inputs it tried.

The corpus of NAME stays in BUILD/corpus/NAME, so a later run goes on from it. An input that fails is saved
as BUILD/findings/NAME-*, and `BUILD/tests/fuzz/fuzz_NAME FILE` repeats it.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

HERE = Path(__file__).resolve().parent
SECONDS_FOR_ONE_INPUT = 25


def write_seeds(name, folder):
    """From seed_NAME of seeds.sh. A fuzzer without that function starts from nothing."""
    with tempfile.TemporaryDirectory() as scratch:
        script = '. "$0/../cases/prelude.sh"; . "$0/seeds.sh"; if declare -F "$1" >/dev/null; then "$1"; fi'
        variables = os.environ | {"SCRATCH": scratch, "PYTHON": sys.executable, "PYTHON_VERSION": "3.11"}
        subprocess.run(["bash", "-c", script, HERE, f"seed_{name}"], cwd=folder, env=variables, check=True)


def fuzz(name, build, seconds):
    """Returns whether it found nothing."""
    corpus, findings = build / "corpus" / name, build / "findings"
    for folder in corpus, findings:
        folder.mkdir(parents=True, exist_ok=True)
    command = [
        build / "tests/fuzz" / f"fuzz_{name}",
        f"-max_total_time={seconds}" if seconds else "-runs=0",
        f"-timeout={SECONDS_FOR_ONE_INPUT}",
        f"-artifact_prefix={findings}/{name}-",
        "-print_final_stats=1",
        "-print_funcs=0",
    ]
    with tempfile.TemporaryDirectory() as seeds:
        write_seeds(name, seeds)
        done = subprocess.run([*command, corpus, seeds], capture_output=True, text=True, errors="replace", check=False)
    if done.returncode:
        print(re.sub(r"(?m)^#\d+\t.*\n", "", done.stderr), file=sys.stderr)
    runs = re.search(r"number_of_executed_units: (\d+)", done.stderr)
    print(
        f"{name}: {int(runs[1]) if runs else 0:,} inputs, {'FAILED' if done.returncode else 'no finding'}", flush=True
    )
    return done.returncode == 0


def main():
    known = sorted(source.stem for source in HERE.glob("*.cc"))
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"by default all: {', '.join(known)}")
    parser.add_argument("--build", type=Path, default=HERE.parents[1] / "build-fuzz")
    parser.add_argument("--seconds", type=int, default=600, help="for each; 0 only replays (default: %(default)s)")
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)), help="how many run at once")
    options = parser.parse_args()
    if unknown := set(options.names) - set(known):
        parser.error(f"no such fuzzer: {', '.join(sorted(unknown))}")
    with ThreadPoolExecutor(options.jobs) as pool:
        outcomes = list(
            pool.map(lambda name: fuzz(name, options.build.resolve(), options.seconds), options.names or known)
        )
    return not all(outcomes)


if __name__ == "__main__":
    sys.exit(main())
