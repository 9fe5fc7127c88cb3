// The compiler passes instructions on unread, so a parse shows no error. Assembly that both machines
// compile is the build machine's.

#include "port/checks/inspection.hpp"
#include "port/syntax/names.hpp"
#include "report/summary.hpp"
#include "support/format.hpp"
#include "support/text.hpp"

namespace ldwhy::port {
namespace {

// The first instruction of the template at `start`, leaving out labels, directives and comments.
std::string first_instruction(const Unit& unit, const Place& start) {
  std::string text;
  for (const Token& token : unit.text(start.file).between(start.offset, UINT32_MAX)) {
    if (token.text == ":" || token.text == "::" || token.text == ")" || token.text == ";") break;
    if (token.text.starts_with('"')) text += token.text.substr(1, token.text.size() - 2);
    if (token.text.starts_with("R\"(")) text += token.text.substr(3, token.text.size() - 5);
    // What a macro adds is unknown; a directive takes it as an operand.
    if (token.is_name && !text.empty()) text += ' ';
  }
  text = replace_all(replace_all(text, "\\n", "\n"), "\\t", " ");
  for (std::string_view line : tokens(text, "\n;")) {
    const std::vector<std::string_view> words = tokens(line);
    const size_t first = !words.empty() && words[0].ends_with(':') ? 1 : 0;
    if (first < words.size() && (is_lower(words[first][0]) || is_upper(words[first][0])) &&
        lowercase(words[first]) != "nop" && !contains(line, "=")) {
      return std::string(trim(line));
    }
  }
  return "";
}

void check(Inspection& inspection, CXCursor cursor) {
  const Unit& unit = inspection.program.unit();
  const CXSourceLocation start = clang_getRangeStart(clang_getCursorExtent(cursor));
  const Place used = Place::of(start);
  const Place written = Place::spelling_of(start);
  if (used.is_system || written.is_system) return;
  const Tokens opening = unit.text(written.file).between(written.offset, written.offset + 1);
  if (opening.empty() || !is_one_of(opening[0].text, "asm __asm __asm__")) return;
  const std::string instruction = first_instruction(unit, written);
  if (instruction.empty() || is_silenced(unit, used, Cause::X86Only) ||
      is_silenced(unit, written, Cause::X86Only))
    return;
  Finding finding{.cause = Cause::X86Only,
                  .confidence = Confidence::Likely,
                  .message = fact::compiles_x86_assembly(inspection.machine.name, instruction),
                  .object = written.location().file,
                  .evidence = {fact::assembly_is_unguarded()},
                  .remedies = {remedy::guard_assembly()},
                  .locations = {written.location()},
                  .root = place_of(written.location())};
  add_once(finding.locations, used.location());
  inspection.suspicions.push_back(
      {{std::move(finding)}, OnHost::Present, format("{}+{}", written.path(), written.offset)});
}

// clang ignores `__attribute__((target("avx2")))` for other machines, and GCC refuses it.
void check_attribute(Inspection& inspection, const Node& attribute) {
  const Place written = Place::spelling_of(clang_getCursorLocation(attribute.cursor));
  if (written.is_system) return;
  const Tokens rest = inspection.program.unit().text(written.file).rest_of_line(written.offset);
  const auto opening = std::ranges::find(rest, "(", &Token::text);
  if (opening == rest.begin() || rest.end() - opening < 2 || !has_word(opening[-1].text, "target")) return;
  if (!names_x86_feature(opening[1].text)) return;
  inspection.warn(attribute, {.cause = Cause::X86Only,
                              .message = fact::asks_for_x86_features(opening[1].text),
                              .remedies = {remedy::guard_attribute()},
                              .evidence = {fact::gcc_refuses(inspection.machine.name)},
                              .severity = Severity::Error});
}

// An inline function that nothing calls never reaches the assembler.
bool is_emitted(const Node& function) {
  return !function.entity || !function.entity->uses.empty() ||
         clang_Cursor_isFunctionInlined(function.cursor) == 0;
}

}  // namespace

void check_assembly(Inspection& inspection) {
  for (const Node& node : inspection.program.nodes()) {
    if (node.kind() == CXCursor_UnexposedAttr) check_attribute(inspection, node);
    if (node.kind() == CXCursor_GCCAsmStmt && !is_dead(node) && is_emitted(*node.function))
      check(inspection, node.cursor);
  }
  for (const CXCursor& declaration : inspection.program.unit().unexposed_declarations())
    check(inspection, declaration);
}

}  // namespace ldwhy::port
