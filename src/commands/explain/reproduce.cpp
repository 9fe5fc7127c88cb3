#include "commands/explain/explain.hpp"
#include "commands/explain/windows_errors.hpp"
#include "findings/facts/logs.hpp"
#include "findings/facts/plugins.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"
#include "symbols/demangle.hpp"

namespace ldwhy {
namespace {

using enum Complaint;

constexpr size_t kMostFilesTried = 300;

bool same_name(std::string_view one, std::string_view other) { return base_name(one) == base_name(other); }

bool lists_symbol(const Finding& finding, const PastedError& error) {
  // Nothing shows that a C name was cut, but a long one that starts another is no coincidence.
  constexpr size_t kShortestStart = 12;
  const bool may_be_cut = is_cut_short(error.symbol) || error.symbol.size() >= kShortestStart;
  return std::ranges::any_of(finding.symbols, [&](const SymbolName& symbol) {
    return may_be_cut ? symbol.name.starts_with(error.symbol) : symbol.name == error.symbol;
  });
}

bool is_about_refused_file(const Finding& finding, const PastedError& error) {
  return error.library.empty() || same_name(finding.object, error.library) ||
         same_name(finding.missing, error.library);
}

bool is_reproduced(const Target& target, const PastedError& error) {
  return std::ranges::any_of(target.findings,
                             [&](const Finding& finding) { return accounts_for(finding, error); });
}

// The processes that the message itself describes, the most faithful first.
std::vector<std::pair<std::string, Plan>> plans_for(const PastedError& error, const NamedFiles& here) {
  std::vector<std::pair<std::string, Plan>> plans;
  const std::string program = here.program_of(error);
  const std::string object = here.file_named(error, error.object);
  const std::string library = has_slash(error.library) ? here.file_named(error, error.library) : "";
  const Binary* host = here.binary_at(program);
  const auto add = [&](const std::string& path) -> Plan& {
    return plans.emplace_back(path, here.checker.plan_for(path, Depth::Full)).second;
  };
  if (host && !host->machine().empty()) add(program);
  if (!object.empty() && host && host->names_loader() && !here.binary_at(object)->is_program()) {
    const std::string path = has_slash(object) ? object : "./" + object;
    plans.emplace_back(
        object, Plan{{.program = program, .openings = {{path}}}, {fact::judged_as_opened_by(program)}});
  }
  if (!object.empty()) add(object);
  // A message that names its program is from start-up, when nothing has been opened yet.
  if (error.program.empty() && !object.empty() && !library.empty() && !here.binary_at(object)->is_program()) {
    Plan& plan = add(object);
    plan.scenario.openings.insert(plan.scenario.openings.begin(), {library});
    plan.assumptions.push_back(fact::judged_after(library));
  }
  if (!library.empty()) add(library);
  if (!library.empty() && here.binary_at(library)->is_program())
    plans.emplace_back(library, Plan{{.openings = {{library}}}});
  return plans;
}

Strings suspects_for(const PastedError& error, const NamedFiles& here) {
  if (error.complaint == NoModule || error.complaint == NoInitFunction) return here.files_of_module(error);
  if (error.complaint == QtPlugin) return here.files_of_qt_plugin(error);
  const bool is_from_elsewhere = is_absolute(error.object) && here.file_named(error, error.object).empty();
  return is_from_elsewhere ? Strings() : here.files_in_context(error);
}

}  // namespace

bool accounts_for(const Finding& finding, const PastedError& error) {
  if (finding.severity == Severity::Note) return false;
  if (is_from_windows_loader(error.complaint)) return accounts_for_windows(finding, error);
  const auto is = [&](Cause cause) { return finding.cause == cause; };
  switch (error.complaint) {
    case UndefinedSymbol:
      // Where a library is absent the loader stops before it looks for any symbol.
    case UndefinedUnderMusl: return lists_symbol(finding, error) && finding.lacking != Lacking::Library;
    case DifferentSize: return lists_symbol(finding, error);
    case MissingVersion:
      return has(finding.versions, error.version) ||
             has(finding.symbols, error.version, &SymbolName::version);
    case CannotOpen:
    case NotPreloaded:
    case OtherRefusal:
      return is_about_refused_file(finding, error) &&
             (same_name(finding.missing, error.library) || finding.missing.empty()) &&
             (!finding.missing.empty() || finding.symbols.empty());
    case NotElf:
    case TooShort:
    case NotALibrary:
    case WrongClass:
    case CannotMap:
      return is_about_refused_file(finding, error) &&
             (is(Cause::DamagedFile) || is(Cause::NotLoadable) || is(Cause::WrongArchitecture) ||
              is(Cause::NoexecMount) || is(Cause::WrongLibc));
    case Misaligned: return is(Cause::Alignment) && is_about_refused_file(finding, error);
    case StaticTls: return is(Cause::StaticTls);
    case ExecutableStack: return is(Cause::ExecutableStack);
    case CpuLevel:
    case IllegalInstruction: return is(Cause::CpuLevel);
    case MissingInterpreter:
      return is(Cause::MissingInterpreter) || is(Cause::WrongLibc) || is(Cause::WrongArchitecture);
    case ExecFormat: return is(Cause::WrongArchitecture) || is(Cause::DamagedFile) || is(Cause::NotLoadable);
    case NoModule:
    case NoInitFunction: return is(Cause::PythonMismatch);
    case OtherHostRelease: return is(Cause::HostMismatch);
    case NotRegistered: return is(Cause::HostMismatch) || is(Cause::CLinkage) || is(Cause::DuplicateRuntime);
    case NoMagicBlock: return is(Cause::CLinkage) || finding.message.is(fact::lacks_required_export);
    case NoPluginEntry:
    case NoNativeMethod: return finding.message.is(fact::entry_is_mangled);
    case QtPlugin: return is_error(finding);
    case BusError: return is(Cause::DamagedFile);
    default: return false;
  }
}

std::optional<Target> reproduce(const PastedError& error, const NamedFiles& here) {
  if (is_from_windows_loader(error.complaint)) return reproduce_on_windows(error, here);
  for (const auto& [path, plan] : plans_for(error, here)) {
    Target target = here.checker.judge(plan, Depth::Full);
    if (!is_reproduced(target, error)) continue;
    target.path = here.files.to_user_path(path);
    return target;
  }
  const bool may_be_anywhere = is_from_loader(error.complaint) || error.complaint == NoModule ||
                               error.complaint == NoInitFunction || error.complaint == BusError ||
                               error.complaint == IllegalInstruction || error.complaint == QtPlugin;
  if (!may_be_anywhere) return std::nullopt;
  Strings suspects = suspects_for(error, here);
  suspects.resize(std::min(suspects.size(), kMostFilesTried));
  for (const std::string& path : suspects) {
    if (!here.binary_at(path)) continue;
    if (is_from_loader(error.complaint) && !is_reproduced(here.checker.judge(path, Depth::Scan), error))
      continue;
    if (Target target = here.checker.judge(path, Depth::Full); is_reproduced(target, error)) return target;
  }
  return std::nullopt;
}

}  // namespace ldwhy
