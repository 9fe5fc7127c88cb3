"""Installs the build under test. What compiles ldwhy again is in tests/large/test_install.py."""

import json
import os
import re
import shutil
import subprocess
import sys

import pytest
from conftest import LDWHY
from install.installed import (
    SOURCE,
    assert_diagnoses_environment,
    assert_diagnoses_hwloc,
    assert_kit_is_found,
    assert_stands_in_for_compilers,
)
from packages.packing import wheel

BUILD = LDWHY.parent
is_static = b"INTERP" not in subprocess.run(["readelf", "-l", LDWHY], capture_output=True, check=False).stdout
only_static = pytest.mark.skipif(not is_static, reason="this build is linked dynamically")


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("prefix")
    subprocess.run(["cmake", "--install", BUILD, "--prefix", folder], check=True, capture_output=True)
    return folder


def path_with(prefix):
    return {"PATH": f"{prefix}/bin:{os.environ['PATH']}"}


def test_cmake_install_brings_the_program_and_the_kit(shop, prefix):
    assert_diagnoses_hwloc(shop, prefix / "bin/ldwhy")
    assert_stands_in_for_compilers(shop, prefix)
    assert_kit_is_found(shop, prefix)
    assert (prefix / "bin/ldwhy-port").exists() == (BUILD / "ldwhy-port").exists()
    assert "Tim Kientzle" in (prefix / "share/doc/ldwhy/notices/libarchive-dev").read_text()


def test_the_man_page_names_every_command_and_every_option_of_check(shop, prefix):
    page = shop.execute("man", "--nh", "--nj", "ldwhy", env=path_with(prefix)).stdout
    commands = re.findall(r"^  ([a-z]+)  ", shop.ldwhy("--help").stdout, re.M)
    options = re.findall(r"^  (--[a-z-]+)", shop.ldwhy("check", "--help").stdout, re.M)
    assert "doctor" in commands
    assert "--root" in options
    assert [word for word in commands + options if word not in page.split()] == []


def complete_in_bash(shop, prefix, line):
    script = 'source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _ldwhy; echo "${COMPREPLY[@]}"'
    file = prefix / "share/bash-completion/completions/ldwhy"
    return shop.execute("bash", "-c", script, file, *line.split(" "), env=path_with(prefix)).stdout.split()


def complete_in_fish(shop, prefix, line):
    file = prefix / "share/fish/vendor_completions.d/ldwhy.fish"
    done = shop.execute("fish", "-N", "-c", f"source {file}; complete -C '{line}'", env=path_with(prefix))
    return [offer.split()[0] for offer in done.stdout.splitlines()]


def complete_in_zsh(shop, prefix, line):
    """Outside the line editor, the helpers that take the candidates are replaced by ones that print them."""
    script = """
    compadd() { [[ $1 == -a ]] && set -- ${(P)2}; print -l -- ${(M)${@:#--}:#$PREFIX*} }
    _describe() { compadd ${${(P)2}%%:*} }
    _files() {}
    fpath=($0); autoload _ldwhy; words=("$@"); CURRENT=$#; PREFIX=$words[-1]; _ldwhy
    """
    folder = prefix / "share/zsh/site-functions"
    return shop.execute("zsh", "-fc", script, folder, *line.split(" "), env=path_with(prefix)).stdout.split()


@pytest.mark.parametrize("complete", [complete_in_bash, complete_in_fish, complete_in_zsh])
def test_completions(shop, prefix, complete):
    assert complete(shop, prefix, "ldwhy doc") == ["doctor"]
    assert complete(shop, prefix, "ldwhy a.so --aud") == ["--audit"]
    assert complete(shop, prefix, "ldwhy tree --sym") == ["--symbol"]
    assert complete(shop, prefix, "ldwhy tree --format do") == ["dot"]


def test_the_python_module_finds_the_program_above_it(shop, prefix):
    site = prefix / "lib/python3/site-packages"
    shutil.copytree(SOURCE / "packaging/python", site)
    assert_diagnoses_hwloc(shop, "env", f"PYTHONPATH={site}", sys.executable, "-m", "ldwhy")
    done = shop.execute(sys.executable, "-m", "ldwhy", "--cmake-dir", env={"PYTHONPATH": str(site)})
    assert done.stdout == f"{prefix}/share/cmake/ldwhy\n"


@only_static
def test_the_deb_requires_nothing_and_works_where_it_is_unpacked(shop):
    shop.build(f"cpack --config '{BUILD}/CPackConfig.cmake' -B out; dpkg-deb -x out/ldwhy_*.deb root")
    assert shop.build("dpkg-deb -f out/ldwhy_*.deb Package Depends") == "Package: ldwhy\n"
    assert_diagnoses_hwloc(shop, "root/usr/bin/ldwhy")
    assert_diagnoses_environment(shop, "root/usr/bin/ldwhy")
    assert_stands_in_for_compilers(shop, shop.folder / "root/usr")
    assert_kit_is_found(shop, shop.folder / "root/usr")
    assert (shop.folder / "root/usr/share/zsh/vendor-completions/_ldwhy").is_file()
    assert list(shop.folder.glob("root/usr/share/man/man1/ldwhy.1*"))
    assert (shop.folder / "root/usr/bin/ldwhy-port").exists() == (BUILD / "ldwhy-port").exists()


@only_static
@pytest.mark.skipif(os.geteuid() != 0, reason="chroot needs root")
def test_it_reads_a_wheel_in_an_empty_chroot(shop):
    shop.build('so w/démo/libä.so "$B"')
    path = wheel(shop)
    shop.build(f"mkdir empty; cp '{LDWHY}' {path} empty")
    done = shop.execute(shutil.which("chroot", path="/usr/sbin:/usr/bin"), "empty", "/ldwhy", "--format", "json", path)
    assert done.returncode in (0, 1), done.stderr
    assert json.loads(done.stdout)["targets"][0]["path"] == f"{path}/démo/libä.so"


def test_missing_build_dependencies_are_named_in_one_command(shop):
    hidden = [f"-DCMAKE_DISABLE_FIND_PACKAGE_{name}=ON" for name in ("CLI11", "nlohmann_json")]
    done = shop.execute("cmake", "-S", SOURCE, "-B", "build", *hidden)
    assert done.returncode != 0
    assert "  sudo apt-get install libcli11-dev nlohmann-json3-dev\n" in done.stderr
