// RECORD, METADATA, conda's records and Python source: the input is tried as each.
#include "inventory/package_records.hpp"

#include "files/memory_tree.hpp"
#include "fuzz.hpp"
#include "knowledge/package_contents.hpp"
#include "python/metadata.hpp"
#include "python/source.hpp"

using namespace ldwhy;
using namespace ldwhy::fuzz;

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view text = text_of(data, size);
  const PythonPlatform platform{"3.11", "x86_64"};
  for (const Requirement& requirement : requirements_in_metadata(text)) {
    require(requirement.name == normalised_name(requirement.name));
    require(!requirement.applies(platform) || requirement.applies_with_some_extra(platform));
  }
  for (const PythonSource::Import& import : read_python_source(text, platform).imports)
    require(import.level <= size);

  const Package conda{Package::Manager::Conda, "flow", "1.0", "/env/conda-meta/flow-1.0-0.json"};
  MemoryTree files;
  files.add_file(conda.manifest, FileContent{text, nullptr});
  files.add_file("/env/site-packages/flow-1.0.dist-info/RECORD", FileContent{text, nullptr});
  files.add_file("/env/site-packages/flow/core.so", "");
  requirements_of(files, conda);
  libraries_of(files, conda);
  const Package wheel{Package::Manager::Pip, "flow", "1.0", "/env/site-packages/flow-1.0.dist-info/RECORD"};
  for (const RecordedFile& file : files_of(files, wheel)) require(!file.path.empty());
  Owners(files).in_environment("/env/site-packages/flow/core.so");
  return 0;
}
