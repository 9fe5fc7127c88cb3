#include "inventory/definers.hpp"

#include <unordered_map>

namespace ldwhy {
namespace {

// Guessed from the sizes, since counting the exports would take much of the time of indexing them.
size_t cost_of_index(const std::vector<const Binary*>& binaries) {
  constexpr size_t kBytesForEachExport = 1000;
  constexpr size_t kMostExports = 20'000;
  constexpr size_t kLookupsForEachExport = 16;
  size_t exports = 0;
  for (const Binary* binary : binaries) {
    if (binary) exports += std::min(binary->bytes().size() / kBytesForEachExport, kMostExports);
  }
  return kLookupsForEachExport * (exports / (binaries.size() + 1) + 1);
}

}  // namespace

// Each name is looked up once: the causes ask one after another, and the files of a product lack the same
// names.
class Definers::Answers {
 public:
  explicit Answers(const std::vector<const Binary*>& binaries)
      : binaries_(binaries),
        shortlist_(binaries.size(), cost_of_index(binaries),
                   [this](uint32_t position, const Shortlist::AddKey& add) {
                     if (binaries_[position])
                       binaries_[position]->for_each_export(
                           [&](const Definition& symbol) { add(gnu_hash(symbol.name)); });
                   }) {}

  Shortlist::Positions of_any(HashedNames names) {
    const auto lock = lock_awake(mutex_);
    std::vector<HashedName> unknown;
    std::vector<const Shortlist::Positions*> answers;
    for (const HashedName& name : names) {
      const auto [entry, is_new] = known_.try_emplace(std::string(name.text));
      if (is_new) unknown.push_back(name);
      answers.push_back(&entry->second);
    }
    look_up(unknown);
    Shortlist::Positions found;
    for (const Shortlist::Positions* positions : answers) append(found, *positions);
    sort_without_repeats(found);
    return found;
  }

 private:
  void look_up(HashedNames names) {
    if (names.empty()) return;
    if (shortlist_.has_index_for(names.size())) {
      for (const HashedName& name : names) {
        for (const uint32_t position : shortlist_.holders_of(name.hash)) ask(position, {&name, 1});
      }
      return;
    }
    for (uint32_t position = 0; position < binaries_.size(); ++position) ask(position, names);
  }

  void ask(uint32_t position, HashedNames names) {
    const Binary* binary = binaries_[position];
    if (!binary || !binary->exports_any(names)) return;
    for (const HashedName& name : names) {
      if (binary->exports_any({&name, 1})) known_[std::string(name.text)].push_back(position);
    }
  }

  const std::vector<const Binary*>& binaries_;
  Shortlist shortlist_;
  std::mutex mutex_;
  std::unordered_map<std::string, Shortlist::Positions> known_;
};

Definers::Definers(std::vector<const Binary*> files)
    : binaries(std::move(files)), answers_(std::make_unique<Answers>(binaries)) {}

Definers::~Definers() = default;

Shortlist::Positions Definers::of_any(HashedNames names) const { return answers_->of_any(names); }

}  // namespace ldwhy
