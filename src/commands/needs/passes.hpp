#pragma once

#include "commands/needs/parts.hpp"

// Each fills in some of the needs of the parts, which are all for one platform. In their order.
namespace ldwhy {

void find_outside_libraries(const Parts& parts, PlatformNeeds& needs);
void find_versions(const Parts& parts, PlatformNeeds& needs);
void find_redistributable(const Parts& parts, PlatformNeeds& needs);
void find_systems(const Parts& parts, PlatformNeeds& needs);
void find_pythons(const Parts& parts, PlatformNeeds& needs);
void find_torch_releases(const Parts& parts, PlatformNeeds& needs);
void find_gpus(const Parts& parts, PlatformNeeds& needs, Strings& problems);

// Sets where a DLL comes from. It must be found for the first of its users.
void find_source_of_dll(const Parts& users, OutsideLibrary& library);
// The requirement of its package that is known to bring the library, or nothing.
std::string requirement_with(const ShippedPart& part, std::string_view library);

}  // namespace ldwhy
