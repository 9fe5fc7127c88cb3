#include "report/flags_report.hpp"

#include <nlohmann/json.hpp>

#include "report/json_report.hpp"
#include "support/text.hpp"

namespace ldwhy {
namespace {

using Json = nlohmann::ordered_json;

std::string escaped(std::string_view flag) {
  constexpr std::string_view kSpecial = " !\"#$&'()*;<>?[\\]`{|}~";
  std::string text;
  for (const char c : flag) {
    if (static_cast<unsigned char>(c) < ' ' || c == '\x7f') return shell_quoted(flag);
    text.append(has(kSpecial, c) ? "\\" : "").push_back(c);
  }
  return text;
}

Json requirements_json(const std::vector<PcRequirement>& requirements) {
  Json array = Json::array();
  for (const PcRequirement& requirement : requirements) array.push_back(requirement.text());
  return array;
}

}  // namespace

std::string render_flags(const std::vector<std::string>& flags) {
  std::vector<std::string> words(flags.size());
  std::ranges::transform(flags, words.begin(), escaped);
  return join(words, " ") + '\n';
}

std::string render_json(const linking::EmbeddingFlags& result) {
  Json json = Json::parse(render_json(result.report));
  Json& target = json["targets"][0];
  target["flags"] = result.flags;
  for (const PcPackage& package : result.packages) {
    target["packages"].push_back({{"name", package.name},
                                  {"path", package.path},
                                  {"version", package.version},
                                  {"libs", package.libs},
                                  {"libs_private", package.private_libs},
                                  {"requires", requirements_json(package.required)},
                                  {"requires_private", requirements_json(package.private_required)}});
  }
  return json.dump(2, ' ', true, Json::error_handler_t::replace) + '\n';
}

}  // namespace ldwhy
