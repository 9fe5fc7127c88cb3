#include "formats/ar_archive.hpp"
#include "fuzz.hpp"

using namespace ldwhy;
using namespace ldwhy::fuzz;

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  attempt([&] {
    const ArArchive archive(text_of(data, size));
    attempt([&] {
      for (const ArchiveMember& member : archive.members()) {
        touch(member.name);
        touch(member.data);
        require(archive.member_at(member.offset).name == member.name);
      }
    });
    for (const ArchiveSymbol& symbol : archive.index()) {
      touch(symbol.name);
      touch(archive.member_at(symbol.member_offset).data);
    }
  });
  return 0;
}
