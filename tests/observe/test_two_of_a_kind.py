"""A second copy of the host, and parts of two installations of Qt."""

import shlex

import pytest
from observe.watching import labels, program, run

CALL = 'return ((int (*)(void))dlsym(dlopen(argv[1], RTLD_NOW), "entry"))();'
CRASH = "__attribute__((constructor)) static void start(void) { *(volatile int *)0 = 1; }"


def host(name, mark):
    return f"{program(CALL, before=f'int {mark}(void) {{ return 0; }}')} -rdynamic; mv app {name}"


def follow(shop, remedy):
    assert shop.execute("sh", "-c", remedy["command"]).returncode == 0


ADDON = f"""{host("node", "node_module_register")}
    so libnode.so.9 'int node_module_register(void) {{ return 1; }} {CRASH}'
    so a.node 'int node_module_register(void); int entry(void) {{ return node_module_register(); }}' \\
        libnode.so.9 $(runpath "$HERE")"""


@pytest.mark.parametrize("is_installed", [True, False])
def test_an_addon_that_is_linked_to_libnode(shop, is_installed):
    shop.build(ADDON if is_installed else f"{ADDON}; rm libnode.so.9")
    _, [finding] = run(shop, "./node", "./a.node")
    assert (finding["severity"], finding["cause"]) == ("error", "duplicate-runtime")
    assert finding["fix"][0].startswith("leave libnode.so.9 off the link of a.node")
    target = shop.check("--host", "./node", "a.node")
    assert (target["verdict"], target["findings"][0]["cause"]) == ("fails", "duplicate-runtime")
    follow(shop, finding["remedies"][1])
    assert shop.execute("./node", "./a.node").returncode == 0


def test_a_copy_that_lies_idle_is_not_blamed_for_a_crash(shop):
    shop.build(f"""{host("python3", "Py_Initialize")}; so libpython3.so 'int Py_Initialize(void) {{ return 1; }}'
        so m.so 'int Py_Initialize(void); int entry(void) {{ return *(int *)(long)Py_Initialize(); }}' \\
            libpython3.so $(runpath "$HERE")""")
    assert shop.check("--host", "./python3", "m.so")["findings"] == []
    assert labels(run(shop, "./python3", "./m.so")[1]) == [("error", "unexplained")]


def test_a_module_that_calls_the_library_of_another_release(shop):
    shop.build(f"""{host("lua5.4", "lua_newstate")}
        so liblua5.3.so 'int lua_newstate(void) {{ return 0; }} int lua_old(void) {{ return *(volatile int *)0; }}'
        so m.so 'int lua_old(void); int entry(void) {{ return lua_old(); }}' liblua5.3.so $(runpath "$HERE")""")
    assert labels(shop.check("--host", "./lua5.4", "m.so")["findings"]) == [("warning", "duplicate-runtime")]
    _, [finding] = run(shop, "./lua5.4", "./m.so")
    assert (finding["severity"], finding["cause"]) == ("error", "duplicate-runtime")
    assert finding["fix"][0].startswith("rebuild m.so with the headers of")


def qt(folder, release, core="libQt5Core.so.5"):
    """An installation with a library and a plugin, which abort unless the core is of their release."""
    return f"""so {folder}/lib/{core} '#include <dlfcn.h>
        #include <stdio.h>
        #include <stdlib.h>
        #include <string.h>
        const char build[] = "Qt {release} (x86_64)";
        void require(const char *release) {{ if (strcmp(release, "{release}")) abort(); }}
        void start(void) {{ char path[999], *top = getenv("QT_PLUGIN_PATH"); if (!top || !*top) return;
            sprintf(path, "%s/platforms/libqx.so", top);
            ((void (*)())dlsym(dlopen(path, 1), "qt_plugin_instance"))(); }}
        ' $(versions 'Qt_5_PRIVATE_API {{ require; }}; Qt_5 {{ start; }};')
        USE='void require(const char *); void NAME(void) {{ require("{release}"); }}'
        so {folder}/lib/libQt5Svg.so.5 "$USE" -DNAME=svg {folder}/lib/{core}
        so {folder}/plugins/platforms/libqx.so "$USE" -DNAME=qt_plugin_instance {folder}/lib/{core} \\
            $(runpath "$HERE/../../lib")"""


VIEWER = """exe viewer 'void start(void), svg(void); int main(void) { start(); svg(); }' \\
    own/lib/libQt5Core.so.5 own/lib/libQt5Svg.so.5 $(runpath "$HERE/own/lib:$HERE/other/lib")"""


def variables_of(remedy):
    return dict([shlex.split(remedy["command"])[0].split("=", 1)])


@pytest.mark.parametrize(
    ("core", "cause"), [("libQt5Core.so.5", "wrong-copy"), ("libQt5Core-0123abcd.so.5", "duplicate-runtime")]
)
def test_a_plugin_of_another_qt(shop, core, cause):
    shop.build(f"{qt('own', '5.15.2')}; {qt('other', '5.15.8', core)}; {VIEWER}")
    assert run(shop, "./viewer", options=["--env", "QT_PLUGIN_PATH=own/plugins"]) == ("loads", [])
    _, [finding] = run(shop, "sh", "-c", "QT_PLUGIN_PATH=other/plugins ./viewer")
    assert (finding["severity"], finding["cause"]) == ("error", cause)
    assert finding["fix"][0].startswith("take other/plugins out of QT_PLUGIN_PATH")
    assert shop.execute("./viewer", env=variables_of(finding["remedies"][0])).returncode == 0


@pytest.mark.parametrize(("release", "expected"), [("5.15.8", [("warning", "wrong-copy")]), ("5.15.2", [])])
def test_a_library_of_another_qt(shop, release, expected):
    shop.build(f"{qt('own', '5.15.2')}; {qt('other', release)}; {VIEWER}; rm own/lib/libQt5Svg.so.5")
    findings = shop.check("viewer")["findings"]
    assert labels(findings) == expected
    assert (shop.execute("./viewer").returncode != 0) == bool(expected)
    for finding in findings:
        assert shop.execute("./viewer", env=variables_of(finding["remedies"][0])).returncode == 0
