#include "formats/elf/ld_cache.hpp"

#include "fuzz.hpp"

using namespace ldwhy;
using namespace ldwhy::fuzz;

namespace {

void read_all(const LdCache& cache) {
  for (uint32_t index = 0; index < cache.size() && index < 64; ++index) {
    const CacheEntry entry = cache.at(index);
    touch(entry.path);
    touch(entry.hwcaps_folder);
    require(cache.find(entry.name).size() <= cache.size());
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  attempt([&] { read_all(LdCache(text_of(data, size), std::endian::little, 8)); });
  attempt([&] { read_all(LdCache(text_of(data, size), std::endian::big, 4)); });
  return 0;
}
