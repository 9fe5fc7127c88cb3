"""wire.hpp on several machines: its pinned bytes, its agreement with dmlc, and what it refuses to compile.

LDWHY_WIRE_SEED picks other random types. wire_test.cpp covers bad input.
"""

import os
import random
import re
from pathlib import Path

import pytest

HERE = Path(__file__).resolve().parent
FLAGS = ["-std=c++17", "-I", HERE.parents[1] / "kit/include", "-I", HERE]
WARNINGS = ["-Wall", "-Wextra", "-Wpedantic", "-Wconversion", "-Wshadow", "-Werror"]
MACHINES = {
    "x86-64": ("g++", []),
    "clang": ("clang++-19", []),
    "s390x": ("s390x-linux-gnu-g++", ["qemu-s390x"]),
    "i686": ("i686-linux-gnu-g++", ["qemu-i386"]),
}


def build_and_run(shop, machine, source, *flags):
    compiler, emulator = MACHINES[machine]
    done = shop.execute(compiler, *FLAGS, *flags, "-static", source, "-o", machine, timeout=900)
    assert done.returncode == 0, done.stderr
    done = shop.execute(*emulator, f"./{machine}", timeout=900)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.mark.parametrize("machine", MACHINES)
def test_pinned_bytes(shop, machine):
    assert build_and_run(shop, machine, HERE / "wire_pins.cc", *WARNINGS) == ""


class Types:
    """Random types that dmlc can write on x86-64, with the declarations that they need."""

    INTEGERS = [f"std::{sign}int{bits}_t" for sign in ("", "u") for bits in (8, 16, 32, 64)]

    def __init__(self, seed):
        self.random, self.templates = random.Random(seed), []

    def declare(self, template):
        self.templates.append(template)
        return f"T{len(self.templates) - 1}"

    def key(self):
        return self.random.choice([*self.INTEGERS, "std::string", "double"])

    def struct(self, types, is_plain):
        names = [f"f{index}" for index in range(len(types))]
        body = "".join(f"{kind} {name}{'' if is_plain else '{}'}; " for kind, name in zip(types, names, strict=True))
        body += f"LDWHY_WIRE_FIELDS({', '.join(names)}) static void is_generated();\n"
        body += "bool operator==(const NAME& o) const { return ldwhy_wire_fields() == o.ldwhy_wire_fields(); }\n"
        if is_plain:
            return self.declare(f"struct NAME {{ {body} }};")
        save = "".join(f"s->Write({name}); " for name in names)
        load = " && ".join(f"s->Read(&{name})" for name in names)
        return self.declare(f"""struct NAME {{ {body}
            #ifdef WITH_DMLC
            void Save(dmlc::Stream* s) const {{ {save} }}
            bool Load(dmlc::Stream* s) {{ return {load}; }}
            }}; namespace dmlc {{ DMLC_DECLARE_TRAITS(has_saveload, NAME, true);
            #endif
            }};""")

    def plain(self, depth):
        kind = self.random.choice(["number", "number", "enum"] + ["array", "struct"] * (depth > 0))
        if kind == "number":
            return self.random.choice([*self.INTEGERS, "bool", "char", "float", "double"])
        if kind == "enum":
            return self.declare(f"enum class NAME : {self.random.choice(self.INTEGERS)} {{}};")
        if kind == "array":
            return f"std::array<{self.plain(depth - 1)}, {self.random.randint(1, 3)}>"
        return self.struct([self.plain(depth - 1) for _ in range(self.random.randint(1, 4))], is_plain=True)

    def any(self, depth):
        kind = self.random.choice(["plain", "string", "pair", "pair", "sequence", "sequence", "set", "map", "struct"])
        flavour = self.random.choice(["", "", "multi", "unordered_", "unordered_multi"])
        if depth == 0 or kind == "plain":
            return self.plain(depth)
        if kind == "string":
            return self.random.choice(["std::string", "std::u16string", "std::u32string"])
        if kind == "pair":
            return f"std::pair<{self.part(depth)}, {self.part(depth)}>"
        if kind == "sequence":
            # dmlc cannot write a sequence of bool.
            element = self.part(depth)
            container = self.random.choice(["vector", "vector", "list", "deque"])
            return f"std::{container}<{'char' if element == 'bool' else element}>"
        if kind == "set":
            return f"std::{flavour}set<{self.key()}>"
        if kind == "map":
            return f"std::{flavour}map<{self.key()}, {self.part(depth)}>"
        return self.struct([self.part(depth) for _ in range(self.random.randint(1, 3))], is_plain=False)

    def is_ordered(self, text):
        """An unordered container follows the machine's hash function."""
        inner = [self.templates[int(number)] for number in re.findall(r"\bT(\d+)", text)]
        return "unordered" not in text and all(map(self.is_ordered, inner))

    def declarations(self):
        return [template.replace("NAME", f"T{index}") for index, template in enumerate(self.templates)]

    def part(self, depth):
        return self.plain(1) if self.random.random() < 0.4 else self.any(depth - 1)


def test_random_types_agree_with_dmlc_and_between_machines(shop):
    seed = int(os.environ.get("LDWHY_WIRE_SEED", 1))
    types = Types(seed)
    chosen = [types.any(3) for _ in range(30)]
    calls = "".join(f'examine<{kind}>("{kind}", {seed + index});\n' for index, kind in enumerate(chosen))
    source = shop.folder / "types.cc"
    source.write_text("\n".join(['#include "wire_property.hpp"', *types.declarations(), f"int main() {{\n{calls}}}"]))
    here = build_and_run(shop, "x86-64", source, "-DWITH_DMLC").splitlines()
    assert len(here) == len(chosen)
    there = build_and_run(shop, "s390x", source).splitlines()

    comparable = [index for index, kind in enumerate(chosen) if types.is_ordered(kind)]
    assert len(comparable) >= len(chosen) / 3
    assert [there[i] for i in comparable] == [here[i] for i in comparable]


REFUSED = [
    ("", "long double", "long double, wchar_t and their like"),
    ("", "std::map<int, std::wstring>", "long double, wchar_t and their like"),
    ("struct S { int* p; LDWHY_WIRE_FIELDS(p) };", "std::vector<S>", "a pointer means nothing elsewhere"),
    ("struct S { int a; };", "std::vector<S>", "no portable layout"),
    ("", "std::array<int, 0>", "no portable layout"),
    ("struct S { double a; int b, c; LDWHY_WIRE_FIELDS(a, b) };", "S", "neither packed nor over-aligned"),
    ("struct alignas(16) S { double a, b; LDWHY_WIRE_FIELDS(a, b) };", "S", "neither packed nor over-aligned"),
    ("#pragma pack(1)\nstruct S { char a; int b; LDWHY_WIRE_FIELDS(a, b) };", "S", "neither packed nor over-aligned"),
]


@pytest.mark.parametrize("machine", ["x86-64", "s390x", "i686"])
def test_each_unportable_type_gets_one_sentence(shop, machine):
    lines = ["#include <ldwhy/wire.hpp>"]
    for index, (declaration, kind, _) in enumerate(REFUSED):
        use = "ldwhy::wire::write(io, T{});" if index % 2 else "ldwhy::wire::read<T>(io);"
        lines.append(
            f"namespace n{index} {{\n{declaration}\nusing T = {kind}; void f(std::iostream& io) {{ {use} }} }}"
        )
    (shop.folder / "refused.cc").write_text("\n".join(lines))
    done = shop.execute(MACHINES[machine][0], *FLAGS, "-fsyntax-only", "refused.cc")
    errors = [line for line in done.stderr.splitlines() if "error:" in line]
    assert len(errors) == len(REFUSED), done.stderr
    sentences = [sentence for _, _, sentence in REFUSED]
    for sentence in sentences:
        assert sum(sentence in error for error in errors) == sentences.count(sentence), errors
