"""The inputs of growth.py. Each function fills the working folder for one count, and returns ldwhy's arguments."""

import json
import subprocess
import sys
import zipfile
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

PYTHON = f"python{sys.version_info.major}.{sys.version_info.minor}"
MODULE = f"_c.cpython-{sys.version_info.major}{sys.version_info.minor}-x86_64-linux-gnu.so"
# Copies of one compiled file are told apart by replacing these with numbers of the same length.
OWN, OTHER = "AAAAAA", "BBBBBB"
DEFINES = f"int api_{OWN}(void) {{ return 0; }}"
CALLS = f"int api_{OTHER}(void); int use_{OWN}(void) {{ return api_{OTHER}(); }}"


@dataclass
class Dimension:
    title: str
    count: int
    causes: str  # Of the errors that ldwhy must find.
    make: Callable[[int], list[str]]


DIMENSIONS: list[Dimension] = []


def dimension(title: str, count: int, causes: str = "") -> Callable[[Callable[[int], list[str]]], None]:
    return lambda make: DIMENSIONS.append(Dimension(title, count, causes, make))


def compiled(source: str, *flags: str, compiler: str = "gcc") -> bytes:
    language = "c++" if compiler == "g++" else "c"
    command = [compiler, "-fPIC", "-x", language, "-", "-x", "none", "-o", "seed.out", *flags]
    subprocess.run(command, input=source, text=True, check=True)
    content = Path("seed.out").read_bytes()
    Path("seed.out").unlink()
    return content


def library(source: str, *flags: str, needs: Iterable[str] = (), compiler: str = "gcc") -> bytes:
    """With the old style of hash table in one bucket, its names may be changed afterwards."""
    stubs = [write(f"stubs/{name}", b"") for name in needs]
    seed = compiled("", "-shared", "-nostdlib", "-Wl,-z,noseparate-code") if stubs else b""
    for stub in stubs:
        stub.write_bytes(seed)
    links = ["-Wl,--no-as-needed", "-Lstubs", *(f"-l:{stub.name}" for stub in stubs)]
    content = compiled(source, "-shared", *flags, *links, compiler=compiler)
    for stub in stubs:
        stub.unlink()
    return content


def renamable(source: str, *flags: str, needs: Iterable[str] = ()) -> bytes:
    return library(source, "-nostdlib", "-Wl,--hash-style=sysv", *flags, needs=needs)


def numbered(seed: bytes, own: int, other: int = 0) -> bytes:
    return seed.replace(OWN.encode(), b"%06d" % own).replace(OTHER.encode(), b"%06d" % other)


def write(path: str | Path, content: bytes | str) -> Path:
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_bytes(content.encode() if isinstance(content, str) else content)
    return Path(path)


def copies(seed: bytes, pattern: str, count: int) -> None:
    for number in range(count):
        write(pattern.format(f"{number:06}"), numbered(seed, number, number))


def each(pattern: str, count: int) -> str:
    return "\n".join(pattern.replace("#", f"{number:06}") for number in range(count))


def caller(count: int) -> str:
    return each("int api_#(void);", count) + "void use(void) {" + each("api_#();", count) + "}"


def plugins(seed: bytes, count: int) -> list[str]:
    copies(seed, "plugins/libplugin{}x.so", count)
    return ["check", "plugins"]


def lacking_one_library() -> bytes:
    return renamable("int gone(void); int PyInit__c(void) { return gone(); }", needs=["libgone.so"])


def lacking_own_library() -> bytes:
    return renamable(CALLS, needs=[f"libdep{OTHER}x.so"])


@dimension("Healthy programs", 500)
def healthy_programs(count: int) -> list[str]:
    copies(compiled("int main(void) { return 0; }"), "bin/{}", count)
    for program in Path("bin").iterdir():
        program.chmod(0o755)
    return ["check", "bin"]


@dimension("Files in one folder that lack the same library", 400, "not-installed")
def files_lacking_one_library(count: int) -> list[str]:
    return plugins(lacking_one_library(), count)


@dimension("Files that each lack another library", 200, "not-installed")
def files_lacking_many_libraries(count: int) -> list[str]:
    return plugins(lacking_own_library(), count)


@dimension("Files that each have a library off their run path", 100, "search-path")
def files_with_misplaced_libraries(count: int) -> list[str]:
    copies(renamable(DEFINES), "plugins/private/libdep{}x.so", count)
    return plugins(lacking_own_library(), count)


@dimension("Files that each use a symbol which nothing defines", 200, "never-defined")
def files_with_undefined_symbols(count: int) -> list[str]:
    return plugins(renamable(CALLS), count)


@dimension("Files that are each underlinked to another library", 100, "underlinked")
def underlinked_files(count: int) -> list[str]:
    copies(renamable(DEFINES), "plugins/libdep{}x.so", count)
    return plugins(renamable(CALLS), count)


@dimension("Folders with a broken file", 200, "not-installed")
def broken_folders(count: int) -> list[str]:
    copies(lacking_own_library(), "tree/{}/libplugin.so", count)
    return ["check", "tree"]


@dimension("Broken files that are named one by one", 100, "not-installed")
def named_files(count: int) -> list[str]:
    plugins(lacking_own_library(), count)
    return ["check", *map(str, sorted(Path("plugins").iterdir()))]


@dimension("Broken files in a wheel", 200, "not-installed")
def wheel_members(count: int) -> list[str]:
    name, seed = "many-1-py3-none-linux_x86_64.whl", lacking_one_library()
    with zipfile.ZipFile(name, "w") as wheel:
        for number in range(count):
            wheel.writestr(f"many/p{number}/{MODULE}", seed)
        wheel.writestr("many-1.dist-info/METADATA", "Name: many\nVersion: 1\n")
        wheel.writestr("many-1.dist-info/WHEEL", "Wheel-Version: 1.0\nTag: py3-none-linux_x86_64\n")
        wheel.writestr("many-1.dist-info/RECORD", "".join(f"{member},,\n" for member in wheel.namelist()))
    return ["check", name]


@dimension("DLLs in one folder that lack another", 100, "not-installed")
def broken_dlls(count: int) -> list[str]:
    compiler = "x86_64-w64-mingw32-gcc"
    write(f"dep{OTHER}.dll", compiled(f"int api_{OTHER}(void) {{ return 0; }}", "-shared", compiler=compiler))
    copies(compiled(CALLS, "-shared", "-s", f"dep{OTHER}.dll", compiler=compiler), "plugins/plugin{}x.dll", count)
    return ["check", "plugins"]


@dimension("Files that `needs` sums up", 200)
def needs_of_files(count: int) -> list[str]:
    return ["needs", *plugins(lacking_own_library(), count)[1:]]


@dimension("Libraries that one file loads", 100)
def dependencies(count: int) -> list[str]:
    names = each("libdep#x.so", count).split()
    write("libuser.so", library(caller(count), "-Wl,-rpath,$ORIGIN", needs=names))
    seed = compiled(DEFINES, "-c")
    for number, name in enumerate(names):
        subprocess.run(
            ["ld", "-shared", "--hash-style=gnu", write("dep.o", numbered(seed, number)), "-o", name], check=True
        )
    return ["check", "libuser.so"]


@dimension("Libraries that one file lacks", 100, "not-installed")
def missing_dependencies(count: int) -> list[str]:
    write("libuser.so", library(caller(count), needs=each("libdep#x.so", count).split()))
    return ["check", "libuser.so"]


@dimension("Symbols that nothing defines", 1000, "unexplained")
def undefined_symbols(count: int) -> list[str]:
    write("libuser.so", library(caller(count)))
    return ["check", "libuser.so"]


def against_dependency(user: str, dependency: str, *flags: str, compiler: str = "gcc") -> list[str]:
    write("libuser.so", library(user, "-Wl,-rpath,$ORIGIN", needs=["libdep.so"], compiler=compiler))
    write("libdep.so", library(dependency, *flags, compiler=compiler))
    return ["check", "libuser.so"]


@dimension("Symbols that a library hides", 500, "not-exported")
def hidden_symbols(count: int) -> list[str]:
    return against_dependency(caller(count), each("int api_#(void) { return 0; }", count), "-fvisibility=hidden")


@dimension('Symbols that lack `extern "C"`', 500, "c-linkage")
def mangled_symbols(count: int) -> list[str]:
    return against_dependency(caller(count), each('extern "C" int api_#(void) { return 0; }', count), compiler="g++")


@dimension("Functions whose signature has changed", 500, "version-skew")
def changed_functions(count: int) -> list[str]:
    return against_dependency(caller(count), each("int api_#(int) { return 0; }", count), compiler="g++")


@dimension("Instances of one changed template", 300, "version-skew")
def changed_template(count: int) -> list[str]:
    user = "template <int N> void launch(int); void use() {" + each("launch<1#>(0);", count) + "}"
    offered = "template <int N> void launch(int, bool) {}" + each("template void launch<1#>(int, bool);", count)
    return against_dependency(f"namespace ns {{ {user} }}", f"namespace ns {{ {offered} }}", compiler="g++")


@dimension("Classes with one changed method of the same name", 300, "version-skew")
def changed_methods(count: int) -> list[str]:
    user = each("struct C# { static void run(); };", count) + "void use() {" + each("C#::run();", count) + "}"
    offered = each("struct C# { static void run(int); }; void C#::run(int) {}", count)
    return against_dependency(f"namespace ns {{ {user} }}", f"namespace ns {{ {offered} }}", compiler="g++")


@dimension("Libraries that one file is underlinked to", 30, "underlinked")
def many_providers(count: int) -> list[str]:
    write("libuser.so", library(caller(count)))
    copies(renamable(DEFINES), "libdep{}x.so", count)
    return ["check", "libuser.so"]


def environment() -> Path:
    write("env/pyvenv.cfg", f"home = /usr/bin\nversion = {sys.version.split()[0]}\n")
    Path("env/bin").mkdir()
    Path("env/bin/python").symlink_to(f"/usr/bin/{PYTHON}")
    return Path(f"env/lib/{PYTHON}/site-packages")


def install(site: Path, name: str, modules: dict[str, bytes], requires: Iterable[str] = ()) -> None:
    requires = list(requires)
    imports = [*requires, *(f"{Path(path).parent}._c".replace("/", ".") for path in modules)]
    write(site / name / "__init__.py", "".join(f"import {module}\n" for module in imports))
    for path, content in modules.items():
        write(site / path, content)
    metadata = f"Name: {name}\nVersion: 1\n" + "".join(f"Requires-Dist: {other}\n" for other in requires)
    write(site / f"{name}-1.dist-info/METADATA", metadata)
    write(site / f"{name}-1.dist-info/RECORD", "".join(f"{path},,\n" for path in [f"{name}/__init__.py", *modules]))


def distributions(seed: bytes, count: int, *, are_related: bool) -> list[str]:
    site = environment()
    for number in range(count):
        earlier = sorted({number // 2, number // 3, number - 1} - {number, -1}) if are_related else []
        install(site, f"p{number}", {f"p{number}/{MODULE}": numbered(seed, number, number)}, (f"p{i}" for i in earlier))
    return ["check", "env"]


@dimension("Healthy distributions that require each other", 100)
def healthy_distributions(count: int) -> list[str]:
    return distributions(renamable("int PyInit__c(void) { return 0; }"), count, are_related=True)


@dimension("Broken distributions that require each other", 50, "not-installed")
def related_distributions(count: int) -> list[str]:
    return distributions(lacking_one_library(), count, are_related=True)


@dimension("Distributions that each lack another library", 50, "not-installed")
def unrelated_distributions(count: int) -> list[str]:
    seed = renamable(CALLS + "int PyInit__c(void) { return 0; }", needs=[f"libdep{OTHER}x.so"])
    return distributions(seed, count, are_related=False)


@dimension("Broken modules of one distribution", 100, "not-installed")
def broken_modules(count: int) -> list[str]:
    seed = lacking_one_library()
    install(environment(), "big", {f"big/p{number}/{MODULE}": seed for number in range(count)})
    return ["check", "env"]


@dimension("Libraries that one Python file opens through ctypes", 100)
def opened_libraries(count: int) -> list[str]:
    package = environment() / "big"
    seed = library("int run(void) { return 0; }")
    names = [write(package / f"part{number}x.so", seed).name for number in range(count)]
    openers = (f"def open_{number}(): return ctypes.CDLL('{name}')\n" for number, name in enumerate(names))
    write(package / "__init__.py", "import ctypes\n" + "".join(openers))
    return ["check", "env"]


@dimension("Broken packages of a conda environment", 50, "not-installed")
def conda_packages(count: int) -> list[str]:
    seed = lacking_own_library()
    for number in range(count):
        path = write(f"env/lib/libpart{number}x.so", numbered(seed, number, number)).relative_to("env")
        record = {"name": f"p{number}", "version": "1", "build": "0", "depends": [], "files": [str(path)]}
        write(f"env/conda-meta/p{number}-1-0.json", json.dumps(record))
    return ["check", "env"]


def chained_objects(count: int) -> list[str]:
    """Each calls the one before it."""
    seed = compiled(f"int api_{OTHER}(void); int api_{OWN}(void) {{ return api_{OTHER}(); }}", "-c")
    return [str(write(f"o/{number}.o", numbered(seed, number, max(number - 1, 0)))) for number in range(count)]


def link(inputs: list[str]) -> list[str]:
    write("inputs", "\n".join(inputs))
    return ["link", "--", "gcc", "-shared", "@inputs", "-o", "libout.so"]


@dimension("Objects in a healthy link", 200)
def linked_objects(count: int) -> list[str]:
    return link(chained_objects(count))


@dimension("Objects left out of a link", 100, "never-defined")
def objects_left_out(count: int) -> list[str]:
    return link(chained_objects(2 * count)[1::2])


def archives(count: int) -> list[str]:
    for number, path in enumerate(chained_objects(count)):
        subprocess.run(["ar", "rcs", f"libpart{number}.a", path], check=True)
        Path(path).unlink()
    write("main.o", compiled(f"int api_{count - 1:06}(void); int use(void) {{ return api_{count - 1:06}(); }}", "-c"))
    return [f"libpart{number}.a" for number in range(count)]


@dimension("Archives of a link in the wrong order", 20, "link-order")
def archives_in_wrong_order(count: int) -> list[str]:
    return link(["main.o", *archives(count)])


@dimension("Libraries left off a link", 30, "underlinked")
def libraries_left_off(count: int) -> list[str]:
    copies(renamable(DEFINES), "libdep{}x.so", count)
    return link([str(write("main.o", compiled(caller(count), "-c")))])


@dimension("Objects of a link that use what nothing defines", 100, "unexplained")
def objects_with_undefined_symbols(count: int) -> list[str]:
    copies(compiled(CALLS, "-c"), "o/{}.o", count)
    return link(each("o/#.o", count).split())


@dimension("Objects of a link that define a symbol again", 100, "duplicate-symbol")
def duplicate_objects(count: int) -> list[str]:
    for folder in "one", "other":
        copies(compiled(DEFINES, "-c"), folder + "/{}.o", count)
    return link(each("one/#.o other/#.o", count).split())


@dimension("Missing libraries in a log", 200, "not-installed")
def logged_libraries(count: int) -> list[str]:
    line = "app#: error while loading shared libraries: libdep#x.so.1: cannot open shared object file: "
    return ["explain", str(write("log", each(line + "No such file or directory", count)))]


@dimension("Undefined references in a log", 100, "unexplained")
def logged_references(count: int) -> list[str]:
    return ["explain", str(write("log", each("main.c:(.text+0x#): undefined reference to `api_#'", count)))]
