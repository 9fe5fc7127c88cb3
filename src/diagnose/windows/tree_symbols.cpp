#include "diagnose/tree.hpp"
#include "loader/windows/windows_process.hpp"

namespace ldwhy {

void add_windows_symbols(const Process& process, DependencyTree& tree) {
  for (const DllBinding& binding : as_windows(process).bindings) {
    if (!matches_symbol(tree.symbol, binding.symbol)) continue;
    tree.bindings.push_back({.user = path_of(process, *binding.user),
                             .symbol = {std::string(binding.symbol)},
                             .definer = binding.definer ? path_of(process, *binding.definer) : ""});
  }
  for (const LoadedObject* object : process.load_order) {
    object->binary->for_each_export([&](const Definition& symbol) {
      if (matches_symbol(tree.symbol, symbol.name))
        tree.definitions.push_back({std::string(symbol.name), path_of(process, *object)});
    });
  }
}

}  // namespace ldwhy
