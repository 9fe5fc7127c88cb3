#include "diagnose/load/load_inquiry.hpp"

#include "findings/facts/libraries.hpp"
#include "support/paths.hpp"

namespace ldwhy {
namespace {

const LoadedObject* loaded_for(const LoadedObject& object) {
  const Request* request = object.first_request;
  return request && request->is_dependency() && !request->requester->path.empty() ? request->requester
                                                                                  : nullptr;
}

}  // namespace

const Surroundings& LoadInquiry::surroundings() const {
  return surroundings_
             ? *surroundings_
             : surroundings_.emplace(inventory, process, Strings{std::string(directory_of(subject_))});
}

Finding LoadInquiry::finding(Cause cause, const LoadedObject& object, Fact message) const {
  Finding result{.cause = cause, .message = std::move(message), .root = root(object.path)};
  if (object.path.empty()) return result;
  result.object = path_of(process, object);
  for (const LoadedObject* link = &object; link; link = loaded_for(*link))
    result.chain.push_back(path_of(process, *link));
  std::ranges::reverse(result.chain);
  return result;
}

Finding LoadInquiry::warning(Cause cause, const LoadedObject& object, Fact message) const {
  Finding result = finding(cause, object, std::move(message));
  result.severity = Severity::Warning;
  return result;
}

Source source_of(const LoadedObject& object, Standing standing) {
  return {.path = object.path, .binary = object.binary, .standing = standing, .object = &object};
}

std::vector<const LoadedObject*> visible_to(const LoadedObject& user) {
  std::vector<const LoadedObject*> objects = dependency_closure(user);
  for (const Scope* scope : user.scopes) objects.insert(objects.end(), scope->begin(), scope->end());
  ObjectSet seen;
  std::erase_if(objects, [&](const LoadedObject* object) {
    return !seen.insert(*object) || object == &user || object->path.empty();
  });
  return objects;
}

bool depends_directly(const LoadedObject& user, const LoadedObject& library) {
  return has(user.requests, &library, &Request::object);
}

const LoadedObject& first_in_chain(const LoadedObject& object) {
  const LoadedObject* first = &object;
  while (const LoadedObject* above = loaded_for(*first)) first = above;
  return *first;
}

Fact describe_rule(Rule rule, const LoadedObject* owner) {
  return fact::rule(static_cast<Number>(rule), owner ? owner->path : "");
}

}  // namespace ldwhy
