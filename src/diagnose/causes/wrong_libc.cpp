#include "diagnose/causes/causes.hpp"
#include "findings/facts/files.hpp"
#include "findings/facts/libraries.hpp"
#include "knowledge/library_names.hpp"
#include "knowledge/runtimes.hpp"
#include "knowledge/system_exports.hpp"
#include "support/paths.hpp"

namespace ldwhy {
namespace {

bool is_for_other_libc(const Scene& scene) {
  const Libc running = scene.is_under_musl ? Libc::Musl : Libc::Glibc;
  return scene.user.binary && linked_libc(*scene.user.binary).value_or(running) != running;
}

Finding report(const Scene& scene, const Wants& wants, Fact evidence) {
  const bool musl = scene.is_under_musl;
  Finding finding = scene.finding(Cause::WrongLibc, fact::for_other_libc(scene.user.path, musl), wants);
  if (!scene.loader.empty()) finding.add(fact::loader_is(scene.loader));
  finding.add(std::move(evidence));
  finding.remedies = {remedy::install_for_libc(scene.describe(scene.user.path), musl),
                      remedy::use_image_with_libc(musl)};
  return finding;
}

}  // namespace

Explanation wrong_libc(const Scene& scene, const Wants& wants) {
  if (!scene.is_under_musl) return std::nullopt;
  // A file that was linked without the C library shows its origin only by the names that it uses.
  const Wants of_glibc = those_where(wants, [&](const Want& want) {
    if (!want.stated.name.empty()) return want.stated.name.starts_with("GLIBC_");
    const auto is_glibcs = [&](const NearbyFile& file) { return is_part_of_c_library(*file.path); };
    return is_glibc_substitute(want.name()) ||
           (want.name().starts_with("__libc_") && is_for_other_libc(scene)) ||
           (scene.is_from_log && std::ranges::any_of(scene.nearby->defining({&want.symbol, 1}), is_glibcs));
  });
  if (of_glibc.empty()) return std::nullopt;
  return report(scene, of_glibc, fact::only_glibc_has(mention(of_glibc)));
}

// A file that was built for musl from source that was written for glibc.
Explanation beyond_musl(const Scene& scene, const Wants& wants) {
  const Binary* user = scene.user.binary;
  if (!scene.is_under_musl || scene.is_link || !user || is_for_other_libc(scene)) return std::nullopt;
  // An IFUNC is the only function of its own that musl passes over.
  const Wants indirect = those_where(wants, [&](const Want& want) {
    const auto own = user->find_export(want.symbol);
    return own && own->is_function && !own->is_weak && own->is_default_version;
  });
  if (!indirect.empty()) {
    Finding finding = scene.finding(Cause::WrongLibc, fact::uses_ifunc(scene.user.path), indirect);
    finding.add(remedy::rebuild_without_ifunc(scene.user.path));
    return finding;
  }
  const Wants of_glibc = those_where(
      wants, [&](const Want& want) { return is_exported_by_glibc(user->machine(), want.name()); });
  if (of_glibc.empty()) return std::nullopt;
  Finding finding = scene.finding(Cause::WrongLibc,
                                  fact::uses_glibc_extension(scene.user.path, mention(of_glibc)), of_glibc);
  finding.confidence = Confidence::Likely;
  finding.add(remedy::do_without_glibc_extension());
  return finding;
}

Explanation library_of_other_libc(const Scene& scene, const MissingLibrary& missing) {
  // Where the user cannot be read, the name must show it: musl answers glibc's other names itself.
  const bool is_foreign = scene.user.binary
                              ? is_for_other_libc(scene)
                              : contains(base_name(missing.name), "musl") != scene.is_under_musl;
  if (scene.is_link || !is_part_of_c_library(missing.name) || !is_foreign) return std::nullopt;
  return report(scene, missing.wants, fact::needs_other_libc(scene.user.path, missing.name));
}

}  // namespace ldwhy
