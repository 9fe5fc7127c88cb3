"""ldwhy run, on programs that the real loader starts."""

import json
from pathlib import Path

import pytest
from observe.watching import UDEV, labels, program, run

OPEN = 'return !dlopen("./ext.so", RTLD_NOW);'


def test_a_healthy_program_with_all_the_usual_probing(shop):
    shop.build(f"""so lib/libb.so "$B"; so ext.so "$A"; so broken.so {UDEV}
        so libprobe.so '#include <dlfcn.h>
        __attribute__((constructor)) static void init(void) {{ dlopen("liboptional.so.1", RTLD_NOW); }}'
        {
        program('''dlopen("./libb.so", RTLD_NOW); void *b = dlopen("./lib/libb.so", RTLD_NOW); dlsym(b, "absent");
        dlopen("./lib/libb.so", RTLD_NOW | RTLD_GLOBAL); dlopen("./broken.so", RTLD_NOW | RTLD_NOLOAD);
        dlopen("/absent/libtracer.so", RTLD_NOW | RTLD_NOLOAD); dlopen(0, RTLD_NOW);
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


@pytest.mark.parametrize(
    ("script", "severity"),
    [
        ("./app; /bin/false", "warning"),
        ("./app; exit 1", "warning"),
        ("exec ./app /bin/false", "warning"),
        ("./app exit || /bin/false", "warning"),
        ("./app exit || { /bin/true; exit 1; }", "error"),
        ("./app exit; /bin/false; ./app exit; exit $?", "error"),
    ],
)
def test_a_refusal_that_the_command_got_over_is_not_blamed(shop, script, severity):
    body = 'dlopen("./ext.so", RTLD_NOW); if (argc > 1) return execv(argv[1], argv + 1);'
    shop.build(f"so ext.so {UDEV}; {program(body)}")
    assert labels(run(shop, "sh", "-c", script)[1]) == [(severity, "underlinked")]


def test_all_faults_of_one_opening_share_its_fate(shop):
    shop.build(f"""so libaa.so "$EMPTY"; so libbb.so "$B"; so ext.so "$A" -L. -laa -lbb; rm libaa.so libbb.so
        {program('if (!dlopen("./ext.so", RTLD_NOW)) return puts(dlerror());')}""")
    _, findings = run(shop, "./app")
    assert {finding["severity"] for finding in findings} == {"error"}
    assert "libbb.so" in json.dumps(findings)
    assert "went on" not in json.dumps(findings)


TRY_EACH = "for (int i = 1; i < argc; i++) dlopen(argv[i], RTLD_NOW); return puts(dlerror());"


@pytest.mark.parametrize(
    "names",
    ["./ext.so ./ext.so.so", "./ext.so.avx2 ./ext.so ./libext.so", "./glibc-hwcaps/x86-64-v3/ext.so ./ext.so ext.so"],
)
def test_other_spellings_are_one_attempt(shop, names):
    shop.build(f"so ext.so {UDEV}; {program(TRY_EACH)}")
    _, [finding] = run(shop, "./app", *names.split())
    assert (finding["severity"], finding["cause"], finding["object"]) == ("error", "underlinked", "./ext.so")


def test_a_library_that_is_absent_under_every_spelling_is_one_finding(shop):
    shop.build(program(TRY_EACH))
    _, [finding] = run(shop, "./app", "./libgone.so.avx2", "libgone.so", "libgone.so.so")
    assert (finding["severity"], finding["missing"]) == ("error", "libgone.so")


def test_a_retry_is_not_blamed_where_the_file_was_loaded(shop):
    shop.build(f'so ext.so "$B"; {program(TRY_EACH)}')
    assert run(shop, "./app", "./ext.so", "./ext.so.so") == ("loads", [])


def test_a_probe_is_optional_under_every_spelling(shop):
    shop.build(f"""so ext.so '#include <dlfcn.h>
        __attribute__((constructor)) void f(void) {{ dlopen("./libtcm.so.1", 2); dlopen("libtcm.so.1", 2); }}'
        {program(OPEN)}""")
    assert run(shop, "./app") == ("loads", [])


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


@pytest.mark.parametrize("cc", ["musl-gcc", "i686-linux-gnu-gcc"])
def test_other_loaders_are_watched(shop, cc):
    body = 'dlopen("./ext.so", RTLD_NOW);'
    shop.build(f'so libb.so "$B"; so ext.so "$A"; {program(body)}; exe other "$MAIN $A" libb.so', cc=cc)
    if "i686" in cc and not Path("/lib/ld-linux.so.2").exists():
        pytest.skip("no 32-bit C library")
    assert labels(run(shop, "./app")[1]) == [("warning", "underlinked")]
    assert labels(run(shop, "./other")[1]) == [("error", "search-path")]


def test_output_goes_to_standard_error_and_input_to_the_child(shop):
    script = 'cat; echo "{" >&2; exec 3>kept; echo mine >&3; exit 4'
    done = shop.ldwhy("run", "--format", "json", "--", "bash", "-c", script, input="typed\n", env={"TMPDIR": "."})
    [target] = json.loads(done.stdout)["targets"]
    assert (done.returncode, done.stderr) == (0, "typed\n{\n")
    assert "status 4" in target["findings"][0]["message"]
    assert [(path.name, path.read_text()) for path in shop.folder.iterdir()] == [("kept", "mine\n")]


@pytest.mark.parametrize(
    "script",
    [
        "env -i ./app",
        "mkdir a; cp app ext.so a; rm app ext.so; cd a; ./app",
        "/lib64/ld-linux-x86-64.so.2 --library-path . ./app",
        "ulimit -f 0; ulimit -n 5; ./app",
    ],
)
def test_however_a_descendant_is_started_it_is_watched(shop, script):
    shop.build(f"so ext.so {UDEV}; {program(OPEN)}")
    assert labels(run(shop, "sh", "-c", script, options=["--env", "TMPDIR=/absent"])[1]) == [("error", "underlinked")]


def test_a_fork_does_not_hide_its_parents_failure(shop):
    shop.build(f"""so ext.so {UDEV}; {program('dlopen("./ext.so", RTLD_NOW); fork() && wait(0);')}""")
    assert labels(run(shop, "sh", "-c", "./app; true")[1]) == [("warning", "underlinked")]


def test_each_thread_has_its_own_openings(shop):
    work = """void *work(void *name) { for (int i = 0; i < 50; i++) { void *h = dlopen(name, 2); h && dlclose(h); } }"""
    body = """pthread_t all[4]; for (int i = 0; i < 4; i++) pthread_create(all + i, 0, work, argv[i + 1]);
        for (int i = 0; i < 4; i++) pthread_join(all[i], 0);"""
    shop.build(f'so ext.so {UDEV}; so libb.so "$B"; {program(body, work)}')
    _, [finding] = run(shop, "./app", "./libb.so", "./ext.so", "libm.so.6", "./libb.so")
    assert (finding["cause"], finding["object"]) == ("underlinked", "./ext.so")


@pytest.mark.parametrize(
    ("build", "cause"),
    [
        ('so libb.so "$B"; so libnss_own.so.2 "$A" -L. -lb; rm libb.so', "not-installed"),
        ("so libnss_own.so.2 'extern int absent; int f(void) { return absent; }'", "never-defined"),
    ],
)
def test_what_the_c_library_opens_for_itself(shop, build, cause):
    shop.build(build)
    _, findings = run(shop, "sh", "-c", "LD_LIBRARY_PATH=$PWD getent -s own passwd root; true")
    assert labels(findings) == [("warning", cause)]


def test_a_file_that_is_gone_is_not_said_to_have_been_absent(shop):
    shop.build(f"so ext.so {UDEV}; {program(OPEN)}")
    _, [finding] = run(shop, "sh", "-c", "./app; rm ext.so")
    assert finding["cause"] == "unexplained"
    assert "undefined symbol: udev_new" in json.dumps(finding)


@pytest.mark.parametrize(
    "build",
    ["exe app 'int main(void) {}' -Wl,--dynamic-linker=/absent/ld-linux-x86-64.so.2", "write app '#!/absent/sh'"],
)
def test_a_descendant_that_the_kernel_refuses_in_silence(shop, build):
    shop.build(f"{build}; write plain true; chmod +x app plain")
    assert labels(run(shop, "sh", "-c", "./app 2>&-; ./plain")[1]) == [("warning", "missing-interpreter")]


@pytest.mark.parametrize(
    ("words", "reason"),
    [([], "after --"), (["--", "absent-program"], "no such program"), (["--", "/etc/passwd"], "Permission denied")],
)
def test_wrong_usage(shop, words, reason):
    done = shop.ldwhy("run", *words)
    assert (done.returncode, done.stdout) == (2, "")
    assert reason in done.stderr


def test_no_number_of_later_refusals_hides_one(shop):
    body = """char name[99]; dlopen("./ext.so", RTLD_NOW);
        for (int i = 0; i < 210; i++) sprintf(name, "./no%d.so", i), dlopen(name, RTLD_NOW);"""
    shop.build(f"so ext.so {UDEV}; {program(body)}")
    _, findings = run(shop, "./app")
    assert any("undefined symbol: udev_new" in finding.get("loader_error", "") for finding in findings)
