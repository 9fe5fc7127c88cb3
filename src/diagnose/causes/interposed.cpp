#include "diagnose/causes/causes.hpp"
#include "diagnose/wording.hpp"
#include "knowledge/library_names.hpp"
#include "support/format.hpp"
#include "support/text.hpp"
#include "symbols/cxx_names.hpp"

namespace ldwhy {
namespace {

// Sharing is the design for inline functions and templates, and for data that the program has copied.
bool is_captured(const Inquiry& inquiry, const Binding& binding) {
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

void audit_interposition(const Inquiry& inquiry, std::vector<Finding>& findings) {
  for (const LoadedObject* library : dependency_closure(*inquiry.process.target)) {
    // Replacing malloc or operator new is what these allow on purpose.
    if (is_toolchain_runtime(library->path)) continue;
    std::map<std::string, std::vector<std::string>> names_by_captor;
    for (const Binding& binding : as_elf(inquiry.process).bindings) {
      if (binding.user == library && is_captured(inquiry, binding)) {
        add_once(names_by_captor[binding.definer->path],
                 dynamic_of(*library).symbols.name_at(binding.reference.symbol));
      }
    }
    for (const auto& [captor, names] : names_by_captor) {
      const std::string what =
          names.size() == 1 ? qualified_name(names[0]) : count_of(names.size(), "symbol");
      Finding finding = inquiry.finding(
          Cause::Interposed, *library,
          format("{} defines {}, but its own uses go to another file", name_of(*library), what));
      finding.severity = Severity::Warning;
      finding.root += ' ' + captor;
      for (const std::string& name : names) finding.symbols.push_back({name});
      finding.evidence.push_back(format("{} comes earlier in the scope and defines {} too.",
                                        inquiry.describe(captor), all_of_them(names.size())));
      finding.fixes = {{format("hide what {} need not export, with -fvisibility=hidden, a version script or "
                               "-Wl,--exclude-libs,ALL",
                               name_of(*library))},
                       {"rename the symbols, or link it with -Wl,-Bsymbolic-functions"}};
      findings.push_back(std::move(finding));
    }
  }
}

}  // namespace ldwhy
