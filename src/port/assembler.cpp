#include "port/assembler.hpp"

#include "os/open_file.hpp"
#include "os/subprocess.hpp"
#include "port/facts.hpp"
#include "support/format.hpp"
#include "support/text.hpp"

namespace ldwhy::port {
namespace {

// A worker that is stopped cannot end its children, so they bring their own limits.
SubprocessResult run_bounded(const Strings& command, const Compilation& compilation) {
  Subprocess bounded{
      {"timeout", "--signal=KILL", "15", "prlimit", "--as=4000000000"}, compilation.directory, {"LC_ALL=C"}};
  append(bounded.command, command);
  return run_subprocess(bounded);
}

std::string complaint_of(const SubprocessResult& result) {
  for (const std::string_view line : tokens(result.err, "\n")) {
    if (contains(lowercase(line), "error: ")) return std::string(line);
  }
  return format("it ends with status {}", result.status);
}

// The build may turn such an instruction on with a flag that it passes only on the target.
bool is_for_want_of_extension(const SubprocessResult& result) {
  return matches_any_glob("*instruction?requires* *processor?does?not?support* *extension*required*",
                          result.err);
}

Examination unexamined(const Machine& machine, std::string_view reason) {
  return {.problem = format("its assembly for {} is not examined: {}", machine.name, reason)};
}

}  // namespace

bool has_assembler() { return disk::is_program(LDWHY_CLANG_DRIVER); }

Examination assemble(const Compilation& compilation, const Flags& flags, const Toolchain& toolchain,
                     const Machine& machine) {
  if (!has_assembler()) return unexamined(machine, "that takes " LDWHY_CLANG_DRIVER "; install clang-19");
  Strings clang{LDWHY_CLANG_DRIVER, "--no-default-config", "-fno-crash-diagnostics", "-w"};
  append(clang, toolchain.target_flags(flags));
  if (std::ranges::any_of(clang, [](const std::string& word) { return word.starts_with('@'); }))
    return unexamined(machine, "clang would take the value of a flag for a response file");
  const auto run_clang = [&](const Strings& more) {
    Strings command = clang;
    append(command, more);
    return run_bounded(command, compilation);
  };

  // In memory, where a worker that is stopped leaves nothing behind.
  const OpenFile memory = OpenFile::in_memory("assembly", "a copy in memory", true);
  const std::string input = flags.language == Language::Assembly ? compilation.path : memory.path_for_child();
  if (flags.language != Language::Assembly) {
    const SubprocessResult text =
        run_clang(flags.language == Language::PreprocessedAssembly
                      ? Strings{"-E", "-x", "assembler-with-cpp", compilation.path}
                      : Strings{"-S", "-O0", "-fno-integrated-as", "-o", "-", compilation.path});
    if (!text.succeeded()) return unexamined(machine, "clang stops: " + complaint_of(text));
    if (disk::write(input, text.out) != 0) return unexamined(machine, "/proc is missing");
  }
  if (run_clang({"-c", "-o", "/dev/null", "-x", "assembler", input}).succeeded()) return {};

  // clang refuses some of what GNU as takes, so only that can tell of a fault.
  const SubprocessResult gnu =
      run_clang({"-c", "-fno-integrated-as", "-o", "/dev/null", "-x", "assembler", input});
  if (gnu.succeeded()) return {};
  const std::string complaint = replace_all(complaint_of(gnu), input, "the compiler's output");
  const bool has_gnu_as = disk::is_program(format("/usr/bin/{}-as", machine.triplet));
  if (!has_gnu_as)
    return unexamined(machine,
                      format("clang refuses it; to ask GNU as, install binutils-{}", machine.triplet));
  if (!contains(gnu.err, ": Error: ") || is_for_want_of_extension(gnu) || compilation.path.ends_with(".asm"))
    return unexamined(machine, complaint);
  return {{{.cause = Cause::TargetCompileError,
            .confidence = Confidence::Likely,
            .message = fact::does_not_assemble(compilation.path, machine.name),
            .object = compilation.shown,
            .evidence = {fact::assemblers_refuse(complaint)},
            .remedies = {remedy::correct_assembly()},
            .locations = {{compilation.shown}}}}};
}

}  // namespace ldwhy::port
