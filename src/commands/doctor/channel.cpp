#include "commands/doctor/channel.hpp"

#include "support/format.hpp"
#include "support/text.hpp"

namespace ldwhy {
namespace {

constexpr std::string_view kPublicChannels =
    "conda-forge bioconda defaults pkgs/main pkgs/r pkgs/free anaconda pytorch pytorch-nightly pytorch-test "
    "pytorch3d nvidia rapidsai rapidsai-nightly intel dglteam pyg xformers huggingface numba pyviz plotly "
    "robostack robostack-staging";
constexpr std::string_view kPublicServers = "conda.anaconda.org repo.anaconda.com prefix.dev repo.prefix.dev";

}  // namespace

std::string describe_channel(std::string_view address) {
  const size_t scheme = address.find("://");
  std::string_view server;
  if (scheme != std::string_view::npos) {
    address.remove_prefix(scheme + 3);
    server = address.substr(0, address.find('/'));
    address.remove_prefix(server.size());
  }
  const bool is_public = scheme == std::string_view::npos
                             ? !address.starts_with('/')
                             : has(tokens(kPublicServers), server.substr(server.rfind('@') + 1));
  const std::string path = format("/{}/", address.substr(0, address.find('?')));
  for (const std::string_view name : tokens(kPublicChannels)) {
    if (contains(path, format("/{}/", name))) return format("{}{}", is_public ? "" : "a mirror of ", name);
  }
  return "another channel";
}

}  // namespace ldwhy
