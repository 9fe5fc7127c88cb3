#include "loader/elf/providers.hpp"

#include <array>
#include <span>

#include "os/parallel.hpp"

namespace ldwhy {
namespace {

constexpr uint64_t kRelocationsWorthThreads = 10000;
constexpr uint64_t kRelocationsWorthReadingAhead = 4000;
constexpr size_t kBatch = 16;
constexpr size_t kFewOpenReferences = 64;

uint64_t relocation_count(const Image& image) {
  return image.dynamic->rel.size() + image.dynamic->rela.size() + image.dynamic->plt.size();
}

bool any_definition_will_do(const DynamicInfo& user, const Reference& reference) {
  if (reference.kind == RelocationKind::JumpSlot) return user.symbols.at(reference.symbol).value == 0;
  return reference.kind == RelocationKind::Address || reference.kind == RelocationKind::TlsDynamic;
}

bool scopes_hold(const LoadedObject& user, const Image* image) {
  return std::ranges::any_of(user.scopes,
                             [&](const Scope* scope) { return has(*scope, image, &LoadedObject::binary); });
}

// Finds a library for the first open reference, and offers it all the others while its tables are at hand.
class ProviderSearch {
 public:
  ProviderSearch(const LoadedObject& user, const LoaderProfile& profile)
      : user_(dynamic_of(user)),
        profile_(profile),
        references_(image_of(user).references(ReferenceFilter::ThatCanFail).list) {
    candidates_.reserve(user.requests.size() + user.scopes.front()->size() + user.scopes.back()->size());
    open_.reserve(references_.size());
    for (const Request* request : user.requests) {
      if (request->object) candidates_.push_back(&image_of(*request->object));
    }
    for (const Scope* scope : user.scopes) {
      for (const LoadedObject* object : *scope) candidates_.push_back(&image_of(*object));
    }
  }

  KnownProviders run() {
    for (uint32_t position = 0; position < references_.size(); ++position) {
      if (!any_definition_will_do(user_, references_[position])) {
        found_.other_references.push_back(position);
      } else if (!may_stay_unresolved(user_, references_[position], profile_)) {
        open_.push_back(position);
      }
    }
    while (!open_.empty()) {
      const uint32_t position = open_.back();
      open_.pop_back();
      const Wanted wanted = wanted_by(user_, references_[position]);
      const auto provider = std::ranges::find_if(candidates_, [&](const Image* library) {
        return library->dynamic->hash_table.may_hold(wanted.name.hash) && provides(*library, wanted);
      });
      if (provider == candidates_.end()) {
        found_.open_references.push_back(position);
      } else {
        found_.images.push_back(*provider);
        offer_open_references(**provider);
      }
    }
    std::ranges::sort(found_.open_references);
    if (found_.open_references.size() > kFewOpenReferences)
      found_.later_answers = std::make_unique<Memo<std::vector<bool>, const Image*>>();
    return std::move(found_);
  }

  // In step with `positions`, or empty if it answers none.
  std::vector<bool> answers_of(const Image& library, const std::vector<uint32_t>& positions) {
    open_ = positions;
    offer_open_references(library);
    std::vector<bool> is_open(references_.size());
    for (const uint32_t position : open_) is_open[position] = true;
    std::vector<bool> answers;
    for (const uint32_t position : positions) answers.push_back(!is_open[position]);
    return open_.size() == positions.size() ? std::vector<bool>() : answers;
  }

 private:
  bool provides(const Image& image, const Wanted& wanted) const {
    const DynamicInfo& library = *image.dynamic;
    try {
      const auto index = find_definition(library, wanted, profile_);
      // The first lookup of a unique TLS symbol decides whose block a later one puts in static TLS.
      return index && (wanted.kind != RelocationKind::TlsDynamic ||
                       library.symbols.at(*index).binding != STB_GNU_UNIQUE);
    } catch (const FormatError&) {
      return false;  // The full lookup reports it.
    }
  }

  void offer_open_references(const Image& library) {
    take_likely_references(library.dynamic->hash_table);
    for (size_t start = 0; start < likely_.size(); start += kBatch) {
      const auto batch = std::span(likely_).subspan(start, std::min(kBatch, likely_.size() - start));
      prefetch(*library.dynamic, batch);
      for (const uint32_t position : batch) {
        if (!provides(library, wanted_by(user_, references_[position]))) open_.push_back(position);
      }
    }
  }

  // Without a branch on the outcome, so that the reads of the Bloom filter overlap.
  void take_likely_references(const HashTable& table) {
    likely_.resize(open_.size());
    size_t taken = 0;
    size_t left = 0;
    for (const uint32_t position : open_) {
      const bool is_likely = table.may_hold(references_[position].hash);
      likely_[taken] = open_[left] = position;
      taken += is_likely;
      left += !is_likely;
    }
    likely_.resize(taken);
    open_.resize(left);
  }

  // A lookup is a chain of cache misses. Taking each step for a whole batch lets them overlap.
  void prefetch(const DynamicInfo& library, std::span<const uint32_t> batch) const {
    for (const uint32_t position : batch) {
      library.hash_table.prefetch_chain(references_[position].hash);
      user_.symbols.prefetch(references_[position].symbol);
    }
    std::array<uint32_t, kBatch> symbols{};
    for (size_t i = 0; i < batch.size(); ++i) {
      const Reference& reference = references_[batch[i]];
      symbols[i] = library.hash_table.likely_symbol(reference.hash);
      library.symbols.prefetch(symbols[i]);
      user_.symbols.prefetch_name(reference.symbol);
    }
    for (const uint32_t symbol : symbols) library.symbols.prefetch_name(symbol);
  }

  const DynamicInfo& user_;
  const LoaderProfile& profile_;
  const std::vector<Reference>& references_;
  std::vector<const Image*> candidates_;  // The user's own dependencies first.
  std::vector<uint32_t> open_;
  std::vector<uint32_t> likely_;
  KnownProviders found_;
};

const KnownProviders& providers_for(const Runtime& runtime, const LoadedObject& user) {
  const KnownProviders* known = runtime.known_providers(image_of(user));
  if (known &&
      std::ranges::all_of(known->images, [&](const Image* image) { return scopes_hold(user, image); })) {
    return *known;
  }
  return runtime.remember_providers(image_of(user), ProviderSearch(user, runtime.profile).run());
}

}  // namespace

std::vector<uint32_t> references_in_question(const Runtime& runtime, const LoadedObject& user) {
  const KnownProviders& known = providers_for(runtime, user);
  const std::vector<uint32_t>& open = known.open_references;
  std::vector<uint8_t> is_answered(open.size());
  for (const Scope* scope : known.later_answers ? std::span(user.scopes) : std::span<const Scope* const>()) {
    for (const LoadedObject* library : *scope) {
      const std::vector<bool>& answers = known.later_answers->get(&image_of(*library), [&] {
        return ProviderSearch(user, runtime.profile).answers_of(image_of(*library), open);
      });
      for (size_t i = 0; i < answers.size(); ++i) is_answered[i] |= static_cast<uint8_t>(answers[i]);
    }
  }
  std::vector<uint32_t> positions = known.other_references;
  for (size_t i = 0; i < open.size(); ++i) {
    if (!is_answered[i]) positions.push_back(open[i]);
  }
  std::ranges::inplace_merge(positions, positions.begin() + std::ssize(known.other_references));
  return positions;
}

void find_providers_on_all_cores(const Runtime& runtime, const Scope& users) {
  if (!has_idle_cores()) return;
  Scope unknown = users;
  std::erase_if(
      unknown, [&](const LoadedObject* user) { return runtime.known_providers(image_of(*user)) != nullptr; });
  uint64_t relocations = 0;
  for (const LoadedObject* user : unknown) relocations += relocation_count(image_of(*user));
  if (relocations < kRelocationsWorthThreads) return;
  std::ranges::sort(unknown, std::greater(),
                    [](const LoadedObject* user) { return relocation_count(image_of(*user)); });
  // Damage is met again when the object's turn comes.
  parallel_for(unknown.size(),
               [&](size_t i) { unless_damaged([&] { providers_for(runtime, *unknown[i]); }); });
}

void ReadAhead::offer(const Runtime& runtime, const Image& image) {
  if (relocation_count(image) < kRelocationsWorthReadingAhead || runtime.known_providers(image) ||
      !has_idle_cores())
    return;
  {
    const auto lock = lock_awake(mutex_);
    waiting_.push_back(&image);
    if (std::exchange(is_working_, true)) return;
  }
  // A new thread, since one that slept would be woken on this core.
  worker_ = start_helper([this](const std::stop_token& stop) { work(stop); });
}

void ReadAhead::drop_waiting() {
  const auto lock = lock_awake(mutex_);
  waiting_.clear();
}

const Image* ReadAhead::take_largest() {
  const auto lock = lock_awake(mutex_);
  is_working_ = !waiting_.empty();
  if (!is_working_) return nullptr;
  const auto largest =
      std::ranges::max_element(waiting_, {}, [](const Image* image) { return relocation_count(*image); });
  const Image* image = *largest;
  waiting_.erase(largest);
  return image;
}

void ReadAhead::work(const std::stop_token& stop) {
  try {
    for (const Image* image = take_largest(); image && !stop.stop_requested(); image = take_largest())
      image->references(ReferenceFilter::ThatCanFail);
  } catch (const std::exception&) {
    return;  // It is thrown again when the object's turn comes.
  }
}

}  // namespace ldwhy
