#include <set>
#include <span>

#include "commands/observe/replay.hpp"
#include "knowledge/library_names.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace ldwhy {
namespace {

// The same whatever folder, `lib` or `.so` a host adds, and for Qt's `.avx2`.
std::string_view plain_name(std::string_view spelling) {
  std::string_view name = link_name(spelling);
  while (name.starts_with("lib")) name.remove_prefix(3);
  return name.substr(0, name.find(".avx2"));
}

bool is_probe(const Opening& opening) {
  const std::string_view caller = base_name(opening.caller);
  // What ctypes or cffi opens is the choice of the program that it serves.
  const bool is_librarys_own =
      is_shared_library_name(caller) && !contains(caller, "ctypes") && !contains(caller, "cffi");
  return !has_slash(opening.name) && (is_gpu_driver(opening.name) || is_librarys_own);
}

// Trying several names or folders in turn is how programs find a library. A host that has no use for the file
// that it got may also try again with a suffix.
bool loads_under_other_name(const RecordedProcess& process, size_t index) {
  const std::string& name = process.openings[index].opening.name;
  for (size_t i = 0; i < process.openings.size(); ++i) {
    const std::string& other = process.openings[i].opening.name;
    if (process.openings[i].progress != Progress::Done) continue;
    if (i < index ? name == other + ".so" || name == other + ".avx2"
                  : library_stem(other) == library_stem(name) || plain_name(other) == plain_name(name))
      return true;
  }
  return false;
}

}  // namespace

std::vector<Observation> fold_retries(const RecordedProcess& process,
                                      const std::vector<FailedOpening>& failures) {
  const auto opening = [&](const FailedOpening* one) -> const Opening& {
    return process.openings[one->index].opening;
  };
  // An attempt is the failures that share a plain name, with no success between them.
  std::map<std::pair<ptrdiff_t, std::string_view>, std::vector<const FailedOpening*>> attempts;
  const auto key_of = [&](const FailedOpening& one) {
    const auto later = std::span(process.openings).subspan(one.index);
    return std::pair(std::ranges::count(later, Progress::Done, &RecordedOpening::progress),
                     plain_name(opening(&one).name));
  };
  std::set<std::string_view> optional;
  for (const FailedOpening& one : failures) {
    attempts[key_of(one)].push_back(&one);
    if (one.is_absent && is_probe(opening(&one))) optional.insert(plain_name(opening(&one).name));
  }
  // A file that is there tells most, then one that lies elsewhere, then the least adorned name.
  const auto tells = [&](const FailedOpening* one) {
    const std::string& name = opening(one).name;
    return std::tuple(!one->is_absent, one->findings[0].cause == Cause::SearchPath,
                      is_shared_library_name(base_name(name)), -std::ssize(name));
  };
  std::vector<Observation> observations;
  for (const FailedOpening& one : failures) {
    const auto& [key, attempt] = *attempts.find(key_of(one));
    const bool is_most_telling = &one == std::ranges::max(attempt, {}, tells);
    if (one.is_absent && !is_most_telling) continue;
    const bool is_optional = one.is_absent && optional.contains(key.second);
    Observation& observation = observations.emplace_back(
        Observation{is_optional ? Observation::Kind::Probe : Observation::Kind::Refusal, one.findings,
                    process.pid, key.first == 0});
    observation.opened = opening(&one).name;
    observation.is_absent = one.is_absent;
    const bool was_passed_over = one.is_absent || one.findings[0].cause == Cause::WrongArchitecture;
    if (was_passed_over && loads_under_other_name(process, one.index))
      observation.findings.swap(observation.retries);
    for (const FailedOpening* other : attempt) {
      if (is_most_telling && other->is_absent) append(observation.retries, other->findings);
    }
  }
  return observations;
}

}  // namespace ldwhy
