"""What ptrace changes in signals, waits and transfers does not show in a program."""

import os
import signal
import subprocess

import pytest
from conftest import LDWHY
from observe.watching import COMPILERS, compare, in_turn, program

TRAP_HELPERS = """void on_trap(int s) { puts("handled"); }
    void mask(int how, int all) {
      sigset_t s; all ? sigfillset(&s) : sigemptyset(&s); sigaddset(&s, SIGTRAP); pthread_sigmask(how, &s, 0); }
    void *load(void *unused) {
      sigset_t s; struct sigaction a; dlclose(dlopen("libm.so.6", 2)); sigprocmask(0, 0, &s); sigaction(SIGTRAP, 0, &a);
      printf("%d %d %x;", sigismember(&s, SIGTRAP), a.sa_handler == on_trap ? 2 : a.sa_handler == SIG_IGN, a.sa_flags);
    }
    void *work(void *unused) { mask(SIG_BLOCK, 1); load(0); }"""
TRAPS = {
    "worker": "signal(SIGTRAP, on_trap); pthread_t t; pthread_create(&t, 0, work, 0); pthread_join(t, 0);",
    "blocked": "signal(SIGTRAP, on_trap); mask(SIG_BLOCK, 0); load(0); mask(SIG_UNBLOCK, 0); load(0);",
    "default": "mask(SIG_BLOCK, 0); load(0);",
    "all-others": "signal(SIGTRAP, on_trap); mask(SIG_BLOCK, 1); mask(SIG_UNBLOCK, 0); load(0);",
    "all-others-default": "mask(SIG_BLOCK, 1); mask(SIG_UNBLOCK, 0); load(0); mask(SIG_BLOCK, 0);",
    "pending": "signal(SIGTRAP, on_trap); mask(SIG_BLOCK, 0); raise(SIGTRAP); load(0); mask(SIG_UNBLOCK, 0);",
    "ignored": "signal(SIGTRAP, SIG_IGN); load(0);",
    "inherited": 'if (argc == 2) signal(SIGTRAP, SIG_IGN), execl(*argv, *argv, argv[1], "", NULL); load(0);',
    "one-shot": "sigaction(SIGTRAP, &(struct sigaction){.sa_handler = on_trap, .sa_flags = SA_RESETHAND}, 0);"
    "raise(SIGTRAP); mask(SIG_BLOCK, 0); load(0);",
    "in-handler": "signal(SIGTRAP, (void *)load); raise(SIGTRAP);",
    "in-other-handler": "struct sigaction a = {.sa_handler = (void *)load}; sigaddset(&a.sa_mask, SIGTRAP);"
    "sigaction(SIGUSR1, &a, 0); raise(SIGUSR1); load(0); mask(SIG_BLOCK, 0);",
    "late": "for (int i = 0; i < 3000; i++) getppid(); mask(SIG_BLOCK, 0); load(0);",
}


@pytest.mark.parametrize("cc", COMPILERS)
def test_breakpoints_leave_sigtrap_as_it_was(shop, cc):
    cases, script = in_turn(TRAPS.values())
    output, unwatched = compare(shop, program(cases + 'raise(SIGTRAP); puts("alive");', TRAP_HELPERS, cc), script)
    assert (output.count("alive"), unwatched) == (len(TRAPS), "")


def test_sigtrap_is_handled_while_another_thread_is_at_a_breakpoint(shop):
    helpers = """volatile int count, stop; void on_trap(int s) { count++; }
        void *work(void *unused) {
          sigset_t all; sigfillset(&all); pthread_sigmask(SIG_BLOCK, &all, 0);
          while (!stop) dlopen("libc.so.6", 2); }"""
    body = """pthread_t other; signal(SIGTRAP, on_trap); pthread_create(&other, 0, work, 0); usleep(20000);
        for (int i = 0; i < 500; i++) raise(SIGTRAP);
        stop = 1; pthread_join(other, 0); printf("%d", count);"""
    output, unwatched = compare(shop, program(body, helpers), "./app")
    assert (output, "SIGTRAP" in unwatched) == ("500", True)


def test_a_fast_timer_does_not_hold_a_program_up_for_ever(shop):
    body = """signal(SIGALRM, count); ualarm(40, 40);
        for (volatile int i = 0; i < 3000000 || ticks < 2000; i += i < 3000000);
        ualarm(0, 0); printf("done");"""
    assert compare(shop, program(body, "volatile int ticks; void count(int s) { ticks++; }"), "./app")[0] == "done"


LIMIT = "SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){0, 300000}, sizeof(struct timeval)"
LOCAL = "socketpair(AF_UNIX, SOCK_STREAM, 0, ends);"
LISTEN = """struct sockaddr_in place = {AF_INET, 0, {htonl(INADDR_LOOPBACK)}}; socklen_t size = sizeof place;
    int listener = socket(AF_INET, SOCK_STREAM, 0); bind(listener, (void *)&place, size); listen(listener, 1);
    getsockname(listener, (void *)&place, &size);"""
CONNECT = """ends[1] = socket(AF_INET, SOCK_STREAM, 0); connect(ends[1], (void *)&place, size);
    *ends = accept(listener, 0, 0);"""
WAITS = [
    ("", "epoll_wait(epoll_create(1), room, 1, 300)"),
    ("", "epoll_pwait(epoll_create(1), room, 1, 300, &none)"),
    ("", "sigtimedwait(&none, 0, &limit)"),
    (f"{LOCAL} setsockopt(*ends, {LIMIT});", "read(*ends, room, 1)"),
    (f"{LISTEN} setsockopt(listener, {LIMIT}); {CONNECT}", "recv(*ends, room, 1, 0)"),
    ("int set = semget(0, 1, 0600);", "semtimedop(set, &(struct sembuf){0, -1}, 1, &limit); semctl(set, 0, IPC_RMID)"),
]


@pytest.mark.parametrize("cc", COMPILERS)
def test_ignored_signals_do_not_put_off_the_end_of_a_wait(shop, cc):
    # The signals go on until the wait is over, so a limit that starts afresh is never reached.
    cases, script = in_turn(
        [f'{setup} errno = 0; int result = {call}; printf("%d %d ", result, errno);' for setup, call in WAITS]
    )
    body = f"""long room[9]; int ends[2]; sigset_t none; struct timespec limit = {{0, 300000000}}, from, to;
        sigemptyset(&none); int parent = getpid(), child = fork();
        if (!child) {{ for (int i = 0; i < 1000; i++) usleep(20000), kill(parent, SIGWINCH); _exit(0); }}
        clock_gettime(CLOCK_MONOTONIC, &from); {cases} clock_gettime(CLOCK_MONOTONIC, &to);
        int is_early = (to.tv_sec - from.tv_sec) * 1000000000LL + to.tv_nsec - from.tv_nsec < 290000000;
        puts(is_early ? "early" : waitpid(child, 0, WNOHANG) ? "put off" : "in time"); kill(child, SIGKILL);"""
    output, _ = compare(shop, program(body, cc=cc), f"({script.replace(';', ' &')}; wait) | sort")
    assert output.count("in time") == len(WAITS)


def test_a_signal_with_a_handler_still_ends_a_wait(shop):
    body = """long room[9]; signal(SIGUSR1, (void *)getpid); int parent = getpid(), child = fork();
        while (!child) usleep(50000), kill(parent, SIGWINCH), usleep(50000), kill(parent, SIGUSR1);
        printf("%d", epoll_wait(epoll_create(1), room, 1, 30000) < 0 && errno == EINTR); kill(child, SIGKILL);"""
    assert compare(shop, program(body), "./app") == ("1", "")


BUSY_THREAD = """volatile int stop; void *work(void *unused) { while (!stop) getppid(); }
    void start_work(void) { pthread_t other; pthread_create(&other, 0, work, 0); }"""


@pytest.mark.parametrize(
    ("number", "cause", "code"),
    [
        ("SIGALRM", "ualarm(5000, 0)", "SI_KERNEL"),
        ("SIGUSR1", "if (!fork()) usleep(5000), kill(getppid(), SIGUSR1), _exit(0)", "SI_USER"),
        ("SIGCHLD", "if (!fork()) usleep(5000), _exit(0)", "CLD_EXITED"),
    ],
    ids=["alarm", "kill", "child"],
)
def test_the_main_thread_gets_the_signals_of_its_process(shop, number, cause, code):
    helpers = f"""{BUSY_THREAD} volatile int got, right;
        void on(int s, siginfo_t *details, void *c) {{
          right += gettid() == getpid() && details->si_code == {code}; got++; }}"""
    # Without ldwhy too, another thread takes one now and then.
    body = f"""sigaction({number}, &(struct sigaction){{.sa_sigaction = on, .sa_flags = SA_SIGINFO}}, 0); start_work();
        for (int i = 0; i < 40; i++) {{ {cause}; while (got == i) usleep(50000); }}
        printf("%d %d", got, right > 36);"""
    assert compare(shop, program(body, helpers), "./app") == ("40 1", "")


TRANSFER = f"""{BUSY_THREAD} static unsigned data[1 << 18], got[1 << 18]; int ends[2];
    struct iovec *pieces(void *start) {{
      static struct iovec all[4];
      all[0] = (struct iovec){{start, 100001}}; all[2] = (struct iovec){{start + 100001, 7}};
      all[3] = (struct iovec){{start + 100008, sizeof data - 100008}}; return all; }}
    void fill(void) {{ for (int i = 0; i < 1 << 18; i++) data[i] = i; }}
    void drain(int signal) {{
      if (fork()) {{ close(*ends); return; }}
      close(ends[1]); usleep(50000);
      for (long at = 0, n; at < sizeof got && (n = read(*ends, (char *)got + at, 30000)) > 0; at += n)
        kill(getppid(), signal);
      printf("same %d, ", !memcmp(data, got, sizeof data)); exit(0); }}
    void feed(void) {{
      if (fork()) {{ close(ends[1]); return; }}
      for (long at = 0; at < sizeof data; at += 65536)
        write(ends[1], (char *)data + at, 65536), usleep(2000), kill(getppid(), SIGWINCH);
      exit(0); }}
    long sent(long count) {{ if (count < sizeof data) close(ends[1]); wait(0); return count; }}
    long received(long count) {{ wait(0); printf("same %d, ", !memcmp(data, got, sizeof data)); return count; }}"""
TERMINAL = """struct termios raw; *ends = posix_openpt(O_RDWR | O_NOCTTY); unlockpt(*ends);
    ends[1] = open(ptsname(*ends), O_RDWR | O_NOCTTY);
    tcgetattr(ends[1], &raw); cfmakeraw(&raw); tcsetattr(ends[1], TCSANOW, &raw);"""
FILE = "FILE *file = tmpfile(); write(fileno(file), data, sizeof data); rewind(file); lseek(fileno(file), 0, 0);"
MESSAGE = "&(struct msghdr){{.msg_iov = pieces({}), .msg_iovlen = 4}}"
SENDS = [
    ("pipe(ends);", "write(ends[1], data, sizeof data)"),
    ("pipe(ends);", "writev(ends[1], pieces(data), 4)"),
    ("pipe(ends); start_work();", "writev(ends[1], pieces(data), 4)"),
    (TERMINAL, "write(ends[1], data, sizeof data)"),
    (LOCAL, "write(ends[1], data, sizeof data)"),
    (LOCAL, "send(ends[1], data, sizeof data, 0)"),
    (LOCAL, f"sendmsg(ends[1], {MESSAGE.format('data')}, 0)"),
    (LOCAL + FILE, "sendfile(ends[1], fileno(file), 0, sizeof data)"),
]
RECEIVES = [
    (LOCAL, "recv(*ends, got, sizeof got, MSG_WAITALL)"),
    (LISTEN + CONNECT, f"recvmsg(*ends, {MESSAGE.format('got')}, MSG_WAITALL)"),
]


@pytest.mark.parametrize("cc", COMPILERS)
def test_ignored_signals_do_not_cut_a_transfer_short(shop, cc):
    bodies = [f"{setup} drain(SIGWINCH); count = sent({call});" for setup, call in SENDS]
    bodies += [f"{setup} feed(); count = received({call});" for setup, call in RECEIVES]
    cases, script = in_turn(bodies)
    output, _ = compare(shop, program(f'long count; fill(); {cases} printf("%ld\\n", count);', TRANSFER, cc), script)
    assert output == "same 1, 1048576\n" * len(bodies)


def test_nor_a_read_of_random_bytes(shop):
    body = """static char room[30000000]; int parent = getpid(), child = fork();
        while (!child) usleep(500), kill(parent, SIGWINCH);
        printf("%zd ", getrandom(room, sizeof room, 0));
        printf("%zd", read(open("/dev/urandom", O_RDONLY), room, sizeof room)); kill(child, SIGKILL);"""
    assert compare(shop, program(body), "./app") == ("30000000 30000000", "")


def test_a_transfer_still_ends_early_for_its_own_reasons(shop):
    bodies = [
        "pipe(ends); signal(SIGUSR1, (void *)getpid); int parent = getpid(), child = fork();"
        "while (!child) usleep(50000), kill(parent, SIGWINCH), usleep(50000), kill(parent, SIGUSR1);"
        "count = write(ends[1], data, sizeof data); kill(child, SIGKILL);",
        "pipe2(ends, O_NONBLOCK); count = write(ends[1], data, sizeof data);",
        "pipe(ends); signal(SIGPIPE, SIG_IGN); if (!fork()) poll(&(struct pollfd){*ends, POLLIN}, 1, -1), _exit(0);"
        "close(*ends); count = write(ends[1], data, sizeof data);",
        f"{LOCAL} write(ends[1], data, 65536); if (!fork()) usleep(99000), _exit(0);"
        "close(ends[1]); count = recv(*ends, got, sizeof got, MSG_WAITALL);",
        "socketpair(AF_UNIX, SOCK_DGRAM, 0, ends); if (!fork()) usleep(99000), write(ends[1], data, 65536),"
        "kill(getppid(), SIGWINCH), _exit(0); count = recv(*ends, got, sizeof got, MSG_WAITALL);",
    ]
    cases, script = in_turn(bodies)
    output, _ = compare(shop, program(f'long count; {cases} printf("%ld ", count); wait(0);', TRANSFER), script)
    assert output == "65536 " * len(bodies)


@pytest.mark.parametrize("is_interrupted", [False, True])
def test_a_background_job_is_not_let_go_in_the_midst_of_a_write(shop, is_interrupted):
    body = 'static char data[1 << 20]; fprintf(stderr, "wrote %zd", write(open("gate", O_WRONLY), data, sizeof data));'
    shop.build(program(body))
    os.mkfifo(shop.folder / "gate")
    command = [LDWHY, "run", "--", "sh", "-c", "./app &"]
    with (
        subprocess.Popen(command, cwd=shop.folder, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as ldwhy,
        open(shop.folder / "gate", "rb") as gate,
    ):
        assert b"waiting for a background job" in ldwhy.stderr.readline()
        if is_interrupted:
            ldwhy.send_signal(signal.SIGINT)
            ldwhy.wait(60)
        count = len(gate.read())
        assert (count < 1 << 20, ldwhy.wait(60)) == (is_interrupted, 2)
        assert f"wrote {count}".encode() in ldwhy.stderr.read()
