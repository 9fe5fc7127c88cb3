"""Random graphs of DLLs, with wine as the judge. GRAPH_COUNT and GRAPH_SEED choose another run."""

import os
import random
import shlex
import shutil
from collections import Counter
from pathlib import Path

from cases import wine
from windows_loader import pe_writer

FOLDERS = ["app", "one", "two", "added", "added2", "path", "path2", ".", "apart"]
SYSTEM = {"KERNEL32.dll": ["GetTickCount"], "api-ms-win-core-synch-l1-2-0.dll": ["WakeByAddressAll"]}


class Graph:
    """Each library may have several copies, which differ in what they export and import, and in their health."""

    def __init__(self, seed, folder):
        self.random = random.Random(seed)
        self.folder = folder
        self.names = [f"lib{number}" for number in range(self.random.randint(2, 7))]
        self.risk = self.random.choice([0, 0.02, 0.1])
        self.is_program = self.random.random() < 0.35
        reached = ["app", ".", "path", "path2"] if self.is_program else ["app", "added", "added2"]
        for name in FOLDERS:
            (folder / name).mkdir(parents=True, exist_ok=True)
        for name in self.names:
            homes = self.random.sample(FOLDERS, self.random.randint(0, 3))
            for home in sorted({*homes, *([] if self.chance(self.risk + 0.05) else [self.random.choice(reached)])}):
                self.add_copy(folder / home / self.spelling(name + ".dll"), name)
        self.path = [folder / name for name in self.random.sample(["path", "path2"], 2)]
        if self.is_program:
            pe_writer.write(folder / "app/app.exe", program=True, imports=self.imports(1))
            self.steps = ["app/app.exe"]
            return
        self.steps = ["+" + name for name in self.random.sample(["added", "added2"], 2) if not self.chance(self.risk)]
        for number in range(self.random.randint(1, 3)):
            home = self.random.choice(["one", "two"])
            copies = sorted(filter(Path.is_file, (folder / home).glob("*.[dD][lL][lL]")))
            if copies and self.chance(0.3):
                self.steps.append(f"{home}/{self.random.choice(copies).name}")
                continue
            self.steps.append(f"{home}/ext{number}.pyd")
            pe_writer.write(folder / self.steps[-1], imports=self.imports(1), delayed=self.imports(0))

    def chance(self, probability):
        return self.random.random() < probability

    def spelling(self, name):
        return self.random.choice([name, name, name.upper(), name.title()])

    def imports(self, fewest, own=""):
        others = [name for name in self.names if name != own]
        chosen = self.random.sample(others, self.random.randint(fewest, min(2, len(others))))
        asked = {self.spelling(name + ".dll"): self.random.sample(["f", "g", "h", 1, 4], 2) for name in chosen}
        return asked | {name: symbols for name, symbols in SYSTEM.items() if self.chance(0.2)}

    def add_copy(self, path, name):
        exports = ["f", "g", "h", ""]
        if later := self.names[self.names.index(name) + 1 :]:
            for slot in (1, 2):
                if self.chance(0.2):
                    exports[slot] += (
                        f"={self.spelling(self.random.choice(later))}.{self.random.choice(['f', 'g', '#4'])}"
                    )
        if self.chance(self.risk):
            exports = exports[: self.random.randint(1, 3)]
        machine = self.random.choice(["i386", "i386", "aarch64"]) if self.chance(self.risk + 0.05) else "x86-64"
        data = pe_writer.image(self.imports(0, name), exports, machine=machine, bound=self.chance(0.1))
        if self.chance(self.risk / 2):
            data = self.random.choice([b"", b"text\n" * 40, data[:30], data[:200], data[:512]])
        if self.chance(0.02):
            path.mkdir()
        else:
            path.write_bytes(data)


def test_random_graphs_load_as_wine_loads_them(shop):
    wine.start()
    shop.build(shlex.join(["winexe", "host.exe", wine.HOST, *wine.HOST_FLAGS]))
    built = shutil.move(shop.folder / "host.exe", shop.scratch)
    first, count = int(os.environ.get("GRAPH_SEED", 0)), int(os.environ.get("GRAPH_COUNT", 150))
    verdicts, misses = Counter(), []
    for seed in range(first, first + count):
        shutil.rmtree(shop.folder)
        graph = Graph(seed, shop.folder)
        host = shop.folder / "app/host.exe"
        os.link(built, host)
        truth = wine.Load(graph.steps if graph.is_program else [host, *graph.steps], shop.folder, graph.path)
        target = shop.check(*wine.arguments(graph.steps, host, graph.path))
        files = {(shop.folder / file["path"]).resolve() for file in target["loaded"]}
        files = {path for path in files if path.is_file()}
        verdicts[truth.verdict] += 1
        # Wine stops at a failure, and the model goes on.
        if target["verdict"] != truth.verdict or (truth.verdict == "loads" and files != truth.files):
            misses.append((seed, target["verdict"], truth.verdict, truth.said, files ^ truth.files))
        assert "unexplained" not in [finding["cause"] for finding in target["findings"]], seed
    print(dict(verdicts))
    assert not misses, "\n".join(map(str, misses))
    assert min(verdicts["loads"], verdicts["fails"]) > count / 8
