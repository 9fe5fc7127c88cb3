#include "commands/doctor/redactor.hpp"

#include <array>

#include "files/disk_tree.hpp"
#include "knowledge/library_names.hpp"
#include "os/native_paths.hpp"
#include "os/own_windows.hpp"
#include "os/this_process.hpp"
#include "report/printable.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace ldwhy {
namespace {

constexpr size_t kNowhere = std::string_view::npos;

// These identify nobody, and hiding them would garble ordinary paths.
constexpr std::string_view kCommonNames =
    "root user home localhost localdomain local linux gnu ubuntu debian fedora alpine python conda cuda gcc "
    "usr lib bin opt tmp var app";

// A home folder holds these, and no account is called so.
constexpr std::string_view kFoldersOfAHome =
    "bin lib lib32 lib64 include share opt usr src build venv env envs miniconda3 anaconda3 miniforge3";

constexpr std::string_view kPublicChannels =
    "conda-forge bioconda defaults pkgs/main pkgs/r pkgs/free anaconda pytorch pytorch-nightly pytorch-test "
    "pytorch3d nvidia rapidsai rapidsai-nightly intel dglteam pyg xformers huggingface numba pyviz plotly "
    "robostack robostack-staging";
constexpr std::string_view kPublicServers = "conda.anaconda.org repo.anaconda.com prefix.dev repo.prefix.dev";

// The advice of ldwhy itself holds it.
constexpr std::string_view kAddressOfRedistributable = "https://aka.ms/vs/17/release/vc_redist.";

// What follows each of these in a path names a person or a machine.
struct NamingFolder {
  std::string_view path;
  std::string_view stand_in;
  bool is_only_at_root = false;
  bool may_hold_groups = false;
};
constexpr auto kNamingFolders = std::to_array<NamingFolder>({
    {"/home", "USER", false, true},
    {"/users/", "USER", false, true},
    {"/Users/", "USER"},
    {"/media/", "USER", true},
    {"/run/media/", "USER"},
    {"/per-user/", "USER"},   // Nix.
    {"/net/", "HOST", true},  // The automounter.
    {"/afs/", "HOST", true},
    {"/afs/HOST/user/", "USER", false, true},
    {"/gvfs/", "HOST"},
    {"/pkgs/https/", "HOST"},  // mamba's package cache.
    {"/pkgs/http/", "HOST"},
});

bool is_letter_or_digit(char c) { return is_identifier_char(c) && c != '_'; }
bool is_name_char(char c) {
  return is_identifier_char(c) || c == '-' || c == '.' || static_cast<unsigned char>(c) > 127;
}

// Replaces `part` wherever `fits(before, after)` holds of the rest of its word, on each side.
template <class Fits>
void replace_where(std::string& text, std::string_view part, std::string_view with, const Fits& fits) {
  for (size_t at = text.find(part); at != kNowhere; at = text.find(part, at + 1)) {
    std::string_view before = std::string_view(text).substr(0, at);
    before.remove_prefix(before.find_last_of(kWhitespace) + 1);
    const std::string_view after = std::string_view(text).substr(at + part.size());
    if (!fits(before, after.substr(0, after.find_first_of(kWhitespace)))) continue;
    text.replace(at, part.size(), with);
    at += with.size() - 1;
  }
}

bool is_cut_off(std::string_view before, std::string_view after, bool (*goes_on)(char)) {
  return (before.empty() || !goes_on(before.back())) && (after.empty() || !goes_on(after.front()));
}

// Any part of one can be private: the password, the host, a token in its path or its query.
void hide_addresses(std::string& text) {
  for (size_t at = text.find("://"); at != kNowhere; at = text.find("://", at + 1)) {
    // In a search path, `/a://b` is two folders.
    size_t start = at;
    while (start > 0 && (is_letter_or_digit(text[start - 1]) || text[start - 1] == '+')) --start;
    const std::string_view scheme = std::string_view(text).substr(start, at - start);
    const bool is_folder =
        start > 0 && has(std::string_view("/._-"), text[start - 1]) && !contains(scheme, "http");
    if (scheme.empty() || is_folder ||
        std::string_view(text).substr(start).starts_with(kAddressOfRedistributable))
      continue;
    const size_t end = text.find_last_not_of(")]'\",.", text.find_first_of(kWhitespace, at) - 1) + 1;
    text.replace(start, end - start, "URL");
    at = start;
  }
}

// The length of the folder name that `rest` starts with. One with spaces, as on Windows, must end in a slash.
size_t folder_name_length(std::string_view rest) {
  const size_t word = std::min(rest.find_first_of("/ \n"), rest.size());
  const size_t slash = rest.find_first_not_of("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ ", word);
  const bool has_spaces =
      slash != kNowhere && rest[slash] == '/' && rest[slash - 1] != ' ' && !has(rest.substr(0, word), ':');
  if (has_spaces) return slash;
  // A colon before a slash starts the next entry of a search path.
  return rest.substr(0, word).find_last_not_of(":,.)'\"") + 1;
}

// /home2/ and /homes/ hold what /home/ does. Returns where the folder's contents start, or kNowhere.
size_t past_folder(std::string_view text, size_t at, std::string_view folder) {
  if (folder.ends_with('/')) return at + folder.size();
  const size_t slash = text.find('/', at + folder.size());
  const std::string_view suffix = text.substr(at + folder.size(), slash - at - folder.size());
  const bool is_alike =
      suffix.find_first_not_of("0123456789-_") == kNowhere || matches_any_glob("s dir dirs", suffix);
  return slash != kNowhere && is_alike ? slash + 1 : kNowhere;
}

// Nothing tells a group's folder from an account's, so names are hidden down to what only a home holds.
void hide_naming_folders(std::string& text) {
  // Moves `at` past further slashes, which change nothing in a path.
  const auto name_at = [&](size_t& at) {
    at = std::min(text.find_first_not_of('/', at), text.size());
    return text.substr(at, folder_name_length(std::string_view(text).substr(at)));
  };
  for (const auto& [folder, stand_in, is_only_at_root, may_hold_groups] : kNamingFolders) {
    for (size_t at = text.find(folder); at != kNowhere; at = text.find(folder, at + 1)) {
      size_t start = past_folder(text, at, folder);
      if (start == kNowhere || (is_only_at_root && at > 0 && is_name_char(text[at - 1]))) continue;
      for (std::string name = name_at(start); !name.empty();) {
        text.replace(start, name.size(), stand_in);
        start += stand_in.size();
        if (!may_hold_groups || text[start] != '/') break;
        name = name_at(start);
        if (name.starts_with('.') || has(tokens(kFoldersOfAHome), name) || is_shared_library_name(name))
          break;
      }
    }
  }
}

// A profile's folder, a file server, and the employer that OneDrive names its folder after. Any may hold
// spaces, and Windows takes any case.
void hide_naming_folders_of_windows(std::string& text) {
  using Lead = std::pair<std::string_view, std::string_view>;
  for (const auto& [lead, stand_in] :
       {Lead("\\users\\", "USER"), Lead("\\\\", "HOST"), Lead("\\onedrive - ", "COMPANY")}) {
    for (size_t at = lowercase(text).find(lead); at != kNowhere; at = lowercase(text).find(lead, at + 1)) {
      const size_t start = at + lead.size();
      const size_t end = std::min(text.find_first_of("\\/\n;:\"", start), text.size());
      // Elsewhere than at the start of a word, two backslashes are an escape.
      const bool is_escape = stand_in == "HOST" && at > 0 && !has(std::string_view(" \n;\"'("), text[at - 1]);
      if (end > start && !is_escape) text.replace(start, end - start, stand_in);
    }
  }
}

// Who runs ldwhy, and where. Each may have several spellings.
struct Identity {
  using Name = std::pair<std::string, std::string_view>;  // With what stands in for it.
  Strings homes;
  std::vector<Name> names;  // The longest first.

  Identity() {
    if (const auto profile = own_variable("USERPROFILE"); profile && kRunsOnWindows) {
      add_windows_home(*profile);
      add_windows_home(DiskTree().from_user_path(std::string(*profile)));
      add_user(own_variable("USERNAME").value_or(""));
      for (const char* variable : {"USERDOMAIN", "USERDNSDOMAIN"})
        add_host(own_variable(variable).value_or(""));
    }
    if (const auto home = own_variable("HOME")) {
      add_home(*home);
      add_home(DiskTree().canonical(std::string(*home)));
    }
    for (const char* variable : {"USER", "LOGNAME", "SUDO_USER"})
      add_user(own_variable(variable).value_or(""));
    // Not with getpwuid, which a static program cannot use.
    const auto accounts = disk::read("/etc/passwd").or_empty();
    for (const std::string_view line : tokens(accounts.bytes, "\n")) {
      const auto fields = split(line, ":");
      if (fields.size() > 2 && parse_number(fields[2]) == own_user()) add_user(fields[0]);
    }
    add_host(own_variable("HOSTNAME").value_or(""));
    add_host(describe_kernel().host);
    std::ranges::stable_sort(names, std::greater(), [](const Name& name) { return name.first.size(); });
  }

  void add_name(std::string_view name, std::string_view stand_in) {
    if (name.size() > 1 && !parse_number(name) && !has(tokens(kCommonNames), name))
      names.emplace_back(printable(name), stand_in);
  }

  void add_home(std::string_view home) {
    if (!is_absolute(home) || without_trailing_slashes(home).size() <= 1) return;
    add_once(homes, printable(without_trailing_slashes(home)));
    add_name(base_name(without_trailing_slashes(home)), "USER");
  }

  void add_windows_home(std::string_view home) {
    const std::string inner = from_native_path(home);
    if (tokens(inner, "/").size() < 2) return;
    add_once(homes, printable(to_native_path(inner)));
    add_name(base_name(inner), "USER");
  }

  void add_user(std::string_view user) {
    add_name(user, "USER");
    // A domain's account is frank@corp.example, CORP\frank or CORP+frank.
    for (const std::string_view part : tokens(user, "@\\+")) add_name(part, "USER");
  }

  void add_host(std::string_view host) {
    const size_t dot = host.find('.');
    for (const std::string_view part : {host, host.substr(0, dot), host.substr(dot + 1)})
      add_name(part, "HOST");
  }
};

}  // namespace

std::string redacted(std::string_view text) {
  static const Identity identity;
  std::string result(text);
  hide_addresses(result);
  for (const std::string& home : identity.homes) {
    replace_where(result, home, "~", [](std::string_view before, std::string_view after) {
      return is_cut_off(before, after, is_name_char);
    });
  }
  hide_naming_folders(result);
  hide_naming_folders_of_windows(result);
  // In a path, a kernel's release or a local version. In a sentence, `will` or `mark` is only a word.
  for (const auto& [name, stand_in] : identity.names) {
    replace_where(result, name, stand_in, [](std::string_view before, std::string_view after) {
      return is_cut_off(before, after, is_letter_or_digit) &&
             (before.find_first_of("/\\@+0123456789") != kNowhere || after.find_first_of("/\\@") != kNowhere);
    });
  }
  return result;
}

std::string without_accounts(std::string_view banner) {
  std::string text(banner);
  hide_addresses(text);
  for (size_t at = text.find('@'); at != kNowhere; at = text.find('@')) {
    const size_t start = text.find_last_of(" (", at) + 1;
    text.replace(start, text.find_first_of(" )", at) - start, "ADDRESS");
  }
  return text;
}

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
