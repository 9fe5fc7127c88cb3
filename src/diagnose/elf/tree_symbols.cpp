#include <utility>

#include "diagnose/tree.hpp"
#include "loader/elf/elf_process.hpp"

namespace ldwhy {

void add_bindings(const Process& process, DependencyTree& tree) {
  for (const Binding& binding : as_elf(process).bindings) {
    const DynamicInfo& user = dynamic_of(*binding.user);
    const std::string_view name = user.symbols.name_at(binding.reference.symbol);
    if (!matches_symbol(tree.symbol, name)) continue;
    const VersionNeed wanted = as_need(user.versions.of_symbol(binding.reference.symbol));
    const VersionNeed offered = as_need(
        binding.definer ? dynamic_of(*binding.definer).versions.of_symbol(binding.definition) : nullptr);
    tree.bindings.push_back({.user = path_of(process, *binding.user),
                             .symbol = {std::string(name), std::string(wanted.name)},
                             .definer = binding.definer ? path_of(process, *binding.definer) : "",
                             .defined_version = std::string(offered.name),
                             .weak = binding.reference.weak});
  }
}

void add_definitions(const Process& process, DependencyTree& tree) {
  for (const LoadedObject* object : process.load_order) {
    std::string_view previous;
    try {
      dynamic_of(*object).for_each_export([&](std::string_view name, uint32_t) {
        if (std::exchange(previous, name) != name && matches_symbol(tree.symbol, name)) {
          tree.definitions.push_back({std::string(name), path_of(process, *object)});
        }
      });
    } catch (const FormatError& error) {
      tree.report.problems.push_back(path_of(process, *object) + ": " + error.what());
    }
  }
}

}  // namespace ldwhy
