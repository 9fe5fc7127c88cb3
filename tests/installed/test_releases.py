"""A plugin and its host that do not go together: which releases are named, and whether the command cures."""

import pytest

# host NAME VERSION FUNCTION, plugin NAME VERSION HOST_FOLDER FUNCTION
SHORTHANDS = r"""
host() { soxx $1-$2/$1/lib/libcore.so "namespace at { int parse($3) { return 0; } }"
  write $1-$2/$1/__init__.py "import ctypes; __version__ = '$2'; ctypes.CDLL(__path__[0] + '/lib/libcore.so')"; }
plugin() { soxx $1-$2/$1/_ops.so "namespace at { int parse($4); } void *f = (void *) at::parse;" $3/*/lib/libcore.so
  write $1-$2/$1/__init__.py "import ctypes, ${3%-*}
ctypes.CDLL(__path__[0] + '/_ops.so')"; }
"""


def two_releases(env, host, old, new):
    env.shop.build(f"{SHORTHANDS} host {host} {old} int; host {host} {new} 'int, bool'")
    env.wheel(host, old)
    env.wheel(host, new)


def plugin_for(env, name, version, host, *requires, is_old=False):
    env.shop.build(f"{SHORTHANDS} plugin {name} {version} {host} '{'int' if is_old else 'int, bool'}'")
    return env.wheel(name, version, *requires)


def test_a_pin_names_the_release_and_its_command_cures(env):
    two_releases(env, "base", "1.0.0", "2.0.0")
    plugin_for(env, "extra", "5.0", "base-2.0.0", "base (==2.0.0)")
    env.install("base==1.0.0 extra")
    finding = env.diagnose("extra")
    assert finding["message"] == "extra 5.0 was built for base 2.0.0, and base 1.0.0 is installed"
    assert (finding["cause"], finding["modules"]) == ("version-skew", ["extra"])
    env.follow(finding, "extra")


def test_a_known_plugin_is_changed_and_its_host_kept(env):
    two_releases(env, "torch", "2.5.1", "2.6.0")
    plugin_for(env, "torchvision", "0.21.0", "torch-2.6.0", "torch==2.6.0")
    plugin_for(env, "torchvision", "0.20.1", "torch-2.5.1", "torch==2.5.1", is_old=True)
    env.install("torch==2.5.1 torchvision==0.21.0")
    finding = env.diagnose("torchvision")
    assert "install torch==2.5.1 torchvision==0.20.1" in finding["fix"][0]
    assert "install torch==2.6.0" in finding["fix"][1]
    env.follow(finding, "torchvision")


def test_changing_the_host_takes_along_the_packages_that_pin_it(env):
    two_releases(env, "base", "1.0.0", "2.0.0")
    plugin_for(env, "extra", "5.0", "base-2.0.0", "base==2.0.0")
    plugin_for(env, "other", "1.0", "base-1.0.0", "base<2", is_old=True)
    plugin_for(env, "other", "2.0", "base-2.0.0", "base>=2")
    env.install("base==1.0.0 extra other==1.0")
    env.follow(env.diagnose("extra"), "extra, other")


def test_two_plugins_of_one_host_are_one_fault_with_one_command(env):
    two_releases(env, "base", "1.0.0", "2.0.0")
    for name in ("one", "two"):
        plugin_for(env, name, "5.0", "base-2.0.0", "base==2.0.0")
    env.install("base==1.0.0 one two")
    [finding] = env.findings()
    assert finding["message"].startswith("one 5.0 and two 5.0 were built for base 2.0.0")
    assert "these imports fail: one and two" in env.ldwhy().stdout


def test_the_command_for_one_plugin_takes_in_the_others_of_its_host(env):
    env.shop.build("""write numpy-2.2.6/numpy/__init__.py 'core = "numpy._core._multiarray_umath"'""")
    env.wheel("numpy", "2.2.6")
    for name in ("vision", "frames"):
        numpy_user(env, "4.8", "numpy.core._multiarray_umath", name)
        numpy_user(env, "4.10", "numpy._core._multiarray_umath", name)
    env.install("numpy vision==4.8 frames==4.8")
    env.follow(env.findings("import", "vision")[0], "vision, frames")


def test_a_pin_of_the_package_that_brings_two_libraries_together(env):
    two_releases(env, "base", "1.0.0", "2.0.0")
    plugin_for(env, "sparse", "5.0", "base-2.0.0", "base")
    env.shop.build("write frame-1.0/frame.py 'import sparse'")
    env.wheel("frame", "1.0", "sparse==5.0", "base==2.0.0")
    env.install("base==1.0.0 sparse frame")
    env.follow(env.diagnose("frame"), "frame")


def test_a_host_that_was_uninstalled(env):
    two_releases(env, "base", "1.0.0", "2.0.0")
    plugin_for(env, "extra", "5.0", "base-1.0.0", "base==1.0.0", is_old=True)
    env.install("extra")
    [finding] = env.findings("explain", input=env.python("import extra").stderr)
    env.follow(finding, "extra")


def test_a_host_that_was_forced_in_is_replaced_and_not_completed(env):
    two_releases(env, "base", "1.0.0", "2.0.0")
    env.shop.build("""so gone/libcudnn.so.8 "$B"; so base-2.0.0/base/lib/libcore.so "$A" gone/*""")
    env.wheel("base", "2.0.0", "nvidia-cudnn-cu11")
    plugin_for(env, "extra", "5.0", "base-1.0.0", "base==1.0.0", is_old=True)
    env.install("base==2.0.0 extra")
    finding = env.diagnose("extra")
    assert "base 2.0.0 requires nvidia-cudnn-cu11" in str(finding["evidence"])
    env.follow(finding, "extra")


def test_a_release_in_the_name_of_a_bundled_library_is_no_build_for_a_host(env):
    env.shop.build("""so tk-1.0/tk/libsql3.40.0.so "$B"; write libsql-3.53/libsql.py ''""")
    env.wheel("tk", "1.0")
    env.wheel("libsql", "3.53")
    env.install("tk libsql")
    assert env.findings() == []


def test_the_flavour_is_kept(env):
    two_releases(env, "torch", "2.5.1+cu124", "2.7.0+cu126")
    plugin_for(env, "torchvision", "0.22.0", "torch-2.7.0+cu126", "torch==2.7.0")
    env.install("torch==2.5.1 torchvision")
    keep, move = env.commands()
    assert "torchvision==0.20.1+cu124 --extra-index-url https://download.pytorch.org/whl/cu124" in keep.replace("'", "")
    assert "torch==2.7.0+cu118 " in move.replace("'", "")  # That release has no build for CUDA 12.4.


@pytest.mark.parametrize(
    ("version", "constant", "release"),
    [
        ("2.1+pt20cpu", "", "2.0"),
        ("2.1+cu12torch2.0cxx11abifalse", "", "2.0"),
        ("2.1", "TORCH_VERSION = '2.0.1+cpu'", "2.0.1"),
    ],
)
def test_a_plugin_without_a_pin_shows_its_host_otherwise(env, version, constant, release):
    two_releases(env, "torch", "2.0.1", "2.5.1")
    env.shop.build(f"""write 'extra-{version}/extra/version.py' "{constant}" """)
    plugin_for(env, "extra", version, "torch-2.0.1", is_old=True)
    env.install("torch==2.5.1 extra")
    finding = env.diagnose("extra")
    assert f"was built for torch {release}, and" in finding["message"]
    if "+" not in version:
        env.follow(finding, "extra")


OLD_NAME, NEW_NAME = "_ZN5torch3jit17parseSchemaOrNameERKSs", "_ZN5torch3jit17parseSchemaOrNameERKSsb"


def test_the_history_of_symbols_names_the_release(env):
    for version, name in (("2.3.1", OLD_NAME), ("2.5.1", NEW_NAME)):
        env.shop.build(f"""so torch-{version}/torch/lib/libtorch_cpu.so 'int {name}(void) {{ return 0; }}'
            write torch-{version}/torch/__init__.py "import ctypes; ctypes.CDLL(__path__[0] + '/lib/libtorch_cpu.so')"
            """)
        env.wheel("torch", version)
    env.shop.build(f"""so text-1.0/text/libtext.so 'int {OLD_NAME}(void); void *f = {OLD_NAME};' torch-2.3.1/*/lib/*.so
        write text-1.0/text/__init__.py "import ctypes, torch; ctypes.CDLL(__path__[0] + '/libtext.so')" """)
    env.wheel("text", "1.0", "torch>=2.3")
    env.install("torch==2.5.1 text")
    finding = env.diagnose("text")
    assert "built for torch 2.3.0 to 2.3.1" in finding["message"]
    env.follow(finding, "text")


def test_one_pasted_symbol_names_the_release(shop):
    report = shop.report("explain", f"OSError: /far/site-packages/text/libtext.so: undefined symbol: {OLD_NAME}")
    finding = report["targets"][0]["findings"][0]
    assert finding["message"] == "libtext.so was built for torch 2.3.1 or older"
    assert finding["remedies"][0]["command"] == "pip install torch==2.3.1"


def per_release_package(env, installed):
    two_releases(env, "base", "1.1.0", "2.0.0")
    env.shop.build("""for v in 1.0.0 1.1.0; do so graphs-1.0/graphs/libfast_base_$v.so "$B"; done
        so graphs-1.0/graphs/libfast_base_0.9.0.so "$A"
        write graphs-1.0/graphs/__init__.py 'import base, ctypes, os
path = f"{__path__[0]}/libfast_base_{base.__version__}.so"
if not os.path.exists(path):
    raise RuntimeError("no luck")
ctypes.CDLL(path)'""")
    env.wheel("graphs", "1.0")
    env.install(f"base=={installed} graphs")


def test_file_names_show_the_releases_that_there_are_builds_for(env):
    per_release_package(env, "2.0.0")
    finding = env.diagnose("graphs")
    assert "base 0.9.0 to 1.1.0" in finding["message"]
    env.follow(finding, "graphs")


def test_the_builds_for_other_releases_are_no_error(env):
    per_release_package(env, "1.1.0")
    assert env.ldwhy().returncode == 0


def test_an_unmet_pin_that_breaks_no_load_is_a_warning_until_the_import_fails(env):
    env.shop.build("""write arrays-3.0/arrays/__init__.py 'v = 3'; write arrays-1.0/arrays/__init__.py 'v = 1'
        so jit-1.0/jit/libjit.so "$B"
        write jit-1.0/jit/__init__.py 'import arrays
if arrays.v > 1: raise ImportError("too new")'""")
    for release in (("arrays", "1.0"), ("arrays", "3.0"), ("jit", "1.0", "arrays<2", "absent; extra == 'x'")):
        env.wheel(*release)
    env.install("arrays==3.0 jit")
    assert env.findings() == []
    [warning] = env.findings(severity="warning")
    assert warning["message"] == "jit 1.0 requires arrays<2, and arrays 3.0 is installed"
    env.follow(env.findings("import", "jit")[0], "jit")


def numpy_user(env, version, core, name="vision"):
    env.shop.build(f"""extension {name}-{version}/{name}/_c$EXT _c 'void *f = PyCapsule_GetPointer;
          const char *core = "{core}", *text = "module compiled against ABI version 0x%x";'
        write {name}-{version}/{name}/__init__.py 'import numpy
from . import _c
if "{core}" != numpy.core: raise ImportError("numpy.core.multiarray failed to import")'""")
    env.wheel(name, version, "numpy")


def test_an_extension_for_numpy_1_is_named_and_upgraded(env):
    env.shop.build("""write numpy-2.2.6/numpy/__init__.py 'core = "numpy._core._multiarray_umath"'""")
    env.wheel("numpy", "2.2.6")
    numpy_user(env, "4.8", "numpy.core._multiarray_umath")
    numpy_user(env, "4.10", "numpy._core._multiarray_umath")
    env.install("numpy vision==4.8")
    finding = env.diagnose("vision")
    assert finding["message"] == "vision 4.8 was built for numpy <2, and numpy 2.2.6 is installed"
    env.follow(finding, "vision")


@pytest.mark.parametrize(("core", "status"), [("numpy.core", 1), ("numpy._core", 0)])
def test_a_cython_module_that_never_calls_import_array_shows_its_numpy(env, core, status):
    env.shop.build(f"""write numpy-2.2.6/numpy/__init__.py ''; write dates-1.0/dates/__init__.py 'from . import _c'
        extension dates-1.0/dates/_c$EXT _c 'void *f = PyImport_AddModule;
          const char *text = "{core}.umath failed to import";'""")
    env.wheel("numpy", "2.2.6")
    env.wheel("dates", "1.0", "numpy")
    env.install("numpy dates")
    done = env.ldwhy()
    assert done.returncode == status
    assert ("dates 1.0 was built for numpy <2" in done.stdout) == bool(status)


def test_a_new_wheel_for_numpy_1_is_an_error_under_numpy_2(env):
    env.shop.build("write numpy-2.2.6/numpy/__init__.py ''")
    env.wheel("numpy", "2.2.6")
    env.install("numpy")
    numpy_user(env, "4.8", "numpy.core._multiarray_umath")
    [finding] = env.findings(*(env.shop.folder / "wheels").glob("vision*"), "--python", "venv")
    assert "vision 4.8 was built for numpy <2" in finding["message"]


@pytest.mark.parametrize(("name", "pin", "status"), [("fast", "<2", 1), ("fast", "<2.1", 0), ("numba", "<2.1", 1)])
def test_which_unmet_bounds_on_numpy_are_errors(env, name, pin, status):
    env.shop.build(f"""write numpy-2.2.6/numpy/__init__.py ''; so {name}-1.0/{name}/libfast.so "$B" """)
    env.wheel("numpy", "2.2.6")
    env.wheel(name, "1.0", "numpy" + pin)
    env.install(f"numpy {name}")
    assert env.ldwhy().returncode == status


def test_old_generated_code_names_its_package(env):
    env.shop.build("""write protobuf-4.25.3/google/protobuf/descriptor.py 'def make():
    raise TypeError("Descriptors cannot be created directly.")'
        write board-2.4/board/__init__.py 'from . import event_pb2'
        write board-2.4/board/event_pb2.py 'from google.protobuf import descriptor; descriptor.make()'""")
    env.wheel("protobuf", "4.25.3")
    env.wheel("board", "2.4")
    env.install("protobuf board")
    [finding] = env.findings("import", "board")
    assert finding["message"] == "board 2.4 was built for protobuf <3.21, and protobuf 4.25.3 is installed"
    assert "'protobuf<3.21'" in finding["fix"][1]


def test_a_new_wheel_says_what_it_would_break(env):
    two_releases(env, "base", "1.0.0", "2.0.0")
    plugin_for(env, "extra", "5.0", "base-1.0.0", is_old=True)
    env.install("base==1.0.0 extra")
    old, new = sorted((env.shop.folder / "wheels").glob("base-*"))
    assert env.findings(old, "--python", "venv") == []
    [finding] = env.findings(new, "--python", "venv")
    assert finding["message"].startswith("after installing base 2.0.0: _ops.so was built against another release")
    assert env.python("import extra").returncode == 0


def test_a_new_wheel_says_whose_pin_its_requirements_would_break(env):
    two_releases(env, "base", "1.0.0", "2.0.0")
    plugin_for(env, "extra", "5.0", "base-1.0.0", "base==1.0.0", is_old=True)
    env.install("base==1.0.0 extra")
    env.shop.build('so more-1.0/more/libmore.so "$B"')
    [warning] = env.findings(env.wheel("more", "1.0", "base>=2"), "--python", "venv", severity="warning")
    assert "replaces base 1.0.0, of which extra 5.0 requires base==1.0.0" in warning["message"]


@pytest.mark.parametrize("tool", ["micromamba", "conda"])
def test_a_conda_package_gets_the_command_of_the_tool_that_made_its_prefix(shop, tool):
    shop.build(f"""soxx new/libtorch_cpu.so 'namespace at {{ int parse(int) {{ return 0; }} }}'
        soxx env/lib/libtorch_cpu.so 'namespace at {{ int parse(int, bool) {{ return 0; }} }}'
        soxx env/lib/libgraph.so 'namespace at {{ int parse(int); }} int f() {{ return at::parse(1); }}' \\
          new/libtorch_cpu.so $(rpath $HERE)
        write env/conda-meta/history '# cmd: /opt/bin/{tool} create -p env'
        write env/conda-meta/libtorch-2.4.1-cpu_generic_h1234567_0.json '{{"files": ["lib/libtorch_cpu.so"],
          "channel": "https://example.org/t/SECRET/conda-forge/linux-64", "depends": []}}'
        write env/conda-meta/graph-1.0-h0_0.json '{{"files": ["lib/libgraph.so"],
          "depends": ["libtorch >=2.3.1,<2.4.0a0", "__glibc >=2.17"]}}'""")
    [finding] = [one for target in shop.report("check", "env")["targets"] for one in target["findings"]]
    assert ("--no-allow-uninstall" in finding["fix"][0]) == (tool == "micromamba")
    assert finding["remedies"][0]["command"].replace(" --no-allow-uninstall", "") == (
        f"{tool} install -y -p {shop.folder}/env -c conda-forge 'libtorch >=2.3.1,<2.4.0a0 cpu_generic*'"
    )


def test_uv_is_told_the_interpreter(env):
    two_releases(env, "base", "1.0.0", "2.0.0")
    plugin_for(env, "extra", "5.0", "base-2.0.0", "base==2.0.0")
    env.install("base==1.0.0 extra")
    (env.site / "base-1.0.0.dist-info" / "INSTALLER").write_text("uv")
    assert env.commands()[0].startswith(f"uv pip install base==2.0.0 --python {env.shop.folder}/venv/bin/python")
