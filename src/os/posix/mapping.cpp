#include "os/mapping.hpp"

#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <map>
#include <mutex>
#include <optional>
#include <span>
#include <utility>

#include "os/parallel.hpp"
#include "support/bytes.hpp"
#include "support/memo.hpp"

namespace ldwhy {
namespace {

// A file that is replaced gets a new inode, and its mapping stays true.
bool was_overwritten(const std::string& path, const struct stat& then) {
  struct stat now{};
  return stat(path.c_str(), &now) == 0 && now.st_dev == then.st_dev && now.st_ino == then.st_ino &&
         (now.st_size != then.st_size || now.st_mtim.tv_sec != then.st_mtim.tv_sec ||
          now.st_mtim.tv_nsec != then.st_mtim.tv_nsec);
}

// The signal handler may take the mutex: SIGBUS comes from a thread's own read of mapped bytes, and no thread
// reads those while it holds the mutex.
class Mappings {
 public:
  // Never destroyed, since mappings may outlive any static object.
  static Mappings& all() {
    static auto* const mappings = new Mappings;
    return *mappings;
  }

  size_t count() {
    const auto lock = lock_awake(mutex_);
    return live_.size();
  }

  void add(char* start, size_t size, const std::string& path) {
    const auto lock = lock_awake(mutex_);
    live_.emplace(start, Mapping{size, path});
  }

  void watch(char* start, const struct stat& status) {
    const auto lock = lock_awake(mutex_);
    live_.at(start).watched = status;
  }

  void remove(char* start) {
    const auto lock = lock_awake(mutex_);
    const auto removed = live_.extract(start);
    if (removed.mapped().shrank) shrunken_.push_back(removed.mapped().path);
  }

  // Neighbours are joined, since each release interrupts the other cores.
  std::vector<std::span<char>> stretches() {
    constexpr size_t kMostJoined = 32;
    const auto lock = lock_awake(mutex_);
    std::vector<std::span<char>> found;
    size_t seen = 0;
    for (const auto& [start, mapping] : live_) {
      const size_t size = round_up(mapping.size, page_size_);
      if (seen++ % kMostJoined != 0 && start + size == found.back().data()) {
        found.back() = {start, size + found.back().size()};
      } else {
        found.emplace_back(start, size);
      }
    }
    return found;
  }

  std::vector<std::string> take_shrunken() {
    const auto lock = lock_awake(mutex_);
    std::vector<Mapping*> mappings;
    for (auto& [start, mapping] : live_) mappings.push_back(&mapping);
    const auto check = [&](size_t i) {
      Mapping& mapping = *mappings[i];
      mapping.shrank = mapping.shrank || (mapping.watched && was_overwritten(mapping.path, *mapping.watched));
    };
    constexpr size_t kInOneTurn = 256;
    parallel_for(round_up(mappings.size(), kInOneTurn) / kInOneTurn, [&](size_t turn) {
      for (size_t i = turn * kInOneTurn; i < std::min(mappings.size(), (turn + 1) * kInOneTurn); ++i)
        check(i);
    });
    for (Mapping* mapping : mappings) {
      if (!std::exchange(mapping->shrank, false)) continue;
      shrunken_.push_back(mapping->path);
      mapping->watched.reset();
    }
    return std::exchange(shrunken_, {});
  }

 private:
  struct Mapping {
    size_t size;
    std::string path;
    bool shrank = false;
    std::optional<struct stat> watched{};
  };

  Mappings() {
    struct sigaction action{};
    action.sa_sigaction = on_bus_error;
    action.sa_flags = SA_SIGINFO;
    sigaction(SIGBUS, &action, &earlier_action_);
  }

  static void on_bus_error(int signal, siginfo_t* details, void* /*context*/) {
    if (details->si_code == BUS_ADRERR && all().fill_with_zeros_from(static_cast<char*>(details->si_addr)))
      return;
    sigaction(signal, &all().earlier_action_, nullptr);
    raise(signal);
  }

  bool fill_with_zeros_from(char* address) {
    const auto lock = lock_awake(mutex_);
    const auto found = live_.lower_bound(address);
    if (found == live_.end()) return false;
    auto& [start, mapping] = *found;
    const auto offset = static_cast<size_t>(address - start);
    if (offset >= mapping.size) return false;
    mapping.shrank = true;
    const size_t kept = offset - offset % page_size_;
    return mmap(start + kept, mapping.size - kept, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1,
                0) != MAP_FAILED;
  }

  std::mutex mutex_;
  std::map<char*, Mapping, std::greater<>> live_;
  std::vector<std::string> shrunken_;
  size_t page_size_ = static_cast<size_t>(getpagesize());
  struct sigaction earlier_action_{};
};

}  // namespace

// The kernel allows a process 65,530 mappings. Once half are in use, the rest go to ever larger files.
bool deserves_mapping(uint64_t size) {
  constexpr size_t kPlenty = 32768;
  constexpr size_t kMappingsPerDoubling = 1536;
  constexpr uint64_t kSmallFile = 16384;
  const size_t live = Mappings::all().count();
  return live < kPlenty || (size / kSmallFile) >> ((live - kPlenty) / kMappingsPerDoubling) != 0;
}

IoResult<FileContent> map_file(int descriptor, size_t size, const std::string& path) {
  void* mapped = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
  if (mapped == MAP_FAILED) return {.error = errno};
  auto* start = static_cast<char*>(mapped);
  Mappings::all().add(start, size, path);
  // Only code is watched: a log may well grow while it is read.
  if (struct stat status{};
      std::string_view(start, size).starts_with("\177ELF") && fstat(descriptor, &status) == 0)
    Mappings::all().watch(start, status);
  const auto unmap = [size](char* mapping) {
    Mappings::all().remove(mapping);
    munmap(mapping, size);
  };
  return {{.bytes = {start, size}, .storage = std::shared_ptr<char>(start, unmap)}};
}

void release_mapped_pages() {
  constexpr size_t kMappingsWorthThreads = 50;
  if (Mappings::all().count() < kMappingsWorthThreads || !has_idle_cores()) return;
  const auto stretches = Mappings::all().stretches();
  parallel_for(stretches.size(),
               [&](size_t i) { madvise(stretches[i].data(), stretches[i].size(), MADV_DONTNEED); });
}

std::vector<std::string> take_shrunken_files() {
  std::vector<std::string> messages = Mappings::all().take_shrunken();
  std::ranges::sort(messages);
  for (std::string& path : messages) {
    path +=
        ": it shrank, changed or became unreadable while it was being read, so what is said of it, and of "
        "the files that load it, may be wrong";
  }
  return messages;
}

}  // namespace ldwhy
