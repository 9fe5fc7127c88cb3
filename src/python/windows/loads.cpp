#include "loader/windows/paths.hpp"
#include "python/windows/follower.hpp"
#include "support/paths.hpp"

// The calls that add a folder or open a library. Source: os and ctypes of CPython 3.8 to 3.14.
namespace ldwhy::python {
namespace {

using enum Value::Kind;
using Event = ImportEvent::Kind;

constexpr int64_t kAlteredPath = 0x8;
constexpr int64_t kOwnFolder = 0x100;
constexpr int64_t kAnySearchFlag = 0x1f00;

DllSearch search_with(int64_t flags) {
  if ((flags & kAnySearchFlag) != 0)
    return (flags & kOwnFolder) != 0 ? DllSearch::BesideFile : DllSearch::Restricted;
  return (flags & kAlteredPath) != 0 ? DllSearch::Altered : DllSearch::Standard;
}

}  // namespace

std::string Follower::locate(std::string_view spelled) const {
  if (spelled.empty() || spelled.size() > kLongestPath) return "";
  const std::string path = replace_all(spelled, "\\", "/");
  // One that was made from __file__ is of the tree already.
  const bool is_of_tree = is_absolute(path) && !path.starts_with("//");
  const std::string found = find_ignoring_case(
      system_.files,
      without_dots(is_of_tree ? path : system_.files.absolute(from_windows_path(system_, path))));
  return found.empty() ? found : system_.files.canonical(found);
}

void Follower::note(ImportEvent event, bool is_doubtful) {
  const bool is_own_deed = event.source.empty() && event.kind != Event::ImportsModule;
  if (is_own_deed && !is_doubtful && branch_ == running_->space->branch)
    running_->deeds.push_back({trace_.events.size()});
  if (event.source.empty()) {
    event.source = space_->module->path;
    event.package = split(running_ == &script_ ? "" : running_->name, ".")[0];
  }
  event.branch = is_doubtful ? new_branch() : branch_;
  if (std::ranges::any_of(guards_, &Guard::forgives)) event.failure = ImportEvent::Failure::IsCaught;
  possible_failures_ += event.loads();
  trace_.events.push_back(std::move(event));
}

Value Follower::add_folder(const Value& folder) {
  const std::string path = folder.is_text() ? locate(folder.text) : "";
  // Another value may be in its place.
  if (folder.kind != None && (!folder.is_text() || folder.is_doubtful)) note({Event::AddsUnknownFolder});
  if (path.empty()) {
    if (folder.is_text() && !folder.is_doubtful) raise("FileNotFoundError OSError");
    return {};
  }
  note({Event::AddsFolder, path}, folder.is_doubtful);
  return {.kind = AddedFolder, .number = std::ssize(trace_.events) - 1};
}

void Follower::remove_folder(const Value& handle) {
  if (handle.kind != AddedFolder) return;
  ImportEvent& event = trace_.events[static_cast<size_t>(handle.number)];
  if (trace_.encloses(branch_, event.branch)) event.end = std::min(event.end, trace_.events.size());
}

bool Follower::is_one_of_tries() const {
  return std::ranges::any_of(guards_, &Guard::insists) &&
         std::ranges::all_of(guards_, [](const Guard& guard) { return guard.insists || !guard.forgives; });
}

// The import depends on the last event, and on the tries before it only if they are of the same file.
void Follower::note_try(bool is_there) {
  ImportEvent& last = trace_.events.back();
  std::vector<size_t>& earlier = tries_[space_];
  last.failure = ImportEvent::Failure::EndsImport;
  for (const size_t position : earlier) {
    ImportEvent& event = trace_.events[position];
    if (is_there && event.path != last.path) event.failure = ImportEvent::Failure::IsCaught;
    if (!is_there && event.loads()) last.failure = ImportEvent::Failure::IsCaught;
  }
  earlier.push_back(trace_.events.size() - 1);
}

Value Follower::open_library(const Value& name, const Value& flags, bool raises) {
  Value handle = raises ? named("<dll>") : Value();
  if (!name.is_text()) {
    if (name.kind != None) note({Event::OpensUnknownLibrary});
    return handle;
  }
  const bool is_bare = last_part_of(name.text) == name.text;
  const std::string file = has(last_part_of(name.text), '.') ? name.text : name.text + ".dll";
  ImportEvent event{Event::OpensLibrary, is_bare ? file : locate(file)};
  if (event.path.empty()) {
    // With a path, it is known which file was meant.
    if (raises) note({Event::OpensUnknownLibrary, replace_all(file, "\\", "/")}, name.is_doubtful);
    if (raises && is_one_of_tries()) note_try(false);
    if (raises && !name.is_doubtful) raise("FileNotFoundError OSError WindowsError");
    return handle;
  }
  event.search = flags.kind == Number                                        ? search_with(flags.number)
                 : installation_.search_for_modules != DllSearch::BesideFile ? DllSearch::Standard
                 : is_bare                                                   ? DllSearch::Restricted
                                                                             : DllSearch::BesideFile;
  // PyTorch looks at the result of one call, and makes another without flags.
  if (!raises && event.search == DllSearch::Standard) {
    const auto first = std::find_if(trace_.events.rbegin(), trace_.events.rend(),
                                    [](const ImportEvent& earlier) { return earlier.loads(); });
    if (first != trace_.events.rend() && first->path == event.path && first->branch != branch_) {
      first->retries_standard = true;
      return handle;
    }
  }
  note(std::move(event), name.is_doubtful || (flags.kind != Number && flags.kind != None));
  if (!is_bare && is_one_of_tries()) note_try(true);
  // The source goes on to other places if there is no handle. A bare name does not find the copy beside it.
  const bool may_go_on = std::ranges::any_of(guards_, &Guard::insists) ||
                         (is_bare && trace_.events.back().failure == ImportEvent::Failure::IsCaught &&
                          !locate(join_path(directory_of(space_->module->path), file)).empty());
  return may_go_on ? Value() : handle;
}

std::optional<Value> Follower::call_loader(const std::string& name, const Arguments& arguments) {
  const std::string_view function = std::string_view(name).substr(name.rfind('.') + 1);
  const Value first = arguments.get(0, "name");
  const auto is = [&](std::string_view functions) { return is_among(functions, function); };
  if (is("add_dll_directory AddDllDirectory SetDllDirectoryW SetDllDirectoryA"))
    return add_folder(arguments.get(0, "path"));
  if (is("CDLL WinDLL PyDLL OleDLL")) return open_library(first, arguments.get(5, "winmode"), true);
  if (is("LoadLibraryExW LoadLibraryExA")) return open_library(first, arguments.get(2), false);
  if (is("LoadLibraryW LoadLibraryA")) return open_library(first, number(0), false);
  if (!is("LoadLibrary load_library dlopen")) return std::nullopt;
  // NumPy's takes a name, and a folder or a file in it.
  const Value place = arguments.get(1, "loader_path");
  if (function != "load_library" || place.kind == None) return open_library(first, none(), true);
  if (!first.is_text() || !place.is_text()) return open_library({}, none(), true);
  const bool is_folder = system_.files.is_directory(locate(place.text));
  return open_library(text_value(path_joined(is_folder ? place.text : parent_of(place.text), first.text)),
                      none(), true);
}

}  // namespace ldwhy::python
