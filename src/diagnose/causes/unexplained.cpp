#include "diagnose/causes/causes.hpp"
#include "findings/facts/symbols.hpp"

namespace ldwhy {

Finding unexplained(const Scene& scene, const Wants& wants) {
  Finding finding =
      scene.finding(Cause::Unexplained, fact::uses_undefined(scene.user.path, mention(wants)), wants);
  if (!scene.is_on_macos) finding.add(fact::nothing_defines(mention(wants)));
  finding.evidence.push_back(scene.is_from_log ? fact::line_does_not_tell()
                                               : fact::nothing_is_near(mention(wants)));
  if (scene.is_link) finding.add(remedy::link_definition());
  if (scene.is_from_log && !scene.is_link)
    finding.remedies = {remedy::look_for_other_copy(scene.is_on_macos),
                        remedy::install_other_build(scene.user.path), remedy::link_definition()};
  if (!scene.is_from_log && !scene.links_program)
    finding.add(remedy::name_host(scene.user.path, scene.is_link));
  if (!scene.is_from_log) finding.add(remedy::name_build_tree());
  return finding;
}

}  // namespace ldwhy
