"""No cure rests on a guess: that a library was unused, that nothing more is loaded, or which copy was meant."""

import json

import pytest
from repair.real_loader import faults, follow_advice, use_fix
from repair.test_no_harm import assert_declined, build, either_way, status

CALLS_F = "int f(void); int main(void) { return f(); }"
WEAK_F = "__attribute__((weak)) int f(void) { return 1; } int a(void) { return 0; }"
STRONG_F = "int f(void) { return 1; }"
USES_A_AND_F = "int a(void), f(void); int main(void) { return a() + f(); }"


@pytest.mark.parametrize(
    "script",
    [
        f"so liba.so '{WEAK_F}'; exe app '{USES_A_AND_F}' x/libgone.so liba.so $(runpath $HERE)",
        "exe app 'int rand(void); int main(void) { return rand(); }' x/libgone.so",
        f"""so liba.so 'int f(void) {{ return 1; }}' $(versions 'A1 {{ global: f; }};')
        exe app '{CALLS_F}' x/libgone.so liba.so $(runpath $HERE)""",
        """so liba.so '__attribute__((weak)) int f(void) { return 1; } int a(void) { return f(); }'
        exe app 'int a(void); int main(void) { return a(); }' x/libgone.so liba.so $(runpath $HERE)""",
        f"so libplain.so '{STRONG_F}'; exe app '{CALLS_F}' x/libgone.so libplain.so $(runpath $HERE)",
        f"""so libplain.so '{STRONG_F}'; so liba.so 'int f(void); int a(void) {{ return f(); }}'
        exe app 'int a(void); int main(void) {{ return a(); }}' liba.so x/libgone.so libplain.so $(runpath $HERE)""",
        f"""so libgone.so.2 '{STRONG_F}'; so libf.so '{STRONG_F}'
        exe app '{CALLS_F}' x/libgone.so libf.so $(runpath $HERE)""",
        """so x/libgone.so 'int a_size[2] = {7};'; so liba.so 'int a_size[1] = {1};'
        exe app 'extern int a_size[]; int main(void) { return *a_size; }' x/libgone.so liba.so $(runpath $HERE)""",
        """so x/liba_fast.so 'int a(void) { return 7; }'; so liba.so 'int a(void) { return 1; }'
        exe app 'int a(void); int main(void) { return a(); }' x/liba_fast.so liba.so $(runpath $HERE)""",
        """so x/libgone.so 'int _ZN2ns1fEv(void) { return 7; }'; soxx liba.so 'namespace ns { int f() { return 1; } }'
        exe app 'int _ZN2ns1fEv(void); int main(void) { return _ZN2ns1fEv(); }' x/libgone.so liba.so \
          $(runpath $HERE)""",
        """so x/libgone.so 'int rand(void) { return 7; }' -nostdlib
        CC=musl-gcc exe app 'int rand(void); int main(void) { return rand(); }' x/libgone.so""",
        """so x/libmymalloc.so 'void _exit(int); void *malloc(unsigned long n) { _exit(7); }'
        exe app 'void *fopen(); int main(void) { return !fopen("app", "r"); }' -w x/libmymalloc.so""",
    ],
    ids=["weak", "libc", "version", "hook", "strong", "indirect", "release", "size", "name", "c++", "musl", "malloc"],
)
def test_a_missing_library_that_overrode_another_is_kept(shop, script):
    build(shop, f"so x/libgone.so 'int f(void) {{ return 7; }} int rand(void) {{ return 7; }}'; {script}")
    assert status(shop, env={"LD_LIBRARY_PATH": "x"}) == 7
    build(shop, "rm -r x")
    assert_declined(shop, "is not here", "app")


@either_way
@pytest.mark.parametrize(
    "script",
    [
        f"so liba.so '{WEAK_F}'; exe app '{USES_A_AND_F}' liba.so x/libgone.so $(runpath $HERE)",
        "exe app 'int rand(void); int main(void) { return rand() >= 0; }' x/libgone.so",
        """soxx liba.so 'template <class T> T one() { return 1; } template int one<int>();'
        exe app 'int _Z3oneIiET_v(void); int main(void) { return _Z3oneIiET_v(); }' x/libgone.so liba.so \
          $(runpath $HERE)""",
        f"so libplain.so '{STRONG_F}'; exe app '{CALLS_F}' libplain.so x/libgone.so $(runpath $HERE)",
        f"so libf.so '{STRONG_F}'; exe app '{CALLS_F}' x/libgone.so libf.so $(runpath $HERE)",
        f"""so libgone.so.2 "$EMPTY"; so libplain.so '{STRONG_F}'
        exe app '{CALLS_F}' x/libgone.so libplain.so $(runpath $HERE)""",
    ],
    ids=["weak-but-first", "libc", "template", "strong-but-first", "named", "not-in-other-release"],
)
def test_a_missing_library_that_is_unused_is_dropped(shop, repair, script):
    build(shop, f'so x/libgone.so "$EMPTY"; {script}; rm -r x')
    repair(shop, "app")
    assert status(shop) == 1


def test_a_file_does_not_record_who_answered_at_the_link(shop):
    build(
        shop,
        f"""so libplain.so '{STRONG_F}'; link() {{ exe $1 '{CALLS_F}' x/libgone.so libplain.so $(runpath $HERE) -s; }}
        so x/libgone.so '{STRONG_F}'; link app; so x/libgone.so "$EMPTY"; link twin; rm -r x; cmp app twin""",
    )
    assert_declined(shop, "it may have supplied f, which twin would now get from libplain.so", "twin")


# `app` opens the library that $OPEN names, and ends with what v() returns there.
OPENER = """OPENER='void *dlopen(char *, int), *dlsym(void *, char *); char *getenv(const char *);
    int go(void) { return ((int (*)(void))dlsym(dlopen(getenv("OPEN"), 2), "v"))(); }'
    GOES='int f(void), go(void); int main(void) { return f() + go(); }'
    so lib/libf.so "$F"; v lib/libv.so 1; v $SCRATCH/libv.so 2
    so plug.so "$EMPTY" lib/libv.so
"""


@either_way
@pytest.mark.parametrize(
    ("script", "opened"),
    [
        ('exe app "$OPENER $GOES" lib/libf.so $(rpath $HERE)', "libv.so"),
        ('exe app "$OPENER $GOES" lib/libf.so $(rpath $HERE)', "./plug.so"),
        (
            'so libgo.so "$OPENER" $(runpath $HERE); exe app "$GOES" lib/libf.so libgo.so $(rpath $HERE)',
            "./plug.so",
        ),
    ],
    ids=["run-time-name", "plugin", "opener-with-runpath"],
)
def test_a_library_that_is_loaded_later_is_not_swapped(shop, repair, script, opened):
    build(shop, OPENER + script)
    env = {"LD_LIBRARY_PATH": str(shop.scratch), "OPEN": opened}
    assert status(shop, env=env | {"LD_PRELOAD": "lib/libf.so"}) == 2
    repair(shop, "app", env=env)
    assert status(shop, env=env) == 2


def test_a_folder_that_shadows_nothing_is_added_for_an_opener(shop):
    build(shop, OPENER + 'exe app "$OPENER $GOES" lib/libf.so')
    use_fix(shop, "app")
    assert status(shop, env={"OPEN": "libv.so"}) == 1


TWO_COPIES = "so debug/libf.so 'int f_work(void) { return 1; }'; so release/libf.so 'int f_work(void) { return 2; }'"
WORKS = "'int f_work(void); int main(void) { return f_work(); }'"


@pytest.mark.parametrize(
    "script",
    [
        f"exe app {WORKS} release/libf.so",
        f"exe app {WORKS} release/libf.so; patchelf --replace-needed libf.so /gone/libf.so app",
        f"exe app {WORKS} release/libf.so; patchelf --remove-needed libf.so app",
        f'so old/libf.so "$EMPTY"; exe app {WORKS} release/libf.so $(runpath $HERE/old)',
    ],
    ids=["search-path", "baked-path", "underlinked", "wrong-copy"],
)
def test_the_user_chooses_between_differing_copies(shop, script):
    build(shop, f"{TWO_COPIES}; {script}")
    report = json.dumps(faults(shop, "app"))
    assert "debug/libf.so" in report
    assert "release/libf.so" in report
    assert_declined(shop, "which copy of libf.so was meant", "app")
    use_fix(shop, "app", "--search", "release")
    assert status(shop) == 2


@either_way
@pytest.mark.parametrize(
    "script",
    [
        "cp release/libf.so debug",
        'so debug/libf.so "$EMPTY"',
        "patchelf --replace-needed libf.so /gone/release/libf.so app",
    ],
    ids=["identical", "symbols", "baked-folder"],
)
def test_copies_that_are_no_choice(shop, repair, script):
    build(shop, f"{TWO_COPIES}; exe app {WORKS} release/libf.so; {script}")
    repair(shop, "app")
    assert status(shop) == 2


def test_the_cure_of_another_library_does_not_make_the_choice(shop):
    build(shop, f'{TWO_COPIES}; so debug/libb.so "$B"; exe app {WORKS} release/libf.so debug/libb.so')
    use_fix(shop, "app")
    follow_advice(shop, "app")
    assert "libf.so => not found" in shop.execute("ldd", "./app").stdout


HOST_AND_PLUGIN = """exe app 'int f(void); int host_log(void) { return 0; } int main(void) { return f(); }' \
  -rdynamic -Wl,-z,lazy x/libgone.so $(runpath $HERE/x)
shared plugin.so 'int host_log(void); int run(void) { return host_log(); }'"""


@pytest.mark.parametrize("options", [[], ["--host", "app"]])
def test_a_library_that_a_host_calls_lazily_is_kept(shop, options):
    build(shop, f"so x/libgone.so '{STRONG_F}'; {HOST_AND_PLUGIN}; rm -r x")
    assert_declined(shop, "is not here", "plugin.so", *options)
    [finding] = faults(shop, "plugin.so", *options)
    assert (finding["cause"], [symbol["name"] for symbol in finding["symbols"]]) == ("not-installed", ["f"])


def test_a_backup_is_neither_taken_for_a_host_nor_edited(shop):
    build(shop, f"so x/libgone.so '{STRONG_F}'; {HOST_AND_PLUGIN}; mv x lib")
    assert use_fix(shop, "app").returncode == 0
    backup = (shop.folder / ".app.ldwhy-orig").read_bytes()
    assert use_fix(shop, "plugin.so").returncode == 0
    assert use_fix(shop, "plugin.so", "--host", "./.app.ldwhy-orig").returncode == 1
    assert (shop.folder / ".app.ldwhy-orig").read_bytes() == backup
