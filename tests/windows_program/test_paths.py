"""What is typed on Windows, and what is shown."""

import json
import os

import pytest

PAIR = 'dll Lib/b.dll "$B"; dll Lib/A.dll "$A" Lib/b.dll'


def loaded(windows, *arguments, **options):
    [target] = windows.report("check", *arguments, **options)["targets"]
    assert target["verdict"] == "loads", target
    return [file["path"] for file in target["loaded"]]


def test_every_spelling_of_a_path_leads_to_the_file(windows):
    windows.shop.build(PAIR)
    whole = windows.here + r"\Lib\A.dll"
    for typed in (r"Lib\A.dll", "Lib/A.dll", r".\lib\..\LIB\a.DLL"):
        assert any(path.endswith(r"Lib\b.dll") for path in loaded(windows, typed)), typed
    for typed in (
        whole,
        whole.lower(),
        whole.replace("\\", "/"),
        whole[2:],
        whole[2:].replace("\\", "/"),
        r"Z:Lib\A.dll",
        "\\\\?\\" + whole,
    ):
        assert windows.here + r"\Lib\b.dll" in loaded(windows, typed), typed


def test_names_in_any_script_and_past_260_characters(windows):
    folder = "/".join(["Ünï 漢字 кир 😀", *["x" * 90] * 3])
    windows.shop.build(f'{PAIR}; mkdir -p "{folder}"; mv Lib/* "{folder}"')
    assert folder.replace("/", "\\") + r"\b.dll" in loaded(windows, folder + "/A.dll")
    assert windows.ldwhy("Ünï 漢字 кир 😀").stdout.endswith("all 2 files will load\n")


def test_a_share(windows):
    windows.shop.build(PAIR)
    server = f"ldwhy-test-{os.getpid()}"
    # Wine looks for a share among its devices, and asks no network.
    share = f"{windows.variables['WINEPREFIX']}/dosdevices/unc/{server}"
    windows.shop.build(f"mkdir -p {share}; ln -s $PWD/Lib {share}/files")
    try:
        assert rf"\\{server}\files\b.dll" in loaded(windows, rf"\\{server}\files\A.dll")
    finally:
        windows.shop.build(f"rm -r {share}")


def test_wildcards_are_expanded(windows):
    windows.shop.build(PAIR)
    assert [target["path"] for target in windows.report("check", r"Lib\*.dll")["targets"]] == [
        r"Lib\A.dll",
        r"Lib\b.dll",
    ]


@pytest.mark.parametrize("typed", [r"Lib\absent.dll", r"Q:\absent.dll", r"Lib\a<b.dll", "NUL"])
def test_what_is_no_file_is_no_pass(windows, typed):
    done = windows.ldwhy(typed)
    assert done.returncode == 2
    assert typed in done.stderr


def test_path_is_split_at_semicolons_whatever_the_case_of_its_name(windows):
    windows.shop.build('dll "my libs/a.dll" "int a(void) { return 0; }"; winexe app.exe "$MAIN" "my libs/a.dll"')
    assert windows.errors("check", "app.exe")
    folder = windows.here + r"\my libs"
    assert folder + r"\a.dll" in loaded(windows, "app.exe", env={"WINEPATH": f"C:\\absent;{folder}"})
    assert folder + r"\a.dll" in loaded(windows, "app.exe", "--env", f"Path=C:\\absent;{folder}")


def test_a_host_is_found_in_path_without_its_ending(windows):
    windows.shop.build(f'{PAIR}; winexe bin/host.exe "int main(void) {{}}"')
    paths = loaded(windows, r"Lib\A.dll", "--host", "host", env={"WINEPATH": windows.here + r"\bin"})
    assert paths[0] == windows.here + r"\bin\host.exe"


def test_a_baseline_and_sarif(windows):
    windows.shop.build(f"{PAIR}; rm Lib/b.dll")
    whole = windows.here + r"\Lib\A.dll"
    (windows.shop.folder / "Lib/früher.json").write_text(json.dumps(windows.report("check", whole)))
    assert windows.ldwhy(whole).returncode == 1
    assert windows.ldwhy(whole, "--baseline", r"Lib\früher.json").returncode == 0
    assert f'"file:///Z:{windows.shop.folder}/Lib/A.dll"' in windows.ldwhy(whole, "--format", "sarif").stdout


def test_a_root_of_linux(windows):
    windows.shop.build("""mkdir -p root/lib64 root/lib/x86_64-linux-gnu root/bin; cp /bin/true root/bin
        cp -L /lib64/ld-linux-x86-64.so.2 root/lib64
        cp -L /lib/x86_64-linux-gnu/libc.so.6 root/lib/x86_64-linux-gnu""")
    assert r"root\lib\x86_64-linux-gnu\libc.so.6" in loaded(windows, "--root", "root\\", r"root\bin\true")
