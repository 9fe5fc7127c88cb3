#include "loader/elf/mapper.hpp"

#include <utility>

#include "loader/elf/search_path.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace ldwhy {
namespace {

// Values of glibc.rtld.execstack.
constexpr uint64_t kNeverExecutableStack = 0;
constexpr uint64_t kAlwaysExecutableStack = 2;

bool is_built_into_musl(std::string_view name) {
  constexpr std::array kPrefixes{"libc.", "libpthread.", "librt.", "libm.", "libdl.", "libutil.", "libxnet."};
  return std::ranges::any_of(kPrefixes, [&](const char* prefix) { return name.starts_with(prefix); });
}

// Binding reports any damage.
bool is_a_c_library(const Image& image) {
  const auto exports = [&](const char* name) { return image.dynamic->find_export(HashedName(name)); };
  return unless_damaged([&] { return exports("__libc_start_main") && exports("stdin"); });
}

std::string origin_of(const std::string& path, const FileTree& files) {
  return std::string(is_absolute(path) ? directory_of(path) : directory_of(files.absolute(path)));
}

Effect effect_of_failure(Request::Kind kind) {
  if (kind == Request::Kind::Auxiliary) return Effect::Silent;
  return kind == Request::Kind::Preload ? Effect::Warning : Effect::Fatal;
}

Request::Kind request_kind(ElfDependency::Kind kind) {
  if (kind == ElfDependency::Kind::Needed) return Request::Kind::Needed;
  return kind == ElfDependency::Kind::Filter ? Request::Kind::Filter : Request::Kind::Auxiliary;
}

bool is_of_filter(const Request& request) {
  return request.kind == Request::Kind::Filter || request.kind == Request::Kind::Auxiliary;
}

}  // namespace

Mapper::Mapper(ElfProcess& process, const Scenario& scenario)
    : process_(process), scenario_(scenario), profile_(process.profile()) {
  LoadedObject& program = process.objects.front();
  register_object(program);
  process.library_path = parse_library_path(process);

  loader_ = &process.objects.emplace_back(
      LoadedObject{.binary = &process.runtime->image, .path = process.runtime->path});
  register_object(*loader_);
  by_image_.emplace(loader_->binary, loader_);
  add_name(*loader_, loader_->path);
  if (!profile_.is_musl()) add_name(*loader_, dynamic_of(*loader_).soname);

  if (!profile_.refuses_late_executable_stack) return;
  stack_policy_ = process.trusted_variables().tunable("glibc.rtld.execstack");
  stack_is_executable_ = stack_is_executable_ || stack_policy_ == kAlwaysExecutableStack;
  if (stack_policy_ == kNeverExecutableStack && image_of(program).wants_executable_stack()) {
    process.faults.push_back(
        {.kind = FaultKind::BadProgram, .object = &program, .rejection = Rejection::ExecutableStack});
  }
}

void Mapper::register_object(LoadedObject& object) {
  object.position = process_.objects.size() - 1;
  object.run_path = parse_run_path(object, process_);
  stack_is_executable_ = stack_is_executable_ || image_of(object).wants_executable_stack();
  if (!profile_.is_musl() && !dynamic_of(object).soname.empty())
    by_name_.emplace(dynamic_of(object).soname, &object);
  if (image_of(object).elf && image_of(object).elf->loaded_extent() > image_of(object).bytes().size()) {
    process_.faults.push_back(
        {.kind = FaultKind::CutInLastPage, .effect = Effect::Warning, .object = &object});
  }
}

void Mapper::add_name(LoadedObject& object, std::string_view name) {
  add_once(object.names, name);
  by_name_.emplace(name, &object);
}

const Request& Mapper::resolve(std::string_view name, Request::Kind kind, const LoadedObject& requester) {
  Request& request = process_.requests.emplace_back(
      Request{.name = std::string(name), .kind = kind, .requester = &requester, .stage = stage_});
  if (expand_name(request) && !reuse(request)) search(request);
  if (!request.object) {
    process_.faults.push_back({.kind = FaultKind::Library,
                               .effect = effect_of_failure(kind),
                               .object = &requester,
                               .request = &request});
  }
  return request;
}

bool Mapper::expand_name(Request& request) const {
  if (profile_.is_musl() || !has_token(request.name)) return true;
  const bool from_caller = request.kind == Request::Kind::Open || request.kind == Request::Kind::Preload;
  // A file that the user named is meant literally, whatever its path holds.
  if (from_caller && (!has_slash(request.name) || process_.system.files.exists(request.name))) return true;
  if (process_.secure && !from_caller) {
    request.rejected.push_back({.path = request.name, .rejection = Rejection::TokenInSecureMode});
    return false;
  }
  const auto expanded = expand_tokens(request.name, *request.requester, process_);
  if (expanded) request.name = *expanded;
  return expanded.has_value();
}

bool Mapper::reuse(Request& request) {
  if (profile_.is_musl() && is_built_into_musl(request.name)) {
    request.object = loader_;
    request.taken.rule = Rule::BuiltIntoMusl;
  } else if (const auto known = by_name_.find(request.name); known != by_name_.end()) {
    request.object = known->second;
    request.taken.rule = Rule::AlreadyLoaded;
  } else {
    return false;
  }
  add_once(request.object->names, request.name);
  return true;
}

void Mapper::search(Request& request) {
  if (const auto substitute = scenario_.substitutes.find(request.name);
      substitute != scenario_.substitutes.end()) {
    if (substitute->second.empty()) return;
    Attempt attempt = try_file(process_, substitute->second, {Rule::Substitute});
    if (consider(request, attempt)) return;
  }
  process_.for_each_candidate(request, [&](Attempt& attempt) { return consider(request, attempt); });
}

// Returns whether the search is over.
bool Mapper::consider(Request& request, Attempt& attempt) {
  if (attempt.rejection == Rejection::None && process_.secure && request.kind == Request::Kind::Preload &&
      !has_slash(request.name) && !(image_of(attempt).status.mode & kSetsUser)) {
    attempt.rejection = Rejection::NotSetuid;
  }
  const auto same_file = by_image_.find(attempt.binary);
  if (attempt.rejection == Rejection::None && same_file == by_image_.end()) {
    attempt.rejection = vet_in_this_process(attempt);
  }
  if (attempt.rejection != Rejection::None) {
    request.rejected.push_back(attempt);
    return ends_search(attempt.rejection);
  }
  if (same_file != by_image_.end()) {
    request.object = same_file->second;
  } else if (profile_.is_musl() && is_a_c_library(image_of(attempt))) {
    request.object = loader_;
  } else {
    request.object = &create_object(request, attempt);
  }
  // musl remembers one searched name for each object.
  const bool has_short_name = !std::ranges::all_of(request.object->names, has_slash);
  if (!profile_.is_musl() || !has_short_name) add_name(*request.object, request.name);
  request.taken = std::move(attempt);
  return true;
}

Rejection Mapper::vet_in_this_process(const Attempt& attempt) const {
  const Image& image = image_of(attempt);
  if (attempt.if_mapped != Rejection::None || profile_.is_musl()) return attempt.if_mapped;
  if (stage_ > 0 && (image.dynamic->flags_1 & DF_1_NOOPEN)) return Rejection::NotOpenable;
  const bool too_late = stage_ > 0 || stack_policy_ == kNeverExecutableStack;
  const bool refused = profile_.refuses_late_executable_stack && too_late && !stack_is_executable_;
  return refused && image.wants_executable_stack() ? Rejection::ExecutableStack : Rejection::None;
}

LoadedObject& Mapper::create_object(const Request& request, const Attempt& attempt) {
  const bool starts_chain = request.kind == Request::Kind::Open && !profile_.is_musl();
  LoadedObject& object =
      process_.objects.emplace_back(LoadedObject{.binary = attempt.binary,
                                                 .path = attempt.path,
                                                 .origin = origin_of(attempt.path, process_.system.files),
                                                 .first_request = &request,
                                                 .parent = starts_chain ? nullptr : request.requester,
                                                 .stage = stage_});
  if (profile_.is_musl() && request.kind == Request::Kind::Preload) object.parent = nullptr;
  by_image_.emplace(object.binary, &object);
  object.names.reserve(2);
  if (!scenario_.records_bindings) read_ahead_.offer(*process_.runtime, image_of(object));
  register_object(object);
  if (has_slash(object.path)) add_name(object, object.path);
  return object;
}

void Mapper::resolve_dependencies_of(LoadedObject& object) {
  if (std::exchange(object.expanded, true)) return;
  object.requests.reserve(dynamic_of(object).dependencies.size());
  for (const ElfDependency& dependency : dynamic_of(object).dependencies) {
    if (profile_.is_musl() && dependency.kind != ElfDependency::Kind::Needed) continue;
    object.requests.push_back(&resolve(dependency.name, request_kind(dependency.kind), object));
  }
  if (std::ranges::any_of(object.requests, [](const Request* request) { return is_of_filter(*request); }))
    refuse_ring_of_filters(object);
}

// glibc goes on putting each before the other until its stack is gone.
void Mapper::refuse_ring_of_filters(const LoadedObject& object) {
  std::vector<const LoadedObject*> reached{&object};
  for (size_t i = 0; i < reached.size(); ++i) {
    for (const Request* request : reached[i]->requests) {
      if (!is_of_filter(*request) || !request->object) continue;
      if (request->object == &object && i > 0) {
        process_.faults.push_back({.kind = FaultKind::FilterRing, .object = &object, .other = reached[i]});
        return;
      }
      add_once(reached, request->object);
    }
  }
}

void Mapper::add_dependencies(Scope& list) {
  ObjectSet listed;
  ObjectSet done;
  for (const LoadedObject* object : list) listed.insert(*object);
  for (size_t next = 0; next < list.size();) {
    LoadedObject* object = list[next];
    if (!done.insert(*object)) {
      ++next;
      continue;
    }
    resolve_dependencies_of(*object);
    for (const Request* request : object->requests) {
      if (!request->object) continue;
      const bool is_new = listed.insert(*request->object);
      if (!is_of_filter(*request)) {
        if (is_new) list.push_back(request->object);
      } else if (is_new || std::ranges::find(list, request->object) > std::ranges::find(list, object)) {
        // A filter's target goes just before the filter.
        std::erase(list, request->object);
        list.insert(std::ranges::find(list, object), request->object);
      }
    }
  }
  read_ahead_.drop_waiting();
}

}  // namespace ldwhy
