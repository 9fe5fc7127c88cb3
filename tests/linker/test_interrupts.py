"""However ldwhy is started or stopped, it leaves no temporary folder and no child."""

import os
import signal
import subprocess
import time
from pathlib import Path

import pytest
from conftest import LDWHY

# It fills the folder of its output, and starts a child that only SIGKILL ends.
SLOW_COMPILER = r"""#!/bin/sh
case " $* " in *" -c "*) ;; *) exec gcc "$@" ;; esac
for word; do output=$word; done
mkdir -p "$output.d/deep"; touch "$output.d/deep/file"; ln -s "$PWD" "$output.d/link"
sh -c 'trap "" TERM; echo $$ >"$0.part"; mv "$0.part" "$0"; exec sleep 100' "$TMPDIR/pid" &
wait
"""


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT", "SIGPIPE"])
def test_a_signal_leaves_nothing(shop, name):
    (shop.folder / "slow-cc").write_text(SLOW_COMPILER)
    shop.build("""chmod +x slow-cc; write a.c "$MAIN"; mkdir tmp""")
    child = subprocess.Popen(
        ["prlimit", "--core=0", "env", "--default-signal", LDWHY, "link", "--", "./slow-cc", "a.c"],
        cwd=shop.folder,
        env=os.environ | {"TMPDIR": "tmp"},
    )
    wait_until(lambda: any(shop.folder.glob("tmp/*/pid")))
    pid = int(next(shop.folder.glob("tmp/*/pid")).read_text())
    child.send_signal(signal.Signals[name])
    assert child.wait() == -signal.Signals[name]
    assert list((shop.folder / "tmp").iterdir()) == []
    wait_until(lambda: not is_running(pid))


@pytest.mark.parametrize(
    ("start", "closed", "status"),
    [("", "<&-", 1), ("", "2>&-", 1), ("", "<&- 2>&-", 1), ("", ">&-", 2), ("env --ignore-signal=CHLD", "", 1)],
)
def test_children_run_whatever_ldwhy_inherits(shop, start, closed, status):
    shop.build("""write a.c "$A" """)
    done = shop.execute("sh", "-c", f'{start} "$0" link -- gcc -shared -fPIC a.c {closed}', LDWHY)
    assert done.returncode == status
    assert "never-defined" in done.stdout or "standard output" in done.stderr
