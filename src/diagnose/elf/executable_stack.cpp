#include "diagnose/causes/causes.hpp"
#include "diagnose/elf/faults.hpp"
#include "findings/facts/files.hpp"
#include "loader/elf/image.hpp"

namespace ldwhy {
namespace {

void explain(const Inquiry& inquiry, const std::string& path, const Image* image, Finding& finding) {
  if (image)
    finding.add(fact::marks_stack(inquiry.describe(path), image->find_segment(PT_GNU_STACK) != nullptr));
  finding.remedies = {
      remedy::link_without_executable_stack(path),
      remedy::clear_stack_flag().run("ldwhy fix --clear-executable-stack " + inquiry.quoted(path))};
  if (image) finding.edits = {{Edit::Kind::ClearExecutableStack, path}};
}

}  // namespace

Explanation executable_stack(const Scene& scene, const Attempt& file) {
  if (file.rejection != Rejection::ExecutableStack) return std::nullopt;
  Finding finding{.cause = Cause::ExecutableStack,
                  .message = fact::wants_executable_stack(file.path, scene.loader)};
  const bool is_shown = file.binary && file.binary->is_dynamic() && image_of(file).wants_executable_stack();
  explain(scene, file.path, is_shown ? &image_of(file) : nullptr, finding);
  if (scene.is_from_log) finding.add(fact::stack_is_refused(false));
  finding.add(remedy::allow_executable_stack());
  return finding;
}

void audit_executable_stack(const LoadInquiry& inquiry, Findings& findings) {
  const LoadedObject& target = *inquiry.process.target;
  if (!image_of(target).wants_executable_stack()) return;
  Finding& finding = findings.emplace_back(
      inquiry.warning(Cause::ExecutableStack, target, fact::wants_executable_stack(target.path, "")));
  explain(inquiry, target.path, &image_of(target), finding);
  finding.add(fact::stack_is_refused(target.binary->is_program()));
}

}  // namespace ldwhy
