"""With many faults, indexes take the place of searches. The answers must be those that a few faults get."""

import pytest

MANY = 150


def each(pattern, count=MANY):
    return " ".join(pattern.replace("#", str(number)) for number in range(count))


def errors(report):
    return [one for target in report["targets"] for one in target["findings"] if one["severity"] == "error"]


@pytest.mark.parametrize(
    ("wanted", "offered", "flags", "cause"),
    [
        ("void f(int)", "void f(int, bool)", "", "version-skew"),
        ("void f(int)", "long f(int)", "", "version-skew"),
        ("void f(std::string)", "void f(std::string)", "-D_GLIBCXX_USE_CXX11_ABI=0", "cxx-abi"),
    ],
)
def test_each_instance_of_a_template_is_matched_with_its_own(shop, wanted, offered, flags, cause):
    def instance(declaration):
        return declaration.replace(" f(", " f<#>(")

    body = "{ return 0; }" if offered.startswith("long") else "{}"
    shop.build(f"""
        soxx libq.so '#include <string>
            namespace ns {{ template <int N> {offered} {body} {each(f"template {instance(offered)};")} }}' {flags}
        soxx libp.so '#include <string>
            namespace ns {{ template <int N> {wanted}; void use() {{ {each("f<#>({});")} }} }}' -L. -lq $(runpath $HERE)
    """)
    [finding] = errors(shop.report("check", "libp.so"))
    assert (finding["cause"], len(finding["near_misses"])) == (cause, MANY)
    for miss in finding["near_misses"]:
        assert miss["wanted"].split("<")[1].split(">")[0] == miss["offered"].split("<")[1].split(">")[0]


def test_each_class_that_moved_is_matched_with_its_own(shop):
    classes = each("struct C# { static void run(); };")
    shop.build(f"""
        soxx libq.so 'namespace ns::v2 {{ {classes} {each("void C#::run() {}")} }}'
        soxx libp.so 'namespace ns::v1 {{ {classes} void use() {{ {each("C#::run();")} }} }}' -L. -lq $(runpath $HERE)
    """)
    [finding] = errors(shop.report("check", "libp.so"))
    assert (finding["cause"], len(finding["near_misses"])) == ("version-skew", MANY)
    assert all(miss["wanted"].replace("v1", "v2") == miss["offered"] for miss in finding["near_misses"])


def test_each_file_of_a_folder_is_told_its_own_library(shop):
    shop.build("""
        object dep.o 'int API(void) { return 0; }'; object user.o 'int API(void); int use(void) { return API(); }'
        mkdir plugins
        for i in $(seq 200); do
          for kind in dep user; do
            objcopy --redefine-sym API=dep${i}x_open $kind.o one.o; ld -shared one.o -o plugins/lib$kind${i}x.so
          done
        done
    """)
    found = errors(shop.report("check", "plugins"))
    assert len(found) == 200
    for finding in found:
        assert finding["cause"] == "underlinked"
        assert finding["object"].split("/")[-1].replace("user", "dep").removesuffix(".so") in finding["message"]


def test_every_object_that_is_left_out_is_named(shop):
    shop.build(f"""
        object user.o '{each("int api#(void);", 30)} void use(void) {{ {each("api#();", 30)} }}'
        for i in $(seq 0 29); do object parts/part$i.o "int api$i(void) {{ return 0; }}"; done
    """)
    report = shop.report("link", "--", "gcc", "-shared", "user.o", "-o", "libout.so")
    [finding] = errors(report)
    assert finding["message"].startswith("30 object files define 30 symbols")
    assert shop.execute(*report["targets"][0]["corrected_command"], "-Wl,-z,defs").returncode == 0


def test_among_many_broken_packages_an_earlier_import_still_counts(shop):
    """The last package, which neither requires nor finds the library, gets it from one that it imports."""
    site = shop.build(f"""
        venv; so gone/libgone.so "$B"; so $SITE/holder/lib/libheld.so "$B"
        extension broken.so _c "$A" -Lgone -lgone; rm -r gone
        for i in $(seq {MANY}); do
          write $SITE/p$i/__init__.py 'from . import _c'; cp broken.so $SITE/p$i/_c$EXT; installed p$i 1 '' p$i/_c$EXT
        done
        extension $SITE/holder/_c$EXT _c "$A" -L$SITE/holder/lib -lheld $(runpath $HERE/lib)
        write $SITE/holder/__init__.py 'from . import _c'
        extension $SITE/user/_c$EXT _c "$A" -L$SITE/holder/lib -lheld
        write $SITE/user/__init__.py 'import holder; from . import _c'
        echo $SITE
    """).strip()
    assert shop.execute("venv/bin/python", "-c", "import user").returncode == 0
    report = shop.report("check", "--threads", "1", "venv")
    broken = {target["path"] for target in report["targets"] if target["verdict"] != "loads"}
    assert {path.removeprefix(f"{site}/").split("/")[0] for path in broken} == {f"p{i + 1}" for i in range(MANY)}
    assert {one["package"]["name"] for one in errors(report)} == {f"p{i + 1}" for i in range(MANY)}


def test_a_scan_takes_a_program_that_is_named_like_a_script_where_programs_lie(shop):
    shop.build("""
        so gone/libgone.so "$B"; exe app/tool.py 'int b(void); int main(void) { return b(); }' -Lgone -lgone; rm -r gone
        mkdir app/bin app/data; cp app/tool.py app/bin/tool.py; cp app/tool.py app/data/tool.dat
        mkdir app/tools app/include; cp app/tool.py app/tools/tool.py; cp app/tool.py app/include/tool.h
    """)
    judged = {target["path"] for target in shop.report("check", "app")["targets"]}
    assert judged == {"app/tool.py", "app/bin/tool.py", "app/data/tool.dat", "app/tools/tool.py"}
