"""What the hosts of plugins and the runtimes of bundles print, pasted on another machine."""

import json
import re

import pytest

ABSENT = "cannot open shared object file: No such file or directory"
NGINX = "/srv/nginx/modules/ngx_http_a_module.so"
PHP = "/srv/php/20220829"


def nginx(line):
    return f'nginx: [emerg] dlopen() "{NGINX}" failed ({line}) in /etc/nginx/nginx.conf:2'


def php(line):
    return (
        f"PHP Warning:  PHP Startup: Unable to load dynamic library 'kv' (tried: {PHP}/kv ({PHP}/kv: {ABSENT}), "
        f"{PHP}/kv.so ({line})) in Unknown on line 0"
    )


def apache(symbol):
    return (
        "httpd: Syntax error on line 3 of /srv/httpd.conf: Cannot load modules/mod_a.so into server: "
        f"/srv/modules/mod_a.so: undefined symbol: {symbol}"
    )


# The text, the cause, and words of the message or of the first fix.
MESSAGES = [
    (nginx(f"{NGINX}: undefined symbol: ndk_set_var_value"), "load-order", "load_module /srv/nginx/modules/ndk_http"),
    (nginx(f"{NGINX}: undefined symbol: kit_set"), "unexplained", "another module of nginx"),
    (nginx(f"{NGINX}: undefined symbol: ngx_http_new_call"), "host-mismatch", "for this nginx"),
    (nginx(f"libabsent.so.4: {ABSENT}"), "not-installed", "ngx_http_a_module.so needs libabsent.so.4"),
    (f'nginx: [emerg] module "{NGINX}" is not binary compatible in /a.conf:1', "host-mismatch", "--with-compat"),
    (f'[emerg] module "{NGINX}" version 1018000 instead of 1022001 in /a.conf:1', "host-mismatch", "1.18.0, where"),
    (php(f"{PHP}/kv.so: undefined symbol: igbinary_serialize"), "load-order", "extension=igbinary"),
    (php(f"{PHP}/kv.so: undefined symbol: packer_unpack"), "unexplained", "another module of PHP"),
    (php(f"{PHP}/kv.so: undefined symbol: zend_old_call"), "host-mismatch", "phpize"),
    (php(f"libabsent.so.4: {ABSENT}"), "not-installed", "kv.so needs libabsent.so.4"),
    (php(f"{PHP}/kv.so: {ABSENT}"), "not-installed", "has kv.so for this release of PHP"),
    (
        "PHP Warning:  PHP Startup: kv: Unable to initialize module\nModule compiled with module API=20190902\n"
        "PHP    compiled with module API=20220829\nThese options need to match\n in Unknown on line 0",
        "host-mismatch",
        "kv was built for another release or configuration of PHP (20190902, where this one has 20220829)",
    ),
    (
        "kv: Unable to initialize module\nModule compiled with build ID=API20220829,TS\n"
        "PHP    compiled with build ID=API20220829,NTS\n",
        "host-mismatch",
        "API20220829,TS, where this one has API20220829,NTS",
    ),
    ('Cannot load module "kv" because required module "PDO" is not loaded in Unknown', "load-order", "extension=pdo"),
    (apache("ap_proxy_location_reverse_map"), "load-order", "LoadModule proxy_module /srv/modules/mod_proxy.so"),
    (
        "Can't locate API module structure `b_module' in file /srv/mod_a.so: /srv/mod_a.so: undefined symbol: b_module",
        "not-exported",
        "b_module, which Apache looks for",
    ),
    (
        'ERROR:  incompatible library "/srv/pg/a.so": version mismatch\n'
        "DETAIL:  Server is version 15, library is version 14.",
        "host-mismatch",
        "PostgreSQL (14, where this one has 15)",
    ),
    ('ERROR:  incompatible library "/srv/pg/a.so": missing magic block', "not-exported", "PG_MODULE_MAGIC"),
    ('could not load library "/srv/a.so": /srv/a.so: undefined symbol: OldCall', "host-mismatch", "PostgreSQL"),
    ('ERROR:  could not find function "add_one" in file "/srv/pg/a.so"', "not-exported", "add_one extern"),
    ('ERROR:  could not access file "$libdir/gis-2.5": No such file or directory', "not-installed", "gis-2.5"),
    (
        "Error: The module '/srv/node_modules/a/a.node'\nwas compiled against a different Node.js version using\n"
        "NODE_MODULE_VERSION 108. This version of Node.js requires\nNODE_MODULE_VERSION 115. Please try re-compiling",
        "host-mismatch",
        "a.node was built for another release or configuration of Node.js (108, where this one has 115)",
    ),
    ("Error: Module did not self-register: '/srv/node_modules/a/a.node'.", "host-mismatch", "npm rebuild"),
    ("node: symbol lookup error: /srv/a.node: undefined symbol: _ZN2v85Value3OldEv", "host-mismatch", "npm rebuild"),
    ("java.lang.UnsatisfiedLinkError: no geo in java.library.path: /usr/lib:/lib", "search-path", "libgeo.so"),
    ("java.lang.UnsatisfiedLinkError: Can't load library: /srv/libgeo.so", "not-installed", "libgeo.so"),
    (
        f"java.lang.UnsatisfiedLinkError: /srv/libgeo.so: /srv/libgeo.so: {ABSENT} "
        "(Possible cause: can't load AMD 64 .so on a AARCH64 platform)",
        "wrong-architecture",
        "libgeo.so",
    ),
    (
        "java.lang.UnsatisfiedLinkError: Native Library /srv/libgeo.so already loaded in another classloader",
        "duplicate-runtime",
        "libgeo.so",
    ),
    ("a.rb:1:in `require': incompatible library version - /srv/a.so (LoadError)", "host-mismatch", "gem pristine"),
    ("in `require': /srv/a.so: undefined symbol: rb_cData - /srv/a.so (LoadError)", "host-mismatch", "of Ruby"),
    ("A.c: loadable library and perl binaries are mismatched (got handshake key 0x1)", "host-mismatch", "of Perl"),
    (f"unable to load shared object '/srv/R/a.so':\n  libother.so.2: {ABSENT}", "not-installed", "a.so needs"),
    ("unable to load shared object '/srv/a.so':\n  /srv/a.so: undefined symbol: Rf_old", "host-mismatch", "of R"),
    ("error loading module 'a' from file './a.so':\n\t./a.so: undefined symbol: lua_pcall", "host-mismatch", "of Lua"),
    ("error loading module 'a' from file './a.so':\n\t./a.so: undefined symbol: luaopen_a", "not-exported", "extern"),
    ("lua: multiple Lua VMs detected", "duplicate-runtime", "without Lua's library"),
    (f"WARNING **: Failed to load plugin '/srv/libgsta.so': libq.so.4: {ABSENT}", "not-installed", "libgsta.so needs"),
    ('plugin "/srv/libgsta.so" has incompatible version (plugin: 1.24, gst: 1.22)', "host-mismatch", "1.24, where"),
    ("The plugin '/srv/liba.so' uses incompatible Qt library. (5.15.0) [release]", "host-mismatch", "Qt (5.15.0)"),
    ('qt.qpa.plugin: Could not find the Qt platform plugin "wayland" in ""', "not-installed", "wayland"),
    (
        "QObject::moveToThread: Current thread (0x1) is not the object's thread (0x2).\n"
        'Could not load the Qt platform plugin "xcb" in "/srv/site-packages/cv2/qt/plugins" even though it was found.',
        "duplicate-runtime",
        "opencv-python-headless",
    ),
    (
        "qt.qpa.xcb: could not connect to display\n"
        "qt.qpa.plugin: From 6.5.0, xcb-cursor0 or libxcb-cursor0 is needed to load the Qt xcb platform plugin.\n"
        'qt.qpa.plugin: Could not load the Qt platform plugin "xcb" in "" even though it was found.',
        "unexplained",
        "set DISPLAY",
    ),
    ("/srv/libQt5Svg.so.5: undefined symbol: _ZN1Q1fEv, version Qt_5_PRIVATE_API", "wrong-copy", "the other Qt"),
    ("Cannot mount AppImage, please check your FUSE setup.", "not-installed", "--appimage-extract-and-run"),
    (
        "[7] Error loading Python lib '/tmp/_MEIa/libpython3.9.so': dlopen: /lib64/libm.so.6: version `GLIBC_2.35' "
        "not found (required by /tmp/_MEIa/libpython3.9.so)",
        "runtime-too-old",
        "built on a system as old",
    ),
    (
        "[PYI-7:ERROR] Failed to load Python shared library '/srv/_internal/libpython3.9.so': dlopen: "
        f"/srv/_internal/libpython3.9.so: {ABSENT}",
        "not-installed",
        "keep its _internal folder",
    ),
    (
        "/usr/bin/openssl: /tmp/_MEIa/libssl.so.3: version `OPENSSL_3.2.0' not found (required by /usr/bin/openssl)",
        "wrong-copy",
        "LD_LIBRARY_PATH_ORIG",
    ),
    ("PyInstallerImportError: Failed to load dynlib/dll 'libq.so'. Most likely", "not-installed", "--add-binary"),
    ("Could not load PyInstaller's embedded PKG archive from the executable (/srv/a)", "damaged-file", "stripped"),
    ("Could not start dynamically linked executable: ./absent\nNixOS cannot run", "missing-interpreter", "nix-ld"),
]


def assert_is_read(target, cause, words):
    [finding] = target["findings"]
    assert (finding["severity"], finding["cause"]) == ("error", cause), json.dumps(finding)
    assert words in f"{finding['message']} {finding['fix'][0]}"


# These name a file, and so can share a log. PHP's tries of one name are folded into one.
OF_FILES = [row for row in MESSAGES if "/srv/" in row[0] and not re.search("tried:|platform plugin|archive", row[0])]


def test_the_messages_that_name_a_file(shop):
    log = "\n\n".join(text.replace("/srv/", f"/srv/{number}/") for number, (text, _, _) in enumerate(OF_FILES))
    targets = shop.report("explain", input=log)["targets"]
    assert len(targets) == len(OF_FILES)
    for number, (target, (_, cause, words)) in enumerate(zip(targets, OF_FILES, strict=True)):
        assert_is_read(target, cause, words.replace("/srv/", f"/srv/{number}/"))


@pytest.mark.parametrize(("text", "cause", "words"), [row for row in MESSAGES if row not in OF_FILES])
def test_each_other_message(shop, text, cause, words):
    [target] = shop.report("explain", input=text)["targets"]
    assert_is_read(target, cause, words)


@pytest.mark.parametrize("text", ["use module a version 2 instead of 3", "the cache has incompatible version 3"])
def test_prose_is_not_taken_for_one(shop, text):
    assert shop.ldwhy("explain", input=text).returncode == 2


def test_a_stack_frame_does_not_continue_a_line_of_a_terminals_width(shop):
    start = "java.lang.UnsatisfiedLinkError: Can't load library: /srv/"
    line = start + "/libkv.so".rjust(132 - len(start), "a")
    done = shop.ldwhy("explain", input=f"{line}\n\tat java.base/java.lang.System.load(System.java:1970)\n")
    assert "libkv.so" in done.stdout and "libkv.soat" not in done.stdout
