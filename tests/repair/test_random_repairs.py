"""Breaks random programs, repairs them, and asks the real loader what changed.

REPAIR_COUNT and REPAIR_SEED choose other programs.
"""

import os
import random
import shutil
from dataclasses import dataclass, field

import pytest
from conftest import Workshop
from repair.real_loader import faults, follow_advice, observe, use_fix

FOLDERS = ["one", "two", "three"]
# Several files define these, so the order of the scope decides who answers.
CONTESTED = ["alpha_shared", "beta_shared", "gamma_shared"]
FIRST = int(os.environ.get("REPAIR_SEED", "0"))
SEEDS = range(FIRST, FIRST + int(os.environ.get("REPAIR_COUNT", "20")))


@dataclass
class File:
    name: str
    folder: str
    calls: list = field(default_factory=list)  # The libraries whose functions it uses.
    needed: list = field(default_factory=list)
    run_path: list = field(default_factory=list)
    tag: str = "runpath"
    defines: list = field(default_factory=list)
    uses: list = field(default_factory=list)

    @property
    def path(self):
        return f"{self.folder}/lib{self.name}.so" if self.folder else self.name

    def command(self):
        strong = [f"{name}_work" for name in self.calls]
        source = "".join(f"int {name}(void);" for name in strong)
        source += "".join(f"int {name}(void) {{ return 0; }}" for name in self.defines)
        source += "".join(f"__attribute__((weak)) int {name}(void);" for name in self.uses if name not in self.defines)
        source += f"int (*{self.name}_table[])(void) = {{{', '.join([*strong, *self.uses, '0'])}}};"
        source += f"int {self.name + '_work' if self.folder else 'main'}(void) {{ return 0; }}"
        entries = ":".join(f"$HERE{'/..' if self.folder else ''}/{folder}" for folder in self.run_path)
        flags = [f"$SCRATCH/lib{name}.so" for name in self.needed] + [f"$({self.tag} {entries})"] * bool(entries)
        if self.folder:
            return f"so {self.path} '{source}' {' '.join(flags)}; cp -n {self.path} $SCRATCH"
        return f"exe {self.path} '{source}' {' '.join(flags)} -Wl,--unresolved-symbols=ignore-all,-z,now"


def broken_tree(chance):
    """Two programs, libraries that they share, and stale copies of those. Dependencies come first."""
    libraries = [File(name, chance.choice(FOLDERS)) for name in ["oak", "elm", "fir", "ash"]]
    files = [*libraries, File("other", ""), File("app", "")]
    for position, file in enumerate(files):
        earlier = libraries[:position]
        chosen = chance.sample(earlier, chance.randint(not file.folder, min(3, len(earlier))))
        file.calls, file.needed = [one.name for one in chosen], [one.name for one in chosen]
        file.run_path = list(dict.fromkeys(one.folder for one in chosen))
        file.tag = chance.choice(["runpath", "rpath"])
        file.defines = [name for name in CONTESTED if file.folder and chance.random() < 0.3]
        file.uses = [name for name in CONTESTED if chance.random() < 0.3]
    files[-2].tag, files[-2].run_path = "rpath", chance.sample(FOLDERS, 3)

    users = [file for file in files if file.calls and file.name != "other"]
    for file in [files[-1], chance.choice(users)][chance.randrange(2) :]:
        fault = chance.choice(["no run path", "lost entry", "lost entry", "underlinked", "overlinked"])
        if fault == "no run path":
            file.run_path = []
        elif fault == "lost entry" and file.run_path:
            file.run_path.remove(chance.choice(file.run_path))
        elif fault == "underlinked" and file.needed:
            file.needed.remove(chance.choice(file.needed))
        else:
            file.needed.insert(chance.randint(0, len(file.needed)), "gone")
    stale = [
        File(one.name, chance.choice([folder for folder in FOLDERS if folder != one.folder]))
        for one in chance.sample(libraries, 2)
    ]
    return "\n".join(['so $SCRATCH/libgone.so "$EMPTY"', *(file.command() for file in files + stale)])


def with_dependencies(shop, process, names):
    """The files of these libraries, and of all that they need."""
    files = {process.files[name] for name in names if process.files.get(name)}
    needed = [name for path in files for name in shop.execute("patchelf", "--print-needed", path).stdout.split()]
    return files | (with_dependencies(shop, process, needed) if needed else set())


def changes_besides_the_fault(shop, before, after):
    # A library that was missing takes its place in the order of the link, and so do its dependencies.
    restored = with_dependencies(shop, after, before.missing)
    changes = [(name, path) for name, path in before.files.items() if after.files.get(name) != path]
    users = {"app", "other", *before.files.values()}
    for reference in before.bindings.keys() | after.bindings.keys():
        was, now = before.bindings.get(reference), after.bindings.get(reference)
        is_the_fault = was is None and reference[1].endswith("_work")
        if reference[0] in users and now != was and now not in restored and not is_the_fault:
            changes.append((reference, was, now))
    return changes


def starts(shop, program):
    return shop.execute(program, env={"LD_BIND_NOW": "1"}).returncode == 0


def follow_all_advice(shop, program):
    for _ in range(4):
        if not follow_advice(shop, program):
            return


@pytest.fixture(scope="module")
def trees(tmp_path_factory):
    shops = {seed: Workshop(tmp_path_factory.mktemp(f"seed-{seed}-")) for seed in SEEDS}
    for seed, shop in shops.items():
        shop.build(broken_tree(random.Random(seed)))
    return shops


@pytest.mark.parametrize("repair", [use_fix, follow_all_advice])
def test_nothing_but_the_fault_changes(trees, tmp_path_factory, repair):
    broken = cured = 0
    for seed, tree in trees.items():
        shop = Workshop(tmp_path_factory.mktemp(f"{repair.__name__}-{seed}-"))
        shutil.copytree(tree.folder, shop.folder, dirs_exist_ok=True)
        before = {program: (observe(shop, program), starts(shop, program)) for program in ["./app", "./other"]}
        repair(shop, "app")
        for program, (was, started) in before.items():
            assert "libc.so.6" in was.files
            assert was.bindings
            assert changes_besides_the_fault(shop, was, observe(shop, program)) == [], f"seed {seed}, {program}"
            assert starts(shop, program) or not started, f"seed {seed}, {program}"
        # Between a library and its stale copy, the choice is the user's.
        if "would each do" in str(faults(shop, "app")):
            continue
        broken += not before["./app"][1]
        cured += not before["./app"][1] and starts(shop, "./app")
    print(f"{cured} of {broken} broken programs were cured")
    # Declining everything would change nothing, too.
    assert cured > max(broken / 2, len(trees) / 5)
