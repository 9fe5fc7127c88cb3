"""Other architectures, processors and page sizes, against their real loaders under qemu."""

import bisect
import re
import struct

import pytest
from loader.oracle import Emulated, Oracle

TRIPLETS = [
    f"{machine}-linux-gnu{'eabihf' * (machine == 'arm')}"
    for machine in ("i686", "aarch64", "arm", "s390x", "powerpc64", "powerpc64le", "riscv64")
]
EVERY_KIND_OF_RELOCATION = """
so x/libb.so "$B int data; __thread int slow, quick;" $(versions 'V1 { *; };') -Wl,--hash-style=sysv
so x/liba.so "$A"' extern int data; void *words[] = {&data, b};
  extern __thread int slow, quick __attribute__((tls_model("initial-exec")));
  int f(void) { return data + slow + quick; }' -Lx -lb
app_with 'extern int data; int g(void) { return data; }' -no-pie -fno-pic -Lx -la -lb $(rpath /x)
"""


def resize_tls(path, size):
    data = bytearray(path.read_bytes())
    order, wide = "<>"[data[5] - 1], data[4] == 2
    word, stride = (order + "Q", 56) if wide else (order + "I", 32)
    [header] = struct.unpack_from(word, data, 32 if wide else 28)
    while struct.unpack_from(order + "I", data, header) != (7,):
        header += stride
    struct.pack_into(word, data, header + (40 if wide else 20), size)
    path.write_bytes(data)


def assert_same_static_tls_limit(oracle, openings):
    def fails(size, judge):
        resize_tls(oracle.shop.folder / "libt.so", size)
        return judge(openings)[0] == "fails"

    limit = bisect.bisect(range(4096), False, key=lambda size: fails(size, oracle.real))
    assert 500 < limit < 4096
    if fails(limit - 1, oracle.predicted) or not fails(limit, oracle.predicted):
        assert bisect.bisect(range(4096), False, key=lambda size: fails(size, oracle.predicted)) == limit


@pytest.mark.parametrize("triplet", TRIPLETS)
def test_relocations_and_versions(shop, triplet):
    oracle = Emulated(shop, triplet)
    oracle.build(EVERY_KIND_OF_RELOCATION)
    assert oracle.agreed() == ("loads", ["x/liba.so", "x/libb.so"])
    oracle.build("""so x/libb.so "$B int data; __thread int slow;" $(versions 'V1 { *; };')""")
    assert oracle.agreed()[0] == "fails"
    oracle.build("""so x/libb.so "$B int data; __thread int slow, quick;" $(versions 'V2 { *; };')""")
    assert oracle.agreed()[0] == "fails"


@pytest.mark.parametrize("triplet", TRIPLETS)
def test_lazy_binding_past_a_foreign_file(shop, triplet):
    oracle = Emulated(shop, triplet)
    oracle.build('so x/liba.so "$A"; CC=gcc so y/liba.so "$B"; app -Lx -la $(runpath /y:/x)')
    assert oracle.agreed() == ("fails-on-call", ["x/liba.so"])


@pytest.mark.parametrize("triplet", ["native", *TRIPLETS])
def test_static_tls_limit(shop, triplet):
    oracle = Oracle(shop) if triplet == "native" else Emulated(shop, triplet)
    oracle.build("tls libt.so 1; tls libs.so 200 -ftls-model=global-dynamic; app")
    assert_same_static_tls_limit(oracle, ["./libt.so"])
    for size, alignment in (40, 8), (72, 8), (104, 8), (20, 128):
        oracle.build(f"app_with '__thread char mine[{size}] __attribute__((aligned({alignment})));'")
        assert_same_static_tls_limit(oracle, ["./libs.so", "./libt.so"])


@pytest.mark.parametrize("triplet", TRIPLETS)
def test_capability_folders(shop, triplet):
    """Takes each folder that the real loader tries away in turn."""
    machine = triplet.split("-")[0]
    level = {"powerpc64": "power9", "powerpc64le": "power9", "s390x": "z14"}.get(machine)
    emulated = "cortex-a15" if machine == "arm" else "power9" if level == "power9" else None
    oracle = Emulated(shop, triplet, *(["-cpu", emulated] if emulated else []))
    oracle.options += ("--cpu", level) if level else ()
    oracle.build('so x/libb.so "$B"; app -Lx -lb $(runpath $HERE/x)')
    tried = re.search(r"search path=(\S+)", oracle.run((), {"LD_DEBUG": "libs"}).stderr)[1].split(":")
    oracle.build("".join(f"install -Dt {folder} x/libb.so\n" for folder in tried[:-1]))
    for _ in range(min(len(tried), 4)):
        _, [taken] = oracle.agreed()
        (shop.folder / taken).unlink()


@pytest.mark.parametrize(("laid_out_for", "verdict"), [(4096, "fails"), (65536, "loads")])
def test_page_size(shop, laid_out_for, verdict):
    oracle = Emulated(shop, "aarch64-linux-gnu", "-p", "65536")
    oracle.options += ("--page-size", "65536")
    oracle.build(f'so libb.so "$B" -Wl,-z,max-page-size={laid_out_for}; app')
    assert oracle.agreed(["./libb.so"])[0] == verdict


@pytest.mark.parametrize(("level", "verdict"), [("v2", "loads"), ("v3", "fails")])
def test_processor_level(shop, level, verdict):
    oracle = Oracle(shop)
    oracle.options = ("--cpu", "x86-64-v2")
    oracle.run = lambda openings, _: shop.execute("qemu-x86_64", "-cpu", "Nehalem", "./app", *openings)
    oracle.build(f'so libb.so "$B" -Wl,-z,x86-64-{level}; app')
    assert oracle.agreed(["./libb.so"])[0] == verdict
