#include "commands/link_run/launch.hpp"

#include "knowledge/build_probes.hpp"
#include "linker/driver_words.hpp"

namespace ldwhy::linking {
namespace {

using Tool = Launch::Tool;
using Route = PassedWord::Route;

// Wrappers such as `nice`, `sh` or `python wrap.py` may stand before the tool, so it is looked for.
std::pair<size_t, Tool> find_tool(const Strings& command) {
  const size_t first = find_link_program(command).first;
  for (size_t i = first; i < command.size(); ++i) {
    const std::string_view name = base_name(command[i]);
    if (command[i] == "-o" || command[i] == "-shared") break;
    if (matches_any_glob("libtool *-libtool glibtool", name)) return {i, Tool::Libtool};
    if (name == "nvcc") return {i, Tool::Nvcc};
    if (command[i].starts_with('-') || (i > first && has(command[i], ' ')) ||
        (i > first && matches_any_glob("*.[ao] *.cc *.cxx *.c++ *.f[0-9][0-9] *.so*", name)))
      continue;
    const ProgramKind kind = find_link_program({command[i]}).second;
    if (kind != ProgramKind::Other) return {i, kind == ProgramKind::Driver ? Tool::Driver : Tool::Linker};
  }
  return {first, Tool::Unknown};
}

// Its own spellings become a driver's.
Strings as_driver_arguments(const Strings& nvcc) {
  Strings words;
  for (size_t i = 0; i < nvcc.size(); ++i) {
    const std::string name = nvcc[i].substr(0, nvcc[i].find('='));
    const bool is_for_compiler = name == "-Xcompiler" || name == "--compiler-options";
    const bool is_for_linker = name == "-Xlinker" || name == "--linker-options";
    const bool is_output = name == "-o" || name == "--output-file";
    const bool is_folder = name == "-L" || name == "--library-path";
    if (!(is_for_compiler || is_for_linker || is_output || is_folder) ||
        (name == nvcc[i] && i + 1 == nvcc.size())) {
      words.push_back(nvcc[i]);
      continue;
    }
    const std::string value = name == nvcc[i] ? nvcc[++i] : nvcc[i].substr(name.size() + 1);
    if (is_output) {
      append(words, {"-o", value});
      continue;
    }
    for (const std::string_view part : tokens(value, is_folder ? "," : ", "))
      words.push_back((is_for_linker ? "-Wl," : is_folder ? "-L" : "") + std::string(part));
  }
  return words;
}

bool makes_no_binary(const Launch& launch) {
  constexpr std::string_view kOfDriver =
      "-c -S -E -M -MM -r -### -fsyntax-only --compile --assemble --preprocess --precompile --analyze "
      "--emit-static-lib --version --help --help=* --target-help -print-* --print-* -dumpversion "
      "-dumpfullversion -dumpmachine -dumpspecs";
  constexpr std::string_view kOfLinker = "-r -i -Ur -relocatable --relocatable --version -version --help";
  constexpr std::string_view kOfNvcc =
      "-V -h -dc -dw -dlink -lib -cuda -cubin -ptx -fatbin -ltoir -optix-ir -dryrun --device-c --device-w "
      "--device-link --lib --cuda --cubin --ptx --fatbin --ltoir --optix-ir --dryrun --generate-dependencies "
      "--generate-nonsystem-dependencies";
  return std::ranges::any_of(launch.words, [&](const PassedWord& word) {
    if (word.is_for_linker()) return matches_any_glob(kOfLinker, word.text);
    return word.route == Route::Option &&
           (matches_any_glob(kOfDriver, word.text) ||
            (launch.tool == Tool::Nvcc && matches_any_glob(kOfNvcc, word.text)));
  });
}

bool libtool_links(const Launch& launch) {
  const auto& words = launch.words;
  const auto is = [&](std::string_view globs) {
    return std::ranges::any_of(words,
                               [&](const PassedWord& word) { return matches_any_glob(globs, word.text); });
  };
  const auto mode = std::ranges::find(words, "--mode", &PassedWord::text);
  const bool links = is("--mode=link") ||
                     (mode != words.end() && mode + 1 != words.end() && mode[1].text == "link") ||
                     (!words.empty() && words[0].text == "link");
  return links && !is("--dry-run -n") && !matches_any_glob("*.a *.lo *.o", launch.output);
}

// The linker's own -o comes later on its line than the driver's.
std::string output_named_by(const PassedWords& words) {
  std::string of_driver;
  std::string of_linker;
  for (size_t i = 0; i < words.size(); ++i) {
    const std::string& word = words[i].text;
    std::string& output = words[i].is_for_linker() ? of_linker : of_driver;
    if (words[i].route == Route::Value) continue;
    if ((word == "-o" || word == "--output") && i + 1 < words.size()) {
      output = words[++i].text;
    } else if (word.starts_with("--output=")) {
      output = word.substr(word.find('=') + 1);
    } else if (word.starts_with("-o") &&
               !matches_any_glob("-oformat* -omagic -orphan-* -opt* -obj* -odir*", word)) {
      output = word.substr(2);
    }
  }
  return of_linker.empty() ? of_driver : of_linker;
}

Launch::Work work_of(const FileTree& files, Launch& launch) {
  using enum Launch::Work;
  if (launch.tool == Tool::Unknown && !launch.asks_for_shared) {
    // As in `sh -c 'gcc -shared …'`.
    const auto hides_link = [](const std::string& word) { return has(tokens(word), "-shared"); };
    return std::ranges::any_of(launch.command, hides_link) ? Untold : NoLink;
  }
  if (makes_no_binary(launch) || (launch.tool == Tool::Libtool && !libtool_links(launch))) return NoLink;
  if (launch.tool == Tool::Unknown && launch.output.empty()) return Untold;
  if (launch.output.empty()) launch.output = "a.out";
  const auto is_input = [](const PassedWord& word) {
    return word.route != Route::Value &&
           (!word.text.starts_with('-') || word.text == "-" || word.text.starts_with("-l"));
  };
  // autoconf's first probe has no -o.
  const bool is_probe =
      is_output_of_probe(files.absolute(launch.output)) ||
      (launch.output == "a.out" && std::ranges::any_of(launch.words, [](const PassedWord& word) {
         return word.route == Route::File && is_output_of_probe(word.text);
       }));
  const auto status = files.status(launch.output);
  const bool is_discarded = status && status->kind == FileKind::Special;
  return is_probe || is_discarded || std::ranges::none_of(launch.words, is_input) ? NoLink : Link;
}

// NAME='VALUE', in the file that libtool writes for a library.
std::string_view setting_in(std::string_view text, const std::string& name) {
  for (const std::string_view line : tokens(text, "\n")) {
    if (line.starts_with(name + "='") && line.ends_with('\'') && line.size() > name.size() + 2)
      return line.substr(name.size() + 2, line.size() - name.size() - 3);
  }
  return {};
}

}  // namespace

Strings nvcc_arguments(const FileTree& files, const Launch& launch) {
  const LinkCommand reader(files, {}, "");
  const Strings& typed = launch.command;
  Strings words;
  Strings marked_files;
  for (size_t i = launch.program + 1; i < typed.size(); ++i) {
    const std::string name = typed[i].substr(0, typed[i].find('='));
    if ((name != "-optf" && name != "--options-file") || (name == typed[i] && i + 1 == typed.size())) {
      words.push_back(typed[i]);
      continue;
    }
    const std::string list = name == typed[i] ? typed[++i] : typed[i].substr(name.size() + 1);
    for (const std::string_view path : tokens(list, ","))
      append(words, reader.expand(files, '@' + std::string(path), marked_files));
  }
  return words;
}

Launch read_launch(const FileTree& files, const Strings& command) {
  const auto [program, tool] = find_tool(command);
  Launch launch{.command = command, .tool = tool, .program = program};
  Strings arguments(command.begin() + static_cast<ptrdiff_t>(program) + 1, command.end());
  try {
    if (tool == Tool::Nvcc) arguments = as_driver_arguments(nvcc_arguments(files, launch));
    launch.words = take_apart(files, {files, {}, ""}, arguments, tool != Tool::Linker);
  } catch (const UsageError&) {
    // A response file may be a pipe, which only the tool may read.
    if (tool != Tool::Unknown && !stops_before_link(arguments)) launch.work = Launch::Work::Untold;
    return launch;
  }
  launch.output = output_named_by(launch.words);
  launch.asks_for_shared = std::ranges::any_of(launch.words, [](const PassedWord& word) {
    return matches_any_glob("-shared --shared -Bshareable", word.text);
  });
  launch.work = work_of(files, launch);
  return launch;
}

Products products_of(const FileTree& files, const Launch& launch) {
  Products products{launch.output, {launch.output}};
  if (launch.tool != Tool::Libtool || !launch.output.ends_with(".la")) return products;
  const FileContent description = files.read_if_present(launch.output);
  const std::string folder =
      has_slash(launch.output) ? join_path(directory_of(launch.output), ".libs") : ".libs";
  products.binary.clear();
  for (const std::string_view name : tokens(setting_in(description.bytes, "library_names"))) {
    products.files.push_back(join_path(folder, base_name(name)));
    if (products.binary.empty()) products.binary = products.files.back();
  }
  return products;
}

}  // namespace ldwhy::linking
