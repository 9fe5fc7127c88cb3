#include "diagnose/causes/causes.hpp"
#include "diagnose/elf/edit_advice.hpp"
#include "diagnose/elf/elf_scene.hpp"
#include "diagnose/elf/faults.hpp"
#include "diagnose/elf/trial/file_traits.hpp"
#include "findings/facts/libraries.hpp"
#include "knowledge/library_names.hpp"
#include "loader/elf/elf_process.hpp"
#include "python/modules.hpp"

namespace ldwhy {
namespace {

void offer_removal(const LoadInquiry& inquiry, Finding& finding, const LoadedObject& user,
                   const std::string& name) {
  propose(finding, {{way_of_editing(inquiry, {{Edit::Kind::RemoveNeeded, user.path, name}},
                                    {remedy::leave_off_link(name, user.path, false)})},
                    {remedy::ship_with(name, user.path)}});
}

// As an operator library does, whose constructors register it with a framework.
bool registers_itself(const ElfProcess& process, const LoadedObject& library) {
  const auto calls_out = [&](const Binding& binding) {
    return binding.user == &library && binding.definer && binding.definer != &library &&
           !is_toolchain_runtime(binding.definer->path);
  };
  return std::ranges::any_of(process.bindings, calls_out) && !is_toolchain_runtime(library.path) &&
         has_constructors(image_of(library));
}

// It has no code to speak of, and its dependencies are for those who link to it: libtorch.so has
// libtorch_cpu.so.
bool is_umbrella_over(const LoadedObject& user, std::string_view dependency) {
  // The start files bring weak references.
  if (user.binary->is_program() || has_import(*user.binary, [](const Import& used) { return !used.is_weak; }))
    return false;
  const std::string stem = library_stem(user.path);
  const std::string other = library_stem(dependency);
  if (other.starts_with(stem + '_') || other.starts_with(stem + '-')) return true;
  return unless_damaged([&] {
    bool has_function = false;
    dynamic_of(user).for_each_export([&](std::string_view name, uint32_t index) {
      has_function = has_function || (dynamic_of(user).symbols.at(index).type == STT_FUNC &&
                                      name != "_init" && name != "_fini");
    });
    return !has_function;
  });
}

// It may be there for another file that is not linked to it, or as the way to its own dependencies.
bool is_needed_by_others(const ElfProcess& process, const LoadedObject& user, const LoadedObject& library) {
  const auto brought_in = dependency_closure(library);
  const Memo<std::vector<const LoadedObject*>, const LoadedObject*> closures;
  return std::ranges::any_of(process.bindings, [&](const Binding& binding) {
    if (!has(brought_in, binding.definer) || has(brought_in, binding.user) ||
        is_part_of_c_library(binding.definer->path))
      return false;
    if (dynamic_of(*binding.user).symbols.at(binding.reference.symbol).is_defined()) return false;
    if (binding.user == &user) return !depends_directly(user, *binding.definer);
    return !has(closures.get(binding.user, [&] { return dependency_closure(*binding.user); }),
                binding.definer);
  });
}

// A library that has no use for any of its dependencies may be the front by which others reach them.
bool may_be_a_front(const Process& process, const LoadedObject& user, const LoadedObject& library) {
  if (user.binary->is_program() || is_toolchain_runtime(library.path) ||
      !init_functions_of(*user.binary).empty())
    return false;
  return std::ranges::none_of(user.requests, [&](const Request* request) {
    return request->object && !is_toolchain_runtime(request->name) &&
           process.supplies(*request->object, user);
  });
}

}  // namespace

void ElfScene::drop(Finding& finding, const MissingLibrary& missing) const {
  offer_edits(inquiry, finding, {{Edit::Kind::RemoveNeeded, object.path, missing.name}});
}

Explanation ElfScene::unused(const MissingLibrary& missing) const {
  const std::string& name = missing.name;
  if (!missing.certainly_unused || missing.request->kind != Request::Kind::Needed ||
      is_umbrella_over(object, name))
    return std::nullopt;
  const std::optional<HiddenUse> use = find_hidden_use(inquiry, *missing.request);
  const Explanation variant = other_variant(*this, missing);
  Finding result =
      finding(Cause::Overlinked, fact::needs_unused_absent(object.path, name, use.has_value()), {});
  result.root += ' ' + name;
  if (use && !use->is_far_fetched) {
    result = variant ? *variant : not_installed(*this, missing);
  } else {
    result.add(fact::all_is_found_without());
    if (!use) offer_removal(inquiry, result, object, name);
    if (variant) append(result.evidence, variant->evidence);
    append(result.remedies, not_installed(*this, missing).remedies);
  }
  if (!use) return result;
  result.add(fact::is_not_safe_to_drop(use->reason));
  result.objection = fact::is_not_shown_unused(name);
  if (use->is_far_fetched) {
    result.confidence = Confidence::Likely;
    result.add(remedy::relink_as_needed(object.path, name));
  }
  return result;
}

void audit_unused_dependencies(const LoadInquiry& inquiry, Findings& findings) {
  const ElfProcess& process = as_elf(inquiry.process);
  const LoadedObject& target = *process.target;
  // With symbols open, what it was linked for is not known.
  if (has(process.faults, &target, &Fault::object)) return;
  // Nothing links to a plugin without a soname, so it is an umbrella for nobody.
  const bool is_plugin =
      target.stage > 0 && target.binary->own_name().empty() && !process.program().path.empty();
  for (const Request* request : target.requests) {
    const LoadedObject* library = request->object;
    const std::string& name = request->name;
    if (!library || request->kind != Request::Kind::Needed || link_name(name) == "c" ||
        library->binary == process.loader ||
        has(target.binary->version_needs(), name, &VersionNeed::library) ||
        process.supplies(*library, target) || is_needed_by_others(process, target, *library) ||
        (!is_plugin && is_umbrella_over(target, name)) || registers_itself(process, *library))
      continue;
    Finding& finding = findings.emplace_back(
        inquiry.warning(Cause::Overlinked, target, fact::needs_unused(target.path, name)));
    finding.root += ' ' + name;
    finding.add(fact::is_fragile_without());
    if (may_be_a_front(process, target, *library)) {
      finding.objection = fact::may_be_counted_on(target.path, name);
      finding.add(remedy::link_as_needed_if_safe(target.path));
    } else {
      offer_removal(inquiry, finding, target, name);
    }
  }
}

}  // namespace ldwhy
