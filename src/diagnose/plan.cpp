#include "diagnose/plan.hpp"

#include "python/modules.hpp"

namespace ldwhy {

bool Absences::supplies(std::string_view symbol) const {
  return (interpreter && is_python_api(symbol)) || symbols.contains(symbol);
}

}  // namespace ldwhy
