"""An extension needs a library that an imported package loads. The real import says whether that is found."""

import sysconfig

import pytest

EXT = sysconfig.get_config_var("EXT_SUFFIX")
SITE = f"venv/lib/python{sysconfig.get_python_version()}/site-packages"
PACKAGES = """
"$PYTHON" -m venv --without-pip --system-site-packages venv
USER_SITE=lib/python$PYTHON_VERSION/site-packages
so libb.so "$B"
base() { mkdir -p $1; cp libb.so $1
  write $1/__init__.py 'import ctypes, os; ctypes.CDLL(os.path.join(os.path.dirname(__file__), "libb.so"))'; }
hollow() { write $1/__init__.py ""; }
hook() { write $SITE/$1.py "import importlib.util, os, sys
class Finder:
    def __init__(self, places): self.places = places
    def find_spec(self, name, path=None, target=None):
        place = self.places.get(name)
        if place: place = place + '/__init__.py' if os.path.isdir(place) else place
        return place and importlib.util.spec_from_file_location(name, place)
$2"; write $SITE/$1.pth "import $1"; }
write $SITE/ext/__init__.py 'import base
from . import m'
extension $SITE/ext/m$EXT m "$A" libb.so
"""
SETUPTOOLS = """hook __editable___base_finder "MAPPING: dict[str, str] = {'base': '$PWD/src'}
sys.meta_path.append(Finder(MAPPING))"
"""
SCIKIT_BUILD = """hook _base_editable "def install(sources, built): sys.meta_path.insert(0, Finder(sources))
install({'base': '$PWD/src/base/__init__.py'}, {})"
"""
MESON = """hook _base_editable_loader "def MesonpyMetaFinder(*_): return Finder({'base': '$PWD/src/base'})
sys.meta_path.insert(0, MesonpyMetaFinder('base', {'base'}, '$PWD/build', ['ninja'], False))"
write build/meson-info/intro-install_plan.json \
  '{"python": {"'$PWD'/src/base/__init__.py": {"destination": "{py_platlib}/base/__init__.py"}}}'
"""


@pytest.mark.parametrize(
    ("layout", "variables", "loads"),
    [
        ("base src/base", {}, False),
        ("base src/base; write $SITE/a.pth '# a comment\n../../../../src'", {}, True),
        ("base src/base; write $SITE/a.pth \"import site; site.addsitedir('$PWD/src')\"", {}, True),
        ("base src/base; hollow $SITE/base; write $SITE/a.pth $PWD/src", {}, False),
        ("base b/base; hollow a/base; write $SITE/b.pth $PWD/b; write $SITE/a.pth $PWD/a", {}, False),
        ("base src/base", {"PYTHONPATH": "absent:src"}, True),
        ("base $SITE/base; hollow src/base", {"PYTHONPATH": "src"}, False),
        ("base $SITE/base; mkdir -p src/base", {"PYTHONPATH": "src"}, True),
        ("base $HOME/.local/$USER_SITE/base", {}, True),
        ("base $HOME/.local/$USER_SITE/base", {"PYTHONNOUSERSITE": "1"}, False),
        ("base $HOME/.local/$USER_SITE/base; sed -i s/true/false/ venv/pyvenv.cfg", {}, False),
        ("base $SITE/base; hollow $HOME/.local/$USER_SITE/base", {}, True),
        ("base mine/$USER_SITE/base", {"PYTHONUSERBASE": "mine"}, True),
        ("base src\n" + SETUPTOOLS, {}, True),
        ("base src; hollow $SITE/base\n" + SETUPTOOLS, {}, False),
        ("base src/base; hollow $SITE/base\n" + SCIKIT_BUILD, {}, True),
        ("base src/base\n" + MESON, {}, True),
    ],
)
def test_packages_are_found_in_the_order_of_sys_path(shop, layout, variables, loads):
    shop.build(PACKAGES + layout)
    assert (shop.execute("venv/bin/python", "-c", "import ext", env=variables).returncode == 0) == loads
    assert (shop.check(f"{SITE}/ext/m{EXT}", env=variables)["verdict"] == "loads") == loads


def test_a_module_is_named_where_python_finds_it(shop):
    shop.build(PACKAGES + "base src/base; base $SITE/base; write src/base-2.0.dist-info/RECORD base/libb.so,,")
    report = shop.ldwhy("doctor", "base", "--python", "venv", env={"PYTHONPATH": "src"}).stdout
    assert "src/base/libb.so" in report
    assert "site-packages/base" not in report
    assert "2.0" in report.split("Packages with native code")[1]


@pytest.mark.parametrize(("name", "loads"), [("demo", True), ("other", False)])
def test_a_compiled_init_is_named_for_its_package(shop, name, loads):
    shop.build(f'venv; extension demo/__init__$EXT {name} ""')
    assert (shop.execute("venv/bin/python", "-c", "import demo").returncode == 0) == loads
    target = shop.check(f"demo/__init__{EXT}", "--python", "venv")
    assert (target["verdict"] == "loads") == loads
    assert loads or "PyInit_demo" in target["findings"][0]["message"]
