// The __init__.py of a package, as it is read for Linux and as it is followed for Windows.
#include "machine.hpp"
#include "python/imports.hpp"
#include "python/usage.hpp"
#include "python/windows/layout.hpp"

using namespace ldwhy;
using namespace ldwhy::fuzz;

namespace {

constexpr const char* kSite = "/py/Lib/site-packages";
constexpr const char* kSource = "/py/Lib/site-packages/flow/__init__.py";
constexpr const char* kLibrary = "/py/Lib/site-packages/flow/libs/libdep.so";
constexpr const char* kModule = "/py/Lib/site-packages/flow/_m.abi3.so";

struct Installation : MemoryTree {
  Installation() {
    for (const char* name : {"python.exe", "python311.dll", "Lib/os.py"})
      add_file(std::string("/py/") + name, "");
    for (const char* name : {"_m.cp311-win_amd64.pyd", "libs/dep.dll", "libs/deeper.dll"})
      add_file(std::string(kSite) + "/flow/" + name, "");
    add_file(std::string(kSite) + "/flow/libs/.load-order", "deeper.dll\r\ndep.dll\r\n");
    add_file(std::string(kSite) + "/flow/_paths.py",
             "import os\nclass Paths:\n def __init__(self, name): self.folder = __file__ + '/../' + name\n"
             " def add(self): os.add_dll_directory(self.folder)\n");
    add_file(kLibrary, library({.soname = "libdep.so"}));
    add_file(kModule, library({.soname = "", .exports = {{"PyInit__m"}}}));
  }
};

const FileTree& installation() {
  static const Installation files;
  return files;
}

void read_for_linux(std::string_view text) {
  const Machine machine(installation(), text, {kSource});
  const PythonEnvironment python{.version = "3.11", .site_folders = {kSite}};
  const PythonImports imports(machine.inventory);
  const PackageSource source(machine.system.files, {kSource}, {kSite});
  if (const auto& steps = imports.steps_around(python, kModule); !steps.empty())
    imports.is_certain(steps[0], python, kModule);
  for (const char* path : {kModule, kLibrary}) {
    for (const ImportRoute& route : imports.routes_to(python, path))
      imports.steps_around(python, path, route);
    source.usage_of(path);
  }
  source.usage_of_prefix("libdep");
  source.opens_by_name("libdep.so");
}

void follow_for_windows(std::string_view text) {
  const Machine machine(installation(), text, {kSource});
  const TargetSystem& system = machine.system;
  const ImportTracer tracer(system);
  const ImportTrace& trace =
      tracer.trace(windows_python_at(system, "/py/python.exe"), {{.path = kSource, .calls_functions = true}});
  for (const ImportEvent& event : trace.events) require(trace.encloses(0, event.branch));
  for (const ImportTrace::Handler& handler : trace.handlers) require(handler.end <= trace.events.size());
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static const Readers readers{{"linux", read_for_linux}, {"windows", follow_for_windows}};
  return dispatch(text_of(data, size), readers);
}
