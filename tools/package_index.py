"""Reads wheels in a package index (PEP 691) by ranges of bytes, so that only the members asked for are fetched."""

import io
import json
import re
import ssl
import urllib.parse
import urllib.request
import zipfile
from dataclasses import dataclass
from typing import Any

TIMEOUT = 180
TLS = ssl.create_default_context()  # Shared, since reading the certificates takes longer than a request.
WHEEL_NAME = re.compile(
    r"[^-]+-(?P<release>\d+(\.\d+)*(\.post\d+)?)(-(?P<build>\d+)[^-]*)?-[^-]+-[^-]+-[^-]*linux[^-]*_x86_64\.whl"
)


@dataclass(frozen=True)
class Wheel:
    name: str
    release: str
    build: int
    url: str
    size: int


class RemoteFile(io.RawIOBase):
    def __init__(self, wheel: Wheel) -> None:
        self.wheel = wheel
        self.position = 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self.position = offset + {io.SEEK_SET: 0, io.SEEK_CUR: self.position, io.SEEK_END: self.wheel.size}[whence]
        return self.position

    def readinto(self, buffer: Any) -> int:
        end = min(self.position + len(buffer), self.wheel.size)
        if end <= self.position:
            return 0
        request = urllib.request.Request(self.wheel.url, headers={"Range": f"bytes={self.position}-{end - 1}"})
        with urllib.request.urlopen(request, timeout=TIMEOUT, context=TLS) as response:
            if response.status != 206:
                raise OSError(f"the server of {self.wheel.name} does not answer requests for a range")
            count: int = response.readinto(memoryview(buffer)[: end - self.position])
        self.position += count
        return count


def open_wheel(wheel: Wheel) -> zipfile.ZipFile:
    return zipfile.ZipFile(io.BufferedReader(RemoteFile(wheel), 1 << 16))


def release_order(release: str) -> tuple[int, ...]:
    return tuple(int(number) for number in re.findall(r"\d+", release))


def linux_wheels(index: str, project: str) -> list[Wheel]:
    """One x86-64 Linux wheel of each final release that is not yanked, oldest first. It is of the latest build."""
    page = f"{index.rstrip('/')}/{project}/"
    request = urllib.request.Request(page, headers={"Accept": "application/vnd.pypi.simple.v1+json"})
    with urllib.request.urlopen(request, timeout=TIMEOUT, context=TLS) as response:
        files = json.load(response)["files"]
    wheels = [
        Wheel(
            match[0], match["release"], int(match["build"] or 0), urllib.parse.urljoin(page, file["url"]), file["size"]
        )
        for file in files
        if (match := WHEEL_NAME.fullmatch(file["filename"])) and not file.get("yanked")
    ]
    wheels.sort(key=lambda wheel: (release_order(wheel.release), -wheel.build, wheel.name))
    chosen: dict[str, Wheel] = {}
    for wheel in wheels:
        chosen.setdefault(wheel.release, wheel)
    return list(chosen.values())
