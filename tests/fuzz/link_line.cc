#include "linker/link_line.hpp"

#include "files/memory_tree.hpp"
#include "formats/command_words.hpp"
#include "fuzz.hpp"
#include "linker/command.hpp"
#include "linker/driver_words.hpp"
#include "linker/profile.hpp"

// The same bytes serve as a response file, a build system's command, and what a driver or a linker prints.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace ldwhy::linking;
  const std::string_view text = ldwhy::fuzz::text_of(data, size);
  const std::vector<std::string> words = ldwhy::split_response_file(text);
  for (const auto& command : ldwhy::split_shell_commands(text)) {
    find_link_program(command);
    stops_before_link(command);
  }
  identify_linker(text);
  question_for_driver(words, 0);
  std::vector<Argument> arguments = read_driver_answer(text, words).arguments;
  for (size_t i = 0; i < words.size(); ++i) arguments.push_back({words[i], i});
  try {
    parse_link_line(arguments);
    ldwhy::MemoryTree files;
    files.add_file("/more.rsp", std::string(text));
    LinkCommand(files, {"cc", "@more.rsp"}, "/").as_typed();
  } catch (const ldwhy::UsageError&) {
    return 0;
  }
  return 0;
}
