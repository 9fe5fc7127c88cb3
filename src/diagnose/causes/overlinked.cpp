#include "diagnose/causes/causes.hpp"
#include "diagnose/edit_advice.hpp"
#include "diagnose/providers.hpp"
#include "diagnose/trial/file_traits.hpp"
#include "diagnose/wording.hpp"
#include "inventory/library_names.hpp"
#include "inventory/python_modules.hpp"
#include "support/demangle.hpp"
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

bool stands_in_for_others(const LoadedObject& library) {
  const std::string name = lowercase(name_of(library));
  return std::ranges::any_of(std::array{"stub", "dummy", "fake", "mock", "shim"},
                             [&](const char* word) { return contains(name, word); });
}

// Whether the loader comes to `library` before the user's missing one, which then cannot have overridden it.
bool comes_first(const Request& missing, const LoadedObject& library) {
  const auto& requests = missing.requester->requests;
  return std::ranges::find(requests, &library, &Request::object) < std::ranges::find(requests, &missing);
}

// A weak definition is there to be overridden, unless the compiler or the C library made it weak.
bool is_weak_default(const LoadedObject& definer, const Symbol& definition, std::string_view name) {
  if (definition.binding != STB_WEAK || is_toolchain_runtime(definer.path)) return false;
  return !name.starts_with("_ZT") && !name.starts_with("_ZG") && !contains(demangle_name_only(name), "<");
}

// Whether `definer` is where the user was meant to get a symbol that it names without a version, and not the
// missing library.
bool is_rightful_definer(const Inquiry& inquiry, const Request& missing, const Reference& reference,
                         const LoadedObject& definer, uint32_t definition) {
  const LoadedObject& user = *missing.requester;
  const std::string_view symbol = user.dynamic().symbols.name_at(reference.symbol);
  if (&definer == &inquiry.process.program() || is_python_api(symbol)) return true;
  if (library_stem(definer.path) == library_stem(missing.name) || stands_in_for_others(definer)) return false;
  const bool is_compilers = reference.weak && (symbol.starts_with('_') || symbol.starts_with("pthread_"));
  if (!is_compilers && !comes_first(missing, definer)) {
    // Had the linker taken the symbol from here, it would have recorded the version.
    const Version* version = definer.dynamic().versions.of_symbol(definition);
    if (version && !version->base && !inquiry.process.profile().is_musl()) return false;
    if (is_weak_default(definer, definer.dynamic().symbols.at(definition), symbol)) return false;
  }
  if (is_toolchain_runtime(definer.path)) return true;
  if (is_named_after(symbol, missing.name)) return false;
  return depends_directly(user, definer) || is_named_after(symbol, definer.path);
}

// A library that calls a weak function of its own has a hook, which one that is linked before it can fill.
bool may_have_filled_a_hook(const Request& missing) {
  for (const Request* request : missing.requester->requests) {
    const LoadedObject* library = request->object;
    if (!library || is_toolchain_runtime(library->path) || comes_first(missing, *library)) continue;
    for (const Reference& reference : library->image->references(ReferenceFilter::All).list) {
      const Symbol symbol = library->dynamic().symbols.at(reference.symbol);
      if (symbol.is_defined() && symbol.binding == STB_WEAK && symbol.type == STT_FUNC &&
          !library->dynamic().symbols.name_at(reference.symbol).starts_with('_'))
        return true;
    }
  }
  return false;
}

// That nothing is left open may be luck: a stub, or another release, can answer in the library's place.
bool may_have_been_used(const Inquiry& inquiry, const Request& missing) {
  if (may_have_filled_a_hook(missing)) return true;
  const LoadedObject& user = *missing.requester;
  const std::vector<const LoadedObject*> visible = inquiry.visible_to(user);
  return std::ranges::any_of(
      user.image->references(ReferenceFilter::ThatCanFail).list, [&](const Reference& reference) {
        const bool is_copied = reference.kind == RelocationKind::Copy;
        if (reference.symbol == 0 || (user.dynamic().symbols.at(reference.symbol).is_defined() && !is_copied))
          return false;
        const Wanted wanted = wanted_by(user.dynamic(), reference);
        if (wanted.version) return false;
        const std::string_view name = wanted.name.text;
        bool is_defined = false;
        for (const LoadedObject* object : visible) {
          const auto definition = find_definition(object->dynamic(), wanted, inquiry.process.profile());
          if (!definition) continue;
          if (is_rightful_definer(inquiry, missing, reference, *object, *definition)) return false;
          is_defined = true;
        }
        // The weak references that compilers write start with an underscore; any other is to an optional
        // part.
        return is_defined || (reference.weak && !name.starts_with('_'));
      });
}

// As an operator library does, whose constructors register it with a framework.
bool registers_itself(const Inquiry& inquiry, const LoadedObject& library) {
  return std::ranges::any_of(inquiry.process.bindings,
                             [&](const Binding& binding) {
                               return binding.user == &library && binding.definer &&
                                      binding.definer != &library &&
                                      !is_toolchain_runtime(binding.definer->path);
                             }) &&
         !is_toolchain_runtime(library.path) && has_constructors(*library.image);
}

// Such a file's dependencies are for those who link to it: libtorch.so has libtorch_cpu.so.
bool is_umbrella_over(const LoadedObject& user, std::string_view dependency) {
  const std::string stem = library_stem(user.path);
  const std::string other = library_stem(dependency);
  const bool bears_its_name = other.starts_with(stem + '_') || other.starts_with(stem + '-');
  return is_umbrella(*user.image) ||
         (bears_its_name && !user.image->is_program() && !imports_anything(*user.image));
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

// A library that has no use for any of its dependencies may be the front by which others reach them.
bool may_be_a_front(const Inquiry& inquiry, const LoadedObject& user, const LoadedObject& library) {
  if (user.image->is_program() || is_toolchain_runtime(library.path) ||
      !init_functions_of(*user.image).empty())
    return false;
  return std::ranges::none_of(user.requests, [&](const Request* request) {
    return request->object && !is_toolchain_runtime(request->name) &&
           inquiry.supplies(*request->object, user);
  });
}

}  // namespace

Explanation overlinked(const Inquiry& inquiry, const MissingLibrary& missing) {
  if (!missing.certainly_unused || missing.request.kind != Request::Kind::Needed) return std::nullopt;
  const std::string& name = missing.request.name;
  if (is_umbrella_over(missing.user(), name) ||
      !unless_damaged([&] { return !may_have_been_used(inquiry, missing.request); }))
    return std::nullopt;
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
    // Nothing links to a plugin without a soname, so it is an umbrella for nobody.
    const bool is_plugin =
        target.stage > 0 && target.dynamic().soname.empty() && !inquiry.process.program().path.empty();
    if (has_version_need || is_broken || inquiry.supplies(*library, target) ||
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
