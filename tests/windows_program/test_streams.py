"""A console takes UTF-16, and pipes take bytes as they are."""

import os
import pty
import re
import subprocess

BROKEN = 'dll b.dll "$B"; dll "Ünï кир.dll" "$A" b.dll; rm b.dll'
ERROR = "ImportError: DLL load failed while importing _flöw: The specified module could not be found.\r\n"


def on_console(windows, *arguments):
    """What a terminal is sent by wine's console, whose code page has neither Cyrillic nor an arrow."""
    screen, console = pty.openpty()
    variables = os.environ | windows.variables
    streams = {"stdin": console, "stdout": console, "stderr": console}
    child = subprocess.Popen(["wine", windows.program, *arguments], cwd=windows.shop.folder, env=variables, **streams)
    os.close(console)
    shown = b""
    try:
        while True:
            shown += os.read(screen, 4096)
    except OSError:  # The last writer has left.
        os.close(screen)
    child.wait()
    return shown.decode()


def test_a_console_shows_any_script(windows):
    windows.shop.build(BROKEN)
    shown = re.sub(r"\x1b\[[?0-9;]*[A-Za-z]|\s", "", on_console(windows, "Ünï кир.dll"))
    assert "Ünïкир.dll→b.dll" in shown


def test_a_pipe_gets_utf8_without_colour_or_carriage_returns(windows):
    windows.shop.build(BROKEN)
    printed = windows.ldwhy("Ünï кир.dll", text=False, errors=None).stdout
    assert "Ünï кир.dll → b.dll".encode() in printed
    assert b"\r" not in printed
    assert b"\x1b" not in printed
    assert "\x1b[" in windows.ldwhy("--color", "always", "Ünï кир.dll").stdout


def test_input_is_not_cut_at_control_z_and_may_be_utf16(windows):
    for text in (("\x1a\r\n" + ERROR).encode(), ERROR.encode("utf-16")):
        done = windows.ldwhy("explain", input=text, text=False, errors=None)
        assert done.returncode == 1, done.stderr
        assert "_flöw".encode() in done.stdout
