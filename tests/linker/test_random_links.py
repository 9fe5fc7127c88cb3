"""Random link lines, judged by the real linkers: the verdict under -z defs, DT_NEEDED, and the corrected command.

LDWHY_LINK_SEEDS=FIRST:END chooses other seeds, for a longer run.
"""

import os
import random
import re
import shlex

import pytest

SEEDS = range(*map(int, os.environ.get("LDWHY_LINK_SEEDS", "0:6").split(":")))
LINKERS = os.environ.get("LDWHY_LINKERS", "bfd gold lld mold").split()
LINES_FOR_EACH_SEED = 10
SYMBOLS = [f"sym_{letter}" for letter in "abcdefghi"]


def source(rng, name, defined):
    """Defines these functions, each of which calls a few others, and one that is the file's own."""
    others = [symbol for symbol in SYMBOLS if symbol not in defined]
    used = rng.sample(others, rng.choice([0, 0, 1, 1, 2]))
    text = "".join(f"int {symbol}(void){' __attribute__((weak))' * (rng.random() < 0.12)};\n" for symbol in used)
    callers = [*defined, f"own_{name}"]
    calls = dict.fromkeys(callers, "1")
    for symbol in used:
        calls[rng.choice(callers)] += f" + {symbol}()"
    if rng.random() < 0.08:
        text += "double cbrt(double); static volatile double side;\n"
        calls[callers[0]] += " + cbrt(side)"
    for caller, body in calls.items():
        attribute = rng.choices(["", "weak", 'visibility("hidden")'], [16, 3, 1])[0]
        text += f"__attribute__(({attribute})) int {caller}(void) {{ return {body}; }}\n"
    return text


def make_files(rng, shop):
    """Returns the objects, and for each library the ways to name it."""
    sources, script = {}, []

    def add_source(name, most):
        sources[name] = source(rng, name, rng.sample(SYMBOLS, rng.randint(most // 2, most)))
        return f"{name}.o"

    objects = [add_source(f"o{number}", 1) for number in range(4)]
    first, second = rng.sample(SYMBOLS, 2)
    sources["main"] = f"int {first}(void), {second}(void); int main(int c) {{ return c ? {first}() : {second}(); }}"
    libraries = []
    for number in range(4):
        members = [add_source(f"a{number}m{member}", 2) for member in range(rng.randint(1, 3))]
        script.append(f"ar rcs{rng.choice(['', '', 'T'])} liba{number}.a {' '.join(members)}")
        libraries.append([f"-la{number}", f"liba{number}.a", f"-l:liba{number}.a"])
    for number in range(5):
        member = add_source(f"s{number}", 4)
        needs = [f"-ls{earlier}" for earlier in range(number) if rng.random() < 0.3]
        soname = f"-Wl,-soname,libs{number}.so" * (rng.random() < 0.85)
        run_path = "$(runpath $HERE)" * (rng.random() < 0.7)
        script.append(
            f"gcc -shared -o libs{number}.so {member} {soname} {run_path} -L. -Wl,--no-as-needed {' '.join(needs)}"
        )
        if rng.random() < 0.4:
            script.append(f"ar rcs libs{number}.a {member}")
        libraries.append([f"-ls{number}", f"./libs{number}.so", f"-ls{number}"])
    one, two, three = (ways[0] for ways in rng.sample(libraries, 3))
    script.append(f"write libscript.so '{rng.choice(['GROUP', 'INPUT'])} ( {one} {two} AS_NEEDED ( {three} ) )'")
    libraries += [["-lscript"], ["-lm"]]
    for name, text in sources.items():
        (shop.folder / f"{name}.c").write_text(text)
    shop.build("gcc -w -c -fPIC -ffunction-sections *.c\n" + "\n".join(script))
    return objects, libraries


def make_line(rng, objects, libraries):
    items = [[rng.choice(ways)] for ways in rng.choices(libraries, k=rng.randint(2, 8))]
    for item in items:
        wrapper = rng.choices(["", "whole", "static"], [20, 1, 2])[0]
        if wrapper == "whole":
            item[:] = ["-Wl,--whole-archive", *item, "-Wl,--no-whole-archive"]
        elif wrapper == "static" and item[0] != "-lm" and not item[0].endswith(".so"):
            item[:] = ["-Wl,-Bstatic", *item, "-Wl,-Bdynamic"]
    for name in ["main.o", *rng.sample(objects, rng.randint(0, 2))]:
        items.insert(0 if rng.random() < 0.8 else rng.randint(0, len(items)), [name])
    for _ in range(rng.randint(0, 2)):
        items.insert(rng.randint(0, len(items)), [rng.choice(["-Wl,--as-needed", "-Wl,--no-as-needed"])])
    if rng.random() < 0.25:
        start = rng.randrange(len(items))
        items.insert(rng.randint(start + 1, len(items)), ["-Wl,--end-group"])
        items.insert(start, ["-Wl,--start-group"])
    options = {"-shared": 0.55, "-Wl,--gc-sections": 0.2, "-Wl,-rpath-link,.": 0.2, "-Wl,--allow-shlib-undefined": 0.1}
    options[f"-Wl,-u,{rng.choice(SYMBOLS)}"] = 0.08
    chosen = [option for option, chance in options.items() if rng.random() < chance]
    return [*chosen, "-L.", *(word for item in items for word in item), "-o", "out"]


def link(shop, command):
    """DT_NEEDED, or None, and what the linker said."""
    done = shop.execute(*command, "-Wl,-z,defs")
    if done.returncode:
        return None, done.stderr
    needed = re.findall(r"NEEDED.*\[(.*)\]", shop.execute("readelf", "-d", "out").stdout)
    (shop.folder / "out").unlink()
    return needed, ""


def disagreement(shop, command):
    truth, said = link(shop, command)
    [target] = shop.report("link", "--", *command)["targets"]
    predicted = target["needed"] if target["verdict"] == "loads" else None
    messages = [finding["message"] for finding in target["findings"]]
    is_overruled = any("refuses to link" in message or "accepts what" in message for message in messages)
    if predicted != truth or is_overruled:
        return f"{shlex.join(command)}\n  linker: {truth} {said[-400:]}\n  ldwhy: {predicted} {messages}"
    if corrected := target.get("corrected_command"):
        needed, said = link(shop, corrected)
        if needed is None:
            return f"{shlex.join(command)}\n  corrected to {shlex.join(corrected)}\n  linker: {said[-400:]}"
    return None


@pytest.mark.parametrize("seed", SEEDS)
def test_the_model_agrees_with_each_linker(shop, seed):
    rng = random.Random(seed)
    objects, libraries = make_files(rng, shop)
    lines = [make_line(rng, objects, libraries) for _ in range(LINES_FOR_EACH_SEED)]
    found = [disagreement(shop, ["gcc", f"-fuse-ld={linker}", *line]) for line in lines for linker in LINKERS]
    if any(found):
        pytest.fail("\n".join([f"in {shop.folder}", *filter(None, found)]), pytrace=False)
