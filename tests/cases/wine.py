"""Asks wine what Windows would do with a program or a series of loads."""

import functools
import os
import re
import subprocess
from pathlib import Path

# Opens each file as Python opens an extension. "+FOLDER" is added as os.add_dll_directory would add it.
HOST = r"""
#include <windows.h>
#include <stdio.h>
int wmain(int argc, wchar_t **argv) {
  for (int i = 1; i < argc; i++) {
    wchar_t path[MAX_PATH];
    int folder = argv[i][0] == '+';
    GetFullPathNameW(argv[i] + folder, MAX_PATH, path, 0);
    if (folder ? !AddDllDirectory(path) : !LoadLibraryExW(path, 0, 0x1100))
      return printf("error %lu", GetLastError()), 1;
  }
  return 0;
}
"""
HOST_FLAGS = ["-municode", "-D_WIN32_WINNT=0x602"]
SETTINGS = {
    "WINEPREFIX": os.environ.get("WINEPREFIX", str(Path.home() / ".cache/ldwhy-wine")),
    "WINEDEBUG": "-all,warn+module,err+module,trace+loaddll",
    # Windows has no Visual C++ runtime of its own.
    "WINEDLLOVERRIDES": "mscoree,mshtml=;winedbg.exe=d;vcruntime140,vcruntime140_1,msvcp140,msvcr90,msvcr120=n",
}


@functools.cache
def start():
    """Wine takes seconds to come up, and goes down with its last program. This one waits for the tests to end."""
    Path(SETTINGS["WINEPREFIX"]).mkdir(parents=True, exist_ok=True)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    keeper = subprocess.Popen(["wine", "cmd"], env=os.environ | SETTINGS, **pipes)
    assert keeper.stdout.readline(), "wine does not start"
    return keeper


class Load:
    """`command` is run in `folder`, whose files are the ones in question."""

    def __init__(self, command, folder, path=()):
        variables = {"PATH": os.environ["PATH"], "HOME": str(Path.home()), "LC_ALL": "C.UTF-8"} | SETTINGS
        variables["WINEPATH"] = ";".join(map(str, path))
        options = {"capture_output": True, "text": True, "errors": "replace", "timeout": 120, "check": False}
        done = subprocess.run(["wine", *command], cwd=folder, env=variables, stdin=subprocess.DEVNULL, **options)
        ours = {str(file).lower(): file for file in Path(folder).rglob("*")}
        names = {file.name.lower() for file in ours.values()}
        lines = done.stderr.splitlines()
        # Where Windows refuses a file for an absent import, wine logs it and goes on.
        absent = [
            line
            for line in lines
            if (match := re.search(r"No implementation for (\S+?\.(dll|pyd|exe))", line, re.I))
            and match[1].lower() in names
        ]
        self.verdict = "fails" if done.returncode or absent else "loads"
        self.said = " ".join([*absent, *[line for line in lines if ":err:" in line][:1], done.stdout])
        loaded = (path.replace("\\\\", "/").lower() for path in re.findall(r'Loaded L"Z:(.*?)" at', done.stderr))
        self.files = {ours[path] for path in loaded if path in ours}


def arguments(names, host, path=()):
    """Those of `ldwhy check` for the same."""
    *earlier, last = names
    words = [
        word for name in earlier for word in ("--dll-directory" if name[0] == "+" else "--after", name.lstrip("+"))
    ]
    words += [] if last.endswith(".exe") else ["--host", str(host)]
    return [last, *words, "--env", "PATH=" + ";".join(map(str, path))]
