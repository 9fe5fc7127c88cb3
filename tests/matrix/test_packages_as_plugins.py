"""A wheel, a package's folder and an environment are each one row, judged by their files that use the host."""

import pytest
from packages.packing import EXT, wheel

HOSTS = """
so old/host/libhost.so "$B"; so new/host/libhost.so 'int renamed(void) { return 1; }'
so libgone.so "$EMPTY"; so w/demo/libtool.so "$EMPTY" libgone.so; rm libgone.so
so w/demo/libops.so "$A" old/host/libhost.so
extension w/demo/_c$EXT _c 'int a(void); int f(void) { return a(); }' w/demo/libops.so
write w/demo/__init__.py 'import ctypes, os, host
ctypes.CDLL(os.path.dirname(__file__) + "/libops.so")
from . import _c'
"""


def verdicts(shop, plugin, *installs):
    cells = shop.report("matrix", plugin, "--against", *installs)["targets"]
    assert [(cell["path"], cell["against"]) for cell in cells] == [(plugin, install) for install in installs]
    return [cell["verdict"] for cell in cells]


@pytest.mark.parametrize("kind", ["wheel", "member", "folder", "environment", "site"])
def test_one_row_for_each(shop, kind):
    site = shop.build(HOSTS + "venv; cp -r old/host w/demo $SITE; echo $SITE").strip()
    archive = wheel(shop)
    plugins = {"wheel": archive, "member": f"{archive}/demo/libops.so", "folder": "w/demo", "environment": "venv"}
    assert verdicts(shop, plugins.get(kind, site), "old", "new") == ["loads", "fails"]


def test_a_wheel_meets_a_wheel(shop):
    shop.build(HOSTS)
    hosts = [wheel(shop, folder, name=folder) for folder in ("old", "new")]
    assert verdicts(shop, wheel(shop), *hosts) == ["loads", "fails"]


def test_an_installed_release_of_the_plugin_does_not_cover_for_the_new_one(shop):
    shop.build(HOSTS + 'so old/demo/libops.so "$A $B"; so w/demo/libops.so "$B" old/host/libhost.so')
    assert verdicts(shop, wheel(shop), "old") == ["fails"]


def test_a_file_that_is_not_linked_to_the_host_still_counts_if_it_uses_it(shop):
    shop.build(HOSTS + 'so w/demo/libloose.so "$A"')
    assert verdicts(shop, wheel(shop), "old") == ["fails"]


def test_where_no_file_uses_the_host_all_are_judged(shop):
    shop.build(HOSTS + "rm w/demo/libops.so w/demo/_c*")
    assert verdicts(shop, wheel(shop), "old") == ["fails"]


@pytest.mark.parametrize(("head", "verdict"), [("def extra(): ", "loads"), ("", "fails")])
def test_a_part_that_is_loaded_on_request_may_lack_what_is_not_the_hosts(shop, head, verdict):
    shop.build(f"""{HOSTS} so libgone.so "$EMPTY"
        sed -i '$a {head}ctypes.CDLL("libextra.so")' w/demo/__init__.py
        so w/demo/libextra.so "$A int c(void); int d(void) {{ return c(); }}" old/host/libhost.so libgone.so
        rm libgone.so""")
    assert verdicts(shop, wheel(shop), "old", "new") == [verdict, "fails"]


def test_of_adapters_for_several_releases_one_is_enough(shop):
    shop.build("""so old/libhost.so "$B"; so new/libhost.so 'int c(void) { return 1; }'; so none/libhost.so "$EMPTY"
        so w/libadapter_1.0.so "$A" old/libhost.so
        so w/libadapter_2.0.so 'int c(void); int a(void) { return c(); }' new/libhost.so""")
    assert verdicts(shop, "w", "old", "new", "none") == ["loads", "loads", "fails"]


def test_a_wheel_that_the_installs_python_refuses_fails(shop):
    shop.build(HOSTS + f"venv; cp -r old/host $SITE; rm w/demo/_c{EXT}")
    for tags, verdict in ("cp34-cp34m", "fails"), ("cp34-abi3", "loads"), ("py3-none", "loads"):
        name = f"demo-1.0-{tags}-linux_x86_64.whl"
        (shop.folder / wheel(shop)).rename(shop.folder / name)
        assert verdicts(shop, name, "venv") == [verdict]


@pytest.mark.parametrize("plugin", ["empty", "venv", "broken.whl"])
def test_nothing_to_judge_is_no_pass(shop, plugin):
    shop.build(HOSTS + 'mkdir empty; venv; so $SITE/other/libb.so "$B"; write broken.whl PK')
    done = shop.ldwhy("matrix", plugin, "--against", "old")
    assert (done.returncode, done.stdout) == (2, "")
