#pragma once

#include <map>
#include <string>
#include <string_view>

namespace ldwhy {

// A contract as the loader compares it: in lower case, up to its last hyphen.
std::string api_set_key(std::string_view name);

// The library that implements each contract, by its key, from the .apiset section of apisetschema.dll. It is
// empty for a contract that this Windows knows and lacks. Gives nothing for a schema from before Windows 10,
// and throws FormatError.
std::map<std::string, std::string> read_api_sets(std::string_view section);

}  // namespace ldwhy
