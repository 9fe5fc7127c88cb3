"""Faults that look like others, and advice that must suit its reader."""

import json

import pytest

USES = "int {0}(void); int f(void) {{ return {0}(); }}"


def errors(target):
    return [finding for finding in target["findings"] if finding["severity"] == "error"]


def test_a_plugin_for_another_release_of_its_host(shop):
    shop.build("""exe host 'int mem_get, list_add, cat_find, log_line; int main(void) {}' -rdynamic
        shared plugin.so 'extern int mem_get, list_add, cat_find, log_line, rare;
          int f(void) { return mem_get + list_add + cat_find + log_line + rare; }'""")
    [finding] = errors(shop.check("./plugin.so", "--host", "./host"))
    assert (finding["cause"], finding["confidence"]) == ("version-skew", "likely")


def test_a_prefix_of_a_library_that_is_not_used_proves_nothing(shop):
    shop.build(f"""so libfar.so 'int chat_a, chat_b, chat_c, chat_d;'; so libb.so "$B" -L. -lfar $(runpath $HERE)
        so ext.so "$A {USES.format("chat_gone")}" -L. -lb $(runpath $HERE)""")
    assert [finding["cause"] for finding in errors(shop.check("./ext.so"))] == ["unexplained"]


def test_one_skew_is_one_finding(shop):
    shop.build("""soxx libfw.so '#include <string>
          namespace fw { void name(std::string) {} void grow(int, int) {} }'
        soxx ext.so '#include <string>
          namespace fw { void name(std::string), grow(int), gone(); }
          void f() { fw::name(""); fw::grow(1); fw::gone(); }' -D_GLIBCXX_USE_CXX11_ABI=0 -L. -lfw $(runpath $HERE)""")
    [finding] = errors(shop.check("./ext.so"))
    assert (finding["cause"], len(finding["symbols"])) == ("version-skew", 3)
    assert "_GLIBCXX_USE_CXX11_ABI" in json.dumps(finding["evidence"])


def test_all_parts_of_glibc_are_one_runtime(shop):
    shop.build("""so new/libm.so.6 'int sine(void) {}' -nostdlib $(versions 'GLIBC_2.98 { sine; };')
        so new/libc.so.6 'int fresh(void) {}' -nostdlib $(versions 'GLIBC_2.99 { fresh; };')
        so ext.so 'int sine(void), fresh(void); int f(void) { return sine() + fresh(); }' -nostdlib new/lib[mc].so.6
        rm -r new""")
    [finding] = errors(shop.check("./ext.so"))
    assert (finding["cause"], finding["missing"], len(finding["symbols"])) == ("runtime-too-old", "GLIBC_2.99", 2)


@pytest.mark.parametrize(
    "namesake",
    [
        'extension libtorrent.cpython-39-x86_64-linux-gnu.so libtorrent ""',
        'shared plugins/libtorrent.so "$EMPTY"',
        'so libtorrent.so.1 "$EMPTY" gone/libtorrent.so.2',
    ],
)
def test_a_module_or_a_binding_is_no_release_of_its_library(shop, namesake):
    shop.build(f'so gone/libtorrent.so.2 "$B"; so ext.so "$A" gone/libtorrent.so.2; {namesake}; rm -r gone')
    assert [finding["cause"] for finding in errors(shop.check("./ext.so"))] == ["not-installed"]


def test_symbols_go_to_the_missing_library_that_they_name_or_to_none(shop):
    shop.build("""so gone/libui-keys.so.1 'int ui_keys_new;'; so gone/libui-icons.so.1 'int ui_icons_new, spare;'
        so ext.so 'extern int ui_keys_new, ui_icons_new, spare;
          int f(void) { return ui_keys_new + ui_icons_new + spare; }' gone/*
        rm -r gone""")
    found = {f["missing"]: [symbol["name"] for symbol in f["symbols"]] for f in errors(shop.check("./ext.so"))}
    assert found == {"libui-keys.so.1": ["ui_keys_new"], "libui-icons.so.1": ["ui_icons_new"]}


def test_a_foreign_folder_is_one_fault(shop):
    shop.build('for name in a b c; do so lib/lib$name.so "$B"; done', cc="aarch64-linux-gnu-gcc")
    assert shop.ldwhy("lib").stdout.count("error[wrong-architecture]") == 1


@pytest.mark.parametrize(
    ("name", "advice"), [("train.py", "ldwhy run -- python ./train.py"), ("needs.txt", "a package")]
)
def test_a_script_or_a_document_is_not_damaged(shop, name, advice):
    (shop.folder / name).write_text("import json\n")
    [finding] = errors(shop.check(name))
    assert (finding["cause"], advice in finding["fix"][0]) == ("not-loadable", True)


def test_an_image_without_a_c_library_wants_a_static_program(shop):
    shop.build("exe root/app 'int main(void) {}'")
    [finding] = errors(shop.check("--root", "root", "root/app"))
    assert (finding["cause"], "-static" in finding["fix"][0]) == ("missing-interpreter", True)


def test_whoever_installed_a_file_is_first_told_what_to_install(shop):
    shop.build(f"""venv; extension $SITE/ops/_C$EXT _C '{USES.format("udev_new")}'; write $SITE/ops/__init__.py ""
        installed ops 1.0 "" ops/_C$EXT""")
    [finding] = errors(shop.check(next(shop.folder.glob("venv/lib/*/site-packages/ops/_C*"))))
    assert (finding["package"], finding["modules"]) == ({"name": "ops", "version": "1.0"}, ["ops._C"])
    assert [remedy["kind"] for remedy in finding["remedies"]] == ["install", "rebuild", "edit-binary"]


def test_a_driver_without_its_link_name(shop):
    shop.build(f"so drv/libcuda.so.1 'int cuInit(void) {{}}'; object k.o '{USES.format('cuInit')}'")
    [target] = shop.report("link", "--", "gcc", "-shared", "k.o", "-Ldrv", "-lcuda")["targets"]
    assert "-l:libcuda.so.1" in target["findings"][0]["fix"][0]
    assert shop.execute(*target["corrected_command"]).returncode == 0


def test_an_absent_declared_library_beats_a_stranger(shop):
    shop.build("""archive lib/libdb9.a 'int glue_only(void), copy_text(void);
          int db(void) { return glue_only() + copy_text(); }'
        so lib/libstranger.so.0 'int copy_text(void) {}'
        write db9.pc "Name: db9\nLibs: -L$PWD/lib -ldb9\nLibs.private: -ldb9glue" """)
    said = shop.ldwhy("flags", "./db9.pc").stderr
    assert "db9glue" in said and "stranger" not in said


def test_a_library_that_its_package_has_lost_is_reinstalled(shop):
    shop.build("""venv; so $SITE/pkg.libs/libb.so.1 "$B"; so other/libb.so.2 "$B"
        shared $SITE/pkg/ext.so "$A" $SITE/pkg.libs/libb.so.1 $(runpath '$ORIGIN/../pkg.libs')
        installed pkg 1.0 "" pkg/ext.so pkg.libs/libb.so.1; rm -r $SITE/pkg.libs""")
    [finding] = errors(shop.check(next(shop.folder.glob("venv/lib/*/site-packages/pkg/ext.so")), "--search", "other"))
    assert finding["cause"] == "not-installed"
    assert "--force-reinstall" in finding["remedies"][0]["command"]


def test_the_package_of_a_linker_script_is_not_blamed(shop):
    shop.build('venv; write $SITE/pkg/libb.so "INPUT(libb.so.1)"; installed pkg 1.0 "" pkg/libb.so')
    [finding] = errors(shop.check(next(shop.folder.glob("venv/lib/*/site-packages/pkg/libb.so"))))
    assert (finding["cause"], [remedy["kind"] for remedy in finding["remedies"]]) == ("not-loadable", ["edit-source"])


def test_a_misplaced_library_lists_the_symbols_that_it_has(shop):
    shop.build("""so lib/libone.so 'int first;'; so lib/libtwo.so 'int second;'
        so ext.so 'extern int first; int f(void) { return first; }' -Wl,--no-as-needed lib/libone.so lib/libtwo.so""")
    found = {f["missing"]: [symbol["name"] for symbol in f["symbols"]] for f in errors(shop.check("./ext.so"))}
    assert found["libone.so"] == ["first"]


def test_a_root_without_a_c_library_is_no_other_machine(shop):
    shop.build('so root/app/libb.so "$B"')
    assert [finding["cause"] for finding in errors(shop.check("root/app/libb.so", "--root", "root"))] == [
        "not-installed"
    ]


@pytest.mark.parametrize("home", ["users/ada", "windows/tool", "programs", "build:2"])
def test_a_folder_that_windows_would_share_is_searched_on_linux(shop, home):
    shop.build(
        f"""sysroot aarch64-linux-gnu; so root/{home}/deps/libb.so "$B"
        so root/{home}/ext.so "$A" root/{home}/deps/libb.so""",
        cc="aarch64-linux-gnu-gcc",
    )
    [finding] = errors(shop.check(f"root/{home}/ext.so", "--root", "root"))
    assert finding["cause"] == "search-path"


@pytest.mark.parametrize(
    ("home", "cause"), [("Users/ada/Downloads", "not-installed"), ("Users/ada/tool", "search-path")]
)
def test_on_windows_a_download_is_no_kin_of_the_next(shop, home, cause):
    shop.build(f'dll root/{home}/deps/b.dll "$B"; dll root/{home}/a.dll "$A" root/{home}/deps/b.dll')
    [finding] = errors(shop.check(f"root/{home}/a.dll", "--root", "root"))
    assert finding["cause"] == cause


def test_no_advice_names_a_path_outside_the_root(shop):
    shop.build(
        """sysroot aarch64-linux-gnu; so app/lib/libb.so "$B" $(versions 'B_1 { *; };'); so app/lib/libc.so.6 "$EMPTY"
        so app/ext.so "$A" app/lib/libb.so -Wl,--no-as-needed -lc""",
        cc="aarch64-linux-gnu-gcc",
    )
    [finding] = errors(shop.check("app/ext.so", "--root", "root"))
    assert finding["cause"] == "search-path"
    assert "\\000" not in json.dumps(finding["fix"])


def link_errors(shop, *command):
    return errors(shop.report("link", "--", *command)["targets"][0])


def test_a_class_without_its_source_file_is_the_programs_own(shop):
    shop.build("""g++ -c -xc++ - -o main.o <<<'struct Shape { virtual void draw(); void move(); static int count; };
        int helper(int); int main() { Shape shape; shape.move(); return Shape::count + helper(1); }'""")
    [finding] = link_errors(shop, "g++", "main.o")
    assert (finding["cause"], "first virtual function" in finding["fix"][0]) == ("never-defined", True)


def test_a_link_names_the_object_to_recompile(shop):
    shop.build(
        """so libplain.so 'int plain_open(void) {}'
        g++ -c -xc++ - -o main.o <<<'int plain_open(); int main() { plain_open(); }'"""
    )
    [finding] = link_errors(shop, "g++", "main.o", "-L.", "-lplain")
    assert (finding["cause"], finding["fix"][0].endswith("rebuild main.o")) == ("c-linkage", True)


def test_a_corrected_link_takes_one_release_of_each_library(shop):
    shop.build("""for release in 1 3; do so v$release/libbase.so.$release "int base_$release;"
          so v$release/libtop.so.$release "int top_$release;" -Wl,--no-as-needed v$release/libbase.so.$release
          for name in base top; do ln -s lib$name.so.$release v$release/lib$name.so; done; done
        object p.o 'extern int base_1, top_1; int f(void) { return base_1 + top_1; }'""")
    [target] = shop.report("link", "--", "gcc", "-shared", "p.o", "-Lv3", "-ltop", "-lbase")["targets"]
    assert not {"-ltop", "-lbase"} & set(target["corrected_command"])


def test_a_library_elsewhere_in_the_scanned_tree_is_installed(shop):
    shop.build("""so app/vendor/x/y/libf.so 'int f(void) { return 0; }'
        exe app/bin/main 'int f(void); int main(void) { return f(); }' app/vendor/x/y/libf.so""")
    [finding] = [finding for target in shop.report("check", "app")["targets"] for finding in errors(target)]
    assert finding["cause"] == "search-path"
    assert "vendor/x/y" in " ".join(finding["fix"])


@pytest.mark.parametrize(("lacking", "cause"), [(2, "never-defined"), (40, "unexplained")])
def test_one_function_from_a_header_does_not_make_a_namespace_the_files_own(shop, lacking, cause):
    names = [f"op{number}()" for number in range(lacking)]
    shop.build(f"""soxx liba.so 'namespace bignum {{ int {", ".join(names)}; int helper() {{ return 0; }} }}
        using namespace bignum; int f() {{ return {" + ".join(names)}; }}'""")
    assert [finding["cause"] for finding in errors(shop.check("./liba.so"))] == [cause]


def test_inline_members_of_an_absent_librarys_class_do_not_make_it_the_files_own(shop):
    names = [f"paint{number}()" for number in range(40)]
    shop.build(f"""so libother.so 'int other;'; soxx liba.so 'extern int other;
        struct Text {{ Text(char); ~Text() {{}} }};
        namespace gui {{ int {", ".join(names)}; }} using namespace gui;
        int f() {{ Text a(other); return {" + ".join(names)}; }}' libother.so $(runpath '$ORIGIN')""")
    assert "never-defined" not in [finding["cause"] for finding in errors(shop.check("./liba.so"))]


def test_a_lost_link_of_the_alternatives(shop):
    shop.build("""mkdir -p root/lib64 root/usr/lib; cp /lib64/ld-linux-x86-64.so.2 root/lib64
        cp "$(gcc -print-file-name=libc.so.6)" root/usr/lib; write root/var/lib/dpkg/alternatives/blas auto
        so root/usr/lib/blas/libblas.so.3 'int dot;'; ln -s /etc/alternatives/blas root/usr/lib/libblas.so.3
        exe root/usr/bin/app 'int main(void) {}' root/usr/lib/blas/libblas.so.3""")
    [finding] = errors(shop.check("--root", "root", "root/usr/bin/app"))
    assert finding["remedies"][0]["command"].endswith("update-alternatives --auto blas")
