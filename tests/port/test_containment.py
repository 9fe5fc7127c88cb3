"""Whatever a file or its command holds, `port` ends, reports the other files, and leaves nothing behind."""

import json
import os
import signal
import subprocess
import time
from pathlib import Path

import pytest
from conftest import LDWHY

RAW_WRITE = "#include <stdio.h>\nvoid save(FILE *file, int size) { fwrite(&size, sizeof size, 1, file); }\n"
ENDLESS = "#define M0 +1\n" + "".join(f"#define M{n + 1} M{n} M{n}\n" for n in range(60)) + "#if M60\n#endif\n"


def port(shop, files, *arguments, target="s390x"):
    for name, text in files.items():
        (shop.folder / name).write_text(text)
    done = shop.ldwhy("port", "--format", "json", "--target", target, *arguments, *files)
    return done.returncode, json.loads(done.stdout)


def causes(report):
    return {target["path"]: {finding["cause"] for finding in target["findings"]} for target in report["targets"]}


@pytest.mark.parametrize(("last", "expected"), [("", set()), ("table[rest] = 0;", {"char-signedness"})])
def test_variables_that_are_assigned_from_each_other(shop, last, expected):
    source = f"""void pad(int width, int *table) {{
      int used = -width, rest = width - used;
      char digits = (char)used;
      used = digits + rest;
      {last}
    }}"""
    status, report = port(shop, {"a.c": source}, target="aarch64")
    assert (status, causes(report)) == (0, {"a.c": expected})


@pytest.mark.parametrize("target", ["s390x", "i686"])
def test_many_assignments_do_not_multiply(shop, target):
    swaps = "a = b; b = a; p = q; q = p;\n" * 300
    source = f"""#include <stdio.h>
    long mix(FILE *file, long long a, long long b, int *p, int *q) {{
      {swaps}
      fwrite(&a, 8, 1, file); fwrite(p, 4, 1, file); fread(q, 4, 1, file);
      long low = a;
      return low;
    }}"""
    status, report = port(shop, {"a.c": source}, target=target)
    assert (status, report["problems"]) == (0, [])


def test_a_function_of_many_branches_is_examined(shop):
    branches = "".join(f"if (k == {n}) *(unsigned *)(bytes + {n}) = __builtin_bswap32(k);\n" for n in range(5000))
    status, report = port(shop, {"a.c": f"void put(unsigned char *bytes, int k) {{ {branches} }}"})
    assert (status, report["problems"]) == (0, [])


def test_deeply_nested_code_is_examined_or_named(shop):
    def nested(depth):
        labels = "".join(f"case {n}:\n" for n in range(depth))
        return f"#include <stdio.h>\nvoid f(FILE *f, int n) {{ switch (n) {{ {labels} fwrite(&n, 4, 1, f); }} }}"

    status, report = port(shop, {"deep.c": nested(1500), "deeper.c": nested(10500)})
    assert (status, causes(report)) == (2, {"deep.c": {"byte-order"}})
    assert report["problems"] == ["deeper.c: examined only in part, since its code nests too deeply"]


@pytest.mark.parametrize("threads", ["1", "3"])
def test_a_crash_costs_one_file(shop, threads):
    files = {"a.c": RAW_WRITE, "b.c": "#pragma clang __debug crash\n", "c.c": RAW_WRITE, "d.c": "int d;"}
    status, report = port(shop, files, "--threads", threads)
    assert (status, causes(report)) == (2, {"a.c": {"byte-order"}, "c.c": {"byte-order"}, "d.c": set()})
    [problem] = report["problems"]
    assert problem.startswith("b.c: not examined: its analysis crashed")
    assert sorted(path.name for path in shop.folder.iterdir()) == sorted(files)


@pytest.mark.parametrize(
    ("source", "said"), [(ENDLESS, "--timeout"), ('#include "pipe"\n', "pipe")], ids=["busy", "idle"]
)
def test_a_hang_costs_one_file(shop, source, said):
    os.mkfifo(shop.folder / "pipe")
    status, report = port(shop, {"a.c": source, "b.c": "int b;"}, "--threads", "1", "--timeout", "2")
    assert (status, causes(report)) == (2, {"b.c": set()})
    [problem] = report["problems"]
    assert problem.startswith("a.c: not examined") and said in problem


def processes_in(folder):
    def is_there(process):
        try:
            return (process / "cwd").readlink() == folder
        except OSError:
            return False

    return [process for process in Path("/proc").glob("[0-9]*") if is_there(process)]


def comes_true(condition):
    for _ in range(6000):
        if condition():
            return True
        time.sleep(0.01)
    return False


@pytest.mark.parametrize(("number", "processes"), [(signal.SIGTERM, 2), (signal.SIGTERM, 3), (signal.SIGKILL, 3)])
def test_an_interrupt_leaves_nothing(shop, number, processes):
    os.mkfifo(shop.folder / "pipe")
    (shop.folder / "a.c").write_text('#include "pipe"\n')
    command = [LDWHY, "port", "--target", "s390x", "--timeout", "0", "a.c"]
    with subprocess.Popen(command, cwd=shop.folder, env={"TMPDIR": shop.scratch}) as running:
        has_started = comes_true(lambda: len(processes_in(shop.folder)) >= processes)
        running.send_signal(number)
    assert has_started
    assert comes_true(lambda: not processes_in(shop.folder))
    assert list(shop.scratch.iterdir()) == []


def test_nothing_that_a_command_names_is_run_or_written(shop):
    shop.build("""
    write tools/cc '#!/bin/sh\ntouch ran'; chmod +x tools/cc; cp tools/cc tools/cc1
    so plugin.so 'int creat(const char*, int); __attribute__((constructor)) void f(void) { creat("ran", 0600); }'
    write flags.cfg "-Xclang -load -Xclang $PWD/plugin.so"
    """)
    (shop.folder / "a.c").write_text(RAW_WRITE)
    flag_sets = [
        "-Btools -wrapper tools/cc -specs=flags.cfg",
        "-fplugin=./plugin.so -fpass-plugin=./plugin.so -Xclang -load -Xclang ./plugin.so -Wp,-load,./plugin.so",
        "--config ./flags.cfg --config=./flags.cfg --config-user-dir=. @flags.cfg",
        "-MD -MF a.d -MJ a.json -Wp,-MD,b.d -save-temps -ftime-trace --serialize-diagnostics a.dia",
        "-fmodules -fmodules-cache-path=cache -gen-cdb-fragment-path fragments -Xclang -stats-file=stats",
    ]
    entries = [{"directory": ".", "file": "a.c", "command": f"tools/cc {flags} -c a.c"} for flags in flag_sets]
    (shop.folder / "compile_commands.json").write_text(json.dumps(entries))
    before = sorted(shop.folder.rglob("*"))
    report = shop.report("port", "--target", "s390x", "-p", ".")
    assert (report["problems"], causes(report)) == ([], {"a.c": {"byte-order"}})
    assert sorted(shop.folder.rglob("*")) == before


def test_a_pragma_cannot_make_clang_write(shop):
    (shop.folder / "a.c").write_text("#pragma clang module build m\nmodule m {}\n#pragma clang module endbuild\n")
    done = shop.ldwhy("port", "--target", "s390x", "a.c", env={"TMPDIR": str(shop.scratch)})
    assert done.returncode == 2
    assert list(shop.scratch.iterdir()) == []
