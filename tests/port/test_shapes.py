"""Programs with one fault each, and their sound twins, held against the cross compilers and qemu.

In shapes/*.txt a program starts at `== FILE TARGET [CAUSE] [FLAG...]`. Lines that start with `-` are in the
faulty program only, and those with `+` in its twin only. `// here` marks a line that must be blamed. Without
a cause there is only the sound program.
"""

from dataclasses import dataclass
from pathlib import Path

import pytest

TRIPLETS = {"s390x": "s390x-linux-gnu", "aarch64": "aarch64-linux-gnu", "i686": "i686-linux-gnu"}
C_HEADERS = "arpa/inet.h byteswap.h endian.h stdint.h stdio.h stdlib.h string.h unistd.h"


@dataclass
class Shape:
    file: str
    target: str
    cause: str | None
    flags: list[str]
    lines: list[str]

    def source(self, left_out):
        lines = [f"#include <{header}>" for header in C_HEADERS.split()]
        lines += [line[1:] if line[:1] in "+-" else line for line in self.lines if not line.startswith(left_out)]
        return "\n".join(lines) + "\n"


def all_shapes():
    for path in sorted(Path(__file__).with_name("shapes").glob("*.txt")):
        for block in ("\n" + path.read_text()).split("\n== ")[1:]:
            heading, *lines = block.splitlines()
            file, target, *rest = heading.split()
            cause = rest.pop(0) if rest and not rest[0].startswith("-") else None
            yield Shape(file, target, cause, rest, lines)


def behaviour(shop, shape, prefix, *emulator):
    compiler = prefix + ("g++" if shape.file.endswith(".cc") else "gcc")
    built = shop.execute(compiler, shape.file, *shape.flags, "-o", "program")
    if built.returncode:
        assert prefix, built.stderr
        return "does not build"
    return shop.execute(
        *emulator, "./program", text=None, errors=None, env={"QEMU_LD_PREFIX": f"/usr/{prefix[:-1]}"}
    ).stdout


def behaves_alike(shop, shape):
    # The dynamic loader of i686 would take the C library of this machine's own 32-bit packages.
    emulator = (
        ["qemu-i386", "-E", "LD_LIBRARY_PATH=/usr/i686-linux-gnu/lib"]
        if shape.target == "i686"
        else [f"qemu-{shape.target}"]
    )
    return behaviour(shop, shape, "") == behaviour(shop, shape, TRIPLETS[shape.target] + "-", *emulator)


def raised(shop, shape):
    report = shop.report("port", "--target", shape.target, shape.file, "--", *shape.flags)
    assert report["problems"] == []
    return [finding for finding in report["targets"][0]["findings"] if finding["severity"] != "note"]


SHAPES = list(all_shapes())


@pytest.mark.parametrize("shape", [shape for shape in SHAPES if shape.cause], ids=lambda shape: shape.file)
def test_fault_is_found(shop, shape):
    source = shape.source(left_out="+")
    (shop.folder / shape.file).write_text(source)
    findings = raised(shop, shape)
    assert {finding["cause"] for finding in findings} == {shape.cause}
    assert all(finding["fix"] for finding in findings)
    marked = {number for number, line in enumerate(source.splitlines(), 1) if line.endswith("// here")}
    blamed = {place["line"] for finding in findings for place in finding["locations"] if place["file"] == shape.file}
    assert marked <= blamed
    assert not behaves_alike(shop, shape)


@pytest.mark.parametrize("shape", SHAPES, ids=lambda shape: shape.file)
def test_sound_code_raises_nothing(shop, shape):
    (shop.folder / shape.file).write_text(shape.source(left_out="-"))
    assert [(finding["message"], finding["locations"]) for finding in raised(shop, shape)] == []
    assert behaves_alike(shop, shape)
