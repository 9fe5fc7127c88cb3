"""Names as arguments, the severity of what no import needs, and the folded report."""

import json

import pytest

# lacking FILE LIBRARY...: an extension or library whose libraries are not there.
LACKING = r"""
lacking() { local file=$1 name=${1##*/} library; shift; for library; do so gone/$library "$B"; done
  if [[ $name == lib* ]]; then so $file "$A" gone/*; else extension $file ${name%%.*} "$A" gone/*; fi; rm -r gone; }
extension big-1.0/big/_core$EXT _core ''
"""


NAMES = 'import importlib\ndef name():\n    module = "big._sql"\n    return module\n'


TRIES = f"""{NAMES}def start():
    found = name()
    try:
        importlib.import_module(found)
    except ImportError:
        pass
"""


def big(env, script, source=""):
    env.shop.build(f"{LACKING}\n{script}\nwrite big-1.0/big/__init__.py 'import ctypes\nfrom . import _core\n{source}'")
    env.wheel("big", "1.0")
    env.install("big")


@pytest.mark.parametrize(
    "source",
    [
        "from . import _sql",
        "try:\n    from . import _sql\nexcept ImportError:\n    pass",
        "try:\n    from . import _sql\nexcept ImportError as e:\n    raise RuntimeError from e",
        "try:\n    from . import _sql\nexcept KeyError:\n    pass",
        "def connect():\n    from . import _sql",
        "def connect():\n    from . import _sql\nconnect()",
        "def connect():\n    from . import _sql\ndef start():\n    connect()\nstart()",
        'import importlib\nNAME = "big._sql"\nimportlib.import_module(NAME)',
        'import importlib\nNAME = "big._sql"\ndef connect():\n    importlib.import_module(NAME)',
        NAMES + "importlib.import_module(name())",
        NAMES + 'FOUND = name()\nimportlib.import_module(f"{FOUND}")',
        NAMES + "def start():\n    found = name()\n    if found:\n        importlib.import_module(found)\nstart()",
        NAMES + 'def start():\n    found = name()\n    if found:\n        __import__(f"{found}")\nstart()',
        NAMES + 'def start():\n    importlib.import_module(f"{name()}")\nstart()',
        NAMES + "def start():\n    found = name()\n    if not found:\n        return\n    try:\n"
        '        importlib.import_module(found)\n    except ImportError:\n        print(f"no {found}")\nstart()',
        TRIES + '    raise ImportError("no")\nstart()',
        TRIES.replace("importlib.import_module", "return importlib.import_module") + "assert start()",
        TRIES.replace("pass", "global FAILED; FAILED = True") + "FAILED = False\nstart()\nassert not FAILED",
        TRIES.replace("pass", 'return "failed"') + "assert not start()",
        TRIES.replace("pass", "return []") + "assert start() is None",
        "import contextlib\nwith contextlib.suppress(ImportError):\n    from . import _sql",
    ],
)
def test_a_module_is_an_error_if_the_import_of_its_package_fails(env, source):
    big(env, "lacking big-1.0/big/_sql$EXT libodd.so.1", source)
    fails = env.python("import big").returncode != 0
    assert env.ldwhy().returncode == fails
    assert ["big" in finding["modules"] for finding in env.findings()] == [True] * fails


def test_a_module_that_its_package_leaves_to_the_user_is_an_error(env):
    big(env, "lacking big-1.0/big/media$EXT libodd.so.1", '__all__ = ["media"]')
    assert env.findings()[0]["modules"] == ["big.media"]
    assert "import big.media fails" in env.ldwhy().stdout


def test_a_library_that_the_import_opens_is_an_error(env):
    big(env, "lacking big-1.0/big/libengine.so libodd.so.1", 'ctypes.CDLL(__path__[0] + "/libengine.so")')
    assert env.findings()[0]["modules"] == ["big"]


def test_a_library_that_the_import_opens_with_all_the_others_is_an_error(env):
    source = 'import glob\nfor path in glob.glob(__path__[0] + "/lib/*"):\n    ctypes.CDLL(path, ctypes.RTLD_GLOBAL)'
    big(env, "lacking big-1.0/big/lib/libengine.so libodd.so.1", source)
    assert (env.python("import big").returncode, env.ldwhy().returncode) == (1, 1)


@pytest.mark.parametrize(("source", "options"), [('ctypes.CDLL(__path__[0] + "/libengine.so")', []), ("", ["--all"])])
def test_a_library_whose_fault_is_shown_gets_the_cures_that_need_a_trial(env, source, options):
    script = """so big-1.0/big/far/libpart.so "$B"; so big-1.0/big/libengine.so "$A" -Lbig-1.0/big/far -lpart"""
    big(env, script, source)
    assert "patchelf" in env.ldwhy(*options).stdout


def test_a_folded_part_is_ignored_by_its_true_cause(env):
    script = """so big-1.0/big/libbase.so 'int open_cursor(void) { return 0; }'
    so big-1.0/big/sql/libone.so 'int open_cursor(void); int run(void) { return open_cursor(); }' """
    big(env, script)
    saved = env.shop.folder / "saved.json"
    saved.write_text(env.ldwhy("--format", "json").stdout)
    assert env.ldwhy("--fail-on", "warning").returncode == 1
    assert env.ldwhy("--fail-on", "warning", "--ignore", "underlinked").returncode == 0
    assert env.ldwhy("--fail-on", "warning", "--baseline", saved).returncode == 0


def test_plugins_are_folded_to_a_line_and_keep_their_verdict(env):
    big(env, "lacking big-1.0/big/sql/libone.so libodd.so.1; lacking big-1.0/big/sql/libtwo.so libeven.so.2")
    done = env.ldwhy()
    assert done.returncode == 0
    assert done.stdout.splitlines() == [
        "warning: optional parts that cannot load (--all has the details)",
        "  big  2 files    need libodd.so.1 and libeven.so.2",
        "",
        "1 package with native code will load",
    ]
    assert env.ldwhy("--all").stdout.count("warning[not-installed]") == 2
    assert "note[" in env.ldwhy("--all").stdout
    targets = json.loads(env.ldwhy("--format", "json").stdout)["targets"]
    assert [target["verdict"] for target in targets if "/sql/" in target["path"]] == ["fails", "fails"]
    assert env.ldwhy("--fail-on", "warning").returncode == 1
    assert env.ldwhy(env.site / "big/sql/libone.so").returncode == 1  # A file that is named is judged in full.


CHOOSES = """import importlib
for n in (5, 4):
    try:
        importlib.import_module(f"big._av{n}")
        break
    except ImportError:
        if n == 4: raise"""


def test_one_alternative_is_enough(env):
    big(env, "lacking big-1.0/big/_av5$EXT libodd.so.5; extension big-1.0/big/_av4$EXT _av4 ''", CHOOSES)
    assert (env.python("import big").returncode, env.ldwhy().returncode) == (0, 0)


def test_alternatives_of_which_none_loads_are_one_error(env):
    big(env, "for n in 4 5; do lacking big-1.0/big/_av$n$EXT libodd.so.$n libeven.so.$n; done", CHOOSES)
    assert env.python("import big").returncode == 1
    [finding] = env.findings()
    assert finding["message"] == "big can load none of its 2 builds of _av*, of which one is enough"
    assert [one["message"] for one in env.findings("import", "big")] == [finding["message"]]


def test_modules_that_are_named_one_by_one_are_no_alternatives(env):
    big(env, "lacking big-1.0/big/_md5$EXT libodd.so.5; extension big-1.0/big/_md4$EXT _md4 ''", "from . import _md5")
    assert env.ldwhy().returncode == 1


def test_one_command_installs_all_that_an_import_lacks(env):
    big(env, "lacking big-1.0/big/media$EXT libgeos_c.so.1 libspeechd.so.2")
    if "apt-get" not in env.ldwhy().stdout:
        pytest.skip("it needs Debian without those libraries")
    assert len(env.commands()[0].split()) == 4


def test_a_distribution_or_a_module_may_be_named(env):
    env.shop.build("""extension sci-kit-1.0/sk/_c$EXT _c ''; write sci-kit-1.0/sk/__init__.py 'from . import _c'""")
    env.wheel("sci-kit", "1.0")
    env.install("sci-kit")
    big(env, "lacking big-1.0/big/media$EXT libodd.so.1")
    for name in ("sk", "sci-kit", "Sci_Kit", "sk._c"):
        for verb in ("check", "import", "tree"):
            assert env.ldwhy(verb, name).returncode == 0, (verb, name)
    assert "sk/_c." in env.ldwhy("tree", "sci-kit").stdout
    assert env.ldwhy("big").returncode == 1
    done = env.ldwhy("absent")
    assert done.returncode == 2 and "nor a package or module" in done.stderr


def test_a_name_stands_for_its_requirements_too(env):
    big(env, "lacking big-1.0/big/_sql$EXT libodd.so.1", "from . import _sql")
    env.shop.build("write pure-1.0/pure.py 'import big'")
    env.wheel("pure", "1.0", "big")
    env.install("pure")
    assert env.ldwhy("pure").returncode == 1


@pytest.mark.parametrize(
    ("rule", "status"),
    [
        ("big", 0),
        ("package:BIG", 0),
        ("not-installed:big", 0),
        ("package:absent", 1),
        ("wrong-copy:big", 1),
        ("bgi", 2),
    ],
)
def test_a_whole_package_is_ignored(env, rule, status):
    big(env, "lacking big-1.0/big/media$EXT libodd.so.1")
    assert env.ldwhy("--ignore", rule).returncode == status


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_baseline_lets_only_new_findings_fail(shop, encoding):
    shop.build('so lib/libold.so "$A"')
    (shop.folder / "known.json").write_text(shop.ldwhy("lib", "--format", "json").stdout, encoding=encoding)
    done = shop.ldwhy("./lib", "--baseline", "known.json")
    assert done.returncode == 0 and "1 finding in the baseline" in done.stdout and "error[" not in done.stdout
    shop.build('so lib/libold.so "$A int c(void); int d(void) { return c(); }"')
    assert shop.ldwhy("lib", "--baseline", "known.json").returncode == 1


@pytest.mark.parametrize("text", ["", "[]", '{"targets": [1]}'])
def test_a_baseline_that_is_no_report_is_refused(shop, text):
    (shop.folder / "known.json").write_text(text)
    done = shop.ldwhy("/bin/true", "--baseline", "known.json")
    assert done.returncode == 2 and "not a report" in done.stderr


def test_a_library_that_a_wheel_puts_into_the_prefix_is_a_part_of_it(env):
    data = "big-1.0/big-1.0.data/data/lib"
    big(env, f"lacking {data}/fabric/libefa.so libodd.so.1")
    assert (env.shop.folder / "venv/lib/fabric/libefa.so").exists()
    assert [finding["package"]["name"] for finding in env.findings(severity="warning")] == ["big"]


def test_a_package_may_fetch_a_library_of_the_prefix_itself(env):
    script = 'lacking big-1.0/big/mp$EXT libmp.so.12; so venv/lib/libmp.so.12 "$B"'
    big(env, script, 'import sys\nfor name in ["mp"]: ctypes.CDLL(f"{sys.prefix}/lib/lib{name}.so.12")')
    assert (env.python("import big.mp").returncode, env.ldwhy().returncode) == (0, 0)
