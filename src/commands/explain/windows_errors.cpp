#include "commands/explain/windows_errors.hpp"

#include "commands/explain/explain.hpp"
#include "commands/explain/windows_text.hpp"
#include "diagnose/causes/causes.hpp"
#include "diagnose/causes/dll_causes.hpp"
#include "diagnose/precedence.hpp"
#include "findings/facts/installed.hpp"
#include "findings/facts/logs.hpp"
#include "findings/facts/windows.hpp"
#include "findings/facts/windows_logs.hpp"
#include "knowledge/library_names.hpp"
#include "knowledge/windows_libraries.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"
#include "support/windows_shell.hpp"
#include "symbols/demangle.hpp"

namespace ldwhy {
namespace {

using enum Complaint;
using Reason = WindowsError;

constexpr size_t kMostFilesTried = 30;
constexpr size_t kPackageDepth = 3;

std::string_view stem_of(std::string_view path) {
  return base_name(path).substr(0, base_name(path).find('.'));
}

bool names_nothing(const PastedError& error) {
  return error.object.empty() && error.library.empty() && error.symbol.empty() && error.program.empty();
}

// The extension files that the failed import may have meant, nearest to its last frame first.
Strings modules_meant(const PastedError& error, const NamedFiles& here) {
  const std::optional<Traceback> traceback = traceback_of(error, here);
  if (!traceback) return {};
  // Before 3.8 only the statement names the module.
  const auto lines = tokens(error.context, "\n");
  std::vector<std::string_view> names{error.symbol};
  if (error.symbol.empty() && lines.size() > 1) names = tokens(lines.end()[-2], " .,()");
  Strings paths;
  const auto add_below = [&](const std::string& folder, size_t depth) {
    const FolderIndex* index = here.inventory.index(folder, depth);
    for (const std::string& path : index ? index->libraries : Strings()) {
      if (lowercase(path).ends_with(".pyd") && has(names, stem_of(path))) add_once(paths, path);
    }
  };
  const auto frame =
      std::ranges::find_if(traceback->frames.rbegin(), traceback->frames.rend(),
                           [](const std::string& path) { return !contains(path, "/importlib/"); });
  if (frame != traceback->frames.rend()) add_below(std::string(directory_of(*frame)), kPackageDepth);
  // Many packages have a _C, and one that the traceback does not lead to is not the one.
  for (const std::string& site :
       paths.empty() && traceback->python.is_windows ? traceback->python.site_folders : Strings())
    add_below(site, FolderIndex::kWholeTree);
  return paths;
}

Strings suspects_for(const PastedError& error, const NamedFiles& here) {
  Strings spellings{error.program, error.object};
  for (const OtherReading& other : error.other_readings) {
    if (other.field == &PastedError::object || other.field == &PastedError::program)
      spellings.push_back(other.name);
  }
  Strings paths;
  for (const std::string& spelled : spellings) {
    const std::string path = spelled.empty() ? "" : here.from_windows(spelled);
    if (const Binary* binary = path.empty() ? nullptr : here.binary_at(path); binary) add_once(paths, path);
  }
  if (error.complaint == ImportRefused || error.complaint == OtherPythonDll)
    append(paths, modules_meant(error, here));
  paths.resize(std::min(paths.size(), kMostFilesTried));
  return paths;
}

std::string subject_of(const PastedError& error) {
  if (!error.object.empty()) return std::string(base_name(error.object));
  if (!error.program.empty()) return std::string(base_name(error.program));
  if (error.complaint == ImportRefused) return error.symbol.empty() ? "the extension" : error.symbol;
  return error.complaint == LoadStatus ? "the program" : "the file";
}

// Importing the top of a package need not reach the module that failed.
std::string module_imported_from(const std::string& package, std::string_view context) {
  constexpr std::string_view kMark = "-packages/";
  const size_t head = context.rfind("Traceback (most recent");
  for (const std::string_view line :
       tokens(context.substr(head == std::string_view::npos ? 0 : head), "\n")) {
    const size_t mark = line.rfind(std::string(kMark) + package + '/');
    const size_t end = line.rfind(".py'");
    if (mark == std::string_view::npos || end == std::string_view::npos || end < mark ||
        !contains(line, "in <module>"))
      continue;
    std::string_view path = line.substr(mark + kMark.size(), end - mark - kMark.size());
    if (base_name(path) == "__init__") path = directory_of(path);
    const auto is_of_module = [](char c) { return is_identifier_char(c) || c == '/'; };
    if (base_name(path) != "__main__" && std::ranges::all_of(path, is_of_module))
      return replace_all(path, "/", ".");
  }
  return package;
}

Remedy redistributable() {
  const DllSource source = source_of_dll("msvcp140.dll", "x86-64");
  return remedy::update_product(source.product, source.address).run(winget_command(source));
}

void read_absence(const PastedError& error, const std::string& subject, Finding& finding) {
  finding.cause = Cause::NotInstalled;
  finding.message =
      fact::some_dll_is_absent(subject, error.complaint == ImportRefused || error.complaint == LoadStatus);
  const std::string usual(usual_missing_dll(subject));
  if (usual.empty()) {
    const bool is_of_cuda = contains(lowercase(subject), "cuda") || contains(lowercase(subject), "tensorrt");
    finding.add(fact::usual_absent_dll(is_of_cuda, !error.symbol.empty()));
    return;
  }
  const DllSource source = source_of_dll(usual, "x86-64");
  finding.add(fact::usually_lacks(subject, usual, source.product));
  finding.add(source.kind == DllSource::Kind::DebugRuntime
                  ? remedy::install_later_release()
                  : remedy::install_product(source.product, source.address).run(winget_command(source)));
}

void read_reason(const PastedError& error, Finding& finding) {
  const std::string subject = subject_of(error);
  const auto say = [&](Cause cause, Fact message, Fact evidence, Remedies remedies) {
    finding.cause = cause;
    finding.message = std::move(message);
    finding.add(std::move(evidence));
    finding.remedies = std::move(remedies);
  };
  switch (error.windows_error) {
    case Reason::ModuleNotFound: return read_absence(error, subject, finding);
    case Reason::ProcedureNotFound:
    case Reason::InvalidOrdinal:
      return say(Cause::VersionSkew,
                 fact::some_dll_lacks_export(subject, error.windows_error == Reason::InvalidOrdinal),
                 fact::usual_lack_of_export(), {remedy::install_matching_dlls()});
    case Reason::BadFormat:
    case Reason::OtherMachine:
      return say(Cause::WrongArchitecture, fact::some_file_is_foreign(subject), fact::usual_bad_format(),
                 {remedy::install_for_one_machine()});
    case Reason::InitFailed:
      return say(Cause::RuntimeTooOld, fact::some_dll_failed_to_start(subject), fact::usual_failed_start(),
                 {redistributable(), remedy::import_it_first()});
    case Reason::SideBySide:
      return say(Cause::NotInstalled, fact::some_assembly_is_absent(subject), fact::usual_absent_assembly(),
                 {});
    case Reason::PagingFile:
      return say(Cause::NotLoadable, fact::commit_limit_is_reached(subject), fact::usual_commit_limit(),
                 {remedy::use_fewer_processes(), remedy::enlarge_paging_file()});
    case Reason::AccessDenied:
    case Reason::Virus:
      return say(Cause::NotLoadable, fact::access_is_denied(subject), {}, {remedy::allow_reading()});
    case Reason::ApplicationControl:
    case Reason::GroupPolicy:
    case Reason::BadSignature:
      return say(Cause::NotLoadable, fact::policy_blocks(subject), fact::usual_policy(),
                 {remedy::ask_for_exception()});
    default:
      return say(Cause::Unexplained, fact::windows_refused(subject, static_cast<Number>(error.windows_error)),
                 {}, {});
  }
}

}  // namespace

bool is_overshadowed_on_windows(const PastedError& error, const PastedError& other) {
  if (&error == &other || !is_from_windows_loader(other.complaint)) return false;
  const bool is_same_reason = error.windows_error == other.windows_error ||
                              (error.windows_error == Reason::Unknown && error.complaint == ImportRefused);
  if (!is_same_reason) return false;
  // A package tries the bare name, and then its own folder.
  if (error.complaint == DllRefused && other.complaint == DllRefused && !error.object.empty() &&
      !has_slash(error.object) && has_slash(other.object) &&
      lowercase(base_name(other.object)) == lowercase(error.object))
    return true;
  // A dialog names what the exception that follows it does not.
  if (other.complaint == NoEntryPoint || other.complaint == DllAbsent)
    return error.complaint != other.complaint && (names_nothing(error) || error.object == other.object) &&
           (error.symbol.empty() || stem_of(other.object) == error.symbol);
  if (names_nothing(error) && names_nothing(other))
    return std::pair(error.windows_error == Reason::Unknown, error.complaint) >
           std::pair(other.windows_error == Reason::Unknown, other.complaint);
  return names_nothing(error) || (error.windows_error != other.windows_error && error.symbol == other.symbol);
}

bool accounts_for_windows(const Finding& finding, const PastedError& error) {
  const auto is = [&](Cause cause) { return finding.cause == cause; };
  const bool is_refusal = is(Cause::WrongArchitecture) || is(Cause::DamagedFile) || is(Cause::NotLoadable);
  if (error.complaint == OtherPythonDll) return is(Cause::PythonMismatch);
  if (error.complaint == DllAbsent) return lowercase(finding.missing) == lowercase(base_name(error.library));
  if (error.complaint == NoEntryPoint) {
    return std::ranges::any_of(finding.symbols, [&](const SymbolName& symbol) {
      return is_mangled(error.symbol) ? symbol.name.starts_with(error.symbol) : symbol.name == error.symbol;
    });
  }
  // An old runtime is only a warning where it may do no harm, and this log shows the harm.
  if (error.windows_error == Reason::InitFailed) return is(Cause::RuntimeTooOld) && finding.symbols.empty();
  if (!is_error(finding) && !finding.is_optional) return false;
  switch (error.windows_error) {
    // Wine passes over a file that it cannot use, and then finds none.
    case Reason::ModuleNotFound:
      return finding.lacking == Lacking::Library || (is_refusal && finding.chain.size() > 1) ||
             (error.complaint == DllRefused && finding.message.is(fact::has_lost_files));
    case Reason::SideBySide: return finding.lacking == Lacking::Library;
    case Reason::ProcedureNotFound:
    case Reason::InvalidOrdinal: return finding.lacking != Lacking::Library && !finding.symbols.empty();
    case Reason::BadFormat:
    case Reason::OtherMachine: return is_refusal;
    case Reason::AccessDenied: return is(Cause::NotLoadable);
    default: return error.windows_error == Reason::Unknown;
  }
}

std::optional<Target> reproduce_on_windows(const PastedError& error, const NamedFiles& here) {
  const auto accounts = [&](const Finding& finding) { return accounts_for(finding, error); };
  const Strings suspects = suspects_for(error, here);
  for (const std::string& path : suspects) {
    try {
      Target target = here.checker.judge(path, Depth::Full);
      if (std::ranges::none_of(target.findings, accounts)) continue;
      // The log may as well be about a namesake that cannot be blamed.
      if (error.complaint == ImportRefused && traceback_of(error, here)->frames.empty() &&
          suspects.size() > 1) {
        for (Finding& finding : target.findings) finding.confidence = Confidence::Likely;
      }
      return target;
    } catch (const UsageError&) {
      continue;  // A .NET assembly, for one, is not judged.
    }
  }
  return std::nullopt;
}

Finding infer_on_windows(const LogScene& scene, const PastedError& error) {
  Finding finding = scene.finding(Cause::Unexplained, {}, {});
  if (error.complaint == DllAbsent) {
    const MissingLibrary missing{.name = std::string(base_name(error.library)),
                                 .is_dependency = !scene.user.path.empty()};
    return explain_library(scene, missing, misplaced_copies(scene, missing));
  }
  finding.root.clear();
  if (error.complaint == OtherPythonDll) {
    const std::string name = lowercase(error.library);
    const std::string digits(tokens(name, "python_d.l").empty() ? "" : tokens(name, "python_d.l")[0]);
    finding.cause = Cause::PythonMismatch;
    finding.message = fact::extension_is_for_python(
        error.library, digits.size() > 1 ? std::string(digits).insert(1, ".") : "");
    finding.add(remedy::reinstall_with_interpreter());
  } else if (error.complaint == NoEntryPoint) {
    finding.cause = Cause::VersionSkew;
    finding.lacking = Lacking::Symbols;
    finding.symbols = {{error.symbol}};
    finding.message = fact::entry_point_is_absent(Text(error.symbol));
    // Windows 7 gave the bare name of the exporter.
    if (has_slash(error.object)) finding.add(fact::dialog_names_importer(error.object));
    finding.add(fact::usual_lack_of_export());
    finding.add(remedy::install_matching_dlls());
  } else {
    read_reason(error, finding);
  }
  return finding;
}

bool note_absent_file(const PastedError& error, const NamedFiles& here, Finding& finding) {
  if (error.complaint != DllRefused || error.windows_error != Reason::ModuleNotFound ||
      !starts_at_drive(error.object) || !here.from_windows(error.object).empty())
    return false;
  const std::string folder = here.from_windows(std::string(directory_of(error.object)));
  if (folder.empty()) return false;
  const std::string name(base_name(error.object));
  finding.message = fact::dll_is_not_in_folder(name, here.files.shown(folder));
  finding.evidence.clear();
  finding.remedies = {remedy::restore_dll(name)};
  return true;
}

std::string next_command_on_windows(const PastedError& error, const std::string& package) {
  constexpr std::array kBeyondFiles{Reason::PagingFile, Reason::ApplicationControl, Reason::GroupPolicy,
                                    Reason::BadSignature, Reason::Virus};
  if (has(kBeyondFiles, error.windows_error)) return "";
  const std::string& file = error.program.empty() ? error.object : error.program;
  const bool is_whole = (has_slash(file) || !error.program.empty()) && !file.starts_with("...");
  // What a failed initialiser met depends on what had been loaded before.
  if (is_whole && (package.empty() || error.windows_error != Reason::InitFailed))
    return windows_command({"ldwhy", "check", with_backslashes(file.starts_with('-') ? "./" + file : file)});
  const bool names_package = error.complaint == ExtensionNotLoaded || error.complaint == OtherCuda;
  if (names_package) return windows_command({"ldwhy", error.symbol});
  const std::string module = error.complaint == NoModule || error.complaint == NoInitFunction
                                 ? error.symbol
                                 : module_imported_from(package, error.context);
  if (!module.empty()) return windows_command({"ldwhy", "import", module});
  const bool is_of_python = error.complaint == ImportRefused || error.complaint == OtherPythonDll ||
                            !is_from_windows_loader(error.complaint) || contains(error.context, ".py");
  return is_of_python ? "ldwhy doctor" : "ldwhy check FILE";
}

}  // namespace ldwhy
