#include "loader/elf/elf_process.hpp"

namespace ldwhy {

bool ElfProcess::could_load(const Binary& binary) const {
  const Image* image = if_image(binary);
  return image && image->dynamic && vet_header(*image, *runtime) == Rejection::None && !image->is_program() &&
         vet_mapping(*image, *runtime) == Rejection::None &&
         linked_libc(*image).value_or(profile().libc) == profile().libc;
}

std::optional<Definition> ElfProcess::would_bind(const Binary& binary, const Fault& fault) const {
  const Image* image = if_image(binary);
  if (!image || !image->dynamic || !image->dynamic->hash_table.may_hold(fault.symbol.hash))
    return std::nullopt;
  return unless_damaged([&]() -> std::optional<Definition> {
    const Wanted wanted{fault.symbol, dynamic_of(*fault.object).versions.of_symbol(fault.symbol_index)};
    const auto index = find_definition(*image->dynamic, wanted, profile());
    if (!index) return std::nullopt;
    return image->dynamic->definition_at(*index, fault.symbol.text);
  });
}

bool ElfProcess::supplies(const LoadedObject& library, const LoadedObject& user) const {
  const auto is_answered = [&](const Reference& reference) {
    return reference.symbol != 0 &&
           find_definition(dynamic_of(library), wanted_by(dynamic_of(user), reference), profile());
  };
  return unless_damaged([&] {
    return std::ranges::any_of(image_of(user).references(ReferenceFilter::ThatCanFail).list, is_answered);
  });
}

const Version* version_of(const Fault& fault) {
  const SymbolVersions& versions = dynamic_of(*fault.object).versions;
  if (fault.symbol_index)
    return fault.asked_version.empty() ? nullptr : versions.of_symbol(fault.symbol_index);
  const bool is_about_version = fault.kind == FaultKind::MissingVersion ||
                                fault.kind == FaultKind::LibraryWithoutVersions ||
                                fault.kind == FaultKind::VersionedLibraryNotLoaded;
  return is_about_version ? &versions.needed()[static_cast<size_t>(fault.number)] : nullptr;
}

}  // namespace ldwhy
