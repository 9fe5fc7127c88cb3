#include "loader/elf/references.hpp"

#include <memory>

namespace ldwhy {
namespace {

// How many symbols ahead names are fetched from memory.
constexpr size_t kLookAhead = 12;
constexpr size_t kConfirmedAtOnce = 64;
// For each name that is needed.
constexpr size_t kBytesOfNamesWorthWarming = 512;

// What the relocations need to know of one symbol. Without initialisers, a vector of them is one memset.
struct Use {
  uint8_t shapes_listed;
  bool local;
  bool weak;
  bool answers_itself;
};

// A bit for each way in which references to one symbol can differ, or 0 if there is no lookup.
uint8_t shape_of(const Reference& reference) {
  if (reference.kind < RelocationKind::Address) return 0;
  const int position = static_cast<int>(reference.kind) - static_cast<int>(RelocationKind::Address);
  return static_cast<uint8_t>(reference.uses_got ? 1 : 2 << position);
}

// Relocations name symbols in no order, so the symbols are read in a pass of their own, in table order.
class Collector {
 public:
  Collector(const DynamicInfo& dynamic, const Architecture& architecture, ReferenceFilter filter)
      : dynamic_(dynamic), architecture_(architecture), filter_(filter), budget_(dynamic.symbols) {}

  References collect() {
    listed_.reserve(dynamic_.rel.size() + dynamic_.rela.size() + dynamic_.plt.size());
    for (const RelocationTable* table : {&dynamic_.rel, &dynamic_.rela, &dynamic_.plt}) list(*table);
    read_listed_symbols();
    std::erase_if(listed_, [&](const Reference& reference) { return !is_wanted(reference); });
    for (Reference& reference : listed_) complete(reference);
    found_.list.assign(listed_.begin(), listed_.end());
    return std::move(found_);
  }

 private:
  void list(const RelocationTable& table) {
    uint64_t type = UINT64_MAX;
    Reference model;
    uint8_t shape = 0;
    table.for_each([&](const Relocation& relocation) {
      if (type != relocation.type) {
        type = relocation.type;
        model = classify(relocation.type, &table == &dynamic_.plt);
        shape = shape_of(model);
      }
      if (shape == 0) return;
      if (relocation.symbol >= uses_.size()) make_room_for(relocation.symbol);
      uint8_t& listed = uses_[relocation.symbol].shapes_listed;
      if (listed & shape) return;
      listed |= shape;
      listed_.push_back(model);
      listed_.back().symbol = relocation.symbol;
    });
  }

  [[gnu::noinline]] Reference classify(uint32_t type, bool in_plt_table) {
    using enum RelocationKind;
    RelocationKind kind = architecture_.classify(type);
    // The loader then tries to put the block in static TLS, as it does for a descriptor.
    if (dynamic_.prefers_static_tls && type == R_PPC64_DTPMOD64) kind = TlsDescriptor;
    if (kind == Unknown && !found_.unknown_type) found_.unknown_type = type;
    if (kind == Resolver) found_.resolver_type = type;
    const bool can_wait = kind == JumpSlot || kind == TlsDescriptor || kind == Resolver;
    if (in_plt_table && !can_wait && architecture_.machine != EM_PPC64) found_.type_that_cannot_wait = type;
    return {.kind = kind, .in_plt_table = in_plt_table, .uses_got = type == architecture_.got_relocation};
  }

  [[gnu::noinline]] void make_room_for(uint32_t symbol) {
    dynamic_.symbols.at(symbol);  // Rejects an absurd index before it sizes the vector.
    uses_.resize(symbol + size_t{symbol} / 8 + 64);
  }

  void read_listed_symbols() {
    const auto marked = std::make_unique_for_overwrite<uint32_t[]>(uses_.size());
    size_t count = 0;
    for (uint32_t index = 0; index < uses_.size(); ++index) {
      marked[count] = index;
      count += uses_[index].shapes_listed != 0;
    }
    own_.reserve(kConfirmedAtOnce);
    const bool reads_most_names = count * kBytesOfNamesWorthWarming > dynamic_.stated_string_size;
    if (reads_most_names) dynamic_.symbols.strings().warm(dynamic_.stated_string_size);
    hashes_ = std::make_unique_for_overwrite<uint32_t[]>(uses_.size());
    for (size_t i = 0; i < count; ++i) {
      if (i + 2 * kLookAhead < count) dynamic_.symbols.prefetch(marked[i + 2 * kLookAhead]);
      if (i + kLookAhead < count) dynamic_.symbols.prefetch_name(marked[i + kLookAhead]);
      read_symbol(marked[i]);
      if (own_.size() == kConfirmedAtOnce) confirm_own_definitions();
    }
    confirm_own_definitions();
  }

  void read_symbol(uint32_t index) {
    const Symbol symbol = dynamic_.symbols.at(index);
    Use& use = uses_[index];
    use.local = index == 0 || symbol.binding == STB_LOCAL || symbol.is_hidden();
    if (use.local) return;
    const HashedName name = hashed_name_at(dynamic_.symbols.strings(), symbol.name_offset);
    budget_.spend(name.text);
    hashes_[index] = name.hash;
    use.weak = symbol.binding == STB_WEAK;
    if (filter_ == ReferenceFilter::ThatCanFail && suits_every_loader(symbol, index))
      own_.emplace_back(name, index);
  }

  // In a pass of its own, so that a wrongly predicted branch here does not wait for a name to be hashed.
  void confirm_own_definitions() {
    for (const auto& [name, index] : own_)
      uses_[index].answers_itself = dynamic_.hash_table.reaches(name, index);
    own_.clear();
  }

  // So IFUNCs and hidden versions, which musl cannot see, do not count.
  bool suits_every_loader(const Symbol& symbol, uint32_t index) const {
    const bool plain = symbol.type == STT_FUNC || symbol.type == STT_OBJECT || symbol.type == STT_NOTYPE;
    const bool global = symbol.binding <= STB_WEAK || symbol.binding == STB_GNU_UNIQUE;
    return symbol.is_defined() && plain && global && symbol.value != 0 &&
           !(dynamic_.versions.entry(index) & SymbolVersions::kHiddenBit);
  }

  bool is_wanted(const Reference& reference) const {
    if (reference.kind == RelocationKind::TlsInitialExec || reference.kind == RelocationKind::TlsDescriptor) {
      return true;  // It takes static TLS, whoever defines it.
    }
    const Use use = uses_[reference.symbol];
    return !use.local && (!use.answers_itself || reference.kind == RelocationKind::Copy);
  }

  void complete(Reference& reference) const {
    const Use use = uses_[reference.symbol];
    reference.hash = use.local ? 0 : hashes_[reference.symbol];
    reference.weak = use.weak;
    if (use.local) reference.symbol = 0;
  }

  const DynamicInfo& dynamic_;
  const Architecture& architecture_;
  ReferenceFilter filter_;
  NameBudget budget_;
  std::vector<Reference> listed_;                     // The first of each shape for each symbol.
  std::vector<Use> uses_;                             // By symbol.
  std::unique_ptr<uint32_t[]> hashes_;                // Of the listed symbols that are not local.
  std::vector<std::pair<HashedName, uint32_t>> own_;  // Defined here, and not yet confirmed.
  References found_;
};

}  // namespace

References collect_references(const DynamicInfo& dynamic, const Architecture& architecture,
                              ReferenceFilter filter) {
  return Collector(dynamic, architecture, filter).collect();
}

}  // namespace ldwhy
