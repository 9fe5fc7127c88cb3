#include "formats/pe/exports.hpp"

namespace ldwhy {
namespace {

// Ordinals have 16 bits, and few have a second name.
constexpr uint64_t kMostNames = 1 << 17;

}  // namespace

PeExports::PeExports(const PeFile& file) : file_(file), span_(file.table(PeFile::Table::Exports)) {
  if (span_.address == 0) return;
  const Bytes table = file.at(span_.address, "the export table");
  const auto list = [&](uint64_t pointer, uint64_t count, uint64_t size, const char* field) {
    return count == 0 ? Bytes() : file.at(table.u32(pointer, field), field).array(0, count, size, field);
  };
  const uint64_t names = table.u32(24, "NumberOfNames");
  if (names > kMostNames) throw FormatError("NumberOfNames", "is too large");
  first_ordinal_ = table.u32(16, "Base");
  addresses_ = list(28, table.u32(20, "NumberOfFunctions"), 4, "AddressOfFunctions");
  names_ = list(32, names, 4, "AddressOfNames");
  slots_ = list(36, names, 2, "AddressOfNameOrdinals");
}

std::string_view PeExports::name_of(uint64_t position) const {
  return file_.name_at(names_.u32(position * 4, "AddressOfNames"), "an exported name");
}

std::optional<Definition> PeExports::definition(std::string_view name, uint64_t slot) const {
  const uint32_t address = slot < addresses_.size() / 4 ? addresses_.u32(slot * 4, "AddressOfFunctions") : 0;
  if (address == 0) return std::nullopt;
  const bool is_forwarded = address >= span_.address && address - span_.address < span_.size;
  return Definition{.name = name, .forwarded_to = is_forwarded ? file_.name_at(address, "a forwarder") : ""};
}

std::optional<Definition> PeExports::find(std::string_view name) const {
  if (const auto ordinal = name.starts_with('#') ? parse_number(name.substr(1)) : std::nullopt)
    return definition(name, *ordinal - first_ordinal_);
  for (uint64_t low = 0, high = names_.size() / 4; low < high;) {
    const uint64_t middle = (low + high) / 2;
    const std::string_view there = name_of(middle);
    if (there == name) return definition(there, slots_.u16(middle * 2, "AddressOfNameOrdinals"));
    if (there < name) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return std::nullopt;
}

void PeExports::for_each(const DefinitionVisitor& visit) const {
  for (uint64_t position = 0; position < names_.size() / 4; ++position) {
    if (const auto found = definition(name_of(position), slots_.u16(position * 2, "AddressOfNameOrdinals")))
      visit(*found);
  }
}

Forward::Forward(std::string_view text)
    : library(text.substr(0, text.rfind('.'))), symbol(text.substr(text.rfind('.') + 1)) {}

}  // namespace ldwhy
