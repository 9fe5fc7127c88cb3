#pragma once

#include <nlohmann/json.hpp>

#include "support/errors.hpp"
#include "support/text.hpp"

// Reading the JSON files in a package. What is absent, or of another type, reads as empty.
namespace ldwhy {

using Json = nlohmann::json;

// Throws FormatError, which names the file. Never copy or print the result: both recurse to its full depth.
inline Json parse_json(std::string_view name, std::string_view bytes) {
  Json value = Json::parse(bytes, nullptr, false);
  if (!value.is_structured()) throw FormatError(name, "is missing, or is not valid JSON");
  return value;
}

inline const Json& field(const Json& object, const char* key) {
  static const Json nothing;
  return object.contains(key) ? object[key] : nothing;
}

inline std::string text_field(const Json& object, const char* key) {
  return field(object, key).is_string() ? field(object, key).get<std::string>() : "";
}

inline Strings texts_field(const Json& object, const char* key) {
  Strings texts;
  for (const Json& item : field(object, key)) {
    if (item.is_string()) texts.push_back(item.get<std::string>());
  }
  return texts;
}

}  // namespace ldwhy
