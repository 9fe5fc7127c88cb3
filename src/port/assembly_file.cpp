#include "port/assembly_file.hpp"

#include "files/disk_tree.hpp"
#include "port/assembler.hpp"
#include "port/facts.hpp"
#include "port/syntax/names.hpp"
#include "support/format.hpp"
#include "support/text.hpp"

namespace ldwhy::port {
namespace {

void blank(std::string& text, size_t begin, size_t end) {
  for (size_t i = begin; i < std::min(end, text.size()); ++i) text[i] = text[i] == '\n' ? '\n' : ' ';
}

void blank_comments_and_strings(std::string& text) {
  for (size_t at = text.find_first_of("/\""); at != std::string::npos;
       at = text.find_first_of("/\"", at + 1)) {
    if (text[at] == '"') {
      blank(text, at, std::min(text.find_first_of("\"\n", at + 1), text.size()) + 1);
    } else if (text[at + 1] == '*') {
      blank(text, at, std::min(text.find("*/", at + 2), text.size()) + 2);
    } else if (text[at + 1] == '/') {
      blank(text, at, text.find('\n', at));
    }
  }
}

// All but comments, labels, and the directives of the preprocessor and the assembler.
Strings instructions_in(std::string text) {
  blank_comments_and_strings(text);
  text = replace_all(replace_all(without_byte_order_mark(text), "\r", ""), "\\\n", " ");
  Strings instructions;
  for (std::string_view line : tokens(text, "\n")) {
    line = trim(line);
    if (line.starts_with('#') || line.starts_with(';')) continue;
    for (std::string_view statement : tokens(line, ";")) {
      statement = trim(statement);
      const size_t colon = statement.find(':');
      if (colon < statement.find_first_of(kWhitespace)) statement = trim(statement.substr(colon + 1));
      if (statement.starts_with('#')) break;
      if (!statement.empty() && (!statement.starts_with('.') || statement.starts_with(".include")))
        instructions.emplace_back(statement);
    }
  }
  return instructions;
}

Strings active_instructions(const Unit& unit) {
  Strings instructions;
  for (const Inclusion& inclusion : unit.inclusions()) {
    if (Place::of(clang_getLocationForOffset(unit.get(), inclusion.file, 0)).is_system) continue;
    std::string text(unit.content(inclusion.file));
    CXSourceRangeList* skipped = clang_getSkippedRanges(unit.get(), inclusion.file);
    for (const CXSourceRange& range : std::span(skipped->ranges, skipped->count))
      blank(text, Place::of(clang_getRangeStart(range)).offset, Place::of(clang_getRangeEnd(range)).offset);
    clang_disposeSourceRangeList(skipped);
    append(instructions, instructions_in(std::move(text)));
  }
  return instructions;
}

// The errors of reading it as C mean nothing, except those of the preprocessor.
std::string preprocessor_error(const Unit& unit) {
  for (const Diagnostic& diagnostic : unit.diagnostics()) {
    if (!diagnostic.is_error || !diagnostic.place.file) continue;
    const bool is_directive =
        unit.content(diagnostic.place.file).substr(diagnostic.place.offset).starts_with("error");
    if (diagnostic.message.ends_with("file not found") ||
        (is_directive && !contains(diagnostic.message, "'error")))
      return diagnostic.message;
  }
  return "";
}

bool names_x86_register(std::string_view instruction, const Machine& machine) {
  return std::ranges::any_of(tokens(instruction, " \t,%()[]+-*:"), [&](std::string_view operand) {
    const std::string word = lowercase(operand);
    const bool is_of_i386 = is_one_of(word, "eax ebx ecx edx esi edi esp ebp") || word.starts_with("xmm") ||
                            word.starts_with("ymm") || word.starts_with("zmm");
    return is_one_of(word, "rax rbx rcx rdx rsi rdi rsp rbp rip") || (is_of_i386 && !machine.is_x86);
  });
}

Finding x86_finding(const Compilation& compilation, std::string_view instruction, const Machine& machine) {
  return {.cause = Cause::X86Only,
          .confidence = Confidence::Likely,
          .message = fact::is_x86_assembly(compilation.path),
          .object = compilation.shown,
          .evidence = {fact::instruction_is_unguarded(instruction, machine.name)},
          .remedies = {remedy::build_only_for_x86()},
          .locations = {{compilation.shown}}};
}

}  // namespace

Examination examine_assembly_file(const Compilation& compilation, const Flags& flags,
                                  const Toolchain& toolchain, const Machine& machine) {
  Strings on_target;
  if (flags.language == Language::Assembly) {
    on_target = instructions_in(std::string(DiskTree().read(compilation.path).or_empty().bytes));
  } else {
    const Unit target(compilation.path, toolchain.target_flags(flags), {});
    if (const std::string error = preprocessor_error(target); !error.empty())
      return {.problem = format("its preprocessing stops for {}: {}", machine.name, error)};
    on_target = active_instructions(target);
  }
  if (on_target.empty() && !has_assembler()) return {};
  for (const std::string& instruction : on_target) {
    if (names_x86_register(instruction, machine)) return {{x86_finding(compilation, instruction, machine)}};
  }
  return assemble(compilation, flags, toolchain, machine);
}

}  // namespace ldwhy::port
