"""A program holds a copy of a library's data, and the library's has another size since. The real run is the judge."""

import pytest

TABLE = "int table[N] = {[0 ... N - 1] = 7}; int count = N; int last(void) { return table[N - 1]; }"
CLASS = "struct B { B() {} virtual int a(); MORE }; "
MORE = "virtual int b(); virtual int c();"


def with_table(shop, uses, before, after, flags="", cc="gcc"):
    shop.build(
        f"""so libt.so '{TABLE}' -DN={before} {flags}
        exe app 'extern int table[], count; int last(void); int main(void) {{ return {uses} != 14; }}' \
          -no-pie -fno-pic libt.so $(runpath $HERE)
        mkdir old; cp libt.so old; so libt.so '{TABLE}' -DN={after} {flags}""",
        cc=cc,
    )


def the_error(shop, **options):
    target = shop.check("app", **options)
    [finding] = target["findings"]
    assert (target["verdict"], finding["severity"]) == ("fails-on-call", "error")
    return finding


@pytest.mark.parametrize("cc", ["gcc", "musl-gcc"])
def test_the_library_reads_past_the_copy(shop, cc):
    with_table(shop, "table[0] + last()", 2, 64, cc=cc)
    real = shop.execute("./app")
    finding = the_error(shop)
    assert real.returncode == 1
    assert (finding["cause"], finding["confidence"]) == ("version-skew", "proven")
    assert finding.get("loader_error", "") == real.stderr.removeprefix("./app: ").strip()
    assert finding["fix"][0].startswith("rebuild app")
    assert "missing function" not in shop.ldwhy("app").stdout


def test_only_the_program_may_read_past_it(shop):
    with_table(shop, "table[0] + table[count - 1]", 2, 64, "-Wl,-Bsymbolic")
    assert shop.execute("./app").returncode == 1
    assert the_error(shop)["confidence"] == "likely"


def test_an_array_that_shrank_is_whole(shop):
    with_table(shop, "table[0] + last()", 64, 2)
    assert shop.execute("./app").returncode == 0
    assert shop.check("app")["findings"] == []


def test_another_copy_has_the_size_that_was_meant(shop):
    with_table(shop, "table[0] + last()", 64, 2)
    shop.build("exe app 'extern int table[]; int main(void) { return !*table; }' libt.so $(runpath $HERE)")
    finding = the_error(shop, env={"LD_LIBRARY_PATH": "old"})
    assert finding["cause"] == "wrong-copy"
    assert "LD_LIBRARY_PATH" in finding["fix"][0]


@pytest.mark.parametrize("grows", [True, False])
def test_a_vtable_of_another_size_crashes(shop, grows):
    small = CLASS.replace("MORE", "") + "int B::a() { return 0; }"
    large = CLASS.replace("MORE", MORE) + "int B::a() { return c(); } int B::b() { return 0; } int B::c() { return 0; }"
    main = CLASS.replace("MORE", "" if grows else MORE) + f"int main() {{ B* b = new B; return b->{'ca'[grows]}(); }}"
    shop.build(f"""soxx libb.so '{small if grows else large}'
        g++ -xc++ - -xnone -o app libb.so $(runpath $HERE) <<<'{main}'
        soxx libb.so '{large if grows else small}'""")
    assert shop.execute("./app").returncode < 0
    assert the_error(shop)["symbols"][0]["demangled"] == "vtable for B"
    [watched] = shop.report("run", "--", "./app")["targets"]
    assert [(f["severity"], f["cause"]) for f in watched["findings"]] == [("error", "version-skew")]


def test_a_plugin_is_not_blamed_for_its_host(shop):
    with_table(shop, "table[0] + last()", 2, 64)
    shop.build('so plugin.so "$B"')
    assert shop.check("plugin.so", "--host", "app")["verdict"] == "loads"
