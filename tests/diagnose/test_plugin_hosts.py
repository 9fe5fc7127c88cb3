"""Plugins whose entry point tells their host. Each host is a small program that opens them as the real one does."""

import pytest

OPENER = """
opener() { exe "$1" "#include <dlfcn.h>
#include <stdio.h>
$3
int main(int count, char **words) {
  for (int i = 1; i < count; ++i) if (!dlopen(words[i], $2)) return puts(dlerror()), 1;
  return 0; }" -rdynamic "${@:4}"; }
"""
POSTGRES = """
postgres() { opener "$1" 'RTLD_NOW | RTLD_GLOBAL' "void *CurrentMemoryContext; int palloc(void) { return 0; }
  const char banner[] = \\"postgres (PostgreSQL) $2\\";"; }
pg_module() { shared "$1" "int palloc(void); int pg_finfo_f(void) { return palloc(); } ${3:-}
  const void *Pg_magic_func(void) { static const int magic[] = {56, $2, 100, 32, 64, 1}; return magic; }"; }
"""
NGINX = """
layout() { echo "struct { long a, b, c, d, e, version; const char *signature; } $1 =
  {-1, -1, 0, 0, 0, $2, \\"8,4,8,00111111110101110011111111111111${3:-11}\\"};"; }
nginx() { opener "$1" 'RTLD_NOW | RTLD_GLOBAL' "void *ngx_cycle; $(layout ngx_core_module 1022001)"; }
module() { shared "web/modules/$1.so" "$(layout "$1" "${3:-1022001}" "${4:-}") void *ngx_modules[] = {&$1}; $2"; }
"""
PHP = """
php() { opener "$1" 'RTLD_LAZY | RTLD_GLOBAL' "int zend_register_functions(void) { return 0; }
  const char build[] = \\"$2\\", folder[] = \\"$PWD/php/etc/conf.d\\";"; }
php_module() { shared "$1" "int zend_register_functions(void); const char *build(void) { return \\"$2\\"; }
  int get_module(void) { return zend_register_functions(); } ${3:-}"; }
"""
NODE = """
node() { opener "$1" RTLD_LAZY "int napi_module_register(void) { return 0; }
  int node_module_register(void *m) { return 0; } const char entry[] = \\"node_register_module_v$2\\";"; }
addon() { shared "$1" "int node_module_register(void *); static void start(void) {}
  static struct { int version, flags; void *handle, *file, *start, *start2, *name, *own, *link; } module =
    {$2, 0, 0, \\"a.cc\\", start, 0, \\"a\\"};
  __attribute__((constructor)) static void enrol(void) { node_module_register(&module); }" "${@:3}"; }
"""
LUA = """
lua() { opener "$1" RTLD_NOW "int lua_pushnil(void) { return 0; } int $3(void) { return 0; }
  const char release[] = \\"Lua $2\\";"; }
lua_module() { shared "$1" "int lua_pushnil(void), $2(void); int luaopen_m(void) { return lua_pushnil() + $2(); }"; }
"""
BARE_ROOT = """
mkdir -p root/lib64 root/lib; cp /lib64/ld-linux-x86-64.so.2 root/lib64; cp "$(gcc -print-file-name=libc.so.6)" root/lib
"""


@pytest.fixture
def build(shop):
    return lambda script: shop.build(OPENER + POSTGRES + NGINX + PHP + NODE + LUA + script)


def said(target, severity):
    return [finding for finding in target["findings"] if finding["severity"] == severity]


def notes(target):
    return " ".join(finding["message"] for finding in said(target, "note"))


def only_error(target):
    [finding] = said(target, "error")
    return finding


def command_of(finding):
    return finding["fix"][0].split(": ", 1)[1]


MISMATCHES = {
    "PostgreSQL": ("postgres pg/bin/postgres 15.4; pg_module pg/lib/m.so $1", "pg/lib/m.so", 1500, 1400, "14"),
    "nginx": ('nginx web/sbin/nginx; module m_module "" $1', "web/modules/m_module.so", 1022001, 1018000, "1.18.0"),
    "nginx's options": ('nginx web/sbin/nginx; module m_module "" "" $1', "web/modules/m_module.so", 11, 10, "8,4,8"),
    "PHP": ("php php/bin/php API20220829,NTS; php_module php/m.so API$1,NTS", "php/m.so", 20220829, 20210902, "8.1"),
    "PHP's threads": ("php p/bin/php API20220829,NTS; php_module p/m.so API20220829,$1", "p/m.so", "NTS", "TS", " TS"),
    "Node": ("node app/bin/node 115; addon app/a.node $1", "app/a.node", 115, 108, "18 (NODE_MODULE_VERSION 108)"),
    "Node, by lld": ("node app/bin/node 115; addon app/a.node $1 -fuse-ld=lld", "app/a.node", 115, 93, "16"),
    "Lua": ("lua l/bin/lua 5.4 lua_rawlen; lua_module l/m.so $1", "l/m.so", "lua_rawlen", "lua_objlen", "5.1"),
}  # fmt: skip


@pytest.mark.parametrize(("script", "plugin", "right", "wrong", "shown"), MISMATCHES.values(), ids=MISMATCHES)
def test_a_plugin_is_held_to_the_release_of_its_host(shop, build, script, plugin, right, wrong, shown):
    build(f"set -- {right}; {script}")
    assert shop.check(plugin)["verdict"] == "loads"
    build(f"set -- {wrong}; {script}")
    finding = only_error(shop.check(plugin))
    assert finding["cause"] == "host-mismatch"
    assert shown in finding["message"].split(", and this is")[0]


def test_symbols_that_another_release_lacks_are_no_fault_of_their_own(shop, build):
    build("postgres pg/bin/postgres 15.4; pg_module pg/lib/m.so 1300 'int elog_start(void); void *p = elog_start;'")
    for options in [], ["--host", "pg/bin/postgres"]:
        finding = only_error(shop.check("pg/lib/m.so", *options))
        assert finding["cause"] == "host-mismatch" and "elog_start" in finding["loader_error"]


def test_the_host_in_its_own_tree_comes_before_the_one_on_the_path(shop, build):
    build("""node other/node 115; node app/editor 108
        addon app/resources/node_modules/m/build/Release/a.node 108; addon loose/a.node 108""")
    path = {"PATH": str(shop.folder / "other")}
    target = shop.check("app/resources/node_modules/m/build/Release/a.node", env=path)
    assert target["verdict"] == "loads" and "app/editor" in notes(target)
    assert only_error(shop.check("loose/a.node", env=path))["cause"] == "host-mismatch"


def test_a_build_that_is_filed_under_another_release_is_not_for_this_host(shop, build):
    build("""node app/bin/node 115; addon app/m/node-v108-linux/a.node 108; addon app/m/node-v115-linux/a.node 108
        lua app/bin/lua5.4 5.4 lua_newuserdatauv; lua_module app/lib/lua/5.1/m.so lua_objlen""")
    verdicts = {target["path"]: target["verdict"] for target in shop.report("check", "app")["targets"]}
    assert [path for path in verdicts if verdicts[path] != "loads"] == ["app/m/node-v115-linux/a.node"]
    assert "built for Lua 5.1" in said(shop.check("app/lib/lua/5.1/m.so"), "warning")[0]["message"]
    build("postgres pg/bin/postgres 16.1; pg_module pg/lib/m15.so 1500")
    assert only_error(shop.check("pg/lib/m15.so"))["cause"] == "host-mismatch"


def test_prebuilt_addons_for_other_systems_count_only_if_none_suits(shop):
    addon = "'int getpid(void); int napi_register_module_v1(void) { return getpid(); }'"
    shop.build(f"""CC=musl-gcc shared node_modules/m-linux-x64-musl/m.node {addon}
        CC=aarch64-linux-gnu-gcc shared node_modules/m-linux-arm64-gnu/m.node {addon}""")
    assert shop.ldwhy("node_modules").returncode == 1
    shop.build(f"shared node_modules/m-linux-x64-gnu/m.node {addon}")
    assert shop.ldwhy("node_modules").returncode == 0


def test_an_absent_host_excuses_only_its_own_interface(shop, build):
    build(
        BARE_ROOT
        + """lua_module root/m.so lua_gettop
        shared root/n.so 'int lua_gettop(void), helper(void); int luaopen_n(void) { return lua_gettop()+helper(); }'"""
    )
    assert "taken on trust" in notes(shop.check("--root", "root", "root/m.so"))
    assert [symbol["name"] for symbol in only_error(shop.check("--root", "root", "root/n.so"))["symbols"]] == ["helper"]


def test_a_library_that_embeds_the_language_must_be_linked_to_it(shop, build):
    build("""lua other/lua 5.4 lua_gettop; so app/lib/liblua.so 'int lua_pushnil(void) { return 0; }'
        so app/lib/libgame.so 'int lua_pushnil(void); int play(void) { return lua_pushnil(); }'""")
    assert (
        only_error(shop.check("app/lib/libgame.so", env={"PATH": str(shop.folder / "other")}))["cause"] == "underlinked"
    )


KIT = """nginx web/sbin/nginx; module kit_module 'int kit_set(void) { return 0; }'
    module echo_module 'int kit_set(void); int f(void) { return kit_set(); }'
    """
ECHO, KIT_LINE = "load_module $PWD/web/modules/echo_module.so;", "load_module $PWD/web/modules/kit_module.so;"
ORDERS = {
    "in one file": f'write web/conf/nginx.conf "{ECHO}\n# {KIT_LINE}\n{KIT_LINE}"',
    "not listed": f'write web/conf/nginx.conf "{ECHO}"',
    "in a folder": f'write web/conf/nginx.conf "include on/*.conf;"; write web/conf/on/50-e.conf "{ECHO}"; write web/conf/on/90-k.conf "{KIT_LINE}"',  # noqa: E501
    "in a later file": f'write web/conf/nginx.conf "{ECHO}\ninclude more/k.conf;"; write web/conf/more/k.conf "{KIT_LINE}"',  # noqa: E501
}


@pytest.mark.parametrize("configuration", ORDERS.values(), ids=ORDERS)
def test_where_the_order_is_wrong_the_fix_is_the_order(shop, build, configuration):
    build(KIT + configuration)
    real = shop.execute("web/sbin/nginx", "web/modules/echo_module.so", "web/modules/kit_module.so")
    finding = only_error(shop.check("web/modules/echo_module.so"))
    assert finding["cause"] == "load-order" and finding["loader_error"] == real.stdout.strip()
    shop.build(command_of(finding))
    target = shop.check("web/modules/echo_module.so")
    assert target["verdict"] == "loads" and "has loaded kit_module.so before it" in notes(target)
    assert shop.build("cat $(find web/conf -type f) | grep -c '^load_module.*kit_module'") == "1\n"


def test_a_named_host_has_not_loaded_the_sibling(shop, build):
    build(KIT)
    host = ["web/modules/echo_module.so", "--host", "web/sbin/nginx"]
    assert only_error(shop.check(*host))["cause"] == "load-order"
    assert shop.check(*host, "--after-global", "web/modules/kit_module.so")["verdict"] == "loads"


@pytest.mark.parametrize(
    ("use", "verdict"), [("int f(void) { return pack(); }", "loads"), ("void *p = pack;", "fails")]
)
def test_a_lazy_host_lets_functions_come_from_a_later_module(shop, build, use, verdict):
    build(f"""php php/bin/php API20220829,NTS; php_module php/m/pack.so API20220829,NTS 'int pack(void) {{ return 0; }}'
        php_module php/m/cache.so API20220829,NTS 'int pack(void); {use}'
        write php/etc/conf.d/cache.ini 'extension = "cache.so"'; write php/etc/conf.d/pack.ini extension=pack""")
    assert (shop.execute("php/bin/php", "php/m/cache.so", "php/m/pack.so").returncode == 0) == (verdict == "loads")
    assert shop.check("php/m/cache.so")["verdict"] == verdict


def test_a_host_that_opens_plugins_locally_gives_them_nothing_of_each_other(shop, build):
    build("""node app/bin/node 115; M=app/lib/node; shared $M/a.node 'int napi_register_module_v1, shared_state;'
        shared $M/b.node 'extern int shared_state; int napi_register_module_v1(void) { return shared_state; }'""")
    assert shop.execute("app/bin/node", "app/lib/node/a.node", "app/lib/node/b.node").returncode == 1
    assert shop.check("app/lib/node/b.node")["verdict"] == "fails"


@pytest.mark.parametrize(
    ("name", "entry"),
    [
        ("libport.so", "Java_demo_Port_open"),
        ("m.so", "luaopen_m"),
        ("a.node", "napi_register_module_v1"),
        ("m.so", "Pg_magic_func"),
        ("m.so", "Init_m"),
    ],
)
def test_an_entry_point_that_is_only_mangled(shop, name, entry):
    api = 'extern "C" int rb_define_class() __attribute__((weak));'
    shop.build(f"soxx {name} '{api} int {entry}(void *) {{ return rb_define_class(); }}'")
    finding = only_error(shop.check(name))
    assert finding["cause"] == "c-linkage" and entry in finding["message"]
    shop.build(f"""soxx {name} '{api} extern "C" int {entry}(void *) {{ return rb_define_class(); }}'""")
    assert shop.check(name)["verdict"] == "loads"


def test_an_entry_point_that_is_hidden(shop):
    shop.build("""shared m.so 'int luaopen_m(void) { return 0; }' -fvisibility=hidden
        so libgame.so 'int luaopen_base(void) { return 0; }' -fvisibility=hidden""")
    assert only_error(shop.check("m.so"))["cause"] == "not-exported"
    assert shop.check("libgame.so")["verdict"] == "loads"


def test_an_entry_point_of_another_name_or_none(shop):
    shop.build("""shared new.so 'int rb_define_class(void); int Init_old(void) { return rb_define_class(); }'
        cp new.so old.so; shared e.node "$B" """)
    assert "Init_new" in only_error(shop.check("new.so"))["message"]
    assert shop.check("old.so")["verdict"] == "loads"
    assert "self-register" in said(shop.check("e.node"), "warning")[0]["message"]


def test_natives_that_may_be_registered_by_hand_are_a_warning(shop):
    shop.build("""soxx libj.so 'extern "C" int JNI_OnLoad() { return 0; } int Java_A_f(void *) { return 0; }'""")
    target = shop.check("libj.so")
    assert [finding["cause"] for finding in said(target, "warning")] == ["c-linkage"] and not said(target, "error")


@pytest.mark.parametrize(("entry", "mark"), [("_PG_init", "Pg_magic_func"), ("emacs_module_init", "plugin_is_GPL")])
def test_a_plugin_without_the_mark_that_its_host_requires(shop, entry, mark):
    shop.build(f"shared m.so 'void {entry}(void) {{}}'")
    assert mark in only_error(shop.check("m.so"))["message"]


def test_the_pieces_of_a_jdk_get_the_jvm_and_other_libraries_do_not(shop, build):
    build("""venv; J=$SITE/jdk; opener $J/bin/java RTLD_LAZY ''; so $J/lib/server/libjvm.so 'int JVM_Halt;'
        so $J/lib/libimage.so 'extern int JVM_Halt; int *p = &JVM_Halt;' $J/lib/server/libjvm.so
        so out/libjni.so 'extern int JVM_Halt; int Java_A_f(void) { return JVM_Halt; }' $J/lib/server/libjvm.so
        so out/libembed.so 'extern int JVM_Halt; int *p = &JVM_Halt;' $J/lib/server/libjvm.so; ln -s $J jdk""")
    home = {"JAVA_HOME": str(shop.folder / "jdk")}
    assert shop.check(str((shop.folder / "jdk/lib/libimage.so").resolve()))["verdict"] == "loads"
    assert shop.check("out/libjni.so", env=home)["verdict"] == "loads"
    assert shop.check("out/libembed.so", env=home)["verdict"] == "fails"


def test_a_qt_plugin_may_be_older_than_its_application_and_not_newer(shop):
    shop.build(r"""so app/lib/libQt5Core.so.5 "$B" $(versions 'Qt_5 { *; }; Qt_5.9 {}; Qt_5.12 {};')
        for minor in 011 017; do shared app/plugins/p$minor.so "$A int qt_plugin_query_metadata;
          __attribute__((section(\".qtmetadata\"))) const char data[] = \"QTMETADATA !\\000\\005\\$minor\";" \
          app/lib/libQt5Core.so.5; done""")
    assert shop.check("app/plugins/p011.so")["verdict"] == "loads"
    assert "Qt 5.15, and this is Qt 5.12" in only_error(shop.check("app/plugins/p017.so"))["message"]


def installed_root(shop, script, control=""):
    """A root in which all that the script puts below root/usr is one Debian package."""
    shop.build(f"""{BARE_ROOT} mkdir root/usr; cd root/usr; {script}
        cd ..; write var/lib/dpkg/status "Package: demo\nStatus: install ok installed\nVersion: 1\n{control}"
        mkdir var/lib/dpkg/info; find usr | sed 's|^|/|' >var/lib/dpkg/info/demo.list""")
    return lambda *words: shop.report("check", "--root", "root", *words)["targets"]


def causes(targets, severity):
    return [finding["cause"] for target in targets for finding in said(target, severity)]


def test_libraries_of_one_package_that_are_linked_together(shop):
    check = installed_root(shop, 'so lib/libenc.so.1 "$A"; so lib/libdec.so.1 "$B"')
    assert causes(check("root/usr"), "error") == causes(check("root/usr"), "warning") == []
    assert "underlinked" in causes(check("root/usr", "--audit"), "warning")
    assert check("root/usr/lib/libenc.so.1")[0]["verdict"] == "fails"


@pytest.mark.parametrize(("setting", "errors"), [("LD_LIBRARY_PATH", []), ("OTHER", ["search-path"])])
def test_a_program_that_its_package_starts_through_a_script(shop, setting, errors):
    check = installed_root(
        shop,
        f"""so lib/game/liba.so 'int a(void) {{ return 0; }}'; exe lib/game/game "$MAIN" lib/game/liba.so
        write bin/game '#!/bin/sh\n{setting}=/usr/lib/game exec /usr/lib/game/game'""",
    )
    assert causes(check("root/usr"), "error") == errors


def test_a_packaged_plugin_of_an_unknown_absent_host_is_a_warning(shop):
    plugin = "'int cache_get(void), cache_put(void); int f(void) { return cache_get() + cache_put(); }'"
    check = installed_root(shop, f"shared lib/proxy/mods/m.so {plugin}; shared ../opt/mods/m.so {plugin}")
    assert (causes(check("root/usr"), "error"), causes(check("root/usr"), "warning")) == ([], ["unexplained"])
    assert check("root/opt")[0]["verdict"] == "fails"


def test_a_packaged_plugin_whose_library_has_lost_symbols_is_an_error(shop):
    check = installed_root(
        shop,
        """so ../lib/libgst.so.1 'int gst_init;'
        shared lib/media/m.so 'extern int gst_init, gst_go, gst_stop; int *p[] = {&gst_init, &gst_go, &gst_stop};' \\
          ../lib/libgst.so.1""",
    )
    assert causes(check("root/usr"), "error") == ["version-skew"]


def test_a_stale_copy_is_not_made_up_for_by_the_packages_own(shop):
    check = installed_root(
        shop,
        """so lib/libmedia.so.1 "$B"; so ../opt/libmedia.so.1 "$EMPTY"
        shared lib/media/m.so "$A" lib/libmedia.so.1""",
    )
    assert causes(check("root/usr", "--env", "LD_LIBRARY_PATH=/usr/lib"), "error") == []
    assert causes(check("root/usr", "--env", "LD_LIBRARY_PATH=/opt:/usr/lib"), "error") == ["wrong-copy"]


def test_a_module_for_a_language_that_its_own_package_has_built_in(shop):
    check = installed_root(
        shop,
        """exe bin/perl 'int Perl_newXS; int main(void) { return 0; }' -rdynamic
        exe bin/chat 'int window_find(void) { return 0; } int main(void) { return 0; }' -rdynamic
        xs() { shared lib/perl5/auto/$1/$1.so "extern int Perl_newXS, $2(); void *boot_$1[] = {&Perl_newXS, $2};"; }
        xs Windows window_find; xs Broken forgotten""",
    )
    assert [target["path"] for target in check("root/usr") if target["verdict"] != "loads"] == [
        "root/usr/lib/perl5/auto/Broken/Broken.so"
    ]


def test_the_names_of_an_absent_library_are_not_put_down_to_the_hosts_release(shop):
    shop.build("""exe app/served 'int web_a, web_b, web_c, web_d; int main(void) { return 0; }' -rdynamic
        shared app/p.so 'extern int web_a, web_b, web_c, web_d, yamlish_get, yamlish_put;
          int *p[] = {&web_a, &web_b, &web_c, &web_d, &yamlish_get, &yamlish_put};'""")
    assert only_error(shop.check("app/p.so", "--host", "app/served"))["cause"] != "version-skew"


def test_an_installed_library_may_leave_symbols_to_its_programs_but_those_must_have_them(shop):
    check = installed_root(shop, 'so lib/liba.so.1 "$A"')
    assert (causes(check("root/usr"), "error"), len(causes(check("root/usr"), "warning"))) == ([], 1)
    shop.build('exe root/usr/bin/app "$MAIN" root/usr/lib/liba.so.1 $(runpath /usr/lib)')
    assert [target["path"] for target in check("root/usr") if target["verdict"] != "loads"] == ["root/usr/bin/app"]
    assert "name root" in shop.ldwhy("--root", "root", "/").stderr


def test_a_library_that_was_deleted_from_an_installed_package_is_reinstalled(shop):
    check = installed_root(shop, 'so lib/libz.so.1 "$B"; shared ../opt/m.so "$A" lib/libz.so.1')
    shop.build("""cd root; write etc/os-release 'ID=debian\nVERSION_ID="12"'; rm usr/lib/libz.so.1
        cd var/lib/dpkg; sed -i s/demo/zlib1g/ status; mv info/demo.list info/zlib1g.list""")
    assert "--reinstall zlib1g" in only_error(check("root/opt/m.so")[0])["fix"][0]


@pytest.mark.parametrize(("field", "severity"), [("Recommends", "warning"), ("Depends", "error")])
def test_a_library_that_an_installed_package_only_recommends(shop, field, severity):
    script = 'so $SCRATCH/libatm.so.1 "$B"; shared lib/tc/q.so "$A" $SCRATCH/libatm.so.1'
    check = installed_root(shop, script, f"{field}: libatm1")
    assert causes(check("root/usr"), severity) == ["not-installed"]
    assert causes(check("root/usr/lib/tc/q.so"), "error") == ["not-installed"]


def test_the_debuggers_half_of_libthread_db_is_taken_on_trust(shop):
    shop.build(BARE_ROOT + "so libthread_db.so.1 'int ps_pdread(void); int td_ta_new(void) { return ps_pdread(); }'")
    assert "a debugger" in notes(shop.check("--root", "root", "libthread_db.so.1"))


@pytest.mark.parametrize(
    ("script", "right", "wrong"),
    [
        ("pg_module $1 1500", "postgresql/15/lib/m.so", "postgresql/16/lib/m.so"),
        ("lua_module $1 luaL_register", "lua/5.1/m.so", "lua/5.4/m.so"),
    ],
)
def test_without_the_host_a_plugin_is_held_against_its_folder(shop, build, script, right, wrong):
    build(BARE_ROOT + f"put() {{ {script}; }}; put root/usr/lib/{right}; put root/usr/lib/{wrong}")
    targets = shop.report("check", "--root", "root", "root/usr")["targets"]
    causes = {target["path"]: [finding["cause"] for finding in said(target, "error")] for target in targets}
    assert causes == {f"root/usr/lib/{right}": [], f"root/usr/lib/{wrong}": ["host-mismatch"]}


def test_a_scan_finds_a_hidden_entry_point(shop, build):
    build("""postgres pg/bin/postgres 15.4
        shared pg/lib/m.so 'int Pg_magic_func(void) { return 0; }' -fvisibility=hidden""")
    [target] = shop.report("check", "pg/lib")["targets"]
    assert only_error(target)["cause"] == "not-exported"


def test_what_a_later_release_of_the_host_hides_is_no_second_fault(shop, build):
    build("""opener pg/bin/postgres RTLD_NOW 'void *CurrentMemoryContext; int palloc(void) { return 0; }
          const char banner[] = "postgres (PostgreSQL) 16.1";
          __attribute__((visibility("hidden"))) int set_title(void) { return 0; }'
        pg_module pg/lib/m.so 1500 'int set_title(void); int g(void) { return set_title(); }'""")
    assert only_error(shop.check("pg/lib/m.so"))["cause"] == "host-mismatch"


@pytest.mark.parametrize(("name", "causes"), [("m", []), ("a-m", []), ("other", ["not-exported"])])
def test_lua_looks_for_the_function_of_the_files_name(shop, build, name, causes):
    build(f"lua app/bin/lua 5.4 lua_newuserdatauv; lua_module app/lib/lua/5.4/{name}.so lua_newuserdatauv")
    assert [finding["cause"] for finding in said(shop.check(f"app/lib/lua/5.4/{name}.so"), "error")] == causes
