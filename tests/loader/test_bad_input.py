"""Bad input gets a message that names the file and the field, and the rest of a scan goes on."""

import json
import os
import struct
from pathlib import Path

import pytest
from conftest import LDWHY
from loader.oracle import Oracle

GOOD = 'so good.so "int getpid(void); int b(void) { return getpid(); }"; cp good.so bad.so\n'


def verdicts(done):
    return {Path(target["path"]).name: target["verdict"] for target in json.loads(done.stdout)["targets"]}


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        ("write bad.so 'a page of text, which is long enough to have been the header of an ELF file'", "ELF"),
        (": >bad.so", "empty"),
        ("truncate -s 30 bad.so", "header"),
        ("truncate -s 200 bad.so", "e_phoff"),
        ("truncate -s 5000 bad.so", "5000"),
        (r"poke bad.so 56 '\377\377'", "e_phnum"),
        (r"poke bad.so 32 '\377\377\377\377\377\377\377\377'", "e_phoff"),
        (r"poke bad.so $(section bad.so .gnu.hash) '\377\377\377\377'", "bucket count"),
        (r"poke bad.so $(section bad.so .rela.plt)+12 '\377\377\377\377'", "symbol index"),
        (r"poke bad.so $(section bad.so .gnu.version_r)+8 '\377\377\377\377'", "vn_aux"),
        (r"poke bad.so $(section bad.so .dynamic)+8 '\377\377\377\377'", "DT_NEEDED"),
    ],
)
def test_damaged_file(shop, damage, words):
    Oracle(shop).build(GOOD + damage)
    done = shop.ldwhy("bad.so")
    assert done.returncode == 1
    assert "bad.so" in done.stdout
    assert words in done.stdout.replace("5,000", "5000")

    assert verdicts(shop.ldwhy("--format", "json", ".")) == {"bad.so": "fails", "good.so": "loads"}


@pytest.mark.parametrize(
    ("make", "reason"),
    [
        ("", "No such file"),
        ("ln -s bad.so bad.so", "Too many levels of symbolic links"),
        ("mkfifo bad.so", "FIFO"),
        ("ln -s /dev/zero bad.so", "device"),
    ],
)
@pytest.mark.parametrize("verb", ["check", "tree"])
def test_what_cannot_be_read(shop, verb, make, reason):
    shop.build(f"{GOOD} rm bad.so; {make}")
    done = shop.ldwhy(verb, "bad.so")
    assert done.returncode == 2
    assert "bad.so" in done.stderr
    assert reason in done.stderr
    assert verdicts(shop.ldwhy("--format", "json", "bad.so", "good.so")) == {"good.so": "loads"}
    assert shop.ldwhy(".").returncode == 0


def test_fifo_in_place_of_a_dependency_does_not_block(shop):
    shop.build('so libb.so "$B"; so liba.so "$A" -L. -lb $(runpath $HERE); rm libb.so; mkfifo libb.so')
    assert shop.check("liba.so")["verdict"] == "fails"


def test_unreadable_file_and_folder(shop):
    shop.build(GOOD + "mkdir closed; chmod 0 bad.so closed")
    # Root reads anything, until it gives up the capabilities to.
    restrained = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] if os.geteuid() == 0 else []
    done = shop.execute(*restrained, LDWHY, "--format", "json", ".")
    assert done.returncode == 2
    assert "bad.so: Permission denied" in done.stderr
    assert "closed: Permission denied" in done.stderr
    assert verdicts(done) == {"good.so": "loads"}


def test_scan_passes_over_what_is_not_loadable(shop):
    shop.build(GOOD + 'objcopy --only-keep-debug good.so bad.so; object b.o "$B"; ln -s . loop; ln good.so hard.so')
    done = shop.ldwhy("--format", "json", ".")
    assert (done.returncode, done.stderr, verdicts(done)) == (0, "", {"good.so": "loads"})


def test_a_table_in_the_unused_rest_of_a_mapped_page_is_read(shop):
    shop.build("exe prog 'int main(void) { return 0; }' -no-pie -Wl,-z,norelro,-z,now,-z,separate-code")
    content = bytearray((shop.folder / "prog").read_bytes())
    [table], [count] = struct.unpack_from("<Q", content, 32), struct.unpack_from("<H", content, 56)
    headers = {struct.unpack_from("<I", content, at)[0]: at for at in range(table + 56 * count - 56, table - 1, -56)}
    first, dynamic = headers[1], headers[2]
    address, _, used = struct.unpack_from("<QQQ", content, first + 16)
    start, _, _, size = struct.unpack_from("<QQQQ", content, dynamic + 8)
    place = (used + 31) // 16 * 16
    content[place : place + size] = content[start : start + size]
    struct.pack_into("<I", content, first + 4, 6)
    struct.pack_into("<QQQ", content, dynamic + 8, place, address + place, address + place)
    (shop.folder / "prog").write_bytes(content)
    assert shop.execute("./prog").returncode == 0
    assert shop.check("prog")["verdict"] == "loads"
