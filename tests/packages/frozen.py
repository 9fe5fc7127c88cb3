"""frozen.py FOLDER: writes the files and symlinks below FOLDER as PyInstaller's archive, every other one compressed."""

import struct
import sys
import zlib
from pathlib import Path


def archive_of(folder):
    stored = table = b""
    paths = sorted(path for path in folder.rglob("*") if not path.is_dir())
    for number, path in enumerate(paths):
        content = bytes(path.readlink()) + b"\0" if path.is_symlink() else path.read_bytes()
        kind = b"n" if path.is_symlink() else b"b" if content.startswith(b"\x7fELF") else b"x"
        is_compressed = number % 2 == 0
        packed = zlib.compress(content) if is_compressed else content
        name = bytes(path.relative_to(folder)) + b"\0"
        table += struct.pack("!IIIIBc", 18 + len(name), len(stored), len(packed), len(content), is_compressed, kind)
        table += name
        stored += packed
    sizes = len(stored) + len(table) + 88, len(stored), len(table)
    return stored + table + struct.pack("!8sIIII64s", b"MEI\014\013\012\013\016", *sizes, 311, b"libpython3.11.so.1.0")


if __name__ == "__main__":
    sys.stdout.buffer.write(archive_of(Path(sys.argv[1])))
