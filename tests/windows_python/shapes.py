"""Ways in which a package prepares for a module whose DLL lies in another folder.

tests/large holds each against the real import.
"""

import textwrap

from windows_python.layouts import LIBRARY, TAG, install, library, module, put

START = """
import ctypes, glob, os, sys
from pathlib import Path
here = os.path.dirname(os.path.abspath(__file__))
libs = os.path.join(here, "libs")
"""
IMPORT = "\nfrom . import _m\n"

LOADS = {
    "plain": "os.add_dll_directory(libs)",
    "pathlib": "os.add_dll_directory(str(Path(__file__).resolve().parent / 'LIBS'))",
    "parents": "os.add_dll_directory(Path(__file__).parents[1].joinpath(__name__, 'libs'))",
    "f-string": "os.add_dll_directory(f'{here}\\\\libs')",
    "prefix": "os.add_dll_directory(os.path.join(sys.prefix, 'Lib', 'site-packages', r'%s\\libs' % __name__))",
    "alias": "from os import add_dll_directory as add, path as p\nadd(p.join(p.split(__file__)[0], 'libs'))",
    "delvewheel": """
        def _delvewheel_patch_1_11_2():
            import os
            if os.path.isdir(libs_dir := os.path.abspath(os.path.join(here, os.pardir, __name__, 'libs'))):
                os.add_dll_directory(libs_dir)
        _delvewheel_patch_1_11_2()
        del _delvewheel_patch_1_11_2""",
    "load-order": """
        with open(os.path.join(libs, '.load-order')) as file:
            order = file.read().split()
        for name in order:
            ctypes.WinDLL(os.path.join(libs, name))""",
    "glob": "for dll in glob.glob(os.path.join(libs, 'de*.dll')): ctypes.CDLL(dll)",
    "filtered": """
        folders = [f for f in (os.getenv('NOT_SET'), here + '/gone', libs) if f and os.path.exists(f)]
        if sys.platform == 'win32' and sys.version_info >= (3, 8) and hasattr(os, 'add_dll_directory'):
            for folder in folders:
                os.add_dll_directory(folder)""",
    "from-path": """
        os.environ['PATH'] = libs + os.pathsep + os.environ['PATH']
        for folder in os.environ['PATH'].split(';'):
            if os.path.isdir(folder): os.add_dll_directory(folder)""",
    "kernel32": "ctypes.WinDLL('kernel32').LoadLibraryExW(os.path.join(libs, 'dep.dll'), None, 0x1100)",
    "winmode": "os.environ['PATH'] += ';' + libs\nctypes.CDLL('dep.dll', winmode=0)",
    "helper": "from ._paths import Paths\nPaths('libs').add()",
    "with": "with os.add_dll_directory(libs):\n    from . import _m",
    "second-try": "try:\n    from . import _m\nexcept ImportError:\n    os.add_dll_directory(libs)",
    "fallback": "try:\n    import absent_module\nexcept ImportError:\n    os.add_dll_directory(libs)",
    "same-branch": "if len(repr(sys.flags)) > 1:\n    os.add_dll_directory(libs)\n    from . import _m\n#!",
}
FAILS = {
    "nothing": "",
    "path-only": "os.environ['PATH'] = libs + ';' + os.environ['PATH']",
    "too-late": "from . import _m\nos.add_dll_directory(libs)",
    "other-system": "if sys.platform.startswith('linux'): os.add_dll_directory(libs)",
    "never-called": "def prepare(): os.add_dll_directory(libs)",
    "closed": "with os.add_dll_directory(libs): pass",
    "closed-by-hand": "handle = os.add_dll_directory(libs)\nhandle.close()",
    "wrong-folder": "os.add_dll_directory(here)",
    "unset": "if 'NOT_SET' in os.environ: os.add_dll_directory(libs)",
    "returned": "def f():\n    if os.name == 'nt': return\n    os.add_dll_directory(libs)\nf()",
    "handler": "try:\n    import os\nexcept ImportError:\n    os.add_dll_directory(libs)",
    "raised-again": "try:\n    from . import _m\nexcept ImportError:\n    raise\nos.add_dll_directory(libs)",
}
# These do load, for reasons that reading cannot show.
UNKNOWN = {
    "condition": "if len(repr(sys.flags)) > 1: os.add_dll_directory(libs)",
    "may-return": "def f():\n    if len(repr(sys.flags)) < 1: return\n    os.add_dll_directory(libs)\nf()",
    "either": "os.add_dll_directory(here if len(repr(sys.flags)) < 1 else libs)",
    "folder": "os.add_dll_directory(eval('libs'))",
    "library": "ctypes.CDLL(eval('libs') + '/dep.dll')",
}
SHAPES = LOADS | FAILS | UNKNOWN
HELPER = """
import os
class Paths:
    def __init__(self, name): self.folder = os.path.join(os.path.dirname(__file__), name)
    def add(self): os.add_dll_directory(self.folder)
"""


def install_shape(site, shape):
    """Returns the name of the package."""
    name = "p_" + shape.replace("-", "_")
    source = START + textwrap.dedent(SHAPES[shape])
    files = {
        "__init__.py": source if source.endswith("#!") else source + IMPORT,
        "_paths.py": HELPER,
        "_m" + TAG: module("_m", "dep.dll"),
        "libs/dep.dll": library("deeper.dll"),
        "libs/deeper.dll": LIBRARY,
    }
    install(site, name, {f"{name}/{file}": content for file, content in files.items()})
    put(site, {f"{name}/libs/.load-order": "deeper.dll\r\ndep.dll\r\n"})
    return name
