#include <algorithm>

#include "commands/packages/elf/ldconfig.hpp"
#include "commands/packages/stand_in.hpp"
#include "formats/elf/stub_library.hpp"
#include "knowledge/releases.hpp"
#include "knowledge/system_exports.hpp"
#include "loader/elf/elf_system.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"

namespace ldwhy {
namespace {

constexpr const char* kRoot = "/(stand-in)";

Strings default_folders(const Architecture& architecture) {
  return {format("/lib/{}", architecture.triplet), format("/usr/lib/{}", architecture.triplet), "/lib",
          "/usr/lib"};
}

// What detect_profile reads a loader's behaviour from. Where older releases that the package admits are
// stricter, its versions tell, so this is a lenient one.
Strings loader_constants(const StandIn& stand_in, const Architecture& architecture) {
  if (stand_in.libc == Libc::Musl) return {"musl libc", stand_in.release};
  Strings constants{" release version " + stand_in.release, "GLIBC_ABI_DT_RELR", "glibc-hwcaps",
                    "glibc.rtld.optional_static_tls",
                    "cannot dynamically load position-independent executable"};
  if (stand_in.glibc_minor >= kFirstToRefuseExecutableStack) constants.emplace_back("glibc.rtld.execstack");
  for (const std::string& folder : default_folders(architecture)) constants.push_back(folder + '/');
  return constants;
}

StubLibrary stub_of(const SystemLibrary& library, const std::vector<SystemLibrary>& present, Libc libc) {
  StubLibrary stub{.soname = library.soname, .versions = library.versions};
  for (const std::string_view need : library.needs) {
    if (has(present, need, &SystemLibrary::soname)) stub.needs.push_back(need);
  }
  if (libc == Libc::Musl && !library.needs.empty()) stub.needs.emplace_back("libc.so");
  stub.exports.reserve(library.exports.size());
  for (const auto& [name, version, is_default] : library.exports)
    stub.exports.push_back({name, version, is_default});
  return stub;
}

// So that a Debian package's dependencies on these are met.
std::string dpkg_status(const std::vector<SystemLibrary>& libraries) {
  Strings paragraphs;
  for (const SystemLibrary& library : libraries)
    add_once(paragraphs, format("Package: {}\nStatus: install ok installed\n", library.package));
  return join(paragraphs, "\n");
}

}  // namespace

std::unique_ptr<PackageTree> build_stand_in(const StandIn& stand_in, const FileTree& disk) {
  const Architecture& architecture = *find_architecture(stand_in.machine);
  const bool is_musl = stand_in.libc == Libc::Musl;
  std::vector<SystemLibrary> libraries = system_libraries_of(stand_in.machine);
  std::erase_if(libraries, [&](const SystemLibrary& library) {
    const bool is_of_glibc = library.package == "libc6";
    return is_of_glibc || library.package == "musl" ? is_of_glibc == is_musl
                                                    : !has(stand_in.libraries, library.soname);
  });

  auto files = PackageTree::as_root(disk, kRoot);
  for (const std::string_view top : {"bin", "sbin", "lib", "lib64"}) {
    files->add_directory(join_path("/usr", top));
    files->add_symlink(join_path("/", top), join_path("usr", top));
  }
  const std::string folder = is_musl ? "/usr/lib" : join_path("/usr/lib", architecture.triplet);
  const std::string loader = interpreters_of(architecture, stand_in.libc).front();
  for (const SystemLibrary& library : libraries) {
    StubLibrary stub = stub_of(library, libraries, stand_in.libc);
    const std::string path = join_path(folder, library.soname);
    if (library.soname == (is_musl ? "libc.so" : base_name(loader))) {
      stub.constants = loader_constants(stand_in, architecture);
      files->add_symlink(loader, path);
    }
    files->add_file(path, write_stub_library(stub, architecture));
  }
  if (is_musl) return files;

  files->add_file("/var/lib/dpkg/status", dpkg_status(libraries));
  files->add_file("/etc/ld.so.conf",
                  format("include /etc/ld.so.conf.d/*.conf\n/usr/local/lib\n/usr/local/lib/{}\n{}\n",
                         architecture.triplet, join(default_folders(architecture), "\n")));
  run_ldconfig(*files);
  return files;
}

bool is_stand_in_library(const PackageTree& files, const std::string& path) {
  const auto real = files.real_path(path);
  return real && !files.is_own(*real) && !is_outside_root(*real);
}

}  // namespace ldwhy
