#include "linker/toolchain.hpp"

#include <cstring>

#include "linker/driver_words.hpp"
#include "support/errors.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace ldwhy::linking {
namespace {

std::string key_of(const Subprocess& subprocess) {
  const std::string separator(1, '\0');
  return subprocess.directory + separator + join(subprocess.variables, separator) + separator +
         join(subprocess.command, separator);
}

[[noreturn]] void refuse(const std::string& program, const SubprocessResult& result) {
  if (result.start_error) throw UsageError(format("{}: {}", program, std::strerror(result.start_error)));
  const auto lines = tokens(result.err, "\n");
  const auto error =
      std::ranges::find_if(lines, [](std::string_view line) { return contains(line, "error"); });
  throw UsageError(error != lines.end() ? std::string(*error)
                                        : format("{} does not show a link when it is given -###", program));
}

// As collect2 does it.
std::string linker_behind(const FileTree& files, const LinkCommand& command, const DriverAnswer& answer) {
  if (base_name(answer.program) != "collect2") return answer.program;
  std::string name = "ld";
  for (const Argument& argument : answer.arguments) {
    if (argument.text.starts_with("-fuse-ld="))
      name = "ld." + argument.text.substr(argument.text.find('=') + 1);
  }
  for (const std::string& folder : answer.tool_folders) {
    if (files.exists(command.locate(join_path(folder, name)))) return join_path(folder, name);
  }
  return name;
}

// Leading NAME=VALUE words are the shell's business, and launchers only pass the command on.
Subprocess program_of(const LinkCommand& command, const std::vector<std::string>& words, size_t position) {
  Subprocess program{{words[position]}, command.directory};
  for (size_t i = 0; i < position; ++i) {
    if (contains(words[i], "=")) program.variables.push_back(words[i]);
  }
  return program;
}

}  // namespace

std::vector<std::string> LinkerCall::pass(const std::vector<std::string>& options) const {
  if (!through_driver) return options;
  if (!contains(join(options, ""), ",")) return {"-Wl," + join(options, ",")};
  std::vector<std::string> words;
  for (const std::string& option : options) append(words, {"-Xlinker", option});
  return words;
}

const SubprocessResult& Toolchain::ask(Subprocess question) const {
  append(question.variables, variables_);
  question.variables.emplace_back("LC_ALL=C");
  return answers_.get(key_of(question), [&] { return run_subprocess(question); });
}

const LinkerProfile& Toolchain::profile_of(Subprocess linker, const LinkLine& line) const {
  const std::string program = linker.command[0];
  if (is_absolute(program) || !has_slash(program)) linker.directory.clear();
  return profiles_.get(key_of(linker) + line.emulation, [&] {
    linker.command.emplace_back("--version");
    const SubprocessResult& banner = ask(linker);
    if (banner.start_error) refuse(program, banner);
    std::optional<LinkerProfile> profile = identify_linker(banner.out);
    if (!profile)
      throw UsageError(format("{} is not GNU ld, gold, lld or mold, so it cannot be modelled", program));
    if (profile->family != LinkerProfile::Family::Bfd) return *profile;
    linker.command.back() = "--verbose";
    if (!line.emulation.empty()) append(linker.command, {"-m", line.emulation});
    return identify_linker(ask(linker).out).value_or(*profile);
  });
}

std::string Toolchain::compile(Subprocess compiler) const {
  return objects_.get(key_of(compiler), [&] {
    std::unique_lock lock(scratch_mutex_);
    if (!scratch_) scratch_.emplace();
    std::string object = format("{}/{}.o", scratch_->path(), scratch_files_++);
    lock.unlock();
    append(compiler.command, {"-c", "-w", "-o", object});
    const SubprocessResult& result = ask(compiler);
    if (!result.succeeded()) refuse(compiler.command[0], result);
    return object;
  });
}

LinkerCall Toolchain::call_of(const LinkCommand& command) const {
  std::vector<std::string> words;
  for (const LinkCommand::Word& word : command.words) words.push_back(word.text);
  const auto [position, kind] = find_link_program(words);
  if (kind == ProgramKind::Other) {
    throw UsageError(format("{} is not a compiler driver like gcc or clang, nor a linker",
                            words.empty() ? "an empty command" : words[position]));
  }
  LinkerCall call;
  call.through_driver = kind == ProgramKind::Driver;
  call.files_with_editor_marks = command.files_with_editor_marks;
  Subprocess program = program_of(command, words, position);
  std::vector<Argument> arguments;
  if (call.through_driver) {
    if (stops_before_link(words)) throw UsageError("the command only compiles: it links nothing");
    if (has(words, "-"))
      throw UsageError("the command reads its source from standard input: name a file instead");
    const DriverQuestion question = question_for_driver(words, position + 1);
    Subprocess driver = program;
    driver.command.emplace_back("-###");
    append(driver.command, question.arguments);
    const SubprocessResult& result = ask(driver);
    DriverAnswer answer = read_driver_answer(result.err, words);
    if (answer.program.empty() || !result.succeeded() || contains(result.err, ": error: ")) {
      refuse(words[position], result);
    }
    for (const SourceWord& source : question.sources) {
      Subprocess compiler = program;
      append(compiler.command, question.compile_options);
      append(compiler.command, {"-x", source.language, source.path});
      call.compiled_sources[source.path] = compile(compiler);
    }
    program.command = {linker_behind(files_, command, answer)};
    arguments = std::move(answer.arguments);
  } else {
    for (size_t i = position + 1; i < words.size(); ++i) arguments.push_back({words[i], i});
  }
  std::vector<Argument> expanded;
  for (const Argument& argument : arguments) {
    for (std::string& text : command.expand(files_, argument.text, call.files_with_editor_marks)) {
      expanded.push_back({std::move(text), argument.origin});
    }
  }
  call.line = parse_link_line(expanded);
  call.linker = &profile_of(program, call.line);
  return call;
}

}  // namespace ldwhy::linking
