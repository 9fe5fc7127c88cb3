#include "diagnose/causes/causes.hpp"
#include "diagnose/edit_advice.hpp"
#include "diagnose/wording.hpp"
#include "inventory/library_names.hpp"
#include "support/format.hpp"
#include "support/text.hpp"

namespace ldwhy {
namespace {

void offer_removal(const Inquiry& inquiry, Finding& finding, const LoadedObject& user,
                   const std::string& name) {
  finding.fixes.push_back(
      {format("leave {} off the link of {}, or put -Wl,--as-needed before it", name, name_of(user))});
  offer_edits(inquiry, finding, {{Edit::Kind::RemoveNeeded, user.path, name}},
              "unless it is wanted for its constructors or through dlsym");
}

// It may be there for another file that is not linked to it, or as the way to its own dependencies.
bool is_needed_by_others(const Inquiry& inquiry, const LoadedObject& user, const LoadedObject& library) {
  const auto brought_in = dependency_closure(library);
  std::unordered_map<const LoadedObject*, std::vector<const LoadedObject*>> closures;
  return std::ranges::any_of(inquiry.process.bindings, [&](const Binding& binding) {
    if (!has(brought_in, binding.definer) || has(brought_in, binding.user) ||
        is_part_of_c_library(binding.definer->path))
      return false;
    if (binding.user->dynamic().symbols.at(binding.reference.symbol).is_defined()) return false;
    if (binding.user == &user) return !depends_directly(user, *binding.definer);
    const auto [entry, is_new] = closures.try_emplace(binding.user);
    if (is_new) entry->second = dependency_closure(*binding.user);
    return !has(entry->second, binding.definer);
  });
}

}  // namespace

Explanation overlinked(const Inquiry& inquiry, const MissingLibrary& missing) {
  if (!missing.certainly_unused || missing.request.kind != Request::Kind::Needed) return std::nullopt;
  const std::string& name = missing.request.name;
  Finding finding = inquiry.finding(
      Cause::Overlinked, missing.user(),
      format("{} needs {}, which is missing, but uses nothing from it", name_of(missing.user()), name));
  finding.root += ' ' + name;
  finding.evidence.emplace_back("Every symbol and version that it could have supplied is found without it.");
  offer_removal(inquiry, finding, missing.user(), name);
  if (const Explanation variant = other_variant(inquiry, missing))
    append(finding.evidence, variant->evidence);
  append(finding.fixes, not_installed(inquiry, missing).fixes);
  return finding;
}

void audit_unused_dependencies(const Inquiry& inquiry, std::vector<Finding>& findings) {
  const LoadedObject& target = *inquiry.process.target;
  for (const Request* request : target.requests) {
    const LoadedObject* library = request->object;
    if (!library || request->kind != Request::Kind::Needed || link_name(request->name) == "c" ||
        library->image == &inquiry.process.runtime->image)
      continue;
    const auto& versions = target.dynamic().versions.needed();
    const bool has_version_need =
        std::ranges::find(versions, request->name, &Version::file) != versions.end();
    // With symbols open, what it was linked for is not known.
    const bool is_broken =
        std::ranges::find(inquiry.process.faults, &target, &Fault::object) != inquiry.process.faults.end();
    if (has_version_need || is_broken || inquiry.supplies(*library, target) ||
        is_needed_by_others(inquiry, target, *library))
      continue;
    Finding finding =
        inquiry.finding(Cause::Overlinked, target,
                        format("{} needs {} but uses nothing from it", name_of(target), request->name));
    finding.severity = Severity::Warning;
    finding.root += ' ' + request->name;
    finding.evidence.emplace_back(
        "It will not load on a machine that lacks that library, or has another variant of it.");
    offer_removal(inquiry, finding, target, request->name);
    findings.push_back(std::move(finding));
  }
}

}  // namespace ldwhy
