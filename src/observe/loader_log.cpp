#include "observe/loader_log.hpp"

#include <array>
#include <map>

#include "support/paths.hpp"
#include "support/text.hpp"

namespace ldwhy {
namespace {

// What stands between `start` and the first `end` after it.
std::optional<std::string_view> between(std::string_view line, std::string_view start, std::string_view end) {
  const size_t stop = line.starts_with(start) ? line.find(end, start.size()) : std::string_view::npos;
  if (stop == std::string_view::npos) return std::nullopt;
  return line.substr(start.size(), stop - start.size());
}

// The log lists each entry after the subfolders that the loader tries for this processor.
std::string without_capability_folders(std::string_view list) {
  constexpr std::array kNames{"glibc-hwcaps", "tls",  "haswell", "xeon_phi", "avx512_1",
                              "x86_64",       "i686", "sse2",    "aarch64",  "atomics"};
  const std::vector<std::string_view> entries = split(list, ":");
  std::vector<std::string> kept;
  for (auto entry = entries.rbegin(); entry != entries.rend(); ++entry) {
    const std::string parent = kept.empty() || kept[0].empty() ? "" : kept[0] + '/';
    const bool is_below = !kept.empty() && entry->starts_with(parent) &&
                          has(kNames, split(entry->substr(parent.size()), "/")[0]);
    if (!is_below) kept.emplace(kept.begin(), *entry);
  }
  return join(kept, ":");
}

// Follows the lines of one process.
class Follower {
 public:
  explicit Follower(int pid) { process_.pid = pid; }

  Follower forked(int pid) const {
    Follower child = *this;
    child.earlier_.clear();
    child.pending_.clear();
    child.process_.pid = pid;
    child.process_.inherited = process_.openings.size();
    child.process_.start = Progress::Done;
    return child;
  }

  void read(std::string_view line) {
    if (const auto name = between(line, "file=", " [0];  ")) {
      read_file_event(*name, line.substr(line.find(" [0];  ") + 7));
    } else if (const auto opened = between(line, "opening file=", " [0];")) {
      finish_opening(*opened);
    } else if (const auto promoted = between(line, "add ", " [0] to global scope")) {
      process_.openings.push_back(
          {{.name = std::string(*promoted), .global = true}, Progress::Done, std::string(*promoted)});
    } else if (line.starts_with("relocation processing: ")) {
      if (RecordedOpening* top = loading(); top && line.ends_with(" (lazy)")) top->opening.lazy = true;
    } else if (const auto first = between(line, " scope 0: ", " ")) {
      RecordedOpening* top = loading();
      if (top && !has_seen_scope_)
        top->opening.deep_binding = base_name(*first) == base_name(top->opening.name);
      has_seen_scope_ = true;
    } else if (line.starts_with("calling init: ") || line.starts_with("initialize program: ")) {
      if (RecordedOpening* top = loading()) top->progress = Progress::Initialising;
      process_.start = std::max(process_.start, Progress::Initialising);
      process_.initialising = line.substr(line.find(": ") + 2);
    } else if (line.starts_with("transferring control: ")) {
      process_.start = Progress::Done;
    } else if (const auto list = between(line, " search path=", "\t\t(LD_LIBRARY_PATH)")) {
      if (!process_.library_path) process_.library_path = without_capability_folders(*list);
    } else if (line.starts_with(" search cache=")) {
      if (!process_.library_path) process_.library_path = "";
    } else if (contains(line, ": error: ") && line.ends_with(" (fatal)")) {
      return read_error(line.substr(0, line.size() - 8));
    }
    process_.last_error.clear();
  }

  std::vector<RecordedProcess> finish() && {
    if (!process_.program.empty()) earlier_.push_back(std::move(process_));
    return std::move(earlier_);
  }

 private:
  RecordedOpening* top() { return pending_.empty() ? nullptr : &process_.openings[pending_.back()]; }
  RecordedOpening* loading() { return top() && top()->progress == Progress::Mapped ? top() : nullptr; }

  // The log has no line for a refusal: the loader just goes on to something else.
  void drop_refused() {
    while (top() && top()->is_refused()) pending_.pop_back();
  }

  void read_file_event(std::string_view name, std::string_view event) {
    if (const auto caller = between(event, "dynamically loaded by ", " [0]")) {
      drop_refused();
      pending_.push_back(process_.openings.size());
      process_.openings.push_back({{.name = std::string(name), .caller = std::string(*caller)}});
      has_seen_scope_ = false;
    } else if (const auto user = between(event, "needed by ", " [0]")) {
      if (loading()) return;
      if (process_.start != Progress::Mapped || process_.program.empty()) begin_program(*user);
      if (*user == process_.program) process_.first_libraries.emplace_back(name);
    } else if (event == "generating link map") {
      if (top() && top()->progress == Progress::Asked) top()->progress = Progress::Mapped;
    } else if (event == "destroying link map") {
      drop_refused();
      for (RecordedOpening& earlier : process_.openings) {
        if (earlier.path == name) earlier.closed_at = std::min(earlier.closed_at, process_.openings.size());
      }
    }
  }

  void begin_program(std::string_view name) {
    const int pid = process_.pid;
    if (!process_.program.empty()) earlier_.push_back(std::move(process_));
    process_ = {.pid = pid, .program = std::string(name)};
    pending_.clear();
  }

  // A file that is loaded already gives this line alone, even from within another's constructor.
  void finish_opening(std::string_view path) {
    drop_refused();
    if (!top() || base_name(top()->opening.name) != base_name(path)) return;
    top()->progress = Progress::Done;
    top()->path = path;
    pending_.pop_back();
  }

  // "libfoo.so: error: symbol lookup error: undefined symbol: bar", which a failed dlsym gives too.
  void read_error(std::string_view line) {
    const size_t mark = line.find(": error: ");
    const size_t reason = line.find(": ", mark + 9);
    if (reason == std::string_view::npos) return;
    process_.last_error = std::string(line.substr(0, mark)) += line.substr(reason);
    if (RecordedOpening* top = loading()) top->error = process_.last_error;
  }

  RecordedProcess process_;
  std::vector<RecordedProcess> earlier_;
  std::vector<size_t> pending_;  // A constructor can call dlopen.
  bool has_seen_scope_ = false;
};

}  // namespace

std::vector<RecordedProcess> read_loader_log(std::string_view text) {
  std::map<int, Follower> followers;
  const Follower* first = nullptr;
  while (!text.empty()) {
    const std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    const size_t colon = line.find(":\t");
    const auto number =
        colon == std::string_view::npos ? std::nullopt : parse_number(trim(line.substr(0, colon)));
    if (!number || colon + 2 == line.size()) continue;
    const int pid = static_cast<int>(*number);
    auto follower = followers.find(pid);
    if (follower == followers.end())
      follower = followers.emplace(pid, first ? first->forked(pid) : Follower(pid)).first;
    if (!first) first = &follower->second;
    follower->second.read(line.substr(colon + 2));
  }
  std::vector<RecordedProcess> processes;
  for (auto& [pid, follower] : followers) append(processes, std::move(follower).finish());
  return processes;
}

}  // namespace ldwhy
