#include "formats/pe/manifest.hpp"

namespace ldwhy {
namespace {

constexpr size_t kLongest = 1 << 20;
constexpr size_t kMostDependencies = 64;

std::string attribute(std::string_view tag, std::string_view name) {
  for (size_t equals = tag.find('='); equals != std::string_view::npos; equals = tag.find('=')) {
    const auto before = tokens(tag.substr(0, equals));
    tag = trim(tag.substr(equals + 1));
    const size_t end = tag.empty() ? std::string_view::npos : tag.find(tag[0], 1);
    if (end == std::string_view::npos) break;
    if (!before.empty() && before.back() == name) return std::string(tag.substr(1, end - 1));
    tag.remove_prefix(end + 1);
  }
  return "";
}

// Without its namespace.
std::string_view element_of(std::string_view tag) {
  const std::string_view name = tag.substr(0, tag.find_first_of(" \t\r\n/"));
  return name.substr(name.find(':') + 1);
}

}  // namespace

Manifest parse_manifest(std::string_view bytes) {
  // Of UTF-16, this leaves the ASCII in which assemblies are named.
  std::string text(bytes.substr(0, kLongest));
  std::erase(text, '\0');
  Manifest manifest;
  bool is_optional = false;
  bool is_in_dependency = false;
  for (size_t start = text.find('<'), end = 0; start != std::string::npos; start = text.find('<', end)) {
    end = text.find(text.compare(start, 4, "<!--") == 0 ? "-->" : ">", start);
    if (end == std::string::npos) break;
    const std::string_view tag = std::string_view(text).substr(start + 1, end - start - 1);
    const std::string_view element = element_of(tag);
    if (element == "file") manifest.files.push_back(attribute(tag, "name"));
    if (element == "dependency") is_optional = attribute(tag, "optional") == "yes";
    if (element == "assemblyIdentity" && is_in_dependency && !is_optional &&
        manifest.dependencies.size() < kMostDependencies)
      manifest.dependencies.push_back({attribute(tag, "name"), attribute(tag, "publicKeyToken")});
    if (!tag.starts_with('!')) is_in_dependency = element == "dependentAssembly";
  }
  return manifest;
}

}  // namespace ldwhy
