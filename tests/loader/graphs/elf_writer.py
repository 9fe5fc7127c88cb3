"""Writes small x86-64 programs and libraries directly.

That is a hundred times as fast as a linker, and gives files that were linked against something else than
what they will meet.
"""

import struct
from dataclasses import dataclass, field
from enum import IntEnum

GLOBAL, WEAK, UNIQUE = 1, 2, 10
DEFAULT, HIDDEN, PROTECTED = 0, 2, 3
NEEDED, SONAME, RPATH, RUNPATH, AUXILIARY, FILTER = 1, 14, 15, 29, 0x7FFFFFFD, 0x7FFFFFFF
FLAGS, SYMBOLIC, BIND_NOW = 30, 2, 8
FLAGS_1, NOW, NODEFLIB = 0x6FFFFFFB, 1, 0x800
# Segments that tell driver.c where the calls and the relocated words are.
PT_CALLS, PT_SLOTS = 0x60000001, 0x60000002
CELL = 16
# mov %rsp,%rdi; lea 10(%rip),%rsi; and $-16,%rsp; call *drive(%rip)
ENTRY = bytes.fromhex("4889e7 488d350a000000 4883e4f0 ff15")
# Calls its third argument, so that dlopen sees the program as its caller.
TRAMPOLINE = bytes.fromhex("50 ffd2 59 c3")


class Kind(IntEnum):
    WORD = 1
    COPY = 5
    GOT = 6
    CALL = 7
    TLS_MODULE = 16
    TLS_OFFSET = 18


@dataclass
class Symbol:
    """The first letter of the name gives the type: f for a function, t for TLS, any other for data."""

    name: str
    defined: bool = True
    binding: int = GLOBAL
    visibility: int = DEFAULT
    version: str = ""
    version_file: str = ""
    hidden_version: bool = False
    has_stub: bool = False
    relocations: list[Kind] = field(default_factory=list)
    address: int = 0


@dataclass
class Module:
    number: int
    strings: list[tuple[int, str]] = field(default_factory=list)
    flags: dict[int, int] = field(default_factory=dict)
    versions: list[str] = field(default_factory=list)
    weak_versions: set[str] = field(default_factory=set)
    symbols: list[Symbol] = field(default_factory=list)
    hash_styles: tuple[str, ...] = ("gnu",)
    buckets: int = 3
    tls_size: int = 8
    tls_alignment: int = 8
    interpreter: str = ""
    base: int = 0

    def slots(self):
        return [(symbol, kind) for symbol in self.symbols for kind in symbol.relocations]


def gnu_hash(name):
    value = 5381
    for byte in name.encode():
        value = (value * 33 + byte) & 0xFFFFFFFF
    return value


def sysv_hash(name):
    value = 0
    for byte in name.encode():
        value = (value << 4) + byte
        value = (value ^ (value >> 24 & 0xF0)) & 0x0FFFFFFF
    return value


def words(values):
    return struct.pack(f"<{len(values)}I", *values)


def linked_records(records):
    """Fills in the offset of the next record, which ends each head."""
    return b"".join(
        head + words([0 if i == len(records) - 1 else len(head) + 4 + len(tail)]) + tail
        for i, (head, tail) in enumerate(records)
    )


class Writer:
    """Lays a module out in one segment that may be read, written and run."""

    def __init__(self, module):
        self.module = module
        self.data = bytearray(64 + 56 * 8)
        self.names = bytearray(1)
        self.tags = [(tag, self.string(text)) for tag, text in module.strings] + list(module.flags.items())
        self.segments = []
        hashed = [symbol for symbol in module.symbols if symbol.defined or symbol.has_stub]
        self.hashed = sorted(hashed, key=lambda symbol: gnu_hash(symbol.name) % module.buckets)
        self.table = [symbol for symbol in module.symbols if not (symbol.defined or symbol.has_stub)] + self.hashed

    def string(self, text):
        self.names += text.encode() + b"\0"
        return len(self.names) - len(text) - 1

    def add(self, chunk):
        self.data += bytes(-len(self.data) % CELL)
        self.data += chunk
        return self.module.base + len(self.data) - len(chunk)

    def patch(self, address, chunk):
        start = address - self.module.base
        self.data[start : start + len(chunk)] = chunk

    def add_definitions(self):
        """Each returns at once if it is called, and holds its own module's number and address for a copy to show."""
        for symbol in self.hashed:
            if symbol.defined and symbol.name[0] != "t":
                symbol.address = self.add(bytes(CELL))
                self.patch(symbol.address, struct.pack("<BxHI", 0xC3, self.module.number, symbol.address))

    def add_relocations(self):
        slots = self.module.slots()
        got, first_slot = self.add(bytes(24)), self.add(bytes(CELL * len(slots)))
        plt = self.add(bytes(CELL))
        self.patch(plt, struct.pack("<HiHi", 0x35FF, got + 8 - plt - 6, 0x25FF, got + 16 - plt - 12))
        index_of = {id(symbol): index for index, symbol in enumerate(self.table, 1)}
        calls, others = [], []
        for position, (symbol, kind) in enumerate(slots):
            slot = first_slot + CELL * position
            if kind == Kind.CALL:
                stub = self.add(bytes(CELL))
                code = struct.pack("<HiBIBi", 0x25FF, slot - stub - 6, 0x68, len(calls), 0xE9, plt - stub - 16)
                self.patch(stub, code)
                self.patch(slot, struct.pack("<Q", stub + 6))
                symbol.address = stub if symbol.has_stub else symbol.address
            elif kind == Kind.COPY:
                symbol.address = slot
            (calls if kind == Kind.CALL else others).append(struct.pack("<QIIq", slot, kind, index_of[id(symbol)], 0))
        self.segments += [(PT_CALLS, plt + CELL, CELL * len(calls), self.module.number)]
        self.segments += [(PT_SLOTS, first_slot, CELL * len(slots), self.module.number)]
        # Old loaders take it for granted that one table follows the other.
        tables = self.add(b"".join(others + calls))
        self.tags += [(3, got), (7, tables), (8, 24 * len(others)), (9, 24)]
        if calls:
            self.tags += [(23, tables + 24 * len(others)), (2, 24 * len(calls)), (20, 7)]
        return first_slot

    def add_symbols(self):
        records = [bytes(24)]
        for symbol in self.table:
            info = symbol.binding << 4 | {"f": 2, "t": 6}.get(symbol.name[0], 1)
            name = self.string(symbol.name)
            records.append(struct.pack("<IBBHQQ", name, info, symbol.visibility, symbol.defined, symbol.address, 8))
        self.tags += [(6, self.add(b"".join(records))), (11, 24)]

    def add_gnu_hash(self):
        count, first = self.module.buckets, 1 + len(self.table) - len(self.hashed)
        hashes = [gnu_hash(symbol.name) for symbol in self.hashed]
        bloom, buckets, chain = 0, [0] * count, []
        for i, value in enumerate(hashes):
            bloom |= 1 << value % 64 | 1 << (value >> 6) % 64
            buckets[value % count] = buckets[value % count] or first + i
            chain.append(value & ~1 | (i + 1 == len(hashes) or hashes[i + 1] % count != value % count))
        self.tags.append(
            (0x6FFFFEF5, self.add(struct.pack("<4IQ", count, first, 1, 6, bloom) + words(buckets + chain)))
        )

    def add_sysv_hash(self):
        buckets, chain = [0] * self.module.buckets, [0]
        for index, symbol in enumerate(self.table, 1):
            bucket = sysv_hash(symbol.name) % len(buckets)
            chain.append(buckets[bucket])
            buckets[bucket] = index
        self.tags.append((4, self.add(words([len(buckets), len(chain), *buckets, *chain]))))

    def add_versions(self):
        defined = ["base", *self.module.versions] if self.module.versions else []
        index_of = {("", ""): 1} | {("", name): index for index, name in enumerate(defined, 1)}
        needed = {}
        for symbol in self.table:
            key = symbol.version_file, symbol.version
            if key not in index_of:
                index_of[key] = max(index_of.values()) + 1
                flags = 2 * (symbol.version in self.module.weak_versions)
                head = struct.pack(
                    "<IHHI", sysv_hash(symbol.version), flags, index_of[key], self.string(symbol.version)
                )
                needed.setdefault(symbol.version_file, []).append((head, b""))
        definitions = [
            (struct.pack("<4HII", 1, index == 1, index, 1, sysv_hash(name), 20), words([self.string(name), 0]))
            for index, name in enumerate(defined, 1)
        ]
        needs = [
            (struct.pack("<HHII", 1, len(entries), self.string(file), 16), linked_records(entries))
            for file, entries in needed.items()
        ]
        for tag, records in (0x6FFFFFFC, definitions), (0x6FFFFFFE, needs):
            if records:
                self.tags += [(tag, self.add(linked_records(records))), (tag + 1, len(records))]
        if definitions or needs:
            entries = [index_of[s.version_file, s.version] | s.hidden_version << 15 for s in self.table]
            self.tags.append((0x6FFFFFF0, self.add(struct.pack(f"<{len(entries) + 1}H", 0, *entries))))

    def add_entry(self, slot_of_drive):
        """The program's first relocation must be of the driver's function."""
        entry = self.add(ENTRY + bytes(4) + TRAMPOLINE)
        self.patch(entry + len(ENTRY), struct.pack("<i", slot_of_drive - entry - len(ENTRY) - 4))
        path = self.module.interpreter.encode() + b"\0"
        self.segments += [(3, self.add(path), len(path), 1)]
        self.tags.append((21, 0))
        return entry

    def write(self):
        module = self.module
        self.add_definitions()
        first_slot = self.add_relocations()
        entry = self.add_entry(first_slot) if module.interpreter else 0
        self.add_symbols()
        self.add_versions()
        for style in module.hash_styles:
            {"gnu": self.add_gnu_hash, "sysv": self.add_sysv_hash}[style]()
        self.tags += [(5, self.add(self.names)), (10, len(self.names)), (0, 0)]
        dynamic = self.add(b"".join(struct.pack("<QQ", *tag) for tag in self.tags))
        segments = [(6, module.base + 64, 56 * 8, 8), (1, module.base, len(self.data), 4096), *self.segments]
        segments += [(2, dynamic, 16 * len(self.tags), 8), (0x6474E551, module.base, 0, 16)]
        if any(symbol.defined and symbol.name[0] == "t" for symbol in self.table):
            segments.append((7, module.base, module.tls_size, module.tls_alignment))
        elf_type = 2 if module.base else 3
        head = struct.pack(
            "<16sHHIQQQI6H", b"\x7fELF\2\1\1", elf_type, 62, 1, entry, 64, 0, 0, 64, 56, len(segments), 0, 0, 0
        )
        for kind, address, size, alignment in segments:
            access, stored = 7 if kind == 1 else 6, 0 if kind == 7 else size
            head += struct.pack("<II6Q", kind, access, address - module.base, address, address, stored, size, alignment)
        self.patch(module.base, head)
        return bytes(self.data)
