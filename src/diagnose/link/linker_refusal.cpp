#include <array>

#include "diagnose/link/link_causes.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

// What the real linker refuses, where the model sees no fault.
namespace ldwhy::linking {
namespace {

constexpr size_t kMostLinesQuoted = 8;

struct Advice {
  std::string_view words;  // Of the linker, in lower case.
  std::string_view fix;
};

constexpr std::string_view kDropOption = "leave the option out, or choose a linker that has it with -fuse-ld";
constexpr std::string_view kMendVersions = "make the version script and the symbols that are defined agree";

constexpr auto kAdvice = std::to_array<Advice>({
    {"unrecognized option", kDropOption},
    {"unknown option", kDropOption},
    {"unknown argument", kDropOption},
    {"unknown command line option", kDropOption},
    {"version script", kMendVersions},
    {"undefined version", kMendVersions},
    {"version node not found", kMendVersions},
    {"protected", "compile the code that uses the protected symbol with -fPIC"},
});

// The linker's own lines, without the driver's summary.
std::vector<std::string> lines_of(std::string_view said) {
  std::vector<std::string> lines;
  for (const std::string_view line : tokens(said, "\n")) {
    if (!contains(line, "returned 1 exit status") &&
        !contains(line, "linker command failed with exit code") && !contains(line, "use the --help option"))
      lines.emplace_back(trim(line));
  }
  if (lines.empty()) lines.emplace_back(trim(said));
  return lines;
}

// The first line that is neither a warning nor the place of the next, without the linker's name.
std::string_view complaint_in(const std::vector<std::string>& lines) {
  auto found = std::ranges::find_if(lines, [](const std::string& line) {
    return !contains(lowercase(line), "warning: ") && !contains(line, ": NOTE: ") && !line.ends_with(':');
  });
  std::string_view line = found == lines.end() ? lines[0] : *found;
  const size_t colon = line.find(": ");
  if (colon != std::string_view::npos &&
      find_link_program({std::string(line.substr(0, colon))}).second != ProgramKind::Other)
    line.remove_prefix(colon + 2);
  for (const std::string_view label : {"error: ", "fatal error: ", "fatal: "}) {
    if (line.starts_with(label)) line.remove_prefix(label.size());
  }
  return line;
}

void quote(const std::vector<std::string>& lines, Finding& finding) {
  for (size_t i = 0; i < std::min(lines.size(), kMostLinesQuoted); ++i) finding.evidence.push_back(lines[i]);
  if (lines.size() > kMostLinesQuoted)
    finding.evidence.push_back(format("It says {}.", count_of(lines.size() - kMostLinesQuoted, "more line")));
}

// GCC's code is read by a plugin that only gcc passes and lld does not load. LLVM's is read by lld, or by a
// plugin that only clang -flto passes.
const Unit* find_foreign_lto_code(const LinkTrace& trace) {
  const bool is_lld = trace.linker().family == LinkerProfile::Family::Lld;
  const auto has_plugin = [&](std::string_view name) {
    return std::ranges::any_of(trace.line().plugins,
                               [&](const std::string& path) { return contains(path, name); });
  };
  const auto found = std::ranges::find_if(trace.units, [&](const Unit& unit) {
    if (!unit.object || unit.object->code == ObjectFile::Code::Machine) return false;
    return unit.object->header ? is_lld || !has_plugin("lto_plugin") : !is_lld && !has_plugin("LLVMgold");
  });
  return found == trace.units.end() ? nullptr : &*found;
}

}  // namespace

Diagnosis linker_refusal(const LinkInquiry& inquiry, std::string_view said) {
  const LinkTrace& trace = inquiry.trace;
  const std::vector<std::string> lines = lines_of(said);
  const std::string_view complaint = complaint_in(lines);
  Finding finding = inquiry.finding(
      Cause::Unexplained,
      format("{} refuses to link {}: {}", trace.linker().name, inquiry.output_name(), complaint), "refusal");
  quote(lines, finding);
  const std::string lower = lowercase(complaint);
  const auto* advice =
      std::ranges::find_if(kAdvice, [&](const Advice& one) { return contains(lower, one.words); });
  const Unit* foreign = find_foreign_lto_code(trace);
  if (advice != kAdvice.end()) {
    finding.fixes = {{std::string(advice->fix)}};
  } else if (foreign) {
    const bool is_gccs = foreign->object->header.has_value();
    finding.cause = Cause::NotLoadable;
    finding.message = format("{} holds LTO code of {}, which {} cannot read in this link", name_of(foreign),
                             is_gccs ? "GCC" : "LLVM", trace.linker().name);
    finding.fixes = {
        {is_gccs ? "link with gcc -flto, and a linker other than lld" : "link with clang -flto"},
        {is_gccs ? "compile it without -flto, or with -ffat-lto-objects" : "compile it without -flto"}};
  } else if (trace.line().has_fatal_warnings && contains(lowercase(said), "warning")) {
    finding.fixes = {{"cure what it warns of, or leave out --fatal-warnings"}};
  } else if (contains(lower, "undefined") && inquiry.trace.line().forbids_undefined) {
    finding.fixes = {
        {"if the program that opens it defines the symbol, leave out -z defs and --no-undefined"}};
  }
  return {std::move(finding)};
}

std::optional<Diagnosis> misread_text_file(const LinkInquiry& inquiry, std::string_view said) {
  // The bytes come back as part of a file's name, or as a fault in the script that holds them.
  const bool shows_marks = contains(said, "\xef\xbb\xbf") || contains(said, " \n") || contains(said, "'\n") ||
                           contains(said, "\r");
  for (const std::string& path : inquiry.trace.files_with_editor_marks) {
    if (!shows_marks && !contains(said, format("{}:", base_name(path)))) continue;
    Finding finding = inquiry.finding(
        Cause::DamagedFile,
        format("{} has a byte-order mark or a continued line, which the link takes for part of a word",
               inquiry.files.shown(path)),
        path);
    quote(lines_of(said), finding);
    finding.fixes = {{"save it without the mark, and without a backslash at the end of a line"}};
    return Diagnosis{std::move(finding)};
  }
  return std::nullopt;
}

}  // namespace ldwhy::linking
