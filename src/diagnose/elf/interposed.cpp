#include "diagnose/elf/faults.hpp"
#include "findings/facts/files.hpp"
#include "knowledge/library_names.hpp"
#include "loader/elf/elf_process.hpp"

namespace ldwhy {
namespace {

// Sharing is the design for inline functions and templates, and for data that the program has copied.
bool is_captured(const LoadInquiry& inquiry, const Binding& binding) {
  if (!binding.definer || binding.definer == binding.user || binding.reference.kind == RelocationKind::Copy)
    return false;
  const Symbol own = dynamic_of(*binding.user).symbols.at(binding.reference.symbol);
  const Symbol captor = dynamic_of(*binding.definer).symbols.at(binding.definition);
  if (!own.is_defined() || own.binding != STB_GLOBAL || own.type == STT_NOTYPE || !captor.is_defined())
    return false;
  return binding.definer != &inquiry.process.program() ||
         std::ranges::none_of(as_elf(inquiry.process).bindings, [&](const Binding& other) {
           return other.reference.kind == RelocationKind::Copy &&
                  dynamic_of(*other.user).symbols.at(other.reference.symbol).value == captor.value;
         });
}

}  // namespace

void audit_interposition(const LoadInquiry& inquiry, Findings& findings) {
  for (const LoadedObject* library : dependency_closure(*inquiry.process.target)) {
    // Replacing malloc or operator new is what these allow on purpose.
    if (is_toolchain_runtime(library->path)) continue;
    std::map<std::string, Strings> names_by_captor;
    for (const Binding& binding : as_elf(inquiry.process).bindings) {
      if (binding.user == library && is_captured(inquiry, binding)) {
        add_once(names_by_captor[binding.definer->path],
                 dynamic_of(*library).symbols.name_at(binding.reference.symbol));
      }
    }
    for (const auto& [captor, names] : names_by_captor) {
      const Symbols what(names[0], names.size());
      Finding& finding = findings.emplace_back(
          inquiry.warning(Cause::Interposed, *library, fact::is_interposed(library->path, what)));
      finding.root += ' ' + captor;
      for (const std::string& name : names) finding.symbols.push_back({name});
      finding.add(fact::comes_earlier(inquiry.describe(captor), what));
      finding.remedies = {remedy::hide_symbols(library->path), remedy::bind_locally()};
    }
  }
}

}  // namespace ldwhy
