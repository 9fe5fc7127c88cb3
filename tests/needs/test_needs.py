"""`ldwhy needs` answers from the files alone."""

import json
import re
import shutil
import sysconfig

import pytest
from packages.packing import EXT, conda, deb, docker_image, wheel

PYTHON = sysconfig.get_python_version()
RANDOM = "'int getrandom(void *, long, int); int f(void *p) { return getrandom(p, 1, 0); }'"
# A stand-in for a runtime, with one function of the given version.
RUNTIME = """runtime() { so "$1" "$B" $(versions "$2 { global: b; };"); }\n"""


def needs(shop, *arguments, **options):
    done = shop.ldwhy("needs", "--format", "json", *arguments, **options)
    assert done.returncode == 0, done.stderr
    [platform] = json.loads(done.stdout)["platforms"]
    return platform


def admitted(platform):
    return [f"{s['name']} {s['release'] or ''}".strip() for s in platform["systems"] if s["admitted"]]


def system(platform, name, release):
    return next(s for s in platform["systems"] if (s["name"], s["release"]) == (name, release))


def libraries(platform):
    return {library["name"]: library for library in platform["libraries"]}


def test_the_oldest_glibc_is_the_newest_version_that_readelf_shows(shop):
    shown = shop.build(f'so d/old.so "$B" -lc; so d/new.so {RANDOM}; readelf -V d/*.so')
    newest = max(re.findall(r"GLIBC_(2[.\d]+)", shown), key=lambda number: [*map(int, number.split("."))])
    platform = needs(shop, "d")
    assert platform["glibc"] == newest == "2.25"
    [demand] = platform["versions"]
    assert ([asker["path"] for asker in demand["askers"]], demand["symbols"]) == (["d/new.so"], ["getrandom"])
    assert system(platform, "RHEL", "7")["lacks"] == ["GLIBC_2.25"]
    assert system(platform, "Alpine", None)["lacks"] == ["glibc"]
    assert {"RHEL 8", "Amazon Linux 2", "Ubuntu 18.04"} <= set(admitted(platform))


def test_packed_relocations_count_as_the_release_that_brought_them(shop):
    shop.build(f"so a.so {RANDOM}' static int x; int *p = &x;' -Wl,-z,pack-relative-relocs")
    platform = needs(shop, "a.so")
    assert platform["glibc"] == "2.36"
    assert "Debian 12" in admitted(platform)
    assert "Ubuntu 22.04" not in admitted(platform)


@pytest.mark.parametrize("version", ["GLIBCXX_3.4.30", "CXXABI_1.3.14"])
def test_libstdcxx_shuts_out_a_release_whose_glibc_would_do(shop, version):
    shop.build(RUNTIME + f'runtime r/libstdc++.so.6 {version}; so a.so "$A" r/libstdc++.so.6 -lc')
    platform = needs(shop, "a.so")
    assert platform["libstdcxx"] == version
    assert system(platform, "RHEL", "9")["lacks"] == [version]
    assert "Amazon Linux 2023" in admitted(platform)


@pytest.mark.parametrize(
    ("flags", "is_carried"), [('$(runpath "$HERE/lib")', True), ("", False), ('$(runpath "$PWD/r")', False)]
)
def test_a_runtime_is_carried_only_where_a_run_path_leads_to_it(shop, flags, is_carried):
    shop.build(
        RUNTIME
        + f"""runtime r/libstdc++.so.6 GLIBCXX_3.4.33; mkdir -p d/lib; cp r/* d/lib
    so d/a.so "$A" r/libstdc++.so.6 {flags}"""
    )
    platform = needs(shop, "d")
    assert platform["libstdcxx"] == (None if is_carried else "GLIBCXX_3.4.33")
    assert ("libstdc++.so.6" in libraries(platform)) != is_carried


def test_a_named_file_brings_the_needs_of_what_lies_beside_it(shop):
    shop.build(f"""so lib/libb.so {RANDOM} -lz; so a.so "$EMPTY" lib/libb.so $(runpath "$HERE/lib")""")
    platform = needs(shop, "a.so")
    assert (platform["glibc"], list(libraries(platform))) == ("2.25", ["libz.so.1"])
    assert system(platform, "Ubuntu", "22.04")["install"] == "apt-get install zlib1g"
    assert system(platform, "RHEL", "9")["install"] == "dnf install 'libz.so.1()(64bit)'"


def test_a_library_that_a_release_of_debian_lacks_shuts_it_out(shop):
    shop.build('so r/libssl.so.1.1 "$B"; so a.so "$A" r/libssl.so.1.1')
    platform = needs(shop, "a.so")
    assert system(platform, "Debian", "11")["install"] == "apt-get install libssl1.1"
    assert system(platform, "Debian", "12")["lacks"] == ["libssl.so.1.1"]


def test_this_machine_has_no_say(shop):
    shop.build('so r/libb.so.1 "$B"; so a.so "$A" r/libb.so.1')
    plain = needs(shop, "a.so")
    assert libraries(plain)["libb.so.1"]["source"] == "unknown"
    assert needs(shop, "a.so", env={"LD_LIBRARY_PATH": str(shop.folder / "r")}) == plain


def test_cpu_level(shop):
    shop.build('so d/a.so "$B" -Wl,-z,x86-64-v2; so d/glibc-hwcaps/x86-64-v4/a.so "$B" -Wl,-z,x86-64-v4')
    platform = needs(shop, "d")
    assert (platform["cpu_level"], platform["cpu_askers"][0]["path"]) == ("x86-64-v2", "d/a.so")


def test_a_static_program_admits_all_and_an_unusual_loader_is_a_need(shop):
    shop.build("""exe static 'int main() {}' -static; exe odd 'int main() {}' -Wl,-I,/opt/odd/ld-linux.so.2""")
    platform = needs(shop, "static")
    assert platform["libc"] is None
    assert all(release["admitted"] for release in platform["systems"])
    assert list(libraries(needs(shop, "odd"))) == ["/opt/odd/ld-linux.so.2"]


def test_each_platform_of_a_wheelhouse_has_its_own_answer(shop):
    shop.build(f"so w/demo/_a.so {RANDOM}", cc="aarch64-linux-gnu-gcc")
    shop.build("""so r/libc.musl-x86_64.so.1 "$B" -nostdlib
    so m/demo/_a.so "$A" -nostdlib r/libc.musl-x86_64.so.1; mkdir house""")
    for path in wheel(shop, "w", "manylinux_2_28_aarch64"), wheel(shop, "m", "musllinux_1_2_x86_64"):
        shutil.move(shop.folder / path, shop.folder / "house")
    arm, musl = shop.report("needs", "house")["platforms"]
    assert (arm["machine"], arm["glibc"], arm["python"]["releases"]) == ("aarch64", "2.28", [PYTHON])
    assert "manylinux_2_28_aarch64" in arm["versions"][0]["declared_by"]
    assert (musl["libc"], admitted(musl), musl["libraries"]) == ("musl", ["Alpine"], [])


def test_a_few_files_for_another_platform_get_one_line(shop):
    shop.build('so w/demo/arm.so "$B" -lc', cc="aarch64-linux-gnu-gcc")
    shop.build('so w/demo/a.so "$B" -lc; so w/demo/b.so "$B" -lc')
    path = wheel(shop)
    text = shop.ldwhy("needs", path).stdout
    assert (text.count("Admits"), "also 1 file for aarch64" in text) == (1, True)
    assert shop.ldwhy("needs", path, "--all").stdout.count("Admits") == 2
    assert needs(shop, f"{path}/demo/arm.so")["machine"] == "aarch64"


def test_what_a_conda_package_depends_on_is_no_demand_on_the_machine(shop):
    shop.build(RUNTIME + 'runtime libstdc++.so.6 GLIBCXX_3.4.34; so liba.so "$A" ./libstdc++.so.6 -lc')
    members = {"lib/liba.so": shop.folder / "liba.so"}
    platform = needs(shop, conda(shop, ".conda", members, ["libstdcxx >=15", "__glibc >=2.28,<3.0.a0"]))
    assert (platform["glibc"], platform["libstdcxx"]) == ("2.28", None)
    assert libraries(platform)["libstdc++.so.6"]["supplier"] == "libstdcxx"
    assert needs(shop, conda(shop, ".conda", members))["libstdcxx"] == "GLIBCXX_3.4.34"


def test_a_debian_package_supplies_its_own_libraries(shop):
    shop.build('so d/usr/lib/libb.so.1 "$B" -lz; exe d/usr/bin/a "$A $MAIN" d/usr/lib/libb.so.1')
    assert list(libraries(needs(shop, deb(shop)))) == ["libz.so.1"]


@pytest.mark.parametrize(
    "fields", ["Depends: libc6 (>= 2.34)", "Pre-Depends: libc6 (>= 2.14)\nDepends: libc6 (>> 2.34), libc6 (>= 2.4)"]
)
def test_a_debian_package_shuts_out_the_releases_where_apt_refuses_it(shop, fields):
    shop.build(f"so d/usr/lib/libb.so.1 {RANDOM} -lc")
    assert needs(shop, deb(shop))["glibc"] == "2.25"
    platform = needs(shop, deb(shop, fields))
    assert (platform["glibc"], system(platform, "Debian", "11")["lacks"]) == ("2.34", ["GLIBC_2.34"])
    assert "declared by its dependency on libc6 2.34" in shop.ldwhy("needs", "demo.deb").stdout


@pytest.mark.parametrize(
    ("tag", "libc", "suits_alpine"),
    [
        ("cpython-312-x86_64-linux-gnu", "glibc", False),
        ("cpython-312-x86_64-linux-musl", "musl", True),
        ("cpython-310-x86_64-linux-gnu", None, True),
        ("abi3", None, True),
    ],
)
def test_the_name_of_a_module_tells_the_c_library_that_it_is_not_linked_to(shop, tag, libc, suits_alpine):
    shop.build(f"so m.{tag}.so 'int PyInit_m(void) {{ return 0; }}' -nostdlib")
    platform = needs(shop, f"m.{tag}.so")
    assert platform["libc"] == libc
    assert ("Alpine" in admitted(platform)) == suits_alpine
    assert ("Debian 12" in admitted(platform)) == (libc != "musl")


def test_an_image_asks_for_no_c_library(shop):
    shop.build("exe app 'int main() {}'; cp -L /lib64/ld-linux-x86-64.so.2 $(gcc -print-file-name=libc.so.6) .")
    names = {"bin/app": "app", "lib/libc.so.6": "libc.so.6", "lib64/ld-linux-x86-64.so.2": "ld-linux-x86-64.so.2"}
    platform = needs(shop, docker_image(shop, [{name: shop.folder / file for name, file in names.items()}]))
    assert platform["glibc"] is None
    assert "Alpine" in admitted(platform)


ENVIRONMENT = """venv; so r/libpq.so.5 "$B"; so r/libodbc.so.2 "$B"
extension $SITE/db/_core$EXT _core "$A" r/libpq.so.5; extension $SITE/db/_odbc$EXT _odbc "$A" r/libodbc.so.2
write $SITE/db/__init__.py 'from . import _core
def odbc():
    from . import _odbc'
installed db 1 '' db/__init__.py db/_core$EXT db/_odbc$EXT
so $SITE/other/libpq.so.5 "$B" -lz; installed other 1 '' other/libpq.so.5
"""


def test_an_environment_by_path_by_default_and_by_name(shop):
    shop.build(ENVIRONMENT)
    active = {"env": {"VIRTUAL_ENV": str(shop.folder / "venv")}}
    whole = needs(shop, "venv")
    optional = {name: library["optional"] for name, library in libraries(whole).items()}
    # The copy in a package that has nothing to do with it is not the one that is found.
    assert optional == {"libpq.so.5": False, "libodbc.so.2": True, "libz.so.1": False}
    assert system(whole, "Debian", "12")["install"] == "apt-get install libpq5 zlib1g"
    assert whole["python"]["releases"] == [PYTHON]
    assert len(whole["files"]) == 3
    assert needs(shop, **active)["systems"] == whole["systems"]
    assert list(libraries(needs(shop, "db", **active))) == ["libodbc.so.2", "libpq.so.5"]
    unknown = shop.ldwhy("needs", "db", "absent", **active)
    assert (unknown.returncode, "absent" in unknown.stderr, "libpq5" in unknown.stdout) == (2, True, True)


def test_builds_of_one_module_are_alternatives_and_other_modules_must_agree(shop):
    shop.build("""for m in a.cpython-39 a.cpython-313t; do so d/$m-x86_64-linux-gnu.so "$B"; done
    so e/b.abi3.so "$B"; so f/c.cpython-312-x86_64-linux-gnu.so "$B" """)
    assert needs(shop, "d")["python"]["releases"] == ["3.9", "3.13t"]
    assert needs(shop, "d", "e")["python"]["releases"] == ["3.9"]
    assert "no one release suits all" in shop.ldwhy("needs", "d", "f").stdout


def test_a_stable_wheel_suits_every_later_python(shop):
    shop.build('so w/demo/_a.abi3.so "$B"')
    path = (shop.folder / wheel(shop)).rename(shop.folder / "demo-1.0-cp39-abi3-linux_x86_64.whl")
    python = needs(shop, path)["python"]
    assert (python["releases"], python["onwards"]) == ([], ["3.9"])


def test_torch_by_symbols_and_by_pin(shop):
    source = "namespace c10 { struct Error { Error(const Error &); virtual const char *what() const; }; "
    source += "namespace detail { void torchCheckFail(const char *, const char *, unsigned, const char *); } }"
    source += "void f() { c10::detail::torchCheckFail(0, 0, 0, 0); }"
    shop.build(f"""so r/libc10.so "$B"; soxx w/demo/_a{EXT} '{source}' r/libc10.so""")
    assert {"2.3.1", "2.5.1"} <= set(needs(shop, "w")["torch"]["releases"])
    platform = needs(shop, wheel(shop, requires=["torch>=2.4,<2.5"]))
    assert platform["torch"]["releases"] == ["2.4.0", "2.4.1"]
    assert libraries(platform)["libc10.so"]["source"] == "requirement"


def code_for(cuda, *capabilities):
    return [next(gpu["code"] for gpu in cuda["gpus"] if gpu["capability"] == one) for one in capabilities]


def test_gpus_are_served_natively_by_ptx_or_not_at_all(shop):
    shop.build("""so k.so "$B" $(gpu_code --cuda 13.0 'sm_80 compute_90')""")
    cuda = needs(shop, "k.so")["cuda"]
    assert code_for(cuda, "7.5", "8.6", "9.0", "12.0") == ["none", "native", "ptx", "ptx"]
    assert (cuda["targets"], cuda["ptx_targets"], cuda["driver"]) == (["sm_80"], ["compute_90"], "580")
    for form in "text", "markdown":
        text = shop.ldwhy("needs", "k.so", "--format", form).stdout
        assert all(word in text for word in ("sm_80", "by PTX", "580", "20.04, 22.04"))


def test_the_worst_of_two_wheels_counts(shop):
    shop.build("""so a/a/k.so "$B" $(gpu_code --cuda 11.8 'sm_70 sm_80')
    so b/b/k.so "$B" $(gpu_code --cuda 12.4 'sm_80 sm_90')""")
    cuda = needs(shop, wheel(shop, "a", name="a"), wheel(shop, "b", name="b"))["cuda"]
    assert code_for(cuda, "7.0", "8.0", "9.0") == ["none", "native", "none"]
    lacking = {gpu["capability"]: [file["package"] for file in gpu["limited_by"]] for gpu in cuda["gpus"]}
    assert (lacking["7.0"], lacking["9.0"], cuda["release"]) == (["b"], ["a"], "12")


def test_amd_targets_and_damaged_gpu_code(shop):
    shop.build("""so amd.so "$B" $(gpu_code 'gfx942 gfx90a'); so cut.so "$B" $(gpu_code sm_80)""")
    assert needs(shop, "amd.so")["amd_targets"] == ["gfx90a", "gfx942"]
    path = shop.folder / "cut.so"
    content = path.read_bytes()
    size = content.index(b"\x50\xed\x55\xba") + 8
    path.write_bytes(content[:size] + b"\xff" * 8 + content[size + 8 :])
    done = shop.ldwhy("needs", "cut.so")
    assert (done.returncode, "cut.so" in done.stderr) == (2, True)


@pytest.mark.parametrize(
    ("script", "name"),
    [
        ("head -c 2000 d/a.so >d/cut.so", "cut.so"),
        (": >d/empty.so", "empty.so"),
        ("echo junk >d/bad-1-py3-none-any.whl", "bad-1-py3-none-any.whl"),
        ("cd d; cmake -E tar cf code.7z --format=7zip a.so", "code.7z"),
    ],
)
def test_what_cannot_be_examined_is_named_beside_the_rest(shop, script, name):
    shop.build(f"so d/a.so {RANDOM}; {script}")
    done = shop.ldwhy("needs", "d")
    assert done.returncode == 2
    assert name in done.stderr
    assert "2.25" in done.stdout
    assert "may need more" in done.stdout


def test_a_script_or_an_absent_file_is_no_pass_but_a_folder_of_source_is(shop):
    shop.build("write src/run.sh '#!/bin/sh'")
    assert [shop.ldwhy("needs", path).returncode for path in ("src/run.sh", "./absent", "src")] == [2, 2, 0]


def test_names_stay_text(shop):
    shop.build("""so r/b.so "$B" -Wl,-soname,$'lib\\e[2J|<b>.so'; so a.so "$A" r/b.so""")
    assert "lib\\x1b[2J" in shop.ldwhy("needs", "a.so").stdout
    assert "`lib\\x1b[2J|<b>.so`" in shop.ldwhy("needs", "a.so", "--format", "markdown").stdout


def test_entries_are_counted_in_every_container(shop):
    shop.build("""so k.so "$B" $(gpu_code 'sm_80 sm_90a compute_90' sm_80 'empty sm_52')""")
    [file] = needs(shop, "k.so")["cuda"]["files"]
    assert file["entries"] == {"sm_52": 1, "sm_80": 2, "sm_90a": 1, "compute_90": 1}


def test_an_auxiliary_library_is_no_demand(shop):
    shop.build('so k.so "$B" -Wl,--auxiliary=libabsent.so')
    assert needs(shop, "k.so")["libraries"] == []


def test_an_executable_stack_shuts_out_new_releases_unless_a_program_is_linked_to_it(shop):
    shop.build("""so w/demo/libb.so "$B" -lc -Wl,-z,execstack; so w/demo/liba.so "$A" w/demo/libb.so $(runpath $HERE)
        mkdir app; cp w/demo/libb.so app; exe app/a "$A $MAIN" app/libb.so $(runpath $HERE)""")
    platform = needs(shop, wheel(shop))
    assert [system(platform, "Debian", release)["lacks"] for release in ("12", "13")] == [[], ["executable stack"]]
    assert [asker["path"].split("/")[-1] for asker in platform["stack_askers"]] == ["libb.so"]
    assert "dlopen refuses the executable stack of libb.so" in shop.ldwhy("needs", wheel(shop)).stdout
    assert "Debian 13" in admitted(needs(shop, "app"))
