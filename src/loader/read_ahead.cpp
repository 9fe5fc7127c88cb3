#include "loader/read_ahead.hpp"

#include <algorithm>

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
    const std::lock_guard lock(mutex_);
    waiting_.push_back(&image);
  }
  offered_.notify_one();
  if (!worker_.joinable()) worker_ = start_helper([this](const std::stop_token& stop) { work(stop); });
}

void ReadAhead::work(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (offered_.wait(lock, stop, [&] { return !waiting_.empty(); }) && !stop.stop_requested()) {
    const auto largest =
        std::ranges::max_element(waiting_, {}, [](const Image* image) { return relocation_count(*image); });
    const Image* image = *largest;
    waiting_.erase(largest);
    lock.unlock();
    try {
      image->references(ReferenceFilter::ThatCanFail);
    } catch (const std::exception&) {
      return;  // It is thrown again when the object's turn comes.
    }
    lock.lock();
  }
}

}  // namespace ldwhy
