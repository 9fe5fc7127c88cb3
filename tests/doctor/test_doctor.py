"""`ldwhy doctor` says what maintainers ask for, keeps private what is private, and runs nothing."""

import json
import os
import platform
import re
import sysconfig

import pytest

SITE = f"venv/lib/python{sysconfig.get_python_version()}/site-packages"
BROKEN = """
venv
write $SITE/demo/__init__.py 'open("imported", "w")'
write $SITE/demo.pth 'import os; open("imported", "w")'
extension $SITE/demo/_a$EXT _a 'void udev_unref(void*); void a(void) { udev_unref(0); }' $(runpath "$PWD/libs")
installed demo 1.2 'torch==2.3.1' demo/_a$EXT
write $SITE/demo-1.2.dist-info/INSTALLER pip
"""


def doctor(shop, *arguments, status=0, **variables):
    done = shop.ldwhy("doctor", *arguments, env=variables)
    assert done.returncode == status, done.stderr
    return done.stdout


def section(report, title):
    return re.search(rf"{title}.*?\n`+text\n(.*?)^```", report, re.S | re.M)[1]


def test_it_describes_this_machine(shop):
    report = doctor(shop)
    system = section(report, "### System")
    assert platform.release() in system
    assert "glibc " + platform.libc_ver()[1] in system
    assert re.search(rf"Page size +{os.sysconf('SC_PAGE_SIZE')}\n", system)
    assert re.search("CPU flags .* sse2", system)
    assert re.search(r"^/\S* +\S+ +r[wo]", section(report, "### Mounts"), re.M)
    assert shop.build("gcc -dumpfullversion").strip() in section(report, "### Compilers")


def test_a_module_is_diagnosed_without_being_imported(shop):
    shop.build(BROKEN + "mkdir bin; write bin/gcc '#!/bin/sh\ntouch imported'; chmod +x bin/gcc")
    report = doctor(shop, "demo", status=1, VIRTUAL_ENV=f"{shop.folder}/venv", PATH=f"{shop.folder}/bin")
    assert "error[underlinked]" in section(report, "### Diagnosis")
    built = section(report, "### How it was built")
    for fact in ("GCC: ", "demo 1.2", "torch==2.3.1", "RUNPATH"):
        assert fact in built
    assert re.search(r"demo +1\.2 +pip", section(report, "Packages with native code"))
    assert not (shop.folder / "imported").exists()


def test_a_file_brings_its_environment(shop):
    shop.build(BROKEN)
    assert f"{shop.folder}/venv\n" in section(doctor(shop, f"{SITE}/demo", status=1), "### Python")


def test_only_the_loaders_variables_are_shown(shop):
    report = doctor(shop, LD_LIBRARY_PATH="/opt/one", GLIBC_TUNABLES="a=1", LD_SDK_KEY="hunter2", API_TOKEN="hunter2")
    assert section(report, "### Loader variables").split() == ["LD_LIBRARY_PATH", "/opt/one", "GLIBC_TUNABLES", "a=1"]
    assert "hunter2" not in report


@pytest.mark.parametrize("name", ["alice", "zoë o'neil"])
def test_the_name_of_the_home_folder_is_taken_out(shop, name):
    shop.build(f'mkdir "{name}"; cd "{name}"; venv; so "$PWD/liba.so" "$A" "-Wl,-rpath,$PWD/libs"')
    home = f"{shop.folder}/{name}"
    paths = f"{home}/lib:/scratch/{name}/lib:/home/bob/lib"
    report = doctor(
        shop, f"{name}/liba.so", "--python", f"{home}/venv", status=1, HOME=home + "/", LD_LIBRARY_PATH=paths
    )
    assert "~/lib:/scratch/USER/lib:/home/USER/lib" in report
    assert "~/venv/bin/python" in report
    assert name.split()[0] not in report


def test_it_shows_which_copy_wins(shop):
    shop.build('so old/libz.so.1 "$EMPTY"; so old/libstdc++.so.6 "$B" $(versions "GLIBCXX_3.4.19 { b; };")')
    copies = section(doctor(shop, "--env", f"LD_LIBRARY_PATH={shop.folder}/old"), "### Which copy")
    assert re.search(r"old/libstdc\+\+.so.6, up to GLIBCXX_3.4.19, by LD_LIBRARY_PATH\n +not /usr/lib", copies)
    assert "old/libz.so.1" in copies


def test_it_finds_what_is_installed_twice(shop):
    shop.build("""
    venv; so $SITE/cv2/cv2.so "$B"
    installed opencv-python 4.1 "" cv2/cv2.so; installed opencv-python-headless 4.2 "" cv2/cv2.so
    installed left 1 ""; installed Left 2 ""; installed once 1 ""
    """)
    twice = section(doctor(shop, "--python", "venv"), "### Installed twice")
    assert sorted(line.split()[1] for line in twice.splitlines()) == [
        "Left",
        "left",
        "opencv-python",
        "opencv-python-headless",
    ]


def conda_package(shop, channel):
    shop.build("""
    venv; rm venv/pyvenv.cfg venv/bin/python*; cp -L "$PYTHON" venv/bin/python3; mkdir venv/conda-meta
    so $SITE/demo/libb.so "$B"; installed demo 1.0 "" demo/libb.so
    """)
    inside = SITE.removeprefix("venv/")
    record = {"channel": channel, "files": [f"{inside}/demo/libb.so", f"{inside}/demo-1.0.dist-info/RECORD"]}
    (shop.folder / "venv/conda-meta/demo-1.0-cuda120_0.json").write_text(json.dumps(record, indent=2))


@pytest.mark.parametrize(
    ("channel", "said"),
    [
        ("conda-forge", "conda-forge"),
        ("https://conda.anaconda.org/t/secret/conda-forge/linux-64", "conda-forge"),
        ("https://repo.anaconda.com/pkgs/main/linux-64", "pkgs/main"),
        ("https://conda.anaconda.org/nvidia/label/secret/noarch", "nvidia"),
        ("https://me:secret@secret.example/api/conda-forge/linux-64?key=secret", "a mirror of conda-forge"),
        ("https://secret.example:8443/linux-64", "another channel"),
        ("https://conda.example/get/secret/linux-64", "another channel"),
        ("https://conda.anaconda.org/secret/linux-64", "another channel"),
        ("file:///srv/secret", "another channel"),
        ("secret.example", "another channel"),
    ],
)
def test_only_a_well_known_channel_is_named(shop, channel, said):
    conda_package(shop, channel)
    report = doctor(shop, "--python", "venv")
    assert section(report, "Packages with native code") == f"demo  1.0  cuda120_0  conda, from {said}\n"
    assert "secret" not in report


def test_addresses_are_taken_out_wherever_they_are_written(shop):
    shop.build("""
    venv
    so $SITE/demo/liba.so 'asm(".ident \\"cc 17 (https://me:secret@secret.example/llvm.git abc)\\"");
      asm(".ident \\"cc 18 (git@secret.example:secret/llvm abc)\\""); int a;'
    installed demo 1.0 "one @ https://secret.example/one.whl
    Requires-Dist: git+https://me:secret@example.org/two" demo/liba.so
    sed -i 's/^ *//' $SITE/demo-1.0.dist-info/METADATA
    write $SITE/demo-1.0.dist-info/INSTALLER 'tool by secret@secret.example, from s3://secret/wheels'
    write $SITE/demo-1.0.dist-info/direct_url.json '{"url": "https://secret.example/demo.whl"}'
    """)
    report = doctor(shop, f"{SITE}/demo/liba.so")
    assert "cc 17 (URL abc)" in report and "cc 18 (ADDRESS abc)" in report
    assert "secret" not in report


@pytest.mark.parametrize(
    ("folder", "shown"),
    [
        ("/work/build-carol-1/lib", "/work/build-USER-1/lib"),
        ("/data/dave/lib", "/data/USER/lib"),
        ("/sw/node7.corp.example/lib:/sw/node7", "/sw/HOST/lib:/sw/HOST"),
        ("/home/erin@corp.example/lib:/home/frank:/opt", "/home/USER/lib:/home/USER:/opt"),
        ("/home/CORP/frank/lib:/home/corp.example/frank", "/home/USER/USER/lib:/home/USER/USER"),
        ("/home/local/CORP/frank/project", "/home/USER/USER/USER/USER"),
        ("/home/users/frank:/home1/01234/frank/lib", "/home/USER/USER:/home1/USER/USER/lib"),
        ("/afs/corp.example/user/f/frank/lib", "/afs/HOST/user/USER/USER/lib"),
        ("/home/physics/frank/lib:/home/acme/lab/frank", "/home/USER/USER/lib:/home/USER/USER/USER"),
        ("/nfs/home03/acme/frank/libq.so:/opt/homebrew/x", "/nfs/home03/USER/USER/libq.so:/opt/homebrew/x"),
        ("/home/frank/miniconda3/envs/ml/lib", "/home/USER/miniconda3/envs/ml/lib"),
        ("/home/f.smith/lib:/home/FRANK/.local:/home/CORP/", "/home/USER/lib:/home/USER/.local:/home/USER/"),
        ("/mnt/c/Users/Grace Hopper/lib", "/mnt/c/Users/USER/lib"),
        ("/home//acme//frank/lib:/net//filer3//", "/home//USER//USER/lib:/net//HOST//"),
        ("/net/filer3/lib:/opt/net/lib", "/net/HOST/lib:/opt/net/lib"),
        ("/run/user/7/gvfs/smb-share:server=filer3,user=heidi/lib", "/run/user/7/gvfs/HOST/lib"),
        ("/opt/python@3.11/lib://opt/lib", "/opt/python@3.11/lib://opt/lib"),
    ],
)
def test_people_and_machines_are_taken_out_of_paths(shop, folder, shown):
    identity = {"USER": "carol", "SUDO_USER": "dave", "HOSTNAME": "node7.corp.example"}
    report = doctor(shop, LD_LIBRARY_PATH=folder, **identity)
    assert section(report, "### Loader variables") == f"LD_LIBRARY_PATH  {shown}\n"


@pytest.mark.parametrize("identity", [{"HOME": "/home/acme/carol"}, {"USER": "ACME\\carol"}, {"USER": "acme+carol"}])
def test_an_account_in_a_domain_is_taken_out(shop, identity):
    report = doctor(shop, LD_LIBRARY_PATH="/home/acme/frank/lib:/data/carol", **identity)
    assert "/home/USER/USER/lib:/data/USER\n" in report


def test_a_user_name_that_is_a_word_stays_in_sentences(shop):
    assert "None is set." in doctor(shop, USER="is")


def test_a_conda_package_and_its_own_wheel_record_are_one_installation(shop):
    conda_package(shop, "conda-forge")
    report = doctor(shop, "--python", "venv")
    assert section(report, "### Installed twice") == "Nothing.\n"
    shop.build('installed demo 2.0 "" demo/libb.so; write $SITE/demo-2.0.dist-info/INSTALLER pip')
    assert "demo 2.0 (pip)" in section(doctor(shop, "--python", "venv"), "### Installed twice")


def test_pytorchs_build_is_read_from_its_version_file(shop):
    shop.build("""venv; write $SITE/torch/version.py "__version__ = '2.3.1+cu121'
cuda: Optional[str] = '12.1'
hip = None" """)
    assert "2.3.1+cu121, built for CUDA 12.1\n" in doctor(shop, "--python", "venv")


def test_a_value_cannot_break_out_of_the_markdown(shop):
    report = doctor(shop, "--env", "LD_LIBRARY_PATH=\n```\n<img src=x>\x1b[2J")
    assert "\x1b" not in report
    assert "&lt;img" in shop.execute("cmark-gfm", "--unsafe", input=report).stdout


def test_a_root_gets_no_facts_of_this_machine(shop):
    shop.build("write root/etc/os-release 'PRETTY_NAME=\"Tiny 1\"'")
    report = doctor(shop, "--root", "root")
    assert section(report, "### System").split() == ["Distribution", "Tiny", "1", "C", "library", "none", "found"]


def test_an_unknown_name_is_wrong_usage(shop):
    assert doctor(shop, "no_such_module", status=2) == ""
