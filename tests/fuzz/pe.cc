#include "formats/pe/api_sets.hpp"
#include "formats/pe/pe_binary.hpp"
#include "formats/signatures.hpp"
#include "fuzz.hpp"

using namespace ldwhy;
using namespace ldwhy::fuzz;

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view bytes = text_of(data, size);
  parse_manifest(bytes);
  identify_foreign_code(bytes);
  attempt([&] { read_api_sets(bytes); });

  const PeBinary binary(bytes);
  require(binary.is_dynamic() == binary.damage().empty());
  binary.is_meant_to_be_loaded();
  binary.is_of_wine();
  binary.stated_size();
  binary.machine();
  binary.file_version();
  binary.toolset();
  binary.manifest();
  binary.find_export(HashedName("#1"));
  touch(binary.section(".all"));
  for (const std::string_view name : binary.needs()) touch(name);
  for (const std::string_view name : binary.delayed_needs()) touch(name);
  binary.for_each_import([](const Import& symbol) { touch(symbol.name); });
  binary.for_each_export([&](const Definition& symbol) {
    const auto found = binary.find_export(HashedName(symbol.name));
    require(!found || found->name == symbol.name);
    touch(Forward(symbol.forwarded_to).symbol);
  });
  return 0;
}
