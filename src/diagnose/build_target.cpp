#include "diagnose/build_target.hpp"

#include <set>

#include "formats/signatures.hpp"
#include "knowledge/build_folders.hpp"
#include "loader/windows/windows_system.hpp"
#include "support/format.hpp"

namespace ldwhy {
namespace {

// What the builds of one addon share: the path up to the first word that names a platform. Empty if none
// does.
std::string_view common_start_of_builds(std::string_view path) {
  const size_t top = path.rfind("node_modules/");
  for (const std::string_view word : tokens(top == std::string_view::npos ? "" : path.substr(top), "/-_.")) {
    if (names_platform(word)) return {path.begin(), word.begin()};
  }
  return {};
}

}  // namespace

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

void sort_out_prebuilt_addons(const Checker& checker, std::vector<Candidate>& candidates) {
  std::optional<WantedBuild> wanted;
  std::set<std::string_view> served;
  std::vector<Candidate*> others;
  for (Candidate& file : candidates) {
    const Binary* binary = file.content == Content::ToJudge ? file.binary.or_empty() : nullptr;
    const std::string_view start = binary ? common_start_of_builds(file.path) : "";
    if (start.empty()) continue;
    if (!wanted) wanted.emplace(checker);
    const BuildTarget built_for = build_target_of(*binary, std::string_view(file.path).substr(start.size()));
    if (wanted->may_take(*binary, built_for) && (!built_for.libc || built_for.libc == wanted->target.libc)) {
      served.insert(start);
    } else {
      others.push_back(&file);
    }
  }
  for (Candidate* file : others) {
    if (served.contains(common_start_of_builds(file->path))) file->content = Content::ForAnotherMachine;
  }
}

}  // namespace ldwhy
