#include "diagnose/causes/causes.hpp"
#include "diagnose/wording.hpp"
#include "inventory/package_records.hpp"
#include "knowledge/library_names.hpp"
#include "support/format.hpp"
#include "support/text.hpp"

namespace ldwhy {
namespace {

bool recorded_as_it_is(const Inquiry& inquiry, const Package& package, const LoadedObject& object) {
  return std::ranges::any_of(libraries_of(inquiry.files, package), [&](const RecordedFile& file) {
    return file.size == image_of(object).status.size && inquiry.files.is_same_file(file.path, object.path);
  });
}

std::string uninstall_command(const std::vector<Package>& owners) {
  std::vector<std::string> words{"pip", "uninstall"};
  if (owners.back().manager == Package::Manager::Conda) words = {"conda", "remove", "--force"};
  for (const Package& package : owners) {
    if (package.manager == owners.back().manager) add_once(words, package.name);
  }
  const bool is_mixed = owners.front().manager != owners.back().manager;
  return (is_mixed ? shell_command({"pip", "uninstall", owners.front().name}) + " && " : "") +
         shell_command(words);
}

// The files whose replacement by another release would give this finding.
std::vector<const LoadedObject*> suspects_of(const Inquiry& inquiry, const Finding& finding,
                                             const LoadedObject& user) {
  std::vector<const LoadedObject*> suspects;
  const bool names_no_library = finding.cause == Cause::Unexplained || finding.cause == Cause::NeverDefined;
  for (const LoadedObject* object : dependency_closure(user)) {
    if (object == &user || is_toolchain_runtime(object->path)) continue;
    const auto& owners = inquiry.inventory.owners.in_environment(object->path);
    const bool is_blamed = inquiry.root(object->path) == finding.root ||
                           std::ranges::find(owners, finding.root, &Package::manifest) != owners.end();
    if (names_no_library ? depends_directly(user, *object) : is_blamed) suspects.push_back(object);
  }
  suspects.push_back(&user);
  return suspects;
}

}  // namespace

void blame_overwritten_file(const Inquiry& inquiry, const LoadedObject& user, Finding& finding) {
  constexpr std::array kConsequences{Cause::VersionSkew, Cause::CxxAbi, Cause::NotExported,
                                     Cause::NeverDefined, Cause::Unexplained};
  if (!has(kConsequences, finding.cause)) return;
  for (const LoadedObject* object : suspects_of(inquiry, finding, user)) {
    const std::vector<Package>& owners = inquiry.inventory.owners.in_environment(object->path);
    if (owners.size() < 2) continue;
    std::vector<std::string> claims;
    std::vector<std::string> matching;
    for (const Package& package : owners) {
      claims.push_back(package.describe());
      if (recorded_as_it_is(inquiry, package, *object)) matching.push_back(package.name);
    }
    if (finding.cause == Cause::NeverDefined || finding.cause == Cause::Unexplained) {
      finding.evidence.clear();
      finding.confidence = Confidence::Likely;
    }
    finding.cause = Cause::OverwrittenFile;
    finding.root = inquiry.root(object->path);
    finding.message = format("{} packages own {}, and the copy that is left does not suit {}", owners.size(),
                             name_of(*object), object == &user ? "its dependencies" : name_of(user));
    finding.evidence.push_back(format("{} each installed {}; the last to be installed wins.", list_of(claims),
                                      path_of(inquiry.process, *object)));
    if (matching.size() == 1)
      finding.evidence.push_back(format("By its size, the file is that of {}.", matching[0]));
    finding.fixes = {
        {"remove them all, since removing one deletes the shared files, and then install only the one that "
         "is needed",
         uninstall_command(owners)}};
    return;
  }
}

}  // namespace ldwhy
