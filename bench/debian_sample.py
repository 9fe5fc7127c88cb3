#!/usr/bin/env python3
"""Judges a seeded sample of Debian's packages with shared objects, each in a root that has its dependencies.

    bench/debian_sample.py MIRROR BASE FOLDER --seed 1 --count 300

BASE is a root from `debootstrap --variant=minbase bookworm`. FOLDER keeps the downloads and the reports. It must run
as root, since links of update-alternatives are made by the packages' own scripts, in a chroot. Each error is printed
with what the real loader says when it opens that file alone. `--keep PACKAGE` is for asking the real host.
"""

import argparse
import gzip
import json
import lzma
import os
import random
import re
import shutil
import subprocess
import urllib.request
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

SUITE = "dists/bookworm/main"
MERGED_FOLDERS = ("bin", "sbin", "lib", "lib32", "lib64", "libx32")
OPENER = """#include <dlfcn.h>
#include <stdio.h>
#include <unistd.h>
int main(int count, char **words) { dprintf(1, "%s", dlopen(words[1], RTLD_NOW) ? "opens" : dlerror()); _exit(0); }
"""


def fields_of(stanza: str) -> dict[str, str]:
    return dict(re.findall(r"^([\w-]+): (.*)$", stanza, re.MULTILINE))


def names_in(relations: str) -> list[list[str]]:
    return [re.findall(r"(?:^|\|)\s*([^\s:(|]+)", group) for group in relations.split(",") if group.strip()]


class Archive:
    def __init__(self, mirror: str, base: Path, folder: Path) -> None:
        self.mirror, self.base, self.folder = mirror, base, folder
        stanzas = lzma.decompress(self.fetch(f"{SUITE}/binary-amd64/Packages.xz").read_bytes()).decode().split("\n\n")
        self.stanzas = {stanza.split(maxsplit=2)[1]: stanza for stanza in stanzas if stanza}
        self.records = {name: fields_of(stanza) for name, stanza in self.stanzas.items()}
        self.providers: dict[str, list[str]] = {}
        for name, record in self.records.items():
            for (provided,) in names_in(record.get("Provides", "")):
                self.providers.setdefault(provided, []).append(name)
        self.in_base = set(re.findall(r"^Package: (.*)$", (base / "var/lib/dpkg/status").read_text(), re.MULTILINE))

    def fetch(self, name: str) -> Path:
        path = self.folder / "downloads" / Path(name).name
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            Path(urllib.request.urlretrieve(f"{self.mirror}/{name}", f"{path}.part")[0]).rename(path)
        return path

    def with_shared_objects(self) -> list[str]:
        """Without the packages that hold only links to libraries, debug files or other architectures' runtimes."""
        names = set()
        for line in gzip.decompress(self.fetch(f"{SUITE}/Contents-amd64.gz").read_bytes()).splitlines():
            if b".so" in line and re.search(rb"\.so(\.[\d.]+)?\s", line):
                names |= {owner.rsplit("/", 1)[1] for owner in line.split()[-1].decode().split(",")}
        left_out = re.compile(r"^(?!libghc-).*-dev$|-(dbg|cross)$|-linux-(gnu|musl)|^lib(32|x32)")
        return sorted(name for name in names & self.records.keys() if not left_out.search(name))

    def dependencies(self, name: str) -> list[str]:
        """As apt chooses them without recommendations: the first alternative, unless another is there already."""
        chosen = [name]
        for package in chosen:
            record = self.records[package]
            for group in names_in(f"{record.get('Pre-Depends', '')},{record.get('Depends', '')}"):
                offers = [o for one in group for o in [one, *self.providers.get(one, [])] if o in self.records]
                if offers and not any(offer in self.in_base or offer in chosen for offer in offers):
                    chosen.append(offers[0])
        return chosen[1:]

    def unpack(self, name: str) -> Path:
        """The package's files, with its records in dpkg's folder."""
        tree = self.folder / "trees" / name
        if tree.exists():
            return tree
        deb, part = self.fetch(self.records[name]["Filename"]), Path(f"{tree}.part")
        shutil.rmtree(part, ignore_errors=True)
        (part / "usr").mkdir(parents=True)
        listing = subprocess.run(["dpkg-deb", "-X", deb, part], check=True, capture_output=True).stdout
        shutil.rmtree(part / "usr/share/doc", ignore_errors=True)
        for top in (part / folder for folder in MERGED_FOLDERS if (part / folder).is_dir()):
            subprocess.run(["cp", "-alf", top, part / "usr"], check=True)
            shutil.rmtree(top)
        info = part / "var/lib/dpkg/info"
        info.mkdir(parents=True, exist_ok=True)
        (info / f"{name}.list").write_bytes(b"".join(line[1:].rstrip(b"/") + b"\n" for line in listing.splitlines()))
        script = subprocess.run(["dpkg-deb", "-I", deb, "postinst"], capture_output=True).stdout
        if b"update-alternatives" in script and b".so" in script:
            (info / f"{name}.postinst").write_bytes(script)
            (info / f"{name}.postinst").chmod(0o755)
        return part.rename(tree)

    @contextmanager
    def root_with(self, names: list[str], place: Path) -> Iterator[Path]:
        for part in ("packages", "changes", "work", "root"):
            (place / part).mkdir(parents=True)
        if names:
            subprocess.run(["cp", "-alf", *(f"{self.unpack(name)}/." for name in names), place / "packages"])
        root = place / "root"
        layers = f"lowerdir={place}/packages:{self.base},upperdir={place}/changes,workdir={place}/work"
        subprocess.run(["mount", "-t", "overlay", "overlay", "-o", layers, root], check=True)
        try:
            with (root / "var/lib/dpkg/status").open("a") as status:
                status.writelines(f"{self.stanzas[name]}\nStatus: install ok installed\n\n" for name in names)
            for name in names:
                script = f"/var/lib/dpkg/info/{name}.postinst"
                if Path(f"{root}{script}").exists():
                    run_in(root, script, "configure")
            run_in(root, "ldconfig")
            yield root
        finally:
            subprocess.run(["umount", "--lazy", root], check=True)
            shutil.rmtree(place)


def run_in(root: Path, *command: str) -> str:
    isolated = ["timeout", "60", "unshare", "--net", "--pid", "--fork", "--kill-child", "chroot", str(root), *command]
    return subprocess.run(isolated, capture_output=True, stdin=subprocess.DEVNULL).stdout.decode(errors="replace")


def judge(archive: Archive, ldwhy: str, name: str) -> str:
    deb = archive.fetch(archive.records[name]["Filename"])
    with archive.root_with(archive.dependencies(name), archive.folder / f"place-{os.getpid()}-{name}") as root:
        done = subprocess.run(
            ["timeout", "120", ldwhy, "check", "--format", "json", "--root", root, deb], capture_output=True
        )
        (archive.folder / "reports" / f"{name}.json").write_bytes(done.stdout)
        findings = [f for target in json.loads(done.stdout or "{}").get("targets", []) for f in target["findings"]]
        errors = [finding for finding in findings if finding["severity"] == "error"]
        lines = [f"{name}: status {done.returncode}, {len(errors)} errors", *done.stderr.decode().splitlines()]
        if errors:
            subprocess.run(["cp", "-a", f"{archive.unpack(name)}/.", archive.folder / "opener", root])
            run_in(root, "ldconfig")
        for error in errors:
            member = error["object"].removeprefix(str(deb)).removeprefix(str(root))
            lines += [f"  {error['cause']}: {member}: {error['message']}", f"    {run_in(root, '/opener', member)}"]
    if done.returncode != 0:
        print("\n".join(lines), flush=True)
    return f"status {done.returncode}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("mirror")
    parser.add_argument("base", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--unseen", action="store_true", help="pass over the packages that FOLDER has a report of")
    parser.add_argument("--count", type=int, default=300)
    parser.add_argument("--only", nargs="+", metavar="PACKAGE", help="these packages instead of a sample")
    parser.add_argument("--keep", metavar="PACKAGE", help="start a shell in which $ROOT has this package")
    parser.add_argument("--ldwhy", default="build/ldwhy")
    options = parser.parse_args()
    archive = Archive(options.mirror, options.base.resolve(), options.folder.resolve())
    if options.keep:
        names = [options.keep, *archive.dependencies(options.keep)]
        with archive.root_with(names, archive.folder / f"place-{os.getpid()}") as root:
            subprocess.run(["sh"], env={**os.environ, "ROOT": str(root)})
        return
    population = [] if options.only else archive.with_shared_objects()
    random.Random(options.seed).shuffle(population)
    seen = {report.stem for report in archive.folder.glob("reports/*.json")} if options.unseen else set()
    sample = options.only or [name for name in population if name not in seen][: options.count]
    needed = sorted({dependency for name in sample for dependency in [name, *archive.dependencies(name)]})
    print(f"{len(sample)} of {len(population)} packages, {len(needed)} with their dependencies", flush=True)
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(archive.unpack, needed))
    (archive.folder / "reports").mkdir(exist_ok=True)
    subprocess.run(["gcc", "-xc", "-", "-o", archive.folder / "opener"], input=OPENER.encode(), check=True)
    print(dict(Counter(judge(archive, options.ldwhy, name) for name in sample)))


if __name__ == "__main__":
    main()
