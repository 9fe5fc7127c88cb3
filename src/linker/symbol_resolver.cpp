#include "linker/symbol_resolver.hpp"

#include "support/format.hpp"
#include "support/text.hpp"

namespace ldwhy::linking {
namespace {

// The stronger of two definitions in object files wins.
int strength_of(const LinkSymbol& symbol) {
  if (symbol.weak) return 0;
  return symbol.kind == LinkSymbol::Kind::Common ? 1 : 2;
}

}  // namespace

SymbolResolver::SymbolResolver(LinkTrace& link_trace) : trace(link_trace) { trace.symbols.reserve(1 << 14); }

SymbolState& SymbolResolver::state_of(std::string_view name) {
  return trace.symbols.try_emplace(name, SymbolState{name}).first->second;
}

bool SymbolResolver::is_wanted(const SymbolState& symbol) const {
  if (symbol.is_defined()) return false;
  // Elsewhere, an object's weak reference makes the symbol weak whatever a library says.
  const bool library_counts = !symbol.used_by_object || trace.linker().family == LinkerProfile::Family::Bfd;
  return symbol.strongly_by_object || (symbol.strongly_by_library && library_counts);
}

void SymbolResolver::add_options() {
  const LinkLine& line = trace.line();
  for (const std::string& name : line.defined) state_of(name).is_given = true;
  for (const auto* names : {&line.wanted, &line.required}) {
    for (const std::string& name : *names) refer(nullptr, false, state_of(name));
  }
  if (!line.entry.empty()) refer(nullptr, false, state_of(line.entry));
}

void SymbolResolver::add_object(const Input& input, const SymbolState* pulled_for) {
  if (!taken_.emplace(&input, nullptr).second) return;
  add_symbols(trace.units.emplace_back(Unit{
      .input = &input, .object = &*input.file->object, .pulled_for = pulled_for ? pulled_for->name : ""}));
}

bool SymbolResolver::add_member(const Input& archive, const Member& member, const SymbolState* pulled_for) {
  if (!taken_.emplace(&archive, &member).second) return false;
  if (!member.object || !fit_together(trace.machine, member.object->header)) {
    using Reason = RefusedInput::Reason;
    trace.refused_inputs.push_back(
        {&archive, member.object ? Reason::WrongMachine : Reason::Damaged, member.damage, member.name});
    return false;
  }
  add_symbols(trace.units.emplace_back(Unit{&archive, &*member.object, &member,
                                            pulled_for ? pulled_for->first_user : nullptr,
                                            pulled_for ? pulled_for->name : ""}));
  return true;
}

void SymbolResolver::add_whole_archive(const Input& archive) {
  for (const Member* member : archive.file->members()) add_member(archive, *member, nullptr);
}

Unit* SymbolResolver::find_library(std::string_view needed_name) const {
  const auto found = libraries_.find(needed_name);
  return found == libraries_.end() ? nullptr : found->second;
}

Unit* SymbolResolver::add_library(const Input& input) {
  const bool is_needed = !input.named.mode.as_needed && !input.is_indirect;
  if (Unit* earlier = find_library(input.needed_name())) {
    earlier->is_needed |= is_needed;
    return nullptr;
  }
  Unit& unit = trace.units.emplace_back(Unit{.input = &input, .is_needed = is_needed});
  libraries_[input.needed_name()] = &unit;
  for (const LinkSymbol& symbol : input.file->dynamic_symbols()) {
    SymbolState& state = state_of(symbol.name);
    if (!symbol.is_defined()) {
      refer(&unit, symbol.weak, state);
    } else if (!state.is_defined() && !state.is_hidden) {
      state.definer = &unit;
      state.definition = &symbol;
    }
  }
  return &unit;
}

void SymbolResolver::drop_repeated_groups(Unit& unit) {
  if (unit.object->sections) unit.dropped.resize(unit.object->sections->all().size());
  for (const ComdatGroup& group : unit.object->groups) {
    if (signatures_.insert(group.signature).second) continue;
    for (const uint32_t section : group.sections) unit.dropped[section] = true;
  }
}

std::string_view SymbolResolver::unwrapped(std::string_view name) {
  constexpr std::string_view kReal = "__real_";
  const Strings& wrapped = trace.line().wrapped;
  if (has(wrapped, name)) return trace.made_names.emplace_back(format("__wrap_{}", name));
  return name.starts_with(kReal) && has(wrapped, name.substr(kReal.size())) ? name.substr(kReal.size())
                                                                            : name;
}

// Definitions come first, so that a reference that pulls a member in finds them.
void SymbolResolver::add_symbols(Unit& unit) {
  drop_repeated_groups(unit);
  const std::vector<LinkSymbol>& symbols = unit.object->symbols;
  unit.states.reserve(symbols.size());
  for (const LinkSymbol& symbol : symbols) {
    SymbolState& state = state_of(symbol.is_defined() ? symbol.name : unwrapped(symbol.name));
    unit.states.push_back(&state);
    state.is_hidden |= symbol.is_hidden();
    state.is_protected |= symbol.visibility == STV_PROTECTED;
    if (state.is_hidden && state.definer && !state.definer->object) state.definer = nullptr;
    if (symbol.is_defined() && !unit.drops(symbol.section)) define(unit, symbol, state);
  }
  for (size_t i = 0; i < symbols.size(); ++i) {
    if (!symbols[i].is_defined()) refer(&unit, symbols[i].weak, *unit.states[i]);
  }
}

void SymbolResolver::define(Unit& unit, const LinkSymbol& symbol, SymbolState& state) {
  // gold keeps a library that has once answered, even if an object file takes the symbol over.
  if (trace.linker().family == LinkerProfile::Family::Gold && state.definer && !state.definer->object &&
      state.strongly_by_object) {
    find_library(state.definer->input->needed_name())->is_needed = true;
  }
  if (!state.definer || !state.definer->object || strength_of(symbol) > strength_of(*state.definition)) {
    state.definer = &unit;
    state.definition = &symbol;
    return;
  }
  const bool are_constants =
      symbol.section == LinkSymbol::kAbsolute && state.definition->section == symbol.section;
  const bool is_link_once =
      unit.object->sections && symbol.section < unit.dropped.size() &&
      unit.object->sections->name(unit.object->sections->all()[symbol.section]).starts_with(".gnu.linkonce");
  if (strength_of(symbol) == 2 && state.definer != &unit && !are_constants && !is_link_once &&
      !trace.line().allows_duplicates) {
    trace.duplicates.push_back({symbol.name, state.definer, &unit});
  }
}

void SymbolResolver::refer(const Unit* user, bool weak, SymbolState& state) {
  const bool was_wanted = is_wanted(state);
  const bool by_object = !user || user->object;
  (by_object ? state.used_by_object : state.used_by_library) = true;
  if (weak) return;
  (by_object ? state.strongly_by_object : state.strongly_by_library) = true;
  if (!state.first_user) state.first_user = user;
  demand_ += !was_wanted && is_wanted(state);
  if (on_wanted && !state.is_defined()) on_wanted(state);
}

}  // namespace ldwhy::linking
