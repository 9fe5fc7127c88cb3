"""ldwhy import, beyond the acceptance cases."""

import json

import pytest
from observe.watching import labels

BROKEN = """venv; extension $SITE/pkg/_core$EXT _core 'void *udev_new(void); void *f(void) { return udev_new(); }'"""
OTHER_TAG = "venv; extension $SITE/pkg/_core.cpython-38-x86_64-linux-gnu.so _core ''"
GUARDED = "try: from . import _core\nexcept ImportError: "


def imported(shop, *arguments, python="venv", **options):
    done = shop.ldwhy("import", "--format", "json", *(["--python", python] if python else []), *arguments, **options)
    [target] = json.loads(done.stdout)["targets"]
    assert done.returncode == (target["verdict"] == "fails")
    return [finding for finding in target["findings"] if finding["severity"] != "note"]


def package(shop, build, source):
    shop.build(f"{build}; write $SITE/pkg/__init__.py '{source}'")


@pytest.mark.parametrize(("build", "cause"), [(BROKEN, "underlinked"), (OTHER_TAG, "python-mismatch")])
@pytest.mark.parametrize(
    ("source", "severity"),
    [
        ("from . import _core", "error"),
        (GUARDED + "pass", "warning"),
        (GUARDED + 'raise SystemError("please reinstall") from None', "error"),
        (GUARDED + '_core = None\nif not _core: raise RuntimeError("no backend")', "error"),
    ],
    ids=["raised", "swallowed", "reworded", "raised-later"],
)
def test_what_the_package_makes_of_a_failure(shop, build, cause, source, severity):
    package(shop, build, source)
    assert labels(imported(shop, "pkg")) == [(severity, cause)]


def test_a_swallowed_failure_is_not_blamed_for_a_bug(shop):
    package(shop, BROKEN, GUARDED + "pass\n1 / 0")
    findings = imported(shop, "pkg")
    assert labels(findings) == [("error", "unexplained"), ("warning", "underlinked")]
    assert "ZeroDivisionError" in findings[0]["message"]


def test_each_module_is_tried(shop):
    package(shop, BROKEN, "from . import _core")
    findings = imported(shop, "absent,", "json", "pkg")
    assert labels(findings) == [("error", "not-installed"), ("error", "underlinked")]


def test_an_error_lists_the_modules_that_fail_of_it(shop):
    package(shop, f"{BROKEN}; write $SITE/user.py 'import pkg'", "from . import _core")
    findings = imported(shop, "absent", "pkg", "json", "user")
    assert [finding["modules"] for finding in findings] == [["absent"], ["pkg", "user"]]


def test_a_lazy_import_that_kills_the_interpreter(shop):
    build = """venv; extension $SITE/pkg/_core$EXT _core \
        'void udev_new(void); __attribute__((constructor)) void f(void) { udev_new(); }' -Wl,-z,lazy"""
    package(shop, build, "import os, sys; sys.setdlopenflags(os.RTLD_LAZY); from . import _core")
    assert labels(imported(shop, "pkg")) == [("error", "underlinked")]


@pytest.mark.parametrize(("source", "word"), [("import os; os.abort()", "Aborted"), ("while 1: pass", "time limit")])
def test_an_import_that_never_returns(shop, source, word):
    package(shop, "venv", source)
    [finding] = imported(shop, "pkg", "--timeout", "3" if word == "time limit" else "0")
    assert word in finding["message"]
    assert "imported pkg" in finding["message"]


def test_an_interpreter_that_is_not_watched_is_asked(shop):
    build = f"""{BROKEN}; so $SITE/pkg/libb.so "$B"; extension $SITE/pkg/_fine$EXT _fine "$A"
        exe quiet 'int main(int c, char **v) {{ dlopen("b.so", 2);
          *v = "venv/bin/python"; execv(*v, v); }}' -w -static"""
    source = 'import ctypes; ctypes.CDLL(__path__[0] + "/libb.so", ctypes.RTLD_GLOBAL); from . import _fine\n'
    package(shop, build, source + GUARDED + "pass")
    report = shop.report("import", "pkg", "--python", "./quiet")
    assert "unwatched" in report["problems"][0]
    [finding] = [finding for finding in report["targets"][0]["findings"] if finding["severity"] != "note"]
    assert labels([finding]) == [("warning", "underlinked")]
    assert "_core" in finding["object"]


@pytest.mark.parametrize(
    ("source", "status"),
    [
        ("import os; os.closerange(3, 99); import ssl", 0),
        ("import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0)); import ssl", 2),
        ("import os; os._exit(0)", 2),
    ],
)
def test_an_incomplete_journal_is_neither_a_pass_nor_a_failure(shop, source, status):
    package(shop, "venv", source)
    done = shop.ldwhy("import", "pkg", "--python", "venv", env={"TMPDIR": "/absent"})
    assert (done.returncode, "incomplete" in done.stderr) == (status, status == 2)


def test_the_default_is_the_active_environment_and_nothing_is_written(shop):
    package(shop, "venv", 'import ctypes, sqlite3, ssl; print("}")')
    before = sorted(shop.folder.rglob("*"))
    assert imported(shop, "pkg", python=None, env={"VIRTUAL_ENV": str(shop.folder / "venv")}) == []
    assert sorted(shop.folder.rglob("*")) == before


@pytest.mark.parametrize(("words", "reason"), [(["a/b.so"], "ldwhy check"), (["os", "--python", "."], "no such")])
def test_wrong_usage(shop, words, reason):
    done = shop.ldwhy("import", *words)
    assert (done.returncode, done.stdout) == (2, "")
    assert reason in done.stderr
