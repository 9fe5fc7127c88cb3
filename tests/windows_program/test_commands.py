"""Each command that needs no Python."""

import subprocess

import pytest

PAIR = 'dll b.dll "$B"; dll a.dll "$A" b.dll'


def test_the_program_needs_only_what_every_windows_has(windows):
    listing = subprocess.check_output(["x86_64-w64-mingw32-objdump", "-p", windows.program], text=True)
    needed = {line.split()[-1].lower() for line in listing.splitlines() if "DLL Name:" in line}
    assert "kernel32.dll" in needed
    assert needed <= {"kernel32.dll", "advapi32.dll", "bcrypt.dll", "msvcrt.dll"}


@pytest.mark.parametrize("command", ["run", "link", "flags", "fix", "port"])
def test_the_commands_for_linux_say_so(windows, command):
    done = windows.ldwhy(command, "x")
    assert (done.returncode, done.stdout) == (2, "")
    assert "is for Linux" in done.stderr


def test_the_command_of_a_fix_works_in_cmd(windows):
    windows.shop.build(f'{PAIR}; mkdir "my libs"; mv b.dll "my libs"')
    [error] = windows.errors("check", "a.dll")
    assert error["cause"] == "search-path"
    command = next(remedy["command"] for remedy in error["remedies"] if "copy" in remedy.get("command", ""))
    (windows.shop.folder / "cure.bat").write_text(command)
    assert windows.run("cmd", "/c", "cure.bat").returncode == 0
    assert windows.ldwhy("a.dll").returncode == 0


def test_tree_reads_the_real_system(windows):
    windows.shop.build(PAIR)
    assert r"KERNEL32.dll → C:\windows\system32\kernel32.dll" in windows.ldwhy("tree", "a.dll").stdout


def test_both_kinds_of_cxx_names_are_demangled(windows):
    windows.shop.build("""imports b.a b.dll '?grow@Tree@@QEAAXH@Z' _Z4growi; dll b.dll "$B"
        dll a.dll 'void one() __asm__("\\"?grow@Tree@@QEAAXH@Z\\""), _Z4growi();
            void a() { one(); _Z4growi(); }' b.a""")
    printed = windows.ldwhy("a.dll").stdout
    assert "Tree::grow(int)" in printed
    assert "grow(int)" in printed.replace("Tree::grow", "")


def test_explain_examines_the_file_that_a_log_names(windows):
    windows.shop.build(f"{PAIR}; rm b.dll; mkdir logs")
    (windows.shop.folder / "logs/ä.txt").write_text(
        f'OSError: [WinError 126] The specified module could not be found. Error loading "{windows.here}\\a.dll" '
        "or one of its dependencies.\n"
    )
    [error] = windows.errors("explain", r"logs\ä.txt")
    assert "b.dll" in error["message"]


def test_matrix(windows):
    windows.shop.build('dll old/b.dll "$EMPTY"; dll new/b.dll "$B"; dll plugin/a.dll "$A" new/b.dll')
    targets = windows.report("matrix", r"plugin\a.dll", "--against", "old", "new")["targets"]
    assert [(target["against"], target["verdict"]) for target in targets] == [("old", "fails"), ("new", "loads")]


def test_needs(windows):
    windows.shop.build(f"{PAIR}; mkdir lib; mv a.dll lib")
    done = windows.ldwhy("needs", r"lib\a.dll")
    assert done.returncode == 0, done.stderr
    assert "b.dll" in done.stdout


def test_doctor_describes_windows_and_names_nobody(windows):
    windows.shop.build('dll b.dll "$B"; dll "Users/Ada Byron/a.dll" "$A" b.dll; rm b.dll')
    profile = windows.run("cmd", "/c", "echo %USERPROFILE%").stdout.strip()
    folders = [profile + r"\tools", r"C:\Users\Ada Byron\OneDrive - Engines Ltd\bin"]
    done = windows.ldwhy("doctor", windows.here + r"\Users\Ada Byron\a.dll", env={"WINEPATH": ";".join(folders)})
    assert done.returncode == 1
    for expected in (
        "needs b.dll",
        "Windows",
        "Redistributable",
        "msvcp140.dll",
        r"~\tools",
        r"C:\Users\USER\OneDrive",
    ):
        assert expected in done.stdout
    for private in ("Ada", "Byron", "Engines", profile):
        assert private not in done.stdout


def test_a_file_for_linux_is_not_examined(shop, windows):
    shop.build('so libb.so "$B"')
    done = windows.ldwhy("libb.so")
    assert done.returncode == 2 and "this file is for Linux" in done.stderr
