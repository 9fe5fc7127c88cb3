#include "loader/elf/search_path.hpp"

#include <cerrno>

#include "support/format.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace ldwhy {
namespace {

constexpr size_t kMostPathsTried = 4'000'000;

// The length of `$NAME` or `${NAME}` at the start of `text`, or 0.
size_t token_length(std::string_view text, std::string_view name) {
  if (text.starts_with("${")) {
    return text.substr(2).starts_with(name) && text.substr(2 + name.size()).starts_with('}') ? name.size() + 3
                                                                                             : 0;
  }
  if (!text.starts_with('$') || !text.substr(1).starts_with(name)) return 0;
  const std::string_view rest = text.substr(1 + name.size());
  return rest.empty() || !is_identifier_char(rest[0]) ? name.size() + 1 : 0;
}

bool is_in_default_directory(std::string_view path, const LoaderProfile& profile) {
  return std::ranges::any_of(profile.default_directories,
                             [&](const std::string& folder) { return is_within(path, folder); });
}

std::vector<PathEntry> parse_glibc_list(std::string_view list, std::string_view separators,
                                        const LoadedObject& owner, const ElfProcess& process) {
  std::vector<PathEntry> entries;
  if (list.empty()) return entries;
  for (const std::string_view written : split(list, separators)) {
    if (const auto folder = expand_tokens(written, owner, process)) {
      entries.push_back({written, std::string(without_trailing_slashes(*folder))});
    }
  }
  return entries;
}

std::vector<PathEntry> parse_musl_run_path(const LoadedObject& owner, const ElfProcess& process) {
  std::vector<PathEntry> entries;
  for (const std::string_view written : tokens(dynamic_of(owner).run_path(), ":\n")) {
    const std::string uniform = replace_all(written, "${ORIGIN}", "$ORIGIN");
    const bool untrusted = process.secure && (&owner == &process.program() || !is_absolute(owner.path));
    if (contains(replace_all(uniform, "$ORIGIN", ""), "$") || (untrusted && contains(uniform, "$")))
      return {};
    entries.push_back({written, replace_all(uniform, "$ORIGIN", owner.origin)});
  }
  return entries;
}

bool has_no_default_libraries(const ElfProcess& process, const LoadedObject& requester) {
  return !process.is_musl() && (dynamic_of(requester).flags_1 & DF_1_NODEFLIB);
}

bool ends_list(const Attempt& attempt, const LoaderProfile& profile) {
  if (attempt.rejection != Rejection::CannotOpen) return false;
  if (profile.is_musl()) return attempt.error != ENOTDIR && attempt.error != ENAMETOOLONG;
  return attempt.error != ENOTDIR || profile.relative_file_ends_path_list;
}

Attempt attempt_with(std::string path, const VettedFile& file, const SearchStep& step) {
  return {.path = std::move(path),
          .rule = step.rule,
          .rule_owner = step.owner,
          .binary = file.image.or_empty(),
          .rejection = file.of_header,
          .if_mapped = file.of_mapping,
          .error = file.image.error};
}

void count_path(const ElfProcess& process, const Request& request) {
  if (++process.paths_tried <= kMostPathsTried) return;
  throw UsageError(format("{}: finding its libraries takes more than {} tries, which is ldwhy's limit",
                          process.system.files.shown(request.requester->path), kMostPathsTried));
}

const std::vector<PathEntry>& entries_of(const ElfProcess& process, const SearchStep& step) {
  return step.owner ? step.owner->run_path : process.library_path;
}

// This and visit_cache return whether the search is over.
bool visit_folders(const ElfProcess& process, const Request& request, const SearchStep& step,
                   const std::function<bool(Attempt&)>& visit) {
  const Strings& defaults = process.profile().default_directories;
  const std::vector<PathEntry>& entries = entries_of(process, step);
  const bool by_default = step.rule == Rule::DefaultDirectory;
  for (size_t i = 0; i < (by_default ? defaults.size() : entries.size()); ++i) {
    const std::string& entry = by_default ? defaults[i] : entries[i].folder;
    count_path(process, request);
    for (const std::string& folder : process.runtime->folders_to_try(entry)) {
      Attempt attempt = try_file(process, join_path(folder, request.name), step);
      if (attempt.rejection == Rejection::Absent) continue;
      // An error in a capability subfolder is overwritten by the outcome in the folder itself.
      const bool abandons = folder == entry && ends_list(attempt, process.profile());
      if (visit(attempt)) return true;
      if (abandons) return process.is_musl();
    }
  }
  return false;
}

bool visit_cache(const ElfProcess& process, const Request& request,
                 const std::function<bool(Attempt&)>& visit) {
  if (process.secure && request.kind == Request::Kind::Preload) return false;
  const auto& [path, file] = process.runtime->open_from_cache(request.name);
  if (path.empty()) return false;
  if (has_no_default_libraries(process, *request.requester) &&
      is_in_default_directory(path, process.profile())) {
    return false;
  }
  Attempt attempt = attempt_with(std::string(path), file, {Rule::Cache});
  return visit(attempt);
}

}  // namespace

bool has_token(std::string_view text) {
  for (size_t at = text.find('$'); at != std::string_view::npos; at = text.find('$', at + 1)) {
    for (const char* name : {"ORIGIN", "LIB", "PLATFORM"}) {
      if (token_length(text.substr(at), name)) return true;
    }
  }
  return false;
}

std::optional<std::string> expand_tokens(std::string_view text, const LoadedObject& owner,
                                         const ElfProcess& process) {
  std::string result;
  bool must_be_trusted = false;
  for (size_t at = 0; at < text.size();) {
    const std::string_view rest = text.substr(at);
    size_t length = token_length(rest, "ORIGIN");
    std::string_view value;
    if (length) {
      const bool whole_first_component = at == 0 && (length == rest.size() || rest[length] == '/');
      if (process.secure && !whole_first_component) return std::nullopt;
      must_be_trusted = process.secure && &owner == &process.program();
      value = owner.origin;
    } else if (length = token_length(rest, "LIB"); length) {
      value = process.profile().lib_token;
    } else if (length = token_length(rest, "PLATFORM"); length) {
      value = process.runtime->processor.platform;
    } else {
      value = rest.substr(0, rest.find('$', 1));
      length = value.size();
    }
    if (value.empty()) return std::nullopt;
    result += value;
    at += length;
  }
  if (must_be_trusted && !is_in_default_directory(without_dots(result), process.profile()))
    return std::nullopt;
  return result;
}

std::vector<PathEntry> parse_run_path(const LoadedObject& owner, const ElfProcess& process) {
  if (process.is_musl()) return parse_musl_run_path(owner, process);
  return parse_glibc_list(dynamic_of(owner).run_path(), ":", owner, process);
}

std::vector<PathEntry> parse_library_path(const ElfProcess& process) {
  const std::string_view list = process.trusted_variables().get("LD_LIBRARY_PATH");
  std::vector<PathEntry> entries;
  if (!process.is_musl()) {
    entries = parse_glibc_list(list, ":;", process.program(), process);
    if (process.forwarded_library_path && !process.secure)
      append(entries, parse_glibc_list(*process.forwarded_library_path, ":;", process.program(), process));
    return entries;
  }

  for (const std::string_view written : tokens(list, ":\n"))
    entries.push_back({written, std::string(written)});
  return entries;
}

std::vector<SearchStep> ElfProcess::plan_search(const LoadedObject& requester) const {
  constexpr size_t kUsualSteps = 8;
  std::vector<SearchStep> steps;
  steps.reserve(kUsualSteps);
  if (is_musl()) {
    steps.push_back({Rule::LibraryPath});
    for (const LoadedObject* owner = &requester; owner; owner = owner->parent) {
      if (!owner->run_path.empty())
        steps.push_back({dynamic_of(*owner).runpath ? Rule::Runpath : Rule::Rpath, owner});
    }
    steps.push_back({Rule::DefaultDirectory});
    return steps;
  }
  if (!dynamic_of(requester).runpath) {
    for (const LoadedObject* owner = &requester; owner && owner != &program(); owner = owner->parent) {
      if (dynamic_of(*owner).rpath) steps.push_back({Rule::Rpath, owner});
    }
    if (dynamic_of(program()).rpath) steps.push_back({Rule::Rpath, &program()});
  }
  steps.push_back({Rule::LibraryPath});
  if (dynamic_of(requester).runpath) steps.push_back({Rule::Runpath, &requester});
  steps.push_back({Rule::Cache});
  if (!has_no_default_libraries(*this, requester)) steps.push_back({Rule::DefaultDirectory});
  return steps;
}

Strings ElfProcess::folders_of(const SearchStep& step) const {
  if (step.rule == Rule::DefaultDirectory) return profile().default_directories;
  Strings folders;
  if (step.rule == Rule::Cache) return folders;
  for (const PathEntry& entry : entries_of(*this, step)) folders.push_back(entry.folder);
  return folders;
}

Attempt try_file(const ElfProcess& process, std::string path, const SearchStep& step) {
  const VettedFile file = process.runtime->vet(path);
  return attempt_with(std::move(path), file, step);
}

void ElfProcess::for_each_candidate(const Request& request,
                                    const std::function<bool(Attempt&)>& visit) const {
  if (has_slash(request.name)) {
    Attempt attempt = try_file(*this, request.name, {Rule::Path});
    if (attempt.rejection != Rejection::Absent) visit(attempt);
    return;
  }
  for (const SearchStep& step : plan_search(*request.requester)) {
    const bool is_over = step.rule == Rule::Cache ? visit_cache(*this, request, visit)
                                                  : visit_folders(*this, request, step, visit);
    if (is_over) return;
  }
}

}  // namespace ldwhy
