#include "linker/toolchain.hpp"

#include "linker/driver_words.hpp"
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
  if (result.start_error) throw SystemError(program, result.start_error);
  if (const auto obstacle = result.succeeded() ? std::nullopt : obstacle_in(result)) {
    throw UsageError(
        format("cannot tell whether it links: {} cannot work in a temporary folder: {}", program, *obstacle));
  }
  const auto lines = tokens(result.err, "\n");
  const auto error =
      std::ranges::find_if(lines, [](std::string_view line) { return contains(line, "error"); });
  throw UsageError(error != lines.end() ? std::string(*error)
                                        : format("{} does not show a link when it is given -###", program));
}

bool steers_linker_search(const LinkCommand::Word& word) {
  return matches_any_glob("-B* -fuse-ld=* --ld-path* -target --target* --sysroot* --gcc-* --config* @*",
                          word.text);
}

// Its absolute path, found as collect2 does it.
std::string linker_behind(const FileTree& files, const LinkCommand& command, const DriverAnswer& answer,
                          const Trust& trust) {
  const auto path_of = [&](const std::string& name) { return files.absolute(command.locate(name)); };
  if (base_name(answer.program) != "collect2") {
    const bool is_path = has_slash(answer.program) || files.exists(path_of(answer.program));
    return is_path ? path_of(answer.program) : trust.find_program(answer.program, {});
  }
  std::string name = "ld";
  for (const Argument& argument : answer.arguments) {
    if (argument.text.starts_with("-fuse-ld="))
      name = "ld." + argument.text.substr(argument.text.find('=') + 1);
  }
  for (const std::string& folder : answer.tool_folders) {
    if (files.exists(path_of(join_path(folder, name)))) return path_of(join_path(folder, name));
  }
  return trust.find_program(name, {});
}

// The NAME=VALUE words before the program, last first.
Strings settings_before(const LinkCommand& command) {
  Strings settings;
  for (size_t i = find_link_program(command.given).first; i-- > 0;) {
    if (matches_glob("[!-]*=*", command.given[i])) settings.push_back(command.given[i]);
  }
  return settings;
}

}  // namespace

Strings LinkerCall::pass(const Strings& options) const {
  if (!through_driver) return options;
  if (!contains(join(options, ""), ",")) return {"-Wl," + join(options, ",")};
  Strings words;
  for (const std::string& option : options) append(words, {"-Xlinker", option});
  return words;
}

Toolchain::Toolchain(const FileTree& files, ToolSettings settings)
    : files_(files), settings_(std::move(settings)) {
  std::ranges::reverse(settings_.variables);  // The last for a name counts.
  for (const std::string& path : settings_.trusted_paths) {
    if (const auto status = files.status(path); !status)
      throw UsageError("--trust " + describe_io_error(files, path, status.error));
  }
}

Trust Toolchain::trust_for(const LinkCommand& command) const {
  Strings settings = settings_before(command);
  append(settings, settings_.variables);
  return {files_, command, settings_.trusted_paths, value_of("PATH", settings)};
}

// Launchers are not run: they only pass the command on.
Subprocess Toolchain::program_of(const LinkCommand& command, const std::string& name) const {
  const Strings own = settings_before(command);
  Strings all = own;
  append(all, settings_.variables);
  const Trust trust = trust_for(command);
  // A compiler may be a link to ccache, which would write to its cache, or ldwhy-cc, which would judge again.
  Subprocess program{{trust.find_program(name, own)},
                     command.directory,
                     {"LC_ALL=C", "CCACHE_DISABLE=1", "LDWHY_LINK_DISABLE=1"}};
  append(program.variables, trust.precautions(all));
  std::erase_if(all, [](const std::string& setting) { return setting.starts_with("CCACHE_"); });
  append(program.variables, all);
  return program;
}

const std::string& Toolchain::scratch() const try {
  return scratch_.get([] { return std::make_unique<TemporaryFolder>(); })->path();
} catch (const UsageError& error) {
  throw UsageError(format("cannot tell whether it links: {}", error.what()));
}

const SubprocessResult& Toolchain::ask(const Subprocess& question) const {
  return answers_.get(key_of(question), [&] { return run_in_scratch(question, scratch()); });
}

SubprocessResult Toolchain::run_in_scratch(Subprocess subprocess, const std::string& scratch) const {
  subprocess.variables.insert(subprocess.variables.begin(),
                              {"TMPDIR=" + scratch, "LLD_REPRODUCE", "MOLD_REPRO", "MOLD_JOBS", "LD_STATS",
                               "DEPENDENCIES_OUTPUT", "SUNPRO_DEPENDENCIES", "MAKEFLAGS"});
  if (!settings_.is_unconfined) subprocess.only_writable_folder = scratch;
  SubprocessResult result = run_subprocess(subprocess);
  if (result.start_error != ENOTSUP) return result;
  throw UsageError(
      format("cannot tell whether it links: with neither Landlock nor mount namespaces here, "
             "nothing would keep {} from changing your files; --unconfined runs it all the same",
             subprocess.command[0]));
}

std::optional<std::string> obstacle_in(const SubprocessResult& result) {
  constexpr std::array kObstacles{"No space left on device",
                                  "Disk quota exceeded",
                                  "File too large",
                                  "File size limit exceeded",
                                  "Cannot allocate memory",
                                  "memory exhausted",
                                  "out of memory",
                                  "bad_alloc",
                                  "Permission denied",
                                  "Too many open files",
                                  "[Killed]",
                                  ": Killed",
                                  "Read-only file system",
                                  "Disk full",
                                  "[Terminated]",
                                  "temporarily unavailable",
                                  "failed to map segment",
                                  "Invalid cross-device link"};
  if (result.start_error) return std::strerror(result.start_error);
  if (is_ending_from_outside(result.status - 128)) return describe_signal(result.status - 128);
  for (const std::string_view line : tokens(result.err, "\n")) {
    if (std::ranges::any_of(kObstacles, [&](const char* words) { return contains(line, words); }))
      return std::string(line);
  }
  // Compilers and linkers say why they fail, unless they crash. A wrapper whose write is refused may not.
  if (result.status < 128 && trim(result.err).empty() && trim(result.out).empty())
    return format("it ends with status {} and gives no reason", result.status);
  return std::nullopt;
}

const LinkerProfile& Toolchain::profile_of(Subprocess linker, const LinkLine& line) const {
  const std::string program = linker.command[0];
  linker.directory.clear();
  return profiles_.get(key_of(linker) + line.emulation, [&] {
    linker.command.emplace_back("--version");
    const SubprocessResult& banner = ask(linker);
    if (banner.start_error || (!banner.succeeded() && obstacle_in(banner))) refuse(program, banner);
    std::optional<LinkerProfile> profile = identify_linker(banner.out);
    if (!profile)
      throw UsageError(format("{} is not GNU ld, gold, lld or mold, so it cannot be modelled", program));
    if (profile->family != LinkerProfile::Family::Bfd) return *profile;
    linker.command.back() = "--verbose";
    if (!line.emulation.empty()) append(linker.command, {"-m", line.emulation});
    return identify_linker(ask(linker).out).value_or(*profile);
  });
}

std::string Toolchain::compile(Subprocess compiler, bool writes_modules) const {
  return objects_.get(key_of(compiler), [&] {
    std::string object = format("{}/{}.o", scratch(), scratch_files_++);
    append(compiler.command, {"-c", std::string(kAllowUnusedOptions), "-o", object});
    if (writes_modules) append(compiler.command, {"-J", scratch()});
    const SubprocessResult result = run_in_scratch(compiler, scratch());
    if (result.succeeded()) return object;
    refuse(compiler.command[0], result);
  });
}

LinkerCall Toolchain::call_of(const LinkCommand& command) const {
  Strings words;
  for (const LinkCommand::Word& word : command.words) words.push_back(word.text);
  const auto [position, kind] = find_link_program(words);
  if (kind == ProgramKind::Other) {
    throw UsageError(format("{} is not a compiler driver like gcc or clang, nor a linker",
                            words.empty() ? "an empty command" : words[position]));
  }
  LinkerCall call;
  call.through_driver = kind == ProgramKind::Driver;
  call.files_with_editor_marks = command.files_with_editor_marks;
  call.program = program_of(command, words[position]);
  Subprocess program = call.program;
  const Trust trust = trust_for(command);
  const auto first_examined =
      static_cast<ptrdiff_t>(std::clamp(command.examined.first_word, position + 1, words.size()));
  if (!command.examined.sources.empty()) {
    trust.check_arguments(
        take_apart(files_, command, {words.begin() + first_examined, words.end()}, call.through_driver));
  }
  std::vector<Argument> arguments;
  if (call.through_driver) {
    if (stops_before_link(words)) throw UsageError("the command only compiles: it links nothing");
    if (takes_value(words.back()) && words[words.size() - 2] != "-Xlinker")
      throw UsageError(format("the option {} lacks its value", words.back()));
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
      call.compiled_sources[source.path] = compile(compiler, source.writes_modules);
    }
    program.command = {linker_behind(files_, command, answer, trust)};
    // What the user's own driver picks by itself is the user's.
    if (command.examined.first_word == 0 ||
        std::any_of(command.words.begin() + first_examined, command.words.end(), steers_linker_search))
      trust.check_linker(program.command[0], call.program.command[0]);
    call.readings.driver = base_name(answer.program) == "collect2" ? Reading::Gnu : Reading::Llvm;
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
  // gcc's collect2 reads the linker's response files for it.
  const bool is_llvms =
      call.readings.driver != Reading::Gnu && call.linker->family == LinkerProfile::Family::Lld;
  call.readings.linker = is_llvms ? Reading::Llvm : Reading::Gnu;
  return call;
}

}  // namespace ldwhy::linking
