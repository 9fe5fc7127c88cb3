#include "linker/trace.hpp"

#include "support/paths.hpp"
#include "support/text.hpp"

namespace ldwhy::linking {

std::string Input::needed_name() const {
  if (!file->soname().empty()) return std::string(file->soname());
  return named.kind == NamedInput::Kind::Library ? std::string(base_name(path)) : named.name;
}

const SymbolState* LinkTrace::find(std::string_view name) const {
  const auto found = symbols.find(name);
  return found == symbols.end() ? nullptr : &found->second;
}

bool LinkTrace::is_exported(const SymbolState& symbol) const {
  if (!symbol.definer || !symbol.definer->object || symbol.is_hidden || versions.hides(symbol.name))
    return false;
  const Strings& archives = line().unexported_archives;
  if (symbol.definer->member &&
      (has(archives, "ALL") || has(archives, base_name(symbol.definer->input->path)))) {
    return false;
  }
  return line().is_shared() || line().exports_all || symbol.used_by_library ||
         (dynamic_list && dynamic_list->match(symbol.name) > 0) ||
         std::ranges::any_of(line().exported,
                             [&](const std::string& glob) { return matches_glob(glob, symbol.name); });
}

bool LinkTrace::is_preemptible(const SymbolState& symbol) const {
  if (symbol.is_hidden || symbol.is_protected || symbol.is_given) return false;
  if (!symbol.is_defined_here()) return true;
  if (!line().is_shared() || !is_exported(symbol)) return false;
  if (dynamic_list) return dynamic_list->match(symbol.name) > 0;
  return !line().symbolic && !(line().symbolic_functions && symbol.definition->is_function());
}

}  // namespace ldwhy::linking
