#include "commands/explain/log_scene.hpp"

#include <utility>

#include "commands/explain/host_errors.hpp"
#include "commands/explain/windows_errors.hpp"
#include "diagnose/causes/causes.hpp"
#include "diagnose/precedence.hpp"
#include "diagnose/providers.hpp"
#include "findings/facts/libraries.hpp"
#include "findings/facts/links.hpp"
#include "findings/facts/logs.hpp"
#include "findings/facts/symbols.hpp"
#include "findings/facts/windows_logs.hpp"
#include "knowledge/library_names.hpp"
#include "knowledge/releases.hpp"
#include "knowledge/runtimes.hpp"
#include "support/paths.hpp"
#include "symbols/demangle.hpp"
#include "symbols/difference.hpp"

namespace ldwhy {
namespace {

using enum Complaint;

constexpr const char* kUnnamed = "its library";

bool is_plain_reference(const PastedError& error) {
  return error.complaint == UndefinedReference && error.version.empty();
}

Finding explain_symbol(LogScene& scene, const PastedError& error, const JointFindings& joint) {
  const std::string& symbol = error.symbol;
  Finding finding = is_plain_reference(error) && joint.contains(symbol)
                        ? joint.at(symbol)
                        : explain_symbols(scene, {scene.presume_want()})[0];
  finding.symbols = {{symbol, error.version}};
  Facts about_name;
  if (is_cut_short(symbol)) {
    const NamePath path = name_path(symbol);
    about_name.push_back(fact::name_is_cut_short(join({path.parts.begin(), path.parts.end()}, "::")));
  } else if (is_mangled(symbol)) {
    about_name.push_back(fact::symbol_is(Text(symbol)));
  }
  if (const StringAbi abi = string_abi_of(symbol); abi != StringAbi::Unknown)
    about_name.push_back(fact::name_shows_abi(scene.user.path, static_cast<Number>(abi)));
  finding.evidence.insert(finding.evidence.begin(), about_name.begin(), about_name.end());
  return finding;
}

Finding explain_version(const LogScene& scene, const PastedError& error) {
  const std::string library =
      error.library.empty() ? std::string(runtime_with(error.version)) : error.library;
  Finding finding = explain_versions(
      scene, {{library.empty() ? kUnnamed : library, nullptr, Standing::Direct}, {error.version}});
  finding.root = library;
  if (const std::string release = release_that_introduced(error.version); !release.empty())
    finding.add(fact::came_with(error.version, release, distributions_with(error.version)));
  for (const NearbyFile& copy : scene.nearby->named(base_name(library))) {
    if (has(copy.binary->versions(), error.version))
      return finding.add(fact::has_version_here(scene.describe(*copy.path))), finding;
  }
  return finding;
}

Finding explain_absence(const LogScene& scene, const PastedError& error) {
  const bool is_input = error.complaint == InputNotFound;
  const MissingLibrary missing{.name = is_input ? "lib" + error.library + ".so" : error.library,
                               .is_dependency = !scene.user.path.empty(),
                               .is_preload = error.complaint == NotPreloaded,
                               .is_link_name = is_input};
  const Sources copies = misplaced_copies(scene, missing);
  if (error.complaint != DependencyNotFound) return explain_library(scene, missing, copies);
  // The linker looks in far fewer places than the loader, so the library is most often there.
  Finding finding = search_path(scene, missing, copies);
  finding.missing = missing.name;
  const Binary* user = scene.inventory.open(error.object);
  if (!copies.empty() && user && user->depends_on(missing.name)) finding.confidence = Confidence::Proven;
  return finding;
}

Rejection rejection_in(const PastedError& error) {
  switch (error.complaint) {
    case ExecutableStack: return Rejection::ExecutableStack;
    case Misaligned: return Rejection::SegmentMisplaced;
    case NotElf: return Rejection::NotElf;
    case TooShort: return Rejection::TooShort;
    case InputTruncated: return Rejection::Truncated;
    case CannotMap: return Rejection::NoexecMount;
    case NotALibrary: return Rejection::FixedAddressProgram;
    case InputForeign:
      return contains(error.quotation, "not recognized") ? Rejection::NotElf : Rejection::OtherMachine;
    case WrongClass:
    case ExecFormat: return Rejection::OtherMachine;
    case CannotOpen:
    case NotPreloaded:
      if (contains(error.detail, "ELFCLASS")) return Rejection::OtherMachine;
      if (matches_any_glob("*invalid?ELF* *too?short*", error.detail)) return Rejection::NotElf;
      return matches_any_glob("Permission?denied* Operation?not?permitted*", error.detail)
                 ? Rejection::NoPermission
                 : Rejection::None;
    default: return Rejection::None;
  }
}

// This machine may allow what the other one refused, and still the file shows the reason.
Finding explain_refused(const LogScene& scene, const PastedError& error, const NamedFiles& here,
                        Rejection rejection) {
  const std::string& path = error.complaint == ExecFormat ? error.program : error.library;
  const Binary* local = scene.inventory.open(here.file_named(error, path));
  const bool shows_fault =
      local && scene.is_link &&
      (rejection == Rejection::OtherMachine
           ? !local->machine().empty()
           : local->kind() == Binary::Kind::Other || local->stated_size() > local->bytes().size());
  const bool may_show_fault =
      local && local->is_dynamic() && (error.complaint == ExecutableStack || error.complaint == Misaligned);
  Finding finding = explain_refusal(scene, {.path = path.empty() ? "the library" : path,
                                            .binary = shows_fault || may_show_fault ? local : nullptr,
                                            .rejection = rejection});
  finding.confidence = shows_fault || !finding.edits.empty() ? Confidence::Proven : Confidence::Likely;
  finding.object = path;
  if (error.complaint == WrongClass && (error.is_of_macos || error.detail == "32" || error.detail == "64"))
    finding.add(fact::file_is_for(error.detail, error.is_of_macos));
  return finding;
}

}  // namespace

LogScene::LogScene(const PastedError& error, const NamedFiles& here)
    : Scene({here.inventory, Depth::Full}, &here.surroundings(error)), error_(error), here_(here) {
  user.path = error.object.empty() ? error.program : error.object;
  is_from_log = true;
  is_link = is_from_build(error.complaint);
  is_under_musl = error.complaint == UndefinedUnderMusl || error.quotation.starts_with("Error loading");
  is_on_macos = error.is_of_macos;
  is_on_windows = error.is_of_windows;
  // An archive may use names that only the archives of its project have.
  if (const size_t end = user.path.find(".a("); is_link && end != std::string::npos) {
    user.path.resize(end + 2);
    forms = Forms::Either;
  }
}

Want LogScene::presume_want() {
  const std::string_view name = here_.exported_as(error_);
  Want want{HashedName(name), error_.version, {error_.version}};
  const Providers providers = find_providers(*this, {want});
  Source library =
      providers.empty() || !error_.library.empty() ? Source{error_.library} : Source(providers[0]);
  if (!want.version.empty() && library.path.empty())
    library.path = runtime_with(want.version).empty() ? kUnnamed : runtime_with(want.version);
  // C++ code is seldom linked without the library whose classes it uses, and nothing is without the C
  // library.
  const bool is_surely_linked = !is_link && !is_under_musl &&
                                ((is_cxx(name) && !is_basic_cxx(name)) || link_name(library.path) == "c" ||
                                 library.name() == base_name(user.path));
  if (library.path.empty() || (want.version.empty() && error_.library.empty() && !is_surely_linked))
    return want;
  library.standing = Standing::Direct;
  want.stated.library = present.emplace_back(std::move(library)).path;
  return want;
}

Finding LogScene::finding(Cause cause, Fact message, const Wants& wants) const {
  Finding result = Scene::finding(cause, std::move(message), wants);
  result.confidence = Confidence::Likely;
  result.object = error_.object.empty() ? user.path : error_.object;
  return result;
}

void LogScene::add(Finding& finding, const Providers& providers, const Strings& /*archives*/) const {
  const Provider& provider = providers[0];
  std::string flag = link_flag(*this, provider);
  if (provider.binary->kind() == Binary::Kind::Object) return;
  // Every link has the C library, so the log's is older than this one.
  if (Strings parts = flag == "-lc" ? former_homes_of(names_of(provider.wants)) : Strings(); !parts.empty()) {
    finding.message = fact::not_linked_to(user.path, parts, is_link);
    finding.add(fact::moved_into_c_library());
    for (std::string& part : parts) part.replace(0, 3, "-l");
    flag = join(parts, " ");
  }
  if (is_link && has(tokens(error_.context), flag)) {
    finding.cause = Cause::LinkOrder;
    finding.message = fact::comes_before(flag, user.path);
    finding.add(fact::command_has(flag));
    return finding.add(remedy::move_after(flag, user.path, true));
  }
  if (flag == "-lstdc++") finding.add(remedy::use_cxx_driver());
  const bool is_runtime = is_toolchain_runtime(provider.path);
  if (!is_link && !is_runtime) finding.add(fact::may_be_other_release(provider.path));
  // A fellow module is not linked to, but loaded first.
  if (!provider.name().starts_with("lib")) return finding.add(remedy::load_before(provider.path, user.path));
  const bool lacks_link = is_link && !is_runtime && provider.is_shared() && provider.zone != Zone::Own &&
                          !has_development_link(*this, provider);
  const Strings archives = forms == Forms::Either ? Strings{std::string(base_name(user.path))} : Strings();
  finding.add(lacks_link ? remedy::install_and_link({"lib" + name_in_links(provider)}, {flag}, user.path)
                         : remedy::put_after(flag, archives, is_link ? "" : user.path));
}

void LogScene::reach(Finding& finding, const MissingLibrary& missing, const std::string& copy) const {
  const std::string folder = copy.empty() ? "FOLDER" : std::string(directory_of(files.shown(copy)));
  if (is_on_windows) return finding.add(remedy::reach_dll_folder(folder));
  if (finding.cause == Cause::BakedPath)
    return finding.add(remedy::give_soname(base_name(missing.name), user.path, "", false));
  if (finding.cause != Cause::SearchPath)
    return finding.add(remedy::write_instead({"-l:" + std::string(base_name(copy))}, "-l" + error_.library));
  if (!is_link) return finding.add(remedy::reach_folder(folder));
  finding.add(remedy::add_words({(missing.is_link_name ? "-L" : "-Wl,-rpath-link,") + folder}));
  if (!missing.is_link_name) finding.add(fact::dependencies_are_checked());
  if (copy.empty()) finding.add(remedy::install_or_correct(missing.name));
}

JointFindings infer_jointly(const PastedLog& log, const NamedFiles& here) {
  std::unordered_map<std::string_view, const PastedError*> errors;
  Wants wants;
  for (const PastedError& error : log.errors) {
    if (!is_plain_reference(error)) continue;
    const std::string_view name = here.exported_as(error);
    if (errors.emplace(name, &error).second) wants.push_back({HashedName(name)});
  }
  JointFindings joint;
  if (wants.empty()) return joint;
  for (const Provider& provider : find_providers(LogScene(*errors.at(wants[0].name()), here), wants)) {
    const LogScene scene(*errors.at(provider.wants[0].name()), here);
    Finding finding = explain_symbols(scene, provider.wants)[0];
    if (finding.cause != Cause::Underlinked && finding.cause != Cause::LinkOrder) continue;
    for (const SymbolName& symbol : std::exchange(finding.symbols, {}))
      joint.emplace(errors.at(symbol.name)->symbol, finding);
  }
  return joint;
}

Finding infer(const PastedError& error, const NamedFiles& here, const JointFindings& joint) {
  LogScene scene(error, here);
  Finding finding = scene.finding(Cause::Unexplained, {}, {});
  const Complaint complaint = error.complaint;
  if (is_from_windows_loader(complaint)) {
    finding = infer_on_windows(scene, error);
  } else if (const Rejection rejection = rejection_in(error); rejection != Rejection::None) {
    finding = explain_refused(scene, error, here, rejection);
  } else if (complaint == UndefinedSymbol || complaint == UndefinedUnderMusl ||
             complaint == UndefinedReference ||
             (complaint == LibraryOffTheLine && error.library.empty() && !error.symbol.empty())) {
    finding = explain_symbol(scene, error, joint);
  } else if (complaint == MissingVersion) {
    finding = explain_version(scene, error);
  } else if (has(std::array{CannotOpen, NotPreloaded, InputNotFound, DependencyNotFound}, complaint) &&
             !error.detail.starts_with("Too many")) {
    finding = explain_absence(scene, error);
  } else {
    read_known_message(error, here, finding);
  }
  allow_for_host(error, finding);
  if (complaint == NotPreloaded) finding.severity = Severity::Warning;
  if (complaint == NotPreloaded) finding.add(remedy::stop_preloading(error.library));
  if (is_from_loader(complaint)) finding.loader_error = error.quotation;
  if (error.source_line > 0) finding.locations = {{error.object, error.source_line}};
  return finding;
}

}  // namespace ldwhy
