#include <map>
#include <set>

#include "commands/explain/host_errors.hpp"
#include "commands/explain/log_cursor.hpp"
#include "commands/explain/log_reading.hpp"
#include "commands/explain/pasted_error.hpp"
#include "commands/explain/windows_text.hpp"
#include "knowledge/library_names.hpp"
#include "knowledge/messages.hpp"
#include "knowledge/windows_messages.hpp"
#include "support/text.hpp"

namespace ldwhy {
namespace {

constexpr size_t kContextLength = 3000;
constexpr size_t kLongestLead = 1000;
constexpr size_t kLongestWindowsMessage = 400;

// The text without its filler, so that a phrase is found wherever a line was broken.
class SqueezedText {
 public:
  explicit SqueezedText(std::string_view text) : text_(text) {
    for (size_t i = 0; i < text.size(); ++i) {
      if (is_filler(text[i])) continue;
      if (squeezed_.size() % kStride == 0) checkpoints_.push_back(i);
      squeezed_ += folded(text[i]);
    }
  }

  // Calls visit(begin, end) with each place in the original text, until it returns false.
  template <class Visit>
  void find_all(std::string_view phrase, const Visit& visit) const {
    const std::string wanted = SqueezedText(phrase).squeezed_;
    for (size_t at = find_bytes(squeezed_, wanted); at != std::string::npos;
         at = find_bytes(squeezed_, wanted, at + wanted.size())) {
      if (!visit(original(at), original(at + wanted.size() - 1) + 1)) return;
    }
  }

 private:
  static constexpr size_t kStride = 32;

  size_t original(size_t position) const {
    size_t at = checkpoints_[position / kStride];
    for (size_t left = position % kStride; left > 0; --left) {
      do ++at;
      while (is_filler(text_[at]));
    }
    return at;
  }

  std::string_view text_;
  std::string squeezed_;
  std::vector<size_t> checkpoints_;
};

std::string& field(PastedError& error, char letter) {
  switch (letter) {
    case 'p': return error.program;
    case 'o':
    case 'O':
    case 'F': return error.object;
    case 'f':
    case 'l': return error.library;
    case 'v': return error.version;
    case 's':
    case 'm':
    case 'q':
    case 'R': return error.symbol;
    default: return error.detail;
  }
}

std::string read_forward(LogCursor& cursor, char letter) {
  switch (letter) {
    case 'O': return cursor.path_in_brackets();
    case 'f':
    case 'F': return cursor.windows_file();
    case 'm': return cursor.decorated_name();
    case 'e': return cursor.reason();
    case 't': return cursor.template_argument();
    case 's': return cursor.symbol();
    case 'v':
    case 'w': return cursor.word();
    case 'q':
    case 'Q': return cursor.quoted();
    case 'r':
    case 'R': return cursor.rest_of_line();
    default: return cursor.path();
  }
}

std::string read_backward(LogCursor& cursor, char letter) {
  if (letter == 'q') return cursor.quoted_back();
  return letter == 's' || letter == 'v' ? cursor.word_back() : cursor.path_back();
}

std::vector<std::string_view> parts_of(std::string_view pattern) {
  std::vector<std::string_view> parts;
  while (!pattern.empty()) {
    const size_t length = pattern[0] == '%' ? 2 : pattern[0] == '?' ? 1 : pattern.find_first_of("%?");
    parts.push_back(pattern.substr(0, length));
    pattern.remove_prefix(parts.back().size());
  }
  return parts;
}

// An optional part that is not all there leaves the cursor and the error as they were.
bool match_side(std::string_view pattern, bool forward, LogCursor& cursor, PastedError& error) {
  std::vector<std::string_view> parts = parts_of(pattern);
  if (!forward) std::ranges::reverse(parts);
  std::optional<std::pair<LogCursor, PastedError>> fallback;
  for (const std::string_view part : parts) {
    bool matches = true;
    if (part == "?") {
      fallback.emplace(cursor, error);
    } else if (part == "%u") {
      cursor.skip_uuid();
    } else if (part == "%_") {
      matches = forward ? cursor.skip_clause() : cursor.skip_clause_back();
    } else if (part[0] == '%') {
      std::string& value = field(error, part[1]);
      value = forward ? read_forward(cursor, part[1]) : read_backward(cursor, part[1]);
      matches = !value.empty();
    } else {
      matches = forward ? cursor.skip(part) : cursor.skip_back(part);
    }
    if (matches) continue;
    if (fallback) std::tie(cursor, error) = *fallback;
    return fallback.has_value();
  }
  return true;
}

class Matcher {
 public:
  explicit Matcher(std::string_view text) : text_(text), squeezed_(text) {}

  void find(const Shape& shape, WindowsError reason = {}) {
    for (const std::string_view phrase : tokens(shape.phrases, "|")) {
      squeezed_.find_all(phrase, [&](size_t begin, size_t end) {
        try_at(shape, reason, begin, end);
        return !log_.has_more;
      });
    }
  }

  PastedLog finish() && {
    for (auto& [position, error] : errors_) log_.errors.push_back(std::move(error));
    return std::move(log_);
  }

 private:
  void try_at(const Shape& shape, WindowsError reason, size_t begin, size_t end) {
    const auto later = claimed_.lower_bound(end);
    const size_t floor = later == claimed_.begin() ? 0 : std::prev(later)->second;
    if (floor > begin) return;
    if (shape.before.empty() && begin > 0 && is_lower(text_[begin - 1]) && is_signal(shape.complaint)) return;
    PastedError error{.complaint = shape.complaint,
                      .symbol = std::string(shape.module),
                      .is_of_macos = shape.is_of_macos,
                      .windows_error = reason,
                      .host = std::string(shape.host),
                      .plugin_host = shape.plugin_host};
    LogCursor left(text_, begin, floor);
    LogCursor right(text_, end, floor);
    if (!match_side(shape.before, false, left, error) || !match_side(shape.after, true, right, error)) return;

    error.specifier = replace_all(shape.specifier, "%v", error.version);
    const size_t start = left.position();
    const bool is_claimed_further_on = later != claimed_.end() && later->first < right.position();
    if ((error.complaint == Complaint::OtherRefusal || error.complaint == Complaint::NoNativeMethod) &&
        is_claimed_further_on)
      return;
    const size_t reach = std::min(start - floor, kLongestLead);
    const size_t line = start - reach + (text_.substr(start - reach, reach).rfind('\n') + 1);

    error.quotation =
        replace_all(replace_all(text_.substr(start, right.position() - start), "\v", ""), "\n", " ");
    const bool is_real =
        is_from_windows_loader(error.complaint)
            ? refine_for_windows(error, text_, start, right.position()) && !is_part_of_message(error, begin)
            : refine(error, left, text_.substr(line, begin - line));
    if (!is_real) return;
    if (is_from_windows_loader(error.complaint) && error.complaint < Complaint::LoadError)
      windows_messages_.emplace(begin, error.windows_error);

    claimed_.emplace(start, right.position());
    if (!seen_.insert(identity_of(error)).second) return;
    log_.has_more = errors_.size() == kMostPastedErrors;
    if (log_.has_more) return;
    const std::string_view before = text_.substr(line, begin - line);
    error.lead = replace_all(before.substr(0, before.find(':', start - line)), "\v", "");
    const size_t length = context_length(error, start);
    error.context = replace_all(text_.substr(start - length, length), "\v", "\n");
    error.is_of_windows = is_from_windows_loader(error.complaint) ||
                          (!is_from_loader(error.complaint) && !is_from_build(error.complaint) &&
                           (is_dll_name(error.library) || has_windows_path(error.context)));
    if (error.complaint == Complaint::UndefinedReference && error.object.empty()) read_enclosing_file(error);
    read_words_of_host(error);
    error.other_readings = other_readings(error, text_, start, right.position());
    errors_.emplace(begin, std::move(error));
  }

  // The frames of ctypes and of a package's search for its DLL push out those that name the import.
  size_t context_length(const PastedError& error, size_t start) const {
    constexpr size_t kLongestTraceback = 8000;
    const size_t usual = std::min(start, kContextLength);
    if (!is_from_windows_loader(error.complaint) || !contains(text_.substr(start - usual, usual), "ctypes/"))
      return usual;
    const size_t most = std::min(start, kLongestTraceback);
    const size_t head = text_.substr(start - most, most).rfind("Traceback (most recent");
    return head == std::string_view::npos ? usual : std::max(usual, most - head);
  }

  // Whether a bare reason is that of a fuller message beside it.
  bool is_part_of_message(const PastedError& error, size_t position) const {
    const auto first = windows_messages_.lower_bound(position - std::min(position, kLongestWindowsMessage));
    const auto last = windows_messages_.upper_bound(position + kLongestWindowsMessage);
    return error.complaint == Complaint::LoadError && std::any_of(first, last, [&](const auto& message) {
             return message.second == error.windows_error;
           });
  }

  static std::pair<Complaint, std::string> identity_of(const PastedError& error) {
    const bool detail_counts =
        is_from_build(error.complaint) || is_from_cuda(error.complaint) || is_from_host(error.complaint);
    return {error.complaint,
            join({error.object, error.library, error.symbol, error.version, error.program,
                  detail_counts ? error.detail : "", std::to_string(static_cast<int>(error.windows_error))},
                 "\n")};
  }

  std::string_view text_;
  SqueezedText squeezed_;
  std::map<size_t, size_t> claimed_;  // From the start of each match to its end.
  std::map<size_t, WindowsError> windows_messages_;
  std::set<std::pair<Complaint, std::string>> seen_;
  std::map<size_t, PastedError> errors_;
  PastedLog log_;
};

}  // namespace

PastedLog parse_log(std::string_view bytes) {
  const std::string text = plain_text(bytes);
  Matcher matcher(text);
  for (const Shape& shape : windows_shapes()) matcher.find(shape);
  for (const WindowsErrorWords& words : windows_errors()) {
    if (!words.is_only_of_loads) continue;
    matcher.find({Complaint::LoadError, "", words.sentences}, words.error);
    matcher.find({Complaint::LoadStatus, "", words.statuses}, words.error);
  }
  for (const Shape& shape : known_shapes()) matcher.find(shape);
  PastedLog log = std::move(matcher).finish();
  std::optional<GpuSettings> machine;
  for (PastedError& error : log.errors) {
    if (!is_of_gpu_code(error.complaint)) continue;
    if (!machine) machine = machine_stated_in(text);
    error.machine = *machine;
  }
  return log;
}

}  // namespace ldwhy
