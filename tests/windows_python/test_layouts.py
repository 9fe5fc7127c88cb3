"""Where Python lies on Windows, and the commands that change it."""

import pytest
from windows_python.layouts import (
    LIBRARY,
    TAG,
    causes,
    commands,
    conda_package,
    findings,
    install,
    installation,
    library,
    module,
    put,
    venv,
)

BROKEN = {"a/__init__.py": "from . import _m", f"a/_m{TAG}": module("_m", "absent.dll")}
MISSING = [("error", "not-installed")]


def test_a_venv_runs_the_program_of_its_home(shop):
    installation(shop.folder / "root/Python311")
    site = venv(shop.folder / "root/my env", "C:\\python311")
    install(site, "a", {f"a/_m{TAG}": module("_m", "vcruntime140.dll", "beside.dll")})
    put(shop.folder / "root", {"my env/Scripts/beside.dll": LIBRARY})
    assert [f["missing"] for f in findings(shop.report("check", "--root", "root", "root/my env"))] == ["beside.dll"]
    put(shop.folder / "root", {"Python311/beside.dll": LIBRARY})
    report = shop.report("check", "--root", "root", "--env", "VIRTUAL_ENV=C:\\my env")
    assert (causes(report), report["problems"]) == ([], [])


def test_a_venv_whose_home_is_elsewhere_is_judged_on_trust(shop):
    install(venv(shop.folder / "env", "C:\\Python311"), "a", BROKEN)
    assert [f["missing"] for f in findings(shop.report("check", "env"))] == ["absent.dll"]


@pytest.mark.parametrize(("setting", "is_seen"), [("true", True), ("false", False)])
def test_a_venv_may_see_the_packages_of_its_home(shop, setting, is_seen):
    install(installation(shop.folder / "py"), "a", BROKEN)
    venv(shop.folder / "env", shop.folder / "py", f"include-system-site-packages = {setting}")
    assert causes(shop.report("check", "--python", "env", "a")) == (MISSING if is_seen else [])


def test_the_users_packages_count(shop):
    installation(shop.folder / "py")
    install(shop.folder / "Roaming/Python/Python311/site-packages", "a", BROKEN)
    assert causes(shop.report("check", "--python", "py", env={"APPDATA": str(shop.folder / "Roaming")})) == MISSING


def test_the_embeddable_package_has_its_path_in_a_file(shop):
    installation(shop.folder / "app/py")
    put(shop.folder / "app", {"py/python311._pth": "python311.zip\r\n.\r\n..\\Packages\r\n#import site\r\n"})
    install(shop.folder / "app/packages", "a", BROKEN)
    assert causes(shop.report("check", "--python", "app/py/python.exe", "a")) == MISSING


def test_conda_adds_its_folders_and_names_its_package(shop):
    prefix = shop.folder / "env"
    install(installation(prefix), "a", {f"a/_m{TAG}": module("_m", "msvcp140.dll", "zlib.dll")})
    conda_package(prefix, "python", {})
    conda_package(prefix, "zlib", {"Library/bin/zlib.dll": LIBRARY})
    parts = {f"msvcp140_{n}.dll": library("msvcp140.dll") for n in (1, 2)}
    conda_package(prefix, "vc14_runtime", {"msvcp140.dll": LIBRARY} | parts)
    assert causes(shop.report("check", "env")) == []
    (prefix / "msvcp140.dll").unlink()
    [finding] = {f["remedies"][0]["command"]: f for f in findings(shop.report("check", "env"))}.values()
    assert "msvcp*" not in shop.ldwhy("env").stdout
    assert "redistributable" in " ".join(finding["evidence"])
    assert commands(finding)[0] == f'conda install -y -p {prefix} -c conda-forge --force-reinstall "vc14_runtime=1.0=0"'


@pytest.mark.parametrize("spell", [str.upper, lambda path: path.replace("/", "\\")])
def test_a_record_is_read_as_windows_would(shop, spell):
    install(installation(shop.folder / "py"), "a", BROKEN, spell=spell)
    [finding] = findings(shop.report("check", "py"))
    assert (finding["package"]["name"], finding["missing"]) == ("a", "absent.dll")


@pytest.mark.parametrize(
    ("files", "is_mismatch"),
    [
        ({"_m.cp312-win_amd64.pyd": module("_m", python="python312.dll")}, True),
        ({"_m.cp312-win_amd64.pyd": module("_m", python="python312.dll"), f"_m{TAG}": module("_m")}, False),
        ({"_m.pyd": module("_m", python="python39.dll")}, True),
        ({"_m.pyd": module("_m", python="python39.dll"), "python39.dll": library()}, True),
        ({"_m.pyd": module("_m", python="python3.dll")}, False),
        ({"_m.pyd": module("other")}, True),
    ],
)
def test_a_module_is_held_against_the_interpreter(shop, files, is_mismatch):
    files = {"a/__init__.py": "from . import _m"} | {f"a/{name}": content for name, content in files.items()}
    install(installation(shop.folder / "py"), "a", files)
    assert causes(shop.report("check", "py")) == [("error", "python-mismatch")] * is_mismatch


@pytest.mark.parametrize(
    ("settings", "start"),
    [("", '"C:\\my env\\Scripts\\python.exe" -m pip install '), ("uv = 0.9\r\n", "uv pip install ")],
)
def test_a_command_is_for_that_environment_and_its_shells(shop, settings, start):
    installation(shop.folder / "root/py")
    site = venv(shop.folder / "root/my env", "C:\\py", settings)
    host = "import os\nos.add_dll_directory(os.path.dirname(__file__))"
    install(site, "torch", {"torch/__init__.py": host, "torch/c10.dll": LIBRARY}, version="2.5.1")
    plugin = module("_C", imports={"c10.dll": ["newer"]})
    files = {"torchvision/__init__.py": "import torch\nfrom . import _C", "torchvision/_C.pyd": plugin}
    requires = ["torch==2.6.0", "triton; platform_system == 'Linux'"]
    install(site, "torchvision", files, version="0.21.0", requires=requires)
    for installer in site.glob("*/INSTALLER") if settings else ():
        installer.write_text("uv")
    [finding] = findings(shop.report("check", "--root", "root", "root/my env"))
    assert (finding["cause"], finding["modules"][-1]) == ("version-skew", "torchvision")
    assert commands(finding)[0].startswith(start + '"torch==2.5.1" "torchvision==0.20.1"')


def test_a_module_for_linux_needs_a_twin(shop):
    shop.build("so m.so 'void *PyInit__m(void) { return 0; }'")
    files = {"a/_m.cpython-311-x86_64-linux-gnu.so": (shop.folder / "m.so").read_bytes()}
    site = installation(shop.folder / "py")
    for more, expected in (({}, [("error", "wrong-architecture")]), ({f"a/_m{TAG}": module("_m")}, [])):
        install(site, "a", files | more)
        assert causes(shop.report("check", "py")) == causes(shop.report("check", "--python", "py", "a")) == expected
