#include "commands/explain/explain.hpp"
#include "commands/explain/host_errors.hpp"
#include "commands/explain/log_scene.hpp"
#include "findings/facts/files.hpp"
#include "findings/facts/host_logs.hpp"
#include "findings/facts/installed.hpp"
#include "findings/facts/libraries.hpp"
#include "findings/facts/links.hpp"
#include "findings/facts/logs.hpp"
#include "findings/facts/python.hpp"
#include "findings/facts/stores.hpp"
#include "findings/facts/symbols.hpp"
#include "knowledge/frameworks.hpp"
#include "knowledge/library_names.hpp"
#include "knowledge/x86.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"

namespace ldwhy {
namespace {

using enum Complaint;

struct Reading {
  Cause cause;
  Fact message;
  Fact evidence{};
  Remedies remedies{};
  bool is_proven = false;
};

// Whether a call's arguments mix integer types, which one target may have as the same type and another not.
bool mixes_integer_types(std::string_view call) {
  Strings types;
  const std::string arguments =
      replace_all(replace_all(call.substr(call.find('(') + 1), "const ", ""), "&", "");
  for (const std::string_view argument : tokens(arguments, ",)")) {
    if (matches_any_glob("*int *long *_t *size_type", trim(argument))) add_once(types, trim(argument));
  }
  return types.size() > 1 || (types.size() == 1 && contains(types[0], "long"));
}

Reading of_missing_interpreter(const PastedError& error, const NamedFiles& here) {
  if (error.quotation.starts_with("Could not start"))
    return {Cause::MissingInterpreter,
            fact::is_refused_by_stub_loader(error.program),
            fact::system_has_only_store(false),
            {remedy::enable_nix_ld(), remedy::package_with_hook(error.program)}};
  const std::string path = here.program_of(error);
  const std::string_view bytes = path.empty() ? "" : here.binary_at(path)->bytes();
  const auto words = tokens(
      bytes.starts_with("#!") ? bytes.substr(2, std::min<size_t>(bytes.find('\n'), 256) - 2) : "", " \t");
  const Fact message = fact::interpreter_is_absent(error.program);
  if (words.empty() || here.files.exists(std::string(words[0])))
    return {Cause::MissingInterpreter,
            message,
            fact::usual_absent_interpreter(),
            {remedy::install_for_machine(error.program, ""), remedy::link_statically(error.program),
             remedy::correct_first_line("")}};
  const bool has_crlf = words[0].ends_with('\r');
  return {
      Cause::MissingInterpreter,
      message,
      fact::first_line_names(path, trim(words[0]), has_crlf),
      {has_crlf ? remedy::convert_line_ends().run("sed -i 's/\\r$//' " + shell_quoted(here.files.shown(path)))
                : remedy::correct_first_line(words[0])},
      true};
}

Reading of_build(const PastedError& error, const NamedFiles& here) {
  const std::string& detail = error.detail;
  switch (error.complaint) {
    case LibraryOffTheLine: {
      const Binary* library = here.binary_at(error.library);
      return {Cause::Underlinked,
              fact::not_linked_to(
                  error.object, {error.library.empty() ? "a library" : std::string(base_name(error.library))},
                  true),
              fact::was_met_as_dependency(),
              {error.library.empty() ? remedy::link_definition()
                                     : remedy::put_after(format("-l{}", link_name(error.library)), {}, "")},
              library && exports(*library, error.symbol)};
    }
    case NotPic: {
      // `libfoo.a(bar.o)` lies in libfoo.a.
      const Strings input{error.object.empty()
                              ? "an object file"
                              : std::string(base_name(error.object.substr(0, error.object.find('('))))};
      return {Cause::NotPic,
              fact::is_not_pic(input, 0),
              detail.empty() ? Fact() : fact::assumes_fixed_address(detail),
              {remedy::recompile_as_pic(input, true)}};
    }
    case UnknownOption:
    case MissingHeader: {
      const bool is_x86 = is_x86_option(detail) || is_x86_header(detail);
      return {is_x86 ? Cause::X86Only : Cause::TargetCompileError,
              fact::exists_only_elsewhere(detail, is_x86),
              {},
              {remedy::guard_by_target(detail, error.complaint == UnknownOption)}};
    }
    case Narrowing:
      return {Cause::CharSignedness,
              fact::assumes_char_sign(detail.starts_with('-')),
              fact::fits_char_only_there(detail, detail.starts_with('-')),
              {remedy::state_char_sign(detail.starts_with('-'))}};
    case NoSerializer:
      return {Cause::ByteOrder, fact::is_serialized_as_bytes(detail), {}, {remedy::serialize_by_field()}};
    default:
      if (mixes_integer_types(detail))
        return {Cause::TypeWidth,
                fact::assumes_same_integers(),
                fact::call_mixes_integers(detail),
                {remedy::name_integer_type()}};
      return {Cause::TargetCompileError, fact::nothing_fits_call(detail), {}, {remedy::compare_candidates()}};
  }
}

// The name holds the release of the host, and the files beside it show which releases there are.
Reading of_absent_build(const PastedError& error, const NamedFiles& here) {
  const std::string_view name = base_name(error.library);
  const auto [prefix, wanted] = split_at_release(name);
  const std::string folder(directory_of(error.library));
  if (wanted.empty())
    return {Cause::NotInstalled, fact::package_lacks_file(name), {}, {remedy::reinstall_loaded()}};
  Strings releases;
  for (const DirectoryEntry& entry : here.files.list(folder).or_empty()) {
    const auto [other, release] = split_at_release(entry.name);
    if (other == prefix && !release.empty() && release != wanted) releases.emplace_back(release);
  }
  std::ranges::sort(releases,
                    [](const auto& one, const auto& other) { return compare_naturally(one, other) < 0; });
  const std::string_view word = tokens(prefix, "_-").back();
  const std::string_view host = find_framework(word) ? find_framework(word)->name : "";
  Remedy cure = remedy::use_listed_release(host, releases.empty() ? "" : releases.back());
  if (!host.empty() && !releases.empty())
    cure.command = "pip install " + shell_quoted(format("{}=={}", host, releases.back()));
  return {Cause::VersionSkew,
          fact::has_no_such_build(name, host, wanted),
          releases.empty() ? Fact() : fact::builds_are_for(releases),
          {cure}};
}

Reading of_qt_plugin(const PastedError& error) {
  // The two copies disagree on which thread is the main one.
  if (contains(error.detail, "/cv2/qt/") && contains(error.context, "moveToThread"))
    return {Cause::DuplicateRuntime,
            fact::has_qt_plugin_of_opencv(),
            {},
            {remedy::use_headless_opencv().run(
                "pip uninstall -y opencv-python && pip install opencv-python-headless")}};
  if (lacks_display(error))
    return {Cause::Unexplained, fact::has_no_display(), {}, {remedy::give_qt_a_display()}};
  return {Cause::NotInstalled,
          fact::qt_plugin_did_not_load(error.symbol),
          fact::usual_qt_plugin_failure(),
          {remedy::debug_qt_plugins()}};
}

Reading of_run(const PastedError& error, const NamedFiles& here) {
  const File library = error.library.empty() ? "the library" : error.library;
  const Remedies for_processor{remedy::use_baseline_build(""), remedy::use_newer_processor()};
  switch (error.complaint) {
    case MissingInterpreter: return of_missing_interpreter(error, here);
    case StaticTls:
      return {Cause::StaticTls,
              fact::lacks_static_tls(library),
              fact::usual_lack_of_tls(),
              {remedy::load_first(library),
               remedy::reserve_more_tls().run("GLIBC_TUNABLES=glibc.rtld.optional_static_tls=16384"),
               remedy::avoid_initial_exec(library)}};
    case CpuLevel:
      return {Cause::CpuLevel, fact::needs_processor(error.library, error.detail, ""), {}, for_processor};
    case IllegalInstruction: return {Cause::CpuLevel, fact::uses_absent_instruction(), {}, for_processor};
    case DifferentSize:
      return {Cause::VersionSkew,
              fact::variable_has_other_size(Text(error.symbol), error.program),
              {},
              {remedy::install_matching_build(error.program, fact::holder_of(error.symbol))}};
    case NewerSystem:
      return {Cause::RuntimeTooOld, fact::is_for_newer_macos(), {}, {remedy::lower_deployment_target()}};
    case OlderLibrary:
      return {
          Cause::VersionSkew, fact::is_older_than_needed(library), {}, {remedy::update_copy(library, "")}};
    case NoRunPath:
      return {Cause::SearchPath, fact::has_no_run_path_for_it(), {}, {remedy::add_macos_run_path()}};
    case BadSignature: return {Cause::DamagedFile, fact::has_bad_signature(), {}, {remedy::sign_again()}};
    case RepeatedRunPath:
      return {Cause::NotLoadable, fact::repeats_run_path(), {}, {remedy::delete_repeated_run_path()}};
    case NoInitFunction:
      return {Cause::PythonMismatch,
              fact::lacks_init_function(Text("the extension"), error.symbol),
              fact::usual_lack_of_init(),
              {remedy::rename_module(error.symbol)}};
    case NoModule:
      return {Cause::PythonMismatch,
              fact::module_is_absent(error.symbol),
              fact::usual_absent_module(),
              {remedy::reinstall_with_interpreter()}};
    case NumpyAbi:
      return {Cause::VersionSkew,
              fact::is_for_other_numpy(),
              fact::usual_numpy_skew(),
              {remedy::upgrade_extension(), remedy::pin_numpy()}};
    case GeneratedCode:
      return {Cause::VersionSkew,
              fact::generated_code_needs(error.host, error.specifier),
              {},
              {remedy::install_for_generated_code(error.host)
                   .run("pip install " + shell_quoted(error.host + error.specifier)),
               remedy::make_again(Text("the code"), error.host, true)}};
    case ExtensionNotLoaded:
      return {Cause::VersionSkew,
              fact::extension_did_not_load(error.symbol),
              fact::usual_swallowed_failure(),
              {remedy::install_together(error.symbol)}};
    case OtherCuda:
      return {Cause::VersionSkew,
              fact::is_for_other_cuda(error.symbol),
              {},
              {remedy::install_together(error.symbol)}};
    case NoBuildForRelease: return of_absent_build(error, here);
    case QtPlugin: return of_qt_plugin(error);
    case MixedQt: return {Cause::WrongCopy, fact::has_two_qts(), {}, {remedy::keep_one_qt()}};
    case NoNativeMethod:
      return {Cause::Unexplained, fact::native_method_is_absent(error.symbol),
              fact::usual_absent_native_method()};
    case PageSize:
      return {Cause::Alignment, fact::allocator_has_small_pages(), {}, {remedy::configure_page_size()}};
    case SecondOpenMp:
      return {Cause::DuplicateRuntime,
              fact::has_two_openmp(error.object, error.library),
              fact::variable_only_hides(),
              {remedy::use_one_channel()}};
    case BusError:
      return {Cause::DamagedFile,
              fact::touched_beyond_end(),
              fact::usual_bus_error(),
              {remedy::reinstall_loaded(), remedy::raise_shared_memory()}};
    case SegmentationFault: return {Cause::Unexplained, fact::crashed_somewhere(), fact::usual_crash()};
    case CannotOpen:
      return {Cause::NotLoadable,
              fact::refused(library, fact::rejection(Rejection::CannotOpen, error.detail)),
              {},
              {remedy::raise_file_limit()}};
    default: return {Cause::Unexplained, fact::refused_for_unknown_reason(library)};
  }
}

}  // namespace

void read_known_message(const PastedError& error, const NamedFiles& here, Finding& finding) {
  finding.root.clear();
  if (is_from_cuda(error.complaint)) return read_gpu_error(error, here, finding);
  if (is_from_host(error.complaint)) return read_host_error(error, finding);
  const bool is_of_build = is_from_build(error.complaint);
  Reading reading = is_of_build ? of_build(error, here) : of_run(error, here);
  finding.cause = reading.cause;
  finding.message = std::move(reading.message);
  finding.add(std::move(reading.evidence));
  finding.remedies = std::move(reading.remedies);
  if (reading.is_proven) finding.confidence = Confidence::Proven;
  if (is_from_loader(error.complaint) && !error.library.empty() && error.complaint != MissingInterpreter)
    finding.object = error.library;
  if (error.complaint == LibraryOffTheLine && !error.symbol.empty())
    finding.symbols = {{error.symbol, error.version}};
}

}  // namespace ldwhy
