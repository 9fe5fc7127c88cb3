#include "formats/pc_file.hpp"

#include <algorithm>

#include "fuzz.hpp"

using namespace ldwhy;
using namespace ldwhy::fuzz;

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view text = text_of(data, size);
  const auto line_ends = std::ranges::count(text, '\n') + std::ranges::count(text, '\r');
  attempt([&] {
    const PcFile file(text, "/opt/a folder/lib/pkgconfig");
    for (const char* name : {"Libs", "Libs.private", "Cflags", "Requires", "Requires.private"}) {
      for (const PcField& field : file.fields(name)) {
        require(field.line >= 1 && field.line <= line_ends + 1);
        split_flags(field.value);
        for (const PcRequirement& requirement : parse_requirements(field.value)) requirement.accepts("1.2");
      }
    }
  });
  return 0;
}
