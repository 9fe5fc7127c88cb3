#include <cstdint>
#include <cstdlib>

#include "commands/explain/pasted_error.hpp"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const ldwhy::PastedLog log = ldwhy::parse_log({reinterpret_cast<const char*>(data), size});
  if (log.errors.size() > ldwhy::kMostPastedErrors) std::abort();
  for (const ldwhy::PastedError& error : log.errors) {
    if (error.quotation.empty()) std::abort();
  }
  return 0;
}
