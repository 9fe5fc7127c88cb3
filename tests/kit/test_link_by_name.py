"""ldwhy_link_by_name, judged by the dynamic section of the installed file and by the real loader."""

import shutil
import sys

import pytest

# Like PyTorch: an umbrella that defines nothing, over a part that is used, its base, and one flavour's extra.
HOST = """
so "$H/libbase.so.1" 'int base(void) { return 2; }'
so "$H/libcore.so" 'int base(void); int core(void) { return 20 * base(); }' "$H/libbase.so.1" "$(runpath "$HERE")"
so "$H/libgpu-$FLAVOUR.so" "$EMPTY"
so "$H/libhost.so" "$EMPTY" "$H/libcore.so" "$H/libgpu-$FLAVOUR.so" "$(runpath "$HERE")"
"""
PLUGIN = "int core(void), base(void); int plugin(void) { return core() + base(); }"
EXACT = ["libbase.so.1", "libcore.so"]


def host(project, folder="host/lib", flavour="a"):
    project.shop.build(f"H='{folder}' FLAVOUR={flavour}" + HOST)
    project.write("plugin.c", PLUGIN)


def plugin(libraries, before=""):
    return f"""{before}
        add_library(plugin MODULE plugin.c)
        ldwhy_link_by_name(plugin {libraries})
        install(TARGETS plugin DESTINATION .)"""


def call(project, *libraries):
    script = "import ctypes, sys; print([ctypes.CDLL(path) for path in sys.argv[1:]][-1].plugin())"
    return int(project.run(sys.executable, "-c", script, *libraries))


def assert_exact(project, expected=EXACT):
    project.install()
    assert project.needed("installed/libplugin.so") == expected
    assert str(project.folder).encode() not in (project.folder / "installed/libplugin.so").read_bytes()


@pytest.mark.parametrize("linker", ["bfd", "gold", "lld", "mold"])
def test_one_build_serves_two_flavours_of_an_umbrella(project, linker):
    host(project)
    host(project, "other", "b")
    flags = f"-DCMAKE_MODULE_LINKER_FLAGS=-fuse-ld={linker} -Wl,--no-as-needed"
    project.make(plugin("host/lib/libhost.so"), flags, "-DCMAKE_INSTALL_RPATH_USE_LINK_PATH=ON")
    assert call(project, "build/libplugin.so") == 42
    assert "Linking" not in project.build()
    assert_exact(project)
    project.shop.build("rm -r host")
    assert call(project, "other/libhost.so", "installed/libplugin.so") == 42


@pytest.mark.parametrize("name", ["host", "-lhost", "libhost.so", "optimized host debug nonesuch"])
def test_names(project, name):
    host(project, "my hôst/lib")
    project.make(plugin(name), f"-DCMAKE_PREFIX_PATH={project.folder}/my hôst", generator="Unix Makefiles")
    assert call(project, "build/libplugin.so") == 42
    assert_exact(project)


def test_imported_targets_in_the_style_of_pytorch(project):
    host(project)
    project.write("host/include/host.h", "#if FROM_CORE\nint core(void), base(void);\n#endif")
    project.write("plugin.c", "#include <host.h>\nint plugin(void) { return core() + base(); }")
    targets = """set(lib ${CMAKE_SOURCE_DIR}/host/lib)
        add_library(Host::core SHARED IMPORTED)
        set_target_properties(Host::core PROPERTIES IMPORTED_LOCATION ${lib}/libcore.so
          INTERFACE_INCLUDE_DIRECTORIES ${lib}/../include INTERFACE_COMPILE_DEFINITIONS FROM_CORE
          INTERFACE_LINK_OPTIONS LINKER:-rpath,${lib})
        add_library(gpu SHARED IMPORTED)
        set_target_properties(gpu PROPERTIES IMPORTED_LOCATION ${lib}/libgpu-a.so)
        add_library(gpu_library INTERFACE IMPORTED)
        set_property(TARGET gpu_library PROPERTY INTERFACE_LINK_LIBRARIES
          "-Wl,--no-as-needed,\\"$<TARGET_FILE:gpu>\\" -Wl,--as-needed" "-Wl,-rpath -Wl,${lib}" -Wl,-rpath,${lib}
          "$<TARGET_PROPERTY:gpu,INTERFACE_LINK_LIBRARIES>" "$<LINK_ONLY:m>" "$<$<PLATFORM_ID:Windows>:ws2_32>")
        add_library(host SHARED IMPORTED)
        set_target_properties(host PROPERTIES IMPORTED_LOCATION ${lib}/libhost.so
          INTERFACE_LINK_LIBRARIES "gpu_library;Host::core")"""
    project.make(
        plugin("$<$<PLATFORM_ID:Linux>:host>", targets), "-DCMAKE_C_FLAGS=-Werror=implicit-function-declaration"
    )
    assert call(project, "build/libplugin.so") == 42
    assert_exact(project)


@pytest.mark.parametrize("generator", ["Ninja Multi-Config", "Unix Makefiles"])
def test_targets_of_the_project_defined_after_the_call(project, generator):
    project.write("main.c", "int core(void); int main(void) { return core() != 40; }")
    project.write("core/core.c", "int core(void) { return 40; }")
    project.write(
        "core/CMakeLists.txt", "add_library(core SHARED core.c)\nset_property(TARGET core PROPERTY SOVERSION 3)"
    )
    project.write("empty.c", "int unrelated;")
    lines = """add_executable(app main.c)
        set_property(TARGET app PROPERTY RUNTIME_OUTPUT_DIRECTORY $<1:bin>)
        ldwhy_link_by_name(app demo::umbrella)
        add_subdirectory(core)
        add_library(umbrella SHARED empty.c)
        add_library(demo::umbrella ALIAS umbrella)
        target_link_libraries(umbrella PRIVATE -Wl,--no-as-needed core)"""
    project.configure(lines, generator=generator)
    project.build("--target", "app")
    project.run("build/bin/app")
    assert project.needed("build/bin/app") == ["libcore.so.3"]


@pytest.mark.parametrize("linker", ["bfd", "gold", "lld", "mold"])
def test_a_library_without_a_soname_leaves_no_path(project, linker):
    project.shop.build("""shared lib/libbase.so 'int base(void) { return 2; }'
        shared lib/libcore.so 'int core(void) { return 40; }' "$PWD/lib/libbase.so" """)
    project.write("plugin.c", PLUGIN)
    project.make(plugin("lib/libcore.so"), f"-DCMAKE_C_FLAGS=-fuse-ld={linker}")
    assert_exact(project, ["libbase.so", "libcore.so"])


@pytest.mark.parametrize("generator", ["Ninja", "Unix Makefiles"])
@pytest.mark.parametrize("language", ["C", "Fortran"])
def test_a_library_that_only_the_host_uses_is_left_out(project, generator, language):
    """As in conda, where libblas.so.3 is a symlink to OpenBLAS, with its soname, or to MKL."""
    if language == "Fortran" and not shutil.which("gfortran"):
        pytest.skip("gfortran is not installed")
    project.shop.build("""mkdir 'the lib'; cd 'the lib'
        so libblas.so.3 'int gemm(void) { return 40; }'
        so libcore.so 'int gemm(void); int core(void) { return gemm(); }' libblas.so.3 "$(runpath "$HERE")"
        so libopenblas.so.0 'int gemm(void) { return 40; }'; ln -sf libopenblas.so.0 libblas.so.3
        so libbase.so.1 'int base(void) { return 2; }'""")
    project.write("plugin.c", PLUGIN)
    lines = plugin('"the lib/libcore.so"') + '\nldwhy_link_by_name(plugin "the lib/libbase.so.1")'
    lines += f"\nenable_language({language})\nset_property(TARGET plugin PROPERTY LINKER_LANGUAGE {language})"
    project.make(lines, generator=generator)
    assert call(project, "build/libplugin.so") == 42
    assert_exact(project)


@pytest.mark.parametrize("linker", ["bfd", "lld"])
def test_a_part_that_only_repeats_other_libraries_symbols_is_left_out(project, linker):
    host(project)
    project.shop.build("so host/lib/libgpu-a.so 'int inflate(void) { return 0; } int getpid(void) { return 0; }'")
    project.shop.build("""cd host/lib
        so libcore.so 'int inflate(void), x; int core(void) { return x ? inflate() : 40; }' -lz libbase.so.1""")
    project.write("plugin.c", PLUGIN + "int getpid(void); int other(void) { return getpid(); }")
    project.make(plugin("host/lib/libhost.so"), f"-DCMAKE_C_FLAGS=-fuse-ld={linker}")
    assert_exact(project)


def test_what_an_indirect_archive_uses_counts(project):
    host(project)
    project.write("deep.c", PLUGIN.replace("plugin", "deep"))
    project.write("near.c", "int deep(void); int near(void) { return deep(); }")
    project.write("plugin.c", "int near(void); int plugin(void) { return near(); }")
    archives = """set(CMAKE_POSITION_INDEPENDENT_CODE ON)
        add_library(deep STATIC deep.c)
        add_library(near STATIC near.c)
        target_link_libraries(near PRIVATE deep)"""
    project.make(plugin("host/lib/libhost.so", archives) + "\ntarget_link_libraries(plugin near)")
    assert_exact(project)


@pytest.mark.parametrize("linked", ["registrar", "middle"])
def test_a_library_that_is_linked_in_the_ordinary_way_keeps_its_constructors(project, linked):
    host(project)
    project.write("registrar.c", 'int puts(const char*); __attribute__((constructor)) void add(void) { puts("in"); }')
    project.write("empty.c", "int unrelated;")
    project.write("main.c", "int core(void); int main(void) { return core() != 40; }")
    lines = f"""add_library(registrar SHARED registrar.c)
        add_library(middle STATIC empty.c)
        target_link_libraries(middle PRIVATE registrar)
        add_executable(app main.c)
        target_link_libraries(app {linked})
        ldwhy_link_by_name(app host/lib/libhost.so)"""
    project.make(lines, "-DCMAKE_EXE_LINKER_FLAGS=-Wl,--no-as-needed")
    assert project.run("build/app") == "in\n"
    assert project.needed("build/app") == ["libcore.so", "libregistrar.so"]


def test_a_program_keeps_what_it_cannot_start_without(project):
    project.shop.build("""so lib/libdata.so 'int data = 3;'; so lib/libb.so "$B"; so lib/liba.so "$A"
        so lib/liball.so "$EMPTY" lib/lib{data,a,b}.so""")
    project.write("main.c", "extern int data; int a(void); int main(void) { return a() + data != 4; }")
    project.write("data.c", "extern int data; int main(void) { return data != 3; }")
    lines = "add_executable({0} {0}.c)\nldwhy_link_by_name({0} lib/liball.so)\n"
    project.make(lines.format("main") + lines.format("data"))
    project.run("build/main")
    project.run("build/data")
    assert project.needed("build/main") == ["liba.so", "libb.so", "libdata.so"]
    assert project.needed("build/data") == ["libdata.so"]


def test_an_umbrella_that_is_a_linker_script(project):
    host(project)
    project.write(
        "host/lib/liball.so", "/* All of it. */\r\nOUTPUT_FORMAT(elf64-x86-64)\r\nGROUP ( -lhost AS_NEEDED(libm.so.6) )"
    )
    project.make(plugin("host/lib/liball.so"))
    assert_exact(project)


def test_parts_in_other_folders_that_need_each_other(project):
    project.shop.build("""so far/libbase.so.1 "$EMPTY"
        so near/libcore.so 'int core(void) { return 40; }' far/libbase.so.1 "$(rpath '${ORIGIN}/../far')"
        so far/libbase.so.1 'int base(void) { return 2; }' near/libcore.so
        mkdir links; ln -s ../near/libcore.so links/""")
    project.write("plugin.c", PLUGIN)
    project.make(plugin("links/libcore.so"))
    assert call(project, "build/libplugin.so") == 42
    assert_exact(project)


def test_a_library_that_another_step_has_yet_to_make(project):
    host(project, "stock")
    step = "add_custom_target(fetch ${CMAKE_COMMAND} -E copy_directory ${CMAKE_SOURCE_DIR}/stock fetched)"
    project.make(plugin("${CMAKE_BINARY_DIR}/fetched/libhost.so", step) + "\nadd_dependencies(plugin fetch)")
    assert call(project, "build/libplugin.so") == 42
    assert_exact(project)


def test_libraries_of_the_system(project):
    project.write(
        "plugin.c", "double cbrt(double); void* udev_new(void); double x; int f() { return udev_new() && cbrt(x); }"
    )
    project.make(plugin("hwloc z"))
    assert_exact(project, ["libm.so.6", "libudev.so.1"])


def test_a_soname_that_is_a_path_is_refused(project):
    project.shop.build("""shared lib/libcore.so "$B" -Wl,-soname,/build/libcore.so""")
    project.write("plugin.c", PLUGIN)
    said = project.complaint(project.try_configure(plugin("lib/libcore.so")))
    assert "is a path" in said and "/build/libcore.so" in said


def test_a_library_that_is_nowhere_stops_the_build(project):
    project.write("plugin.c", PLUGIN)
    project.configure(plugin("nonesuch"))
    assert "-lnonesuch was not found" in project.complaint(project.try_build())
