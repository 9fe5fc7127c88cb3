#include "formats/pe/api_sets.hpp"

#include "support/bytes.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace ldwhy {
namespace {

constexpr uint32_t kVersionOfWindows10 = 6;
constexpr uint64_t kEntrySize = 24;
constexpr uint32_t kLongestName = 512;

// An offset and a length, of ASCII in UTF-16.
std::string name_at(const Bytes& schema, const Bytes& reference) {
  const uint32_t length = reference.u32(4, "NameLength");
  if (length > kLongestName) throw FormatError("NameLength", "is too large");
  std::string name(schema.slice(reference.u32(0, "NameOffset"), length, "NameOffset").view());
  std::erase(name, '\0');
  return name;
}

}  // namespace

std::string api_set_key(std::string_view name) { return lowercase(name.substr(0, name.rfind('-'))); }

std::map<std::string, std::string> read_api_sets(std::string_view section) {
  const Bytes schema(section, std::endian::little);
  std::map<std::string, std::string> hosts;
  if (schema.u32(0, "Version") != kVersionOfWindows10) return hosts;
  const Bytes entries =
      schema.array(schema.u32(16, "EntryOffset"), schema.u32(12, "Count"), kEntrySize, "Count");
  for (uint64_t at = 0; at < entries.size(); at += kEntrySize) {
    std::string& host = hosts[api_set_key(name_at(schema, entries.from(at + 4, "NameOffset")))];
    // The first value serves all but the few importers that the others name.
    if (entries.u32(at + 20, "ValueCount") != 0)
      host = name_at(schema, schema.from(uint64_t{entries.u32(at + 16, "ValueOffset")} + 12, "ValueOffset"));
  }
  return hosts;
}

}  // namespace ldwhy
