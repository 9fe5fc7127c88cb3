#include "loader/references.hpp"

namespace ldwhy {
namespace {

class Collector {
 public:
  Collector(const DynamicInfo& dynamic, const Architecture& architecture, ReferenceFilter filter)
      : dynamic_(dynamic), architecture_(architecture), filter_(filter) {}

  void scan(const RelocationTable& table, bool in_plt_table) {
    for (uint64_t i = 0, count = table.size(); i < count; ++i) {
      const Relocation relocation = table.at(i);
      const RelocationKind kind = architecture_.classify(relocation.type);
      if (kind == RelocationKind::Unknown) {
        if (!found_.unknown_type) found_.unknown_type = relocation.type;
      } else if (kind == RelocationKind::Resolver) {
        found_.resolver_type = relocation.type;
      } else if (kind != RelocationKind::NoLookup) {
        add({.symbol = relocation.symbol,
             .kind = kind,
             .in_plt_table = in_plt_table,
             .uses_got = relocation.type == architecture_.got_relocation});
      }
    }
  }

  References take() { return std::move(found_); }

 private:
  void add(Reference reference) {
    const bool takes_static_tls =
        reference.kind == RelocationKind::TlsInitialExec || reference.kind == RelocationKind::TlsDescriptor;
    if (reference.symbol == 0 && !takes_static_tls) return;
    if (reference.symbol >= seen_.size()) {
      dynamic_.symbols.at(reference.symbol);  // Rejects an absurd index before it sizes the vector.
      seen_.resize(reference.symbol + size_t{1024});
    }
    const unsigned shape = reference.uses_got ? 0 : static_cast<unsigned>(reference.kind) - 2;
    const auto bit = static_cast<uint8_t>(1U << shape);
    if (seen_[reference.symbol] & bit) return;
    seen_[reference.symbol] |= bit;

    const Symbol symbol = dynamic_.symbols.at(reference.symbol);
    if (symbol.binding == STB_LOCAL || symbol.is_hidden()) {
      if (takes_static_tls) found_.list.push_back({.kind = reference.kind});
      return;
    }
    const bool only_needs_a_definition = !takes_static_tls && reference.kind != RelocationKind::Copy;
    if (filter_ == ReferenceFilter::ThatCanFail && only_needs_a_definition &&
        answers_itself(symbol, reference)) {
      return;
    }
    reference.hash = gnu_hash(dynamic_.symbols.name(symbol));
    reference.weak = symbol.binding == STB_WEAK;
    found_.list.push_back(reference);
  }

  // Under the rules of every loader, so IFUNCs and hidden versions, which musl cannot see, do not count.
  bool answers_itself(const Symbol& symbol, const Reference& reference) const {
    const bool plain = symbol.type == STT_FUNC || symbol.type == STT_OBJECT || symbol.type == STT_NOTYPE;
    return symbol.is_defined() && plain && symbol.value != 0 &&
           !(dynamic_.versions.entry(reference.symbol) & SymbolVersions::kHiddenBit) &&
           dynamic_.hash_table.certainly_reaches(reference.symbol);
  }

  const DynamicInfo& dynamic_;
  const Architecture& architecture_;
  ReferenceFilter filter_;
  std::vector<uint8_t> seen_;  // By symbol: a bit for each kind of reference.
  References found_;
};

}  // namespace

References collect_references(const DynamicInfo& dynamic, const Architecture& architecture,
                              ReferenceFilter filter) {
  Collector collector(dynamic, architecture, filter);
  collector.scan(dynamic.rel, false);
  collector.scan(dynamic.rela, false);
  collector.scan(dynamic.plt, true);
  return collector.take();
}

}  // namespace ldwhy
