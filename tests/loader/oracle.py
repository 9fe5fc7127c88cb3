"""Asks the real loader and ldwhy the same question about ./app, which is built from host.c."""

import os
import subprocess
from pathlib import Path

from conftest import LDWHY

SHORTHANDS = Path(__file__).with_name("shorthands.sh")
# The system's, which under in_release.sh is not the one that Python runs on.
GLIBC = tuple(map(int, subprocess.check_output(["getconf", "GNU_LIBC_VERSION"], text=True).split()[1].split(".")[:2]))


class Oracle:
    """A process on this machine. Subclasses put it elsewhere."""

    options = ()
    program = "./app"

    def __init__(self, shop, cc="gcc"):
        self.shop, self.cc = shop, cc

    def build(self, script):
        self.shop.build(f". '{SHORTHANDS}'\n{script}", cc=self.cc)

    def run(self, openings, variables):
        return self.shop.execute(self.program, *openings, env=variables)

    def outside(self, path):
        return path

    def own_files(self, paths):
        """Those that the test built, as opposed to the system's, in order."""
        real = [Path(os.path.realpath(self.shop.folder / path)) for path in paths]
        inside = [path for path in real if path.is_file() and path.is_relative_to(self.shop.folder)]
        names = [str(path.relative_to(self.shop.folder)) for path in inside]
        return [name for name in names if not Path(name).name.startswith(("app", "ld", "libc.", "libdl."))]

    def real(self, openings=(), variables=None):
        """The verdict, and the files if it starts."""
        self.last_run = self.run(openings, variables or {})
        if self.last_run.returncode:
            return "fails", None
        waits = not openings and self.run(openings, (variables or {}) | {"LD_BIND_NOW": "1"}).returncode
        # The loader starts a program whose copy of a variable is too short, and that goes wrong later.
        waits = waits or "different size" in self.last_run.stderr
        files = self.own_files(map(self.outside, self.last_run.stdout.splitlines()))
        return "fails-on-call" if waits else "loads", files

    def predicted(self, openings=(), variables=None):
        words = [openings[-1], "--host", self.program] if openings else [self.program]
        for name in openings[:-1]:
            words += ["--after-global" if name[0] == "+" else "--after", name.lstrip("+")]
        for name, value in (variables or {}).items():
            words += ["--env", f"{name}={value}"]
        target = self.shop.check(*words, *self.options)
        files = self.own_files(entry["path"] for entry in target["loaded"])
        return target["verdict"], None if target["verdict"] == "fails" else files

    def agreed(self, openings=(), variables=None):
        real = self.real(openings, variables)
        assert self.predicted(openings, variables) == real, f"{LDWHY} differs; the loader says: {self.last_run.stderr}"
        return real


class Emulated(Oracle):
    """Under qemu, with the case's folder as its root."""

    options = ("--root", ".")

    def __init__(self, shop, triplet, *qemu_options):
        super().__init__(shop, f"{triplet}-gcc")
        machine = triplet.split("-")[0].replace("i686", "i386").replace("powerpc", "ppc")
        self.qemu = [f"qemu-{machine}", "-L", shop.folder, *qemu_options]
        # Where a file is absent, qemu takes this machine's.
        self.build(f"sysroot {triplet}; mv root/lib .; ln -s lib lib64; mkdir etc; touch etc/ld.so.cache")

    def run(self, openings, variables):
        settings = [word for name, value in variables.items() for word in ("-E", f"{name}={value}")]
        return self.shop.execute(*self.qemu, *settings, self.program, *openings)

    def outside(self, path):
        return path if path.startswith(str(self.shop.folder)) else path.lstrip("/")


class Chrooted(Oracle):
    """In a chroot of the case's folder, which has this machine's C library and no /proc."""

    options = ("--root", ".")

    def __init__(self, shop):
        super().__init__(shop)
        self.build("app; mkdir etc; ldd app | grep -o '/[^ ]*' | xargs cp -L --parents -t .")

    def run(self, openings, variables):
        return self.shop.execute("unshare", "--map-root-user", "--root", ".", self.program, *openings, env=variables)

    def outside(self, path):
        return path.lstrip("/")
