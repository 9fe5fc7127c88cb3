#!/usr/bin/env python3
"""Sorts C++ sources into groups that can each be compiled as one file, which parses the headers once for all.

Usage: group_sources.py SRC OUT SOURCE...

Two sources never share a group if one has a name in an unnamed namespace that the other, or a header of the other,
also declares. It relies on clang-format: what a namespace declares starts in the first column. Writes a file for each
group to OUT, and prints their paths as a CMake list.
"""

import re
import sys
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

MOST_LINES = 3500
# The first that fits gives the start of a group's name, by which CMake chooses its options.
KINDS = {
    "system": r"os/windows/",
    "alone": r"support/format|symbols/demangle|cli/main",  # They define macros, or have a large header to themselves.
    "hot": r"(support|os|files|formats|symbols|knowledge|loader|inventory|python)/(?!elf/)",
    "cold": r"",
}

COMMENT_OR_LITERAL = re.compile(r"""//[^\n]*|R"(\w*)\(.*?\)\1"|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])'""", re.DOTALL)
UNNAMED_NAMESPACE = re.compile(r"^namespace \{$(.*?)^\}  // namespace$", re.DOTALL | re.MULTILINE)
TYPE = re.compile(r"^(?:struct|class|union|enum class|enum|using|concept|namespace) (?!enum)(\w+)", re.MULTILINE)
FUNCTION_OR_VARIABLE = re.compile(r"(?<![:\w])(\w+) ?(?:[(={\[;]|$)")
ENUMERATION = re.compile(r"enum class (\w+)[^{;]*\{(.*?)\}", re.DOTALL)


def declared_in(code: str) -> set[str]:
    names = set(TYPE.findall(code))
    for line in re.findall(r"^(?!struct|class|enum|using|namespace|template)[\w\[][^(\n]*\(?", code, re.MULTILINE):
        names.update(FUNCTION_OR_VARIABLE.findall(line.partition("{")[0]))
    return names - {"operator", "static_assert"}


@cache
def read(path: Path) -> tuple[str, list[str]]:
    """The code without comments and literals, and the project's headers that it includes."""
    text = path.read_text(encoding="utf-8")
    code = COMMENT_OR_LITERAL.sub(lambda match: match[0] if match[0] == "// namespace" else "", text)
    return code, re.findall(r'^#include "([^"]+)"', text, re.MULTILINE)


@cache
def files_seen_by(top: Path, name: str) -> frozenset[Path]:
    if not (top / name).exists():  # It is generated.
        return frozenset()
    return frozenset({top / name}).union(*(files_seen_by(top, header) for header in read(top / name)[1]))


@cache
def names_of(path: Path) -> set[str]:
    return declared_in(read(path)[0])


def private_names(top: Path, name: str) -> set[str]:
    code = read(top / name)[0]
    names = declared_in("\n".join(UNNAMED_NAMESPACE.findall(code)))
    for used in re.findall(r"^using enum [\w:]*?(\w+);", code, re.MULTILINE):
        for path in files_seen_by(top, name):
            for enumeration, body in ENUMERATION.findall(read(path)[0]):
                names.update(re.findall(r"\w+", body) if enumeration == used else ())
    return names


@dataclass
class Group:
    kind: str
    sources: list[str] = field(default_factory=list)
    private: set[str] = field(default_factory=set)
    declared: set[str] = field(default_factory=set)
    lines: int = 0


def sort_into_groups(top: Path, sources: list[str]) -> list[Group]:
    groups: list[Group] = []
    for name in sorted(sources):
        kind = next(kind for kind, pattern in KINDS.items() if re.match(pattern, name))
        private = private_names(top, name)
        declared = private.union(*map(names_of, files_seen_by(top, name)))
        for group in groups:
            has_room = group.kind == kind != "alone" and group.lines < MOST_LINES
            if has_room and not private & group.declared and not declared & group.private:
                break
        else:
            group = Group(kind)
            groups.append(group)
        group.sources.append(name)
        group.private |= private
        group.declared |= declared
        group.lines += read(top / name)[0].count("\n")
    return groups


def main() -> None:
    if len(sys.argv) < 4:
        sys.exit(__doc__)
    top, out = Path(sys.argv[1]), Path(sys.argv[2])
    out.mkdir(parents=True, exist_ok=True)
    paths = []
    for group in sort_into_groups(top, sys.argv[3:]):
        path = out / f"{group.kind}_{group.sources[0].replace('/', '_')}"
        text = "".join(f'#include "{name}"  // NOLINT(bugprone-suspicious-include)\n' for name in group.sources)
        if not path.exists() or path.read_text() != text:
            path.write_text(text)
        paths.append(str(path))
    print(";".join(paths), end="")


if __name__ == "__main__":
    main()
