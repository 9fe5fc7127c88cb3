#pragma once

#include <functional>

#include "loader/process.hpp"

namespace ldwhy {

// Expands $ORIGIN, $LIB and $PLATFORM as glibc does. Absent if the entry is to be dropped.
std::optional<std::string> expand_tokens(std::string_view text, const LoadedObject& owner,
                                         const Process& process);
bool has_token(std::string_view text);

std::vector<PathEntry> parse_run_path(const LoadedObject& owner, const Process& process);
std::vector<PathEntry> parse_library_path(const Process& process);

// One list of folders, or the cache.
struct SearchStep {
  Rule rule = Rule::None;
  const LoadedObject* owner = nullptr;
};

// Where the loader looks for a name without a slash, in order.
std::vector<SearchStep> plan_search(const Process& process, const LoadedObject& requester);
std::vector<std::string> folders_of(const Process& process, const SearchStep& step);

// Shows `visit` each file that is there for this request, good or bad, in the loader's order, until it
// returns true. Going on past the one that the loader takes gives the copies that lost.
void for_each_candidate(const Process& process, const Request& request,
                        const std::function<bool(Attempt&)>& visit);

// Opens a file and vets it, as far as that does not depend on what is loaded.
Attempt try_file(const Process& process, std::string path, const SearchStep& step);

}  // namespace ldwhy
