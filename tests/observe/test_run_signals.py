"""ldwhy run under time limits, signals and a terminal."""

import contextlib
import json
import os
import pty
import signal
import subprocess
import sys
import time

import pytest
from conftest import LDWHY
from observe.watching import UDEV, labels, program


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def start(shop, script, *options):
    command = [LDWHY, "run", *options, "--", "sh", "-c", script]
    ldwhy = subprocess.Popen(command, cwd=shop.folder, stdout=subprocess.PIPE, text=True, start_new_session=True)
    wait_for((shop.folder / "ready").exists)
    return ldwhy


def is_gone(shop):
    with (
        contextlib.suppress(FileNotFoundError, ProcessLookupError),
        open(f"/proc/{int((shop.folder / 'pid').read_text())}/stat") as stat,
    ):
        return ") Z" in stat.read()
    return True


@pytest.mark.parametrize("how", ["time limit", "interrupted"])
def test_stopping_lets_it_clean_up_and_ends_every_descendant(shop, how):
    script = """trap 'echo saved >saved; exit 0' TERM
        setsid sh -c 'sleep 600 & echo $! >pid'; touch ready; sleep 600 & wait"""
    with start(shop, script, *(["--timeout", "3"] if how == "time limit" else [])) as ldwhy:
        if how == "interrupted":
            ldwhy.send_signal(signal.SIGTERM)
        assert how in ldwhy.communicate(timeout=60)[0]
    assert (ldwhy.returncode, (shop.folder / "saved").read_text(), is_gone(shop)) == (2, "saved\n", True)


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGKILL])
def test_a_program_that_ignores_the_request_is_killed(shop, how):
    with start(shop, "trap '' TERM; echo $$ >pid; touch ready; exec sleep 600") as ldwhy:
        ldwhy.send_signal(how)
        assert ldwhy.wait(60) != 0
    wait_for(lambda: is_gone(shop))


@pytest.mark.parametrize("send", [os.kill, os.killpg])
def test_another_signal_reaches_the_program_once(shop, send):
    shop.build(
        program(
            'signal(SIGUSR1, count); fclose(fopen("ready", "w")); while (!n) usleep(999); usleep(400000); return n;',
            "volatile int n; void count(int s) { n++; }",
        )
    )
    with start(shop, "exec ./app") as ldwhy:
        send(ldwhy.pid, signal.SIGUSR1)
        assert "status 1," in ldwhy.communicate(timeout=60)[0]


def test_a_server_may_handle_sighup(shop):
    script = "trap 'n=1' HUP; touch ready; until [ $n ]; do sleep .05; done; sleep .3 && touch served"
    with start(shop, script) as ldwhy:
        ldwhy.send_signal(signal.SIGHUP)
        assert (ldwhy.wait(60), (shop.folder / "served").exists()) == (2, True)


def test_a_script_that_signals_its_own_group_is_not_cut_short(shop):
    with start(shop, "touch ready; trap '' TERM; kill 0; sleep .3") as ldwhy:
        assert ldwhy.wait(60) == 0


@pytest.mark.parametrize("send", [os.kill, os.killpg])
@pytest.mark.parametrize(
    "source",
    ["wait()", "try: wait()\nexcept BaseException: raise ImportError from None", 'ctypes.CDLL("./slow.so")'],
    ids=["plain", "reworded", "constructor"],
)
def test_an_interrupted_import_is_no_failure(shop, source, send):
    shop.build("""so slow.so '__attribute__((constructor)) void f(void) { creat("ready", 0600); sleep(600); }' -w""")
    start = "import ctypes, time\ndef wait(): open('ready', 'w'); time.sleep(600)\n"
    (shop.folder / "slow.py").write_text(start + source)
    command = [LDWHY, "import", "slow", "--python", sys.executable, "--format", "json"]
    with subprocess.Popen(command, cwd=shop.folder, stdout=subprocess.PIPE, start_new_session=True) as ldwhy:
        wait_for((shop.folder / "ready").exists)
        send(ldwhy.pid, signal.SIGINT)
        [target] = json.loads(ldwhy.communicate(timeout=60)[0])["targets"]
    assert (ldwhy.returncode, {finding["severity"] for finding in target["findings"]}) == (2, {"note"})


class Terminal:
    """An interactive shell."""

    def __init__(self, shop):
        self.pid, self.screen = pty.fork()
        if self.pid == 0:
            os.chdir(shop.folder)
            os.execvpe("bash", ["bash", "--norc"], {"PATH": os.environ["PATH"], "L": str(LDWHY), "HISTFILE": ""})
        os.set_blocking(self.screen, False)

    def type(self, keys, until):
        os.write(self.screen, keys.encode())
        shown = bytearray()

        def is_shown():
            with contextlib.suppress(BlockingIOError):
                shown.extend(os.read(self.screen, 9999))
            return until.encode() in shown

        wait_for(is_shown)


@pytest.fixture
def terminal(shop):
    shell = Terminal(shop)
    yield shell
    os.close(shell.screen)
    os.waitpid(shell.pid, 0)


def test_the_program_keeps_the_terminal_and_its_keys(shop, terminal):
    (shop.folder / "ask").write_text("""trap 'echo caught' INT; test -t 0 -a -t 1 -a -t 2 && echo asking
        until read word; do :; done; echo "got $word"; read word; echo "then $word" """)
    terminal.type('"$L" run -- sh ask\n', "asking")
    terminal.type("\x1a", "Stopped")
    terminal.type("fg\n", "sh ask")
    terminal.type("one\n", "got one")
    terminal.type("two\n", "then two")
    terminal.type('echo "status $?"; "$L" run -- sh ask\n', "asking")
    terminal.type("\x03", "caught")
    terminal.type("three\nfour\n", "then four")
    terminal.type('echo "status $?"\n', "status 2")


@pytest.mark.parametrize("name", ["TSTP", "STOP"])
def test_a_program_that_suspends_itself_gives_the_prompt_back(shop, terminal, name):
    (shop.folder / "ask").write_text(f"kill -{name} $$; echo resumed")
    terminal.type('"$L" run -- sh ask\n', "Stopped")
    terminal.type("fg\n", "resumed")


def test_a_program_that_declines_to_stop_keeps_its_tracer(shop, terminal):
    (shop.folder / "ask").write_text("trap '' TSTP; echo asking; read word; sleep .3; /bin/echo got $word")
    terminal.type('"$L" run -- sh ask; echo "status $?"\n', "asking")
    terminal.type("\x1aone\n", "status 0")


@pytest.mark.parametrize("where", ["", "2>log", "2>/dev/null"], ids=["terminal", "file", "nowhere"])
def test_a_printed_failure_counts_wherever_the_output_goes(shop, terminal, where):
    body = 'if (!dlopen("./ext.so", RTLD_NOW)) puts(dlerror()), dlopen("libm.so.6", 1), exit(1);'
    shop.build(f"so ext.so {UDEV}; {program(body)}")
    terminal.type(f'"$L" run --format json -- ./app >report {where}; echo "status $?"\n', "status 1")
    [target] = json.loads((shop.folder / "report").read_text())["targets"]
    assert labels(target["findings"]) == [("error", "underlinked")]
