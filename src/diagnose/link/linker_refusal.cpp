#include "diagnose/link/link_causes.hpp"
#include "findings/facts/links.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

// What the real linker refuses, where the model sees no fault.
namespace ldwhy::linking {
namespace {

constexpr size_t kMostLinesQuoted = 8;

// By the linker's words, in lower case.
std::optional<Remedy> remedy_for(const std::string& complaint) {
  if (matches_any_glob(
          "*unrecognized?option* *unknown?option* *unknown?argument* *unknown?command?line?option*",
          complaint))
    return remedy::drop_option();
  if (matches_any_glob("*version?script* *undefined?version* *version?node?not?found*", complaint))
    return remedy::mend_versions();
  return contains(complaint, "protected") ? std::optional(remedy::compile_user_as_pic()) : std::nullopt;
}

// The linker's own lines, without the driver's summary.
Strings lines_of(std::string_view said) {
  Strings lines;
  for (const std::string_view line : tokens(said, "\n")) {
    if (!contains(line, "returned 1 exit status") &&
        !contains(line, "linker command failed with exit code") && !contains(line, "use the --help option"))
      lines.emplace_back(trim(line));
  }
  if (lines.empty()) lines.emplace_back(trim(said));
  return lines;
}

// The first line that is neither a warning nor the place of the next, without the linker's name.
std::string_view complaint_in(const Strings& lines) {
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

void quote(const Strings& lines, Finding& finding) {
  for (size_t i = 0; i < std::min(lines.size(), kMostLinesQuoted); ++i)
    finding.evidence.push_back(fact::quotation(lines[i]));
  if (lines.size() > kMostLinesQuoted) finding.add(fact::says_more(lines.size() - kMostLinesQuoted));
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

Finding linker_refusal(const LinkInquiry& inquiry, std::string_view said) {
  const LinkTrace& trace = inquiry.trace;
  const Strings lines = lines_of(said);
  const std::string_view complaint = complaint_in(lines);
  Finding finding =
      inquiry.finding(Cause::Unexplained,
                      fact::linker_refuses(trace.linker().name, inquiry.output_path(), complaint), "refusal");
  quote(lines, finding);
  const std::string lower = lowercase(complaint);

  const Unit* foreign = find_foreign_lto_code(trace);
  if (const auto cure = remedy_for(lower)) {
    finding.add(*cure);
  } else if (foreign) {
    const bool is_gccs = foreign->object->header.has_value();
    finding.cause = Cause::NotLoadable;
    finding.message = fact::holds_foreign_lto(name_of(foreign), is_gccs, trace.linker().name);
    finding.remedies = {remedy::link_with_lto(is_gccs), remedy::compile_without_lto(is_gccs)};
  } else if (trace.line().has_fatal_warnings && contains(lowercase(said), "warning")) {
    finding.add(remedy::allow_warnings());
  } else if (contains(lower, "undefined") && inquiry.trace.line().forbids_undefined) {
    finding.add(remedy::allow_undefined());
  }
  return finding;
}

std::optional<Finding> misread_text_file(const LinkInquiry& inquiry, std::string_view said) {
  // The bytes come back as part of a file's name, or as a fault in the script that holds them.
  const bool shows_marks = contains(said, "\xef\xbb\xbf") || contains(said, " \n") || contains(said, "'\n") ||
                           contains(said, "\r");
  for (const std::string& path : inquiry.trace.files_with_editor_marks) {
    if (!shows_marks && !contains(said, format("{}:", base_name(path)))) continue;
    Finding finding =
        inquiry.finding(Cause::DamagedFile, fact::has_editor_marks(inquiry.shown(path), true), path);
    quote(lines_of(said), finding);
    finding.add(remedy::save_without_marks());
    return finding;
  }
  return std::nullopt;
}

}  // namespace ldwhy::linking
