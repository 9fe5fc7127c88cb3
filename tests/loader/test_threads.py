"""The report is the same for any number of threads. `make test-sanitized` runs these under ThreadSanitizer."""

import sysconfig
from pathlib import Path

import pytest

LIBRARIES = Path("/usr/lib", sysconfig.get_config_var("MULTIARCH") or "")


def assert_same_for_any_thread_count(shop, *arguments):
    first, *others = (shop.ldwhy("check", "--threads", n, *arguments, timeout=900) for n in ("1", "2", "7"))
    assert first.returncode in (0, 1), first.stderr
    for other in others:
        assert (other.returncode, other.stderr) == (first.returncode, first.stderr)
        assert other.stdout == first.stdout
    return first.stdout


def test_scan_of_the_system(shop):
    assert assert_same_for_any_thread_count(shop, "--format", "json", LIBRARIES).count('"verdict"') > 100


@pytest.mark.parametrize("form", ["text", "json"])
def test_files_that_share_libraries_in_different_scopes(shop, form):
    """What one target has learnt of a shared library's imports must not leak into another's verdict."""
    shop.build("""
        so libb.so "$B"; so liba.so "$A" -Wl,-z,now; so old/libb.so "$EMPTY"
        exe with "$MAIN" -L. -la -lb $(runpath $HERE); exe without "$MAIN" -L. -la $(runpath $HERE)
        exe stale "$MAIN" -L. -la -lb $(runpath $HERE/old:$HERE)
        for i in $(seq 40); do for name in with without stale; do cp $name $i-$name; done; done""")
    assert_same_for_any_thread_count(shop, "--format", form, ".")
    verdicts = {
        (t["path"].split("-")[-1], t["verdict"]) for t in shop.report("check", ".")["targets"] if "-" in t["path"]
    }
    assert verdicts == {("with", "loads"), ("without", "fails"), ("stale", "fails")}


def test_one_file_with_many_relocations(shop):
    """So many that its libraries are shared out among the threads."""
    shop.build("""
        so libb.so "$(seq -f 'int d%g;' 2 12000)"
        so liba.so "$(seq 12000 | sed 's/.*/extern int d&; void *p& = \\&d&;/')" -L. -lb -lm $(runpath $HERE)""")
    assert '"d1"' in assert_same_for_any_thread_count(shop, "--format", "json", "liba.so")
