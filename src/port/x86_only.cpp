#include "port/x86_only.hpp"

#include "knowledge/x86.hpp"
#include "port/facts.hpp"
#include "port/syntax/names.hpp"
#include "port/toolchain.hpp"
#include "report/summary.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace ldwhy::port {
namespace {

constexpr std::string_view kIntrinsicStarts =
    "'_mm_ '_mm256_ '_mm512_ '_MM_ '_m_ '__m64 '__m128 '__m256 '__m512 '__mmask '__builtin_ia32_ "
    "'__builtin_cpu_ '__rdtsc "
    "'_rdtsc '__cpuid '__get_cpuid '_xgetbv '_pdep_u '_pext_u '_lzcnt_u '_tzcnt_u '_bzhi_u '_popcnt '_rdrand "
    "'_rdseed "
    "'_addcarry '_mulx_u '_bit_scan_ 'REG_R 'REG_E 'bit_SSE 'bit_AVX";

bool is_compiler_header(std::string_view path) {
  return contains(path, "/lib/clang/") || contains(path, "/lib/gcc");
}

std::string_view quoted_in(std::string_view message) {
  const std::vector<std::string_view> parts = split(message, "'");
  return parts.size() > 2 ? parts[1] : "";
}

// The #include of an x86 header that `file` is read through.
const Inclusion* x86_entry_of(CXFile file, const Unit& unit) {
  const auto inclusion = std::ranges::find(unit.inclusions(), file, &Inclusion::file);
  if (inclusion == unit.inclusions().end() || inclusion->through.empty()) return nullptr;
  if (const Inclusion* outer = x86_entry_of(inclusion->through[0].file, unit)) return outer;
  return is_only_for_x86(inclusion->path) ? &*inclusion : nullptr;
}

}  // namespace

bool is_only_for_x86(std::string_view path) {
  if (Toolchain::is_borrowed(path)) {
    // The target has its own C library and kernel headers, so what it lacks of those it lacks for good.
    const std::string_view folder = base_name(directory_of(path));
    return is_one_of(folder, "sys asm bits gnu platform");
  }
  return (!is_absolute(path) || is_compiler_header(path)) && is_x86_header(base_name(path));
}

bool is_about_x86(const Diagnostic& diagnostic, const Unit& unit) {
  const std::string& message = diagnostic.message;
  if (diagnostic.option == "-Wunknown-pragmas") {
    const std::string pragma =
        spelled(unit.text(diagnostic.place.file).rest_of_line(diagnostic.place.offset));
    return pragma.starts_with("target") && names_x86_feature(pragma) && !unit.macro("__i386__") &&
           !unit.macro("__x86_64__");
  }
  if (message.ends_with("file not found")) return is_only_for_x86(quoted_in(message));
  const auto is_named = [&](std::string_view start) { return contains(message, start); };
  return std::ranges::any_of(tokens(kIntrinsicStarts), is_named) || message.ends_with(" in asm") ||
         contains(message, "inline asm") || message == "builtin is not supported on this target" ||
         contains(message, "cpu feature string") || contains(message, "cpu name for builtin") ||
         x86_entry_of(diagnostic.place.file, unit);
}

std::vector<std::pair<Place, std::string>> x86_inclusions(const Unit& unit, const Machine& machine) {
  std::vector<std::pair<Place, std::string>> lines;
  if (machine.is_x86) return lines;
  for (const Inclusion& header : unit.inclusions()) {
    if (!is_only_for_x86(header.path) || x86_entry_of(header.file, unit) != &header) continue;
    // GCC and clang emulate SSE on POWER for those who ask.
    if (contains(header.path, "ppc_wrappers") && unit.macro("NO_WARN_X86_INTRINSICS")) continue;
    const std::string_view folder =
        Toolchain::is_borrowed(header.path) ? base_name(directory_of(header.path)) : "";
    const auto own = std::ranges::find(header.through, false, &Place::is_system);
    lines.emplace_back(own == header.through.end() ? header.through[0] : *own,
                       format("{}{}{}", folder, folder.empty() ? "" : "/", base_name(header.path)));
  }
  return lines;
}

Findings describe_x86_errors(const std::vector<const Diagnostic*>& errors, const Unit& unit,
                             const Machine& machine) {
  Findings findings;
  for (const auto& [place, header] : x86_inclusions(unit, machine)) {
    const std::string file = place.location().file;
    findings.push_back({.cause = Cause::X86Only,
                        .message = fact::header_is_x86_only(header),
                        .object = file,
                        .evidence = {fact::is_included_for(fact_of_place(place.location()), machine.name)},
                        .remedies = {remedy::guard_code()},
                        .locations = {place.location()},
                        .root = file});
    if (header.ends_with("mmintrin.h")) findings.back().remedies.push_back(remedy::include_simde());
  }
  const bool has_header = !findings.empty();
  for (const Diagnostic* error : errors) {
    if (has_header && (error->place.is_system || !contains(error->message, "asm"))) {
      if (!error->place.is_system) add_once(findings[0].locations, error->place.location());
      continue;
    }
    const Location location = error->place.location();
    findings.push_back({.cause = Cause::X86Only,
                        .message = fact::code_is_x86_only(
                            error->option == "-Wunknown-pragmas" ? "#pragma GCC target" : error->message),
                        .object = location.file,
                        .evidence = {fact::code_is_unguarded(machine.name)},
                        .remedies = {remedy::guard_code()},
                        .locations = {location},
                        .root = place_of(location)});
  }
  return findings;
}

Finding describe_native_flags(const Strings& flags, const Compilation& compilation, const Machine& machine) {
  return {.severity = Severity::Warning,
          .cause = Cause::X86Only,
          .confidence = Confidence::Likely,
          .message = fact::cross_compiler_lacks_options(machine.name, flags),
          .object = compilation.shown,
          .remedies = {remedy::drop_native_options()},
          .root = join(flags, " ")};
}

Finding describe_x86_flags(const Strings& flags, const Compilation& compilation, const Machine& machine) {
  // A build may well choose its flags by the processor, which its list of commands does not show.
  const bool is_typed = compilation.compiler.empty();
  return {.severity = is_typed ? Severity::Error : Severity::Warning,
          .cause = Cause::X86Only,
          .confidence = is_typed ? Confidence::Proven : Confidence::Likely,
          .message = fact::compiler_lacks_options(machine.name, flags),
          .object = compilation.shown,
          .evidence = {fact::was_parsed_without_options()},
          .remedies = {remedy::add_options_only_for_x86()},
          .root = join(flags, " ")};
}

}  // namespace ldwhy::port
