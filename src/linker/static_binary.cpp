#include "linker/input_files.hpp"
#include "support/format.hpp"

namespace ldwhy::linking {
namespace {

std::string_view version_in(std::string_view symbol) {
  return symbol.substr(std::min(without_version(symbol).size() + 1, symbol.size()));
}

Definition definition_of(const ObjectFile& object, const LinkSymbol& symbol) {
  const uint32_t index = object.first_global + static_cast<uint32_t>(&symbol - object.symbols.data());
  return {.name = without_version(symbol.name),
          .version = version_in(symbol.name),
          .is_default_version = version_in(symbol.name).empty(),
          .is_weak = symbol.weak,
          .is_function = symbol.is_function(),
          .is_absolute = symbol.section == LinkSymbol::kAbsolute,
          .size = object.sections ? object.table.at(index).size : 0};
}

}  // namespace

Binary::Kind StaticBinary::kind() const { return file_.object ? Kind::Object : Kind::Archive; }

std::string_view StaticBinary::bytes() const { return file_.image.bytes(); }

std::string StaticBinary::machine() const {
  const auto header = file_.header();
  return header ? machine_name(*header) : "";
}

void StaticBinary::for_each_object(const std::function<void(const ObjectFile&)>& visit) const {
  unless_damaged([&] {
    if (file_.object) return visit(*file_.object);
    for (const Member* member : file_.members()) {
      if (member->object) visit(*member->object);
    }
  });
}

void StaticBinary::for_each_import(const ImportVisitor& visit) const {
  for_each_object([&](const ObjectFile& object) {
    for (const LinkSymbol& symbol : object.symbols) {
      if (!symbol.is_defined())
        visit({without_version(symbol.name), version_in(symbol.name), "", symbol.weak});
    }
  });
}

void StaticBinary::for_each_export(const DefinitionVisitor& visit) const {
  for_each_object([&](const ObjectFile& object) {
    for (const LinkSymbol& symbol : object.symbols) {
      if (symbol.is_defined()) visit(definition_of(object, symbol));
    }
  });
}

void StaticBinary::for_each_hidden_definition(const DefinitionVisitor& visit) const {
  for_each_object(
      [&](const ObjectFile& object) { object.table.for_each_definition(object.first_global, visit); });
}

std::optional<Definition> StaticBinary::look_up(const HashedName& name, std::string_view version) const {
  return unless_damaged([&]() -> std::optional<Definition> {
    const ArchiveSymbol* entry =
        file_.find_in_index(version.empty() ? name : HashedName(format("{}@{}", name.text, version)));
    if (!entry) return std::nullopt;
    const auto& object = file_.object ? file_.object : file_.member_at(entry->member_offset).object;
    if (!object) return std::nullopt;
    for (const LinkSymbol& symbol : object->symbols) {
      if (symbol.is_defined() && symbol.name == entry->name) return definition_of(*object, symbol);
    }
    return std::nullopt;
  });
}

}  // namespace ldwhy::linking
