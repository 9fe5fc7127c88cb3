#include "knowledge/plugin_releases.hpp"

#include "knowledge/embedded.hpp"
#include "support/text.hpp"

EMBED_DATA(plugin_releases, "plugin_releases.txt")

namespace ldwhy {
namespace {

// The row's last field, which is empty where the plugin has no release for that one of its host.
std::optional<std::string_view> recorded_release(std::string_view plugin, std::string_view host,
                                                 std::string_view host_release) {
  for (const std::string_view row : tokens(plugin_releases(), "\n")) {
    if (!row.starts_with(plugin)) continue;
    const std::vector<std::string_view> fields = tokens(row);
    if (fields.size() >= 3 && fields[0] == plugin && fields[1] == host && fields[2] == host_release)
      return fields.size() > 3 ? fields[3] : std::string_view();
  }
  return std::nullopt;
}

}  // namespace

std::string_view plugin_release_for(std::string_view plugin, std::string_view host,
                                    std::string_view host_release) {
  return recorded_release(plugin, host, host_release).value_or("");
}

bool is_tabulated_plugin(std::string_view plugin) {
  return contains(plugin_releases(), '\n' + std::string(plugin) + ' ');
}

bool knows_plugin_releases(std::string_view plugin, std::string_view host, std::string_view host_release) {
  return recorded_release(plugin, host, host_release).has_value();
}

}  // namespace ldwhy
