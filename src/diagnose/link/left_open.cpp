#include <array>

#include "diagnose/link/link_causes.hpp"
#include "loader/elf/elf_process.hpp"
#include "loader/simulate.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

// What a link may leave open, and what could not be seen.
namespace ldwhy::linking {
namespace {

bool is_python_extension(const LinkTrace& trace) {
  const std::string_view name = base_name(trace.line().output);
  return contains(name, ".cpython-") || contains(name, ".abi3.") ||
         std::ranges::any_of(trace.symbols, [](const auto& entry) {
           return entry.second.is_defined_here() &&
                  (entry.first.starts_with("PyInit_") || entry.first.starts_with("PyInitU_") ||
                   entry.first.starts_with("PyModExport_"));
         });
}

bool is_interpreter_symbol(std::string_view name) {
  if (name.starts_with('_')) name.remove_prefix(1);
  return name.size() > 2 && name.starts_with("Py") && (is_upper(name[2]) || name[2] == '_');
}

// Clang links a sanitizer's runtime into programs only.
bool is_sanitizer_symbol(std::string_view name) {
  constexpr std::array kPrefixes{"__asan_", "__hwasan_", "__lsan_",      "__msan_",
                                 "__tsan_", "__ubsan_",  "__sanitizer_", "__sancov_"};
  return std::ranges::any_of(kPrefixes, [&](const char* prefix) { return name.starts_with(prefix); });
}

// Any program exports what its libraries leave open. Only -rdynamic, which a host needs, exports main too.
bool opens_plugins(const Image& program) { return exports(program, "main"); }

template <class Predicate>
void leave_open(OpenCase& open, const std::string& whom, const Predicate& is_theirs) {
  Names symbols;
  for (const OpenReference& reference : open.references) {
    if (!reference.is_hidden && is_theirs(reference.symbol)) add_once(symbols, reference.symbol);
  }
  if (symbols.empty()) return;
  take_references(open.references, symbols);
  Finding note = open.inquiry.finding(Cause::Assumption,
                                      format("{} leaves {} to {}, and so cannot be linked with -z defs",
                                             open.inquiry.output_name(), mention(symbols), whom),
                                      whom);
  note.severity = Severity::Note;
  open.found.push_back({.finding = std::move(note), .leaves_symbols_open = true});
}

void note(const LinkInquiry& inquiry, std::string message, std::string evidence, std::string fix,
          Diagnoses& found) {
  Finding finding = inquiry.finding(Cause::Assumption, std::move(message), "");
  finding.root = finding.message;
  finding.severity = Severity::Note;
  finding.evidence = {std::move(evidence)};
  finding.fixes = {{std::move(fix)}};
  found.push_back({.finding = std::move(finding), .is_for_want_of_linker = true});
}

std::vector<std::string> units_with(const LinkTrace& trace, ObjectFile::Code code) {
  std::vector<std::string> names;
  for (const Unit& unit : trace.units) {
    if (unit.object && unit.object->code == code) names.push_back(name_of(&unit));
  }
  return names;
}

}  // namespace

void left_to_host(OpenCase& open) {
  const LinkInquiry& inquiry = open.inquiry;
  if (!inquiry.trace.line().is_shared()) return;
  if (inquiry.settings.is_for_python || is_python_extension(inquiry.trace))
    leave_open(open, "the Python interpreter", is_interpreter_symbol);
  const bool is_sanitized =
      std::ranges::any_of(inquiry.trace.command.words,
                          [](const LinkCommand::Word& word) { return word.text.starts_with("-fsanitize"); });
  if (is_sanitized) leave_open(open, "the sanitizer's runtime", is_sanitizer_symbol);
  const auto leave_to = [&](const std::string& path, const Image& program) {
    leave_open(open, std::string(base_name(path)),
               [&](std::string_view name) { return exports(program, name); });
  };
  if (const std::string& host = inquiry.settings.host; !host.empty()) {
    const auto process = simulate(inquiry.inventory.system, {.program = host});
    for (const LoadedObject* object : process->load_order) leave_to(host, image_of(*object));
  }
  for (const std::string& path : inquiry.settings.outputs) {
    const auto image = elf_of(inquiry.inventory.system).images.open(path);
    if (image && (*image)->is_program() && opens_plugins(**image)) leave_to(path, **image);
  }
}

void add_assumptions(const LinkInquiry& inquiry, Diagnoses& found) {
  const LinkTrace& trace = inquiry.trace;
  if (const auto names = units_with(trace, ObjectFile::Code::UnreadableLto); !names.empty()) {
    note(inquiry, format("the LTO code in {} cannot be read", list_of(names)),
         "What it defines and uses is unknown, so the verdict leaves it out.",
         "compile it without -flto, or with -ffat-lto-objects", found);
  }
  if (const auto names = units_with(trace, ObjectFile::Code::Lto); !names.empty()) {
    note(inquiry, format("of the LTO code in {}, only the symbol table can be read", list_of(names)),
         "The optimizer may yet drop a use, or add a call to a built-in function such as sin.",
         "for an exact verdict, compile without -flto, or with -ffat-lto-objects", found);
  }
  for (const std::string& path : trace.files_with_editor_marks) {
    note(inquiry, format("{} has a byte-order mark or a continued line", inquiry.files.shown(path)),
         "ldwhy reads it as it was meant, but gcc and GNU ld may take those bytes for part of a name.",
         "save it without the mark, and without a backslash at the end of a line", found);
  }
}

}  // namespace ldwhy::linking
