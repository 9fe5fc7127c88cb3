#include "port/examination.hpp"

#include <bit>
#include <nlohmann/json.hpp>

namespace ldwhy {

using Json = nlohmann::json;

void to_json(Json& json, const Fact& fact);
void from_json(const Json& json, Fact& fact);

namespace {

// Only what the facts of facts.hpp hold: their files have no owners.
struct ArgumentWriter {
  Json operator()(const std::string& text) const { return text; }
  Json operator()(Number number) const { return number; }
  Json operator()(const Strings& names) const { return {{"names", names}}; }
  Json operator()(const File& file) const { return {{"file", file.path}}; }
  Json operator()(const Facts& facts) const { return facts; }
  Json operator()(const auto& /*other*/) const {
    throw std::logic_error("a fact of binaries cannot be packed");
  }
};

FactArgument argument_from(const Json& json) {
  if (json.is_string()) return json.get<std::string>();
  if (json.is_number()) return json.get<Number>();
  if (json.is_array()) return json.get<Facts>();
  if (json.contains("names")) return json.at("names").get<Strings>();
  return File(json.at("file").get<std::string>());
}

}  // namespace

// A worker is a fork of the process that reads its answer, so a kind has the same address in both.
void to_json(Json& json, const Fact& fact) {
  json = {{"kind", std::bit_cast<uintptr_t>(&fact.kind())}, {"arguments", Json::array()}};
  for (const FactArgument& argument : fact.arguments())
    json["arguments"].push_back(std::visit(ArgumentWriter(), argument));
}

void from_json(const Json& json, Fact& fact) {
  std::vector<FactArgument> arguments;
  for (const Json& argument : json.at("arguments")) arguments.push_back(argument_from(argument));
  fact = Fact(*std::bit_cast<const FactKind*>(json.at("kind").get<uintptr_t>()), std::move(arguments));
}

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Location, file, line)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Remedy, advice, command)
// The other fields are for binaries.
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Finding, severity, cause, confidence, message, object, evidence, remedies,
                                   locations, root)

namespace port {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Proviso, keys, trait, walk, is_wanted)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Claim, finding, provisos, is_suspected)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Testimony, traits, flows)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Examination, findings, problem, claims, testimony)

// MessagePack, since JSON's strings cannot hold a name that is not UTF-8.
std::string packed(const Examination& examination) {
  std::string bytes;
  Json::to_msgpack(examination, bytes);
  return bytes;
}

Examination unpacked(std::string_view bytes) { return Json::from_msgpack(bytes).get<Examination>(); }

}  // namespace port
}  // namespace ldwhy
