"""The lines with which nginx, PHP and Apache are told to open their modules."""

import pytest
from diagnose.test_plugin_hosts import BARE_ROOT, NGINX, OPENER, PHP, command_of, only_error, said

WEB = """nginx web/sbin/nginx; module kit_module 'int kit_set(void) { return 0; }'
    for name in echo lua; do module ${name}_module 'int kit_set(void); int f(void) { return kit_set(); }'; done
    line() { printf 'load_module modules/%s_module.so;\\n' "$@"; }; mkdir -p web/conf/on web/available
    enable() { line $2 >web/available/$2.conf; ln -s ../../available/$2.conf web/conf/on/$1-$2.conf; }
    """
PHP_HOME = """opener php/bin/php 'RTLD_NOW | RTLD_GLOBAL' "int zend_register_functions(void) { return 0; }
      const char build[] = \\"API20220829,NTS\\", folder[] = \\"$PWD/php/cli/conf.d\\", m[] = \\"$PWD/php/20220829\\";"
    php_module php/20220829/pdo.so API20220829,NTS 'int pdo(void) { return 0; }'
    php_module php/20220829/mysql.so API20220829,NTS 'int pdo(void); void *p = pdo;'
    """
APACHE = """opener web/bin/httpd 'RTLD_NOW | RTLD_GLOBAL' "int ap_run_handler(void) { return 0; } const char
      a[] = \\" -D HTTPD_ROOT=\\\\\\"$PWD/web\\\\\\"\\", b[] = \\" -D SERVER_CONFIG_FILE=\\\\\\"httpd.conf\\\\\\"\\";"
    shared web/modules/mod_kv.so 'int ap_run_handler(void); void *kv_module[4] = {ap_run_handler};'
    """


@pytest.fixture
def build(shop):
    return lambda script: shop.build(OPENER + NGINX + PHP + script)


def faults(shop, *arguments):
    targets = shop.report("check", *arguments)["targets"]
    return [finding for target in targets for finding in said(target, "error") + said(target, "warning")]


def follow_advice(shop, *arguments):
    commands = list(dict.fromkeys(command_of(finding) for finding in faults(shop, *arguments)))
    assert commands
    shop.build("\n".join(commands))
    assert not faults(shop, *arguments)


def loaded(shop):
    return shop.build(
        "cat web/conf/nginx.conf $(ls web/conf/on/*) | sed -n 's|^load_module.*/||p' | cut -d_ -f1"
    ).split()


@pytest.mark.parametrize(
    ("configuration", "order"),
    [
        ("line echo lua >web/conf/nginx.conf", ["kit", "echo", "lua"]),
        ("line echo lua kit >web/conf/nginx.conf", ["kit", "echo", "lua"]),
        ("line kit echo kit >web/conf/nginx.conf", ["kit", "echo"]),
        ("line kit echo | sed 's/$/\\r/' | tac >web/conf/nginx.conf", ["kit", "echo"]),
        ("(line echo; echo 'include on/*;') >web/conf/nginx.conf; enable 10 kit; enable 50 echo", ["kit", "echo"]),
        ("(line echo; echo 'include on/*;') >web/conf/nginx.conf; enable 10 kit", ["kit", "echo"]),
        ("echo 'include on/*;' >web/conf/nginx.conf; enable 50 echo; enable 60 lua", ["kit", "echo", "lua"]),
    ],
)
def test_all_the_fixes_together_load_each_module_once_and_in_order(shop, build, configuration, order):
    build(WEB + configuration)
    shared = shop.build("grep -r . web/available || true")
    follow_advice(shop, "web/modules")
    assert loaded(shop) == order
    assert shop.build("grep -r . web/available || true") == shared


def test_a_module_that_is_listed_many_includes_deep(shop, build):
    chain = 'for i in $(seq 20); do echo "include $i.conf;" >$last; last=$i.conf; done; line gone >$last'
    build(WEB + f"cd web/conf; last=nginx.conf; {chain}")
    assert [finding["cause"] for finding in faults(shop, "web/sbin/nginx")] == ["not-installed"]


def test_a_module_that_is_listed_and_absent(shop, build):
    build(WEB + "line kit gone >web/conf/nginx.conf")
    [finding] = faults(shop, "web/sbin/nginx")
    assert finding["cause"] == "not-installed" and "gone_module.so" in finding["message"]
    shop.build(finding["remedies"][1]["command"])
    assert not faults(shop, "web") and loaded(shop) == ["kit"]


@pytest.mark.parametrize(
    ("lines", "count"),
    [
        ("extension=gone", 1),
        ("zend_extension=/absent/xdebug.so", 1),
        ("[PATH=/www]\nextension=gone", 0),
        ("extension=pdo\n;extension=gone\nextension=${NAME}\nextension=own/gone.so", 0),
        ("extension=gone\nextension_dir=ext", 0),
    ],
)
def test_php_only_warns_of_an_absent_extension(shop, build, lines, count):
    build(PHP_HOME + f"write php/cli/php.ini '{lines}'")
    assert [(f["severity"], f["cause"]) for f in faults(shop, "php/bin/php")] == [("warning", "not-installed")] * count


def test_apache_may_pass_over_a_line(shop, build):
    gone = "LoadModule gone_module modules/mod_gone.so"
    build(APACHE + f"write web/httpd.conf '<IfDefine X>\n{gone}\n</IfDefine>'")
    assert not faults(shop, "web")
    build(f"write web/httpd.conf '<IfDefine X>\n</IfDefine>\n{gone}'")
    assert [finding["cause"] for finding in faults(shop, "web")] == ["not-installed"]


@pytest.mark.parametrize(
    ("script", "folder", "line"),
    [
        (APACHE + "write web/httpd.conf 'LoadModule kv7_module modules/mod_kv.so'", "web", "LoadModule kv_module "),
        (PHP_HOME + "write php/cli/php.ini zend_extension=pdo", "php", "extension=pdo"),
    ],
)
def test_a_line_that_asks_for_another_entry_point(shop, build, script, folder, line):
    build(script)
    assert [finding["cause"] for finding in faults(shop, folder)] == ["not-exported"]
    follow_advice(shop, folder)
    assert shop.build("cat $(find -name '*.conf' -o -name '*.ini')").startswith(line)


def test_an_order_within_a_condition_is_a_warning(shop, build):
    build(
        APACHE
        + """shared web/modules/mod_fs.so 'extern int kv_module; int ap_run_handler(void);
          void *fs_module[] = {&kv_module, ap_run_handler};'
        write web/httpd.conf '<IfModule kv_module>\nLoadModule fs_module modules/mod_fs.so\n</IfModule>'"""
    )
    assert [(f["severity"], f["cause"]) for f in faults(shop, "web")] == [("warning", "load-order")]


def test_each_program_of_php_has_its_own_configuration(shop, build):
    build(PHP_HOME + PHP_HOME.replace("php/bin/php", "php/sbin/php-fpm").replace("/cli/", "/fpm/"))
    build("write php/cli/php.ini 'extension=pdo\nextension=mysql'; write php/fpm/php.ini extension=mysql")
    assert "php/fpm/php.ini" in command_of(only_error(shop.check("php/20220829/mysql.so")))
    assert shop.check("php/20220829/mysql.so", "--host", "php/bin/php")["verdict"] == "loads"
    assert only_error(shop.check("php/20220829/mysql.so", "--host", "php/sbin/php-fpm"))["cause"] == "load-order"


def test_a_host_that_is_named_is_judged_with_its_modules(shop, build):
    build(WEB + "line echo kit >web/conf/nginx.conf")
    assert [finding["cause"] for finding in faults(shop, "web/sbin/nginx")] == ["load-order"]
    follow_advice(shop, "web/sbin/nginx")


def test_a_folder_of_another_release_is_one_fault(shop, build):
    build(PHP_HOME + "write php/cli/php.ini 'extension=pdo\nextension=mysql\nextension_dir=/absent/20210902'")
    assert [finding["cause"] for finding in faults(shop, "php/bin/php")] == ["search-path"]
    follow_advice(shop, "php/bin/php")


@pytest.mark.parametrize(
    ("script", "folder"),
    [
        (WEB + "(echo load_module; echo modules/kit_module.so\\;; line echo) >web/conf/nginx.conf", "web"),
        (WEB + """echo 'return 200 "a; load_module gone.so; b";' >web/conf/nginx.conf""", "web"),
        (APACHE + "write web/httpd.conf '# note \\\nLoadModule gone_module modules/mod_gone.so'", "web"),
        (PHP_HOME + "write php/cli/php.ini 'extension=${HERE}pdo.so\nextension=mysql'", "php"),
        (PHP_HOME + "write php/cli/php.ini extension=mysql; write php/cli/php-cli.ini extension=pdo", "php"),
    ],
)
def test_less_usual_ways_to_write_what_works(shop, build, script, folder):
    build(script)
    assert not faults(shop, folder)


def test_a_module_that_its_package_has_lost(shop, build):
    build(
        BARE_ROOT
        + WEB
        + """line gone >web/conf/nginx.conf; mv web root
        write root/var/lib/dpkg/info/mod-gone.list /web/modules/gone_module.so
        write root/var/lib/dpkg/status 'Package: mod-gone\nStatus: install ok installed\nVersion: 1'"""
    )
    [finding] = faults(shop, "--root", "root", "root/web/sbin/nginx")
    assert "--reinstall mod-gone" in finding["remedies"][0]["command"]
