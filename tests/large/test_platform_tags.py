"""`platform-tag` against `auditwheel show`, on real wheels under their own tags and under every other."""

import json
import subprocess

import pytest

RUST = {
    "manylinux2014": "cryptography==43.0.3 tokenizers==0.20.3 ruff==0.7.4 pydantic_core==2.27.1 orjson==3.10.12 "
    "rpds_py==0.21.0 safetensors==0.4.5 watchfiles==0.24.0 tiktoken==0.8.0",
    "manylinux_2_28": "bcrypt==4.2.1",
}
OTHERS = {
    "manylinux1": "MarkupSafe==1.1.1 numpy==1.19.3 kiwisolver==1.3.1",
    "manylinux2010": "psutil==6.1.0 ninja==1.11.1.2 kiwisolver==1.3.2",
    "manylinux2014": "numpy==1.26.4 PyYAML==6.0.2 psycopg2_binary==2.9.10 cffi==1.17.1 pyzmq==26.2.0 h5py==3.12.1 "
    "ujson==5.10.0 sentencepiece==0.2.0 shapely==2.0.6",
    "manylinux_2_24": "greenlet==3.1.1 PyNaCl==1.5.0 ruamel.yaml.clib==0.2.8",
    "manylinux_2_28": "pillow==11.0.0 lxml==5.3.0",
}
WHEELS = [(pin, tag) for group in (RUST, OTHERS) for tag, pins in group.items() for pin in pins.split()]
GLIBC_MINORS = [5, 12, 17, 24, 26, 27, 28]


def download(downloads, tools, pin, tag):
    folder, pattern = downloads / "manylinux", pin.replace("==", "-") + "-*.whl"
    if not list(folder.glob(pattern)):
        python = "3.9" if tag in ("manylinux1", "manylinux2010") else "3.11"
        only = ["--no-deps", "--only-binary", ":all:", "--python-version", python, "--platform", f"{tag}_x86_64"]
        subprocess.run([tools / "bin/pip", "download", "-q", "-d", folder, *only, pin], check=True)
    [wheel] = folder.glob(pattern)
    return wheel


def breaks_tag(shop, wheel):
    findings = [finding for target in shop.report("check", wheel)["targets"] for finding in target["findings"]]
    return any((finding["cause"], finding["severity"]) == ("platform-tag", "error") for finding in findings)


@pytest.mark.parametrize(("pin", "tag"), WHEELS)
def test_the_oldest_tag_that_passes_is_auditwheels(shop, downloads, tools, pin, tag):
    wheel = download(downloads, tools, pin, tag)
    shown = shop.execute(tools / "bin/auditwheel", "show", "--json", wheel, timeout=600)
    oldest = int(json.loads(shown.stdout)["overall_tag"].split("_")[2])
    assert not breaks_tag(shop, wheel)
    for minor in GLIBC_MINORS:
        retagged = shop.folder / f"{wheel.name.rpartition('-')[0]}-manylinux_2_{minor}_x86_64.whl"
        retagged.symlink_to(wheel)
        assert breaks_tag(shop, retagged) == (minor < oldest), retagged.name
