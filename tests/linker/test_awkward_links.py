"""Lines that the model alone cannot judge: the verdict must be the real linker's, and the folder stay as it is."""

import os
import shlex
import shutil
import tempfile

import pytest
from conftest import LDWHY, Workshop

FILES = r"""
PART='int part(void) { return 0; }'
USE='int part(void); int main(void) { return part(); }'
object main.o "$USE"; object part.o "$PART"; write main.c "$USE"; write unused.c 'static int f(void) {}'
object gcc-lto.o "$PART" -flto; object fat-lto.o "$PART" -flto -ffat-lto-objects
CC=clang object llvm-lto.o "$PART" -flto; CC=clang object thin-lto.o "$PART" -flto=thin -g
ar rcs liblto.a gcc-lto.o
object dead-lto.o 'int gone(void); int dead(void) { return gone(); } int main(void) {}' -O2 -flto
SINE='double sin(double); double f(double x) { return sin(x); }'
object sine-lto.o "$SINE" -O2 -flto
printf 'BC\xc0\xde of a later release' >future.o
so libdata.so '__attribute__((visibility("protected"))) int data = 1; int *get(void) { return &data; }'
object copy.o 'extern int data; int main(void) { return data; }' -fno-pic
object tls.o '__thread int data;'
object far.o 'char big[3u << 30], after[9]; char *f(int i) { return i ? big : after; }' -fno-pic -fno-toplevel-reorder
object gets.o 'char *gets(char *); int main(void) { return !gets(0); }' -w
object symver.o 'int old(void) { return 0; } __asm__(".symver old, part@V0");'
gcc -c -xassembler -o stack.o - <<<'.text'
write gone.map 'V1 { global: part; removed; local: *; };'
write good.map 'V1 { global: part; local: *; };'
write parent.map 'V2 { global: part; } V1;'
write twice.map 'V1 { global: part; }; V1 { local: *; };'
write assert.ld 'ASSERT(0, "no room")'
write discard.ld 'SECTIONS { /DISCARD/ : { *part.o(.text) } } INSERT AFTER .text'
printf '\xef\xbb\xbfmain.o part.o\n' >mark.rsp
printf 'main.o \\\n part.o\n' >continued.rsp
printf 'main.o\r\npart.o\r\n' >dos.rsp
write writes.rsp '-Map=kept.map -o kept'
for i in $(seq 9000); do echo -Lno/such/folder; done >long.rsp
write module.f90 'module m
end module
end'
mkdir folder; for file in kept kept.map kept.d kept.tar; do write $file precious; done
"""

# LD stands for each of the four linkers.
LINES = """
gcc -fuse-ld=LD main.o gcc-lto.o
gcc -fuse-ld=LD main.o llvm-lto.o
gcc -fuse-ld=lld main.o fat-lto.o
gcc -fuse-ld=lld main.o liblto.a
gcc -fno-use-linker-plugin -fno-lto main.o gcc-lto.o
clang -fuse-ld=LD main.o gcc-lto.o
clang -fuse-ld=LD -flto main.o llvm-lto.o
gcc main.o part.o future.o
gcc -O2 -flto dead-lto.o
gcc -O2 -flto -shared sine-lto.o
gcc -O2 -flto -shared sine-lto.o -lm
gcc -fuse-ld=LD main.o part.o -Wl,--icf=all
gcc -fuse-ld=LD main.o part.o -Wl,-dead_strip
gcc -fuse-ld=LD main.o part.o -Wl,-z,nonsense
gcc -fuse-ld=LD main.o part.o -Wl,-z,nonsense,--fatal-warnings
gcc -fuse-ld=LD gets.o -Wl,--fatal-warnings
gcc main.o part.o stack.o -Wl,--fatal-warnings
gcc main.o part.o -Wl,--hash-style=quick
gcc -fuse-ld=LD -no-pie copy.o libdata.so
gcc -fuse-ld=LD -no-pie copy.o tls.o
gcc -fuse-ld=lld -no-pie main.o part.o far.o
gcc -fuse-ld=LD -shared part.o -Wl,--version-script=gone.map
gcc -fuse-ld=LD -shared part.o -Wl,--version-script=gone.map,--no-undefined-version
gcc -fuse-ld=LD -shared part.o -Wl,--version-script=parent.map
gcc -shared part.o -Wl,--version-script=twice.map
gcc -fuse-ld=LD -shared symver.o -Wl,--version-script=good.map
gcc main.o part.o assert.ld
gcc main.o part.o -Wl,-T,discard.ld
gcc -r main.o part.o -Wl,--gc-sections
gcc -r main.o
gcc -static-pie -shared part.o
gcc -fuse-ld=LD main.o part.o -Wl,-e,nowhere,--fatal-warnings
gcc main.o part.o -Wl,--defsym=one=1/0
gcc main.o part.o -Wl,-rpath
gcc main.o part.o -o
gcc @mark.rsp
clang @mark.rsp
gcc @continued.rsp
clang @continued.rsp
gcc @dos.rsp
gcc -fuse-ld=lld -Wl,@mark.rsp
clang -fuse-ld=LD -Wl,@mark.rsp
gcc main.o part.o @long.rsp
gcc -Wall -Werror main.c unused.c part.o
clang -Werror -std=c99 main.c part.o -lm
gcc main.o part.o -o absent/app
gcc main.o part.o -o folder
gcc main.o part.o -o part.o
gcc main.o part.o -Wl,-Map,absent/map
gcc main.o part.o -Wl,-Map=folder
gcc -fuse-ld=LD main.o part.o -o kept -Wl,-Map,kept.map,--dependency-file=kept.d
gcc main.o part.o --output=kept -Xlinker -Map -Xlinker kept.map -Wl,--out-implib,kept.d
gcc main.o part.o -Wl,@writes.rsp -Wl,--depe,kept.d
gcc -fuse-ld=gold main.o part.o -Wl,-okept,--print-symbol-counts,kept.d
gcc -fuse-ld=lld main.o part.o -Wl,--reproduce=kept.tar,--why-extract=kept.d,--time-trace
gcc -fuse-ld=mold main.o part.o -Wl,--repro
gcc -flto -save-temps=cwd -fdump-tree-all -fopt-info-all=kept.d main.c gcc-lto.o -MD -MF kept.d
clang -fuse-ld=lld -flto=thin -g -gsplit-dwarf main.o thin-lto.o -Wl,--thinlto-cache-dir=cache,--save-temps
clang -flto=thin main.o thin-lto.o -Wl,-plugin-opt,cache-dir=cache,-plugin-opt=save-temps
clang --coverage -g -gsplit-dwarf -ftime-trace main.c part.o
gfortran module.f90
ld.LD -shared part.o -Map kept.map
ld -shared part.o --no-such-option
"""
COMMANDS = list(
    dict.fromkeys(
        line.replace("LD", linker) for line in LINES.strip().split("\n") for linker in ["bfd", "gold", "lld", "mold"]
    )
)


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    shop = Workshop(tmp_path_factory.mktemp("awkward"))
    shop.build(FILES)
    return shop


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.mark.parametrize("command", COMMANDS)
def test_the_verdict_is_the_linkers(files, shop, command):
    shop.build(f"cp -a {shlex.quote(str(files.folder))}/. .")
    before = contents(shop.folder)
    answer = shop.ldwhy("link", "--", *command.split(), env={"TMPDIR": str(shop.scratch)})
    assert contents(shop.folder) == before
    assert os.listdir(shop.scratch) == []
    truth = shop.execute(*command.split(), *["-Wl,-z,defs"] * command.startswith(("gcc -O2", "clang -O2")))
    assert (answer.returncode == 0) == (truth.returncode == 0), answer.stdout + answer.stderr + truth.stderr
    assert "cannot tell" not in answer.stderr
    assert str(shop.scratch) not in answer.stdout


@pytest.mark.parametrize(
    ("command", "cause", "words"),
    [
        ("gcc main.o part.o -Wl,--icf=all", "unexplained", "unrecognized option '--icf=all'"),
        ("gcc -fuse-ld=lld main.o gcc-lto.o", "not-loadable", "gcc-lto.o holds LTO code of GCC"),
        ("gcc @mark.rsp", "damaged-file", "mark.rsp has a byte-order mark"),
        ("gcc main.o part.o -o absent/app", "unexplained", "absent/app"),
    ],
)
def test_a_refusal_is_one_finding(files, command, cause, words):
    [target] = files.report("link", "--", *command.split())["targets"]
    [finding] = target["findings"]
    assert (target["verdict"], finding["cause"]) == ("fails", cause)
    assert words in finding["message"]


def test_a_command_is_corrected_only_if_it_then_links(files):
    [target] = files.report("link", "--", "gcc", "@mark.rsp")["targets"]
    assert target["corrected_command"] == ["gcc", "main.o", "part.o"]
    [target] = files.report("link", "--", "gcc", "main.o", "-Wl,--icf=all")["targets"]
    assert "corrected_command" not in target
    assert any("--icf=all" in finding["message"] for finding in target["findings"])


def test_an_extension_is_linked_as_it_is_typed(shop):
    shop.build("""
        INIT='void *PyModule_Create2(); void *PyInit_ext() { return PyModule_Create2(); }'
        object ext.o "$INIT"
        object dead.o 'int gone(); __attribute__((visibility("hidden"))) int dead() { return gone(); }' -O2 -flto
        object sine.o 'double sin(double); double f(double x) { return sin(x); }' -O2 -flto""")
    for more, status in [("", 0), ("-Wl,--no-undefined", 1), ("dead.o", 0), ("sine.o", 1), ("sine.o -lm", 0)]:
        done = shop.ldwhy("link", "--", "gcc", "-O2", "-shared", "ext.o", *more.split())
        assert done.returncode == status, more + done.stdout


# Runs a command as on a kernel that lacks the system calls LACKS and LACKS_TOO.
OLDER_KERNEL = """
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>
int main(int count, char **words) {
  struct sock_filter rules[] = {
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0), BPF_JUMP(BPF_JMP | BPF_JEQ, LACKS, 2, 0),
      BPF_JUMP(BPF_JMP | BPF_JEQ, LACKS_TOO, 1, 0), BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW),
      BPF_STMT(BPF_RET, SECCOMP_RET_ERRNO | ENOSYS)};
  struct sock_fprog filter = {5, rules};
  if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) || prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter)) return 99;
  return execv(words[1], words + 1);
}"""


def older_kernel(shop, lacks_too="SYS_landlock_create_ruleset"):
    shop.build(f"exe $SCRATCH/older '{OLDER_KERNEL}' -DLACKS=SYS_landlock_create_ruleset -DLACKS_TOO={lacks_too}")
    return [shop.scratch / "older"]


@pytest.fixture(params=["as it is", "without Landlock"])
def kernel(request, shop):
    """The words that start ldwhy on such a kernel."""
    if request.param == "as it is":
        return []
    if shop.execute("unshare", "-Urm", "true").returncode:
        pytest.skip("namespaces are not allowed here")
    return older_kernel(shop)


def link_with_wrapper(shop, flag, *words, first=":", kernel=()):
    """Links an LTO object that was compiled with `flag`, and sees that the file `kept` stays."""
    shop.build(f"""
        write a.c 'int main() {{}}'; gcc -c a.c -flto {flag}; write kept precious
        printf '%s\\n' '#!/bin/sh' {shlex.quote(first)} 'exec gcc "$@"' >my-gcc; chmod +x my-gcc""")
    before = contents(shop.folder)
    done = shop.execute(*kernel, LDWHY, "link", "--", *words)
    assert contents(shop.folder) == before
    return done


@pytest.mark.parametrize("compiler", ["gcc", "./my-gcc"])
def test_a_listing_that_an_lto_object_asks_for_is_not_written(shop, compiler):
    assert link_with_wrapper(shop, "-Wa,-alh=kept", compiler, "a.o").returncode == 0


@pytest.mark.parametrize(
    "words", ["./my-gcc a.c -Xassembler -al=kept", f"{shutil.which('clang-19') or 'clang'} a.c -MJ kept"]
)
def test_a_file_that_a_compiler_option_names_is_not_written(shop, words):
    assert link_with_wrapper(shop, "", *words.split()).returncode == 0


@pytest.mark.parametrize("compiler", ["gcc", "./my-gcc"])
def test_the_kernel_stops_a_write_that_is_not_foreseen(shop, kernel, compiler):
    first = 'echo "$@" >>kept; echo >new; rm a.o'
    done = link_with_wrapper(shop, "", compiler, "a.c", "-Wa,--MD,kept", first=first, kernel=kernel)
    assert done.returncode == 0  # The assembler only warns that it cannot write.


@pytest.mark.parametrize("file", ["a.o", "a.c"])
@pytest.mark.parametrize("quiet", ["", "2>/dev/null"])
@pytest.mark.parametrize("spared", ["-###", "nothing"])
def test_a_wrapper_that_must_write_elsewhere_gets_no_verdict(shop, kernel, file, quiet, spared):
    log = f'[ "$1" = "{spared}" ] || echo "$@" {quiet} >>kept || exit 1'
    done = link_with_wrapper(shop, "", "./my-gcc", file, first=log, kernel=kernel)
    assert (done.returncode, "cannot tell" in done.stderr) == (2, True)


def test_a_file_in_shared_memory_is_no_device(shop, kernel):
    with tempfile.NamedTemporaryFile(dir="/dev/shm") as file:
        log = f'echo "$@" >>{file.name}'
        assert link_with_wrapper(shop, "", "./my-gcc", "a.o", first=log, kernel=kernel).returncode == 0
        assert file.read() == b""


def test_nothing_is_run_where_nothing_can_confine_it(shop):
    kernel = older_kernel(shop, "SYS_unshare")
    done = link_with_wrapper(shop, "", "./my-gcc", "a.o", first="echo >>kept", kernel=kernel)
    assert (done.returncode, "cannot tell" in done.stderr, "--unconfined" in done.stderr) == (2, True, True)
    assert shop.execute(*kernel, LDWHY, "link", "--unconfined", "--", "./my-gcc", "a.o").returncode == 0


def test_where_the_linker_cannot_be_asked_only_a_failure_is_told(files):
    nowhere = {"TMPDIR": "/no/such/folder"}
    assert files.ldwhy("link", "--", "gcc", "main.o", "-Wl,--version").returncode == 1
    for done in [
        files.ldwhy("link", "--", "gcc", "main.o", "part.o", env=nowhere),
        files.ldwhy("link", "--", "gcc", "main.o", "part.o", "-Wl,--version"),
        files.ldwhy("link", "--", "clang", "-flto=thin", "main.o", "thin-lto.o", "-Wl,-plugin-opt=thinlto-index-only"),
    ]:
        assert (done.returncode, "cannot tell" in done.stderr) == (2, True)
