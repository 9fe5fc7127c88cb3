#include "cli/archives.hpp"

#include "cli/setup.hpp"
#include "diagnose/scan_candidates.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"

namespace ldwhy {

std::optional<PackagePath> package_with_code(const Options& options, const std::string& typed) try {
  auto package = package_named(options, typed);
  if (package) package->is_named = false;
  if (package && package->format >= Packing::AppImage) return package;
  const std::string_view name = base_name(typed);
  const Content kind = container_by_name(name);
  const auto file = TargetFiles::disk().read(typed);
  if (!file) throw UsageError(describe_io_error(TargetFiles::disk(), typed, file.error));
  const bool is_package = kind == Content::Package || kind == Content::OtherPackage;
  if (!is_package && !holds_native_code(name, file->bytes)) return std::nullopt;
  if (package &&
      (kind == Content::Package || packing_of(name) == Packing::Tarball || package->format == Packing::Zip))
    return package;
  throw UsageError(typed + ": not examined: ldwhy cannot judge the native code in it until it is unpacked");
} catch (const FormatError& error) {
  throw UsageError(format("{}: not examined: {}", typed, error.what()));
}

}  // namespace ldwhy
