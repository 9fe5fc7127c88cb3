#include "os/native_paths.hpp"

#include "os/windows/plumbing.hpp"
#include "support/memo.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace ldwhy {
namespace {

// A share is one name, as a drive is, so that no walk upwards asks the network about other servers or shares.
constexpr std::string_view kShares = "/UNC:";

bool starts_with_drive(std::string_view path) {
  return path.size() > 1 && (is_upper(path[0]) || is_lower(path[0])) && path[1] == ':';
}

bool is_on_drive(std::string_view inner) { return is_absolute(inner) && starts_with_drive(inner.substr(1)); }

// What a package is unpacked into, and a path of Linux, lie on no drive.
bool starts_on_current_drive(std::string_view path) {
  const std::string top(path.substr(0, path.find('/', 1)));
  return top.size() > 1 && GetFileAttributesW(widened(top).c_str()) != INVALID_FILE_ATTRIBUTES;
}

// Nothing if there is no such entry.
const std::string& stored_name(const std::string& path) {
  static const auto* const names = new Memo<std::string>;
  return names->get(path, [&]() -> std::string {
    if (path.find_first_of("*?<>\"") != std::string::npos) return "";
    WIN32_FIND_DATAW entry{};
    HANDLE search = FindFirstFileExW(system_path(path).c_str(), FindExInfoBasic, &entry,
                                     FindExSearchNameMatch, nullptr, 0);
    if (search == INVALID_HANDLE_VALUE) return "";
    FindClose(search);
    return narrowed(entry.cFileName);
  });
}

}  // namespace

std::string from_native_path(std::string_view path) {
  std::string text = replace_all(path, "\\", "/");
  if (is_on_drive(text) || text.starts_with(kShares)) return text;
  if (text.starts_with("//?/UNC/")) text.erase(2, 6);
  if (starts_with_any(text, {"//?/", "//./"}) && starts_with_drive(text.substr(4))) text.erase(0, 4);
  const bool is_on_share = text.starts_with("//");
  const bool leans_on_current =
      starts_with_drive(text)
          ? !is_absolute(text.substr(2))
          : !is_on_share && is_absolute(text) && (path[0] == '\\' || starts_on_current_drive(text));
  if (leans_on_current) text = replace_all(narrowed(full_native_path(text)), "\\", "/");
  if (text.starts_with("//")) {
    if (const size_t slash = text.find('/', 2); slash != std::string::npos) text[slash] = ':';
    return std::string(kShares) + text.substr(2);
  }
  if (!starts_with_drive(text)) return text;
  if (is_lower(text[0])) text[0] = static_cast<char>(text[0] - 'a' + 'A');
  return '/' + (text.size() == 3 ? text.substr(0, 2) : text);
}

std::string to_native_path(std::string_view path) {
  if (is_on_drive(path)) return replace_all(path.substr(1), "/", "\\") + (path.size() == 3 ? "\\" : "");
  if (path.starts_with(kShares)) {
    std::string native = R"(\\)" + replace_all(path.substr(kShares.size()), "/", "\\");
    if (const size_t colon = native.find(':'); colon != std::string::npos) native[colon] = '\\';
    return native;
  }
  return is_absolute(path) ? std::string(path) : replace_all(path, "/", "\\");
}

std::string as_spelled_on_disk(const std::string& path) {
  // A drive or a share is in no folder.
  size_t unlisted = is_on_drive(path) || path.starts_with(kShares) ? 2 : 0;
  if (is_absolute(path) && unlisted == 0) return path;
  std::string spelled;
  bool is_there = true;
  for (const std::string_view part : split(path, "/")) {
    const bool is_asked = is_there && unlisted == 0 && !part.empty() && part != "." && part != "..";
    const std::string name = is_asked ? stored_name(spelled + std::string(part)) : "";
    if (is_asked) is_there = !name.empty();
    if (unlisted > 0) --unlisted;
    spelled.append(name.empty() ? part : name).append("/");
  }
  spelled.pop_back();
  return spelled;
}

std::vector<std::string> folders_of_path(std::string_view list) {
  Strings folders(1);
  bool is_quoted = false;
  for (const char c : list) {
    if (c == '"') {
      is_quoted = !is_quoted;
    } else if (c == ';' && !is_quoted) {
      folders.emplace_back();
    } else {
      folders.back() += c;
    }
  }
  std::erase(folders, "");
  for (std::string& folder : folders)
    folder = std::string(without_trailing_slashes(from_native_path(folder)));
  return folders;
}

std::string program_file_name(std::string_view command) {
  return std::string(command) + (lowercase(command).ends_with(".exe") ? "" : ".exe");
}

}  // namespace ldwhy
