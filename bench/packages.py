#!/usr/bin/env python3
"""Times ldwhy beside `auditwheel show`, and measures its peak memory on large wheels. See docs/packages.md."""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
import zipfile
from dataclasses import dataclass
from pathlib import Path

MEGABYTE = 1_000_000
LIBRARIES = 4
LIBRARY_BYTES = 512 << 20


@dataclass
class Cost:
    wall: float
    cpu: float
    peak_bytes: int


def measure(*command: str | Path) -> Cost:
    start = time.perf_counter()
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode not in (0, 1):
        sys.exit(f"exit status {child.returncode} from: {' '.join(map(str, command))}")
    return Cost(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024)


def count_targets(ldwhy: Path, wheel: Path) -> int:
    """A quick refusal must not count as a quick answer."""
    done = subprocess.run([ldwhy, "check", "--format", "json", wheel], capture_output=True, check=False)
    targets = json.loads(done.stdout)["targets"]
    if not targets or targets[0]["path"] == str(wheel):
        sys.exit(f"ldwhy did not read {wheel}")
    return len(targets)


def compare(ldwhy: Path, auditwheel: str, wheel: Path, rounds: int) -> None:
    files = count_targets(ldwhy, wheel)
    pairs = [(measure(ldwhy, "check", wheel), measure(auditwheel, "show", wheel)) for _ in range(rounds)]
    print(f"{wheel.name}: {files} files")
    for name in ("wall", "cpu"):
        ours, theirs = (statistics.median(getattr(pair[side], name) for pair in pairs) for side in (0, 1))
        print(f"  {name} time: ldwhy {ours:.2f} s, auditwheel show {theirs:.2f} s: {theirs / ours:.1f} times as fast")


def build_large_wheel(folder: Path) -> Path:
    """Its libraries are nearly all constant data that does not compress, as GPU code is."""
    wheel = folder / "large-1.0-py3-none-linux_x86_64.whl"
    with (folder / "blob").open("wb") as blob:
        for _ in range(LIBRARY_BYTES >> 20):
            blob.write(os.urandom(1 << 20))
    source = '__asm__(".section .rodata\\n.incbin \\"blob\\"\\n.text"); int answer(void) { return 42; }'
    subprocess.run(["cc", "-shared", "-xc", "-", "-o", "lib.so"], input=source.encode(), cwd=folder, check=True)
    with zipfile.ZipFile(wheel, "w", zipfile.ZIP_DEFLATED, compresslevel=0) as archive:
        for number in range(LIBRARIES):
            archive.write(folder / "lib.so", f"large/lib{number}.so")
        archive.writestr("large-1.0.dist-info/METADATA", "Metadata-Version: 2.1\nName: large\nVersion: 1.0\n")
    return wheel


def report_memory(ldwhy: Path, wheel: Path) -> None:
    with zipfile.ZipFile(wheel) as archive:
        unpacked = sum(member.file_size for member in archive.infolist())
    files, cost = count_targets(ldwhy, wheel), measure(ldwhy, "check", wheel)
    print(f"{wheel.name}: {wheel.stat().st_size / MEGABYTE:,.0f} MB, {unpacked / MEGABYTE:,.0f} MB unpacked")
    print(f"  {files} files in {cost.wall:.1f} s, peak resident memory {cost.peak_bytes / MEGABYTE:.0f} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ldwhy", type=Path, default=Path(__file__).resolve().parent.parent / "build/ldwhy")
    parser.add_argument("--speed", type=Path, metavar="WHEEL", help="time both tools on this wheel")
    parser.add_argument("--auditwheel", default="auditwheel", metavar="PROGRAM")
    parser.add_argument("--rounds", type=int, default=5, choices=range(1, 100), metavar="N")
    parser.add_argument("--memory", type=Path, nargs="*", metavar="WHEEL", help="(default: a made-up wheel of 2 GiB)")
    options = parser.parse_args()
    if options.speed is None and options.memory is None:
        parser.error("give --speed, --memory or both")
    if options.speed and not shutil.which(options.auditwheel):
        parser.error("auditwheel is not installed: pip install auditwheel")
    if options.speed:
        compare(options.ldwhy, options.auditwheel, options.speed, options.rounds)
    if options.memory is not None:
        with tempfile.TemporaryDirectory() as folder:
            for wheel in options.memory or [build_large_wheel(Path(folder))]:
                report_memory(options.ldwhy, wheel)


if __name__ == "__main__":
    main()
