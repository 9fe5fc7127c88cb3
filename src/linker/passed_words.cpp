#include "linker/passed_words.hpp"

#include "linker/driver_words.hpp"
#include "support/text.hpp"

namespace ldwhy::linking {

using enum PassedWord::Route;

PassedWords take_apart(const FileTree& files, const LinkCommand& command, const Strings& arguments,
                       bool through_driver, Readings readings) {
  Strings marked_files;
  PassedWords passed;
  const auto pass_to_linker = [&](std::string_view word, PassedWord::Route route) {
    for (std::string& text : command.expand(files, std::string(word), marked_files, readings.linker))
      passed.push_back({std::move(text), route});
  };
  if (!through_driver) {
    for (const std::string& word : arguments) pass_to_linker(word, Linker);
    return passed;
  }
  Strings words;
  for (const std::string& word : arguments)
    append(words, command.expand(files, word, marked_files, readings.driver));
  for (size_t i = 0; i < words.size(); ++i) {
    const std::string_view word = words[i];
    const bool has_next = i + 1 < words.size();
    if (word.starts_with("-Wl,")) {
      const auto parts = split(word.substr(4), ",");
      for (size_t part = 0; part < parts.size(); ++part)
        pass_to_linker(parts[part], part ? LinkerToo : Linker);
    } else if (word.starts_with("--for-linker=")) {
      pass_to_linker(word.substr(word.find('=') + 1), Linker);
    } else if ((word == "-Xlinker" || word == "--for-linker") && has_next) {
      pass_to_linker(words[++i], Linker);
    } else if (takes_value(word) && has_next) {
      const auto whole = in_fewest_words(words[i], words[i + 1]);
      ++i;
      passed.push_back({whole[0], Option});
      if (whole.size() > 1) passed.push_back({whole[1], Value});
    } else {
      passed.push_back({words[i], word.starts_with('-') ? Option : File});
    }
  }
  return passed;
}

Strings put_together(const PassedWords& words, bool through_driver) {
  constexpr size_t kLongestList = 4096;
  Strings arguments;
  bool is_in_list = false;
  for (const PassedWord& word : words) {
    const bool is_listed = through_driver && word.is_for_linker() && !contains(word.text, ",");
    if (!is_listed) {
      if (through_driver && word.is_for_linker()) arguments.emplace_back("-Xlinker");
      arguments.push_back(word.text);
    } else if (word.route == LinkerToo && is_in_list && arguments.back().size() < kLongestList) {
      arguments.back() += ',' + word.text;
    } else {
      arguments.push_back("-Wl," + word.text);
    }
    is_in_list = is_listed;
  }
  return arguments;
}

LinkerOption::LinkerOption(std::string_view word) {
  if (!word.starts_with('-')) return;
  word.remove_prefix(word.starts_with("--") ? 2 : 1);
  name = word.substr(0, word.find('='));
  if (name.size() < word.size()) value = word.substr(name.size() + 1);
}

}  // namespace ldwhy::linking
