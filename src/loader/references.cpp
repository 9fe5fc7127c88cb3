#include "loader/references.hpp"

namespace ldwhy {
namespace {

// How many symbols ahead names are fetched from memory.
constexpr size_t kLookAhead = 12;
// For each name that is needed.
constexpr size_t kBytesOfNamesWorthWarming = 512;

// What the relocations need to know of one symbol.
struct Use {
  uint8_t kinds_listed = 0;  // A bit for each kind of reference.
  bool referenced : 1 = false;
  bool local : 1 = false;
  bool weak : 1 = false;
  bool answers_itself : 1 = false;
};

// Relocations name symbols in no order, so the symbols are read in a pass of their own, in table order.
class Collector {
 public:
  Collector(const DynamicInfo& dynamic, const Architecture& architecture, ReferenceFilter filter)
      : dynamic_(dynamic), architecture_(architecture), filter_(filter) {}

  References collect() {
    for_each_reference([&](const Reference& reference) { mark(reference.symbol); });
    read_marked_symbols();
    for_each_reference([&](const Reference& reference) { add(reference); });
    return std::move(found_);
  }

 private:
  template <class Visit>
  void for_each_reference(const Visit& visit) {
    uint32_t type = 0;
    RelocationKind kind = architecture_.classify(type);
    for (const RelocationTable* table : {&dynamic_.rel, &dynamic_.rela, &dynamic_.plt}) {
      table->for_each([&](const Relocation& relocation) {
        if (relocation.type != type) kind = architecture_.classify(type = relocation.type);
        if (kind == RelocationKind::Unknown) {
          if (!found_.unknown_type) found_.unknown_type = type;
        } else if (kind == RelocationKind::Resolver) {
          found_.resolver_type = type;
        } else if (kind != RelocationKind::NoLookup) {
          visit({.symbol = relocation.symbol,
                 .kind = kind,
                 .in_plt_table = table == &dynamic_.plt,
                 .uses_got = type == architecture_.got_relocation});
        }
      });
    }
  }

  void mark(uint32_t symbol) {
    if (symbol >= uses_.size()) {
      dynamic_.symbols.at(symbol);  // Rejects an absurd index before it sizes the vector.
      uses_.resize(symbol + size_t{64});
    }
    uses_[symbol].referenced = true;
  }

  void read_marked_symbols() {
    std::vector<uint32_t> marked;
    marked.reserve(uses_.size());
    for (uint32_t index = 0; index < uses_.size(); ++index) {
      if (uses_[index].referenced) marked.push_back(index);
    }
    const bool reads_most_names = marked.size() * kBytesOfNamesWorthWarming > dynamic_.stated_string_size;
    if (reads_most_names) dynamic_.symbols.strings().warm(dynamic_.stated_string_size);
    hashes_.resize(uses_.size());
    for (size_t i = 0; i < marked.size(); ++i) {
      if (i + 2 * kLookAhead < marked.size()) dynamic_.symbols.prefetch(marked[i + 2 * kLookAhead]);
      if (i + kLookAhead < marked.size()) dynamic_.symbols.prefetch_name(marked[i + kLookAhead]);
      read_symbol(marked[i]);
    }
  }

  void read_symbol(uint32_t index) {
    const Symbol symbol = dynamic_.symbols.at(index);
    Use& use = uses_[index];
    use.local = index == 0 || symbol.binding == STB_LOCAL || symbol.is_hidden();
    if (use.local) return;
    const HashedName name(dynamic_.symbols.name(symbol));
    hashes_[index] = name.hash;
    use.weak = symbol.binding == STB_WEAK;
    use.answers_itself = filter_ == ReferenceFilter::ThatCanFail && suits_every_loader(symbol, index) &&
                         dynamic_.hash_table.reaches(name, index);
  }

  // So IFUNCs and hidden versions, which musl cannot see, do not count.
  bool suits_every_loader(const Symbol& symbol, uint32_t index) const {
    const bool plain = symbol.type == STT_FUNC || symbol.type == STT_OBJECT || symbol.type == STT_NOTYPE;
    const bool global = symbol.binding <= STB_WEAK || symbol.binding == STB_GNU_UNIQUE;
    return symbol.is_defined() && plain && global && symbol.value != 0 &&
           !(dynamic_.versions.entry(index) & SymbolVersions::kHiddenBit);
  }

  void add(Reference reference) {
    Use& use = uses_[reference.symbol];
    const bool takes_static_tls =
        reference.kind == RelocationKind::TlsInitialExec || reference.kind == RelocationKind::TlsDescriptor;
    if (!takes_static_tls && (use.local || (use.answers_itself && reference.kind != RelocationKind::Copy)))
      return;
    const unsigned shape = reference.uses_got ? 0 : static_cast<unsigned>(reference.kind) - 2;
    const auto bit = static_cast<uint8_t>(1U << shape);
    if (use.kinds_listed & bit) return;
    use.kinds_listed |= bit;
    reference.hash = hashes_[reference.symbol];
    reference.weak = use.weak;
    if (use.local) reference.symbol = 0;
    found_.list.push_back(reference);
  }

  const DynamicInfo& dynamic_;
  const Architecture& architecture_;
  ReferenceFilter filter_;
  std::vector<Use> uses_;  // By symbol.
  std::vector<uint32_t> hashes_;
  References found_;
};

}  // namespace

References collect_references(const DynamicInfo& dynamic, const Architecture& architecture,
                              ReferenceFilter filter) {
  return Collector(dynamic, architecture, filter).collect();
}

}  // namespace ldwhy
