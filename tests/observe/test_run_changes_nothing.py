"""Real programs leave the same files, output and status with ldwhy run as without it."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from conftest import LDWHY, Workshop
from observe.watching import compare, program

needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="changes user")
AS_NOBODY = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"]

POOL = """import multiprocessing, os, subprocess, sys, threading
def work(n):
    import _sqlite3, _ssl
    return n * n
if __name__ == "__main__":
    for method in "fork", "spawn", "forkserver":
        with multiprocessing.get_context(method).Pool(2) as pool:
            print(pool.map(work, range(4)), flush=True)
    threads = [threading.Thread(target=subprocess.run, args=(f"echo {n} >{n}",), kwargs={"shell": True})
               for n in range(8)]
    [thread.start() for thread in threads], [thread.join() for thread in threads]
    sys.exit(3)
"""
REUSE = """import os
os.closerange(3, 1024)
files = [open(f"out{n}", "w") for n in range(40)]
import _decimal
print([file.fileno() for file in files])
"""
DAEMON = program("""if (fork()) return 0;
    setsid(); if (fork()) return 0;
    for (int i = 0; i < 99; i++) close(i);
    FILE *log = fopen("log", "w"), *pid = fopen("pid.new", "w");
    fprintf(log, "%d %d", fileno(log), !dlopen("libm.so.6", RTLD_NOW)); fclose(log);
    fprintf(pid, "%d", getpid()); fclose(pid); rename("pid.new", "pid"); pause();""")
STOP_DAEMON = (
    "./app; until [ -e pid ]; do sleep .02; done; kill $(cat pid); while kill -0 $(cat pid) 2>&-; do sleep .02; done"
)
MAKE = """write a.c 'int main(void) { return 2; }'
    printf 'all: a b\\n\\t./a\\na b: a.c\\n\\t@$(CC) -s a.c -o $@\\n' >Makefile"""
IGNORED_SIGNAL = program("""struct epoll_event event; int ends[2], set = epoll_create1(0); pipe(ends);
    epoll_ctl(set, EPOLL_CTL_ADD, ends[0], &(struct epoll_event){EPOLLIN});
    if (!fork()) { usleep(50000); kill(getppid(), SIGWINCH); usleep(50000); _exit(write(ends[1], "", 1)); }
    printf("%d", epoll_wait(set, &event, 1, -1));""")
OWN_TRAP = program("""sigset_t all; signal(SIGTRAP, (void (*)(int))getpid); dlopen("libm.so.6", 2); raise(SIGTRAP);
    sigfillset(&all); sigprocmask(SIG_SETMASK, &all, 0); dlopen("libz.so.1", 2);
    sigprocmask(SIG_SETMASK, 0, &all); printf("%d", sigismember(&all, SIGTRAP));""")
EXEC_FROM_THREAD = program(
    "pthread_t thread; pthread_create(&thread, 0, start, 0); pthread_exit(0);",
    'void *start(void *unused) { usleep(20000); execlp("echo", "echo", "replaced", NULL); }',
)
BIG_TLS = """so libtls.so '__thread char big[9999] __attribute__((tls_model("initial-exec")));
    int a(void) { return *big; }'
    exe app "$MAIN" libtls.so $(runpath $HERE)"""
LEAK = program('*(void *volatile *)malloc(8) = 0; return !dlopen("libm.so.6", 2);') + " -fsanitize=address"
SETTING = "env; ls /proc/self/fd; grep -E '^Sig(Blk|Ign)' /proc/self/status; umask; ulimit -n -s"
ASKS_FOR_DEBUGGER = program('return system("grep TracerPid: /proc/$PPID/status /proc/self/status");')


@pytest.fixture(scope="module")
def public_ldwhy():
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)
        yield shutil.copy(LDWHY, folder)


@pytest.fixture(name="shop")
def shop_for_every_user(public_ldwhy):
    with tempfile.TemporaryDirectory() as top:
        shop = Workshop(Path(top))
        Path(top).chmod(0o755)
        shop.folder.chmod(0o777)
        (shop.scratch / LDWHY.name).symlink_to(public_ldwhy)
        yield shop


@pytest.mark.parametrize(
    ("build", "script", "sign"),
    [
        (":", "exec 3>kept; seq 99999 | sort -r | tee all | tail -1; /bin/echo hi >&3; yes | head -1; exit 4", "y\n"),
        (f"write pool.py '{POOL}'", f"{sys.executable} -B pool.py", "[0, 1, 4, 9]"),
        (":", f"{sys.executable} -c '{REUSE}'", "[3, 4, 5,"),
        (DAEMON, STOP_DAEMON + "; rm pid; cat log", "0 0"),
        (MAKE, "make -j2", "Error 2"),
        (":", SETTING + "; env -i env", "SigIgn"),
        (":", "head -c 5000000 /dev/zero | tr '\\0' x", "xxx"),
        (":", "sleep 9 & kill -STOP $!; sleep .1; kill -CONT $!; kill $!; wait $! 2>&-; echo $?", "143"),
        (IGNORED_SIGNAL, "./app", "1"),
        (program('return system("echo launched");') + " -static", "./app", "launched"),
        (OWN_TRAP, "./app", "1"),
        (EXEC_FROM_THREAD, "./app", "replaced"),
        (BIG_TLS, "./app; echo $?", "0"),
        (LEAK, "./app 2>&1 | grep -o 'SUMMARY.*'", "8 byte(s) leaked"),
        ("so audit.so 'unsigned la_version(unsigned v) { return v; }'", "LD_AUDIT=./audit.so env echo on", "on"),
        (":", "LD_DEBUG=files /bin/true 2>&1 | grep -c 'calling init'; ldd /bin/sh | grep -c libc.so", "2\n1"),
    ],
    ids=[
        "pipeline",
        "python",
        "descriptors",
        "daemon",
        "make",
        "setting",
        "flood",
        "jobs",
        "epoll",
        "static",
        "trap",
        "thread",
        "tls",
        "leaks",
        "audit",
        "debug",
    ],
)
def test_a_program_that_is_watched(shop, build, script, sign):
    output, unwatched = compare(shop, build, script)
    assert sign in output
    assert not unwatched


def test_an_orphan_gets_the_parent_that_it_would_have_had(shop):
    body = """int ends[2]; char end; pipe(ends);
        if (fork()) return close(ends[1]), read(*ends, &end, 1);
        int parent = getpid(); if (fork()) return 0;
        while (getppid() == parent) usleep(999);
        printf("adopted by %d", getppid());"""
    assert "adopted" in compare(shop, program(body), "./app")[0]


@pytest.mark.parametrize(
    ("build", "script", "sign", "reason"),
    [
        (program('printf("%d", !dlopen("./b.so", 2));') + " -static", "./app", "1", "static"),
        (program('printf("%ld", syscall(SYS_ptrace, PTRACE_TRACEME));'), "./app", "0", "debugger"),
        (":", "strace -e trace=exit_group /bin/true", "exit_group(0)", "debugger"),
        (ASKS_FOR_DEBUGGER, "./app | grep -c ':.0$'", "2", "debugger"),
        (program('return !dlmopen(LM_ID_NEWLM, "libm.so.6", 2);'), "./app; echo $?", "0", "dlmopen"),
    ],
    ids=["static-opener", "traced", "strace", "asks", "dlmopen"],
)
def test_a_program_that_cannot_be_watched(shop, build, script, sign, reason):
    output, unwatched = compare(shop, build, script)
    assert sign in output
    assert reason in unwatched


@needs_root
@pytest.mark.parametrize("ldwhy_under", [[], ["setpriv", "--bounding-set=-sys_ptrace"]], ids=["root", "container"])
def test_a_change_of_user_or_root(shop, ldwhy_under):
    jail = "mkdir jail; cp -L --parents /bin/echo $(ldd /bin/echo | grep -o '/[^ ]*') jail"
    script = f"{' '.join(AS_NOBODY)} sh -c 'id -u; /bin/echo hi >data'; /usr/sbin/chroot jail /bin/echo in"
    assert compare(shop, jail, script, ldwhy_under)[0] == "65534\nin\n"


@needs_root
@pytest.mark.parametrize("mode", ["4755", "4711"])
def test_a_setuid_program_keeps_its_privileges(shop, mode):
    if os.statvfs(shop.folder).f_flag & os.ST_NOSUID:
        pytest.skip("mounted nosuid")
    build = program('printf("%d", geteuid());') + f"; chmod {mode} app"
    output, unwatched = compare(shop, build, "./app; exec ./app", AS_NOBODY)
    assert (output, "setuid" in unwatched) == ("00", True)
    direct = shop.execute(*AS_NOBODY, shop.scratch / LDWHY.name, "run", "--", "./app")
    assert (direct.returncode, direct.stderr[:6]) == (2, "0ldwhy")


@needs_root
@pytest.mark.parametrize(("cc", "mode"), [("gcc", "4755"), ("gcc", "4711"), ("i686-linux-gnu-gcc", "4711")])
def test_so_does_one_that_is_started_through_a_descriptor(shop, cc, mode):
    if os.statvfs(shop.folder).f_flag & os.ST_NOSUID:
        pytest.skip("mounted nosuid")
    body = """if (argc == 1) fexecve(open("own", O_PATH), (char *[]){"a", "b", 0}, (char *[]){"C=d", 0});
        printf("%d %s %s", geteuid(), argv[1], getenv("C"));"""
    build = program(body, cc=cc) + f"; cp app own; chmod {mode} own"
    output, unwatched = compare(shop, build, "./app", AS_NOBODY)
    assert (output, "setuid" in unwatched) == ("0 b d", True)


def test_a_program_that_closes_its_memory(shop):
    body = 'prctl(PR_SET_DUMPABLE, 0); fork() && wait(0); printf("%d", !dlopen("libm.so.6", 2));'
    output, unwatched = compare(shop, program(body), "./app", AS_NOBODY if os.geteuid() == 0 else ())
    assert (output, "closed" in unwatched) == ("00", True)


def test_a_background_job_outlives_ldwhy(shop):
    script = "(read word <gate; /bin/echo $word; /bin/echo $word >data) &"
    os.mkfifo(shop.folder / "gate")
    with subprocess.Popen(
        [LDWHY, "run", "--", "sh", "-c", script], cwd=shop.folder, stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as ldwhy:
        ldwhy.stdout.read()
        assert ldwhy.wait() == 2
        (shop.folder / "gate").write_text("later\n")
        assert ldwhy.stderr.read().endswith(b"went on running after the command had ended\nlater\n")
    assert (shop.folder / "data").read_text() == "later\n"


def test_jobs_that_are_stopped_or_busy_opening_libraries_are_let_go_unharmed(shop):
    work = 'void *work(void *unused) { while (access("enough", F_OK)) dlclose(dlopen("libm.so.6", 2)), usleep(99); }'
    body = """pthread_t other; if (argc > 1) raise(SIGSTOP);
        pthread_create(&other, 0, work, 0); work(0); pthread_join(other, 0); puts("whole");"""
    shop.build(program(body, work))
    script = """"$0" run -- sh -c './app & ./app stop & echo $! >pid' >/dev/null
        grep -c 'T (stopped)' /proc/$(cat pid)/status; touch enough; kill -CONT $(cat pid)"""
    done = shop.execute("sh", "-c", script, LDWHY)
    assert (done.stdout, done.stderr.count("whole")) == ("1\n", 2)


@pytest.mark.parametrize("closed", ["<&-", "2>&-"])
def test_a_closed_stream_stays_closed(shop, closed):
    test = f"test ! -e /proc/$$/fd/{'0' if closed == '<&-' else '2'} && echo words && touch closed"
    assert shop.execute("sh", "-c", f'"$@" {closed}', "sh", LDWHY, "run", "--", "sh", "-c", test).returncode == 0
    assert (shop.folder / "closed").exists()


def test_a_reader_that_leaves_ends_the_writer(shop):
    done = shop.execute("sh", "-c", '"$0" run -- yes 2>&1 >report | head -1', LDWHY)
    assert done.stdout == "y\n"
    assert "Broken pipe" in (shop.folder / "report").read_text()


def test_the_c_library_may_open_what_is_loaded_already(shop):
    body = "int backtrace(void **, int); void *frames[4]; return !backtrace(frames, 4);"
    shop.build(program(body) + " -lgcc_s")
    done = shop.ldwhy("run", "--", "./app")
    assert (done.returncode, "dlmopen" in done.stdout + done.stderr) == (0, False)
