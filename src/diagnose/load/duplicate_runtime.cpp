#include "diagnose/load/load_inquiry.hpp"
#include "findings/facts/libraries.hpp"
#include "knowledge/library_names.hpp"
#include "knowledge/runtimes.hpp"

namespace ldwhy {
namespace {

// One is a front for the other, or they are pieces of one product.
bool belong_together(const SharedRuntime& runtime, const LoadedObject& one, const LoadedObject& other) {
  const std::array names{link_name(one.path), link_name(other.path)};
  const auto how_many = [&](std::string_view globs) {
    return matches_any_glob(globs, names[0]) + matches_any_glob(globs, names[1]);
  };
  return how_many(runtime.parts) == 2 || (how_many(runtime.fronts) > 0 && names[0] != names[1]) ||
         has(dependency_closure(one), &other) || has(dependency_closure(other), &one);
}

std::vector<const LoadedObject*> copies_of(const SharedRuntime& runtime, const std::vector<HashedName>& marks,
                                           const Process& process) {
  std::vector<const LoadedObject*> copies;
  for (const LoadedObject* object : process.load_order) {
    const auto is_exported = [&](const HashedName& mark) {
      return object->binary->find_export(mark).has_value();
    };
    const auto is_same = [&](const LoadedObject* copy) { return belong_together(runtime, *copy, *object); };
    if (std::ranges::any_of(marks, is_exported) && !is_interposer(object->path) &&
        matches_any_glob(runtime.files, link_name(object->path)) && std::ranges::none_of(copies, is_same))
      copies.push_back(object);
  }
  return copies;
}

}  // namespace

void find_duplicate_runtimes(const LoadInquiry& inquiry, Findings& findings) {
  // This runs for every healthy file.
  static const auto marks = [] {
    std::map<const SharedRuntime*, std::vector<HashedName>> hashed;
    for (const bool is_windows : {false, true}) {
      for (const SharedRuntime& runtime : shared_runtimes(is_windows)) {
        for (const std::string_view name : tokens(runtime.marks)) hashed[&runtime].emplace_back(name);
      }
    }
    return hashed;
  }();
  for (const SharedRuntime& runtime : shared_runtimes(inquiry.process.is_windows())) {
    const auto copies = copies_of(runtime, marks.at(&runtime), inquiry.process);
    if (copies.size() < 2) continue;
    Finding& finding = findings.emplace_back(
        inquiry.warning(Cause::DuplicateRuntime, *copies[1],
                        fact::each_bring(copies[0]->path, copies[1]->path, runtime.name)));
    finding.root = inquiry.root(copies[0]->path) + ' ' + finding.root;
    for (const LoadedObject* copy : copies)
      finding.add(
          fact::is_loaded_for(inquiry.describe(copy->path),
                              &first_in_chain(*copy) == copy ? "" : copy->first_request->requester->path));
    finding.add(fact::harm_of_copies(static_cast<Number>(runtime.harm), runtime.symptom));
    const std::array openers{&first_in_chain(*copies[0]), &first_in_chain(*copies[1])};
    if (openers[0] != openers[1])
      finding.add(remedy::install_from_one_source(inquiry.describe(openers[0]->path),
                                                  inquiry.describe(openers[1]->path), runtime.name));
    finding.add(remedy::rebuild_users_against(copies[1]->path, copies[0]->path));
  }
}

}  // namespace ldwhy
