"""An interpreter with the package installed as its wheel would be, and a module that cannot be imported."""

import json
import shutil
import textwrap

from conftest import LDWHY, TESTS

BROKEN = """
venv
so gone/libgone.so.1 "$B"
extension "$SITE/broken/_native$EXT" _native "$A" gone/libgone.so.1
rm -r gone
write "$SITE/broken/__init__.py" 'from . import _native'
installed broken 1.2 '' broken/__init__.py "broken/_native$EXT"
so ./-fine.so "$B"
"""


class Session:
    def __init__(self, shop):
        self.shop = shop
        shop.build(BROKEN)
        [self.site] = shop.folder.glob("venv/lib/*/site-packages")
        [self.extension] = self.site.glob("broken/*.so")
        shutil.copytree(TESTS.parent / "packaging/python/ldwhy", self.site / "ldwhy")
        self.program = shop.folder / "venv/bin/ldwhy"
        self.program.symlink_to(LDWHY)

    def replace_program(self, script):
        self.program.unlink()
        self.program.write_text(f"#!/bin/sh\n{script}\n")
        self.program.chmod(0o755)

    def answer_with(self, report, status):
        self.replace_program(f"cat <<'END'\n{json.dumps(report)}\nEND\nexit {status}")

    def run(self, script, **options):
        """What the script prints. It has to succeed, and to print no complaint."""
        source = "import ldwhy, os, sys\n" + textwrap.dedent(script)
        done = self.shop.execute("venv/bin/python", "-c", source, **options)
        assert (done.returncode, done.stderr) == (0, "")
        return done.stdout
