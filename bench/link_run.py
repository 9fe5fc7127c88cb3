#!/usr/bin/env python3
"""Times healthy links alone, under `ldwhy link --run` and under ldwhy-cc. See docs/link.md.

Exits with status 1 if ldwhy adds more than both 10% and 20 ms to one of them.
"""

import argparse
import os
import statistics
import subprocess
import sys
import sysconfig
import tempfile
import time
from pathlib import Path

ROUNDS = 21
MOST_SHARE = 0.10
MOST_SECONDS = 0.020
MANY = 20_000

SOURCES = {
    "small": "const char *zlibVersion(void); int f(void) { return *zlibVersion(); }",
    "module": "#include <Python.h>\n#include <math.h>\n"
    "PyObject *PyInit_out(double x) { return PyFloat_FromDouble(cbrt(x)); }",
    "main": "int main(void) { return 0; }",
    "many": "".join(f"int v{i};" for i in range(MANY)),
    "user": "".join(f"extern int v{i}; int *p{i} = &v{i};" for i in range(MANY)),
}
LINKS = {
    "a program": "main.o",
    "a small library": "-shared small.o -lz",
    "a Python extension": "-shared module.o",
    f"a library with {MANY:,} imports": "-shared user.o -L. -lmany",
    "all of libcrypto.a": "-shared -Wl,--whole-archive -l:libcrypto.a -Wl,--no-whole-archive",
}


def seconds_of(command: list[str]) -> float:
    start = time.perf_counter()
    subprocess.run(command, check=True)
    return time.perf_counter() - start


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ldwhy", type=Path, default=Path(__file__).resolve().parent.parent / "build/ldwhy")
    ldwhy = parser.parse_args().ldwhy.resolve()
    drivers = [["cc"], [str(ldwhy), "link", "--run", "--", "cc"], [str(ldwhy.with_name("ldwhy-cc"))]]
    is_slow = False
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for name, source in SOURCES.items():
            compiler = ["cc", "-c", "-fPIC", "-I", sysconfig.get_path("include"), "-xc", "-", "-o", f"{name}.o"]
            subprocess.run(compiler, input=source, text=True, check=True)
        subprocess.run(["cc", "-shared", "many.o", "-o", "libmany.so"], check=True)
        for name, words in LINKS.items():
            rounds = [[seconds_of([*driver, *words.split(), "-o", "out"]) for driver in drivers] for _ in range(ROUNDS)]
            alone = statistics.median(times[0] for times in rounds)
            run, script = (statistics.median(times[i] - times[0] for times in rounds) for i in (1, 2))
            is_slow |= max(run, script) > max(MOST_SHARE * alone, MOST_SECONDS)
            print(
                f"{name}: {alone * 1000:.0f} ms alone; {run * 1000:+.1f} ms with --run ({1 + run / alone:.2f} times), "
                f"{script * 1000:+.1f} ms with ldwhy-cc"
            )
    return int(is_slow)


if __name__ == "__main__":
    sys.exit(main())
