#include <span>

#include "commands/packages/system/unpacked.hpp"
#include "support/paths.hpp"

// Source: update-alternatives(1), and Red Hat's alternatives(8).
namespace ldwhy {
namespace {

struct Alternative {
  std::string link;
  std::string target;
  int64_t priority = 0;
};

using ShellVariables = std::map<std::string, std::string, std::less<>>;

// Without its quotes. A variable that is not known keeps its `$`.
std::string expanded(std::string_view word, const ShellVariables& variables) {
  constexpr size_t kLongestPath = 4096;
  std::string text;
  while (!word.empty() && text.size() < kLongestPath) {
    const char first = word[0];
    word.remove_prefix(1);
    const size_t brace = first == '$' && word.starts_with('{') ? 1 : 0;
    const std::string_view name(
        word.begin() + brace,
        first == '$' ? std::find_if_not(word.begin() + brace, word.end(), is_identifier_char) : word.begin());
    const auto known = variables.find(name);
    if (known != variables.end() && (brace == 0 || word.substr(name.size() + 1).starts_with('}'))) {
      text += known->second;
      word.remove_prefix(name.size() + 2 * brace);
    } else if (first != '"' && first != '\'') {
      text += first;
    }
  }
  return text;
}

// --install LINK NAME PATH PRIORITY [--slave LINK NAME PATH]...
void add_alternatives(std::span<const std::string> words, std::vector<Alternative>& found) {
  const auto is_plain_path = [](const std::string& path) {
    return is_absolute(path) && path.find_first_of("$`*") == std::string::npos;
  };
  int64_t priority = 0;
  for (; words.size() > 3; words = words.subspan(1)) {
    if (words[0] == "--install" && words.size() > 4) {
      const bool is_negative = words[4].starts_with('-');
      const auto size = static_cast<int32_t>(parse_number(words[4].substr(is_negative ? 1 : 0)).value_or(0));
      priority = is_negative ? -int64_t{size} : size;
    } else if (words[0] != "--slave" && words[0] != "--follower") {
      continue;
    }
    if (is_plain_path(words[1]) && is_plain_path(words[3])) found.push_back({words[1], words[3], priority});
  }
}

void read_script(std::string_view script, std::vector<Alternative>& found) {
  const std::string text = replace_all(script, "\\\n", " ");
  ShellVariables variables;
  for (const std::string_view line : tokens(text, "\n")) {
    for (const std::string_view command : tokens(trim(line).starts_with('#') ? "" : line, ";&|")) {
      Strings words;
      for (const std::string_view word : tokens(command)) words.push_back(expanded(word, variables));
      if (words.size() == 1 && has(words[0], '=') && words[0][0] != '=') {
        const size_t sign = words[0].find('=');
        variables[words[0].substr(0, sign)] = words[0].substr(sign + 1);
      }
      const auto program =
          std::ranges::find_if(words, [](const std::string& word) { return word.ends_with("alternatives"); });
      add_alternatives({program, words.end()}, found);
    }
  }
}

}  // namespace

void install_alternatives(const Strings& scripts, MemoryTree& files) {
  std::vector<Alternative> found;
  for (const std::string& script : scripts) {
    if (contains(script, "alternatives")) read_script(script, found);
  }
  std::ranges::stable_sort(found, std::greater(), &Alternative::priority);
  for (const auto& [link, target, priority] : found) {
    if (!files.exists(link) && files.exists(target)) files.add_symlink(link, target);
  }
}

}  // namespace ldwhy
