"""Writes rpm's database in its three forms, since Debian's rpm writes only one. As a program: rpm_databases.py RPM."""

import sqlite3
import struct
import sys
import tempfile
from pathlib import Path


def header_of(rpm):
    """As a database holds it: without the lead, the signature and the magic number."""

    def end_of(start):
        entries, size = struct.unpack_from(">II", rpm, start + 8)
        return start + 16 + 16 * entries + size

    start = -(-end_of(96) // 8) * 8
    return rpm[start + 8 : end_of(start)]


def sqlite(headers, in_log=False):
    """The database and its write-ahead log. Pages are small, so that few rows make a tree."""
    with tempfile.TemporaryDirectory() as folder:
        path, log = Path(folder, "db"), Path(folder, "db-wal")
        database = sqlite3.connect(path)
        database.executescript(f"PRAGMA page_size=512; PRAGMA journal_mode={'WAL' if in_log else 'OFF'}")
        database.execute("CREATE TABLE Packages (hnum INTEGER PRIMARY KEY AUTOINCREMENT, blob BLOB NOT NULL)")
        database.executemany("INSERT INTO Packages (blob) VALUES (?)", [(header,) for header in headers])
        database.commit()
        written = path.read_bytes(), log.read_bytes() if in_log else b""
        database.close()
    return written


def ndb(headers):
    slots, blobs = b"", b""
    for number, header in enumerate(headers, 1):
        blob = b"BlbS" + struct.pack("<III", number, 1, len(header)) + header + bytes(16 + -len(header) % 16)
        slots += b"Slot" + struct.pack("<III", number, (4096 + len(blobs)) // 16, len(blob) // 16)
        blobs += blob
    return (b"RpmP" + struct.pack("<III16x", 0, 1, 1) + slots).ljust(4096, b"\0") + blobs


def berkeley(headers, order="<"):
    size, room = 512, 512 - 26

    def page(kind, body, following=0, entries=0, length=0):
        return (struct.pack(order + "16xIHHxB", following, entries, length, kind) + body).ljust(size, b"\0")

    overflow, offsets, items = [], [], b""
    for number, header in enumerate(headers, 1):
        key = struct.pack(order + "BI", 1, number)
        for item in (key, struct.pack(order + "B3xII", 3, 2 + len(overflow), len(header))):
            items = item + items
            offsets.append(size - len(items))
        for start in range(0, len(header), room):
            piece = header[start : start + room]
            following = 3 + len(overflow) if start + room < len(header) else 0
            overflow.append(page(7, piece, following, 1, len(piece)))
    index = struct.pack(f"{order}{len(offsets)}H", *offsets).ljust(room - len(items), b"\0")
    meta = struct.pack(order + "12xIII8xI", 0x061561, 9, size, 1 + len(overflow)).ljust(size, b"\0")
    return meta + page(13, index + items, entries=len(offsets)) + b"".join(overflow)


if __name__ == "__main__":
    one = [header_of(Path(sys.argv[1]).read_bytes())]
    Path("rpmdb.sqlite").write_bytes(sqlite(one * 3)[0])
    Path("with-log.sqlite").write_bytes(b"".join(sqlite(one, in_log=True)))
    Path("Packages.db").write_bytes(ndb(one))
    Path("Packages").write_bytes(berkeley(one))
