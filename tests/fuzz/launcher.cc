#include "commands/packages/bundles/launcher.hpp"

#include "files/memory_tree.hpp"
#include "fuzz.hpp"

using namespace ldwhy;
using namespace ldwhy::fuzz;

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const Strings members{"/app/AppRun", "/app/a.desktop", "/app/hooks/a.sh", "/app/lib/ld-linux.so.2"};
  MemoryTree files;
  for (const std::string& path : members) files.add_file(path, std::string(text_of(data, size)));
  if (size % 2) files.add_hard_link("/app/AppRun.env", members[0]);
  for (const auto& [name, value] : read_launcher(files, "/app", members, {}).variables)
    require(is_known(value));
  return 0;
}
