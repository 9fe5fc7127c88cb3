#include "diagnose/causes/causes.hpp"
#include "diagnose/wording.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"

namespace ldwhy {
namespace {

void explain(const Inquiry& inquiry, const std::string& path, const Image& image, Finding& finding) {
  finding.evidence.push_back(format("{} {}.", inquiry.describe(path),
                                    image.find_segment(PT_GNU_STACK)
                                        ? "has PF_X in its PT_GNU_STACK, most often because an assembly file "
                                          "lacks a .note.GNU-stack section"
                                        : "has no PT_GNU_STACK, which on this machine counts as asking"));
  finding.fixes = {{format(
      "link {} with -Wl,-z,noexecstack, unless it really runs code on the stack, as nested functions do",
      base_name(path))}};
  finding.fixes.push_back({"without rebuilding, on the same condition",
                           "ldwhy fix --clear-executable-stack " + inquiry.quoted(path)});
  finding.edits = {{Edit::Kind::ClearExecutableStack, path}};
}

}  // namespace

Explanation executable_stack(const Inquiry& inquiry, const Attempt& file) {
  if (file.rejection != Rejection::ExecutableStack) return std::nullopt;
  Finding finding{.cause = Cause::ExecutableStack,
                  .message = format("{} asks for an executable stack, which {} refuses here",
                                    base_name(file.path), inquiry.process.loader_name())};
  explain(inquiry, file.path, image_of(file), finding);
  finding.fixes.push_back({"if it needs one, start the program with GLIBC_TUNABLES=glibc.rtld.execstack=2"});
  return finding;
}

void audit_executable_stack(const Inquiry& inquiry, std::vector<Finding>& findings) {
  const LoadedObject& target = *inquiry.process.target;
  if (!image_of(target).wants_executable_stack()) return;
  Finding finding = inquiry.finding(Cause::ExecutableStack, target,
                                    format("{} asks for an executable stack", name_of(target)));
  finding.severity = Severity::Warning;
  explain(inquiry, target.path, image_of(target), finding);
  finding.evidence.emplace_back(image_of(target).is_program()
                                    ? "Hardened systems refuse that."
                                    : "From glibc 2.41, dlopen refuses such a library.");
  findings.push_back(std::move(finding));
}

}  // namespace ldwhy
