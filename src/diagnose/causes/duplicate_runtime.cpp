#include <array>

#include "diagnose/causes/causes.hpp"
#include "diagnose/wording.hpp"
#include "knowledge/library_names.hpp"
#include "support/format.hpp"
#include "support/text.hpp"

namespace ldwhy {
namespace {

struct SharedRuntime {
  std::string_view name;
  // Any of these marks a copy of it.
  std::vector<HashedName> marks;
  // For marks that other libraries export too, because they wrap the runtime or have it linked in privately.
  std::vector<std::string_view> file_names;
  std::string_view harm;
};

const std::vector<SharedRuntime>& shared_runtimes() {
  static const std::vector<SharedRuntime> runtimes = {
      {"OpenMP",
       {HashedName("GOMP_parallel"), HashedName("GOMP_parallel_start"), HashedName("__kmpc_fork_call")},
       {},
       "Each keeps its own threads, which can hang or oversubscribe the process, and Intel's aborts with OMP "
       "Error #15."},
      {"BLAS",
       {HashedName("dgemm_"), HashedName("cblas_dgemm")},
       {"blas", "mkl", "blis"},
       "Calls meant for one can bind to the other, and their threads compete."},
      {"protobuf",
       {HashedName("_ZN6google8protobuf14DescriptorPool14generated_poolEv"),
        HashedName("_ZN6google8protobuf14DescriptorPool23internal_generated_poolEv"),
        HashedName("_ZN6google8protobuf8internal13VerifyVersionEiiPKc")},
       {},
       "Their registries of messages mix, which aborts with \"File already exists in database\" or corrupts "
       "memory."},
      {"C++",
       {HashedName("__cxa_throw")},
       {"stdc++", "c++"},
       "Exceptions, streams and locales that cross between them can crash."},
      {"MPI", {HashedName("MPI_Init")}, {}, "Only one can be initialised, and their handles differ."},
  };
  return runtimes;
}

bool is_copy_of(const SharedRuntime& runtime, const LoadedObject& object) {
  const bool marked = unless_damaged([&] {
    return std::ranges::any_of(runtime.marks, [&](const HashedName& mark) {
      return dynamic_of(object).hash_table.may_hold(mark.hash) && dynamic_of(object).find_export(mark);
    });
  });
  if (!marked || is_interposer(object.path)) return false;
  return runtime.file_names.empty() || std::ranges::any_of(runtime.file_names, [&](std::string_view part) {
           return contains(link_name(object.path), part);
         });
}

// One is a front for the other, or they are pieces of one product.
bool belong_together(const LoadedObject& one, const LoadedObject& other) {
  const auto both = [&](std::string_view part) {
    return contains(link_name(one.path), part) && contains(link_name(other.path), part);
  };
  const bool is_lite_twin = link_name(one.path) != link_name(other.path) &&
                            (contains(one.path, "protobuf-lite") || contains(other.path, "protobuf-lite"));
  const bool are_interfaces = link_name(one.path).starts_with("cblas") ||
                              link_name(other.path).starts_with("cblas") || contains(one.path, "gslcblas") ||
                              contains(other.path, "gslcblas");
  return both("mkl") || is_lite_twin || are_interfaces || has(dependency_closure(one), &other) ||
         has(dependency_closure(other), &one);
}

}  // namespace

void find_duplicate_runtimes(const Inquiry& inquiry, std::vector<Finding>& findings) {
  for (const SharedRuntime& runtime : shared_runtimes()) {
    std::vector<const LoadedObject*> copies;
    for (const LoadedObject* object : inquiry.process.load_order) {
      if (is_copy_of(runtime, *object) && std::ranges::none_of(copies, [&](const LoadedObject* copy) {
            return belong_together(*copy, *object);
          })) {
        copies.push_back(object);
      }
    }
    if (copies.size() < 2) continue;
    Finding finding = inquiry.finding(Cause::DuplicateRuntime, *copies[1],
                                      format("{} and {} each bring the {} runtime into one process",
                                             name_of(*copies[0]), name_of(*copies[1]), runtime.name));
    finding.severity = Severity::Warning;
    finding.root = inquiry.root(copies[0]->path) + ' ' + finding.root;
    for (const LoadedObject* copy : copies) {
      const LoadedObject& opener = first_in_chain(*copy);
      finding.evidence.push_back(
          format("{} is loaded{}.", inquiry.describe(copy->path),
                 &opener == copy ? "" : " for " + name_of(*copy->first_request->requester)));
    }
    finding.evidence.emplace_back(runtime.harm);
    finding.fixes = {{format("install {} and {} from one source, so that they share one {} library",
                             inquiry.product(first_in_chain(*copies[0])),
                             inquiry.product(first_in_chain(*copies[1])), runtime.name)},
                     {format("rebuild what needs {} against {}", name_of(*copies[1]), name_of(*copies[0]))}};
    if (&first_in_chain(*copies[0]) == &first_in_chain(*copies[1]))
      finding.fixes.erase(finding.fixes.begin());
    findings.push_back(std::move(finding));
  }
}

}  // namespace ldwhy
