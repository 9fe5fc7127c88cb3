#!/usr/bin/env python3
"""Times ldwhy beside its peers, and prints the Figures section of docs/performance.md, which gives the method."""

import argparse
import json
import math
import os
import platform
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

BENCH = Path(__file__).resolve().parent
SYSTEM_FOLDERS = ["/usr/bin", "/usr/lib/x86_64-linux-gnu"]
# No tool is to see the caller's loader variables.
VARIABLES = {"PATH": os.environ["PATH"], "LC_ALL": "C"}


@dataclass
class Command:
    words: list[str | Path]
    statuses: tuple[int, ...] = (0,)
    seconds: list[float] = field(default_factory=list)

    def run(self) -> float:
        start = time.perf_counter()
        status = subprocess.call(self.words, env=VARIABLES, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        elapsed = time.perf_counter() - start
        if status not in self.statuses:
            sys.exit(f"exit status {status} from: {' '.join(map(str, self.words))}")
        return elapsed

    def targets(self) -> list[dict[str, Any]]:
        """What this ldwhy command concludes."""
        done = subprocess.run([*self.words, "--format", "json"], env=VARIABLES, capture_output=True, check=False)
        targets: list[dict[str, Any]] = json.loads(done.stdout)["targets"]
        return targets

    def median(self) -> float:
        return statistics.median(self.seconds)

    def summary(self) -> str:
        return f"{self.median() * 1000:,.1f} ({min(self.seconds) * 1000:,.1f} to {max(self.seconds) * 1000:,.1f})"


def interleave(commands: list[Command], rounds: int) -> None:
    """After one untimed round to fill the page cache, each round starts with the next command."""
    for command in commands:
        command.run()
    for turn in range(rounds):
        first = turn % len(commands)
        for command in commands[first:] + commands[:first]:
            command.seconds.append(command.run())


def diagnosis(ldwhy: Path, plugin: Path, host: Path, cause: str) -> Command:
    """A quick wrong answer must not count, so the cause is checked first."""
    command = Command([ldwhy, "check", plugin, "--host", host], statuses=(1,))
    causes = [finding["cause"] for finding in command.targets()[0]["findings"] if finding["severity"] == "error"]
    if causes != [cause]:
        sys.exit(f"{plugin.name}: ldwhy found {causes}, where {cause} is right")
    return command


def build_broken_plugins(environment: Path, folder: Path) -> None:
    subprocess.run([BENCH.parent / "examples/underlinked/build.sh", folder], check=True)
    libraries = environment / "lib"
    link: list[str | Path] = ["-L", libraries, "-Wl,--no-as-needed", "-ltorch_cpu", f"-Wl,-rpath,{libraries}"]
    subprocess.run(
        ["g++", "-shared", "-fPIC", BENCH / "near_miss.cc", "-o", folder / "near_miss.so", *link], check=True
    )


def print_table(title: str, headings: list[str], rows: list[list[str]]) -> None:
    print(f"\n### {title}\n")
    for row in [headings, ["---"] * len(headings), *rows]:
        print(f"| {' | '.join(row)} |", flush=True)


def print_comparison(title: str, commands: dict[str, Command], baseline: Command, peer: str = "ldd -r") -> None:
    rows = [
        [label, command.summary(), f"{baseline.median() / command.median():.1f}"] for label, command in commands.items()
    ]
    print_table(title, ["Command", "Time, ms", f"Times as fast as `{peer}`"], rows)


def time_single_files(ldwhy: Path, environment: Path, module: Path, folder: Path, rounds: int) -> None:
    build_broken_plugins(environment, folder)
    python = environment / "bin/python"
    ldd = Command(["ldd", "-r", module])
    healthy = {
        "`ldwhy`": Command([ldwhy, module]),
        "`ldwhy --host bin/python`": Command([ldwhy, module, "--host", python]),
        "`ldwhy --threads 1`": Command([ldwhy, module, "--threads", "1"]),
        "`ldd -r`": ldd,
        "`libtree`, which reads no symbols": Command(["libtree", module]),
    }
    broken = {
        "The hwloc failure": diagnosis(ldwhy, folder / "plugin.so", folder / "host", "underlinked"),
        "A near miss in libtorch": diagnosis(ldwhy, folder / "near_miss.so", python, "version-skew"),
    }
    interleave([*healthy.values(), *broken.values()], rounds)
    # It takes seconds. Debian's own Python has the module that it needs.
    lddtree = Command(["/usr/bin/python3", "/usr/bin/lddtree", module])
    interleave([lddtree], min(rounds, 3))
    print_comparison("One healthy file: `torch/_C*.so`", healthy | {"`lddtree`, which reads no symbols": lddtree}, ldd)
    print_table("A full diagnosis", ["Case", "Time, ms"], [[case, run.summary()] for case, run in broken.items()])


def time_environment(ldwhy: Path, environment: Path, rounds: int) -> None:
    check = Command([ldwhy, environment])
    real_import = Command([environment / "bin/python", "-c", "import torch"])
    commands = {
        "`ldwhy ENV`": check,
        "`ldwhy ENV --all`": Command([ldwhy, environment, "--all"]),
        "`python -c 'import torch'`": real_import,
    }
    interleave(list(commands.values()), rounds)
    print_comparison(f"A whole environment: {len(check.targets()):,} files", commands, real_import, "import torch")


def heap_megabytes(scan: Command) -> float:
    """The report is written once the work is done. It overfills the pipe, so the process waits to be measured."""
    with subprocess.Popen([*scan.words, "--format", "json"], env=VARIABLES, stdout=subprocess.PIPE) as process:
        assert process.stdout
        process.stdout.read(1)
        status = Path(f"/proc/{process.pid}/status").read_text()
        process.stdout.read()
    found = re.search(r"RssAnon:\s*(\d+) kB", status)
    return int(found[1]) * 1024 / 1e6 if found else math.nan


def time_scan(ldwhy: Path, scanned: list[str], folder: Path, rounds: int) -> None:
    scan = Command([ldwhy, "--threads", "2", *scanned], statuses=(0, 1))
    paths = [target["path"] for target in scan.targets()]
    listing = folder / "files"
    listing.write_text("\0".join(paths))
    # xargs ends with 123 if the tool objects to any file, such as a static program.
    xargs: list[str | Path] = ["xargs", "-0", "-a", listing, "-P2", "-n32"]
    ldd = Command([*xargs, "ldd", "-r"], statuses=(0, 123))
    commands = {
        "`ldwhy --threads 2`": scan,
        "`ldwhy --threads 1`": Command([ldwhy, "--threads", "1", *scanned], statuses=(0, 1)),
        "`xargs -P2 -n32 ldd -r`": ldd,
        "`xargs -P2 -n32 libtree`": Command([*xargs, "libtree"], statuses=(0, 123)),
    }
    interleave(list(commands.values()), rounds)
    print_comparison(f"A system scan: {len(paths):,} files", commands, ldd)
    print(f"\nThe scan needs {heap_megabytes(scan):.0f} MB of heap.")


def describe_machine() -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return (
        f"Measured on {len(os.sched_getaffinity(0))} cores of {model[1] if model else platform.machine()}, under "
        f"{platform.freedesktop_os_release()['PRETTY_NAME']} with glibc {platform.libc_ver()[1]}."
    )


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("environment", type=Path, help="a PyTorch environment, from create-environment.sh")
    parser.add_argument("--ldwhy", type=Path, default=BENCH.parent / "build/ldwhy")
    parser.add_argument("--rounds", type=positive, default=31, help="for the single files (default: %(default)s)")
    parser.add_argument("--scan-rounds", type=positive, default=5, help="for the scan (default: %(default)s)")
    parser.add_argument("--scan", nargs="+", default=SYSTEM_FOLDERS, metavar="FOLDER", help="(default: %(default)s)")
    options = parser.parse_args()
    ldwhy, environment = options.ldwhy.resolve(), options.environment.resolve()
    if not ldwhy.is_file():
        parser.error(f"{ldwhy} does not exist: run make first")
    modules = sorted(environment.glob("lib/python3*/site-packages/torch/_C.*.so"))
    if not modules:
        parser.error(f"{environment} holds no torch/_C*.so")

    if not all(map(shutil.which, ["libtree", "lddtree"])):
        parser.error("the peers are missing: install the packages libtree and pax-utils")

    print(describe_machine())
    with tempfile.TemporaryDirectory() as scratch:
        time_single_files(ldwhy, environment, modules[0].resolve(), Path(scratch), options.rounds)
        time_environment(ldwhy, environment, 2 * options.scan_rounds + 1)
        time_scan(ldwhy, options.scan, Path(scratch), options.scan_rounds)


if __name__ == "__main__":
    main()
