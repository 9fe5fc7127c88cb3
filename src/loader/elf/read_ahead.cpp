#include "loader/elf/read_ahead.hpp"

#include <algorithm>
#include <utility>

#include "support/parallel.hpp"

namespace ldwhy {
namespace {

constexpr uint64_t kRelocationsWorthAThread = 4000;

}  // namespace

uint64_t relocation_count(const Image& image) {
  return image.dynamic->rel.size() + image.dynamic->rela.size() + image.dynamic->plt.size();
}

void ReadAhead::offer(const Runtime& runtime, const Image& image) {
  if (relocation_count(image) < kRelocationsWorthAThread || runtime.known_providers(image) ||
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
