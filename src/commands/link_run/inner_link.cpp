#include "commands/link_run/inner_link.hpp"

#include <ranges>

#include "linker/driver_words.hpp"
#include "os/subprocess.hpp"
#include "support/format.hpp"

namespace ldwhy::linking {
namespace {

Strings up_to_tool(const Launch& launch) {
  return {launch.command.begin(), launch.command.begin() + static_cast<ptrdiff_t>(launch.program) + 1};
}

// The last link among the commands that a tool has printed after `prefix`.
Strings last_link_in(const Launch& launch, std::string_view printed, std::string_view prefix) {
  const auto lines = tokens(printed, "\n");
  for (const std::string_view line : lines | std::views::reverse) {
    if (!line.starts_with(prefix)) continue;
    for (const Strings& words : split_shell_commands(line.substr(prefix.size()))) {
      if (find_link_program(words).second != ProgramKind::Other && has(words, "-o") && !has(words, "-r") &&
          !stops_before_link(words))
        return words;
    }
  }
  throw UsageError(format("{} does not show a link", launch.command[launch.program]));
}

// Its lists of exports stay in .libs, so a dry run is enough.
Strings link_of_libtool(const Launch& launch) {
  Subprocess libtool{up_to_tool(launch), "", {"LC_ALL=C"}};
  libtool.command.emplace_back("--dry-run");
  for (const std::string& word : launch.command | std::views::drop(launch.program + 1)) {
    if (word != "--silent" && word != "--quiet") libtool.command.push_back(word);
  }
  return last_link_in(launch, run_subprocess(libtool).out, "libtool: link: ");
}

Strings link_of_nvcc(const FileTree& files, const Launch& launch, const std::string& scratch) {
  const std::string output = join_path(scratch, base_name(launch.output));
  Subprocess nvcc{up_to_tool(launch), "", {"LC_ALL=C", "LDWHY_LINK_DISABLE=1"}};
  append(nvcc.command, {"--verbose", "--keep", "--keep-dir", scratch, "-o", output});
  const Strings arguments = nvcc_arguments(files, launch);
  for (size_t i = 0; i < arguments.size(); ++i) {
    if (matches_any_glob("-o --output-file -keep-dir --keep-dir", arguments[i])) {
      ++i;
    } else if (matches_any_glob("-Xlinker -Xcompiler -Xptxas -Xnvlink --*-options", arguments[i]) &&
               i + 1 < arguments.size()) {
      append(nvcc.command, {arguments[i], arguments[i + 1]});
      ++i;
    } else if (!matches_any_glob("-o=* --output-file=* -keep --keep -keep-dir=* --keep-dir=* -v --verbose",
                                 arguments[i])) {
      nvcc.command.push_back(arguments[i]);
    }
  }
  Strings link = last_link_in(launch, run_subprocess(nvcc).err, "#$ ");
  std::ranges::replace(link, output, launch.output);
  return link;
}

}  // namespace

Strings inner_link(const FileTree& files, const Launch& launch, const std::string& scratch) {
  if (launch.tool == Launch::Tool::Libtool) return link_of_libtool(launch);
  if (launch.tool == Launch::Tool::Nvcc) return link_of_nvcc(files, launch, scratch);
  // A wrapper that ldwhy does not know is left out.
  const bool is_wrapped = find_link_program(launch.command).first != launch.program;
  return {launch.command.begin() + static_cast<ptrdiff_t>(is_wrapped ? launch.program : 0),
          launch.command.end()};
}

}  // namespace ldwhy::linking
