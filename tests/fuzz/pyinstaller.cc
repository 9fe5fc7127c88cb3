#include "formats/pyinstaller.hpp"

#include "members.hpp"

using namespace ldwhy;
using namespace ldwhy::fuzz;

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  require_contained_members(
      size, [&](Unpacker& unpacker) { return unpack_pyinstaller_program(text_of(data, size), unpacker); });
  return 0;
}
