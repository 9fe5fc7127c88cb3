"""Which Windows files are judged, and what the commands make of them."""

import json
import os
import resource

from conftest import LDWHY
from windows_loader.pe_writer import image, write


def verdicts(report):
    return {target["path"]: target["verdict"] for target in report["targets"]}


def test_a_folder_of_windows_files_is_judged(shop):
    write(shop.folder / "app/app.exe", program=True, imports={"a.dll": ["f"]})
    write(shop.folder / "app/a.dll", exports=["f"], imports={"gone.dll": ["g"]})
    write(shop.folder / "app/strings.dll", machine="i386")
    write(shop.folder / "app/Managed.dll", machine="i386", managed=True, imports={"mscoree.dll": ["_CorDllMain"]})
    write(shop.folder / "app/driver.sys", subsystem=1, imports={"ntoskrnl.exe": ["f"]})
    (shop.folder / "app/empty.dll").touch()
    report = shop.report("check", "app")
    assert verdicts(report) == {"app/a.dll": "fails", "app/app.exe": "fails", "app/empty.dll": "fails"}


def test_a_plugin_is_judged_in_the_program_that_it_is_tied_to(shop):
    write(shop.folder / "app/bin/app.exe", program=True, imports={"core.dll": ["f"]})
    for name in ("core", "svg"):
        write(shop.folder / f"app/bin/{name}.dll", exports=["f"])
    write(shop.folder / "app/plugins/images/tied.dll", imports={"svg.dll": ["f"], "core.dll": ["f"]})
    write(shop.folder / "app/plugins/images/stray.dll", imports={"svg.dll": ["f"]})
    found = verdicts(shop.report("check", "app/plugins"))
    assert found == {"app/plugins/images/stray.dll": "fails", "app/plugins/images/tied.dll": "loads"}


def test_a_windows_file_under_a_name_for_linux_is_for_another_machine(shop):
    for name in ("libb.so", "addon.node"):
        write(shop.folder / name, exports=["f"])
        [finding] = shop.check(name)["findings"]
        assert finding["cause"] == "wrong-architecture" and "Windows" in finding["message"]


def test_a_named_python_refuses_a_module_that_finds_another_release(shop):
    write(shop.folder / "py/python.exe", program=True, imports={"python311.dll": ["Py_IsInitialized"]})
    for release, folder in (("311", "py"), ("39", "pkg")):
        write(shop.folder / f"{folder}/python{release}.dll", exports=["Py_IsInitialized"])
        name = f"for{release}"
        write(shop.folder / f"pkg/{name}.pyd", imports={f"python{release}.dll": [1]}, exports=[f"PyInit_{name}"])
    assert shop.check("pkg/for311.pyd", "--host", "py/python.exe")["verdict"] == "loads"
    assert shop.check("pkg/for39.pyd", "--host", "py/python.exe")["findings"][0]["cause"] == "python-mismatch"


def test_a_lost_python3_dll_is_pythons_to_restore(shop):
    write(shop.folder / "ext.pyd", imports={"python3.dll": ["Py_IsInitialized"]})
    write(shop.folder / "python311.dll", exports=["Py_IsInitialized"])
    write(shop.folder / "python.exe", program=True, imports={"python311.dll": ["Py_IsInitialized"]})
    finding = shop.check("ext.pyd", "--host", "python.exe")["findings"][0]
    assert finding["cause"] == "not-installed" and "reinstall Python" in finding["fix"][0]


def test_what_the_standard_library_has_lost_is_pythons_to_restore(shop):
    write(shop.folder / "py/python.exe", program=True)
    write(shop.folder / "py/DLLs/_ssl.pyd", imports={"libssl-3.dll": ["SSL_new"]})
    assert "reinstall Python" in shop.check("py/DLLs/_ssl.pyd", "--host", "py/python.exe")["findings"][0]["fix"][0]


def test_a_name_that_is_opened_is_sought_by_the_rules_of_that_load(shop):
    write(shop.folder / "app.exe", program=True)
    write(shop.folder / "ext.pyd", exports=["f"])
    finding = shop.check("ext.pyd", "--host", "app.exe", "--after", "absent.dll")["findings"][0]
    assert "not found through the program's folder and Windows' own folders," in finding["evidence"][0]


def test_after_takes_no_name_of_a_module(shop):
    write(shop.folder / "ext.pyd", exports=["f"])
    [problem] = shop.report("check", "ext.pyd", "--after", "PyQt5.QtCore")["problems"]
    assert "name its .pyd" in problem


def test_a_managed_assembly_is_not_passed(shop):
    write(shop.folder / "Managed.dll", machine="i386", managed=True, imports={"mscoree.dll": ["_CorDllMain"]})
    [problem] = shop.report("check", "Managed.dll")["problems"]
    assert ".NET" in problem


def test_no_part_of_a_file_passes_for_the_whole(shop):
    whole = image(imports={"kernel32.dll": ["Sleep"]}, exports=["f"])
    for size in range(0, len(whole), 37):
        (shop.folder / f"cut{size}.dll").write_bytes(whole[:size])
    for target in shop.report("check", *os.listdir(shop.folder))["targets"]:
        assert [f["cause"] for f in target["findings"] if f["severity"] == "error"] == ["damaged-file"], target


def test_a_delayed_import_does_not_hide_a_fault_of_the_load(shop):
    write(shop.folder / "pkg/ext.pyd", imports={"b.dll": ["f"]}, delayed={"b.dll": ["f"]})
    (shop.folder / "pkg/b.dll").touch()
    write(shop.folder / "libs/b.dll", exports=["f"])
    assert shop.check("pkg/ext.pyd", "--dll-directory", "libs")["findings"][0]["cause"] == "damaged-file"


def test_a_ring_of_forwarders_ends(shop):
    write(shop.folder / "a.dll", exports=["f=b.f"])
    write(shop.folder / "b.dll", exports=["f=a.f"])
    write(shop.folder / "ext.pyd", imports={"a.dll": ["f"]})
    assert shop.check("ext.pyd")["verdict"] == "fails"


def test_a_large_file_costs_only_its_tables(shop):
    write(shop.folder / "large.dll", exports=["f"], imports={"kernel32.dll": ["Sleep"]})
    os.truncate(shop.folder / "large.dll", 900 << 20)
    write(shop.folder / "ext.pyd", imports={"large.dll": ["f", "gone"]})
    quiet = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
    child = os.posix_spawn(LDWHY, [LDWHY, shop.folder / "ext.pyd"], {}, file_actions=quiet)
    _, status, usage = os.wait4(child, 0)
    assert os.waitstatus_to_exitcode(status) == 1
    # A child starts with its parent's mark.
    assert usage.ru_maxrss < max(300 << 10, 2 * resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)


def test_the_tree_shows_rules_losers_and_bindings(shop):
    write(shop.folder / "pkg/ext.pyd", imports={"b.dll": ["f"]}, delayed={"late.dll": ["g"]})
    write(shop.folder / "pkg/B.DLL", exports=["f=real.g"])
    write(shop.folder / "libs/b.dll", exports=["f"])
    write(shop.folder / "libs/real.dll", exports=["g"])
    text = shop.ldwhy("tree", "pkg/ext.pyd", "--dll-directory", "libs").stdout
    assert "b.dll → pkg/B.DLL [the folder of the file that is opened]" in text.replace("->", "→")
    assert "not libs/b.dll [the added DLL directories]" in text and "forwarded" in text and "delayed" in text
    tree = shop.ldwhy("tree", "pkg/ext.pyd", "--dll-directory", "libs", "--symbol", "f", "--format", "json").stdout
    [binding] = json.loads(tree)["targets"][0]["bindings"]
    assert "libs/real.dll" in binding.values()


def test_an_added_folder_must_exist(shop):
    write(shop.folder / "ext.pyd", exports=["f"])
    done = shop.ldwhy("ext.pyd", "--dll-directory", "none")
    assert done.returncode == 2 and "--dll-directory none: no such folder" in done.stderr


def test_fix_and_audit_leave_a_windows_file_alone(shop):
    write(shop.folder / "pkg/ext.pyd", imports={"b.dll": ["f"]})
    write(shop.folder / "pkg/lib/b.dll", exports=["f"])
    before = (shop.folder / "pkg/ext.pyd").read_bytes()
    assert shop.ldwhy("fix", "--write", "pkg/ext.pyd").returncode == 1
    assert (shop.folder / "pkg/ext.pyd").read_bytes() == before
    assert shop.check("pkg/lib/b.dll", "--audit")["verdict"] == "loads"
