// An rpm, its databases, the descriptions of dpkg, apk and pacman, and a script: the input is tried as each.
#include "commands/packages/system/unpacked.hpp"
#include "formats/rpm/database.hpp"
#include "fuzz.hpp"
#include "inventory/system/descriptions.hpp"

using namespace ldwhy;
using namespace ldwhy::fuzz;

namespace {

void use(const SystemPackage& package) {
  require(compare_versions(package.manager, package.version, package.version) == 0);
  require(package.meets({package.name}));
  for (const Dependency& dependency : package.required) {
    require(!dependency.empty());
    library_in(dependency[0]);
    const std::string& other = dependency[0].version;
    require(compare_versions(package.manager, package.version, other) ==
            -compare_versions(package.manager, other, package.version));
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view text = text_of(data, size);
  attempt([&] {
    const RpmFile file = read_rpm_file(text);
    touch(file.payload);
    use(package_in_rpm_header(file.header));
  });
  attempt([&] {
    // SQLite's log follows the database, from its own magic number on.
    const size_t log = std::min(find_bytes(text, "\x37\x7f\x06"), size);
    for (const std::string& header : headers_in_rpm_database(text.substr(0, log), text.substr(log)))
      use(package_in_rpm_header(RpmHeader(header)));
  });
  for (const SystemPackage& package : packages_in_dpkg_status(text)) use(package);
  for (const SystemPackage& package : packages_in_apk_database(text)) use(package);
  use(package_in_pkginfo(Package::Manager::Apk, text));
  use(package_in_pacman_database(text, ""));

  MemoryTree files;
  files.add_file("/usr/lib/blas/libblas.so.3", "");
  install_alternatives({std::string(text)}, files);
  return 0;
}
