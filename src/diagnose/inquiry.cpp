#include "diagnose/inquiry.hpp"

#include "diagnose/wording.hpp"
#include "support/format.hpp"
#include "support/text.hpp"
#include "symbols/cxx_names.hpp"

namespace ldwhy {
namespace {

const LoadedObject* loaded_for(const LoadedObject& object) {
  const Request* request = object.first_request;
  const bool is_dependency =
      request && request->kind != Request::Kind::Open && request->kind != Request::Kind::Preload;
  return is_dependency && !request->requester->path.empty() ? request->requester : nullptr;
}

}  // namespace

std::unordered_set<std::string_view> names_of(const OpenSymbols& symbols) {
  std::unordered_set<std::string_view> names;
  for (const OpenSymbol& symbol : symbols) names.insert(symbol.name());
  return names;
}

std::vector<SymbolName> listed(const OpenSymbols& symbols) {
  std::vector<SymbolName> names;
  for (const OpenSymbol& symbol : symbols) {
    const Version* version = symbol.wanted.version;
    names.push_back(
        {.name = std::string(symbol.name()), .version = std::string(version ? version->name : "")});
  }
  return names;
}

std::string mention(const OpenSymbols& symbols) {
  constexpr size_t kLongestInASentence = 60;
  if (symbols.size() != 1) return count_of(symbols.size(), "symbol");
  std::string whole = readable(symbols[0].name());
  return whole.size() <= kLongestInASentence ? whole : qualified_name(symbols[0].name());
}

std::string all_of_them(size_t count) {
  return count == 1 ? "it" : count == 2 ? "both" : format("all {}", count);
}

const Surroundings& Inquiry::surroundings() const {
  return *surroundings_.get([&] { return std::make_unique<Surroundings>(inventory, process, subject_); });
}

Finding Inquiry::finding(Cause cause, const LoadedObject& object, std::string message) const {
  Finding result{.cause = cause, .message = std::move(message), .root = root(object.path)};
  if (object.path.empty()) return result;
  result.object = path_of(process, object);
  for (const LoadedObject* link = &object; link; link = loaded_for(*link))
    result.chain.push_back(path_of(process, *link));
  std::ranges::reverse(result.chain);
  return result;
}

std::optional<Package> Inquiry::owner(const std::string& path) const {
  if (path.empty()) return std::nullopt;
  if (const auto& packages = inventory.owners.in_environment(path); !packages.empty())
    return packages.front();
  return depth == Depth::Full ? inventory.owners.in_dpkg(path) : std::nullopt;
}

std::string Inquiry::describe(const std::string& path) const {
  const auto package = owner(path);
  return package ? format("{} ({})", files.shown(path), package->describe()) : files.shown(path);
}

std::string Inquiry::quoted(const std::string& path) const {
  const std::string shown = files.shown(path);
  return shell_quoted(shown.starts_with('-') ? "./" + shown : shown);
}

std::string Inquiry::product(const LoadedObject& object) const {
  const auto package = owner(object.path);
  return package ? package->name : name_of(object);
}

OpenSymbols Inquiry::defined_by(const Binary& image, const OpenSymbols& symbols) const {
  return those_where(symbols, [&](const OpenSymbol& symbol) {
    return process.would_bind(image, *symbol.fault).has_value();
  });
}

std::vector<const LoadedObject*> Inquiry::visible_to(const LoadedObject& user) const {
  std::vector<const LoadedObject*> objects = dependency_closure(user);
  for (const Scope* scope : user.scopes) {
    for (const LoadedObject* object : *scope) add_once(objects, object);
  }
  std::erase_if(objects, [&](const LoadedObject* object) { return object == &user || object->path.empty(); });
  return objects;
}

bool depends_directly(const LoadedObject& user, const LoadedObject& library) {
  return std::ranges::find(user.requests, &library, &Request::object) != user.requests.end();
}

const LoadedObject& first_in_chain(const LoadedObject& object) {
  const LoadedObject* first = &object;
  while (const LoadedObject* above = loaded_for(*first)) first = above;
  return *first;
}

}  // namespace ldwhy
