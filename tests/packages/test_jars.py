"""Jars and other zips that carry native code."""

import io
import zipfile

import pytest
from packages.packing import deb, findings, notes, raised, tar, verdicts

MACH_O = b"\xcf\xfa\xed\xfe" + bytes(60)


def zipped(members):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content if isinstance(content, bytes) else content.read_bytes())
    return stream.getvalue()


def write(shop, name, members):
    (shop.folder / name).parent.mkdir(exist_ok=True)
    (shop.folder / name).write_bytes(zipped(members))
    return name


@pytest.fixture
def others(shop):
    """Builds that are not for this machine. Each would fail here."""
    shop.build("""CC=aarch64-linux-gnu-gcc so arm.so "$B"; CC=musl-gcc so musl.so "$A"; so bare.so "$A" -nostdlib
        so libc.so.7 "$B" -nostdlib; so bsd.so "$A" -nostdlib libc.so.7; pe a.dll
        so good.so "$B" -lc; so libgone.so.1 "$B"; so bad.so "$A" libgone.so.1""")
    names = {"aarch64": "arm", "Linux-Musl/x86_64": "musl", "sunos-x86-64": "bare", "x86_64": "bsd"}
    builds = {f"native/{folder}/libx.so": shop.folder / f"{name}.so" for folder, name in names.items()}
    return builds | {
        "native/x.dll": shop.folder / "a.dll",
        "native/libx.jnilib": MACH_O,
    }


def test_only_the_build_for_this_machine_is_judged(shop, others):
    report = shop.report("check", write(shop, "a.jar", others | {"linux/libx.so": shop.folder / "good.so"}))
    assert (verdicts(report), raised(report)) == ({"a.jar/linux/libx.so": "loads"}, [])
    assert "FreeBSD, Linux aarch64, Linux x86-64 with musl, Solaris, Windows and macOS" in notes(report)
    assert verdicts(shop.report("check", "a.jar/native/aarch64/libx.so")) == {"a.jar/native/aarch64/libx.so": "fails"}
    assert len(shop.report("needs", "a.jar")["platforms"]) == 3
    shop.build("sysroot aarch64-linux-gnu")
    assert verdicts(shop.report("check", "a.jar", "--root", "root")) == {"a.jar/native/aarch64/libx.so": "loads"}

    write(shop, "d/a.jar", others | {"linux/libx.so": shop.folder / "bad.so"})
    assert [f["cause"] for f in findings(shop.report("check", "d/a.jar"), "error")] == ["not-installed"]
    assert [f["cause"] for f in findings(shop.report("check", "d"), "warning")] == ["not-installed"]


def test_under_musl_its_build_comes_first_and_glibcs_is_tried(shop):
    shop.build("""mkdir -p root/lib; cp -L /lib/ld-musl-x86_64.so.1 root/lib; CC=musl-gcc so musl.so "$B"
        so gnu.so 'char* gnu_get_libc_version(void); char* f(void) { return gnu_get_libc_version(); }'""")
    members = {"linux/libx.so": shop.folder / "gnu.so"}
    assert raised(shop.report("check", write(shop, "a.jar", members), "--root", "root")) == ["wrong-libc"]
    write(shop, "a.jar", members | {"alpine/libx.so": shop.folder / "musl.so"})
    assert verdicts(shop.report("check", "a.jar", "--root", "root")) == {"a.jar/alpine/libx.so": "loads"}


def test_a_jar_without_a_build_for_this_machine(shop, others):
    def severities(path):
        report = shop.report("check", path)
        said = [f for f in findings(report, "error", "warning", "note") if "has no native code for" in f["message"]]
        return [finding["severity"] for finding in said]

    arm = {"libx.so": shop.folder / "arm.so"}
    assert (severities(write(shop, "a/x.jar", arm)), severities("a")) == (["error"], ["warning"])
    assert (severities(write(shop, "b/x.jar", {"x.dylib": MACH_O})), severities("b")) == (["warning"], ["note"])
    assert (severities(write(shop, "c/x-linux-arm64.jar", arm)), severities("c")) == (["error"], ["note"])
    write(shop, "c/x-linux-x86_64.jar", {"libx.so": shop.folder / "good.so"})
    assert severities("c/x-linux-arm64.jar") == ["note"]
    assert severities(write(shop, "d/x.aar", {"jni/x86_64/libx.so": shop.folder / "bare.so"})) == ["warning"]


def test_the_libraries_of_one_jar_supply_each_other(shop):
    shop.build('so libb.so.1 "$B"; so liba.so "$A" libb.so.1; so old/libb.so.1 "$EMPTY"')
    write(shop, "a.jar", {"n/liba.so": shop.folder / "liba.so", "n/libb.so": shop.folder / "libb.so.1"})
    assert raised(shop.report("check", "a.jar")) == raised(shop.report("check", "a.jar/n/liba.so")) == []
    write(shop, "a.jar", {"n/liba.so": shop.folder / "liba.so", "n/libb.so": shop.folder / "old/libb.so.1"})
    assert verdicts(shop.report("check", "a.jar"))["a.jar/n/liba.so"] == "fails"


def test_jars_in_a_war_a_tarball_and_a_script(shop, others):
    inner = zipped(others | {"linux/libx.so": shop.folder / "good.so"})
    members = {"lib/in.jar": inner, "lib/plain.jar": zipped({"a.txt": b"a"})}
    (shop.folder / "a.tgz").write_bytes(tar(members, "gz"))
    (shop.folder / "boot.jar").write_bytes(b"#!/bin/sh\nexit\n" + zipped(members))
    for name in (write(shop, "a.war", members), write(shop, "a.zip", members), "a.tgz", "boot.jar"):
        report = shop.report("check", name)
        assert (verdicts(report), report["problems"]) == ({f"{name}/lib/in.jar/linux/libx.so": "loads"}, [])
    assert "libc.so.6" in shop.ldwhy("tree", "a.war/lib/in.jar/linux/libx.so").stdout
    write(shop, "a.war", {"lib/in.jar": inner[:900]})
    assert "a.war/lib/in.jar" in shop.report("check", "a.war")["problems"][0]


def test_a_jar_in_a_system_package(shop, others):
    shop.build("mkdir -p d/opt")
    write(shop, "d/opt/a.jar", others | {"linux/libx.so": shop.folder / "good.so"})
    report = shop.report("check", deb(shop))
    assert (verdicts(report), report["problems"]) == ({"demo.deb/opt/a.jar/linux/libx.so": "loads"}, [])


def test_one_mangled_method_among_many_is_a_warning(shop):
    shop.build("""soxx libx.so "void Java_A_odd() {} $(seq -f 'extern "C" void Java_A_m%g() {}' 20)" """)
    [finding] = findings(shop.report("check", write(shop, "a.jar", {"libx.so": shop.folder / "libx.so"})), "warning")
    assert finding["cause"] == "c-linkage"


def test_a_zip_is_judged_as_unpacked(shop, others):
    shop.build('so lib/libb.so "$B"; so lib/liba.so "$A" lib/libb.so $(runpath $HERE)')
    members = {name: shop.folder / name for name in ("lib/liba.so", "lib/libb.so")}
    report = shop.report("check", write(shop, "a.zip", members | {"linux-arm64/liba.so": shop.folder / "arm.so"}))
    assert verdicts(report) == {"a.zip/lib/liba.so": "loads", "a.zip/lib/libb.so": "loads"}
    write(shop, "a.zip", members | {"lib/libc.so": shop.folder / "arm.so"})
    assert raised(shop.report("check", "a.zip")) == ["wrong-architecture"]


def test_the_modules_of_a_jdk_are_data(shop, others):
    shop.build("mkdir -p jdk/{lib,jmods}; cp good.so jdk/lib")
    (shop.folder / "jdk/jmods/java.base.jmod").write_bytes(b"JM\1\0" + zipped({"lib/a.so": shop.folder / "bad.so"}))
    report = shop.report("check", "jdk")
    assert (verdicts(report), report["problems"]) == ({"jdk/lib/good.so": "loads"}, [])


def test_the_pieces_of_an_unpacked_jdk_count_on_each_other(shop):
    shop.build("""exe jdk/bin/java 'int main(void) { return 0; }'; so jdk/lib/server/libjvm.so 'int JNI_CreateJavaVM;'
        so jdk/lib/libawt.so '#include <dlfcn.h>
          void* open_toolkit(void) { return dlopen("libawt_headless.so", 258); }'
        so jdk/lib/libawt_headless.so "$B"; so jdk/lib/libfont.so "$A int JNI_OnLoad(void) { return 0; }" """)
    assert raised(shop.report("check", "jdk")) == []
    shop.build("rm jdk/lib/libawt.so")
    assert raised(shop.report("check", "jdk")) != []
