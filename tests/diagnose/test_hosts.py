"""The process that is inferred for a library outside Python, and the failures that inference must not hide."""

import pytest

UDEV = "void *udev_unref(void *); int b(void) { return !udev_unref(0); }"


def notes(target):
    return " ".join(finding["message"] for finding in target["findings"] if finding["severity"] == "note")


def errors(target):
    return [finding["cause"] for finding in target["findings"] if finding["severity"] == "error"]


def test_a_program_that_exports_the_symbols_is_the_host(shop):
    shop.build("""
        exe tool 'int tool_api(void) { return 0; } int main(void) { return 0; }' -rdynamic
        so plugins/p.so 'int tool_api(void); int f(void) { return tool_api(); }'
        so plugins/q.so 'int tool_api(void), tool_api2(void); int f(void) { return tool_api() + tool_api2(); }'""")
    target = shop.check("plugins/p.so")
    assert target["verdict"] == "loads"
    assert "plugin of" in notes(target) and "tool" in notes(target)
    assert shop.check("plugins/q.so")["verdict"] == "fails"


def test_a_program_that_happens_to_link_libudev_is_no_host(shop):
    shop.build(
        f"""so libflow.so '{UDEV}'; exe app 'int main(void) {{ return 0; }}' libflow.so -ludev $(runpath $HERE)"""
    )
    assert errors(shop.check("libflow.so")) == ["underlinked"]


def test_a_program_that_exports_an_embedded_library_is_no_host(shop):
    shop.build("""
        exe prefix/bin/node 'int deflateEnd(void *s) { return 0; } int main(void) { return 0; }' -rdynamic
        so prefix/lib/deep/er/libpack.so 'int deflateEnd(void *); int f(void) { return deflateEnd(0); }'""")
    assert errors(shop.check("prefix/lib/deep/er/libpack.so")) == ["underlinked"]


def test_a_folder_named_for_a_program_holds_its_plugins(shop):
    shop.build("""
        so prefix/lib/libb.so "$B"
        exe prefix/bin/ruby3.1 'int main(void) { return 0; }' prefix/lib/libb.so $(runpath $HERE/../lib)
        so prefix/lib/ruby/3.1/ext.so "$A"; so prefix/lib/other/ext.so "$A" """)
    assert "ruby3.1" in notes(shop.check("prefix/lib/ruby/3.1/ext.so"))
    assert errors(shop.check("prefix/lib/other/ext.so")) == ["underlinked"]


def test_plugins_of_one_host_build_on_each_other(shop):
    shop.build("""
        exe prefix/bin/shell 'int shell_api(void) { return 0; } int main(void) { return 0; }' -rdynamic
        so prefix/lib/shell/edit.so 'int one, two;'
        so prefix/lib/shell/complete.so 'extern int one, two, shell_api(void);
          int f(void) { return shell_api() + one + two; }'""")
    target = shop.check("prefix/lib/shell/complete.so")
    assert target["verdict"] == "loads"
    assert "edit.so" in notes(target)


def test_perl_modules_are_judged_in_perl(shop):
    module = shop.execute("perl", "-MPOSIX", "-e", "print grep /POSIX/, @DynaLoader::dl_shared_objects").stdout
    target = shop.check(module)
    assert target["verdict"] == "loads"
    assert "perl" in notes(target)


def test_a_tcl_extension_has_what_tclsh_has(shop):
    shop.build("""
        exe prefix/bin/tclsh8.6 'int main(void) { return 0; }' -lm
        so prefix/lib/sq3/libsq.so 'double cbrt(double); double Sq_Init(double x) { return cbrt(x); }'""")
    assert errors(shop.check("prefix/lib/sq3/libsq.so")) == ["underlinked"]
    shop.build("touch prefix/lib/sq3/pkgIndex.tcl")
    assert shop.check("prefix/lib/sq3/libsq.so")["verdict"] == "loads"


def test_a_library_that_opens_a_folder_is_the_host_of_its_files(shop):
    shop.build("""
        so prefix/lib/libviz.so 'void *dlopen(const char *, int); int b(void) { return !dlopen("/usr/lib/draw/x", 2); }'
        so prefix/lib/draw/png.so "$A" """)
    assert "plugin of libviz.so" in notes(shop.check("prefix/lib/draw/png.so"))


def test_pieces_that_are_opened_by_name_supply_each_other_and_nothing_else(shop):
    shop.build(f"""
        so kit/libcore.so 'int thread_run(void); int core_run(void) {{ return thread_run(); }}'
        so kit/libthread.so 'int core_run(void); int thread_run(void) {{ return core_run(); }}'
        so kit/libdevice.so '{UDEV}'
        so kit/libstray.so 'int core_run(void); int f(void) {{ return core_run(); }}'
        so kit/librt_all.so 'void *dlopen(const char *, int); void f(void) {{
          dlopen("libcore.so", 257); dlopen("libthread.so", 257);
          dlopen("libdevice.so", 257); dlopen("libudev.so.1", 1); }}'""")
    verdicts = {target["path"]: target["verdict"] for target in shop.report("check", "kit")["targets"]}
    assert [path for path, verdict in verdicts.items() if verdict != "loads"] == ["kit/libdevice.so", "kit/libstray.so"]


def test_a_named_host_ends_all_inference(shop):
    shop.build("""
        exe tool 'int tool_api(void) { return 0; } int main(void) { return 0; }' -rdynamic
        exe other 'int main(void) { return 0; }'; so p.so 'int tool_api(void); int f(void) { return tool_api(); }'""")
    target = shop.check("p.so", "--host", "other")
    assert (target["verdict"], notes(target)) == ("fails", "")


def test_an_extension_without_its_interpreter_is_still_judged(shop):
    shop.build(f"""
        extension good.cpython-34-x86_64-linux-gnu.so good ""
        extension bad.cpython-34-x86_64-linux-gnu.so bad '{UDEV}'""")
    good = shop.check("good.cpython-34-x86_64-linux-gnu.so")
    assert good["verdict"] == "loads"
    assert "on trust" in notes(good)
    assert errors(shop.check("bad.cpython-34-x86_64-linux-gnu.so")) == ["underlinked"]


def test_python_names_the_interpreter(shop):
    shop.build("""venv; extension old.cpython-34-x86_64-linux-gnu.so old "" """)
    for python in ("venv", "venv/bin/python"):
        assert errors(shop.check("old.cpython-34-x86_64-linux-gnu.so", "--python", python)) == ["python-mismatch"]
    refused = shop.ldwhy("old.cpython-34-x86_64-linux-gnu.so", "--python", "venv/pyvenv.cfg")
    assert refused.returncode == 2
    assert "--python" in refused.stderr


def test_a_fresh_build_is_explained_by_the_named_environment(shop):
    shop.build("""
        venv; so $SITE/frame/lib/libb.so "$B"; write $SITE/frame/__init__.py ""
        extension $SCRATCH/build/ops$EXT ops "$A" $SITE/frame/lib/libb.so""")
    finding = shop.check(next(shop.scratch.glob("build/ops*")), "--python", "venv")["findings"][0]
    assert finding["cause"] == "search-path"
    assert "import frame" not in str(finding["fix"])  # That does not load the library.


OPENER = """#include <dlfcn.h>
int mem_get(void) { return 0; } int list_add(void) { return 0; }
int main(int n, char **v) { void *p = dlopen(v[1], RTLD_NOW); return !p || !dlsym(p, "server_module_init"); }"""
MODULE = "int mem_get(void), list_add(void), added(void); int f(void) { return mem_get() + list_add() + added(); }"


@pytest.mark.parametrize("name", ["yyparse", "list_append", "hash_create"])
@pytest.mark.parametrize("path", ["libparser.so", "parser.so", "prefix/lib/libparser.so"])
def test_a_shell_that_happens_to_export_a_name_is_no_host(shop, path, name):
    shop.build(f"install -Dt prefix/bin /bin/bash; so {path} 'int {name}(); int f() {{ return {name}(); }}'")
    assert shop.check(path)["verdict"] == "fails"


def test_a_distant_program_that_looks_up_the_entry_point_is_the_host(shop):
    shop.build(f"""exe prefix/sbin/server '{OPENER}' -rdynamic
        so prefix/lib/a/b/c/other.so 'int mem_get(void); int f(void) {{ return mem_get(); }}'
        so prefix/lib/a/b/c/ours.so 'int mem_get(void); int server_module_init(void) {{ return mem_get(); }}'""")
    assert "plugin of" in notes(shop.check("prefix/lib/a/b/c/ours.so"))
    assert shop.check("prefix/lib/a/b/c/other.so")["verdict"] == "fails"


@pytest.mark.parametrize(
    ("old", "new", "folder"),
    [
        ("lib/server/13/bin/server", "lib/server/14/bin/server", "lib/server/13/lib"),
        ("lib/server/13/bin/server", "bin/server", "lib/server/13/lib"),
        ("uninstalled/x", "lib/server/14/bin/server", "lib/server/13/lib"),
        ("srv-13/bin/x", "lib/server/14/bin/server", "lib/a/srv-13/lib"),
        ("bin/server5.3", "bin/server5.4", "lib/server/5.3"),
    ],
)
def test_a_module_is_not_judged_in_another_release(shop, old, new, folder):
    shop.build(f"""exe p/{old} '{OPENER}' -rdynamic; exe p/{new} '{OPENER} int added(void) {{ return 0; }}' -rdynamic
        mkdir -p p/sbin; ln -s ../{new} p/sbin/{new.split("/")[-1]}
        so p/{folder}/m.so '{MODULE} int server_module_init;'""")
    statuses = [shop.execute(f"p/{host}", f"p/{folder}/m.so").returncode for host in (old, new)]
    assert statuses == [1, 0]
    assert shop.check(f"p/{folder}/m.so")["verdict"] == "fails"


def test_an_entry_point_by_the_convention_of_a_host_names_it(shop):
    shop.build("""so hello.so 'int builtin_usage(void); void *hello_struct[6] = {"hello", builtin_usage}; '""")
    shop.build("enable -f ./hello.so hello")
    assert "bash" in notes(shop.check("hello.so"))
