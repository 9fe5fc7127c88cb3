"""One fault has one cause, whether it is met in a file, in a link or in a log."""

import shutil
import tomllib
from pathlib import Path

import pytest

SYMBOL_CAUSES = {
    *("underlinked", "wrong-copy", "version-skew", "cxx-abi", "c-linkage", "missing-rtti", "not-exported"),
    *("never-defined", "runtime-too-old", "unexplained"),
}
CASES = [
    case
    for name in ("causes", "symbols")
    for case in tomllib.loads((Path(__file__).parent.parent / "cases" / f"{name}.toml").read_text())["case"]
    if set(case["cause"].split("|")) <= SYMBOL_CAUSES and "cc" not in case
]
HOST = """#include <dlfcn.h>
#include <stdio.h>
int main(int argc, char **argv) {
  for (int i = 1; i < argc; i++) if (!dlopen(argv[i], RTLD_NOW)) return fputs(dlerror(), stderr);
}"""
# Keeps the last command for each output, with what it read from its standard input.
RECORDER = """#!/bin/bash
words=("$@")
for i in "${{!words[@]}}"; do [[ ${{words[i]}} == -o ]] && kept={folder}/$(basename "${{words[i + 1]}}"); done
[[ $kept ]] || exec {compiler} "$@"
for i in "${{!words[@]}}"; do [[ ${{words[i]}} == - ]] && cat >"$kept.source" && words[i]=$kept.source; done
printf '%s\\n' {compiler} "${{words[@]}}" >"$kept"
exec {compiler} "${{words[@]}}"
"""
# Their own link is sound: they meet other files at run time.
FAIL_ONLY_WHEN_LOADED = {
    "library-path-picks-an-old-copy",
    "earlier-load-picks-an-old-copy",
    "inherited-rpath-picks-an-old-copy",
    "version-is-in-the-copy-that-lost",
    "version-of-an-ordinary-library-missing",
    "symlink-across-major-versions",
    "program-linked-without-rdynamic",
    "libstdcxx-too-old",
}


def causes_in(report):
    return {f["cause"] for target in report["targets"] for f in target["findings"] if f["severity"] == "error"}


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_check_link_and_explain_agree(shop, case):
    commands = shop.scratch / "commands"
    (commands / "bin").mkdir(parents=True)
    for name in ("gcc", "g++"):
        (commands / "bin" / name).write_text(RECORDER.format(folder=commands, compiler=shutil.which(name)))
        (commands / "bin" / name).chmod(0o755)
    shop.build(f"exe $SCRATCH/host '{HOST}'; PATH={commands}/bin:$PATH\n{case['build']}")
    variables = case.get("env", {})
    options = [f"--env={name}={value}" for name, value in variables.items()]
    *earlier, last = case.get("open") or [f"./{case['run']}"]
    options += [f"--after={name}" for name in earlier]

    checked = shop.report("check", last, *options)
    [cause] = causes_in(checked)
    assert cause in case["cause"].split("|")

    command = [shop.scratch / "host", *earlier, last] if "open" in case else [last]
    log = shop.execute(*command, env=variables | {"LD_BIND_NOW": "1"}).stderr
    assert causes_in(shop.report("explain", *options, input=log)) == {cause}, log

    link = (commands / Path(checked["targets"][0]["findings"][0]["object"]).name).read_text().splitlines()
    log = shop.execute(*link, "-Wl,-z,defs", "-o", shop.scratch / "output").stderr
    assert ("undefined reference" in log) != (case["name"] in FAIL_ONLY_WHEN_LOADED), log
    if case["name"] not in FAIL_ONLY_WHEN_LOADED:
        assert causes_in(shop.report("link", "--", *link)) == {cause}
