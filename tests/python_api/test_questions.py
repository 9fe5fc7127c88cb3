"""ldwhy.check and ldwhy.explain."""

import pytest
from python_api.session import Session

FINDING = {"severity": "error", "cause": "c", "confidence": "likely", "message": "m", "object": "o"}
FINDING |= {"symbols": [], "evidence": [], "remedies": []}


@pytest.fixture
def session(shop):
    return Session(shop)


def report_of(*findings, problems=()):
    return {"schema": 1, "targets": [{"path": "p", "verdict": "fails", "findings": findings}], "problems": problems}


def test_check_gives_the_findings_as_values(session):
    session.run(f"""
    import pathlib
    report = ldwhy.check(pathlib.Path("{session.extension}"))
    [error] = report.errors
    assert not report.ok and report.status == 1 and report.targets[0].verdict == "fails"
    assert (error.missing, error.package) == ("libgone.so.1", ldwhy.Package("broken", "1.2"))
    assert error.message in str(report) and "fix: " + error.remedies[0].advice in str(report)
    assert ldwhy.check("{session.extension}", ignore=error.cause).ok
    hash(report)
    """)


def test_a_name_that_starts_with_a_dash_is_no_option(session):
    session.run("""
    report = ldwhy.check("-fine.so")
    assert report.ok and report.targets[0].path == "-fine.so" and str(report) == "no errors found", report
    assert not ldwhy.check("--help").ok
    assert not ldwhy.check("-fine.so", host="--help").ok
    """)


def test_what_was_not_examined_is_no_all_clear(session):
    session.run("""
    report = ldwhy.check("-fine.so", "./absent.so")
    assert not report.ok and not report.errors and "absent.so" in str(report)
    report = ldwhy.check("-fine.so", ignore="no-such-cause")
    assert not report.ok and "no-such-cause" in report.problems[0]
    """)


@pytest.mark.parametrize("ending", ["", "from error", "from None"])
def test_explain_finds_the_error_behind_a_reworded_one(session, ending):
    session.run(f"""
    try:
        try:
            import broken
        except ImportError as error:
            raise RuntimeError("cannot load library") {ending}
    except RuntimeError as error:
        [finding] = ldwhy.explain(error).errors
    assert (finding.missing, finding.confidence) == ("libgone.so.1", "proven"), finding
    """)


def test_explain_takes_any_text(session):
    session.run(r"""
    line = "libgone.so.1: cannot open shared object file: No such file or directory"
    for text in (line, "--help\n" + line, "\0 \ud800 \udcff\n" + line, "x\n" * 200_000 + line):
        assert ldwhy.explain(text).errors[0].missing == "libgone.so.1"
    """)


def test_an_unknown_error_gives_an_empty_report_that_keeps_its_message(session):
    session.run("""
    first, second = ValueError("no luck"), KeyError(1)
    first.__context__, second.__context__ = second, first
    report = ldwhy.explain(first)
    assert not report.findings and not report.problems and not report.ok
    assert str(report) == "ValueError: no luck"
    assert not ldwhy.explain("").problems
    """)


@pytest.mark.parametrize(
    ("script", "problem"), [("exec sleep 60", "no answer within 2 seconds"), ("echo {", "status 0 and no report")]
)
def test_a_program_that_does_not_answer_is_a_problem(session, script, problem):
    session.replace_program(script)
    text = session.run("report = ldwhy.explain(OSError('mine'), timeout=2); print(report.ok, report)")
    assert text.startswith("False OSError: mine")
    assert problem in text


def test_a_missing_program_is_a_problem(session):
    session.program.unlink()
    session.program.touch()
    session.run("assert ldwhy.check('-fine.so').problems")


def test_new_fields_are_ignored_and_the_baseline_is_no_error(session):
    session.answer_with(report_of(FINDING | {"baseline": True, "later": {}}) | {"later": 1}, 0)
    session.run("report = ldwhy.check(); assert report.ok and not report.errors and report.findings[0].baseline")


def test_the_text_is_short_and_safe_for_a_terminal(session):
    findings = [FINDING | {"message": f"\x1b[2J{number // 2}", "chain": [str(number)]} for number in range(14)]
    session.answer_with(report_of(*findings), 1)
    lines = session.run("print(ldwhy.check())").split("\n\n")
    assert lines == [rf"error[c] (likely): \x1b[2J{number}" for number in range(5)] + ["and 2 more\n"]


def test_the_program_is_told_of_the_process_as_it_runs(session):
    session.replace_program('echo "$PYTHONPATH|$LD_LIBRARY_PATH|$*" >&2')
    script = """
    print(ldwhy.check().problems[0])
    sys.path[0] = "/usr"
    sys.path.append("/etc")
    os.environ["LD_LIBRARY_PATH"] = "/too-late"
    print(ldwhy.check().problems[0])
    print(ldwhy.check(python="other").problems[0])
    """
    plain, changed, other = (
        line.split("|") for line in session.run(script, env={"LD_LIBRARY_PATH": "/at-start"}).splitlines()
    )
    assert plain[:2] == [str(session.shop.folder), "/at-start"]
    assert f"--python={session.shop.folder}/venv/bin/python" in plain[2]
    assert changed[:2] == [f"/usr:{session.site}:/etc", "/at-start"]
    assert other[:2] == ["", "/too-late"]
