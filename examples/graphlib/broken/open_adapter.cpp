// Part of the second fault. Bound lazily, an unfit adapter may load and then end the process at its first
// call. If it does not load, nobody is told why.
#include "../python/open_adapter.hpp"

#include <dlfcn.h>

OpenedAdapter open_adapter(const std::string& folder, const std::string& torch_version) {
  const std::string release = torch_version.substr(0, torch_version.find('+'));
  void* handle = dlopen((folder + "/libadapter_pytorch_" + release + ".so").c_str(), RTLD_LAZY);
  if (!handle) return {};
  return {reinterpret_cast<decltype(graphlib_allocate)*>(dlsym(handle, "graphlib_allocate")),
          reinterpret_cast<decltype(graphlib_release)*>(dlsym(handle, "graphlib_release")), ""};
}
