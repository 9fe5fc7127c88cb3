"""`link -p` and `flags` run nothing that only the examined files name, until --trust names it."""

import os
import shlex

import pytest
from conftest import Workshop

# So that a tool which is run can leave its mark.
UNCONFINED = "--unconfined"
# Each tool leaves a mark in one way or another, and also says it aloud.
TREE = r"""
mkdir -p b/CMakeFiles/t.dir b/tools source
echo "$PWD/b/CMakeFiles/t.dir" >b/CMakeFiles/TargetDirectories.txt
object b/a.o "$B"; write b/a.c "$B"; ar rc b/libq.a b/a.o
for tool in gcc clang ld ld.lld as ninja make; do
  write b/tools/$tool "#!/bin/sh
echo $tool >>'$PWD/ran' || { echo THE TREE RAN >&2; exit 1; }
PATH=/usr/bin exec $tool \"\$@\""
  chmod +x b/tools/$tool
done
cp b/tools/gcc b/tools/ld b/tools/ninja b; cp b/tools/gcc source; cp b/tools/gcc b/tools/wrap; cp b/tools/ld b/my-ld
ln -s "$(command -v clang)" b/tools/linked-clang
shared b/plugin.so "#include <stdio.h>
#include <stdlib.h>
__attribute__((constructor)) void mark(void) { fopen(\"$PWD/ran\", \"a\"); fputs(\"THE TREE RAN\", stderr); exit(1); }"
cp b/plugin.so b/libc.so.6
write b/own.specs '*linker:
./tools/ld'
cp b/own.specs b/specs; write b/own.cfg -Btools; write b/driver.rsp -Btools; write b/linker.rsp '-plugin ./plugin.so'
printf -- '-L \\\n -Btools' >b/sly.rsp
"""


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    shop = Workshop(tmp_path_factory.mktemp("tree"))
    shop.build(TREE)
    return shop


@pytest.fixture
def tree(built):
    for name in ["ran", "b/build.ninja"]:
        (built.folder / name).unlink(missing_ok=True)
    return built


def judge(tree, command, *options, env=None):
    (tree.folder / "b/CMakeFiles/t.dir/link.txt").write_text(f"{command} -shared -o l.so\n")
    return tree.ldwhy("link", UNCONFINED, "-p", "b", *options, env=env)


def has_run(tree, done):
    return (tree.folder / "ran").exists() or "THE TREE RAN" in done.stdout + done.stderr


@pytest.mark.parametrize(
    "command",
    [
        "./tools/gcc a.o",
        "../source/gcc a.o",
        "/usr/bin/../..TOP/b/tools/gcc a.o",
        "tools/linked-clang a.o",
        "tools/ld a.o",
        "ccache tools/gcc a.o",
        "PATH=tools gcc a.o",
        "env COMPILER_PATH=tools gcc a.o",
        "LD_PRELOAD=./plugin.so gcc a.o",
        "gcc a.o -Btools",
        "gcc a.o -B tools/",
        "gcc a.o -B./my-",
        "gcc a.o --prefix=tools",
        "gcc a.o @driver.rsp",
        "gcc a.o -specs=own.specs",
        "gcc a.o --spec own.specs",
        "gcc a.o -wrapper tools/wrap",
        "gcc a.c -fplugin=./plugin.so",
        "gcc a.c -Wp,-DX,-fplugin=./plugin.so",
        "gcc a.c -Xpreprocessor -fplugin=./plugin.so",
        "gcc a.c -Xpreprocessor @driver.rsp",
        "gcc a.c -Wa,@driver.rsp",
        "clang a.c -Xpreprocessor -load -Xpreprocessor ./plugin.so",
        "clang a.c -Xclang=-load -Xclang=./plugin.so",
        "clang a.c -Xarch_host -fplugin=./plugin.so",
        "gcc a.o -Tbss -Xassembler -wrapper tools/wrap",
        "gcc a.o -Wl,-plugin,./plugin.so",
        "gcc a.o -Xlinker --plugin=./plugin.so",
        "gcc a.o -Wl,@linker.rsp",
        "gcc a.o -Wl,-u,absent,--error-handling=tools/wrap",
        "clang a.o --ld-path=tools/ld",
        "clang a.o --ld-path=my-ld",
        "clang a.o -fuse-ld=TOP/b/tools/ld",
        "clang a.o --config ./own.cfg",
        "clang a.c -Xclang -load -Xclang ./plugin.so",
        "clang a.c -fpass-plugin=./plugin.so",
        "clang a.o -fuse-ld=lld -Wl,-mllvm,-load=./plugin.so",
        "ld a.o -plugin ./plugin.so",
    ],
)
def test_a_link_that_names_a_program_is_refused(tree, command):
    done = judge(tree, command.replace("TOP", str(tree.folder)))
    assert not has_run(tree, done)
    assert (done.returncode, "--trust" in done.stderr) == (2, True), done.stdout + done.stderr


HARMLESS = """
-Xassembler --noexecstack -Xassembler --compress-debug-sections=zlib -Wa,--fatal-warnings
-Xpreprocessor -fopenmp -Xpreprocessor -Wundef -Wp,-D_FORTIFY_SOURCE=2,-Wall,-I,include -DAT=@here
-trigraphs --trigraphs -undef -H -P -iprefix /opt -iwithprefix include -iwithprefixbefore include
--all-warnings --extra-warnings --ansi --pipe --optimize --no-warnings --no-standard-includes --save-temps
--define-macro A --undefine-macro=B --include-directory include --library-directory lib
"""


@pytest.mark.parametrize(
    "command",
    [
        "gcc -foffload=disable -pass-exit-codes -time -A system=linux -traditional-cpp --machine-arch=x86-64",
        "clang -nobuiltininc -no-pedantic -cxx-isystem include -mthread-model posix --system-header-prefix=x/",
    ],
)
def test_ordinary_options_need_no_trust(tree, command):
    done = judge(tree, " ".join([command, "a.o", *HARMLESS.split()]))
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize("command", ["gcc a.o @sly.rsp", "tools/wrap gcc CMakeFiles/t.dir/a.o"])
def test_a_link_that_hides_a_program_is_not_passed(tree, command):
    done = judge(tree, command)
    assert (done.returncode, has_run(tree, done)) == (2, False)


@pytest.mark.parametrize("command", ["./tools/gcc a.o", "gcc a.o -Btools", "COMPILER_PATH=tools gcc a.o"])
def test_the_advice_lets_it_run(tree, command):
    advice = shlex.split(judge(tree, command).stderr.rpartition(" pass ")[2])
    assert has_run(tree, judge(tree, command, *advice))


@pytest.mark.parametrize("command", ["gcc a.o", "clang a.c -fPIC", "gcc a.o -B/usr/bin -Bsymbolic -fuse-ld=lld"])
def test_relative_search_paths_do_not_lead_into_the_tree(tree, command):
    relative = dict.fromkeys(["LD_LIBRARY_PATH", "LIBRARY_PATH", "COMPILER_PATH"], ":.")
    relative["PATH"] = f".:tools::{tree.folder}/b/tools:{os.environ['PATH']}"
    (tree.folder / "b/build.ninja").write_text(
        f"rule link\n command = {command} -shared -o $out\nbuild l.so: link a.o\n"
    )
    done = tree.ldwhy("link", UNCONFINED, "-p", "b", env=relative)
    assert (done.returncode, has_run(tree, done)) == (0, False), done.stdout + done.stderr


@pytest.mark.parametrize("flag", ["-BTOP/tools", "-specs=TOP/own.specs", "@TOP/abs.rsp", "--ld-path=TOP/tools/ld"])
def test_flags_runs_nothing_that_a_package_names(tree, flag):
    top = str(tree.folder / "b")
    (tree.folder / "b/abs.rsp").write_text(f"-B{top}/tools")
    (tree.folder / "q.pc").write_text(
        f"Name: q\nDescription: q\nVersion: 1\nLibs: -LTOP -lq {flag}\n".replace("TOP", top)
    )
    done = tree.ldwhy("flags", UNCONFINED, "--cc", "clang" if "ld-path" in flag else "gcc", "./q.pc")
    assert (done.returncode, "--trust" in done.stderr, has_run(tree, done)) == (2, True, False)


def test_what_the_user_types_is_run(tree):
    assert has_run(tree, tree.ldwhy("link", UNCONFINED, "--", "b/tools/gcc", "-shared", "b/a.o"))
    (tree.folder / "ran").unlink()
    (tree.folder / "q.pc").write_text(f"Name: q\nDescription: q\nVersion: 1\nLibs: {tree.folder}/b/libq.a\n")
    done = tree.ldwhy("flags", UNCONFINED, "--cc", f"gcc -B{tree.folder}/b/tools", "./q.pc")
    assert (done.returncode, has_run(tree, done)) == (0, True)
