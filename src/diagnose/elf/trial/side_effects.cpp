#include "diagnose/elf/trial/side_effects.hpp"

#include <set>

#include "diagnose/elf/trial/file_traits.hpp"
#include "diagnose/elf/trial/indexed_process.hpp"
#include "diagnose/elf/trial/later_loads.hpp"
#include "diagnose/plan.hpp"
#include "diagnose/wording.hpp"
#include "knowledge/library_names.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"
#include "symbols/cxx_names.hpp"
#include "symbols/demangle.hpp"

namespace ldwhy {
namespace {

class Comparison {
 public:
  Comparison(const IndexedProcess& before, const IndexedProcess& after, const Witness& witness)
      : before_(before), after_(after), witness_(witness) {}

  std::string in_files() {
    for (const Request& request : before_.process().requests) {
      if (std::string effect = in_request(request); !effect.empty()) return effect;
    }
    for (const Request& request : after_.process().requests) {
      const bool is_new = before_.twins_of(request, after_).size() < after_.twins_of(request, after_).size();
      if (is_new && before_.twin_of(*request.requester, after_)) is_only_completed_ = false;
    }
    if (std::string effect = effect_on_later_loads(before_, after_); !effect.empty()) return effect;
    if (std::string effect = in_second_copies(); !effect.empty()) return effect;
    if (std::string effect = in_c_library(); !effect.empty()) return effect;
    if (std::string effect = in_privileges(); !effect.empty()) return effect;
    return in_faults();
  }

  // After in_files: whether all that differs is that missing libraries are found, in the order of the link.
  bool is_only_completed() const { return is_only_completed_; }

  // After in_files, of processes that have bindings.
  std::string in_bindings() const {
    const auto key = [](const LoadedObject& user, const Reference& reference) {
      return uint64_t{user.position} << 40 | uint64_t{reference.symbol} << 8 |
             static_cast<uint8_t>(reference.kind);
    };
    std::unordered_map<uint64_t, const Binding*> later;
    for (const Binding& binding : as_elf(after_.process()).bindings)
      later.emplace(key(*binding.user, binding.reference), &binding);
    std::vector<const LoadedObject*> twins;
    for (const LoadedObject& object : before_.process().objects)
      twins.push_back(after_.twin_of(object, before_));

    for (const Binding& was : as_elf(before_.process()).bindings) {
      const LoadedObject* user = twins[was.user->position];
      const auto found = user ? later.find(key(*user, was.reference)) : later.end();
      if (found == later.end()) continue;
      const Binding& is = *found->second;
      if (was.definer ? is.definer && is.definer == twins[was.definer->position] : !is.definer) continue;
      if (is_meant(was, is)) continue;
      return format("{} would get {} from {} instead of {}", name_of(*user),
                    qualified_name(dynamic_of(*user).symbols.name_at(was.reference.symbol)),
                    is.definer ? after_.shown(*is.definer) : "nowhere",
                    was.definer ? before_.shown(*was.definer) : "doing without");
    }
    return "";
  }

 private:
  std::string in_request(const Request& was) {
    if (!after_.twin_of(*was.requester, before_)) return "";
    const std::vector<const Request*> twins = after_.twins_of(was, before_);
    if (!was.object) return twins.empty() || !twins[0]->object ? "" : in_found_library(*twins[0]);
    const LoadedObject* same = after_.twin_of(*was.object, before_);
    if (same && std::ranges::count(twins, same, &Request::object) > 0) return "";

    is_only_completed_ = false;
    if (twins.empty()) return is_displaced(*was.object) ? "" : in_dropped_library(was);
    const Request& is = *twins[0];
    if (!is.object) return format("{} would no longer find {}", name_of(*was.requester), was.name);
    if (!may_displace(*was.object, *is.object)) {
      return format("{} would load {} instead of {}", name_of(*was.requester), after_.shown(*is.object),
                    before_.shown(*was.object));
    }
    successors_.emplace(was.object, is.object);
    return "";
  }

  std::string in_found_library(const Request& request) {
    for (const LoadedObject* object : dependency_closure(*request.object)) restored_.insert(*object);
    const SoughtLibrary* other = nullptr;
    for (const SoughtLibrary& sought : witness_.sought) {
      if (sought.path == after_.file_of(*request.object)) return "";
      if (sought.name == base_name(request.name)) other = &sought;
    }
    if (!other) return "";
    if (other->path.empty()) {
      return format("{} would load {}, which may not be the copy that was meant", name_of(*request.requester),
                    after_.shown(*request.object));
    }
    return format("{} would load {} instead of {}", name_of(*request.requester),
                  after_.shown(*request.object), after_.process().system.files.shown(other->path));
  }

  // A library can matter without a reference to it.
  std::string in_dropped_library(const Request& request) const {
    for (const LoadedObject* library : dependency_closure(*request.object)) {
      const bool is_gone = !after_.twin_of(*library, before_);
      if (is_toolchain_runtime(library->path) || (!is_gone && library != request.object)) continue;
      if (has_constructors(image_of(*library))) {
        return format("the constructors of {} would no longer run{}", name_of(*library),
                      is_gone ? "" : " before those of " + name_of(*request.requester));
      }
      if (!is_gone) continue;
      for (const LoadedObject* user : dependency_closure(*request.requester)) {
        if (after_.twin_of(*user, before_) && !is_toolchain_runtime(user->path) &&
            (imports(image_of(*user), "dlsym") || imports(image_of(*user), "dlvsym")))
          return format("{}, which calls dlsym, would no longer see {}", name_of(*user), name_of(*library));
      }
    }
    return "";
  }

  bool is_displaced(const LoadedObject& object) const {
    return std::ranges::any_of(witness_.sought, [&](const SoughtLibrary& sought) {
      return sought.displaces && (object.answers_to(sought.name) || dynamic_of(object).soname == sought.name);
    });
  }

  bool may_displace(const LoadedObject& old_copy, const LoadedObject& new_copy) const {
    const std::string& file = after_.file_of(new_copy);
    if (!witness_.foreign_folder.empty() &&
        before_.process().system.files.is_same_file(old_copy.origin, witness_.foreign_folder))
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
  std::string in_second_copies() const {
    for (const LoadedObject& object : after_.process().objects) {
      const std::string_view soname = dynamic_of(object).soname;
      if (soname.empty() || before_.twin_of(object, after_)) continue;
      for (const LoadedObject& other : after_.process().objects) {
        if (&other != &object && dynamic_of(other).soname == soname &&
            base_name(object.path) == base_name(other.path))
          return format("{} would be loaded as well as {}", after_.shown(object), after_.shown(other));
      }
    }
    return "";
  }

  // The parts of glibc share private interfaces, which no version protects.
  std::string in_c_library() const {
    const LoadedObject* libc = after_.process().find_by_name("libc.so.6");
    if (!libc) return "";
    for (const LoadedObject& object : after_.process().objects) {
      if (before_.twin_of(object, after_) || !is_part_of_glibc(image_of(object)) ||
          is_within(after_.file_of(object), directory_of(after_.file_of(*libc))))
        continue;
      return format("{} would be mixed with {}, which is of another C library", after_.shown(object),
                    after_.shown(*libc));
    }
    return "";
  }

  std::string in_privileges() const {
    const Process& process = after_.process();
    for (const LoadedObject& object : process.objects) {
      if (!as_elf(process).secure || before_.twin_of(object, after_)) continue;
      std::string reason =
          reason_not_to_trust(process.system, process.program().path, after_.file_of(object));
      if (!reason.empty()) return reason;
    }
    return "";
  }

  // The faults of a library that is new to the process are the next thing to cure, unless it ran before.
  std::string in_faults() const {
    std::set<IndexedProcess::FaultKey> known;
    for (const Fault& fault : before_.process().faults) known.insert(before_.key_of(fault));
    for (const Fault& fault : after_.process().faults) {
      if (fault.effect > Effect::FatalOnCall) continue;
      const bool is_graver = after_.process().verdict() > before_.process().verdict();
      if (known.contains(after_.key_of(fault)) || (!is_graver && !before_.twin_of(*fault.object, after_)))
        continue;
      const std::string error = after_.process().error_line(fault);
      return error.empty() ? format("{} would no longer load", name_of(*fault.object))
                           : format("the loader would say \"{}\"", error);
    }
    return after_.process().verdict() > before_.process().verdict() ? "it would no longer start" : "";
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
    const bool old_definer_stays = after_.twin_of(*was.definer, before_) != nullptr;
    if (restored_.contains(*is.definer) && old_definer_stays) return true;
    if (is_part_of_glibc(image_of(*was.definer)) && is_part_of_glibc(image_of(*is.definer))) return true;
    // Every user of a C++ header has a copy of its inline functions and templates, and any copy will do.
    const auto is_copy = [](const Binding& binding) {
      return dynamic_of(*binding.definer).symbols.at(binding.definition).binding != STB_GLOBAL;
    };
    return is_mangled(name) && is_copy(was) && is_copy(is);
  }

  const IndexedProcess& before_;
  const IndexedProcess& after_;
  const Witness& witness_;
  bool is_only_completed_ = true;
  ObjectSet restored_;  // The libraries that were missing, with their dependencies.
  std::map<const LoadedObject*, const LoadedObject*> successors_;
};

std::string compare(const TargetSystem& system_before, const Alteration& so_far,
                    const TargetSystem& system_after, const Alteration& both, const Witness& witness) {
  // Looking every symbol up takes far longer than loading, and is rarely needed.
  for (const bool with_bindings : {false, true}) {
    const IndexedProcess before(system_before, so_far.applied_to(witness.scenario), with_bindings);
    const IndexedProcess after(system_after, both.applied_to(witness.scenario), with_bindings);
    if (!as_elf(before.process()).runtime || !as_elf(after.process()).runtime) break;
    Comparison comparison(before, after, witness);
    if (std::string effect = comparison.in_files(); !effect.empty()) return effect;
    if (with_bindings) return comparison.in_bindings();
    if (comparison.is_only_completed() && !both.reordering) break;
  }
  return "";
}

}  // namespace

std::string side_effect_of(const TargetSystem& system, const Alteration& so_far, const Alteration& change,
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
      std::string effect = compare(before.system(), so_far, after.system(), both, witness);
      if (effect.empty()) continue;
      if (&witness == &witnesses.front()) return effect;
      return format("for {}, {}", system.files.shown(subject_of(witness.scenario)), effect);
    }
  }
  return "";
}

}  // namespace ldwhy
