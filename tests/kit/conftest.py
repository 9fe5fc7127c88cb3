"""A CMake project that uses the kit, in the folder of the `shop` fixture."""

import re
from pathlib import Path

import pytest

KIT = Path(__file__).resolve().parents[2] / "kit"


class Project:
    def __init__(self, shop):
        self.shop, self.folder = shop, shop.folder

    def write(self, name, text):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_text(text)

    def try_configure(self, lines, *options, generator="Ninja", kit=f'add_subdirectory("{KIT}" kit)', env=None):
        self.write("CMakeLists.txt", f"cmake_minimum_required(VERSION 3.21)\nproject(demo C)\n{kit}\n{lines}\n")
        return self.shop.execute("cmake", "-S.", "-Bbuild", "-G", generator, *options, env=env)

    def try_build(self, *options):
        return self.shop.execute("cmake", "--build", "build", *options)

    def run(self, *command, **options):
        done = self.shop.execute(*command, **options)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def configure(self, lines, *options, **keywords):
        done = self.try_configure(lines, *options, **keywords)
        assert done.returncode == 0 and "Warning" not in done.stderr, done.stderr

    def build(self, *options):
        return self.run("cmake", "--build", "build", *options)

    def make(self, lines, *options, **keywords):
        self.configure(lines, *options, **keywords)
        return self.build()

    def install(self):
        self.run("cmake", "--install", "build", "--prefix", "installed")

    def needed(self, file):
        """DT_NEEDED, without the C library."""
        names = re.findall(r"\(NEEDED\).*\[(.*)\]", self.run("readelf", "-d", file))
        return sorted(name for name in names if not name.startswith(("libc.so", "ld-linux")))

    @staticmethod
    def complaint(done):
        """What a failed command said, without CMake's line breaks."""
        assert done.returncode != 0, done.stdout
        return " ".join((done.stdout + done.stderr).split())


@pytest.fixture
def project(shop):
    return Project(shop)


@pytest.fixture
def kit_folder():
    return KIT
