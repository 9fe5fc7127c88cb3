"""What the tests of ldwhy run share."""

import json

UDEV = "'void *udev_new(void); int f(void) { return !udev_new(); }'"
HEADERS = (
    "dlfcn errno pthread signal stdio stdlib time unistd sys/epoll sys/prctl sys/ptrace sys/sem sys/socket sys/wait"
)


def program(body, before=""):
    headers = "".join(f"#include <{name}.h>\n" for name in HEADERS.split())
    return f"exe app '#define _GNU_SOURCE\n{headers}{before}\nint main(int argc, char **argv) {{ {body} }}'"


def run(shop, *command, options=()):
    """The verdict of a run that was watched throughout, and the findings that are not notes."""
    done = shop.ldwhy("run", "--format", "json", *options, "--", *command)
    [target] = json.loads(done.stdout)["targets"]
    assert done.returncode == (target["verdict"] == "fails"), done.stderr
    return target["verdict"], [finding for finding in target["findings"] if finding["severity"] != "note"]


def labels(findings):
    return [(finding["severity"], finding["cause"]) for finding in findings]
