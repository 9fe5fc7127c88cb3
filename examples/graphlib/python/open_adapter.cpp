#include "open_adapter.hpp"

#include <ldwhy/plugin.hpp>

OpenedAdapter open_adapter(const std::string& folder, const std::string& torch_version) {
  const auto adapter = ldwhy::plugin::open(folder, "libadapter_pytorch_", torch_version,
                                           {"graphlib_allocate", "graphlib_release"});
  return {adapter.entry<decltype(graphlib_allocate)>("graphlib_allocate"),
          adapter.entry<decltype(graphlib_release)>("graphlib_release"), adapter.message()};
}
