#include "linker/simulate.hpp"

#include "linker/find_inputs.hpp"
#include "linker/steps.hpp"
#include "support/format.hpp"
#include "support/text.hpp"

namespace ldwhy::linking {
namespace {

// Reads the tables that the later steps take for granted.
void refuse_unusable_libraries(LinkTrace& trace) {
  for (const Input& input : trace.inputs) {
    try {
      if (input.file->kind == InputFile::Kind::Shared) input.file->dynamic_symbols();
      if (input.file->kind != InputFile::Kind::Archive) continue;
      if (input.file->lacks_index() && trace.linker().needs_archive_index &&
          !input.named.mode.whole_archive) {
        trace.refused_inputs.push_back({&input, RefusedInput::Reason::NoIndex});
      }
    } catch (const FormatError& error) {
      trace.refused_inputs.push_back({&input, RefusedInput::Reason::Damaged, error.what()});
    }
  }
}

void select_units(SymbolResolver& resolver) {
  switch (resolver.trace.linker().archives) {
    case LinkerProfile::Archives::InOrder: return select_in_order(resolver);
    case LinkerProfile::Archives::Remembered: return select_remembering(resolver);
    case LinkerProfile::Archives::Ranked: return select_by_rank(resolver);
  }
}

// A symbol matters only if code that stays in the output has a relocation against it.
std::vector<bool> scan_relocations(LinkTrace& trace, const Unit& unit) {
  const ObjectFile& object = *unit.object;
  std::vector<bool> is_used(object.symbols.size(), !object.sections);
  if (!object.sections) return is_used;
  std::optional<FixedAddress> fixed;
  const bool must_be_movable = trace.line().is_position_independent();
  for (const Section& table : object.sections->all()) {
    if (table.type != SHT_REL && table.type != SHT_RELA) continue;
    const Section& section = object.sections->at(table.info, "sh_info");
    if (unit.dropped[table.info] || !(section.flags & SHF_ALLOC)) continue;
    const bool is_unwind_table = object.sections->name(section) == ".eh_frame";
    object.sections->relocations(table).for_each([&](const Relocation& relocation) {
      if (relocation.symbol >= std::max(object.table.capacity(), 1U))
        throw FormatError("r_info", "names no symbol");
      if (relocation.symbol >= std::max(object.first_global, 1U))
        is_used[relocation.symbol - object.first_global] = true;
      if (!must_be_movable || is_unwind_table || (fixed && fixed->is_refused)) return;
      const auto found = find_fixed_address(trace, unit, section, relocation);
      if (found && (!fixed || found->is_refused)) fixed = found;
    });
  }
  if (fixed) trace.fixed_addresses.push_back(*fixed);
  return is_used;
}

bool is_open(const LinkTrace& trace, const LinkSymbol& reference, const SymbolState& symbol, bool is_used) {
  if (reference.is_defined()) return false;
  // GNU ld sees the definition in a library that it found by itself, and refuses to use it.
  if (symbol.definer)
    return !reference.weak && symbol.definer->input->is_indirect && !symbol.definer->is_needed;
  // One strong reference makes all of them strong; for GNU ld, even one from a library.
  const bool is_strong = symbol.strongly_by_object ||
                         (symbol.strongly_by_library && trace.linker().family == LinkerProfile::Family::Bfd);
  return is_used && is_strong && !symbol.is_given && !has(trace.line().ignored, symbol.name) &&
         !is_provided_by_linker(trace, symbol.name);
}

void check_object(LinkTrace& trace, const Unit& unit) try {
  const std::vector<bool> is_used = scan_relocations(trace, unit);
  for (size_t i = 0; i < is_used.size(); ++i) {
    SymbolState& symbol = *unit.states[i];
    symbol.used_by_live_code |= is_used[i];
    if (is_open(trace, unit.object->symbols[i], symbol, is_used[i])) {
      const bool is_anothers = unit.object->symbols[i].weak && symbol.first_user;
      trace.open_references.push_back(
          {symbol.name, is_anothers ? symbol.first_user : &unit, symbol.is_hidden});
    }
  }
} catch (const FormatError& error) {
  trace.refused_inputs.push_back(
      {unit.input, RefusedInput::Reason::Damaged, error.what(), unit.member ? unit.member->name : ""});
}

// For the linkers that decide on --as-needed once every symbol is resolved.
void mark_used_libraries(LinkTrace& trace) {
  const bool live_only = trace.linker().counts_live_uses_only && trace.line().collects_garbage;
  std::unordered_set<const Unit*> used;
  for (const auto& [name, symbol] : trace.symbols) {
    if (symbol.definer && symbol.strongly_by_object && (symbol.used_by_live_code || !live_only)) {
      used.insert(symbol.definer);
    }
  }
  for (Unit& unit : trace.units) unit.is_needed |= !unit.object && used.contains(&unit);
}

// mold looks for duplicates only after it has collected the garbage.
void forget_dropped_duplicates(LinkTrace& trace) {
  if (trace.linker().family != LinkerProfile::Family::Mold) return;
  std::erase_if(trace.duplicates, [](const DuplicateDefinition& duplicate) {
    const Unit& loser = *duplicate.second;
    return loser.drops(
        std::ranges::find(loser.object->symbols, duplicate.symbol, &LinkSymbol::name)->section);
  });
}

void resolve(const LinkEnvironment& environment, LinkTrace& trace) {
  SymbolResolver resolver(trace);
  select_units(resolver);
  if (trace.line().kind == OutputKind::Relocatable || !trace.refused_inputs.empty()) return;
  add_dependencies(environment, resolver);
  if (trace.line().collects_garbage) drop_unreachable_sections(trace);
  forget_dropped_duplicates(trace);
  for (const Unit& unit : trace.units) {
    if (unit.object) check_object(trace, unit);
  }
  for (const std::string& name : trace.line().required) {
    if (!trace.find(name)->is_defined()) trace.open_references.push_back({name});
  }
  if (!trace.linker().drops_libraries_at_once) mark_used_libraries(trace);
  check_library_references(resolver);
}

}  // namespace

std::unique_ptr<LinkTrace> simulate_link(const LinkEnvironment& environment, const LinkCommand& command,
                                         const std::string& embedded) {
  auto trace = std::make_unique<LinkTrace>(command, environment.toolchain.call_of(command));
  std::vector<NamedInput>& inputs = trace->call.line.inputs;
  if (const auto whole = std::ranges::find(inputs, embedded, &NamedInput::name); whole != inputs.end()) {
    whole->mode.whole_archive = true;
  }
  find_inputs(environment.cache, *trace);
  refuse_unusable_libraries(*trace);
  try {
    if (trace->missing_inputs.empty() && trace->refused_inputs.empty()) resolve(environment, *trace);
  } catch (const FormatError& error) {
    throw UsageError(format("an input of {} is damaged: {}", trace->line().output, error.what()));
  }
  return trace;
}

}  // namespace ldwhy::linking
