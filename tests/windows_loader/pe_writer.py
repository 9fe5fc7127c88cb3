"""Writes small PE files directly, since a linker takes a hundred times as long. Every function returns 0.

As a program: pe_writer.py OUT KEY=VALUE..., with the keys of `image`, and values as Python spells them.
"""

import ast
import struct
import sys
from pathlib import Path

START = 0x1000
MACHINES = {"x86-64": 0x8664, "i386": 0x14C, "aarch64": 0xAA64}


class Section:
    def __init__(self, wide):
        self.data = bytearray(b"\x31\xc0\xc3")
        self.word = "<Q" if wide else "<I"

    def add(self, data):
        self.data += bytes(-len(self.data) % 8)
        self.data += data
        return START + len(self.data) - len(data)

    def text(self, text):
        return self.add(text.encode() + b"\0")

    def end(self):
        return START + len(self.data)

    def lookup_table(self, symbols):
        by_ordinal = 1 << (8 * struct.calcsize(self.word) - 1)
        entries = [by_ordinal | s if isinstance(s, int) else self.add(b"\0\0" + s.encode() + b"\0") for s in symbols]
        return b"".join(struct.pack(self.word, entry) for entry in [*entries, 0])

    def imports(self, libraries, is_bound):
        table = b""
        for name, symbols in libraries.items():
            names = self.lookup_table(symbols)
            slots = struct.pack(self.word, 0x7FF0_1234) * len(symbols) + bytes(8) if is_bound else names
            table += struct.pack("<5I", self.add(names), is_bound * 0xFFFFFFFF, 0, self.text(name), self.add(slots))
        return self.add(table + bytes(20)), len(table) + 20

    def delayed_imports(self, libraries):
        table = b""
        for name, symbols in libraries.items():
            names = self.lookup_table(symbols)
            table += struct.pack("<5I12x", 1, self.text(name), self.add(bytes(8)), self.add(names), self.add(names))
        return self.add(table + bytes(32)), len(table) + 32

    def exports(self, entries):
        """Each is NAME or NAME=LIBRARY.NAME, and has its position as its ordinal. An empty NAME has only that."""
        top = self.add(bytes(40))
        parts = [entry.partition("=") for entry in entries]
        addresses = [self.text(target) if target else START for _, _, target in parts]
        named = sorted((name, slot) for slot, (name, _, _) in enumerate(parts) if name)
        lists = [("I", addresses), ("I", [self.text(name) for name, _ in named]), ("H", [slot for _, slot in named])]
        pointers = [self.add(struct.pack(f"<{len(values)}{kind}", *values)) for kind, values in lists]
        struct.pack_into("<7I", self.data, top - START + 12, self.text("x"), 1, len(parts), len(named), *pointers)
        return top, self.end() - top

    def resources(self, entries):
        """From each type to its one name and its bytes."""
        places = {kind: self.add(data) for kind, (_, data) in entries.items()}
        root, rest = struct.pack("<14xH", len(entries)), b""
        for kind, (name, data) in sorted(entries.items()):
            at = 16 + 8 * len(entries) + len(rest)
            root += struct.pack("<II", kind, 1 << 31 | at)
            rest += struct.pack("<14xHII14xHII", 1, name, 1 << 31 | at + 24, 1, 0x409, at + 48)
            rest += struct.pack("<II8x", places[kind], len(data))
        return self.add(root + rest), len(root + rest)


def version_resource(version):
    a, b, c, d = version
    fixed = struct.pack("<4I36x", 0xFEEF04BD, 0x10000, a << 16 | b, c << 16 | d)
    return struct.pack("<3H", 92, 52, 0) + "VS_VERSION_INFO\0\0".encode("utf-16-le") + fixed


def image(imports=(), exports=(), delayed=(), machine="x86-64", program=False, bound=False, linker=(2, 40),
          version=None, manifest=None, managed=False, subsystem=3):  # fmt: skip
    wide = machine != "i386"
    section = Section(wide)
    resources = {16: (1, version_resource(version))} if version else {}
    resources |= {24: (1 if program else 2, manifest.encode())} if manifest else {}
    tables = [(0, 0)] * 16
    for index, content, write in [
        (0, exports, section.exports),
        (1, imports, lambda libraries: section.imports(libraries, bound)),
        (2, resources, section.resources),
        (13, delayed, section.delayed_imports),
        (14, managed, lambda _: (section.add(struct.pack("<I12xI52x", 72, 1)), 72)),
    ]:
        if content:
            tables[index] = write(content)
    # A block without entries, so that the file can be moved.
    tables[5] = section.add(struct.pack("<II", START, 8)), 8
    body = bytes(section.data) + bytes(-len(section.data) % 512)
    optional = struct.pack("<H2B12xI4x", 0x20B if wide else 0x10B, *linker, START if program else 0)
    optional += struct.pack("<Q", 0x10000000) if wide else struct.pack("<4xI", 0x10000000)
    size = START + len(body) + -len(body) % 0x1000
    optional += struct.pack("<2IH6xH6x2I4x2H", 0x1000, 512, 6, 6, size, 512, subsystem, 0x140)
    optional += struct.pack("<4Q" if wide else "<4I", 1 << 20, 4096, 1 << 20, 4096) + struct.pack("<4xI", 16)
    optional += b"".join(struct.pack("<II", *table) for table in tables)
    head = b"MZ" + bytes(58) + struct.pack("<I", 64) + b"PE\0\0"
    head += struct.pack("<2H12x2H", MACHINES[machine], 1, len(optional), 0x22 if program else 0x2022) + optional
    head += struct.pack("<8s4I12xI", b".all", len(body), START, len(body), 512, 0xE0000060)
    return head.ljust(512, b"\0") + body


def write(path, **traits):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_bytes(image(**traits))


if __name__ == "__main__":
    pairs = (word.split("=", 1) for word in sys.argv[2:])
    write(sys.argv[1], **{key: ast.literal_eval(value) for key, value in pairs})
