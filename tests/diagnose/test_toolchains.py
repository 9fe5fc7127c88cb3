"""Libraries that lie in the installation of a language. The installations are mock-ups; the loader is real."""

import pytest

STD = "libstd-00112233aabbccdd.so"
RUSTLIB = "toolchains/1.80.0-x86_64-unknown-linux-gnu/lib/rustlib/x86_64-unknown-linux-gnu/lib"


def needing(shop, library, comment=""):
    shop.build(f"""so {library} 'int a(void) {{ return 0; }}'
        exe work/bin/app '__asm__(".ident \\"{comment}\\""); '"$MAIN" {library}""")
    assert "cannot open shared object" in shop.execute("work/bin/app").stderr


def errors(shop, **variables):
    variables = {name: str(shop.folder / value) for name, value in variables.items()}
    return shop.check("work/bin/app", env=variables)["findings"]


def runs_with(shop, remedy):
    return shop.execute("sh", "-c", f"{remedy['command']} work/bin/app").returncode == 0


@pytest.mark.parametrize(
    ("library", "variables", "alternative"),
    [
        (f"rust/{RUSTLIB}/{STD}", {"RUSTUP_HOME": "rust"}, "without -C prefer-dynamic"),
        (f"me/.rustup/{RUSTLIB}/{STD}", {"HOME": "me"}, "without -C prefer-dynamic"),
        ("rust/toolchains/nightly/lib/librustc_driver-00112233aabbccdd.so", {"RUSTUP_HOME": "rust"}, "-rpath"),
        ("jdk/lib/server/libjvm.so", {"JAVA_HOME": "jdk"}, "-rpath"),
        ("jdk/jre/lib/amd64/server/libjvm.so", {"JAVA_HOME": "jdk"}, "-rpath"),
        (
            "me/.ghcup/ghc/9.6.6/lib/ghc-9.6.6/lib/x86_64-linux-ghc-9.6.6/libHSbase-4.18.2.1-ghc9.6.6.so",
            {"HOME": "me"},
            "without -dynamic",
        ),
        ("sw/toolchains/6.0.3/usr/lib/swift/linux/libswiftCore.so", {"SWIFTLY_HOME_DIR": "sw"}, "with -static-stdlib"),
        ("go/pkg/linux_amd64_dynlink/libstd.so", {"GOROOT": "go"}, "without -linkshared"),
        ("R/lib/libRlapack.so", {"R_HOME": "R"}, "-rpath"),
        ("me/.julia/juliaup/julia-1.11.2+0.x64.linux.gnu/lib/libjulia.so.1.11", {"HOME": "me"}, "-rpath"),
    ],
)
def test_it_is_found_there_and_the_first_fix_works(shop, library, variables, alternative):
    needing(shop, library)
    [finding] = errors(shop, **variables)
    assert finding["cause"] == "search-path"
    assert runs_with(shop, finding["remedies"][0])
    assert alternative in finding["fix"][1]


def test_the_variable_comes_before_the_program_on_the_path(shop):
    needing(shop, "one/lib/server/libjvm.so")
    shop.build("cp -r one two; write two/bin/java ''; mkdir links; ln -s ../two/bin/java links")
    assert "/two/" in errors(shop, PATH="links")[0]["remedies"][0]["command"]
    assert "/one/" in errors(shop, PATH="links", JAVA_HOME="one")[0]["remedies"][0]["command"]


def test_one_setting_serves_libraries_that_need_each_other(shop):
    shop.build("""so jdk/lib/server/libjvm.so "$B"; so jdk/lib/libjawt.so "$A" jdk/lib/server/libjvm.so
        exe work/bin/app "$MAIN" jdk/lib/libjawt.so""")
    findings = errors(shop, JAVA_HOME="jdk")
    assert {finding["missing"] for finding in findings} == {"libjawt.so", "libjvm.so"}
    assert all(runs_with(shop, finding["remedies"][0]) for finding in findings)


@pytest.mark.parametrize(
    ("compiler", "command"),
    [
        ("1.79.0 (129f3b996 2024-06-10)", "rustup toolchain install 1.79.0"),
        ("1.79.0 (129f3b996 2024-06-10) (Fedora 1.79.0-1.fc40)", None),
        ("1.81.0-nightly (6be96e386 2024-07-09)", None),
    ],
)
def test_no_toolchain_has_that_hash(shop, compiler, command):
    needing(shop, f"gone/{STD}", f"rustc version {compiler}")
    shop.build(f'rm -r gone; so rust/{RUSTLIB}/libstd-ffeeddcc99887766.so "$B"')
    [finding] = errors(shop, RUSTUP_HOME="rust")
    assert [remedy["command"] for remedy in finding["remedies"] if "command" in remedy] == [command] * bool(command)
    assert "libstd-ffeeddcc99887766.so" in " ".join(finding["evidence"])
    assert "prefer-dynamic" in finding["fix"][1]
