"""What reaches a terminal, a pipe and a full disk."""

import contextlib
import os
import pty
import re
import subprocess
import termios

import pytest
from conftest import LDWHY

BROKEN = 'so libb.so "$B"; so liba.so "$A" -L. -lb; rm libb.so'


def on_terminal(shop, *arguments, columns=80, env=None):
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (24, columns))
    variables = {"TERM": "xterm"} | (env or {})
    with subprocess.Popen([LDWHY, *arguments], cwd=shop.folder, env=variables, stdout=theirs, stderr=theirs):
        os.close(theirs)
        seen = b""
        with contextlib.suppress(OSError):  # How Linux says that the other end is closed.
            while chunk := os.read(ours, 65536):
                seen += chunk
    os.close(ours)
    return seen.decode()


def test_a_healthy_program_gets_one_line(shop):
    shop.build("exe app 'int main(void) { return 0; }'")
    done = shop.ldwhy("app")
    assert (done.returncode, done.stdout, done.stderr) == (0, "app will load\n", "")


def test_a_broken_library_gets_the_loader_s_line_and_a_count(shop):
    shop.build(BROKEN)
    done = shop.ldwhy("liba.so")
    assert done.returncode == 1
    assert done.stdout.startswith("error[")
    assert "libb.so: cannot open shared object file" in done.stdout
    assert done.stdout.endswith("\n1 of 1 file will not load\n")


@pytest.mark.parametrize(
    ("options", "env", "coloured"),
    [
        ([], {}, True),
        ([], {"NO_COLOR": "1"}, False),
        ([], {"NO_COLOR": ""}, True),
        ([], {"TERM": "dumb"}, False),
        (["--color", "never"], {}, False),
        (["--color", "always"], {"NO_COLOR": "1"}, True),
    ],
)
def test_colour_on_a_terminal(shop, options, env, coloured):
    shop.build(BROKEN)
    assert ("\033[1;31m" in on_terminal(shop, "liba.so", *options, env=env)) == coloured


def test_a_pipe_gets_colour_only_on_request(shop):
    shop.build(BROKEN)
    plain, coloured = shop.ldwhy("liba.so").stdout, shop.ldwhy("liba.so", "--color", "always").stdout
    assert coloured != plain
    assert re.sub("\033\\[[0-9;]*m", "", coloured) == plain


def test_text_fits_the_terminal(shop):
    shop.build(BROKEN)
    narrow = on_terminal(shop, "liba.so", columns=40, env={"NO_COLOR": "1"})
    prose = [line for line in narrow.splitlines() if len(line.split()) > 1 and not line.startswith(" " * 9)]
    assert max(map(len, prose)) <= 40
    assert narrow.split() == shop.ldwhy("liba.so").stdout.split()


def test_an_unreadable_input_is_named_printably_and_the_rest_is_checked(shop):
    shop.build(BROKEN)
    done = shop.ldwhy(b"no\033[2J\n\xff", "liba.so")
    assert done.returncode == 2
    [line] = done.stderr.splitlines()
    assert r"no\x1b[2J\x0a\xff" in line
    assert done.stdout.endswith("will not load; 1 input could not be examined\n")


def test_a_usage_error_is_printable(shop):
    done = shop.ldwhy("x", "--env", "\033]0;title\a")
    assert (done.returncode, done.stderr) == (2, "ldwhy: --env \\x1b]0;title\\x07: expected NAME=VALUE\n")


def test_an_empty_folder_is_not_called_healthy(shop):
    assert shop.ldwhy(".").stdout == "no programs or shared libraries found\n"


@pytest.mark.parametrize("arguments", [["/bin/sh"], ["tree", "/bin/sh"], ["--help"]])
def test_a_failed_write_is_an_error(shop, arguments):
    done = shop.execute("sh", "-c", '"$@" >/dev/full', "-", LDWHY, *arguments)
    assert (done.returncode, done.stderr) == (2, "ldwhy: cannot write to standard output: No space left on device\n")
