"""`ldwhy needs`, `matrix` and `--gpu` on files for Windows."""

import json

from gpu.asking import NO_CODE, OLD_DRIVER, faults
from packages.packing import PYTHON, wheel

# uses OUT DLL...: a DLL that imports one function from each.
USES = """
uses() { local out=$1 dll n=0 calls= libraries=; shift
  for dll; do n=$((n + 1)); imports $SCRATCH/$n.a $dll f$n
    calls+="int f$n(void); f$n();"; libraries+=" $SCRATCH/$n.a"; done
  dll $out "int g(void) { $calls return 0; }" $libraries ${MORE:-}; }
"""


def platforms(shop, *arguments):
    done = shop.ldwhy("needs", "--format", "json", *arguments)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)["platforms"]


def sources(platform):
    return {library["name"]: library["source"] for library in platform["libraries"]}


def set_linker(path, major, minor):
    data = bytearray(path.read_bytes())
    optional_header = int.from_bytes(data[0x3C:0x40], "little") + 24
    data[optional_header + 2 : optional_header + 4] = major, minor
    path.write_bytes(data)


def test_a_wheel_names_its_runtime_its_python_and_its_outside_dlls(shop):
    shop.build(
        USES
        + """
        uses w/demo/_C.pyd MSVCP140.dll VCRUNTIME140.dll Core.dll USER32.dll api-ms-win-crt-heap-l1-1-0.dll
        uses w/demo.libs/core.dll msvcp140.dll cudart64_12.dll nvcuda.dll other.dll
        """
    )
    set_linker(shop.folder / "w/demo/_C.pyd", 14, 9)
    set_linker(shop.folder / "w/demo.libs/core.dll", 14, 38)
    [found] = platforms(shop, wheel(shop, platform="win_amd64"))
    assert (found["os"], found["systems"], found["visual_cpp"]) == ("windows", [], "14.38")
    assert [asker["path"].rpartition("/")[2] for asker in found["visual_cpp_askers"]] == ["core.dll"]
    assert found["python"]["releases"] == [f"3.{PYTHON[3:]}"]
    assert sources(found) == {
        "msvcp140.dll": "vendor",
        "vcruntime140.dll": "python",
        "cudart64_12.dll": "pypi",
        "nvcuda.dll": "driver",
        "other.dll": "unknown",
    }


def test_linux_and_windows_get_an_answer_each(shop):
    shop.build(USES + 'uses ext.pyd python39.dll; so libb.so "$B"')
    found = {one["os"]: one for one in platforms(shop, "ext.pyd", "libb.so")}
    assert (found["windows"]["python"]["releases"], found["windows"]["visual_cpp"]) == (["3.9"], None)
    assert (len(found["linux"]["files"]), found["linux"]["python"]) == (1, None)


def test_cuda_code_is_held_against_the_drivers_for_windows(shop):
    shop.build(
        USES
        + """
        "$PYTHON" "${0%/*}/../gpu/fatbin.py" --cuda 12.4 'sm_80 sm_86' >code
        printf '.section .nv_fatb,"dr"\\n.incbin "code"\\n' | x86_64-w64-mingw32-gcc -c -xassembler - -o code.o
        MORE=code.o uses kernels.dll cudart64_12.dll
        dll cudart64_12.dll 'int f1(void) { return 0; }'
        """
    )
    [found] = platforms(shop, "kernels.dll")
    assert (found["cuda"]["targets"], found["cuda"]["driver"]) == (["sm_80", "sm_86"], "527.41")
    assert faults(shop, "kernels.dll", "--gpu", "8.9", "--driver", "31.0.15.5161") == []
    assert faults(shop, "kernels.dll", "--gpu", "7.5") == NO_CODE
    assert set(faults(shop, "kernels.dll", "--gpu", "8.6", "--driver", "526.98")) == set(OLD_DRIVER)


def test_a_plugin_is_judged_against_each_install(shop):
    shop.build(
        USES
        + """
        uses dist/lib/plugin.dll HOST.dll msvcp140.dll
        dll fits/host/lib/host.dll 'int f1(void) { return 0; }'
        dll skewed/host/lib/host.dll 'int f2(void) { return 0; }'
        """
    )
    fits, skewed = shop.report("matrix", "dist/lib/plugin.dll", "--against", "fits", "skewed")["targets"]
    assert fits["verdict"] == "loads"
    assert [one["cause"] for one in skewed["findings"] if one["severity"] == "error"] == ["version-skew"]
