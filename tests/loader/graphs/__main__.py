"""Holds ldwhy against the real loader on random library graphs: the same verdict, files and bindings."""

import argparse
import os
import shutil
import sys
import tempfile
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from .compare import Loader, try_seed


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=5000)
    parser.add_argument("--seed", type=int, default=0, help="of the first graph; the others follow it")
    parser.add_argument("--ldwhy", type=os.path.abspath, default="build/ldwhy")
    parser.add_argument("--cc", default="gcc", help="the compiler for the loader's C library, such as musl-gcc")
    parser.add_argument("--root", type=os.path.realpath, default="/", help="a chroot to run in, with /proc mounted")
    parser.add_argument("--no-filters", action="store_true", help="for glibc before 2.32, which mishandles them")
    parser.add_argument("--jobs", type=int)
    options = parser.parse_args()

    folder = os.path.realpath(tempfile.mkdtemp(prefix="graphs-", dir=None if options.root == "/" else options.root))
    inside = "/" + os.path.relpath(folder, options.root)
    loader = Loader(Path(options.root), inside, options.cc, not options.no_filters)
    seeds = range(options.seed, options.seed + options.count)
    with ProcessPoolExecutor(options.jobs) as pool:
        results = list(pool.map(partial(try_seed, options.ldwhy, loader), seeds, chunksize=10))
    differences = [difference for _, difference in results if difference]
    verdicts = ", ".join(f"{count} {verdict}" for verdict, count in Counter(v for v, _ in results).most_common())
    print(*differences, f"{len(results)} graphs ({verdicts}): {len(differences)} differences", sep="\n")
    if not differences:
        shutil.rmtree(folder)
    return bool(differences)


if __name__ == "__main__":
    sys.exit(main())
