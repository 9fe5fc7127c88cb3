"""ldwhy_link_static, judged by what the linked file needs and by running it."""

import pytest

GENERATORS = ["Ninja", "Unix Makefiles"]
HWLOC = """#include <hwloc.h>
int main(void) { hwloc_topology_t t; return hwloc_topology_init(&t) || hwloc_topology_load(t); }"""
MAIN = """#include <outer.h>
#include <stdio.h>
int main(void) { printf("%d", outer()); }"""
PC = 'Name: x\nDescription: x\nVersion: 2.0\nCflags: -I"{prefix}/include" {cflags}\n'

# outer needs inner, which needs the system's zlib. Each also has a shared library that gives another answer.
PACKAGES = """
archive "$P/lib/libouter.a" 'int inner(void); int outer(void) { return inner() + 40; }'
archive "$P/lib/libinner.a" 'long compressBound(long); int inner(void) { return compressBound(0) ? 2 : 0; }'
so "$P/lib/libouter.so" 'int outer(void) { return -1; }'
so "$P/lib/libinner.so" 'int inner(void) { return -1; }'
write "$P/include/outer.h" 'int outer(void);'
"""


def pc(project, name, fields, prefix="p", cflags=""):
    folder = project.folder / prefix
    head = PC.format(prefix=folder, cflags=cflags)
    project.write(f"{prefix}/lib/pkgconfig/{name}.pc", head + fields.replace("-L", f'-L"{folder}/lib"') + "\n")


def packages(project, prefix="p"):
    project.shop.build(f"P='{prefix}'" + PACKAGES)
    pc(project, "outer", "Libs: -L -louter\nRequires.private: inner >= 1", prefix)
    pc(project, "inner", "Libs: -L -linner\nLibs.private: -lz -lm -pthread", prefix)
    project.write("main.c", MAIN)


@pytest.mark.parametrize("linker", ["bfd", "gold", "lld", "mold"])
def test_hwloc_is_embedded_with_its_need_of_udev(project, linker):
    project.write("main.c", HWLOC)
    project.make("add_executable(app main.c)\nldwhy_link_static(app hwloc)", f"-DCMAKE_C_FLAGS=-fuse-ld={linker}")
    project.run("build/app")
    assert project.needed("build/app") == ["libm.so.6", "libudev.so.1"]


@pytest.mark.parametrize("generator", GENERATORS)
def test_private_closure_in_a_folder_with_a_space_and_an_accent(project, generator):
    packages(project, "my préfix")
    lines = 'add_executable(app main.c)\nldwhy_link_static(app outer>=2 PREFIX "my préfix")'
    project.make(lines, generator=generator)
    assert project.run("build/app") == "42"
    assert project.needed("build/app") == ["libz.so.1"]
    assert "Linking" not in project.build()


def test_the_search_path_survives_a_run_of_cmake_without_it(project):
    packages(project)
    path = {"PKG_CONFIG_PATH": str(project.folder / "p/lib/pkgconfig")}
    project.make("add_executable(app main.c)\nldwhy_link_static(app outer)", env=path)
    project.shop.build("archive p/lib/libinner.a 'double cbrt(double), x = 27; int inner(void) { return cbrt(x); }'")
    pc(project, "inner", "Libs: -L -linner\nLibs.private: -lm")
    project.build()
    assert project.run("build/app") == "43"
    assert project.needed("build/app") == ["libm.so.6"]


def test_a_static_library_passes_the_closure_on(project):
    packages(project)
    project.write("middle.c", "#include <outer.h>\nint middle(void) { return outer(); }")
    project.write("top.c", "int middle(void); int top(void) { return middle(); }")
    lines = """add_library(middle STATIC middle.c)
        target_link_libraries(middle m)
        ldwhy_link_static(middle outer)
        add_library(top SHARED top.c)
        target_link_libraries(top PRIVATE middle -Wl,-z,defs)"""
    project.make(lines, f"-DCMAKE_PREFIX_PATH={project.folder}/p", "-DCMAKE_POSITION_INDEPENDENT_CODE=ON")
    assert project.needed("build/libtop.so") == ["libz.so.1"]


def test_cycles_among_packages_and_archives(project):
    packages(project)
    project.shop.build("""object back.o 'int back(void) { return 5; }'; ar rs p/lib/libouter.a back.o
        archive p/lib/libinner.a 'int back(void); int inner(void) { return back(); }'""")
    pc(project, "inner", "Libs: -L -Wl,--start-group -linner -Wl,--end-group\nRequires.private: outer")
    lines = "add_executable(app main.c)\nldwhy_link_static(app p/lib/pkgconfig/outer.pc)"
    project.make(lines, "-DCMAKE_C_FLAGS=-fuse-ld=gold")
    assert project.run("build/app") == "45"


def test_a_package_without_libraries_stands_for_its_requirements(project):
    packages(project)
    pc(project, "suite", "Requires: outer zlib")
    project.make("add_executable(app main.c)\nldwhy_link_static(app suite PREFIX p)")
    assert project.run("build/app") == "42"
    assert project.needed("build/app") == []


def test_a_private_dependency_without_an_archive_stays_shared(project):
    packages(project)
    (project.folder / "p/lib/libinner.a").unlink()
    project.make("add_executable(app main.c)\nldwhy_link_static(app outer PREFIX p)")
    assert project.run("build/app") == "39"
    assert project.needed("build/app") == ["libinner.so"]


def test_a_missing_archive_is_not_replaced_by_the_shared_library(project):
    packages(project)
    (project.folder / "p/lib/libouter.a").unlink()
    said = project.complaint(project.try_configure("add_executable(app main.c)\nldwhy_link_static(app outer PREFIX p)"))
    assert "outer has no archive to embed" in said and "p/lib/libouter.so" in said


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("app nonesuch", "nonesuch"),
        ("app hwloc>=99", "hwloc"),
        ("app hwloc PREFIX p", "hwloc was found only as"),
        ("app", "usage: ldwhy_link_static"),
        ("nothing hwloc", '"nothing" is not a target'),
    ],
)
def test_mistakes_stop_cmake(project, arguments, expected):
    project.write("main.c", HWLOC)
    done = project.try_configure(f"add_executable(app main.c)\nldwhy_link_static({arguments})")
    assert expected in project.complaint(done)


def external_project(project):
    """Called hwloc, like the system's package, which must not be taken for it."""
    project.write("dep/dep.c", "void* udev_new(void); int outer(void) { return udev_new() ? 42 : 0; }")
    project.write("dep/outer.h", "int outer(void);")
    project.write(
        "dep/hwloc.pc.in",
        PC.format(prefix="@CMAKE_INSTALL_PREFIX@", cflags="-DEXTRA=0")
        + 'Libs: -L"@CMAKE_INSTALL_PREFIX@/lib" -lhwloc\nLibs.private: -ludev\n',
    )
    project.write(
        "dep/CMakeLists.txt",
        """cmake_minimum_required(VERSION 3.21)
        project(dep C)
        add_library(hwloc STATIC dep.c)
        set_target_properties(hwloc PROPERTIES POSITION_INDEPENDENT_CODE ON)
        configure_file(hwloc.pc.in hwloc.pc @ONLY)
        install(TARGETS hwloc DESTINATION lib)
        install(FILES outer.h DESTINATION include)
        install(FILES ${PROJECT_BINARY_DIR}/hwloc.pc DESTINATION lib/pkgconfig)""",
    )
    project.write("flow.c", "#include <outer.h>\nint flow(void) { return outer() + EXTRA; }")
    project.write("main.c", '#include <stdio.h>\nint flow(void); int main(void) { printf("%d", flow()); }')
    return """include(ExternalProject)
        ExternalProject_Add(dep SOURCE_DIR ${CMAKE_SOURCE_DIR}/dep BUILD_ALWAYS ON
                            CMAKE_ARGS "-DCMAKE_INSTALL_PREFIX=${CMAKE_BINARY_DIR}/third party")
        add_library(flow SHARED flow.c)
        add_executable(app main.c)
        target_link_libraries(app flow)
        """


@pytest.mark.parametrize(
    ("generator", "call"),
    [
        ("Ninja", "ldwhy_link_static(flow hwloc BUILT_BY dep)"),
        ("Unix Makefiles", "ldwhy_link_static(flow hwloc)\nadd_dependencies(flow dep)"),
    ],
)
def test_an_archive_that_is_yet_to_be_built(project, generator, call):
    project.make(external_project(project) + call, generator=generator)
    assert project.run("build/app") == "42"
    assert project.needed("build/libflow.so") == ["libudev.so.1"]
    assert "Linking" not in project.build()

    project.write("dep/dep.c", "long compressBound(long); int outer(void) { return compressBound(0) ? 7 : 0; }")
    project.shop.build("sed -i 's/-ludev/-lz/; s/EXTRA=0/EXTRA=100/' dep/hwloc.pc.in")
    # An install skips a file whose time is within a second of the installed one's.
    project.shop.build("rm -r 'build/third party'")
    project.build()
    assert project.run("build/app") == "107"
    assert project.needed("build/libflow.so") == ["libz.so.1"]


CURL = "#include <curl/curl.h>\nint main(void) { CURL *c = curl_easy_init(); curl_easy_cleanup(c); return !c; }"
ARCHIVE = """#include <archive.h>
int main(void) { struct archive *a = archive_read_new(); archive_read_support_filter_all(a);
                 return archive_read_support_format_all(a); }"""


def test_debians_libcurl_and_libarchive(project):
    """Their .pc files list libraries whose development packages Debian does not install with them."""
    project.write("curl.c", CURL)
    project.write("archive.c", ARCHIVE)
    project.make(
        """add_executable(curl curl.c)
        ldwhy_link_static(curl libcurl)
        add_executable(archive archive.c)
        ldwhy_link_static(archive libarchive)"""
    )
    for name in ("curl", "archive"):
        project.run(f"build/{name}")
        assert not any(library.startswith(f"lib{name}.") for library in project.needed(f"build/{name}"))
        assert project.shop.ldwhy("flags", f"lib{name}").returncode == 0


def package_with_private_part(project, fields, definer):
    project.shop.build(f"archive p/lib/libtop.a 'int low(void); int top(void) {{ return low(); }}'; {definer}")
    head = f"Name: top\nDescription: x\nVersion: 1\nLibs: -L{project.folder}/p/lib -ltop"
    project.write("p/lib/pkgconfig/top.pc", f"{head}\n{fields}\n")
    project.write("core.c", "int top(void); int core(void) { return top(); }")
    return "add_library(core SHARED core.c)\nldwhy_link_static(core top PREFIX p)"


@pytest.mark.parametrize(
    ("fields", "file"),
    [("Libs.private: -lunused -llow", "liblow-2.5.so.0"), ("Requires.private: liblow >= 2, unused", "liblow.so.3")],
)
def test_a_private_dependency_needs_no_development_package(project, fields, file):
    definer = f"so p/lib/{file} 'int low(void) {{ return 1; }}'; so p/lib/liblow-extra.so.1 ''"
    project.make(package_with_private_part(project, fields, definer))
    assert project.needed("build/libcore.so") == [file]


def test_an_absent_dependency_that_is_used_stops_the_build(project):
    done = project.try_configure(package_with_private_part(project, "Libs.private: -llow", ""))
    assert "not installed: -llow" in " ".join(done.stderr.split())
    assert "-llow" in project.complaint(project.try_build())
    for field in ("Requires.private", "Requires"):
        done = project.try_configure(package_with_private_part(project, f"{field}: low", ""))
        assert " low" in project.complaint(done)
