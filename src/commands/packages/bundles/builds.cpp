#include "commands/packages/bundles/builds.hpp"

#include "findings/facts/bundles.hpp"
#include "formats/signatures.hpp"
#include "knowledge/build_folders.hpp"
#include "loader/windows/windows_system.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"

namespace ldwhy {

std::string BuildTarget::name() const {
  if (!is_linux()) return system;
  return format("Linux {}{}", machine.substr(0, machine.find(" (")), libc == Libc::Musl ? " with musl" : "");
}

BuildTarget build_target_of(const Binary& binary, std::string_view name) {
  if (const auto code = identify_foreign_code(binary.bytes()))
    return {std::string(tokens(code->platform)[0]), binary.machine()};
  BuildTarget target{"Linux", binary.machine(), linked_libc(binary)};
  // Only Linux has these versions, whatever a folder is called.
  if (std::ranges::any_of(binary.version_needs(),
                          [](const VersionNeed& need) { return need.name.starts_with("GLIBC_"); }) &&
      target.libc == Libc::Glibc)
    return target;
  std::string_view other = binary.other_system();
  if (other.empty()) other = other_system_named_in(name);
  for (const std::string_view need : binary.needs()) {
    if (other.empty()) other = other_system_with(need);
  }
  if (other.empty() && !binary.section(".note.android.ident").empty()) other = "Android";
  if (!other.empty()) return {std::string(other)};
  if (!target.libc && names_musl(name)) target.libc = Libc::Musl;
  return target;
}

WantedBuild::WantedBuild(const Checker& checker) : target{"Linux", native_machine()} {
  const TargetSystem& system = checker.system();
  const auto loader = system.main_loader();
  const std::string& host = checker.settings().host;
  like_ = system.open(!host.empty() ? host : loader ? loader->path : "").or_empty();
  if (like_) target.machine = like_->machine();
  if (like_ ? like_->is_for_windows() : is_windows_machine(system)) {
    target.system = "Windows";
    return;
  }
  // Either loader may be installed as a guest, so a program tells more.
  const Binary* program = host.empty() ? system.open("/bin/sh").or_empty() : like_;
  if (program) target.libc = linked_libc(*program);
  if (!target.libc) target.libc = loader && loader->name.starts_with("musl") ? Libc::Musl : Libc::Glibc;
}

bool WantedBuild::may_take(const Binary& binary, const BuildTarget& built_for) const {
  return built_for.system == target.system && (built_for.libc != Libc::Musl || target.libc == Libc::Musl) &&
         (like_ ? binary.fits_with(*like_) : built_for.machine == target.machine);
}

Strings members_to_judge(const OpenPackage& package, const Checker& checker, Facts& notes) {
  if (package.kind != OpenPackage::Kind::Zip && package.kind != OpenPackage::Kind::AppImage)
    return package.members;
  const WantedBuild wanted(checker);
  Strings kept;
  Strings others;
  bool has_own_build = false;
  for (const std::string& path : package.members) {
    const Binary* binary = checker.system().open_if(path, starts_like_machine_code).or_empty();
    const std::string name = relative_path(package.folder, path);
    const BuildTarget built_for = binary ? build_target_of(*binary, name) : BuildTarget();
    const bool suits = binary && wanted.may_take(*binary, built_for);
    has_own_build |= suits;
    if (binary && !suits && !built_for.machine.starts_with("cuda") && names_platform(name)) {
      add_once(others, built_for.name());
    } else {
      kept.push_back(path);
    }
  }
  if (!has_own_build) return package.members;
  if (!others.empty()) notes.push_back(fact::other_builds_passed_over(package.archive, others));
  return kept;
}

void excuse_outside_libraries(Target& target) {
  if (std::ranges::any_of(target.findings, [](const Finding& finding) {
        return is_error(finding) && finding.cause != Cause::NotInstalled;
      }))
    return;
  for (Finding& finding : target.findings) {
    if (!is_error(finding)) continue;
    finding.severity = Severity::Warning;
    finding.is_optional = true;
    finding.add(fact::is_bundled_for_request(target.path));
  }
}

}  // namespace ldwhy
