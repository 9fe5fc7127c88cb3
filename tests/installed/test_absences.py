"""What should be installed and is not: requirements, recorded files, extensions, and the system's libraries."""

import shutil
import sys

import pytest

NATIVE = """extension {0}/fast/_c$EXT _c ''; write {0}/fast/__init__.py 'from . import _c'"""


def user_of(env, library, *requires):
    env.shop.build(f"""so gone/{library} "$B"
        extension flow-1.0/flow/_c$EXT _c "$A" gone/{library} $(runpath '$ORIGIN/../nvidia/cudnn/lib'); rm -r gone
        write flow-1.0/flow/__init__.py 'from . import _c'""")
    env.wheel("flow", "1.0", *requires)
    env.install("flow")


def test_an_absent_requirement_is_installed_in_the_release_that_has_the_library(env):
    for version in ("8.9.6.50", "9.1.0.70"):
        env.shop.build(f'so nvidia-cudnn-cu11-{version}/nvidia/cudnn/lib/libcudnn.so.{version[0]} "$B"')
        env.wheel("nvidia-cudnn-cu11", version)
    user_of(env, "libcudnn.so.8", "nvidia-cudnn-cu11")
    finding = env.diagnose("flow")
    assert finding["message"] == "flow 1.0 requires nvidia-cudnn-cu11, which is not installed"
    env.follow(finding, "flow")


def test_a_requirement_in_a_release_with_another_soname_is_replaced(env):
    for version in ("8.9.6.50", "9.1.0.70"):
        env.shop.build(f'so nvidia-cudnn-cu11-{version}/nvidia/cudnn/lib/libcudnn.so.{version[0]} "$B"')
        env.wheel("nvidia-cudnn-cu11", version)
    user_of(env, "libcudnn.so.8", "nvidia-cudnn-cu11")
    env.install("nvidia-cudnn-cu11")
    env.follow(env.diagnose("flow"), "flow")


def test_libraries_that_nothing_requires_come_as_wheels_in_one_command(env):
    env.shop.build("""so nvidia-cudnn-cu11-8.9.6.50/nvidia/cudnn/lib/libcudnn.so.8 "$B"
        so nvidia-cublas-cu11-11.11.3.6/nvidia/cublas/lib/libcublas.so.11 "$B"
        extension flow-1.0/flow/_c$EXT _c "$A" nvidia-*/nvidia/*/lib/* \\
          $(runpath '$ORIGIN/../nvidia/cudnn/lib:$ORIGIN/../nvidia/cublas/lib')
        write flow-1.0/flow/__init__.py 'from . import _c'""")
    for release in (("nvidia-cudnn-cu11", "8.9.6.50"), ("nvidia-cublas-cu11", "11.11.3.6"), ("flow", "1.0")):
        env.wheel(*release)
    env.install("flow")
    env.follow(env.diagnose("flow"), "flow")


def test_an_absent_requirement_is_not_blamed_for_any_library(env):
    user_of(env, "libodd.so.1", "nvidia-cudnn-cu11")
    assert env.findings()[0]["message"].endswith("needs libodd.so.1, which is not installed")


def test_an_egg_meets_a_requirement(env):
    env.shop.build(NATIVE.format("fast-1.0") + "; write $SITE/old.egg-info/PKG-INFO 'Version: 1.5'")
    env.wheel("fast", "1.0", "old>=2")
    env.install("fast")
    [warning] = env.findings(severity="warning")
    assert warning["message"] == "fast 1.0 requires old>=2, and old 1.5 is installed"


@pytest.mark.parametrize("lost", ["fast", "fast/_c*"])
def test_files_that_another_uninstall_took_are_put_back(env, lost):
    env.shop.build(NATIVE.format("fast-1.0"))
    env.wheel("fast", "1.0")
    env.install("fast")
    env.shop.build(f"rm -r $SITE/{lost}")
    finding = env.diagnose("fast")
    assert "fast 1.0 is installed, but" in finding["message"]
    env.follow(finding, "fast")


def test_a_lost_module_breaks_only_the_imports_that_need_it(env):
    env.shop.build(NATIVE.format("fast-1.0") + "; mv fast-1.0/fast/{__init__,html}.py; touch fast-1.0/fast/__init__.py")
    env.wheel("fast", "1.0")
    env.install("fast")
    env.shop.build("rm $SITE/fast/_c*")
    assert env.python("import fast").returncode == 0
    assert env.findings()[0]["modules"] == ["fast._c"]


def test_a_lost_library_that_another_package_opens_is_put_back(env):
    env.shop.build("""so sound-1.0/sound/libsound.so "$B"
        write sound-1.0/sound/__init__.py 'import ctypes
try: ctypes.CDLL(__path__[0] + "/lib" + "sound.so")
except OSError: pass'""")
    env.wheel("sound", "1.0")
    env.install("sound")
    env.shop.build("rm $SITE/sound/libsound.so")
    [finding] = env.findings("import", "sound", severity="warning")
    env.follow(finding, "sound")


def test_a_bare_folder_that_imports_is_still_a_fault(env):
    env.shop.build(NATIVE.format("fast-1.0"))
    env.wheel("fast", "1.0")
    env.install("fast")
    env.shop.build("rm -r $SITE/fast/*")
    assert env.python("import fast").returncode == 0
    assert "is installed, but" in env.findings("import", "fast")[0]["message"]
    assert "is installed, but" in env.findings("explain", input=env.python("import fast; fast._c").stderr)[0]["message"]


def test_the_empty_init_of_a_shared_folder_is_no_loss(env):
    env.shop.build('so part-1.0/maker/part/libpart.so "$B"; touch part-1.0/maker/__init__.py')
    env.wheel("part", "1.0")
    env.install("part")
    env.shop.build("sed -i 's|^maker/__init__.py,.*|maker/__init__.py,,0|' $SITE/*/RECORD; rm $SITE/maker/__init__.py")
    assert env.findings() == []


@pytest.mark.parametrize("is_replaced", [False, True])
def test_a_conda_package_whose_files_pip_took_is_broken_unless_pip_replaced_it(shop, is_replaced):
    shop.build(f"""SITE=env/lib/python3.11/site-packages; mkdir -p $SITE
        write env/conda-meta/py-fast-1.0-h0_0.json '{{"depends": [], "files": [
          "lib/python3.11/site-packages/fast/_c.abi3.so", "lib/python3.11/site-packages/fast-1.0.dist-info/METADATA"]}}'
        so env/lib/libb.so "$B"
        {"installed fast 2.0 ''; write $SITE/fast-2.0.dist-info/INSTALLER pip" if is_replaced else ""}""")
    assert shop.ldwhy("env").returncode == (0 if is_replaced else 1)


def test_a_checkout_hides_the_installed_package(env):
    env.shop.build(NATIVE.format("fast-1.0"))
    env.wheel("fast", "1.0")
    env.install("fast")
    env.shop.build("write fast/__init__.py 'from . import _c'; touch setup.py")
    failure = env.python("import fast").stderr
    for findings in (env.findings("import", "fast"), env.findings("fast"), env.findings("explain", input=failure)):
        assert [finding["cause"] for finding in findings] == ["wrong-copy"]
        assert "hides the installed fast 1.0" in findings[0]["message"]
    assert env.ldwhy().returncode == 0  # Python may be run from elsewhere.
    assert "hides the installed" in env.findings(severity="warning")[0]["message"]


def test_an_extension_that_was_never_built(env):
    env.shop.build("write fast/__init__.py 'import fast._c'; touch fast/_c.pyx setup.py")
    [finding] = env.findings("import", "fast")
    assert "fast._c was never built" in finding["message"]
    assert finding["remedies"][0]["command"].endswith(f"install -e {env.shop.folder}")


def test_a_package_of_another_python(env):
    env.shop.build(NATIVE.format("fast-1.0"))
    env.wheel("fast", "1.0")
    env.install("fast")
    shutil.move(env.site, env.site.parent.with_name("python3.2") / "site-packages")
    env.site.mkdir()
    [finding] = env.findings("import", "fast")
    assert "fast 1.0 is installed for Python 3.2" in finding["message"]
    env.shell(finding["remedies"][0]["command"])
    assert env.python("import fast").returncode == 0


@pytest.mark.parametrize(
    ("release", "command"),
    [
        ('ID=debian\nVERSION_ID="12"', "apt-get install libgeos-c1v5"),
        ("ID=fedora", "dnf install 'libgeos_c.so.1()(64bit)'"),
        ("ID=arch", "pacman -F"),
        ('ID="amzn"\nVERSION_ID="2"', "yum install"),
        ("ID=unheard", ""),
    ],
)
def test_the_command_is_for_the_targets_distribution(shop, release, command):
    shop.build(f"""so libgeos_c.so.1 "$B"; so ext.so "$A" libgeos_c.so.1; rm libgeos_c.so.1
        for file in $(ldd /bin/true | grep -o '/[^ ]*'); do install -D $file root$file; done
        write root/etc/os-release '{release}'""")
    first = shop.check("./ext.so", "--root", "root")["findings"][0]["remedies"][0].get("command", "")
    assert first.startswith(command) and bool(first) == bool(command)


@pytest.mark.parametrize(
    ("line", "cause", "words"),
    [
        ("RuntimeError: operator vision::nms does not exist", "version-skew", "compiled part of vision"),
        ("WARNING[XFORMERS]: xFormers can't load C++/CUDA extensions.", "version-skew", "xformers"),
        ("Detected that PyTorch and TorchAudio were compiled with different CUDA versions.", "version-skew", "torchau"),
        ("Cannot find DGL C++ graphbolt library at /far/libgraphbolt_pytorch_2.5.1.so", "version-skew", "torch 2.5.1"),
        ("Unable to load any of {libodd.so.9.1.0, libodd.so.9.1, libodd.so.9, libodd.so}", "not-installed", ".so.9,"),
        ("RuntimeError: Library libodd.so.12 is not found or cannot be loaded", "not-installed", "libodd.so.12"),
        ('Could not load the Qt platform plugin "xcb" in "" even though it was found.', "not-installed", "xcb"),
        ("Cannot mix incompatible Qt library (5.15.2) with this library (5.15.8)", "wrong-copy", "two releases of Qt"),
        ("TypeError: Descriptors cannot be created directly.", "version-skew", "protobuf<3.21"),
        (
            "Detected incompatible Protobuf Gencode/Runtime versions when loading a.proto: gencode 6.31.1 runtime 5.2",
            "version-skew",
            "protobuf>=6.31.1",
        ),
        ("java.lang.UnsatisfiedLinkError: 'int demo.Main.add(int, int)'", "unexplained", "demo.Main.add"),
    ],
)
def test_reworded_messages_are_known(shop, line, cause, words):
    finding = shop.report("explain", line)["targets"][0]["findings"][0]
    assert finding["cause"] == cause and words in finding["message"]


@pytest.mark.parametrize(
    "line",
    [
        "ERROR: operator does not exist: integer = text",
        "AttributeError: module 'os' has no attribute 'x'",
        "OSError: 5",
    ],
)
def test_other_exceptions_are_not_taken_for_them(shop, line):
    assert "holds no error" in shop.ldwhy("explain", line).stderr


def test_the_packages_of_another_python_on_pythonpath(env):
    env.shop.build("""SITE=old/lib/python3.2/site-packages; module=fast/_c${EXT/${PYTHON_VERSION/./}/32}
        extension $SITE/$module _c ''; write $SITE/fast/__init__.py 'from . import _c'
        installed fast 1.0 '' fast/__init__.py $module""")
    path = {"PYTHONPATH": f"{env.shop.folder}/old/lib/python3.2/site-packages"}
    for arguments in ((), ("fast",), ("import", "fast")):
        assert env.commands(*arguments, env=path)[0] == "unset PYTHONPATH"


def test_a_wheel_that_loads_the_systems_runtime_ahead_of_condas(shop):
    shop.build("""SITE=env/lib/python$PYTHON_VERSION/site-packages; mkdir -p env/bin
        ln -s "$PYTHON" env/bin/python3
        so env/lib/libstdc++.so.6 "$B" $(versions 'GLIBCXX_3.4.99 { b; };')
        extension $SITE/sci/_c$EXT _c "$A" env/lib/libstdc++.so.6 $(rpath '$ORIGIN/../../..')
        extension $SITE/wheel/_w$EXT _w '' -lstdc++
        write $SITE/sci/__init__.py 'from . import _c'; write $SITE/wheel/__init__.py 'from . import _w'
        installed wheel 1.0 '' wheel/__init__.py wheel/_w$EXT; write $SITE/wheel-1.0.dist-info/INSTALLER pip
        write env/conda-meta/sci-1.0-h0_0.json "{\\"files\\": [\\"${SITE#env/}/sci/_c$EXT\\"]}" """)
    path = {"PYTHONPATH": str(next(shop.folder.glob("env/lib/*/site-packages")))}
    orders = ("sci, wheel", "wheel, sci")
    assert [shop.execute(sys.executable, "-Bc", f"import {order}", env=path).returncode for order in orders] == [0, 1]
    for report in (shop.report("check", "env"), shop.report("import", "wheel", "sci", "--python", "env", env=path)):
        [finding] = [one for target in report["targets"] for one in target["findings"] if one["severity"] != "note"]
        assert (finding["cause"], finding["fix"][0]) == ("wrong-copy", "import sci before wheel")


def test_an_editable_install_is_examined_where_it_lies(env):
    env.shop.build("""extension work/src/mine/_c$EXT _c 'void *f = PyCapsule_GetPointer;
          const char *text = "module compiled against ABI version";'
        write work/src/mine/__init__.py 'from . import _c'; touch work/src/mine/_c.c work/setup.py
        write $SITE/mine.pth $PWD/work/src; installed mine 0.1 '' mine.pth
        write $SITE/mine-0.1.dist-info/direct_url.json '{"dir_info": {"editable": true}, "url": "file://'$PWD'/work"}'
        write $SITE/numpy/__init__.py ''; installed numpy 2.2.6 '' numpy/__init__.py""")
    for arguments in ((), ("mine",), ("venv",)):
        [finding] = env.findings(*arguments)
        assert finding["message"].startswith("mine 0.1 was built for numpy <2")
        assert finding["fix"][0].endswith(f"--no-build-isolation -e {env.shop.folder}/work")
    env.shop.build("rm work/src/mine/*.so")
    assert "mine._c was never built" in env.findings("mine")[0]["message"]


def test_a_requirement_whose_library_another_package_overwrote_is_reinstalled(env):
    env.shop.build("""so nvidia-cudnn-cu12-9.0/nvidia/cudnn/lib/libcudnn.so.9 "$B"
        so other-1.0/nvidia/cudnn/lib/libcudnn.so.9 'char padding[9999] = {1};'""")
    env.wheel("nvidia-cudnn-cu12", "9.0")
    env.wheel("other", "1.0")
    user_of(env, "libcudnn.so.9", "nvidia-cudnn-cu12")
    env.install("nvidia-cudnn-cu12")
    env.install("other")
    finding = env.diagnose("flow")
    assert finding["cause"] == "overwritten-file"
    env.follow(finding, "flow")


def test_a_conda_requirement_keeps_its_spelling(shop):
    shop.build("""so env/lib/libflow.so "$B"
        write env/conda-meta/flow-1.0-0.json '{"depends": ["_openmp_mutex >=4.5"], "files": ["lib/libflow.so"]}'""")
    assert "'_openmp_mutex>=4.5'" in shop.ldwhy("env").stdout
