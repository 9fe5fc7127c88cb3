#include "knowledge/symbol_history.hpp"

#include <array>
#include <ranges>

#include "knowledge/embedded.hpp"
#include "support/bytes.hpp"
#include "support/errors.hpp"
#include "symbols/symbol_key.hpp"

EMBED_DATA(torch_symbols, "torch.symbols")

namespace ldwhy {
namespace {

constexpr std::array kTables{torch_symbols};

// Read in place. docs/symbol-history.md has the format.
class History {
 public:
  explicit History(std::string_view table) {
    if (!table.starts_with(kMagic)) throw FormatError(kField, "is of an unknown format");
    const Bytes bytes = Bytes(table, std::endian::little).from(kMagic.size(), kField);
    const Bytes title = bytes.slice(kCountsSize, bytes.u32(0, kField), kField);
    releases_ = tokens(title.view());
    if (releases_.size() < 2) throw FormatError(kField, "names no release");
    host_ = releases_.front();
    releases_.erase(releases_.begin());
    masks_ = bytes.array(kCountsSize + title.size(), bytes.u32(4, kField), mask_size(), kField);
    entries_ =
        bytes.array(kCountsSize + title.size() + masks_.size(), bytes.u32(8, kField), kEntrySize, kField);
  }

  std::string_view host() const { return host_; }
  const std::vector<std::string_view>& releases() const { return releases_; }

  // A bit for each release that has the name. Empty if none does.
  Bytes mask_of(uint64_t key) const {
    const auto key_at = [&](uint32_t entry) { return entries_.u64(entry * kEntrySize, kField); };
    const auto entries = std::views::iota(uint32_t{0}, static_cast<uint32_t>(entries_.size() / kEntrySize));
    const auto found = std::ranges::lower_bound(entries, key, {}, key_at);
    if (found == entries.end() || key_at(*found) != key) return {};
    const uint16_t mask = entries_.u16(*found * kEntrySize + sizeof key, kField);
    return masks_.slice(mask * mask_size(), mask_size(), kField);
  }

  static bool has_release(const Bytes& mask, size_t release) {
    return (mask.u8(release / 8, kField) >> (release % 8) & 1) != 0;
  }

 private:
  static constexpr std::string_view kMagic = "ldwhySH1";
  static constexpr uint64_t kCountsSize = 12;
  static constexpr uint64_t kEntrySize = 10;
  static constexpr const char* kField = "the symbol history";

  uint64_t mask_size() const { return (releases_.size() + 7) / 8; }

  std::string_view host_;
  std::vector<std::string_view> releases_;
  Bytes masks_;
  Bytes entries_;
};

}  // namespace

std::optional<BuiltFor> releases_exporting(const std::vector<std::string_view>& symbols,
                                           std::string_view table) {
  const History history(table);
  std::vector<Bytes> masks;
  for (const std::string_view symbol : symbols) {
    const std::optional<uint64_t> key = symbol_key(symbol);
    if (const Bytes mask = key ? history.mask_of(*key) : Bytes(); !mask.empty()) masks.push_back(mask);
  }
  if (masks.empty()) return std::nullopt;

  Strings releases;
  for (size_t release = 0; release < history.releases().size(); ++release) {
    if (std::ranges::all_of(masks, [&](const Bytes& mask) { return History::has_release(mask, release); }))
      releases.emplace_back(history.releases()[release]);
  }
  if (releases.empty()) return std::nullopt;
  return BuiltFor{.host = history.host(),
                  .releases = releases,
                  .reaches_oldest = releases.front() == history.releases().front(),
                  .reaches_newest = releases.back() == history.releases().back()};
}

std::optional<BuiltFor> releases_exporting(const std::vector<std::string_view>& symbols) {
  for (const auto table : kTables) {
    if (auto found = releases_exporting(symbols, table())) return found;
  }
  return std::nullopt;
}

Strings recorded_releases(std::string_view host) {
  for (const auto table : kTables) {
    if (const History history(table()); history.host() == host)
      return {history.releases().begin(), history.releases().end()};
  }
  return {};
}

}  // namespace ldwhy
