#include "loader/process.hpp"

#include "support/paths.hpp"
#include "support/text.hpp"

namespace ldwhy {

bool LoadedObject::answers_to(std::string_view name) const { return has(names, name); }

const LoadedObject* Process::find_by_name(std::string_view name) const {
  const auto found =
      std::ranges::find_if(objects, [&](const LoadedObject& object) { return object.answers_to(name); });
  return found == objects.end() ? nullptr : &*found;
}

const LoadedObject* Process::find_by_binary(const Binary& binary) const {
  const auto found = std::ranges::find(objects, &binary, &LoadedObject::binary);
  return found == objects.end() ? nullptr : &*found;
}

Verdict Process::verdict() const {
  const auto any = [&](Effect effect) { return has(faults, effect, &Fault::effect); };
  if (any(Effect::Fatal)) return Verdict::Fails;
  return any(Effect::FatalOnCall) ? Verdict::FailsOnCall : Verdict::Loads;
}

std::string Process::file_found(const LoadedObject& requester, const std::string& name) const {
  std::string found;
  for_each_candidate({.name = name, .requester = &requester}, [&](const Attempt& attempt) {
    if (attempt.rejection == Rejection::None) found = system.files.canonical(attempt.path);
    return !found.empty();
  });
  return found;
}

std::vector<const LoadedObject*> dependency_closure(const LoadedObject& object) {
  std::vector<const LoadedObject*> closure{&object};
  ObjectSet seen;
  seen.insert(object);
  for (size_t i = 0; i < closure.size(); ++i) {
    for (const Request* request : closure[i]->requests) {
      if (request->object && seen.insert(*request->object)) closure.push_back(request->object);
    }
  }
  return closure;
}

bool is_in_scope_of(const LoadedObject& user, const LoadedObject& object) {
  return std::ranges::any_of(user.scopes, [&](const Scope* scope) { return has(*scope, &object); });
}

std::string path_of(const Process& process, const LoadedObject& object) {
  if (object.is_presumed) return object.path;
  return object.path.empty() ? name_of(object) : process.system.files.shown(object.path);
}

std::string name_of(const LoadedObject& object) {
  return object.path.empty() ? "the host program" : std::string(base_name(object.path));
}

}  // namespace ldwhy
