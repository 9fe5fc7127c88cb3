"""Roots with a store of Nix or Guix. Its C library is this machine's, with the paths that such a build has."""

from pathlib import Path

import pytest

LOADER = "ld-linux-x86-64.so.2"
STANDARD = f"/lib64/{LOADER}"
GLIBC = "/nix/store/a-glibc-2.36/lib"
APP = "/nix/store/b-app"


def add_glibc(shop, folder=GLIBC):
    loader = Path(STANDARD).read_bytes()
    # A folder must keep its length, so a symlink stands for the package.
    for old, new in [("\0/lib/x86_64-linux-gnu/\0", "\0/nix/store/a-glib/lib/\0"), ("/etc/ld.so.c", "/nix/ld.so.c")]:
        loader = loader.replace(old.encode(), new.encode())
    loader = loader.replace(b"/usr/lib/", b"/nix/lib/")
    shop.build(f"mkdir -p root{folder} root/nix/store; cp /lib/x86_64-linux-gnu/libc.so.6 root{folder}")
    shop.build(f"ln -sfn {folder.removesuffix('/lib')} root/nix/store/a-glib")
    (shop.folder / f"root{folder}/{LOADER}").write_bytes(loader)
    (shop.folder / f"root{folder}/{LOADER}").chmod(0o755)


def add_debian(shop):
    shop.build(f"""cp -L --parents {STANDARD} /lib/x86_64-linux-gnu/libc.so.6 root
        write root/etc/os-release 'ID=debian'; write root/etc/ld.so.conf /usr/lib/x86_64-linux-gnu""")


def run(shop, program):
    return shop.execute("unshare", "--map-root-user", "--root", "root", program)


def check(shop, path, *options):
    return shop.check("--root", "root", f"root{path}", *options)


def faults(target):
    return [finding for finding in target["findings"] if finding["severity"] != "note"]


@pytest.mark.parametrize("glibc", [GLIBC, "/gnu/store/a-glibc-2.36/lib"])
def test_a_library_is_judged_in_a_root_that_has_only_a_store(shop, glibc):
    add_glibc(shop, glibc)
    shop.build('so root/opt/libb.so "$B" -lc; so root/opt/liba.so "$A"')
    assert f"root{glibc}/libc.so.6" in [file["path"] for file in check(shop, "/opt/libb.so")["loaded"]]
    assert [finding["cause"] for finding in faults(check(shop, "/opt/libb.so"))] == []
    assert faults(check(shop, "/opt/liba.so"))[0]["symbols"][0]["name"] == "b"


@pytest.mark.parametrize("sign", ["run path", "program"])
def test_a_library_gets_the_c_library_that_it_was_built_with(shop, sign):
    add_glibc(shop, "/nix/store/z-glibc-9.9/lib")
    add_glibc(shop)
    add_debian(shop)
    shop.build(f'so root{APP}/lib/libb.so "$B" -lc' + f" $(runpath {GLIBC})" * (sign == "run path"))
    if sign == "program":
        shop.build(f"exe root{APP}/bin/app 'int main(void) {{}}' -Wl,--dynamic-linker={GLIBC}/{LOADER}")
    loaded = [file["path"] for file in check(shop, f"{APP}/lib/libb.so")["loaded"]]
    assert [path for path in loaded if not path.endswith("libb.so")] == [
        f"root{GLIBC}/libc.so.6",
        f"root{GLIBC}/{LOADER}",
    ]


@pytest.mark.parametrize("is_installed", [True, False])
def test_a_program_of_nix_does_not_see_the_distribution(shop, is_installed):
    add_glibc(shop)
    add_debian(shop)
    library = "root/usr/lib/x86_64-linux-gnu/libz.so.1"
    shop.build(f"""so {library} 'int a(void) {{ return 0; }}'; /sbin/ldconfig -r root 2>/dev/null || true
        exe root{APP}/bin/app "$MAIN" {library} -Wl,--dynamic-linker={GLIBC}/{LOADER}
        {"" if is_installed else f"rm {library}"}""")
    assert "libz.so.1: cannot open" in run(shop, f"{APP}/bin/app").stderr
    [finding] = faults(check(shop, f"{APP}/bin/app"))
    assert finding["cause"] == ("search-path" if is_installed else "not-installed")
    assert "buildInputs" in finding["fix"][0]
    assert not any("ldconfig" in fix or "apt" in fix for fix in finding["fix"])


def test_a_package_of_the_run_path_is_not_in_the_store(shop):
    add_glibc(shop)
    shop.build(f"""so gone/liba.so "$A"
        exe root{APP}/bin/app "$MAIN" gone/liba.so $(runpath /nix/store/c-a/lib) \
          -Wl,--dynamic-linker={GLIBC}/{LOADER}""")
    [finding] = faults(check(shop, f"{APP}/bin/app"))
    assert finding["remedies"][0]["command"] == "nix-store --realise /nix/store/c-a"


@pytest.mark.parametrize("has_stub", [True, False])
def test_a_foreign_program_on_nixos(shop, has_stub):
    add_glibc(shop)
    shop.build("write root/etc/NIXOS ''; exe root/opt/app 'int main(void) {}'")
    if has_stub:
        shop.build(f"""exe root{STANDARD} 'int puts(); int main(void) {{
            return puts("NixOS cannot run dynamically linked executables"); }}' -static-pie""")
    assert run(shop, "/opt/app").returncode
    [finding] = faults(check(shop, "/opt/app"))
    assert finding["cause"] == "missing-interpreter"
    assert "nix-ld" in finding["fix"][0]
    assert "autoPatchelfHook" in finding["fix"][2]
    shop.build(finding["remedies"][1]["command"])
    assert run(shop, "/opt/app").returncode == 0


def test_nix_ld_is_followed(shop):
    add_glibc(shop)
    shared = "root/run/current-system/sw/share/nix-ld/lib"
    shop.build(f"""exe root{STANDARD} 'char *getenv(); int main(void) {{
          return !getenv("NIX_LD_LIBRARY_PATH"); }}' -static
        so {shared}/liba.so 'int a(void) {{ return 0; }}'; exe root/opt/app "$MAIN" {shared}/liba.so""")
    assert faults(check(shop, "/opt/app"))[0]["remedies"][0]["command"] == f"NIX_LD={GLIBC}/{LOADER}"
    shop.build(f"ln -s {GLIBC}/{LOADER} {shared}/ld.so")
    assert faults(check(shop, "/opt/app")) == []
    [finding] = faults(check(shop, "/opt/app", "--env", "NIX_LD_LIBRARY_PATH_x86_64_linux=/elsewhere"))
    assert "programs.nix-ld.libraries" in finding["fix"][0]
