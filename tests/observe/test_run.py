"""ldwhy run, on programs that the real loader starts."""

import json
import os
import signal
import subprocess
import time

import pytest
from conftest import LDWHY

UDEV = "'void *udev_new(void); int f(void) { return !udev_new(); }'"


def program(body):
    headers = "".join(f"#include <{name}.h>\n" for name in ("dlfcn", "stdio", "stdlib", "unistd", "sys/wait"))
    return f"exe app '{headers}int main(int argc, char **argv) {{ {body} }}'"


def run(shop, *command, options=()):
    """The verdict, and the findings that are not notes."""
    done = shop.ldwhy("run", "--format", "json", *options, "--", *command)
    [target] = json.loads(done.stdout)["targets"]
    assert done.returncode == (target["verdict"] == "fails")
    return target["verdict"], [finding for finding in target["findings"] if finding["severity"] != "note"]


def labels(findings):
    return [(finding["severity"], finding["cause"]) for finding in findings]


def test_a_healthy_program_with_all_the_usual_probing(shop):
    shop.build(f"""so lib/libb.so "$B"; so ext.so "$A"; so broken.so {UDEV}
        so libprobe.so '#include <dlfcn.h>
        __attribute__((constructor)) static void init(void) {{ dlopen("liboptional.so.1", RTLD_NOW); }}'
        {
        program('''dlopen("./libb.so", RTLD_NOW); void *b = dlopen("./lib/libb.so", RTLD_NOW); dlsym(b, "absent");
        dlopen("./lib/libb.so", RTLD_NOW | RTLD_GLOBAL); dlopen("./broken.so", RTLD_NOW | RTLD_NOLOAD);
        return !dlopen("./libprobe.so", RTLD_NOW) || !dlopen("./ext.so", RTLD_NOW);''')
    }""")
    [target] = shop.report("run", "--", "./app")["targets"]
    assert (target["path"], target["verdict"]) == ("./app", "loads")
    [note] = target["findings"]
    assert note["severity"] == "note"
    assert "liboptional.so.1" in note["message"]
    assert target["loaded"][-1]["path"] == "./ext.so"


@pytest.mark.parametrize(
    ("body", "verdict", "severity"),
    [
        ('dlopen("./ext.so", RTLD_NOW);', "loads", "warning"),
        ('if (!dlopen("./ext.so", RTLD_NOW)) return puts("no accelerator");', "fails", "error"),
        ('if (!dlopen("./ext.so", RTLD_NOW)) puts(dlerror()), dlopen("libm.so.6", 1), exit(1);', "fails", "error"),
        ('dlopen("./ext.so", RTLD_NOW); dlopen("libm.so.6", RTLD_NOW); return 3;', "loads", "warning"),
        ('((int (*)(void))dlsym(dlopen("./ext.so", RTLD_LAZY), "f"))();', "fails", "error"),
        ('dlclose(dlopen("./ext.so", RTLD_LAZY));', "loads", "warning"),
        ('if (!fork()) _exit(!dlopen("./ext.so", RTLD_NOW)); wait(0);', "loads", "warning"),
        ('dlclose(dlopen("libudev.so.1", RTLD_NOW | RTLD_GLOBAL)); return !dlopen("./ext.so", 2);', "fails", "error"),
    ],
    ids=["swallowed", "reworded", "printed", "unrelated", "killed", "latent", "forked", "provider-closed"],
)
def test_what_the_program_makes_of_a_failure(shop, body, verdict, severity):
    shop.build(f"so ext.so {UDEV} -Wl,-z,lazy; {program(body)}")
    found, findings = run(shop, "./app")
    assert (found, labels(findings)) == (verdict, [(severity, "underlinked")])
    assert "libudev.so.1" in json.dumps(findings)


def test_the_scope_of_an_earlier_opening_is_recorded(shop):
    shop.build(f"""so libb.so "$B"; so ext.so "$A"
        {program('dlopen("./libb.so", argc > 1 ? RTLD_NOW | RTLD_GLOBAL : 2); return !dlopen("./ext.so", 2);')}""")
    assert run(shop, "./app", "global") == ("loads", [])
    assert "RTLD_LOCAL" in json.dumps(run(shop, "./app"))


def test_an_opening_from_a_constructor_uses_the_callers_run_path(shop):
    shop.build(f"""so inner/libinner.so {UDEV}
        so outer.so '#include <dlfcn.h>
        void *inner; __attribute__((constructor)) static void init(void) {{ inner = dlopen("libinner.so", 2); }}' \
          $(runpath $HERE/inner); {program('return !dlopen("./outer.so", RTLD_NOW);')}""")
    verdict, [finding] = run(shop, "./app")
    assert (verdict, finding["cause"]) == ("loads", "underlinked")
    assert finding["object"].endswith("inner/libinner.so")


@pytest.mark.parametrize(
    ("command", "severity"),
    [
        (["bin/app"], "error"),
        (["sh", "-c", "bin/app; exit $?"], "error"),
        (["sh", "-c", "cd bin && exec ./app"], "error"),
        (["sh", "-c", "bin/app; true"], "warning"),
    ],
)
def test_a_program_that_does_not_start(shop, command, severity):
    shop.build('so lib/liba.so "$A $B"; exe bin/app "$MAIN" -Llib -la')
    assert labels(run(shop, *command, options=["--search", "."])[1]) == [(severity, "search-path")]


@pytest.mark.parametrize("how", ["script", "option"])
def test_the_variables_of_the_process_count(shop, how):
    shop.build(f"""so old/libb.so "$EMPTY"; so new/libb.so "$B"; so ext.so "$A" -Lnew -lb $(runpath $HERE/new)
        {program('return !dlopen("./ext.so", RTLD_NOW);')}""")
    assert run(shop, "./app") == ("loads", [])
    if how == "script":
        _, findings = run(shop, "sh", "-c", "LD_LIBRARY_PATH=$PWD/old ./app")
    else:
        _, findings = run(shop, "./app", options=["--env", "LD_LIBRARY_PATH=old"])
    assert labels(findings) == [("error", "wrong-copy")]
    assert "LD_LIBRARY_PATH" in json.dumps(findings)


@pytest.mark.parametrize(
    ("build", "cause", "word"),
    [
        ('so ext.so "$B"; truncate -s 5000 ext.so', "damaged-file", "truncated"),
        ("so ext.so '__attribute__((constructor)) void f(void) { *(volatile int *)0 = 1; }'", "unexplained", "ext.so"),
        ("so ext.so '__attribute__((constructor)) void f(void) { __builtin_trap(); }'", "cpu-level", "ext.so"),
        ("so ext.so '__attribute__((constructor)) void f(void) { for (;;) pause(); }' -w", "unexplained", "time limit"),
    ],
)
def test_a_load_that_ends_the_process(shop, build, cause, word):
    shop.build(f"""{build}; {program('dlopen("./ext.so", RTLD_NOW);')}""")
    _, findings = run(shop, "./app", options=["--timeout", "3"] if "pause" in build else [])
    assert labels(findings) == [("error", cause)]
    assert word in json.dumps(findings)


@pytest.mark.parametrize(
    ("build", "cause"),
    [
        ("exe app 'int main(void) {}' -Wl,--dynamic-linker=/absent/ld-linux-x86-64.so.2", "missing-interpreter"),
        (r"printf '#!/bin/sh\r\n' >app; chmod +x app", "missing-interpreter"),
        ("CC=aarch64-linux-gnu-gcc exe app 'int main(void) {}'", "wrong-architecture"),
    ],
)
def test_a_program_that_the_kernel_refuses(shop, build, cause):
    shop.build(build)
    assert labels(run(shop, "./app")[1]) == [("error", cause)]


def test_under_musl_the_start_and_the_output_are_judged(shop):
    body = 'if (!dlopen("./ext.so", RTLD_NOW)) puts(dlerror());'
    shop.build(f'so libb.so "$B"; so ext.so "$A"; {program(body)}; exe other "$MAIN $A" libb.so', cc="musl-gcc")
    assert labels(run(shop, "./app")[1]) == [("warning", "underlinked")]
    assert labels(run(shop, "./other")[1]) == [("error", "search-path")]


def test_output_goes_to_standard_error_and_input_to_the_child(shop):
    script = 'cat; echo "{" >&2; exec 3>kept; echo mine >&3; exit 4'
    done = shop.ldwhy("run", "--format", "json", "--", "bash", "-c", script, input="typed\n", env={"TMPDIR": "."})
    [target] = json.loads(done.stdout)["targets"]
    assert (done.returncode, done.stderr) == (0, "typed\n{\n")
    assert "status 4" in target["findings"][0]["message"]
    assert [(path.name, path.read_text()) for path in shop.folder.iterdir()] == [("kept", "mine\n")]


@pytest.mark.parametrize("how", ["time limit", "interrupted"])
def test_stopping_kills_every_descendant(shop, how):
    script = "setsid sh -c 'sleep 600 & echo $! >pid.new; mv pid.new pid; wait' & sleep 600"
    limit = ["--timeout", "3" if how == "time limit" else "0"]
    with subprocess.Popen(
        [LDWHY, "run", *limit, "--", "sh", "-c", script], cwd=shop.folder, stdout=subprocess.PIPE, text=True
    ) as ldwhy:
        while not (shop.folder / "pid").exists() and ldwhy.poll() is None:
            time.sleep(0.02)
        if how == "interrupted":
            ldwhy.send_signal(signal.SIGTERM)
        assert how in ldwhy.communicate(timeout=60)[0]
    with pytest.raises(ProcessLookupError):
        os.kill(int((shop.folder / "pid").read_text()), 0)


@pytest.mark.parametrize(
    ("words", "reason"),
    [([], "after --"), (["--", "absent-program"], "no such program"), (["--", "/etc/passwd"], "Permission denied")],
)
def test_wrong_usage(shop, words, reason):
    done = shop.ldwhy("run", *words)
    assert (done.returncode, done.stdout) == (2, "")
    assert reason in done.stderr
