"""Root file system tarballs, `docker save` and OCI images."""

import gzip
import hashlib
import json

import pytest
from packages.packing import docker_image, notes, oci_image, raised, tar, verdicts

both_formats = pytest.mark.parametrize("pack", [docker_image, oci_image])


@pytest.fixture
def base(shop):
    """A layer in which /usr/bin/demo lacks only libb.so.1, which lies beside the test."""
    shop.build("""
    so libb.so.1 "$B"; exe root/usr/bin/demo "$A $MAIN" ./libb.so.1
    mkdir -p root/usr/lib root/lib64; ln -s /usr/lib root/lib
    cp /lib64/ld-linux-x86-64.so.2 /lib/x86_64-linux-gnu/libc.so.6 root/usr/lib
    ln -s /lib/ld-linux-x86-64.so.2 root/lib64
    """)
    return {".": shop.folder / "root"}


def demo(shop, path, *options, **settings):
    return verdicts(shop.report("check", path, *options, **settings))[f"{path}/usr/bin/demo"]


@pytest.mark.parametrize(("name", "compression"), [("r.tar", ""), ("r.tgz", "gz"), ("r.tar.xz", "xz"), ("r", "bz2")])
def test_a_root_file_system_is_judged_on_its_own(shop, base, name, compression):
    (shop.folder / name).write_bytes(tar(base, compression))
    assert demo(shop, name, env={"LD_LIBRARY_PATH": str(shop.folder)}) == "fails"
    (shop.folder / name).write_bytes(tar(base | {"/lib/libb.so.1": shop.folder / "libb.so.1"}, compression))
    assert demo(shop, name) == "loads"


def test_a_root_that_was_packed_with_its_folder(shop, base):
    shop.build("cp libb.so.1 root/usr/lib; tar cf r.tar root")
    assert demo(shop, "r.tar") == "loads"


def test_a_root_without_a_loader_does_not_borrow_this_machines(shop, base):
    shop.build("tar cf r.tar -C root usr/bin")
    assert "missing-interpreter" in raised(shop.report("check", "r.tar"))


def test_the_release_of_a_program_is_judged_on_this_system(shop):
    shop.build(
        'so tool-1/lib/libb.so "$B"; exe tool-1/bin/tool "$A $MAIN" tool-1/lib/libb.so $(runpath "$HERE/../lib")'
    )
    shop.build("tar czf tool.tar.gz tool-1")
    report = shop.report("check", "tool.tar.gz")
    assert raised(report) == []
    assert "no root file system" in notes(report)


@both_formats
@pytest.mark.parametrize(
    ("last", "verdict"),
    [
        ({}, "loads"),
        ({"opt/b/.wh.libb.so.1": b""}, "fails"),
        ({"opt/.wh.b": b""}, "fails"),
        ({"opt/b/.wh..wh..opq": b""}, "fails"),
        ({"opt/b/libb.so.1": b"replaced"}, "fails"),
        ({"opt/b/libb.so.1": ("link", "opt/copy"), "opt/b/.wh..wh..opq": b""}, "loads"),
    ],
)
def test_layers_and_whiteouts(shop, base, pack, last, verdict):
    middle = {"opt/b/libb.so.1": shop.folder / "libb.so.1", "opt/copy": shop.folder / "libb.so.1"}
    assert demo(shop, pack(shop, [base, middle, last], Env=["LD_LIBRARY_PATH=/opt/b"])) == verdict


@both_formats
def test_the_images_own_variables_count_and_env_overrides_them(shop, base, pack):
    layers = [base, {"opt/b/libb.so.1": shop.folder / "libb.so.1"}]
    assert demo(shop, pack(shop, layers)) == "fails"
    path = pack(shop, layers, Env=["LD_LIBRARY_PATH=b"], WorkingDir="/opt")
    assert demo(shop, path) == "loads"
    assert demo(shop, path, "--env", "LD_LIBRARY_PATH=") == "fails"


def test_each_of_several_architectures_is_judged(shop, base):
    last = {"usr/lib/libb.so.1": shop.folder / "libb.so.1", "usr/bin/demo": shop.folder / "root/usr/bin/demo"}
    report = shop.report("check", oci_image(shop, [base, last], others=["aaa", "unknown"]))
    assert verdicts(report)["image.tar/usr/bin/demo"] == "loads"
    assert verdicts(report)["image.tar[aaa]/usr/bin/demo"] == "fails"
    assert "2 architectures" in notes(report)


def test_a_compressed_image_and_a_layer_stored_as_a_symlink(shop, base):
    members = {
        "a/layer.tar": tar(base),
        "b/layer.tar": ("symlink", "../a/layer.tar"),
        "c.json": b"{}",
        "manifest.json": b'[{"Config": "c.json", "Layers": ["b/layer.tar"]}]',
    }
    (shop.folder / "image.tar.gz").write_bytes(tar(members, "gz"))
    assert demo(shop, "image.tar.gz") == "fails"


def test_an_image_serves_as_root_for_its_own_files_and_for_others(shop, base):
    shop.build('so liba.so "$A" ./libb.so.1; so libzip.so "int crc32(void); int f(void) { return crc32(); }" -lz')
    path = docker_image(shop, [base, {"opt/b/libb.so.1": shop.folder / "libb.so.1"}], Env=["LD_LIBRARY_PATH=/opt/b"])
    report = shop.report("check", "--root", path, "liba.so", "libzip.so", f"{path}/usr/bin")
    assert verdicts(report) == {"liba.so": "loads", "libzip.so": "fails", "image.tar/usr/bin/demo": "loads"}
    assert "image.tar/opt/b/libb.so.1" in shop.ldwhy("tree", f"{path}/usr/bin/demo").stdout


def test_an_image_as_a_folder(shop, base):
    oci_image(shop, [base, {"opt/b/libb.so.1": shop.folder / "libb.so.1"}], Env=["LD_LIBRARY_PATH=/opt/b"])
    shop.build('mkdir -p d/layout; tar -C d/layout -xf image.tar; so out/liba.so "$A" libb.so.1')
    assert demo(shop, "d/layout") == "loads"
    assert verdicts(shop.report("check", "d"))["d/layout/usr/bin/demo"] == "loads"
    assert "d/layout/opt/b/libb.so.1" in shop.ldwhy("tree", "d/layout/usr/bin/demo").stdout
    assert "d/layout/opt/b/libb.so.1" in shop.ldwhy("tree", "out/liba.so", "--root", "d/layout").stdout
    shop.build("truncate -s 5000 d/layout/blobs/sha256/$(ls -S d/layout/blobs/sha256 | head -1)")
    assert raised(shop.report("check", "d/layout")) == ["damaged-file"]


def layout(shop, layer, configs):
    """An index with a manifest for each configuration, which is its media type and its content."""
    blobs = shop.folder / "layout/blobs/sha256"
    blobs.mkdir(parents=True, exist_ok=True)

    def blob(content):
        content = content if isinstance(content, bytes) else json.dumps(content).encode()
        digest = hashlib.sha256(content).hexdigest()
        (blobs / digest).write_bytes(content)
        return {"digest": f"sha256:{digest}"}

    manifests = [
        blob({"config": blob(config) | {"mediaType": f"application/vnd.{kind}"}, "layers": [blob(layer)]})
        for kind, config in configs
    ]
    (shop.folder / "layout/index.json").write_text(json.dumps({"manifests": manifests}))
    (shop.folder / "layout/oci-layout").write_text("{}")
    shop.build("tar cf layout.tar -C layout .")


def platform(system, architecture):
    return "oci.image.config.v1+json", {"os": system, "architecture": architecture}


def test_what_is_no_image_for_linux_is_passed_over(shop, base):
    others = [("oci.empty.v1+json", {}), ("cncf.helm.config", b"text"), platform("unknown", "unknown")]
    others += [platform("", ""), platform("windows", "amd64")]
    layout(shop, tar(base), [*others, platform("linux", "amd64")])
    for name in ("layout", "layout.tar"):
        report = shop.report("check", name)
        assert raised(report) == ["not-installed"]
        assert ("windows/amd64" in notes(report), "architectures" in notes(report)) == (True, False)
    layout(shop, tar(base), others)
    assert "it is for windows/amd64" in shop.report("check", "layout")["problems"][0]


@pytest.mark.parametrize("compress", [bytes, gzip.compress])
def test_a_layer_may_end_with_its_last_file_and_no_sooner(shop, base, compress):
    layer = tar(base | {"lib/libb.so.1": (shop.folder / "libb.so.1").read_bytes() + b"end"}).rstrip(b"\0")
    for name in ("layout", "layout.tar"):
        layout(shop, compress(layer), [platform("linux", "amd64")])
        assert demo(shop, name) == "loads"
        layout(shop, compress(layer[:-1]), [platform("linux", "amd64")])
        assert raised(shop.report("check", name)) == ["damaged-file"]


def test_the_folder_that_skopeo_writes(shop, base):
    layout(shop, tar(base), [platform("linux", "amd64")])
    [manifest] = json.loads((shop.folder / "layout/index.json").read_text())["manifests"]
    shop.build(f"""mv layout/blobs/sha256 copy; cd copy; mv {manifest["digest"][7:]} manifest.json
        sed -i 's/"layers": ../&"mediaType": "application\\/vnd.oci.image.layer.v1.tar", /' manifest.json""")
    assert raised(shop.report("check", "copy")) == ["not-installed"]


def test_an_absent_entry_point_is_a_warning(shop, base):
    layers = [base | {"usr/lib/libb.so.1": shop.folder / "libb.so.1"}]
    for config in ({"Entrypoint": ["/usr/bin/gone"]}, {"Entrypoint": None, "Cmd": ["/usr/bin/gone"]}):
        image = docker_image(shop, layers, **config)
        assert raised(shop.report("check", image)) == ["not-installed"]
        assert shop.ldwhy(image).returncode == 0
    assert raised(shop.report("check", docker_image(shop, layers, Entrypoint=["/usr/bin/demo"], Cmd=["/data"]))) == []
