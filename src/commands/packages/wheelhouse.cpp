#include "commands/packages/wheelhouse.hpp"

#include "commands/packages/elf/platform_policy.hpp"
#include "commands/packages/installer.hpp"
#include "diagnose/hosts/knowledge.hpp"
#include "files/walk.hpp"
#include "knowledge/library_names.hpp"
#include "knowledge/package_contents.hpp"
#include "os/native_paths.hpp"
#include "python/versions.hpp"
#include "python/wheel_tags.hpp"
#include "support/paths.hpp"

namespace ldwhy {
namespace {

std::string file_name_of(const std::string& archive) {
  return std::string(base_name(from_native_path(archive)));
}

bool are_for_one_system(const std::string& one, const std::string& other) {
  const auto ours = PlatformPolicy::of_tag(one);
  const auto theirs = PlatformPolicy::of_tag(other);
  if (!ours || !theirs) return one == other || other == "any";
  return ours->machine == theirs->machine && (!ours->libc || !theirs->libc || ours->libc == theirs->libc);
}

bool suits_platform(const OpenPackage& user, const Strings& platforms) {
  return std::ranges::any_of(user.platform_tags, [&](const std::string& ours) {
    return std::ranges::any_of(platforms,
                               [&](const std::string& theirs) { return are_for_one_system(ours, theirs); });
  });
}

// Whether some Python would take both.
bool suits_wheel(const OpenPackage& user, const std::string& archive) {
  constexpr int kLatestMinor = 40;
  const WheelTags tags = read_wheel_tags(file_name_of(archive), "");
  if (!suits_platform(user, tags.platforms)) return false;
  for (int minor = 0; minor <= kLatestMinor; ++minor) {
    for (const std::string_view form : {"3.#", "3.#t", "pypy3.#"}) {
      const std::string release = replace_all(form, "#", std::to_string(minor));
      const auto admits = [&](const std::string& tag) { return InterpreterTag(tag).admits(release); };
      if (std::ranges::any_of(user.interpreter_tags, admits) &&
          std::ranges::any_of(tags.interpreters, admits))
        return true;
    }
  }
  return false;
}

std::vector<Requirement> requirements_in(const OpenPackage& package) {
  const bool is_wheel = package.kind == OpenPackage::Kind::Wheel;
  const auto records =
      packages_recorded_in(*package.files, is_wheel ? package.folder : package.folder + "/conda-meta",
                           is_wheel ? Package::Manager::Pip : Package::Manager::Conda);
  return records.empty() ? std::vector<Requirement>() : requirements_of(*package.files, records[0]);
}

// What the package itself has stays.
void copy_into(OpenPackage& user, const OpenPackage& required) {
  const PackageTree& from = *required.files;
  const auto copy = [&](const std::string& folder, const DirectoryEntry& entry) {
    const std::string source = join_path(folder, entry.name);
    // A wheel for any Python has a site-packages of another name.
    const std::string path =
        is_within(source, required.folder) ? user.folder + source.substr(required.folder.size()) : source;
    if (user.files->link_status(path)) return;
    if (entry.kind == FileKind::Symlink) {
      user.files->add_symlink(path, from.link_target(source).or_empty());
    } else {
      user.files->add_file(path, from.read(source).or_empty(), {.mode = from.status(source).or_empty().mode});
    }
    if (is_shared_library_name(entry.name)) user.files->label(path, from.to_user_path(source));
  };
  // Outside the prefix lie only the links that stand for conda's build prefixes.
  walk_tree(from, "/", {.on_file = copy});
}

}  // namespace

void Wheelhouse::add(const PackagePath& path) {
  const std::string file_name = file_name_of(path.archive);
  const auto parts = split(file_name, "-");
  const bool is_conda = path.format == Packing::Conda || file_name.ends_with(".tar.bz2");
  if (parts.size() < 3 || (path.format != Packing::Wheel && !is_conda)) return;
  // NAME-VERSION-TAGS.whl, and NAME-VERSION-BUILD.conda, where only conda's names hold dashes.
  const std::string_view version = parts[is_conda ? parts.size() - 2 : 1];
  const std::string name = normalised_name({file_name.data(), version.data() - 1});
  const auto is_same = [&](const Offer& offer) { return file_name_of(offer.path.archive) == file_name; };
  if (std::ranges::none_of(offers_, is_same)) offers_.push_back({path, name, std::string(version)});
}

void Wheelhouse::open(Offer& offer) try {
  if (std::exchange(offer.was_tried, true)) return;
  const ArchiveFile file(offer.path.archive);
  Unpacker unpacker(file, spool_);
  offer.opened = offer.path.format == Packing::Wheel ? open_wheel(unpacker, nothing_, {})
                 : offer.path.format == Packing::Conda
                     ? open_conda_zip(unpacker, nothing_, {})
                     : install_conda(unpacker, Tarball(unpacker, false).members, nothing_, {});
  offer.requirements = requirements_in(*offer.opened);
} catch (const std::runtime_error&) {
  offer.opened.reset();  // Its own turn will say what is wrong with it.
}

Wheelhouse::Offer* Wheelhouse::choose(const OpenPackage& user, const Requirement& requirement) {
  const bool is_wheel = user.kind == OpenPackage::Kind::Wheel;
  Offer* best = nullptr;
  for (Offer& offer : offers_) {
    if (offer.name != requirement.name || (offer.path.format == Packing::Wheel) != is_wheel ||
        !satisfies(offer.version, requirement.specifier))
      continue;
    if (is_wheel) {
      if (suits_wheel(user, offer.path.archive) &&
          (!best || compare_versions(offer.version, best->version) > 0))
        best = &offer;
      continue;
    }
    open(offer);
    if (!offer.opened || !suits_platform(user, offer.opened->platform_tags)) continue;
    // Which of several builds conda would take depends on more than the version.
    if (best) return nullptr;
    best = &offer;
  }
  if (best) open(*best);
  return best && best->opened ? best : nullptr;
}

bool Wheelhouse::gather(const OpenPackage& user, const Requirement& requirement,
                        const PythonPlatform& platform, Choices& chosen) {
  const auto earlier =
      std::ranges::find(chosen, requirement.name, [](const auto& choice) { return choice.first->name; });
  Offer* offer = earlier != chosen.end() ? earlier->first : choose(user, requirement);
  if (!offer || !satisfies(offer->version, requirement.specifier)) return false;
  Strings extras = requirement.extras;
  extras.emplace_back();
  for (const std::string& extra : extras) {
    if (has(chosen, std::pair(offer, extra))) continue;
    chosen.emplace_back(offer, extra);
    for (const Requirement& next : offer->requirements) {
      if (next.applies(platform, extra) && !gather(user, next, platform, chosen)) return false;
    }
  }
  return true;
}

Strings Wheelhouse::install_requirements(OpenPackage& package, const Checker& checker) {
  if (offers_.size() < 2 || !package.goes_into_environment()) return {};
  const auto is_library = [](const std::string& member) { return is_shared_library_name(base_name(member)); };
  auto sample = std::ranges::find_if(package.members, is_library);
  if (sample == package.members.end()) sample = package.members.begin();
  if (sample == package.members.end()) return {};
  const auto& environment = checker.knowledge().place_of(*sample).environment;
  const PythonPlatform platform =
      platform_of(checker.system(), environment.value_or(PythonEnvironment()), *sample);

  Choices chosen;
  for (const Requirement& requirement : requirements_in(package)) {
    // One that lacks its own would fail for that, so it stays absent and is taken on trust.
    Choices more = chosen;
    if (requirement.applies(platform) && gather(package, requirement, platform, more))
      chosen = std::move(more);
  }
  Strings archives;
  for (const auto& [offer, extra] : chosen) {
    if (!extra.empty() || file_name_of(offer->path.archive) == file_name_of(package.archive)) continue;
    copy_into(package, *offer->opened);
    archives.push_back(offer->path.archive);
  }
  return archives;
}

bool may_lack_requirements(const Report& report) {
  const auto is_sign = [](const Finding& finding) {
    return finding.cause != Cause::PlatformTag &&
           (finding.severity != Severity::Note || !finding.missing.empty());
  };
  return !report.problems.empty() || std::ranges::any_of(report.targets, [&](const Target& target) {
    return std::ranges::any_of(target.findings, is_sign);
  });
}

}  // namespace ldwhy
