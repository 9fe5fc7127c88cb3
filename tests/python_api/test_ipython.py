"""`%load_ext ldwhy`, in a real IPython."""

from pathlib import Path

import IPython
import pytest
from python_api.session import Session

REWORDED = "try: import broken\nexcept ImportError: raise RuntimeError('no backend') from None"


@pytest.fixture
def session(shop):
    session = Session(shop)
    (session.site / "ipython.pth").write_text(str(Path(IPython.__file__).parents[1]))
    return session


def output_of(session, *cells):
    return session.run(f"""
    from IPython.core.interactiveshell import InteractiveShell
    shell = InteractiveShell.instance(colors="nocolor")
    for cell in {cells!r}:
        shell.run_cell(cell)
    """)


@pytest.mark.parametrize("cell", ["import broken", REWORDED, "import ctypes; ctypes.CDLL('libgone.so.1')"])
def test_the_diagnosis_follows_the_traceback_once(session, cell):
    _, traceback = output_of(session, "%load_ext ldwhy", "%reload_ext ldwhy", cell, "pass").split("Traceback", 1)
    _, diagnosis = traceback.split("ldwhy: error[")
    assert "libgone.so.1" in diagnosis


def test_a_script_that_fails_under_run_is_explained(session):
    (session.shop.folder / "train.py").write_text("import broken")
    assert output_of(session, "%load_ext ldwhy", "%run train.py", "pass").count("ldwhy: error[") == 1


def test_other_cells_get_no_word(session):
    cells = ("1 + 1", "1 / 0", "open('absent')", "import absent", "def (")
    assert output_of(session, "%load_ext ldwhy", *cells) == output_of(session, "pass", *cells)


def test_a_cell_that_succeeds_starts_no_program(session):
    session.replace_program("touch started")
    output_of(session, "%load_ext ldwhy", "1 + 1")
    assert not (session.shop.folder / "started").exists()


def test_a_failure_of_ldwhy_is_not_shown(session):
    session.answer_with({"targets": 1}, 1)
    assert output_of(session, "%load_ext ldwhy", "import broken") == output_of(session, "pass", "import broken")


def test_it_can_be_unloaded(session):
    assert "ldwhy:" not in output_of(session, "%load_ext ldwhy", "%unload_ext ldwhy", "import broken")
