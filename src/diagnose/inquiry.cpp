#include "diagnose/inquiry.hpp"

namespace ldwhy {

Owner Inquiry::owner(const std::string& path) const {
  return files.exists(path) ? inventory.owners.of(path, depth == Depth::Full) : std::nullopt;
}

File Inquiry::shown(const std::string& path) const { return path.empty() ? path : files.shown(path); }

File Inquiry::describe(const std::string& path) const { return {shown(path).path, owner(path)}; }

std::string Inquiry::quoted(const std::string& path) const {
  const std::string text = files.shown(path);
  return shell_quoted(text.starts_with('-') ? "./" + text : text);
}

}  // namespace ldwhy
