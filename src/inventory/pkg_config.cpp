#include "inventory/pkg_config.hpp"

#include "formats/binary.hpp"
#include "inventory/link_metadata.hpp"
#include "support/errors.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace ldwhy {
namespace {

std::string_view native_triplet() { return triplet_of(native_machine()); }

std::vector<PcRequirement> requirements_in(const PcFile& file, std::initializer_list<const char*> names) {
  std::vector<PcRequirement> requirements;
  for (const char* name : names) {
    for (const PcField& field : file.fields(name)) append(requirements, parse_requirements(field.value));
  }
  return requirements;
}

}  // namespace

PkgConfig::PkgConfig(const FileTree& files, const Variables& variables)
    : files_(files), variables_(variables) {
  const std::string usual = format(
      "/usr/local/lib/{0}/pkgconfig:/usr/local/lib64/pkgconfig:/usr/local/lib/pkgconfig:/usr/local/share/"
      "pkgconfig:"
      "/usr/lib/{0}/pkgconfig:/usr/lib64/pkgconfig:/usr/lib/pkgconfig:/usr/share/pkgconfig",
      native_triplet());
  for (const std::string_view list :
       {variables.get("PKG_CONFIG_PATH"),
        variables.is_set("PKG_CONFIG_LIBDIR") ? variables.get("PKG_CONFIG_LIBDIR") : usual}) {
    for (const std::string_view folder : tokens(list, ":"))
      add_once(folders_, without_trailing_slashes(folder));
  }
}

const PcPackage* PkgConfig::find(const std::string& name) {
  if (name.ends_with(".pc") && (has_slash(name) || files_.exists(name))) {
    const PcPackage* package = read(name);
    add_once(folders_, directory_of(name));
    return package;
  }
  for (const std::string& folder : folders_) {
    const std::string uninstalled = join_path(folder, name + "-uninstalled.pc");
    if (!variables_.is_set("PKG_CONFIG_DISABLE_UNINSTALLED") && files_.exists(uninstalled))
      return read(uninstalled);
    if (const std::string path = join_path(folder, name + ".pc"); files_.exists(path)) return read(path);
  }
  return find_provider(name);
}

const PcPackage* PkgConfig::find_provider(const std::string& name) {
  for (const std::string& folder : folders_) {
    const auto entries = files_.list(folder);
    for (const DirectoryEntry& entry : *entries) {
      const std::string path = join_path(folder, entry.name);
      if (!path.ends_with(".pc") || !contains(files_.read(path)->bytes, "Provides")) continue;
      const PcPackage* package = read(path);
      if (std::ranges::find(package->provided, name, &PcRequirement::name) != package->provided.end())
        return package;
    }
  }
  return nullptr;
}

bool PkgConfig::is_implied(const std::string& folder) const {
  if (variables_.is_set("PKG_CONFIG_ALLOW_SYSTEM_LIBS")) return false;
  const std::string usual = format("/lib:/lib64:/lib/{0}:/usr/lib:/usr/lib64:/usr/lib/{0}", native_triplet());
  const char* chosen = "PKG_CONFIG_SYSTEM_LIBRARY_PATH";
  return has(tokens(variables_.is_set(chosen) ? variables_.get(chosen) : usual, ":"), without_dots(folder));
}

std::string PkgConfig::in_sysroot(const std::string& word) const {
  const std::string_view root = without_trailing_slashes(variables_.get("PKG_CONFIG_SYSROOT_DIR"));
  const size_t start = word.starts_with("-L") ? 2 : 0;
  const std::string_view path = std::string_view(word).substr(start);
  if (root.empty() || !is_absolute(path) || is_within(path, root)) return word;
  return format("{}{}{}", word.substr(0, start), root, path);
}

const PcPackage* PkgConfig::read(const std::string& path) try {
  if (const auto known = by_path_.find(path); known != by_path_.end()) return &known->second;
  const auto content = files_.read(path);
  if (!content) throw UsageError(describe_io_error(files_, path, content.error));
  if (contains(content->bytes, std::string_view("\0", 1))) {
    throw UsageError(format("{} is not plain text; if it is UTF-16, save it as UTF-8", path));
  }
  const auto setting = [&](const char* name, std::string_view otherwise) {
    return std::string(variables_.get(name).empty() ? otherwise : variables_.get(name));
  };
  const PcFile file(content->bytes, directory_of(path),
                    {{"pc_sysrootdir", setting("PKG_CONFIG_SYSROOT_DIR", "/")},
                     {"pc_top_builddir", setting("PKG_CONFIG_TOP_BUILD_DIR", "$(top_builddir)")}});
  if (file.fields("Name").empty() && file.fields("Libs").empty()) {
    throw UsageError(format("{} is not a pkg-config file: it has neither Name nor Libs", path));
  }
  PcPackage package{std::string(base_name(path).substr(0, base_name(path).size() - 3)), path};
  for (const PcField& field : file.fields("Version"))
    package.version = field.value.substr(0, field.value.find_first_of(" \t"));
  for (const auto& [name, words] :
       {std::pair("Libs", &package.libs), std::pair("Libs.private", &package.private_libs)}) {
    for (const PcField& field : file.fields(name)) {
      for (const std::string& word : link_words(field)) words->push_back(in_sysroot(word));
      package.private_line = field.line;
    }
  }
  package.required = requirements_in(file, {"Requires"});
  package.private_required = requirements_in(file, {"Requires.private", "Requires.internal"});
  package.provided = requirements_in(file, {"Provides"});
  return &by_path_.emplace(path, std::move(package)).first->second;
} catch (const FormatError& error) {
  throw UsageError(format("{}: {}", path, error.what()));
}

}  // namespace ldwhy
