#include "formats/pe/resources.hpp"

#include <optional>

#include "support/format.hpp"

namespace ldwhy {
namespace {

constexpr uint32_t kVersionType = 16, kManifestType = 24;
constexpr uint32_t kIsFolder = 0x80000000;
constexpr std::optional<uint32_t> kAny;

// Where the folder's entry of that number leads.
std::optional<uint32_t> entry_of(const Bytes& folder, std::optional<uint32_t> number) {
  const uint64_t count =
      uint64_t{folder.u16(12, "NumberOfNamedEntries")} + folder.u16(14, "NumberOfIdEntries");
  for (uint64_t at = 16; at < 16 + 8 * count; at += 8) {
    if (!number || folder.u32(at, "a resource's name") == *number)
      return folder.u32(at + 4, "OffsetToData") & ~kIsFolder;
  }
  return std::nullopt;
}

// The tree has three levels: type, name and language.
Bytes resource(const PeFile& file, uint32_t type, std::optional<uint32_t> name) {
  const uint32_t address = file.table(PeFile::Table::Resources).address;
  if (address == 0) return {};
  const Bytes tree = file.at(address, "the resource table");
  Bytes node = tree;
  for (const std::optional<uint32_t> number : {std::optional(type), name, kAny}) {
    const auto next = entry_of(node, number);
    if (!next) return {};
    node = tree.from(*next, "OffsetToData");
  }
  return file.at(node.u32(0, "a resource"), "a resource").slice(0, node.u32(4, "Size"), "a resource's size");
}

}  // namespace

std::string read_file_version(const PeFile& file) {
  constexpr uint64_t kFixedPart = 40;
  constexpr uint32_t kMark = 0xfeef04bd;
  const Bytes version = resource(file, kVersionType, kAny);
  if (version.empty() || version.u32(kFixedPart, "dwSignature") != kMark) return "";
  const uint32_t high = version.u32(kFixedPart + 8, "dwFileVersionMS");
  const uint32_t low = version.u32(kFixedPart + 12, "dwFileVersionLS");
  return format("{}.{}.{}.{}", high >> 16, high & 0xffff, low >> 16, low & 0xffff);
}

std::string_view read_manifest(const PeFile& file) {
  return resource(file, kManifestType, file.is_library() ? 2 : 1).view();
}

}  // namespace ldwhy
