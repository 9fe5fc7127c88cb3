"""A wheel is held to its manylinux or musllinux tag."""

import pytest
from packages.packing import findings, notes, raised, verdicts, wheel

USES_2_25 = """so w/demo/liba.so 'int getentropy(void*, unsigned long); int a(void) { return getentropy(0, 0); }'"""


def fault(shop, platform, **options):
    [finding] = findings(shop.report("check", wheel(shop, platform=platform, **options)), "error")
    assert finding["cause"] == "platform-tag"
    return finding


def symbols(finding):
    return [symbol["name"] for symbol in finding["symbols"]]


@pytest.mark.parametrize(
    "tag",
    [
        "manylinux1_x86_64",
        "manylinux2014_x86_64",
        "manylinux_2_24_x86_64",
        "manylinux_2_28_x86_64.manylinux_2_17_x86_64",
    ],
)
def test_a_newer_glibc_version_is_named_with_its_symbol(shop, tag):
    shop.build(USES_2_25)
    finding = fault(shop, tag)
    assert "GLIBC_2.25" in finding["message"]
    assert symbols(finding) == ["getentropy"]
    assert "manylinux_2_25" in finding["fix"][-1]


@pytest.mark.parametrize("tag", ["manylinux_2_25_x86_64", "manylinux_2_50_x86_64", "linux_x86_64"])
def test_a_tag_that_is_new_enough_passes(shop, tag):
    shop.build(USES_2_25)
    assert raised(shop.report("check", wheel(shop, platform=tag))) == []


def test_the_verdict_is_still_the_loaders_and_the_fault_can_be_ignored(shop):
    shop.build(USES_2_25)
    path = wheel(shop, platform="manylinux2014_x86_64")
    assert set(verdicts(shop.report("check", path)).values()) == {"loads"}
    assert shop.ldwhy(path).returncode == 1
    assert shop.ldwhy(path, "--ignore", "platform-tag").returncode == 0


def test_a_renamed_wheel_is_held_to_its_wheel_file(shop):
    shop.build(USES_2_25)
    (shop.folder / wheel(shop, platform="manylinux2014_x86_64")).rename(shop.folder / "demo.whl")
    assert raised(shop.report("check", "demo.whl")) == ["platform-tag"]


def test_libstdcxx_has_a_ceiling_too(shop):
    shop.build("soxx w/demo/liba.so '#include <string>\nvoid a(std::string& s) { s.reserve(9); }'")
    finding = fault(shop, "manylinux_2_17_x86_64")
    assert "GLIBCXX_3.4.2" in finding["message"]
    assert "reserve" in str(finding["symbols"])


def test_versions_of_a_bundled_library_are_free(shop):
    shop.build("""
    so w/demo/libstdc++-0123abcd.so.6 "$B" $(versions 'GLIBCXX_3.4.99 { b; };')
    so w/demo/liba.so "$A" w/demo/libstdc++-0123abcd.so.6 $(runpath "$HERE")
    """)
    assert raised(shop.report("check", wheel(shop, platform="manylinux1_x86_64"))) == []


@pytest.mark.parametrize("requires", [[], ["numpy"]])
def test_a_system_library_outside_the_policy_breaks_it(shop, requires):
    shop.build("so w/demo/liba.so 'void udev_unref(void*); void a(void) { udev_unref(0); }' -ludev")
    finding = fault(shop, "manylinux_2_28_x86_64", requires=requires)
    assert "libudev.so.1" in finding["message"]
    assert symbols(finding) == ["udev_unref"]


def test_libz_is_allowed_but_not_all_of_it(shop):
    shop.build("so w/demo/liba.so 'int zlibVersion(void); int a(void) { return zlibVersion(); }' -lz")
    assert raised(shop.report("check", wheel(shop, platform="manylinux1_x86_64"))) == []
    shop.build("so w/demo/liba.so 'int uncompress2(void); int a(void) { return uncompress2(); }' -lz")
    assert symbols(fault(shop, "manylinux_2_28_x86_64")) == ["uncompress2"]


@pytest.mark.parametrize(
    ("library", "name"),
    [
        ("libc.so.6", "__cxa_thread_atexit_impl"),
        ("libm.so.6", "__issignaling"),
        ("libpthread.so.0", "pthread_getattr_default_np"),
        ("libz.so.1", "uncompress2"),
    ],
)
def test_a_symbol_that_some_systems_lack_may_be_used_weakly(shop, library, name):
    """As Rust's std does. The stand-in is an old release of the library, so the reference has no version."""
    script = f"""so old/{library} "$EMPTY" -nostdlib
    so w/demo/liba.so '%s int {name}(void); int a(void) {{ return {name}(); }}' -nostdlib old/{library}"""
    shop.build(script % "__attribute__((weak))")
    assert raised(shop.report("check", wheel(shop, platform="manylinux2014_x86_64"))) == []
    shop.build(script % "")
    assert symbols(fault(shop, "manylinux2014_x86_64")) == [name]


def test_a_weak_symbol_with_a_new_version_still_breaks_it(shop):
    """The loader insists on the version, whatever the symbol's binding."""
    shop.build(USES_2_25.replace("'int", "'__attribute__((weak)) int"))
    assert fault(shop, "manylinux2014_x86_64")["missing"] == "GLIBC_2.25"


def test_a_copy_in_the_wheel_counts_only_if_it_is_the_one_that_loads(shop):
    script = """so w/demo.libs/libudev.so.1 'void udev_unref(void* p) {}'
    so w/demo/liba.so 'void udev_unref(void*); void a(void) { udev_unref(0); }' w/demo.libs/libudev.so.1 """
    shop.build(script + '$(runpath "$HERE/../demo.libs")')
    assert raised(shop.report("check", wheel(shop))) == []
    shop.build(script)
    assert "no run path finds in the wheel" in fault(shop, "manylinux_2_34_x86_64")["message"]
    preload = {"demo/__init__.py": "import ctypes; ctypes.CDLL(__path__[0] + '.libs/libudev.so.1')"}
    assert raised(shop.report("check", wheel(shop, extra=preload))) == []


def test_a_gpu_driver_is_a_note(shop):
    shop.build('so libcuda.so.1 "$B"; so w/demo/liba.so "$A" ./libcuda.so.1')
    report = shop.report("check", wheel(shop))
    assert "platform-tag" not in raised(report)
    assert "libcuda.so.1 is outside manylinux_2_34_x86_64" in notes(report)


def test_the_machine_and_the_c_library_must_be_the_tags(shop):
    shop.build(USES_2_25)
    assert "is for x86-64" in fault(shop, "manylinux_2_28_aarch64")["message"]
    assert "linked to glibc" in fault(shop, "musllinux_1_2_x86_64")["message"]
    shop.build(USES_2_25, cc="musl-gcc")
    assert "linked to musl" in fault(shop, "manylinux_2_28_x86_64")["message"]
    assert raised(shop.report("check", wheel(shop, platform="musllinux_1_2_x86_64"))) == []


@pytest.mark.parametrize("command", ['so w/demo/liba.so "$B"', "exe w/demo/tool 'int main() {}' -static"])
def test_a_marked_processor_level_breaks_it(shop, command):
    shop.build(f"{command} -Wl,-z,x86-64-v2")
    assert "x86-64-v2" in fault(shop, "manylinux_2_28_x86_64")["message"]


def test_an_extension_in_a_pure_wheel_is_a_warning(shop):
    shop.build('extension w/demo/_a$EXT _a "$B"')
    [finding] = findings(shop.report("check", wheel(shop, platform="any")), "warning", "error")
    assert (finding["severity"], finding["cause"]) == ("warning", "platform-tag")


def test_a_copy_on_the_system_does_not_count_against_a_requirements_library(shop):
    shop.build("""
    mkdir -p root/lib64 root/lib
    cp /lib64/ld-linux-x86-64.so.2 root/lib64; cp /lib/x86_64-linux-gnu/libc.so.6 root/lib
    so root/lib/libb.so.1 "$B"; so w/demo/liba.so "$A" root/lib/libb.so.1 $(runpath "$HERE/../other/lib")
    write w/demo/__init__.py ''
    """)
    assert raised(shop.report("check", wheel(shop, requires=["other"]), "--root", "root")) == []
    assert raised(shop.report("check", wheel(shop), "--root", "root")) == ["platform-tag"]
