"""A preload supplies symbols only if it happens on Linux. The real import says whether it does."""

import pytest
from conftest import Workshop

PRELOAD = "ctypes.CDLL(os.path.join(HERE, 'libhelper.so'), ctypes.RTLD_GLOBAL)"
CONDITIONS = [
    'sys.platform == "darwin"',
    'sys.platform.startswith("linux")',
    'sys.platform.startswith(("win", "darwin"))',
    'sys.platform[:3] == "win"',
    'sys.platform not in ("win32", "darwin")',
    '"linux" not in sys.platform',
    'platform.system() != "Linux"',
    'platform.system().lower() in {"linux"} and os.name == "posix"',
    'os.name == "nt" and os.path.exists(HERE)',
    'os.name == "nt" or os.path.exists(HERE)',
    'not (platform.machine() == "vax")',
    "sys.version_info < (3, 8)",
    "sys.version_info[:2] >= (3, 8)",
    'os.environ.get("FLOW_PRELOAD", "0") == "1"',
    'os.getenv("FLOW_NO_PRELOAD") is None',
    '"HOME" in os.environ',
    "False",
    "platform.mac_ver()[0]",
    'os.uname()[0] == "Darwin"',
    '__name__ == "__main__"',
]
SOURCES = [
    *(f"if {condition}:\n    {PRELOAD}" for condition in CONDITIONS),
    f'if sys.platform == "darwin": {PRELOAD}',
    f'if sys.platform == "linux":\n    pass\nelse:\n    {PRELOAD}',
    f'if os.name == "nt":\n    pass\nelif sys.platform == "darwin":\n    pass\nelse:\n    {PRELOAD}',
    f'if os.name == "posix":\n    pass\nelif os.path.exists(HERE):\n    {PRELOAD}',
    f'MAC = platform.system() == "Darwin"\nif MAC:\n    try:\n        {PRELOAD}\n    except OSError:\n        pass',
    f'from sys import platform as system\nif system == "darwin":\n    {PRELOAD}',
    f'def load():\n    {PRELOAD}\nif sys.platform == "darwin":\n    load()',
    f'def load():\n    {PRELOAD}\nif sys.platform == "darwin":\n    load()\nelse:\n    load()',
    f'def load():\n    if sys.platform != "darwin":\n        return\n    {PRELOAD}\nload()',
    f'def load():\n    if sys.platform == "darwin":\n        return\n    {PRELOAD}\nload()',
    'mode = ctypes.RTLD_GLOBAL if sys.platform == "darwin" else 0\nctypes.CDLL(HERE + "/libhelper.so", mode)',
    'mode = 0 if sys.platform == "darwin" else ctypes.RTLD_GLOBAL\nctypes.CDLL(HERE + "/libhelper.so", mode)',
    'ctypes.CDLL("libm.so.6", ctypes.RTLD_GLOBAL)\nctypes.CDLL(HERE + "/libhelper.so")',
    f'def is_mac():\n    return sys.platform == "darwin"\nif is_mac():\n    {PRELOAD}',
    f'match sys.platform:\n    case "darwin" | "win32":\n        {PRELOAD}',
    f'match sys.platform:\n    case "darwin":\n        pass\n    case _:\n        {PRELOAD}',
    f'sys.platform == "darwin" and {PRELOAD}',
    f"def never():\n    {PRELOAD}",
    f"def inner():\n    {PRELOAD}\ndef outer():\n    inner()\nouter()",
    f"from . import _c\n{PRELOAD}",
    "sys.setdlopenflags(os.RTLD_NOW | os.RTLD_GLOBAL)",
    'ctypes.CDLL("libm.so.6", ctypes.RTLD_GLOBAL)',
    'if sys.platform == "darwin":\n    from . import preload',
    'if sys.platform != "darwin":\n    from . import preload',
    f"DEBUG = False\nif DEBUG:\n    {PRELOAD}",
    f"from .settings import ON\ndef load():\n    {PRELOAD}\nif ON:\n    load()",
    f"from . import settings\nif settings.ON:\n    {PRELOAD}",
    "from .loader import load\nload()",
    f'if os.path.exists("/no/such/file"):\n    {PRELOAD}',
    f'if os.path.isfile(os.path.join(HERE, "flag")):\n    {PRELOAD}',
    f'if (pathlib.Path(__file__).parent / "libhelper.so").exists():\n    {PRELOAD}',
    'for name in ["libhelper.so"]:\n    path = f"{HERE}/{name}"\n    if not os.path.exists(path):\n        continue\n'
    "    ctypes.CDLL(path, ctypes.RTLD_GLOBAL)",
    f"try:\n    {PRELOAD}\nexcept OSError:\n    pass",
    f"done = False\ndef load():\n    global done\n    if done:\n        return\n    {PRELOAD}\n    done = True\nload()",
]
# None of these preloads happens, and no reading of the source says so.
DOUBTFUL = [
    f"if os.getpid() == 0:\n    {PRELOAD}",
    f"if os.getpid():\n    pass\nelse:\n    {PRELOAD}",
    f"def load():\n    if os.getpid():\n        return\n    {PRELOAD}\nload()",
    f"def load():\n    {PRELOAD}\nif not os.getpid():\n    load()",
    f"try:\n    pass\nexcept OSError:\n    {PRELOAD}",
    f"try:\n    import absent\n    {PRELOAD}\nexcept ImportError:\n    pass",
    f"try:\n    import absent\nexcept ImportError:\n    pass\nelse:\n    {PRELOAD}",
    f"for n in [1]:\n    if n:\n        continue\n    {PRELOAD}",
    f"os.getpid() == 0 and {PRELOAD}",
    'ctypes.CDLL(HERE + "/libhelper.so", 0 if os.getpid() else ctypes.RTLD_GLOBAL)',
    f"from .settings import OFF\nif OFF:\n    {PRELOAD}",
    f"ON = True\nif os.getpid():\n    ON = False\nif ON:\n    {PRELOAD}",
    "if not os.getpid():\n    from . import preload",
    "from .loader import load",
    "from .loader import load\nif not os.getpid():\n    load()",
    f"if not os.getpid():\n    {PRELOAD}\n    from . import _c",
]


@pytest.fixture(scope="module")
def flow(tmp_path_factory):
    shop = Workshop(tmp_path_factory.mktemp("flow"))
    shop.build(f"""venv; so $SITE/flow/libhelper.so "$B"; extension $SITE/flow/_c$EXT _c "$A"
        write $SITE/flow/preload.py "from . import *; {PRELOAD}"
        write $SITE/flow/loader.py "from . import *\ndef load(): {PRELOAD}"
        write $SITE/flow/settings.py "ON = True\nOFF = False" """)
    return shop


def imports(flow, source):
    """The extension, and whether a package with this source can really be imported."""
    [package] = flow.folder.glob("venv/lib/*/site-packages/flow")
    start = "import ctypes, os, pathlib, platform, sys\nHERE = os.path.dirname(__file__)\n"
    (package / "__init__.py").write_text(f"{start}{source}\n")
    real = flow.execute("venv/bin/python", "-B", "-c", "import flow")
    assert real.returncode == 0 or "undefined symbol: b" in real.stderr, real.stderr
    return next(package.glob("_c*")), real.returncode == 0


@pytest.mark.parametrize("source", SOURCES)
def test_the_verdict_is_that_of_the_import(flow, source):
    extension, works = imports(flow, f"{source}\nfrom . import _c")
    assert (flow.check(extension)["verdict"] == "loads") == works


@pytest.mark.parametrize("source", DOUBTFUL)
def test_a_preload_that_merely_may_happen_is_no_pass(flow, source):
    extension, works = imports(flow, f"{source}\nfrom . import _c")
    assert not works
    [problem] = flow.report("check", extension)["problems"]
    assert "it needs libhelper.so loaded first" in problem


@pytest.mark.parametrize(
    "source",
    [
        f"if os.getpid():\n    {PRELOAD}\n    from . import _c",
        f"import importlib\ndef load():\n    {PRELOAD}\n    importlib.import_module('flow._c')\n"
        "if os.getpid():\n    load()",
    ],
)
def test_a_preload_under_the_same_condition_as_the_import_counts(flow, source):
    extension, works = imports(flow, source)
    assert works
    assert flow.check(extension)["verdict"] == "loads"
