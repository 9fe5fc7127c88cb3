#include "linker/driver_words.hpp"

#include <array>

#include "formats/command_words.hpp"
#include "support/format.hpp"
#include "support/text.hpp"

namespace ldwhy::linking {
namespace {

// Passed through -Wl, they keep their places among the inputs.
constexpr std::string_view kWordMark = "--ldwhy-word=";
constexpr std::string_view kFilesMark = "--ldwhy-files=";
// Some drivers add their language's runtime only when there is a file to link.
constexpr std::string_view kStandInFile = "/dev/null";

bool is_fortran_source(std::string_view path) {
  return matches_any_glob("*.f *.for *.ftn *.fpp *.f9[05] *.f0[38]", lowercase(path));
}

bool is_source(std::string_view path) {
  return is_fortran_source(path) ||
         matches_any_glob("*.c *.c[cpu] *.cpp *.cxx *.c++ *.i *.ii *.s *.sx *.m *.mm", lowercase(path));
}

bool is_positional(std::string_view option) {
  return option.starts_with("-l") || option.starts_with("-Wl,") || option == "-Xlinker";
}

std::vector<Argument> with_origins(const Strings& answer, const Strings& words) {
  std::vector<Argument> arguments;
  Origin origin;
  for (size_t i = 1; i < answer.size(); ++i) {
    const std::string_view word = answer[i];
    if (word.starts_with(kWordMark)) {
      origin = parse_number(word.substr(kWordMark.size()));
      if (origin >= words.size()) origin.reset();
    } else if (word.starts_with(kFilesMark)) {
      const auto range = split(word.substr(kFilesMark.size()), "-");
      const size_t end = std::min<size_t>(parse_number(range.back()).value_or(0), words.size());
      for (size_t file = parse_number(range[0]).value_or(end); file < end; ++file) {
        arguments.push_back({words[file], file});
      }
      origin.reset();
    } else if (word == kStandInFile && i > 1 && answer[i - 1] == kWordMark) {
      continue;
    } else {
      arguments.push_back({answer[i], origin});
    }
  }
  return arguments;
}

}  // namespace

bool takes_value(std::string_view option) {
  constexpr std::string_view kOptions =
      " -o -L -l -I -D -U -B -T -u -e -z -x -J -A -F -G -Tbss -Tdata -Ttext -Xlinker -Xassembler "
      "-Xpreprocessor -Xclang -Xanalyzer -Xarch_device -Xarch_host -mllvm -meabi -mthread-model -include "
      "-include-pch -imacros -isystem -isystem-after -iquote -idirafter -isysroot -iprefix -iwithprefix "
      "-iwithprefixbefore -iwithsysroot -imultilib -iframework -ivfsoverlay -cxx-isystem "
      "-stdlib++-isystem -MF -MT -MQ -MJ -dependency-file -target --target --sysroot -specs --specs "
      "--param -aux-info -dumpbase -dumpbase-ext -dumpdir -rpath -resource-dir --config --output -wrapper "
      "-serialize-diagnostics --serialize-diagnostics -module-dir -fintrinsic-modules-path "
      "-fdebug-compilation-dir --assert --define-macro --undefine-macro --entry --force-link --imacros "
      "--include --include-directory --include-directory-after --include-prefix --library-directory "
      "--rtlib --std --stdlib ";
  return contains(kOptions, format(" {} ", option));
}

Strings in_fewest_words(const std::string& option, const std::string& value) {
  if (value.empty() || contains(value, ",")) return {option, value};
  if (option == "-Xassembler") return {"-Wa," + value};
  if (option == "-Xpreprocessor") return {"-Wp," + value};
  return {option, value};
}

bool names_output(std::string_view option) {
  constexpr std::string_view kOptions =
      "-o* --output* -M* -Wp,-M* -Wa,-a*=* --write-*dependencies -dependency-file -save-temps* "
      "--save-temps* -save-stats* --save-stats* -dump[bd]* -aux-info* -time=* -fdump-* -fopt-info* "
      "-ftime-trace* -foptimization-record-file=* -fproc-stat-report=* -fprofile-note=* "
      "-fcrash-diagnostics-dir=* -flto-incremental=* -fdiagnostics-format=*-file -serialize-diagnostics "
      "--serialize-diagnostics";
  return matches_any_glob(kOptions, option);
}

DriverQuestion question_for_driver(const Strings& words, size_t first) {
  DriverQuestion question;
  std::string language = "none";
  const auto is_file = [&](size_t i) { return i < words.size() && !words[i].starts_with('-'); };
  for (size_t i = first; i < words.size();) {
    const size_t start = i;
    if (is_file(i)) {
      for (; is_file(i); ++i) {
        if (language == "none" && !is_source(words[i])) continue;
        question.sources.push_back(
            {words[i], language,
             language == "none" ? is_fortran_source(words[i]) : language.starts_with('f')});
      }
      question.arguments.push_back(format("-Wl,{}{}-{}", kFilesMark, start, i));
      continue;
    }
    const std::string& option = words[i];
    i = std::min(i + (takes_value(option) ? 2 : 1), words.size());
    const auto whole = i - start == 2 ? in_fewest_words(option, words[i - 1]) : std::vector{option};
    if (option.starts_with("-x")) {
      language = option == "-x" ? whole.back() : option.substr(2);
      continue;
    }
    if (option.starts_with("-J") || option == "-module-dir") {
      // Fortran reads modules from where it writes them.
      append(question.compile_options, {"-I", whole.size() > 1 ? whole.back() : option.substr(2)});
    } else if (is_positional(option)) {
      question.arguments.push_back(format("-Wl,{}{}", kWordMark, i - 1));
    } else if (!names_output(whole[0])) {
      append(question.compile_options, whole);
    }
    // Even under -###, gcc makes the one file and clang removes the other.
    if (!matches_any_glob("-time=* -MJ*", option)) append(question.arguments, whole);
  }
  append(question.arguments, {format("-Wl,{}", kWordMark), std::string(kStandInFile)});
  return question;
}

DriverAnswer read_driver_answer(std::string_view text, const Strings& words) {
  constexpr std::string_view kFolders = "COMPILER_PATH=";
  DriverAnswer answer;
  for (const std::string_view line : split(text, "\n")) {
    if (line.starts_with(kFolders)) append(answer.tool_folders, tokens(line.substr(kFolders.size()), ":"));
    if (!line.starts_with(' ') || !contains(line, kWordMark)) continue;
    const Strings command = split_response_file(line);
    answer.program = command[0];
    answer.arguments = with_origins(command, words);
  }
  return answer;
}

bool stops_before_link(const Strings& words) {
  constexpr std::array kStops{"-c", "-S", "-E", "-M", "-MM", "-fsyntax-only"};
  for (size_t i = 0; i < words.size(); i += takes_value(words[i]) ? 2U : 1U) {
    if (has(kStops, words[i])) return true;
  }
  return false;
}

}  // namespace ldwhy::linking
