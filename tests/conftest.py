"""What the tests of the program share: a folder to build files in, and ldwhy to ask about them."""

import json
import os
import signal
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

TESTS = Path(__file__).resolve().parent
LDWHY = Path(os.environ.get("LDWHY", TESTS.parent / "build" / "ldwhy")).resolve()


def pytest_configure():
    """nohup and & leave these ignored, in every child too. An idle handler does as well, and exec resets it."""
    for number in (signal.SIGHUP, signal.SIGINT, signal.SIGQUIT):
        if signal.getsignal(number) == signal.SIG_IGN:
            signal.signal(number, lambda *_: None)


def assert_nothing_is_passed_in_silence(report, status):
    """Held for every report that any test reads."""
    for target in report["targets"]:
        has_error = any(finding["severity"] == "error" for finding in target["findings"])
        is_optional = any(finding.get("optional") for finding in target["findings"])
        assert has_error or is_optional or target["verdict"] == "loads", target
        assert status != 0 or not has_error, target
    assert (status == 2) == bool(report["problems"]), report["problems"]


class Workshop:
    """An empty folder, with the shorthands of cases/prelude.sh."""

    def __init__(self, top):
        self.folder, self.scratch = top / "case", top / "scratch"
        self.folder.mkdir()
        self.scratch.mkdir()

    def execute(self, *command, env=None, **options):
        environment = {"PATH": os.environ["PATH"], "HOME": str(self.scratch), "LC_ALL": "C"} | (env or {})
        options = {"text": True, "errors": "replace", "timeout": 120} | options
        if "input" not in options:
            options.setdefault("stdin", subprocess.DEVNULL)
        return subprocess.run(command, cwd=self.folder, env=environment, capture_output=True, check=False, **options)

    def build(self, script, cc="gcc"):
        variables = {
            "CC": cc,
            "SCRATCH": str(self.scratch),
            "PYTHON": sys.executable,
            "PYTHON_VERSION": sysconfig.get_python_version(),
            "PYTHON_INCLUDE": sysconfig.get_path("include"),
            "EXT": sysconfig.get_config_var("EXT_SUFFIX"),
        }
        done = self.execute("bash", "-c", f'. "$0"\n{script}', TESTS / "cases" / "prelude.sh", env=variables)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def ldwhy(self, *arguments, **options):
        return self.execute(LDWHY, *arguments, **options)

    def report(self, verb, *arguments, **options):
        done = self.ldwhy(verb, "--format", "json", *arguments, **options)
        report = json.loads(done.stdout)
        if verb in ("check", "tree", "matrix", "link") and "--ignore" not in arguments:
            assert_nothing_is_passed_in_silence(report, done.returncode)
        return report

    def check(self, *arguments, **options):
        """The one target of `ldwhy check`."""
        [target] = self.report("check", *arguments, **options)["targets"]
        return target


@pytest.fixture
def shop(tmp_path):
    return Workshop(tmp_path)
