#include <functional>
#include <span>

#include "loader/elf/binder.hpp"
#include "loader/elf/mapper.hpp"
#include "loader/elf/steps.hpp"
#include "loader/elf/store.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace ldwhy {
namespace {

class Loader {
 public:
  Loader(ElfProcess& process, const Scenario& scenario)
      : process_(process),
        scenario_(scenario),
        program_(process.objects.front()),
        mapper_(process, scenario) {}

  void run() {
    std::span openings(scenario_.openings);
    process_.global_scope = {&program_};
    add_preloads();
    add_c_library_of_store();
    if (scenario_.links_last_opening) {
      program_.requests.push_back(&mapper_.resolve(openings.back().name, Request::Kind::Needed, program_));
      process_.target = program_.requests.back()->object;
      openings = openings.first(openings.size() - 1);
    }
    start_up();
    for (const Opening& opening : openings) {
      const LoadedObject* opened = open(opening);
      if (!scenario_.links_last_opening && !scenario_.judges_program) process_.target = opened;
    }
    binder_->call_deferred_functions();
  }

 private:
  void add_preloads() {
    std::vector<std::string_view> names = tokens(process_.system.settings.variables.get("LD_PRELOAD"), " :");
    if (process_.secure)
      std::erase_if(names, [&](std::string_view name) { return has_slash(name) || is_musl(); });
    names.insert(names.end(), process_.runtime->system_preloads.begin(),
                 process_.runtime->system_preloads.end());
    // musl does not use the program's run path for these.
    const LoadedObject& requester = is_musl() ? mapper_.loader() : program_;
    for (const std::string_view name : names) {
      if (LoadedObject* object = mapper_.resolve(name, Request::Kind::Preload, requester).object) {
        add_once(process_.global_scope, object);
      }
    }
  }

  // A program that was really built for this loader would have a run path to the C library beside it.
  void add_c_library_of_store() {
    const std::string& loader = process_.runtime->path;
    if (is_musl() || store_package_of(loader).empty()) return;
    const bool is_supposed = program_.path.empty() ||
                             has(process_.faults, FaultKind::MissingInterpreter, &Fault::kind) ||
                             has(process_.faults, FaultKind::UnknownInterpreter, &Fault::kind);
    const std::string libc = join_path(directory_of(loader), "libc.so.6");
    if (is_supposed && process_.system.files.exists(libc))
      mapper_.resolve(libc, Request::Kind::Needed, program_);
  }

  void start_up() {
    Scope& scope = process_.global_scope;
    mapper_.add_dependencies(scope);
    process_.load_order = scope;
    add_once(process_.load_order, &mapper_.loader());
    for (LoadedObject* object : process_.load_order) {
      object->scopes = {&scope};
      check_gates(process_, *object);
    }
    binder_.emplace(process_, scenario_.records_bindings);
    Scope order = relocation_order(scope, process_.profile());
    std::erase(order, &mapper_.loader());  // It has relocated itself before any of this can fail.
    binder_->relocate(order, !is_musl() && !binds_now());
  }

  const LoadedObject* open(const Opening& opening) {
    mapper_.begin_stage();
    const LoadedObject* caller = is_musl() ? nullptr : process_.find_by_name(opening.caller);
    LoadedObject* root =
        mapper_.resolve(opening.name, Request::Kind::Open, caller ? *caller : program_).object;
    if (!root) return nullptr;

    Scope& list = process_.local_scopes.emplace_back(Scope{root});
    for (const std::string& path : opening.companions) {
      if (LoadedObject* object = mapper_.resolve(path, Request::Kind::Open, program_).object)
        add_once(list, object);
    }
    mapper_.add_dependencies(list);
    const auto is_new = [&](const LoadedObject* object) { return object->stage == mapper_.stage(); };
    for (LoadedObject* object : list) {
      if (!is_new(object)) {
        if (object->stage != 0 && !is_musl()) object->scopes.push_back(&list);
        continue;
      }
      object->deep_binding = opening.deep_binding && !is_musl();
      object->scopes = {&process_.global_scope, &list};
      if (object->deep_binding) std::ranges::reverse(object->scopes);
      process_.load_order.push_back(object);
      check_gates(process_, *object);
    }
    if (std::ranges::any_of(list, is_new)) {
      Scope order = relocation_order(list, process_.profile());
      std::erase_if(order, std::not_fn(is_new));
      binder_->relocate(order, opening.lazy && !binds_now());
    }
    if (opening.global) {
      for (LoadedObject* object : list) add_once(process_.global_scope, object);
    }
    return root;
  }

  bool is_musl() const { return process_.is_musl(); }
  bool binds_now() const {
    return !is_musl() && !process_.system.settings.variables.get("LD_BIND_NOW").empty();
  }

  ElfProcess& process_;
  const Scenario& scenario_;
  LoadedObject& program_;
  Mapper mapper_;
  std::optional<Binder> binder_;
};

}  // namespace

std::unique_ptr<Process> simulate_elf(const TargetSystem& system, const Scenario& scenario) {
  auto process = std::make_unique<ElfProcess>(system);
  execute_program(*process, scenario);
  process->target = &process->program();
  process->load_order = {&process->objects.front()};
  if (!process->runtime) return process;
  process->loader = &process->runtime->image;
  Loader(*process, scenario).run();
  return process;
}

}  // namespace ldwhy
