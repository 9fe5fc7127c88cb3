#include "port/examination.hpp"

#include <nlohmann/json.hpp>

namespace ldwhy {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Location, file, line)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Fix, advice, command)
// The other fields are for binaries.
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Finding, severity, cause, confidence, message, object, evidence, fixes,
                                   locations, root)

namespace port {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Examination, findings, problem)

// MessagePack, since JSON's strings cannot hold a name that is not UTF-8.
std::string packed(const Examination& examination) {
  std::string bytes;
  nlohmann::json::to_msgpack(examination, bytes);
  return bytes;
}

Examination unpacked(std::string_view bytes) {
  return nlohmann::json::from_msgpack(bytes).get<Examination>();
}

}  // namespace port
}  // namespace ldwhy
