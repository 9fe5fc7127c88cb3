#include "diagnose/elf/trial/side_effects.hpp"

#include <set>

#include "diagnose/elf/trial/file_traits.hpp"
#include "diagnose/plan.hpp"
#include "findings/facts/advice.hpp"
#include "knowledge/library_names.hpp"
#include "loader/simulate.hpp"
#include "support/paths.hpp"
#include "symbols/demangle.hpp"

namespace ldwhy {
namespace {

// A process, indexed by what stays the same from one machine to its changed twin: real paths.
class IndexedProcess {
 public:
  using FaultKey = std::tuple<std::string_view, FaultKind, uint32_t, std::string_view, std::string_view>;
  using RequestKey = std::pair<std::string_view, std::string_view>;

  explicit IndexedProcess(const Process& simulated) : process(as_elf(simulated)) {
    for (const LoadedObject& object : process.objects) {
      files_.push_back(object.path.empty() ? "" : process.system.files.canonical(object.path));
      objects_.emplace(files_.back(), &object);
    }
    for (const Request& request : process.requests) requests_[key_of(request)].push_back(&request);
  }

  const ElfProcess& process;

  const std::string& file_of(const LoadedObject& object) const { return files_[object.position]; }
  std::string shown(const LoadedObject& object) const { return path_of(process, object); }

  const LoadedObject* object_at(const std::string& file) const {
    const auto found = objects_.find(file);
    return found == objects_.end() ? nullptr : found->second;
  }

  std::vector<const Request*> requests_for(const RequestKey& key) const {
    const auto found = requests_.find(key);
    return found == requests_.end() ? std::vector<const Request*>() : found->second;
  }

  // An edit may turn a name into a path, or a path into a name.
  RequestKey key_of(const Request& request) const {
    return {file_of(*request.requester), base_name(request.name)};
  }

  FaultKey key_of(const Fault& fault) const {
    const std::string_view name = fault.request ? base_name(fault.request->name) : "";
    const std::string_view version = fault.symbol_index ? "" : fault.asked_version;
    const FaultKind kind =
        fault.kind == FaultKind::SymbolNotInNamedLibrary ? FaultKind::MissingSymbol : fault.kind;
    return {file_of(*fault.object), kind, fault.symbol_index, name, version};
  }

 private:
  Strings files_;  // By position.
  std::map<std::string, const LoadedObject*> objects_;
  std::map<RequestKey, std::vector<const Request*>> requests_;
};

class Comparison {
 public:
  Comparison(const Process& before, const Process& after, const Witness& witness)
      : before_(before), after_(after), witness_(witness) {
    for (const LoadedObject& object : before.objects)
      twins_.push_back(after_.object_at(before_.file_of(object)));
  }

  Fact in_files() {
    for (const Request& request : before_.process.requests) {
      if (Fact effect = in_request(request)) return effect;
    }
    for (const Request& request : after_.process.requests) {
      const auto key = after_.key_of(request);
      if (before_.requests_for(key).size() < after_.requests_for(key).size() && !is_new(*request.requester))
        is_only_completed_ = false;
    }
    for (const LoadedObject& object : before_.process.objects) {
      if (!twin_of(object)) continue;
      if (Fact effect = effect_on_later_loads(before_.process, object, after_.process, *twin_of(object)))
        return effect;
    }
    if (Fact effect = in_second_copies()) return effect;
    if (Fact effect = in_c_library()) return effect;
    if (Fact effect = in_privileges()) return effect;
    return in_faults();
  }

  // After in_files: whether all that differs is that missing libraries are found, in the order of the link.
  bool is_only_completed() const { return is_only_completed_; }

  // After in_files, of processes that have bindings.
  Fact in_bindings() const {
    const auto key = [](const LoadedObject& user, const Reference& reference) {
      return uint64_t{user.position} << 40 | uint64_t{reference.symbol} << 8 |
             static_cast<uint8_t>(reference.kind);
    };
    std::unordered_map<uint64_t, const Binding*> later;
    for (const Binding& binding : after_.process.bindings)
      later.emplace(key(*binding.user, binding.reference), &binding);

    for (const Binding& was : before_.process.bindings) {
      const LoadedObject* user = twin_of(*was.user);
      const auto found = user ? later.find(key(*user, was.reference)) : later.end();
      if (found == later.end()) continue;
      const Binding& is = *found->second;
      if (was.definer ? is.definer && is.definer == twin_of(*was.definer) : !is.definer) continue;
      if (is_meant(was, is)) continue;
      return fact::would_bind_elsewhere(user->path, dynamic_of(*user).symbols.name_at(was.reference.symbol),
                                        is.definer ? after_.shown(*is.definer) : "",
                                        was.definer ? before_.shown(*was.definer) : "");
    }
    return {};
  }

 private:
  // From an object as it was to the same file afterwards, if that is still loaded.
  const LoadedObject* twin_of(const LoadedObject& object) const { return twins_[object.position]; }
  bool is_new(const LoadedObject& object) const { return !before_.object_at(after_.file_of(object)); }

  Fact in_request(const Request& was) {
    if (!twin_of(*was.requester)) return {};
    const std::vector<const Request*> twins = after_.requests_for(before_.key_of(was));
    if (!was.object) return twins.empty() || !twins[0]->object ? Fact() : in_found_library(*twins[0]);
    const LoadedObject* same = twin_of(*was.object);
    if (same && has(twins, same, &Request::object)) return {};

    is_only_completed_ = false;
    if (twins.empty()) return is_displaced(*was.object) ? Fact() : in_dropped_library(was);
    const Request& is = *twins[0];
    if (!is.object) return fact::would_not_find(was.requester->path, was.name);
    if (!may_displace(*was.object, *is.object))
      return fact::would_load(was.requester->path, after_.shown(*is.object), before_.shown(*was.object));
    successors_.emplace(was.object, is.object);
    return {};
  }

  Fact in_found_library(const Request& request) {
    for (const LoadedObject* object : dependency_closure(*request.object)) restored_.insert(*object);
    const SoughtLibrary* other = nullptr;
    for (const SoughtLibrary& sought : witness_.sought) {
      if (sought.path == after_.file_of(*request.object)) return {};
      if (sought.name == base_name(request.name)) other = &sought;
    }
    if (!other) return {};
    return fact::would_load(request.requester->path, after_.shown(*request.object),
                            other->path.empty() ? "" : after_.process.system.files.shown(other->path));
  }

  // A library can matter without a reference to it.
  Fact in_dropped_library(const Request& request) const {
    for (const LoadedObject* library : dependency_closure(*request.object)) {
      const bool is_gone = !twin_of(*library);
      if (is_toolchain_runtime(library->path) || (!is_gone && library != request.object)) continue;
      if (has_constructors(image_of(*library)))
        return fact::constructors_would_not_run(library->path, is_gone ? "" : request.requester->path);
      if (!is_gone) continue;
      for (const LoadedObject* user : dependency_closure(*request.requester)) {
        if (twin_of(*user) && !is_toolchain_runtime(user->path) &&
            imports_any(*user->binary, {"dlsym", "dlvsym"}))
          return fact::dlsym_would_not_see(user->path, library->path);
      }
    }
    return {};
  }

  bool is_displaced(const LoadedObject& object) const {
    return std::ranges::any_of(witness_.sought, [&](const SoughtLibrary& sought) {
      return sought.displaces && (object.answers_to(sought.name) || dynamic_of(object).soname == sought.name);
    });
  }

  bool may_displace(const LoadedObject& old_copy, const LoadedObject& new_copy) const {
    const std::string& file = after_.file_of(new_copy);
    if (!witness_.foreign_folder.empty() &&
        before_.process.system.files.is_same_file(old_copy.origin, witness_.foreign_folder))
      return true;
    return std::ranges::any_of(witness_.sought, [&](const SoughtLibrary& sought) {
      // The runtimes of one compiler, like the parts of one C library, only come as a set.
      const bool is_of_the_set = is_toolchain_runtime(sought.name) && is_toolchain_runtime(file) &&
                                 is_part_of_c_library(sought.name) == is_part_of_c_library(file) &&
                                 directory_of(sought.path) == directory_of(file);
      return sought.displaces && (sought.path == file || is_of_the_set);
    });
  }

  // A dependency that is named by its path is loaded even if another file has its soname.
  Fact in_second_copies() const {
    for (const LoadedObject& object : after_.process.objects) {
      const std::string_view soname = dynamic_of(object).soname;
      if (soname.empty() || !is_new(object)) continue;
      for (const LoadedObject& other : after_.process.objects) {
        if (&other != &object && dynamic_of(other).soname == soname &&
            base_name(object.path) == base_name(other.path))
          return fact::would_load_both(after_.shown(object), after_.shown(other));
      }
    }
    return {};
  }

  // The parts of glibc share private interfaces, which no version protects.
  Fact in_c_library() const {
    const LoadedObject* libc = after_.process.find_by_name("libc.so.6");
    if (!libc) return {};
    for (const LoadedObject& object : after_.process.objects) {
      if (!is_new(object) || !is_part_of_glibc(image_of(object)) ||
          is_within(after_.file_of(object), directory_of(after_.file_of(*libc))))
        continue;
      return fact::would_mix_c_libraries(after_.shown(object), after_.shown(*libc));
    }
    return {};
  }

  Fact in_privileges() const {
    const ElfProcess& process = after_.process;
    for (const LoadedObject& object : process.objects) {
      if (!process.secure || !is_new(object)) continue;
      if (Fact reason = reason_not_to_trust(process.system, process.program().path, after_.file_of(object)))
        return reason;
    }
    return {};
  }

  // The faults of a library that is new to the process are the next thing to cure, unless it ran before.
  Fact in_faults() const {
    const bool is_graver = after_.process.verdict() > before_.process.verdict();
    std::set<IndexedProcess::FaultKey> known;
    for (const Fault& fault : before_.process.faults) known.insert(before_.key_of(fault));
    for (const Fault& fault : after_.process.faults) {
      if (fault.effect > Effect::FatalOnCall || known.contains(after_.key_of(fault))) continue;
      if (is_graver || !is_new(*fault.object))
        return fact::would_fail(fault.object->path, after_.process.error_line(fault));
    }
    return is_graver ? fact::would_fail("", "") : Fact();
  }

  bool is_meant(const Binding& was, const Binding& is) const {
    if (!is.definer) return false;
    const std::string_view name = dynamic_of(*was.user).symbols.name_at(was.reference.symbol);
    if (!was.definer) {
      const bool is_successor =
          std::ranges::any_of(successors_, [&](const auto& pair) { return pair.second == is.definer; });
      return !was.reference.weak || restored_.contains(*is.definer) || is_successor ||
             is_toolchain_runtime(is.definer->path) || name.starts_with("_ZTH");
    }
    if (const auto successor = successors_.find(was.definer);
        successor != successors_.end() && successor->second == is.definer)
      return true;
    if (restored_.contains(*is.definer) && twin_of(*was.definer)) return true;
    if (is_part_of_glibc(image_of(*was.definer)) && is_part_of_glibc(image_of(*is.definer))) return true;
    // Every user of a C++ header has a copy of its inline functions and templates, and any copy will do.
    const auto is_copy = [](const Binding& binding) {
      return dynamic_of(*binding.definer).symbols.at(binding.definition).binding != STB_GLOBAL;
    };
    return is_mangled(name) && is_copy(was) && is_copy(is);
  }

  const IndexedProcess before_;
  const IndexedProcess after_;
  const Witness& witness_;
  std::vector<const LoadedObject*> twins_;  // By position.
  bool is_only_completed_ = true;
  ObjectSet restored_;  // The libraries that were missing, with their dependencies.
  std::map<const LoadedObject*, const LoadedObject*> successors_;
};

Fact compare(const TargetSystem& system_before, const Alteration& so_far, const TargetSystem& system_after,
             const Alteration& both, const Witness& witness) {
  Scenario scenario = witness.scenario;
  // Looking every symbol up takes far longer than loading, and is rarely needed.
  for (const bool with_bindings : {false, true}) {
    scenario.records_bindings = with_bindings;
    const auto before = simulate(system_before, so_far.applied_to(scenario));
    const auto after = simulate(system_after, both.applied_to(scenario));
    if (!as_elf(*before).runtime || !as_elf(*after).runtime) break;
    Comparison comparison(*before, *after, witness);
    if (Fact effect = comparison.in_files()) return effect;
    if (with_bindings) return comparison.in_bindings();
    if (comparison.is_only_completed() && !both.reordering) break;
  }
  return {};
}

}  // namespace

Fact side_effect_of(const TargetSystem& system, const Alteration& so_far, const Alteration& change,
                    const std::vector<Witness>& witnesses) {
  const Alteration both = so_far.followed_by(change);
  const auto has_privileges = [&](const Witness& witness) {
    return is_privileged(system, witness.scenario.program);
  };
  for (const bool for_another_user : {false, true}) {
    if (for_another_user && std::ranges::none_of(witnesses, has_privileges)) break;
    const AlteredSystem before(system, so_far, for_another_user);
    const AlteredSystem after(system, both, for_another_user);
    for (const Witness& witness : witnesses) {
      if (for_another_user && !has_privileges(witness)) continue;
      // Another user's file may have been removed since it was found, and is then past harming.
      const std::string user = subject_of(witness.scenario);
      if (&witness != &witnesses.front() && (!before.system().open(user) || !after.system().open(user)))
        continue;
      Fact effect = compare(before.system(), so_far, after.system(), both, witness);
      if (!effect) continue;
      if (&witness == &witnesses.front()) return effect;
      return fact::for_other_user(system.files.shown(user), effect);
    }
  }
  return {};
}

}  // namespace ldwhy
