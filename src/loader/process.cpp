#include "loader/process.hpp"

#include "support/text.hpp"

namespace ldwhy {

bool LoadedObject::answers_to(std::string_view name) const { return has(names, name); }

const LoadedObject* Process::find_by_name(std::string_view name) const {
  const auto found =
      std::ranges::find_if(objects, [&](const LoadedObject& object) { return object.answers_to(name); });
  return found == objects.end() ? nullptr : &*found;
}

const LoadedObject* Process::find_by_image(const Image& image) const {
  const auto found = std::ranges::find(objects, &image, &LoadedObject::image);
  return found == objects.end() ? nullptr : &*found;
}

Verdict Process::verdict() const {
  const auto any = [&](Effect effect) {
    return std::ranges::find(faults, effect, &Fault::effect) != faults.end();
  };
  if (any(Effect::Fatal)) return Verdict::Fails;
  return any(Effect::FatalOnCall) ? Verdict::FailsOnCall : Verdict::Loads;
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

}  // namespace ldwhy
