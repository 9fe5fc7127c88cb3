#!/usr/bin/env python3
"""Times commands alone, under `ldwhy run` and under `strace -f`. See docs/import.md."""

import argparse
import statistics
from pathlib import Path

from packages import measure

ROUNDS = 3


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ldwhy", type=Path, default=Path(__file__).resolve().parent.parent / "build/ldwhy")
    parser.add_argument("python", help="an interpreter that has scikit-learn and pandas")
    options = parser.parse_args()
    commands = {
        "import": [options.python, "-c", "import sklearn.ensemble, pandas"],
        "find": ["find", "/usr/include", "/usr/share", "-name", "*.so"],
    }
    wrappers = [[], [options.ldwhy, "run", "--"], ["strace", "-f", "-o", "/dev/null", "-e", "trace=none"]]
    for name, command in commands.items():
        rounds = [[measure(*wrapper, *command).wall for wrapper in wrappers] for _ in range(ROUNDS)]
        alone, ours, theirs = map(statistics.median, zip(*rounds, strict=True))
        print(
            f"{name}: {alone:.2f} s alone; {ours / alone:.1f} times that under ldwhy, {theirs / alone:.1f} under strace"
        )


if __name__ == "__main__":
    main()
