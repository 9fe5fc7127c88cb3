#!/usr/bin/env python3
"""Times ldwhy beside `ldd -r` and prints the ratios. docs/performance.md gives the method."""

import argparse
import json
import os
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
# Neither tool is to see the caller's loader variables.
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


def print_row(task: str, ours: Command, theirs: Command, ratio: str) -> None:
    print(f"| {task} | {ours.summary()} | {theirs.summary()} | {ratio} |", flush=True)


def time_single_files(ldwhy: Path, environment: Path, module: Path, folder: Path, rounds: int) -> None:
    build_broken_plugins(environment, folder)
    python = environment / "bin/python"
    ldd = Command(["ldd", "-r", module])
    healthy = Command([ldwhy, "check", module, "--host", python])
    broken = {
        "Diagnosis of the hwloc failure": diagnosis(ldwhy, folder / "plugin.so", folder / "host", "underlinked"),
        "Diagnosis of a near miss in libtorch": diagnosis(ldwhy, folder / "near_miss.so", python, "version-skew"),
    }
    interleave([ldd, healthy, *broken.values()], rounds)
    print_row("`torch/_C*.so`", healthy, ldd, f"{ldd.median() / healthy.median():.1f} times as fast")
    for task, command in broken.items():
        print_row(task, command, ldd, f"{command.median() / ldd.median():.2f} times as long as `ldd -r` on `_C*.so`")


def time_scan(ldwhy: Path, scanned: list[str], folder: Path, rounds: int) -> None:
    scan = Command([ldwhy, "check", "--threads", "2", *scanned], statuses=(0, 1))
    paths = [target["path"] for target in scan.targets()]
    listing = folder / "files"
    listing.write_text("\0".join(paths))
    # xargs ends with 123 if ldd objects to any file, such as a static program.
    ldd = Command(["xargs", "-0", "-a", listing, "-P2", "-n32", "ldd", "-r"], statuses=(0, 123))
    interleave([ldd, scan], rounds)
    print_row(f"Scan of {len(paths):,} files", scan, ldd, f"{ldd.median() / scan.median():.1f} times as fast")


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

    print("| Task | ldwhy, ms | `ldd -r`, ms | ldwhy is |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        time_single_files(ldwhy, environment, modules[0].resolve(), Path(scratch), options.rounds)
        time_scan(ldwhy, options.scan, Path(scratch), options.scan_rounds)


if __name__ == "__main__":
    main()
