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
]


@pytest.fixture(scope="module")
def flow(tmp_path_factory):
    shop = Workshop(tmp_path_factory.mktemp("flow"))
    shop.build(f"""venv; so $SITE/flow/libhelper.so "$B"; extension $SITE/flow/_c$EXT _c "$A"
        write $SITE/flow/preload.py "from . import *; {PRELOAD}" """)
    return shop


@pytest.mark.parametrize("source", SOURCES)
def test_the_verdict_is_that_of_the_import(flow, source):
    [package] = flow.folder.glob("venv/lib/*/site-packages/flow")
    start = "import ctypes, os, platform, sys\nHERE = os.path.dirname(__file__)\n"
    (package / "__init__.py").write_text(f"{start}{source}\nfrom . import _c\n")
    real = flow.execute("venv/bin/python", "-B", "-c", "import flow")
    assert real.returncode == 0 or "undefined symbol: b" in real.stderr, real.stderr
    assert (flow.check(next(package.glob("_c*")))["verdict"] == "loads") == (real.returncode == 0)
