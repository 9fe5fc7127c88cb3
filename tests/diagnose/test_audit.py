"""--audit, --ignore and --fail-on, and the causes that this machine's loader cannot be asked about."""

import json

import pytest


def warnings(target):
    return [finding for finding in target["findings"] if finding["severity"] == "warning"]


@pytest.mark.parametrize(
    ("script", "cause", "word"),
    [
        ('so ext.so "$B" -lz', "overlinked", "libz.so.1"),
        ('so ext.so "$B" $(runpath /home/build/lib)', "baked-path", "/home/build/lib"),
        ('so ext.so "$B" $(runpath $HERE:)', "baked-path", "empty"),
        ('shared ext.so "$B"', "baked-path", "soname"),
        ('so ext.so "$B" -Wl,-z,execstack', "executable-stack", "noexecstack"),
        ("so ext.so 'int rand(void) { return 4; } int f(void) { return rand(); }'", "interposed", "rand"),
    ],
)
def test_what_is_fragile_is_a_warning_only_under_audit(shop, script, cause, word):
    shop.build(script)
    assert warnings(shop.check("ext.so")) == []
    [finding] = warnings(shop.check("ext.so", "--audit"))
    assert finding["cause"] == cause
    assert word in json.dumps(finding)
    assert finding["fix"]


def test_a_sound_library_gets_only_its_requirements(shop):
    shop.build("so ext.so 'int getrandom(void *, long, int); int f(void *p) { return getrandom(p, 1, 0); }'")
    target = shop.check("ext.so", "--audit")
    assert warnings(target) == []
    assert "2.25" in json.dumps([finding for finding in target["findings"] if finding["cause"] == "requirement"])


def test_small_pages_on_aarch64_are_fragile(shop):
    script = 'sysroot aarch64-linux-gnu; so root/small.so "$B" -Wl,-z,max-page-size=4096; so root/large.so "$B"'
    shop.build(script, cc="aarch64-linux-gnu-gcc")
    assert [w["cause"] for w in warnings(shop.check("root/small.so", "--root", "root", "--audit"))] == ["alignment"]
    assert warnings(shop.check("root/large.so", "--root", "root", "--audit")) == []


def test_policy_decides_the_exit_status(shop):
    shop.build('so ext.so "$B" -lz')
    strict = ["ext.so", "--audit", "--fail-on", "warning"]
    assert shop.ldwhy("ext.so", "--audit").returncode == 0
    assert shop.ldwhy(*strict).returncode == 1
    assert shop.ldwhy(*strict, "--ignore", "overlinked:ext.*").returncode == 0
    assert shop.ldwhy(*strict, "--ignore", "overlinked:other.so").returncode == 1
    assert shop.ldwhy(*strict, "--ignore", "overlnked").returncode == 2


def test_a_loader_that_refuses_a_late_executable_stack(shop):
    # The behaviour of glibc 2.41 is recognised by the name of its tunable.
    shop.build("""
        mkdir -p root/lib64 root/lib/x86_64-linux-gnu; cp -L /lib/x86_64-linux-gnu/libc.so.6 root/lib/x86_64-linux-gnu
        sed 's/glibc.malloc.top_pad/glibc.rtld.execstack/' /lib64/ld-linux-x86-64.so.2 >root/lib64/ld-linux-x86-64.so.2
        so root/old.so "$B" -Wl,-z,execstack; so root/new.so "$B" """)
    target = shop.check("root/old.so", "--root", "root")
    assert (target["verdict"], target["findings"][0]["cause"]) == ("fails", "executable-stack")
    assert shop.check("root/new.so", "--root", "root")["verdict"] == "loads"


def test_a_noexec_mount(shop):
    shop.build('so ext.so "$B"; mkdir mount')
    script = 'mount -t tmpfs -o "$1" none mount && cp ext.so mount && exec "$0" --format json mount/ext.so'

    def check_on(options):
        return shop.execute("unshare", "-rm", "sh", "-c", script, shop.ldwhy("--version").args[0], options)

    refused = check_on("noexec")
    if not refused.stdout:
        pytest.skip("no mount namespaces here: " + refused.stderr)
    assert json.loads(refused.stdout)["targets"][0]["findings"][0]["cause"] == "noexec-mount"
    assert check_on("exec").returncode == 0


def test_a_link_time_stub_is_pointed_out(shop):
    shop.build('so cuda/stubs/libcuda.so.1 "$B"; so ext.so "$A" cuda/stubs/libcuda.so.1 $(runpath $HERE/cuda/stubs)')
    assert "stub" in warnings(shop.check("ext.so"))[0]["message"]


def test_owners_come_from_dpkg_and_conda(shop):
    shop.build("""
        so ext.so 'int deflateEnd(void *); int f(void) { return deflateEnd(0); }'
        soxx env/lib/libfw.so 'namespace fw { int run(long) { return 0; } }'
        soxx env/lib/plug.so 'namespace fw { int run(int); } int f() { return fw::run(1); }' \
          env/lib/libfw.so $(runpath $HERE)
        write env/conda-meta/libfw-2.4.1-cpu_0.json '{"depends": [], "files": ["lib/libfw.so"]}'""")
    assert "package zlib1g 1:" in json.dumps(shop.check("ext.so"))
    assert "conda package libfw 2.4.1" in json.dumps(shop.check("env/lib/plug.so"))
