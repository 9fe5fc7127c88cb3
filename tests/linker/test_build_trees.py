"""`ldwhy link -p BUILD` on trees that CMake and Meson really made."""

import pytest

SOURCES = {
    "topo.c": "void *udev_unref(void *); int topo(void) { return !udev_unref(0); }",
    "flow.c": "int topo(void); int flow(void) { return topo(); }",
    "plugin.c": "int host_api(void); int run(void) { return host_api(); }",
    "host.c": "double cbrt(double); int host_api(void) { return 1; } int main(int c) { return cbrt(c); }",
    "CMakeLists.txt": """
        cmake_minimum_required(VERSION 3.20)
        project(p C)
        set(CMAKE_POSITION_INDEPENDENT_CODE ON)
        add_library(topo STATIC topo.c)
        add_subdirectory(sub)
        add_executable(host host.c)
        set_target_properties(host PROPERTIES ENABLE_EXPORTS ON)
        target_link_libraries(host m)
        add_library(plugin MODULE plugin.c)
        add_executable(extra EXCLUDE_FROM_ALL host.c)""",
    "sub/CMakeLists.txt": """
        add_library(flow SHARED ../flow.c)
        set_target_properties(flow PROPERTIES VERSION 1.2 OUTPUT_NAME flowing)
        target_link_libraries(flow PRIVATE topo)""",
    "meson.build": """
        project('p', 'c', default_options: ['b_lundef=false'])
        shared_library('flow', 'flow.c', link_with: static_library('topo', 'topo.c'), version: '1.2.0')
        executable('host', 'host.c', export_dynamic: true, link_args: '-lm')
        shared_module('plugin', 'plugin.c')
        executable('extra', 'host.c', build_by_default: false)""",
}
BUILDS = {
    "make": "cmake -S 'sré c' -B 'bui ld' -DCMAKE_C_USE_RESPONSE_FILE_FOR_OBJECTS=1; make -C 'bui ld'",
    "ninja": "cmake -S 'sré c' -B 'bui ld' -G Ninja -DCMAKE_NINJA_FORCE_RESPONSE_FILE=1; ninja -C 'bui ld'",
    "meson": "LC_ALL=C.UTF-8 meson setup 'bui ld' 'sré c'; ninja -C 'bui ld'",
}


@pytest.mark.parametrize("system", BUILDS)
def test_only_the_underlinked_target_fails(shop, system):
    (shop.folder / "sré c/sub").mkdir(parents=True)
    for name, text in SOURCES.items():
        (shop.folder / "sré c" / name).write_text(text)
    shop.build(BUILDS[system])

    report = shop.report("link", "-p", "bui ld")
    assert report["problems"] == []
    assert sorted(target["verdict"] for target in report["targets"]) == ["fails", "loads", "loads"]
    assert any("not built yet: extra" in finding["message"] for finding in report["targets"][0]["findings"])

    [flow] = shop.report("link", "-p", "bui ld", "flow")["targets"]
    assert [finding["cause"] for finding in flow["findings"]] == ["underlinked"]
    folder = "bui ld/sub" if system == "make" else "bui ld"
    assert shop.execute("env", "-C", folder, *flow["corrected_command"], "-Wl,-z,defs").returncode == 0

    assert shop.ldwhy("link", "-p", "bui ld", "host").returncode == 0
    for name, words in [("extra", "build the inputs"), ("nothing", "not among the links")]:
        done = shop.ldwhy("link", "-p", "bui ld", name)
        assert (done.returncode, words in done.stderr) == (2, True)

    next(shop.folder.glob("bui ld/**/flow.c.o")).unlink()
    done = shop.ldwhy("link", "-p", "bui ld")
    assert (done.returncode, "build the inputs" in done.stderr) == (2, True)


def test_another_folder_is_refused(shop):
    done = shop.ldwhy("link", "-p", ".")
    assert (done.returncode, "not the top of a build tree" in done.stderr) == (2, True)
