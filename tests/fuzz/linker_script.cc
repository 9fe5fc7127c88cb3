#include "linker/linker_script.hpp"

#include "fuzz.hpp"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view text = ldwhy::fuzz::text_of(data, size);
  ldwhy::fuzz::attempt([&] { ldwhy::parse_linker_script(text).versions.hides("_ZN1a1bEv"); });
  ldwhy::fuzz::attempt([&] { ldwhy::parse_version_script(text).hides("name"); });
  return 0;
}
