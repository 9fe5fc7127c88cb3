"""A tree of Windows as --root, and what wine does otherwise than Windows."""

import os
import shutil

import pytest
from cases import wine
from windows_loader.pe_writer import write

VC90 = """<assembly><dependency><dependentAssembly><assemblyIdentity type='win32' name='Microsoft.VC90.CRT'
  version='9.0.21022.8' publicKeyToken='1fc8b3b9a1e18e3b'/></dependentAssembly></dependency></assembly>"""


def raised(target):
    return [finding for finding in target["findings"] if finding["severity"] != "note"]


def causes(target):
    return [(finding["severity"], finding["cause"]) for finding in raised(target)]


@pytest.fixture
def root(shop):
    top = shop.folder / "root"
    write(top / "WINDOWS/system32/KERNEL32.DLL", exports=["Sleep", "HeapAlloc=ntdll.Rtl"], version=(10, 0, 17763, 1))
    return top


def check(shop, name, *more):
    return shop.check(f"root/{name}", "--root", "root", *more)


def test_the_real_files_say_what_windows_has(shop, root):
    write(root / "app/good.dll", imports={"kernel32.dll": ["Sleep", "HeapAlloc"]})
    write(root / "app/newer.dll", imports={"kernel32.dll": ["GetTempPath2W"]})
    write(root / "app/media.dll", imports={"MFPlat.DLL": ["MFStartup"]})
    assert check(shop, "app/good.dll")["verdict"] == "loads"
    [finding] = raised(check(shop, "app/newer.dll"))
    assert finding["cause"] == "runtime-too-old" and "later release" in finding["fix"][0]
    [finding] = raised(check(shop, "app/media.dll"))
    assert finding["cause"] == "not-installed" and "Media" in finding["fix"][0]


def test_a_known_dll_is_never_searched_for(shop, root):
    write(root / "app/kernel32.dll", exports=["other"])
    write(root / "app/app.exe", program=True, imports={"kernel32.dll": ["Sleep"]})
    assert [file["path"] for file in check(shop, "app/app.exe")["loaded"]][1] == "root/WINDOWS/system32/KERNEL32.DLL"


def test_system32_comes_before_path(shop, root):
    write(root / "WINDOWS/system32/onnxruntime.dll", exports=["old"])
    write(root / "Tools/Ort/onnxruntime.dll", exports=["new"])
    write(root / "app/app.exe", program=True, imports={"onnxruntime.dll": ["new"]})
    [finding] = raised(check(shop, "app/app.exe", "--env", r'PATH=C:\none;"c:\tools\ort"'))
    assert finding["cause"] == "wrong-copy"
    shop.build(finding["remedies"][0]["command"])
    assert check(shop, "app/app.exe")["verdict"] == "loads"


def test_a_32_bit_process_has_its_own_system_folder(shop, root):
    write(root / "app/app.exe", program=True, machine="i386", imports={"kernel32.dll": ["Sleep"]})
    assert causes(check(shop, "app/app.exe")) == [("error", "wrong-architecture")]
    write(root / "WINDOWS/SysWOW64/kernel32.dll", machine="i386", exports=["Sleep"])
    assert check(shop, "app/app.exe")["verdict"] == "loads"


def test_an_assembly_is_taken_from_winsxs_and_never_loose(shop, root):
    write(root / "app/ext.pyd", imports={"MSVCR90.dll": ["free"]}, manifest=VC90)
    write(root / "app/msvcr90.dll", exports=["free"])
    [finding] = raised(check(shop, "app/ext.pyd"))
    assert "14001" in finding["loader_error"] and "2008" in finding["fix"][0]
    store = "WINDOWS/WinSxS/amd64_microsoft.vc90.crt_1fc8b3b9a1e18e3b_9.0.30729.9635_none_08e2c157a83ed5da"
    write(root / store / "msvcr90.dll", exports=["free"])
    assert check(shop, "app/ext.pyd")["loaded"][-1]["path"] == f"root/{store}/msvcr90.dll"


def test_api_sets_come_from_the_schema(shop, root):
    wine.start()
    for name in ("apisetschema.dll", "kernelbase.dll"):
        shutil.copy(f"{wine.SETTINGS['WINEPREFIX']}/drive_c/windows/system32/{name}", root / "WINDOWS/system32")
    write(root / "app/ext.pyd", imports={"API-MS-WIN-core-synch-l1-2-1.dll": ["WakeByAddressAll"]})
    assert check(shop, "app/ext.pyd")["loaded"][-1]["path"] == "root/WINDOWS/system32/kernelbase.dll"


def test_wines_copy_of_a_redistributable_does_not_count(shop):
    wine.start()
    drive = f"{wine.SETTINGS['WINEPREFIX']}/drive_c"
    assert os.path.exists(f"{drive}/windows/system32/msvcp140.dll")
    write(shop.folder / "ext.pyd", imports={"msvcp140.dll": ["_Mtx_lock"], "ws2_32.dll": ["unknown_to_wine"]})
    [finding] = raised(shop.check("ext.pyd", "--root", drive))
    assert finding["missing"] == "msvcp140.dll"


@pytest.mark.parametrize(
    ("toolset", "runtime", "symbols", "expected"),
    [
        (44, 26, ["_Mtx_lock"], [("error", "runtime-too-old")]),
        (44, 26, ["_Mtx_lock", "_Mtx_init_in_situ"], [("warning", "runtime-too-old")]),
        (44, 42, ["_Mtx_lock"], [("warning", "runtime-too-old")]),
        (44, 44, ["_Mtx_lock"], []),
        (9, 26, ["_Mtx_lock"], []),
    ],
)
def test_an_older_cxx_runtime_is_an_error_where_it_crashes(shop, root, toolset, runtime, symbols, expected):
    exports = ["_Mtx_lock", "_Mtx_init_in_situ"]
    write(root / "WINDOWS/system32/msvcp140.dll", exports=exports, version=(14, runtime, 1, 0))
    write(root / "app/ext.pyd", imports={"msvcp140.dll": symbols}, linker=(14, toolset))
    target = check(shop, "app/ext.pyd")
    assert causes(target) == expected
    assert all(finding["remedies"][0]["command"].startswith("winget ") for finding in raised(target))


def test_an_old_runtime_that_was_loaded_first_is_cured_both_ways(shop, root):
    write(root / "WINDOWS/system32/msvcp140.dll", exports=["_Mtx_lock"], version=(14, 44, 1, 0))
    write(root / "qt/msvcp140.dll", exports=["_Mtx_lock"], version=(14, 26, 1, 0))
    write(root / "qt/core.pyd", imports={"msvcp140.dll": ["_Mtx_lock"]}, linker=(14, 26))
    write(root / "ort/state.pyd", imports={"msvcp140.dll": ["_Mtx_lock"]}, linker=(14, 44))
    [finding] = raised(check(shop, "ort/state.pyd", "--after", "root/qt/core.pyd"))
    assert finding["fix"][0] == "load or import state.pyd before core.pyd"
    assert not raised(check(shop, "qt/core.pyd", "--after", "root/ort/state.pyd"))
    shop.build(finding["remedies"][1]["command"])
    assert not raised(check(shop, "ort/state.pyd", "--after", "root/qt/core.pyd"))
