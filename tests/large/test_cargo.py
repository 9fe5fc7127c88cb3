"""ldwhy-cc as Cargo's linker. tests/linker/test_run_in_builds.py has the other build systems."""

import os

from linker.builds import WRAP, assert_loads, edit, is_stopped, passes, write


def test_cargo(shop):
    """As is usual, a -sys crate names the archive, and rustc copies its members into that crate."""
    folder = os.path.dirname(shop.execute("gcc", "-print-file-name=libhwloc.a").stdout.strip())
    package = '[package]\nname = "{}"\nversion = "0.1.0"\nedition = "2021"\n'
    lines = f'println!("cargo:rustc-link-search=native={folder}"); println!("cargo:rustc-link-lib=static=hwloc");'
    wrappers = "".join(
        f'".globl __wrap_{name}", ".hidden __wrap_{name}", "__wrap_{name}: .quad 0",'
        for name in ("stdout", "stderr", "program_invocation_name")
    )
    write(
        shop,
        {
            "Cargo.toml": package.format("flow")
            + '[lib]\ncrate-type = ["cdylib"]\n[dependencies]\nhwloc-sys = { path = "sys" }\n',
            "build.rs": f'fn main() {{ println!("cargo:rustc-link-arg={WRAP}"); }}',
            "src/lib.rs": f'std::arch::global_asm!(".pushsection .data", {wrappers} ".popsection");\n'
            '#[no_mangle] pub unsafe extern "C" fn discover(t: *mut u8) -> i32 { hwloc_sys::hwloc_topology_init(t) }',
            "sys/Cargo.toml": package.format("hwloc-sys"),
            "sys/build.rs": f"fn main() {{ {lines} }}",
            "sys/src/lib.rs": 'extern "C" { pub fn hwloc_topology_init(t: *mut u8) -> i32; }',
        },
    )
    # rustup's programs find their toolchain through the real home.
    rustup = {"RUSTUP_HOME": os.environ.get("RUSTUP_HOME", os.path.expanduser("~/.rustup"))}
    setting = rustup | {"RUSTFLAGS": "-C linker=ldwhy-cc"}
    build = ("cargo", "build", "--offline")
    advice = "print cargo:rustc-link-lib=udev, after the line of any archive that it links"
    assert advice in is_stopped(shop, *build, env=setting)
    edit(shop, "sys/build.rs", lines, lines + ' println!("cargo:rustc-link-lib=udev");')
    passes(shop, *build, env=setting)
    assert_loads(shop, "target/debug/libflow.so")
