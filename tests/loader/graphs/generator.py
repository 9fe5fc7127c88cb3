"""Makes a random program with its libraries, in a folder, from a seed."""

import os
import random

from . import elf_writer as elf
from .elf_writer import Kind, Module, Symbol

FOLDERS = ["a", "b", "c", "c/d"]
SUBFOLDERS = ["glibc-hwcaps/x86-64-v2", "tls", "x86_64"]
FUNCTIONS = ["f0", "f1", "f2", "f_with_a_longer_name", "f_of_16_letters_"]
SYMBOLS = [*FUNCTIONS, "d0", "d1", "data_two", "t0", "t1"]
VERSIONS = ["V1", "V2", "V3"]


class Graph:
    """`folder` is where the files go, and `inside` is the path under which the program sees that folder."""

    def __init__(self, seed, folder, inside, loader):
        self.random = random.Random(seed)
        self.folder, self.inside, self.loader = folder, inside, loader
        self.modules = {}
        # How often a reference or a file is broken on purpose. Others break by chance.
        self.noise = self.random.choice([0, 0, 0.02, 0.08])
        self.names = [f"lib{letter}.so" for letter in "pqrstuv"[: self.random.randint(2, 7)]]
        # What all copies of one name agree on, give or take the noise.
        self.versions = {name: self.some(VERSIONS, 0.7) if self.chance(0.5) else [] for name in self.names}
        self.promised = {name: self.definitions(self.some(SYMBOLS, 0.3), self.versions[name]) for name in self.names}
        self.make_folders()
        self.paths = {name: self.place_copies(name) for name in self.names}
        for name, paths in self.paths.items():
            for path in paths:
                self.write(path, self.library(name, path))
            self.add_links_and_decoys(name)
        self.write("bin/app", self.program())
        self.program_path = self.random.choice(["bin/app", "bin/app", "./app-link"])
        self.variables = self.choose_variables()
        self.openings = self.choose_openings() if self.chance(0.5) else []

    def chance(self, probability):
        return self.random.random() < probability

    def some(self, items, probability):
        chosen = [item for item in items if self.chance(probability)]
        self.random.shuffle(chosen)
        return chosen

    def make_folders(self):
        for name in "bin", "all", *FOLDERS:
            (self.folder / name).mkdir()
        for link, target in ("app-link", "bin/app"), ("to-d", "c/d"), ("a/loop", "loop"):
            (self.folder / link).symlink_to(target)

    def place_copies(self, name):
        folders = self.some(FOLDERS, 0.35) + self.some(["."], 0.1)
        folders += [f"{self.random.choice(FOLDERS)}/{below}" for below in self.some(SUBFOLDERS, 0.05)]
        if not folders or not self.chance(self.noise):
            folders.append("all")
        return [os.path.normpath(f"{folder}/{name}") for folder in folders]

    def add_links_and_decoys(self, name):
        for folder in FOLDERS:
            path = self.folder / folder / name
            if path.exists():
                continue
            other = self.folder / self.random.choice(self.paths[self.random.choice([name] * 9 + self.names[:1])])
            if self.chance(0.15):
                path.symlink_to(os.path.relpath(other, path.parent))
            elif self.chance(0.03):
                path.hardlink_to(other)
            elif self.chance(0.03):
                path.symlink_to(self.random.choice(["absent", name]))
            elif self.chance(self.noise):
                good = other.read_bytes()
                other_class, other_machine = good[:4] + b"\1" + good[5:], good[:18] + b"\xb7" + good[19:]
                foreign = [other_class, other_machine] * self.loader.skips_foreign_files
                path.write_bytes(self.random.choice([b"", b"text " * 20, *foreign]))

    def write(self, path, module):
        file = self.folder / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(elf.Writer(module).write())
        file.chmod(0o755)
        self.modules[path] = module

    def path_list(self, origin, separator=":"):
        entries = []
        for folder in self.some([*FOLDERS, "to-d", "to-d/.."], 0.3) + ["all"] * self.chance(0.85):
            relative = os.path.relpath(".", origin)
            spellings = [f"{self.inside}/{folder}", f"{self.inside}/{folder}/", folder]
            spellings += [f"$ORIGIN/{relative}/{folder}", f"${{ORIGIN}}/{relative}/{folder}"]
            entries.append(self.random.choice(spellings))
        odd = ["", ".", "$ORIGIN", "$ORIGIN/../b", "$ORIGIN/d", "/absent", "$OTHER", "$LIB", "bin/app", "a/loop"]
        for entry in self.some(odd, 0.04):
            entries.insert(self.random.randint(0, len(entries)), entry)
        return separator.join(entries)

    def definitions(self, names, versions):
        """Names with a version each, and whether that is hidden. Only one is the default for its name."""
        found = []
        for name in names:
            offered = self.some(versions, 0.5)
            has_default = self.chance(0.9)
            found += [(name, version, i > 0 or not has_default) for i, version in enumerate(offered)]
            if not offered or (not has_default and self.chance(0.5)):
                found.append((name, "", False))
        return found

    def relocations(self, name):
        if name[0] == "t":
            return [self.random.choice([Kind.TLS_MODULE, Kind.TLS_OFFSET])]
        if name[0] == "f":
            return self.random.choice([[Kind.CALL]] * 4 + [[Kind.GOT], [Kind.WORD], [Kind.CALL, Kind.GOT]])
        return [self.random.choice([Kind.GOT, Kind.WORD])]

    def define(self, module, promised):
        kept = [entry for entry in promised if entry[1] in ["", *module.versions] and not self.chance(self.noise)]
        extra = [name for name in self.some(SYMBOLS, 0.15) if all(name != entry[0] for entry in promised)]
        for name, version, hidden in kept + self.definitions(extra, module.versions):
            symbol = Symbol(name, version=version, hidden_version=hidden)
            symbol.binding = self.random.choice(
                [elf.GLOBAL, elf.GLOBAL, elf.WEAK, elf.GLOBAL if name[0] == "f" else elf.UNIQUE]
            )
            if self.chance(0.08):
                symbol.visibility = elf.HIDDEN if self.chance(self.noise * 4) else elf.PROTECTED
            if self.chance(0.4) and symbol.visibility != elf.HIDDEN:
                symbol.relocations = self.relocations(name)
            module.symbols.append(symbol)
        module.symbols.append(Symbol(f"module{module.number}"))

    def refer(self, module, needed):
        """To what its dependencies promise, weakly to anything, and now and then to what may not be there."""
        wanted = [(*entry[:2], name, False) for name in needed for entry in self.some(self.promised[name], 0.5)]
        for name in self.some(SYMBOLS, 0.3):
            file = self.random.choice(needed) if needed and self.chance(0.4) else ""
            versions = VERSIONS if self.chance(self.noise) else self.versions.get(file, [])
            version = self.random.choice(versions) if file and versions else ""
            wanted.append((name, version, file, not self.chance(self.noise * 2 + 0.02)))
        for name, version, file, weak in wanted:
            if all(name != symbol.name for symbol in module.symbols):
                symbol = Symbol(name, defined=False, binding=elf.WEAK if weak else elf.GLOBAL)
                if version and self.chance(0.85):
                    symbol.version, symbol.version_file = version, file
                symbol.relocations = [] if self.chance(0.05) else self.relocations(name)
                module.symbols.append(symbol)

    def module(self, origin, needed):
        module = Module(len(self.modules), buckets=self.random.randint(1, 5))
        module.hash_styles = self.random.choice([("gnu",), ("gnu",), ("sysv",), ("gnu", "sysv")])
        module.tls_size = self.random.choice([8, 24, 100, 400, self.random.randint(600, 1800)])
        module.tls_alignment = self.random.choice([8, 8, 8, 16, 32, 64, 128 if self.noise else 8])
        module.weak_versions = set(self.some(VERSIONS, 0.1))
        module.strings = [(elf.NEEDED, name) for name in needed]
        for tag in self.random.choice([[], [elf.RPATH], [elf.RPATH], [elf.RUNPATH], [elf.RUNPATH, elf.RPATH]]):
            module.strings.append((tag, self.path_list(origin)))
        if self.chance(0.08):
            path = self.random.choice(self.paths[self.random.choice(self.names)])
            spellings = [f"./{path}", f"{self.inside}/{path}", f"$ORIGIN/{os.path.relpath(path, origin)}"]
            module.strings.insert(0, (elf.NEEDED, self.random.choice(spellings)))
        module.flags[elf.FLAGS] = sum(self.some([elf.SYMBOLIC, elf.BIND_NOW], 0.1))
        module.flags[elf.FLAGS_1] = sum(self.some([elf.NOW], 0.1))
        return module

    def library(self, name, path):
        position = self.names.index(name)
        needed = self.some(self.names[position + 1 :], 0.35) + self.some(self.names[:position], 0.05)
        module = self.module(os.path.dirname(path) or ".", needed)
        if self.chance(0.85):
            module.strings.append((elf.SONAME, self.random.choice(self.names) if self.chance(0.04) else name))
        if self.loader.has_sound_filters and self.chance(0.04) and (later := self.names[position + 1 :]):
            module.strings.append((self.random.choice([elf.FILTER, elf.AUXILIARY]), self.random.choice(later)))
        module.versions = self.some(VERSIONS, 0.5) if self.chance(self.noise) else self.versions[name]
        self.define(module, self.promised[name])
        self.refer(module, needed)
        return module

    def program(self):
        needed = self.some(self.names, 0.35)
        module = self.module("bin", needed)
        module.interpreter, module.base = self.loader.interpreter, self.random.choice([0, 0x400000])
        module.strings.insert(self.random.randint(0, len(module.strings)), (elf.NEEDED, self.loader.driver))
        module.symbols.append(Symbol("drive", defined=False, relocations=[Kind.GOT]))
        self.define(module, [])
        self.refer(module, needed)
        for symbol in module.symbols[1:]:
            if symbol.defined or symbol.binding == elf.WEAK or not self.chance(0.5):
                continue
            if symbol.name[0] == "d":
                symbol.defined, symbol.relocations = True, [Kind.COPY]
            elif symbol.name[0] == "f":
                symbol.has_stub, symbol.relocations = True, [Kind.CALL]
        return module

    def any_path(self):
        path = self.random.choice(self.paths[self.random.choice(self.names)])
        return self.random.choice([f"./{path}", f"{self.inside}/{path}"])

    def choose_variables(self):
        variables = dict.fromkeys(self.some(["LD_BIND_NOW", "LD_DYNAMIC_WEAK"], 0.1), "1")
        if self.chance(0.7):
            variables["LD_LIBRARY_PATH"] = self.path_list("bin", self.random.choice(":::::;"))
        if self.chance(0.2):
            names = self.some([self.any_path(), self.random.choice(self.names), "libabsent.so"], 0.5)
            variables["LD_PRELOAD"] = self.random.choice(" :").join(names)
        return variables

    def choose_openings(self):
        """Each is a name, and whether it is opened globally."""
        # ldwhy takes a bare name for a file if there is one in the working directory.
        bare = [name for name in self.names if not (self.folder / name).exists()]
        earlier = [
            (self.random.choice(bare) if bare and self.chance(0.3) else self.any_path(), self.chance(0.5))
            for _ in range(self.random.randint(0, 3))
        ]
        return [*earlier, (self.any_path(), False)]
