"""`python -m ldwhy`: the program, with this interpreter's environment as the active one."""

import os
import signal
import subprocess
import sys

from . import cmake_dir, executable, include_dir
from ._interpreter import activate

FOLDERS = {"--cmake-dir": cmake_dir, "--include-dir": include_dir}


def main() -> int:
    arguments = sys.argv[1:]
    try:
        if len(arguments) == 1 and arguments[0] in FOLDERS:
            print(FOLDERS[arguments[0]]())
            return 0
        activate(os.environ)
        if sys.platform == "win32":
            # exec would return to the prompt at once there. Ctrl-C is for the program to answer.
            signal.signal(signal.SIGINT, lambda *_: None)
            return subprocess.run([executable(), *arguments], check=False).returncode
        # Python ignores this signal, and that would be inherited.
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)
        os.execv(executable(), ["ldwhy", *arguments])
    except OSError as error:
        print(f"ldwhy: {error}", file=sys.stderr)
        return 2


if __name__ == "__main__":
    sys.exit(main())
