"""ldwhy_check, and the two ways of getting the kit."""

import os
import sys
from pathlib import Path

import pytest

LDWHY = Path(os.environ.get("LDWHY", Path(__file__).parents[2] / "build/ldwhy")).resolve()
PROGRAM = f"-DLDWHY_EXECUTABLE={LDWHY}"
UDEV = "void* udev_new(void); void* plugin(void) { return udev_new(); }"


@pytest.mark.parametrize("generator", ["Ninja", "Unix Makefiles"])
def test_a_finding_fails_every_build_until_it_is_cured(project, generator):
    project.write("plugin.c", UDEV)
    lines = "add_library(plugin MODULE plugin.c)\nldwhy_check(plugin)\n"
    project.configure(lines, PROGRAM, generator=generator)
    for options in [("--target", "plugin"), ()]:
        said = project.complaint(project.try_build(*options))
        assert "underlinked" in said and "udev_new" in said
    project.make(lines + "target_link_libraries(plugin udev)", generator=generator)


@pytest.mark.parametrize("generator", ["Ninja", "Unix Makefiles"])
def test_a_host_that_is_built_after_its_plugin(project, generator):
    project.write("plugin.c", "int service(void); int plugin(void) { return service(); }")
    project.write("host.c", "int service(void) { return 1; } int main(void) { return 0; }")
    lines = """add_library(plugin MODULE plugin.c)
        ldwhy_check(plugin HOST host)
        add_executable(host host.c)
        add_dependencies(host plugin)
        """
    project.make(lines + "set_property(TARGET host PROPERTY ENABLE_EXPORTS ON)", PROGRAM, generator=generator)
    assert "Checking" not in project.build()
    project.configure(lines, generator=generator)
    assert "service" in project.complaint(project.try_build())


def test_a_target_of_another_folder_with_options(project):
    project.write("sub/plugin.c", "int plugin;")
    project.write("sub/CMakeLists.txt", "add_library(plugin MODULE plugin.c)")
    lines = "add_subdirectory(sub)\ntarget_link_libraries(plugin -Wl,--no-as-needed z)\n"
    project.make(lines + "ldwhy_check(plugin HOST sh)", PROGRAM)
    project.configure(lines + "ldwhy_check(plugin HOST sh OPTIONS --audit --fail-on warning)")
    assert "overlinked" in project.complaint(project.try_build())


def test_a_python_that_is_a_shim(project):
    project.shop.build(f"""write shims/python3 '#!/bin/sh\nexec {sys.executable} "$@"'; chmod +x shims/python3""")
    project.write("plugin.c", "void Py_Initialize(void); void plugin(void) { Py_Initialize(); }")
    project.configure("add_library(plugin MODULE plugin.c)\nldwhy_check(plugin HOST shims/python3)", PROGRAM)
    assert f"--host {sys.executable}" in project.build("--verbose")


def test_the_build_trees_run_path_does_not_cover_for_an_install(project):
    project.shop.build(
        """so gpu/lib/libcore.so "$B"; so gpu/lib/libcuda_part.so "$EMPTY"; so cpu/lib/libcore.so "$B" """
    )
    project.write("own.c", "int own(void) { return 0; }")
    project.write("plugin.c", "int b(void), own(void); int plugin(void) { return b() + own(); }")
    lines = """add_library(own SHARED own.c)
        add_library(plugin MODULE plugin.c)
        set(host ${CMAKE_SOURCE_DIR}/gpu/lib/libcore.so ${CMAKE_SOURCE_DIR}/gpu/lib/libcuda_part.so)
        ldwhy_check(plugin AGAINST gpu cpu)
        """
    project.configure(lines + "target_link_libraries(plugin -Wl,--no-as-needed own ${host})", PROGRAM)
    assert "libplugin.so loads no libcuda_part.so" in project.complaint(project.try_build())
    project.make(lines + "ldwhy_link_by_name(plugin own ${host})")


def test_a_copy_of_the_kit_asks_for_the_program_only_to_check(project, kit_folder):
    project.run("cp", "-r", kit_folder, "vendored")
    project.write("plugin.c", UDEV)
    lines = "add_library(plugin MODULE plugin.c)\nldwhy_link_by_name(plugin udev)\n"
    hidden = "-DLDWHY_EXECUTABLE="
    project.make(lines, hidden, kit="add_subdirectory(vendored)")
    project.install()
    assert not (project.folder / "installed").exists()
    done = project.try_configure(lines + "ldwhy_check(plugin)", kit="add_subdirectory(vendored)")
    assert "the ldwhy program was not found" in project.complaint(done)


def test_the_installed_package_after_it_is_moved(project):
    project.run("cmake", "--install", LDWHY.parent, "--component", "kit", "--prefix", "first")
    project.shop.build(f"mv first 'the kit'; mkdir 'the kit/bin'; cp '{LDWHY}' 'the kit/bin'")
    project.write(
        "main.cc",
        "#include <ldwhy/plugin.hpp>\n#include <ldwhy/wire.hpp>\n#include <hwloc.h>\n"
        "int main() { return hwloc_get_api_version() == 0; }",
    )
    project.write("sub/CMakeLists.txt", "find_package(ldwhy REQUIRED)")
    lines = """enable_language(CXX)
        add_executable(app main.cc)
        target_link_libraries(app ldwhy::plugin ldwhy::wire)
        ldwhy_link_static(app hwloc)
        ldwhy_check(app)"""
    prefix = f"-DCMAKE_PREFIX_PATH={project.folder}/the kit"
    project.configure(lines, prefix, kit="add_subdirectory(sub)\nfind_package(ldwhy 0.1 REQUIRED)")
    assert "the kit/bin/ldwhy" in project.build("--verbose")
    project.run("build/app")
