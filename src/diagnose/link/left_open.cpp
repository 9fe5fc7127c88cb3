#include "diagnose/link/link_causes.hpp"
#include "findings/facts/links.hpp"
#include "knowledge/runtimes.hpp"
#include "loader/simulate.hpp"
#include "python/modules.hpp"

// What a link may leave open, and what could not be seen.
namespace ldwhy::linking {
namespace {

bool is_python_extension(const LinkTrace& trace) {
  return ModuleFile(trace.line().output).is_tagged() ||
         std::ranges::any_of(trace.symbols, [](const auto& entry) {
           return entry.second.is_defined_here() && is_init_function(entry.first);
         });
}

bool is_left_to_program(std::string_view name) {
  const CompilerRuntime* runtime = compiler_runtime_of(name);
  return runtime && runtime->is_left_to_program;
}

// Any program exports what its libraries leave open. Only -rdynamic, which a host needs, exports main too.
bool opens_plugins(const Binary& program) { return exports(program, "main"); }

void note(const LinkInquiry& inquiry, Fact message, Fact evidence, Remedy cure, Findings& found) {
  found.push_back({.severity = Severity::Note,
                   .cause = Cause::Assumption,
                   .message = std::move(message),
                   .object = inquiry.files.shown(inquiry.output_path()),
                   .evidence = {std::move(evidence)},
                   .remedies = {std::move(cure)},
                   .is_for_want_of_linker = true});
}

}  // namespace

void left_to_host(const LinkInquiry& inquiry, References& open, Findings& found) {
  if (!inquiry.trace.line().is_shared()) return;
  const auto leave_to = [&](const std::string& program, bool is_python,
                            const std::function<bool(std::string_view)>& is_theirs) {
    const References theirs = take_references(open, [&](const OpenReference& reference) {
      return !reference.is_hidden && is_theirs(reference.symbol);
    });
    if (theirs.empty()) return;
    const Fact message = fact::leaves_open(inquiry.output_path(), mention(theirs), program, is_python);
    found.push_back(
        inquiry.finding(Cause::Assumption, message, is_python ? "Python" : program, Severity::Note));
  };
  if (inquiry.settings.is_for_python || is_python_extension(inquiry.trace)) leave_to("", true, is_python_api);
  if (std::ranges::any_of(inquiry.trace.command.words,
                          [](const LinkCommand::Word& word) { return word.text.starts_with("-fsanitize"); }))
    leave_to("", false, is_left_to_program);
  if (const std::string& host = inquiry.settings.host; !host.empty()) {
    const auto process = simulate(inquiry.inventory.system, {.program = host});
    leave_to(host, false, [&](std::string_view name) {
      return std::ranges::any_of(process->load_order,
                                 [&](const LoadedObject* object) { return exports(*object->binary, name); });
    });
  }
  for (const std::string& path : inquiry.settings.outputs) {
    const Binary* program = inquiry.inventory.open(path);
    if (program && program->is_program() && opens_plugins(*program))
      leave_to(path, false, [&](std::string_view name) { return exports(*program, name); });
  }
}

void add_assumptions(const LinkInquiry& inquiry, Findings& found) {
  for (const bool has_symbols : {false, true}) {
    Facts names;
    for (const Unit& unit : inquiry.trace.units) {
      if (unit.object &&
          unit.object->code == (has_symbols ? ObjectFile::Code::Lto : ObjectFile::Code::UnreadableLto))
        names.push_back(name_of(&unit));
    }
    if (!names.empty())
      note(inquiry, fact::lto_is_unread(names, has_symbols), fact::lto_is_uncertain(has_symbols),
           remedy::compile_without_lto(true), found);
  }
  for (const std::string& path : inquiry.trace.files_with_editor_marks)
    note(inquiry, fact::has_editor_marks(inquiry.shown(path), false), fact::marks_may_be_misread(),
         remedy::save_without_marks(), found);
}

}  // namespace ldwhy::linking
