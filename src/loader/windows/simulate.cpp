#include "formats/signatures.hpp"
#include "loader/windows/paths.hpp"
#include "loader/windows/windows_process.hpp"
#include "support/paths.hpp"

namespace ldwhy {
namespace {

using Kind = Request::Kind;

// Only a ring is longer.
constexpr int kMostForwards = 32;

class Loader {
 public:
  Loader(WindowsProcess& process, const Scenario& scenario)
      : process_(process), scenario_(scenario), program_(process.objects.front()) {}

  void run() {
    begin_stage(DllSearch::Standard, "");
    if (!program_.path.empty()) pending_.push_back(&program_);
    link_pending();
    process_.added_folders = scenario_.dll_directories;
    for (const Opening& opening : scenario_.openings) {
      const LoadedObject* opened = open(opening);
      if (!scenario_.judges_program) process_.target = opened;
    }
    // What makes the first call opens the library without flags.
    begin_stage(DllSearch::Standard, "");
    effect_ = Effect::Warning;
    if (process_.target) call_delayed_imports(*process_.target);
  }

 private:
  void begin_stage(DllSearch search, std::string_view opened_folder) {
    process_.stages.push_back(
        {search, std::string(opened_folder), process_.added_folders.size(), process_.path_additions.size()});
  }
  size_t stage() const { return process_.stages.size() - 1; }

  const LoadedObject* open(const Opening& opening) {
    append(process_.added_folders, opening.added_folders);
    process_.path_additions.insert(process_.path_additions.end(), opening.path_folders.rbegin(),
                                   opening.path_folders.rend());
    const Progress before = progress();
    const LoadedObject* opened = open(opening.name, opening.search);
    if (!opening.retries_standard || missing_since(before) == 0) return opened;
    // If neither way finds everything, the one that comes nearer shows what is really lacking.
    const size_t missing_at_first = missing_since(before);
    go_back_to(before);
    opened = open(opening.name, DllSearch::Standard);
    if (missing_since(before) == 0 || missing_since(before) < missing_at_first) return opened;
    go_back_to(before);
    return open(opening.name, opening.search);
  }

  const LoadedObject* open(const std::string& name, DllSearch search) {
    begin_stage(search, has_slash(name) ? directory_of(name) : "");
    const LoadedObject* opened = resolve(name, Kind::Open, program_).object;
    link_pending();
    return opened;
  }

  struct Progress {
    size_t objects, requests, faults, loaded, stages, bindings;
  };
  Progress progress() const {
    return {process_.objects.size(),    process_.requests.size(), process_.faults.size(),
            process_.load_order.size(), process_.stages.size(),   process_.bindings.size()};
  }

  size_t missing_since(const Progress& before) const {
    return static_cast<size_t>(std::ranges::count(std::span(process_.faults).subspan(before.faults),
                                                  FaultKind::Library, &Fault::kind));
  }

  // A load that fails leaves nothing behind.
  void go_back_to(const Progress& before) {
    for (LoadedObject& object : process_.objects) {
      std::erase_if(object.requests, [&](const Request* request) { return request->stage >= before.stages; });
      if (object.position >= before.objects) process_.redirections.erase(&object);
    }
    process_.objects.resize(before.objects);
    process_.requests.resize(before.requests);
    process_.faults.resize(before.faults);
    process_.load_order.resize(before.loaded);
    process_.stages.resize(before.stages);
    process_.bindings.resize(before.bindings);
  }

  void link_pending() {
    for (; !pending_.empty(); pending_.pop_front()) {
      LoadedObject& object = *pending_.front();
      for (const std::string& assembly : apply_manifest(process_, object))
        depend(object, assembly, Kind::Needed);
      for (const ImportedLibrary& library : if_pe(*object.binary)->imports()) {
        if (!library.is_delayed) link(object, library);
      }
    }
  }

  void call_delayed_imports(const LoadedObject& target) {
    for (const LoadedObject* member : dependency_closure(target)) {
      if (member->path.empty() || process_.is_of_windows(*member)) continue;
      for (const ImportedLibrary& library : if_pe(*member->binary)->imports()) {
        // An addon names its host so, and has a hook that answers with whichever program runs.
        if (library.is_delayed && !dll_key(library.name).ends_with(".exe"))
          link(process_.objects[member->position], library);
      }
    }
    link_pending();
  }

  void link(LoadedObject& user, const ImportedLibrary& imports) {
    const Request& request = depend(user, imports.name, imports.is_delayed ? Kind::Delayed : Kind::Needed);
    for (const std::string_view symbol : imports.symbols) {
      const LoadedObject* definer = bind(user, request, symbol);
      if (scenario_.records_bindings) process_.bindings.push_back({&user, symbol, definer});
    }
    if (request.object && effect_ == Effect::Fatal)
      check_cxx_runtime(process_, user, *request.object, imports);
  }

  const LoadedObject* bind(const LoadedObject& first_user, const Request& first_request,
                           std::string_view symbol) {
    const LoadedObject* user = &first_user;
    const Request* request = &first_request;
    for (int forwards = 0;; ++forwards) {
      LoadedObject* library = request->object;
      // Wine makes up what its libraries lack.
      if (library && (library->is_presumed || if_pe(*library->binary)->is_of_wine())) return library;
      const auto found = library && forwards < kMostForwards
                             ? library->binary->find_export(HashedName(symbol, 0))
                             : std::nullopt;
      if (!found) break;
      if (found->forwarded_to.empty() || process_.is_of_windows(*library)) return library;
      const Forward forward(found->forwarded_to);
      user = library;
      request = &depend(*library, forward.library, Kind::Forwarded);
      symbol = forward.symbol;
    }
    process_.faults.push_back({.kind = FaultKind::MissingSymbol,
                               .effect = effect_,
                               .object = user,
                               .other = request->object,
                               .request = request,
                               .symbol = HashedName(symbol)});
    return nullptr;
  }

  const Request& depend(LoadedObject& user, std::string_view name, Kind kind) {
    const std::string key = dll_key(name);
    for (const Request* earlier : user.requests) {
      if (dll_key(earlier->name) == key && (earlier->object || earlier->stage == stage())) return *earlier;
    }
    // A forwarder leaves the ending out.
    const Request& request =
        resolve(has(name, '.') ? std::string(name) : std::string(name) + ".dll", kind, user);
    user.requests.push_back(&request);
    return request;
  }

  const Request& resolve(std::string name, Kind kind, const LoadedObject& requester) {
    Request& request = process_.requests.emplace_back(Request{std::move(name), kind, &requester, stage()});
    const std::string key = dll_key(request.name);
    LoadedObject* loaded = has_slash(request.name) ? nullptr : loaded_as(key);
    if (const auto substitute =
            scenario_.substitutes.find(scenario_.substitutes.contains(key) ? key : request.name);
        substitute != scenario_.substitutes.end() && !loaded) {
      if (auto file = process_.vet(substitute->second, Rule::Substitute)) consider(request, *file);
    } else if (!loaded || !process_.redirections.empty()) {
      // Only a manifest comes before a module that is loaded.
      process_.for_each_candidate(request, [&](const Attempt& attempt) {
        if (loaded && attempt.rule != Rule::SideBySide) return true;
        loaded = nullptr;
        return consider(request, attempt);
      });
    }
    if (loaded) {
      request.object = loaded;
      request.taken = {.path = loaded->path, .rule = Rule::AlreadyLoaded, .binary = loaded->binary};
    }
    if (!request.object)
      process_.faults.push_back({.effect = effect_, .object = &requester, .request = &request});
    return request;
  }

  // Of two with one name, the first answers to it.
  LoadedObject* loaded_as(const std::string& key) {
    const LoadedObject* object = process_.find_by_name(key);
    return object ? &process_.objects[object->position] : nullptr;
  }

  // Returns whether the search ends here.
  bool consider(Request& request, const Attempt& file) {
    if (file.rejection != Rejection::None) {
      request.rejected.push_back(file);
      return ends_search(file.rejection) || file.rule == Rule::SideBySide;
    }
    request.taken = file;
    const std::string key = dll_key(base_name(file.path));
    const auto same = std::ranges::find_if(process_.objects, [&](const LoadedObject& object) {
      return object.binary == file.binary && object.answers_to(key);
    });
    request.object = same == process_.objects.end() ? &add_object(request, key) : &*same;
    return true;
  }

  LoadedObject& add_object(const Request& request, const std::string& key) {
    const Attempt& file = request.taken;
    LoadedObject& object =
        process_.objects.emplace_back(LoadedObject{.binary = file.binary,
                                                   .path = file.path,
                                                   .names = {process_.spellings.emplace_back(key)},
                                                   .first_request = &request,
                                                   .parent = request.requester,
                                                   .stage = stage(),
                                                   .position = process_.objects.size(),
                                                   .is_presumed = !if_pe(*file.binary)});
    if (!object.is_presumed) object.origin = directory_of(file.path);
    if (effect_ == Effect::Fatal) process_.load_order.push_back(&object);
    if (!process_.is_of_windows(object) && !if_pe(*file.binary)->is_managed_only())
      pending_.push_back(&object);
    return object;
  }

  WindowsProcess& process_;
  const Scenario& scenario_;
  LoadedObject& program_;
  std::deque<LoadedObject*> pending_;  // Mapped, and not yet linked.
  Effect effect_ = Effect::Fatal;
};

// The program, or else the file that the stand-in is made for.
const std::string& model_of(const Scenario& scenario) {
  return scenario.program.empty() ? scenario.openings.back().name : scenario.program;
}

}  // namespace

bool is_scenario_of_windows(const TargetSystem& system, const Scenario& scenario) {
  if (scenario.is_on_linux || (scenario.program.empty() && scenario.openings.empty())) return false;
  const std::string& path = model_of(scenario);
  const Binary* binary = system.open(path).or_empty();
  if (binary && (binary->is_for_windows() || has_elf_magic(binary->bytes()))) return binary->is_for_windows();
  return is_named_for_windows(path);
}

std::unique_ptr<Process> simulate_windows(const TargetSystem& system, const Scenario& scenario) {
  auto process = std::make_unique<WindowsProcess>(system);
  const std::string& path = model_of(scenario);
  const Binary& model = system.open_named(path);
  process->machine = model.is_for_windows() && !model.machine().empty() ? model.machine() : "x86-64";
  process->system_folder = process->windows.system_folder(process->machine);
  process->loader = &process->windows.presumed(process->machine, Binary::Kind::Library);

  const Rejection rejection = vet_pe(model, process->machine);
  const bool can_run = process->windows.runs(process->machine);
  LoadedObject& program = process->objects.emplace_back();
  process->target = &program;
  process->load_order = {&program};
  if (scenario.program.empty() && (can_run || rejection != Rejection::None)) {
    program.binary = &process->windows.presumed(process->machine, Binary::Kind::Program);
  } else {
    program = {.binary = &model,
               .path = path,
               .origin = std::string(directory_of(path)),
               .names = {process->spellings.emplace_back(dll_key(base_name(path)))}};
    if (!can_run || rejection != Rejection::None) {
      process->stages.emplace_back();
      process->faults.push_back(
          {.kind = rejection == Rejection::None ? FaultKind::NoLoaderForMachine : FaultKind::BadProgram,
           .object = &program,
           .rejection = rejection});
      return process;
    }
  }
  Loader(*process, scenario).run();
  return process;
}

}  // namespace ldwhy
