"""Which interpreter a file is judged in: through shims, without the GIL, and on PyPy."""

import sys
import sysconfig

import pytest

TRIPLET = sysconfig.get_config_var("MULTIARCH")
# installation PREFIX NAME SUFFIXES [SOURCE]: enough of a Python for ldwhy, which never runs it.
TOOLS = """
installation() { mkdir -p $1/lib/$2/site-packages
  exe $1/bin/$2 "const char *suffixes = \\"${3// /\\\\0}\\";
    void Py_IsInitialized(void) {} ${4:-} int main(void) {}" -rdynamic
  ln -s $2 $1/bin/python3; }
module() { shared $1 "${3:-} void *PyInit_$2(void) { return 0; }"; }
script() { write $1 "#!/bin/sh
$2"; chmod +x $1; }
"""
MANAGERS = """
for version in 3.9.1 3.12.2 3.12.10 3.12.11rc1 3.13.0; do
  for top in pyenv/versions asdf/installs/python mise/installs/python; do
    installation $top/$version python$(cut -d. -f1,2 <<<$version) ""
  done
done
installation system python3.8 ""
for name in python3 python3.9 python3.12; do
  script pyenv/shims/$name "export PYENV_ROOT=\\"$PWD/pyenv\\"
exec \\"$PWD/pyenv/libexec/pyenv\\" exec $name"
done
script asdf/shims/python3 '# asdf-plugin: python 3.9.1
exec asdf exec "python3" "$@"'
exe tools/mise 'int main(void) {}'; mkdir mise/shims; ln -s ../../tools/mise mise/shims/python3
exe rye/shims/python3 'int main(void) {}'
script wrapper/shims/python3 "exec $PWD/pyenv/versions/3.9.1/bin/python3 \\"\\$@\\""
script opaque/shims/python3 'exec $(choose-python) "$@"'
module m.abi3.so m
"""


def errors(target):
    return [finding["cause"] for finding in target["findings"] if finding["severity"] == "error"]


def notes(target):
    return " ".join(finding["message"] for finding in target["findings"] if finding["severity"] == "note")


def with_shims(shop, manager, settings):
    shop.build(TOOLS + MANAGERS + settings)
    return {"PATH": f"{shop.folder}/{manager}/shims:{shop.folder}/system/bin"}


@pytest.mark.parametrize(
    ("manager", "settings", "variables", "chosen"),
    [
        ("pyenv", "", {}, "system/bin"),
        ("pyenv", "write pyenv/version 3.9.1", {}, "3.9.1/bin"),
        ("pyenv", "write pyenv/version 3.9.1; write ../.python-version '# why\n3.12'", {}, "3.12.10/bin"),
        ("pyenv", "write .python-version 3.9.1", {"PYENV_VERSION": "3.13:3.9.1"}, "3.13.0/bin"),
        ("pyenv", "write pyenv/version 3.9.1; write .python-version system", {}, "system/bin"),
        ("asdf", "write .tool-versions 'ruby 3'; write ../.tool-versions 'python 3.12.2'", {}, "3.12.2/bin"),
        ("asdf", "write $HOME/.tool-versions 'python 3.12.2'", {"ASDF_PYTHON_VERSION": "3.9.1"}, "3.9.1/bin"),
        ("mise", "write mise.toml '[tools]\npython = \"3.12\"'", {}, "3.12.10/bin"),
        ("mise", "write $HOME/.config/mise/config.toml '[tools]\npython = { version = \"3.9\" }'", {}, "3.9.1/bin"),
        ("mise", "", {}, "system/bin"),
        ("wrapper", "", {}, "3.9.1/bin"),
    ],
)
def test_a_shim_stands_for_the_interpreter_that_it_would_run(shop, manager, settings, variables, chosen):
    env = with_shims(shop, manager, settings) | variables
    for options in [], ["--python", "python3"]:
        assert chosen in notes(shop.check("m.abi3.so", *options, env=env))
    assert chosen in shop.check("m.abi3.so", "--host", "python3", env=env)["loaded"][0]["path"]
    assert chosen in shop.ldwhy("doctor", env=env).stdout


@pytest.mark.parametrize(
    ("manager", "settings"),
    [
        ("pyenv", "write .python-version 3.7"),
        ("asdf", ""),
        ("mise", "write .python-version 3.9"),
        ("rye", ""),
        ("opaque", ""),
    ],
)
def test_a_later_python_never_stands_in_for_a_shim_that_cannot_be_read(shop, manager, settings):
    env = with_shims(shop, manager, settings + '\nso libb.so "$B"')
    done = shop.ldwhy("m.abi3.so", env=env)
    assert done.returncode == 2
    assert "cannot tell which Python" in done.stderr
    assert "cannot tell which Python" in shop.ldwhy("doctor", env=env).stdout
    assert shop.ldwhy("libb.so", env=env).returncode == 0


def test_the_shim_of_a_version_that_is_not_selected_runs_nothing(shop):
    env = with_shims(shop, "pyenv", f"write .python-version 3.13; module m.cpython-39-{TRIPLET}.so m")
    assert "3.9.1" not in notes(shop.check(f"m.cpython-39-{TRIPLET}.so", env=env))
    assert "3.9.1" in notes(shop.check(f"m.cpython-39-{TRIPLET}.so", env=env | {"PYENV_VERSION": "3.13:3.9"}))


def test_an_activated_environment_judges_a_module_for_another_python(shop):
    shop.build(TOOLS + f"venv; module m.cpython-34-{TRIPLET}.so m")
    assert shop.execute("venv/bin/python", "-c", "import m").returncode == 1
    target = shop.check(f"m.cpython-34-{TRIPLET}.so", env={"VIRTUAL_ENV": str(shop.folder / "venv")})
    assert errors(target) == ["python-mismatch"]


NO_GIL = "void _Py_DecRefShared(void) {} void _Py_Dealloc(void) {}"
USES = "void {0}(void); void f(void) {{ {0}(); }}"
# The suffixes are those of conda-forge's builds, whose free-threaded python3 is a link to python3.14.
PYTHONS = f"""
installation 3.14 python3.14 ".cpython-314-{TRIPLET}.so"
installation 3.15 python3.15 ".cpython-315-{TRIPLET}.so .abi3-{TRIPLET}.so .abi3t-{TRIPLET}.so"
installation 3.14t python3.14 ".cpython-314t-{TRIPLET}.so" "{NO_GIL}"
installation 3.15t python3.15t ".cpython-315t-{TRIPLET}.so .abi3t-{TRIPLET}.so" "{NO_GIL}"
"""


@pytest.mark.parametrize(
    ("tag", "takers"),
    [
        ("abi3", ["3.14", "3.15"]),
        (f"abi3-{TRIPLET}", ["3.15"]),
        ("abi3t", ["3.15", "3.15t"]),
        (f"abi3t-{TRIPLET}", ["3.15", "3.15t"]),
        (f"cpython-314-{TRIPLET}", ["3.14"]),
        (f"cpython-314t-{TRIPLET}", ["3.14t"]),
    ],
)
def test_each_python_takes_its_own_suffixes(shop, tag, takers):
    shop.build(TOOLS + PYTHONS + f"module m.{tag}.so m")
    for python in "3.14", "3.15", "3.14t", "3.15t":
        assert errors(shop.check(f"m.{tag}.so", "--python", python)) == (
            [] if python in takers else ["python-mismatch"]
        )


@pytest.mark.parametrize(
    ("name", "build", "loads"),
    [
        ("m.so", f"module m.so m '{USES.format('_Py_Dealloc')}'", False),
        ("m.abi3.so", f"module m.abi3.so m '{USES.format('_Py_DecRefShared')}'", True),
        ("m.abi3.so", f"module m.abi3.so m; module m.cpython-314t-{TRIPLET}.so m", True),
    ],
)
def test_without_the_gil_the_code_counts_for_more_than_the_name(shop, name, build, loads):
    shop.build(TOOLS + PYTHONS + build)
    assert (shop.check(name, "--python", "3.14t")["verdict"] == "loads") == loads


PYPY = f"""
so pypy/bin/libpypy3.9-c.so 'const char *suffixes = ".pypy39-pp73-other-linux-gnu.so\\0.pypy39-pp73-{TRIPLET}.so";
  void PyPy_IsInitialized(void) {{}} void pypy_carefully_make_gil(void) {{}}'
exe pypy/bin/pypy3.9 'int main(void) {{}}' pypy/bin/libpypy3.9-c.so $(runpath $HERE); ln -s pypy3.9 pypy/bin/pypy3
for folder in pypy/lib/pypy3.9 pypy/lib/pypy3.9/site-packages/demo .; do
  shared $folder/_c.pypy39-pp73-{TRIPLET}.so '{USES.format("pypy_carefully_make_gil")}
    void _cffi_pypyinit__c(void) {{}}'
done
"""


def test_pypy_opens_its_own_modules_and_no_others(shop):
    shop.build(TOOLS + PYPY + f"module m.abi3.so m; module n.cpython-39-{TRIPLET}.so n")
    own = f"_c.pypy39-pp73-{TRIPLET}.so"
    assert shop.ldwhy("pypy").returncode == 0
    assert "pypy/bin/pypy3.9" in notes(shop.check(f"pypy/lib/pypy3.9/site-packages/demo/{own}"))
    assert "taken on trust" in notes(shop.check(own))
    assert errors(shop.check(own, "--python", sys.executable)) == ["python-mismatch"]
    for other in "m.abi3.so", f"n.cpython-39-{TRIPLET}.so":
        assert errors(shop.check(other, "--python", "pypy")) == ["python-mismatch"]
    assert "pypy3.9/site-packages" in shop.ldwhy("doctor", "--python", "pypy").stdout
