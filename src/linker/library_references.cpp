#include "linker/find_inputs.hpp"
#include "linker/steps.hpp"
#include "support/text.hpp"

namespace ldwhy::linking {
namespace {

using LibraryCheck = LinkerProfile::LibraryCheck;

bool checks_libraries(const LinkTrace& trace) {
  return !trace.line().allows_undefined_in_libraries.value_or(trace.line().is_shared());
}

bool serves_objects(const LinkTrace& trace, const Unit& library) {
  return std::ranges::any_of(library.input->file->dynamic_symbols(), [&](const LinkSymbol& symbol) {
    const SymbolState* state = trace.find(symbol.name);
    return state->definer == &library && state->strongly_by_object;
  });
}

// The loader would take an old version for a reference without one, and a program's own for one with.
bool has_other_version(const LinkTrace& trace, std::string_view name) {
  const SymbolState* plain = trace.find(without_version(name));
  if (contains(name, "@")) return plain && plain->is_defined_here();
  return std::ranges::any_of(trace.units, [&](const Unit& unit) {
    return !unit.object && unit.is_needed && unit.input->file->image.dynamic->find_export(HashedName(name));
  });
}

bool is_checked(const SymbolResolver& resolver, const Unit& library) {
  switch (resolver.trace.linker().library_check) {
    case LibraryCheck::WithDependencies: return true;
    case LibraryCheck::Never: return false;
    case LibraryCheck::IfDependenciesAreInputs: break;
  }
  return std::ranges::all_of(
      library.input->file->image.dynamic->dependencies,
      [&](const ElfDependency& dependency) { return resolver.find_library(dependency.name); });
}

void check_reference(LinkTrace& trace, const Unit& library, const SymbolState& symbol) {
  if (symbol.definer && symbol.definer->object && !trace.is_exported(symbol)) {
    if (trace.linker().refuses_hidden_for_library && !has_other_version(trace, symbol.name)) {
      trace.hidden_from_libraries.push_back({symbol.name, symbol.definer, &library});
    }
    return;
  }
  // A reference from an object file decides how the symbol is reported, or that it is weak.
  if (symbol.is_defined() || symbol.used_by_object || has(trace.line().ignored, symbol.name)) return;
  if (has_other_version(trace, symbol.name) || is_provided_by_linker(trace, symbol.name)) return;
  trace.open_references.push_back({symbol.name, &library});
}

}  // namespace

void add_dependencies(const LinkEnvironment& environment, SymbolResolver& resolver) {
  LinkTrace& trace = resolver.trace;
  if (trace.linker().library_check != LibraryCheck::WithDependencies) return;
  // The list grows as it is read.
  for (size_t next = 0; next < trace.units.size();) {
    const Unit& user = trace.units[next++];
    const InputMode mode{.copies_needed = user.input->named.mode.copies_needed};
    if (user.object || (!checks_libraries(trace) && !mode.copies_needed)) continue;
    for (const ElfDependency& dependency : user.input->file->image.dynamic->dependencies) {
      if (dependency.kind != ElfDependency::Kind::Needed || resolver.find_library(dependency.name)) continue;
      const auto path =
          find_dependency(environment.cache, trace, *user.input, dependency.name, environment.loader_folders);
      if (!path) {
        trace.absent_dependencies.push_back({dependency.name, &user});
        continue;
      }
      const NamedInput named{NamedInput::Kind::Path, std::string(dependency.name), mode,
                             user.input->named.origin};
      Unit* unit = resolver.add_library(
          trace.inputs.emplace_back(Input{*path, *environment.cache.open(*path), named, "", true}));
      if (!unit) continue;
      unit->pulled_by = &user;
      unit->is_needed = mode.copies_needed && serves_objects(trace, *unit);
    }
  }
}

void check_library_references(SymbolResolver& resolver) {
  LinkTrace& trace = resolver.trace;
  if (!checks_libraries(trace)) return;
  for (const Unit& library : trace.units) {
    if (library.object || !is_checked(resolver, library)) continue;
    for (const LinkSymbol& symbol : library.input->file->dynamic_symbols()) {
      if (!symbol.is_defined() && !symbol.weak) check_reference(trace, library, *trace.find(symbol.name));
    }
  }
}

}  // namespace ldwhy::linking
