#include "diagnose/causes/causes.hpp"
#include "diagnose/causes/hidden_use.hpp"
#include "diagnose/edit_advice.hpp"
#include "diagnose/elf/trial/file_traits.hpp"
#include "diagnose/wording.hpp"
#include "knowledge/library_names.hpp"
#include "python/modules.hpp"
#include "support/format.hpp"
#include "support/text.hpp"

namespace ldwhy {
namespace {

void offer_removal(const Inquiry& inquiry, Finding& finding, const LoadedObject& user,
                   const std::string& name) {
  const Fix relink{
      format("leave {} off the link of {}, or put -Wl,--as-needed before it", name, name_of(user))};
  propose(finding, {{way_of_editing(inquiry, {{Edit::Kind::RemoveNeeded, user.path, name}}, {relink})},
                    {{format("keep {}, and ship it with {}", name, name_of(user))}}});
}

// As an operator library does, whose constructors register it with a framework.
bool registers_itself(const Inquiry& inquiry, const LoadedObject& library) {
  return std::ranges::any_of(as_elf(inquiry.process).bindings,
                             [&](const Binding& binding) {
                               return binding.user == &library && binding.definer &&
                                      binding.definer != &library &&
                                      !is_toolchain_runtime(binding.definer->path);
                             }) &&
         !is_toolchain_runtime(library.path) && has_constructors(image_of(library));
}

// Such a file's dependencies are for those who link to it: libtorch.so has libtorch_cpu.so.
bool is_umbrella_over(const LoadedObject& user, std::string_view dependency) {
  const std::string stem = library_stem(user.path);
  const std::string other = library_stem(dependency);
  const bool bears_its_name = other.starts_with(stem + '_') || other.starts_with(stem + '-');
  return is_umbrella(image_of(user)) ||
         (bears_its_name && !image_of(user).is_program() && !imports_anything(image_of(user)));
}

// It may be there for another file that is not linked to it, or as the way to its own dependencies.
bool is_needed_by_others(const Inquiry& inquiry, const LoadedObject& user, const LoadedObject& library) {
  const auto brought_in = dependency_closure(library);
  std::unordered_map<const LoadedObject*, std::vector<const LoadedObject*>> closures;
  return std::ranges::any_of(as_elf(inquiry.process).bindings, [&](const Binding& binding) {
    if (!has(brought_in, binding.definer) || has(brought_in, binding.user) ||
        is_part_of_c_library(binding.definer->path))
      return false;
    if (dynamic_of(*binding.user).symbols.at(binding.reference.symbol).is_defined()) return false;
    if (binding.user == &user) return !depends_directly(user, *binding.definer);
    const auto [entry, is_new] = closures.try_emplace(binding.user);
    if (is_new) entry->second = dependency_closure(*binding.user);
    return !has(entry->second, binding.definer);
  });
}

// A library that has no use for any of its dependencies may be the front by which others reach them.
bool may_be_a_front(const Inquiry& inquiry, const LoadedObject& user, const LoadedObject& library) {
  if (image_of(user).is_program() || is_toolchain_runtime(library.path) ||
      !init_functions_of(image_of(user)).empty())
    return false;
  return std::ranges::none_of(user.requests, [&](const Request* request) {
    return request->object && !is_toolchain_runtime(request->name) &&
           inquiry.process.supplies(*request->object, user);
  });
}

}  // namespace

Explanation overlinked(const Inquiry& inquiry, const MissingLibrary& missing) {
  if (!missing.certainly_unused || missing.request.kind != Request::Kind::Needed) return std::nullopt;
  const std::string& name = missing.request.name;
  if (is_umbrella_over(missing.user(), name)) return std::nullopt;
  const std::optional<HiddenUse> use = find_hidden_use(inquiry, missing.request);
  const Explanation variant = other_variant(inquiry, missing);
  Finding finding = inquiry.finding(Cause::Overlinked, missing.user(),
                                    format("{} needs {}, which is missing, but {} nothing from it",
                                           name_of(missing.user()), name, use ? "seems to use" : "uses"));
  finding.root += ' ' + name;
  if (use && !use->is_far_fetched) {
    finding = variant ? *variant : not_installed(inquiry, missing);
  } else {
    finding.evidence.emplace_back(
        "Every symbol and version that it could have supplied is found without it.");
    if (!use) offer_removal(inquiry, finding, missing.user(), name);
    if (variant) append(finding.evidence, variant->evidence);
    append(finding.fixes, not_installed(inquiry, missing).fixes);
  }
  if (!use) return finding;
  finding.evidence.push_back(format("It is not safe to drop, because {}.", use->reason));
  finding.objection = format("{} is not here, and is not shown to be unused", name);
  if (use->is_far_fetched) {
    finding.confidence = Confidence::Likely;
    finding.fixes.push_back(
        {format("relink {} with -Wl,--as-needed on a machine that has {}, which drops it "
                "only if it is unused",
                name_of(missing.user()), name)});
  }
  return finding;
}

void audit_unused_dependencies(const Inquiry& inquiry, std::vector<Finding>& findings) {
  const LoadedObject& target = *inquiry.process.target;
  for (const Request* request : target.requests) {
    const LoadedObject* library = request->object;
    if (!library || request->kind != Request::Kind::Needed || link_name(request->name) == "c" ||
        library->binary == &as_elf(inquiry.process).runtime->image)
      continue;
    const auto& versions = dynamic_of(target).versions.needed();
    const bool has_version_need =
        std::ranges::find(versions, request->name, &Version::file) != versions.end();
    // With symbols open, what it was linked for is not known.
    const bool is_broken =
        std::ranges::find(inquiry.process.faults, &target, &Fault::object) != inquiry.process.faults.end();
    // Nothing links to a plugin without a soname, so it is an umbrella for nobody.
    const bool is_plugin =
        target.stage > 0 && dynamic_of(target).soname.empty() && !inquiry.process.program().path.empty();
    if (has_version_need || is_broken || inquiry.process.supplies(*library, target) ||
        is_needed_by_others(inquiry, target, *library) ||
        (!is_plugin && is_umbrella_over(target, request->name)) || registers_itself(inquiry, *library))
      continue;
    Finding finding =
        inquiry.finding(Cause::Overlinked, target,
                        format("{} needs {} but uses nothing from it", name_of(target), request->name));
    finding.severity = Severity::Warning;
    finding.root += ' ' + request->name;
    finding.evidence.emplace_back(
        "It will not load on a machine that lacks that library, or has another variant of it.");
    if (may_be_a_front(inquiry, target, *library)) {
      finding.objection =
          format("those who load {} may count on it to bring in {}", name_of(target), request->name);
      finding.fixes = {{format("only if nothing counts on {} to bring it in, link that with -Wl,--as-needed",
                               name_of(target))}};
    } else {
      offer_removal(inquiry, finding, target, request->name);
    }
    findings.push_back(std::move(finding));
  }
}

}  // namespace ldwhy
