#!/usr/bin/env python3
"""Makes the table of which releases of a host export which names. See docs/symbol-history.md."""

import argparse
import gzip
import os
import re
import shutil
import struct
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from package_index import Wheel, linux_wheels, open_wheel, release_order

TOP = Path(__file__).resolve().parent.parent
MAGIC = b"ldwhySH1"
KEY_SOURCES = ["symbols/symbol_key", "symbols/cxx_names", "symbols/demangle", "symbols/microsoft_names", "support/text"]


@dataclass(frozen=True)
class Host:
    """The patterns tell its own names from those of the libraries that are linked into it."""

    oldest: str
    libraries: str  # Members of its wheel.
    namespaces: str  # Outermost ones.
    prefixes: str  # Of names outside any namespace.


HOSTS = {
    "torch": Host(
        oldest="1.13.0",
        libraries=r"torch/lib/lib(torch|c10)\w*\.so",
        namespaces="at|c10|c10d|caffe2|torch",
        prefixes="THP|THCP|aoti_torch_|torch_",
    ),
}


@dataclass(frozen=True)
class Name:
    key: int
    outermost: str  # Its namespace or class, or else the name itself.
    declaration: str


def list_exports(wheel: Wheel, host: Host) -> str:
    """What nm says of its libraries."""
    listing = ""
    with open_wheel(wheel) as archive:
        for member in archive.namelist():
            if re.fullmatch(host.libraries, member):
                # All of it: the section headers come last, and patchelf moves the names there too.
                with archive.open(member) as packed, tempfile.NamedTemporaryFile() as library:
                    shutil.copyfileobj(packed, library, 32 << 20)
                    library.flush()
                    command = ["nm", "--dynamic", "--defined-only", "--no-sort", "--portability", library.name]
                    listing += subprocess.check_output(command, text=True)
    if not listing:
        sys.exit(f"{wheel.name} has no library that matches {host.libraries}")
    return listing


def exports(wheel: Wheel, host: Host, cache: Path) -> dict[str, bool]:
    """Each symbol, and whether its definition is weak."""
    saved = cache / f"{wheel.name}.exports.gz"
    if not saved.exists():
        print(f"reading {wheel.name}", file=sys.stderr)
        partial = saved.with_suffix(".part")
        partial.write_bytes(gzip.compress(list_exports(wheel, host).encode(), compresslevel=1))
        partial.rename(saved)
    rows = (line.split() for line in gzip.decompress(saved.read_bytes()).decode().splitlines())
    return {row[0].partition("@")[0]: row[1] in "WVu" for row in rows}


def describe(symbols: Iterable[str]) -> dict[str, Name]:
    """Asks ldwhy's own code, so that the keys are those that it will look up. A symbol without a key is left out."""
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder, "symbol_keys")
        sources = [TOP / "tools/symbol_keys.cpp", *(TOP / f"src/{source}.cpp" for source in KEY_SOURCES)]
        compiler = os.environ.get("CXX", "g++")
        options = ["-std=c++20", "-O1", "-ffunction-sections", "-Wl,--gc-sections", f"-I{TOP / 'src'}"]
        subprocess.run([compiler, *options, *sources, "-liberty", "-o", program], check=True)
        answer = subprocess.check_output([program], input="\n".join(symbols), text=True)
    rows = (line.split("\t") for line in answer.splitlines())
    return {symbol: Name(int(key), outermost, declaration) for symbol, key, outermost, declaration in rows}


def is_own(name: Name, is_weak: bool, host: Host) -> bool:
    if re.fullmatch(host.namespaces, name.outermost) or re.match(host.prefixes, name.outermost):
        return True
    # The host specialises others' templates, as in pybind11::detail::type_caster<at::Tensor>::load. A weak one is a
    # mere instance, which any library may have.
    return not is_weak and re.search(rf"(?<![\w:])({host.namespaces})::", name.declaration) is not None


def release_masks(releases: list[dict[str, bool]], host: Host) -> dict[int, int]:
    """For the key of each of the host's own names, a bit for each release that has it."""
    masks_of_symbols: dict[str, int] = defaultdict(int)
    strong = set()
    for position, symbols in enumerate(releases):
        for symbol, is_weak in symbols.items():
            masks_of_symbols[symbol] |= 1 << position
            if not is_weak:
                strong.add(symbol)
    masks: dict[int, int] = defaultdict(int)
    own = set()
    for symbol, name in describe(masks_of_symbols).items():
        masks[name.key] |= masks_of_symbols[symbol]
        if is_own(name, symbol not in strong, host):
            own.add(name.key)
    return {key: masks[key] for key in own}


def encode(host: str, releases: list[str], masks: dict[int, int]) -> bytes:
    title = " ".join([host, *releases]).encode()
    positions = {mask: position for position, mask in enumerate(sorted(set(masks.values())))}
    return b"".join(
        [
            MAGIC,
            struct.pack("<III", len(title), len(positions), len(masks)),
            title,
            *(mask.to_bytes((len(releases) + 7) // 8, "little") for mask in positions),
            *(struct.pack("<QH", key, positions[mask]) for key, mask in sorted(masks.items())),
        ]
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("host", choices=HOSTS)
    parser.add_argument("--index-url", required=True, help="the simple index of PyPI, or of a mirror")
    parser.add_argument("--cache", type=Path, default=TOP / "build/exports", help="keeps the names of each wheel")
    parser.add_argument("--output", type=Path, help="by default src/knowledge/data/HOST.symbols")
    arguments = parser.parse_args()

    host = HOSTS[arguments.host]
    wheels = linux_wheels(arguments.index_url, arguments.host)
    wheels = [wheel for wheel in wheels if release_order(wheel.release) >= release_order(host.oldest)]
    if not wheels:
        sys.exit(f"the index has no x86-64 Linux wheel of {arguments.host} {host.oldest} or later")
    arguments.cache.mkdir(parents=True, exist_ok=True)
    masks = release_masks([exports(wheel, host, arguments.cache) for wheel in wheels], host)
    output = arguments.output or TOP / f"src/knowledge/data/{arguments.host}.symbols"
    size = output.write_bytes(encode(arguments.host, [wheel.release for wheel in wheels], masks))
    print(f"{output}: {len(masks)} names in {len(wheels)} releases, {size} bytes")


if __name__ == "__main__":
    main()
