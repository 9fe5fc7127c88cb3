#include "diagnose/scene.hpp"

#include "support/paths.hpp"

namespace ldwhy {

Wants those_where(const Wants& wants, const std::function<bool(const Want&)>& test) {
  Wants chosen;
  std::ranges::copy_if(wants, std::back_inserter(chosen), test);
  return chosen;
}

NameSet names_of(const Wants& wants) {
  NameSet names;
  for (const Want& want : wants) names.insert(want.name());
  return names;
}

std::vector<HashedName> symbols_of(const Wants& wants) {
  std::vector<HashedName> symbols(wants.size());
  std::ranges::transform(wants, symbols.begin(), &Want::symbol);
  return symbols;
}

Symbols mention(const Wants& wants) { return {wants.empty() ? "" : wants[0].name(), wants.size()}; }

std::string_view Source::name() const {
  return binary && !binary->own_name().empty() ? binary->own_name() : base_name(path);
}

Finding Scene::finding(Cause cause, Fact message, const Wants& wants) const {
  Finding result{.cause = cause, .message = std::move(message), .root = root(user.path)};
  for (const Want& want : wants) {
    if (!want.is_in_doubt)
      result.symbols.push_back({std::string(want.name()), std::string(want.stated.name)});
  }
  return result;
}

Finding Scene::finding(Cause cause, Fact message, const Wants& wants, const Source& source) const {
  Finding result = finding(cause, std::move(message), wants);
  result.providers = {source.path};
  if (is_link || is_from_log) result.root += ' ' + source.path;
  if (source.standing == Standing::Nearby && cause != Cause::Underlinked && cause != Cause::CxxAbi)
    result.confidence = Confidence::Likely;
  return result;
}

std::optional<Definition> Scene::definition(const Binary& binary, const Want& want) const {
  const auto found =
      want.is_hidden && binary.is_dynamic() ? std::nullopt : binary.find_export(want.symbol, want.version);
  return found && (want.version.empty() ? found->is_default_version : found->version == want.version)
             ? found
             : std::nullopt;
}

Wants Scene::defined_by(const Binary& binary, const Wants& wants) const {
  return those_where(wants, [&](const Want& want) { return definition(binary, want).has_value(); });
}

}  // namespace ldwhy
