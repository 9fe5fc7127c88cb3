"""What the tests of ldwhy run share."""

import json
import re
from pathlib import Path

import pytest
from conftest import LDWHY

UDEV = "'void *udev_new(void); int f(void) { return !udev_new(); }'"
HEADERS = """dlfcn errno fcntl poll pthread signal stdio stdlib string termios time unistd netinet/in sys/epoll
    sys/prctl sys/ptrace sys/random sys/sem sys/sendfile sys/socket sys/syscall sys/time sys/uio sys/wait"""
COMPILERS = ["gcc", "musl-gcc", "i686-linux-gnu-gcc"]


def program(body, before="", cc=None):
    if cc and "i686" in cc and not Path("/lib/ld-linux.so.2").exists():
        pytest.skip("no 32-bit C library")
    headers = "".join(f"#include <{name}.h>\n" for name in HEADERS.split())
    source = f"#define _GNU_SOURCE\n{headers}{before}\nint main(int argc, char **argv) {{ {body} }}"
    return (f"CC={cc} " if cc else "") + f"exe app '{source}'"


def in_turn(bodies):
    """The body of a program that holds all of these, and the script that runs each."""
    body = "".join(f"if (atoi(argv[1]) == {number}) {{ {one} }}" for number, one in enumerate(bodies))
    return body, "; ".join(f"./app {number}" for number in range(len(bodies)))


def run(shop, *command, options=()):
    """The verdict of a run that was watched throughout, and the findings that are not notes."""
    done = shop.ldwhy("run", "--format", "json", *options, "--", *command)
    [target] = json.loads(done.stdout)["targets"]
    assert done.returncode == (target["verdict"] == "fails"), done.stderr
    return target["verdict"], [finding for finding in target["findings"] if finding["severity"] != "note"]


def compare(shop, build, script, user=()):
    """Returns the output, and what ldwhy said that it had not watched."""
    shop.build(build)
    built = set(shop.folder.iterdir())

    def take_files():
        made = {path: path.read_bytes() for path in set(shop.folder.iterdir()) - built}
        for path in made:
            path.unlink()
        return made

    command = ["bash", "-c", "exec 2>&1; " + script]
    alone = shop.execute(*user, *command)
    files = take_files()
    ldwhy = shop.scratch / LDWHY.name if user else LDWHY
    watched = shop.execute(*user, ldwhy, "run", "--format", "json", "--", *command)
    report = json.loads(watched.stdout)
    status = re.search(r"exited with status (\d+)", watched.stdout)
    assert watched.stderr == alone.stdout + "".join(f"ldwhy: {problem}\n" for problem in report["problems"])
    assert int(status[1] if status else 0) == alone.returncode
    assert take_files() == files
    assert watched.returncode == (2 if report["problems"] else 0)
    assert all(finding["severity"] == "note" for finding in report["targets"][0]["findings"])
    return alone.stdout, " ".join(report["problems"])


def labels(findings):
    return [(finding["severity"], finding["cause"]) for finding in findings]
