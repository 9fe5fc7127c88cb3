#include "commands/packages/bundles/shell_values.hpp"

#include <utility>

#include "commands/packages/bundles/shell_syntax.hpp"
#include "loader/target_system.hpp"
#include "support/paths.hpp"

namespace ldwhy {
namespace {

constexpr int kDeepest = 32;
constexpr size_t kLongestValue = 16384;
constexpr size_t kLongestTrimmed = 512;

std::string unknown_value() { return {kUnknownPart}; }

size_t length_of_name(std::string_view text) {
  if (text.empty()) return 0;
  if (is_digit(text[0]) || has(std::string_view("@*#?$!"), text[0])) return 1;
  return static_cast<size_t>(std::ranges::find_if_not(text, is_identifier_char) - text.begin());
}

// ${NAME%PATTERN} and its three relatives.
std::string trimmed(const std::string& value, const std::string& pattern, bool at_end, bool is_greedy) {
  if (!is_known(value) || !is_known(pattern) || value.size() + pattern.size() > kLongestTrimmed)
    return unknown_value();
  for (size_t step = 0; step <= value.size(); ++step) {
    const size_t length = is_greedy ? value.size() - step : step;
    if (matches_glob(pattern, value.substr(at_end ? value.size() - length : 0, length)))
      return value.substr(at_end ? 0 : length, value.size() - length);
  }
  return value;
}

}  // namespace

std::string ShellValues::get(std::string_view name) const {
  if (name == "PWD") return working_directory;
  const auto own = values.find(name);
  return own == values.end() ? std::string(inherited_.get(name)) : own->second;
}

std::string ShellValues::path_of(std::string_view name) const { return seen_from(working_directory, name); }

std::string ShellValues::expand(std::string_view word) { return expand(word, false); }

std::string ShellValues::expand(std::string_view word, bool is_quoted) {
  if (depth_ == kDeepest) return unknown_value();
  ++depth_;
  std::string result;
  for (size_t at = 0, end = 0; at < word.size() && result.size() <= kLongestValue; at = end) {
    const bool is_plain = is_quoted && (word[at] == '\'' || word[at] == '(');
    end = is_plain ? at + 1 : end_of_shell_piece(word, at);
    const std::string_view piece = word.substr(at, end - at);
    const auto inside = [&](size_t opener) { return piece.substr(opener, piece.size() - opener - 1); };
    if (const size_t length = piece == "$" ? length_of_name(word.substr(end)) : 0; length > 0) {
      result += get(word.substr(end, length));
      end += length;
    } else if (piece.size() == 1) {
      result += piece;
    } else if (piece[0] == '\\') {
      if (piece[1] != '\n') result += piece[1];
    } else if (piece[0] == '\'') {
      result += inside(1);
    } else if (piece[0] == '"') {
      result += expand(inside(1), true);
    } else if (piece[0] == '(') {
      result += kUnknownPart;
    } else {
      result +=
          piece.starts_with("${") ? expand_parameter(inside(2)) : output_of(inside(piece[0] == '`' ? 1 : 2));
    }
  }
  --depth_;
  return result.size() > kLongestValue ? unknown_value() : result;
}

std::string ShellValues::expand_parameter(std::string_view inside) {
  const std::string name(inside.substr(0, length_of_name(inside)));
  std::string_view rest = inside.substr(name.size());
  if (rest.starts_with("[0]")) rest.remove_prefix(3);
  std::string value = get(name);
  if (rest.empty()) return value;
  if (rest[0] == '%' || rest[0] == '#') {
    const bool is_greedy = rest.size() > 1 && rest[1] == rest[0];
    return trimmed(value, expand(rest.substr(is_greedy ? 2 : 1)), rest[0] == '%', is_greedy);
  }
  if (rest[0] == ':') rest.remove_prefix(1);
  if (rest.starts_with('+')) return value.empty() ? "" : expand(rest.substr(1));
  if (!starts_with_any(rest, {"-", "=", "?"})) return unknown_value();
  if (!value.empty() || rest[0] == '?') return value;
  value = expand(rest.substr(1));
  if (rest[0] == '=') values[name] = value;
  return value;
}

// What `uname -m` prints, by the target's shell. A shell of 32 bits says little about its kernel.
const std::string& ShellValues::machine_name() {
  if (machine_name_.empty()) {
    const TargetSystem system(files_, {.variables = {}, .cpu_level = "", .is_elsewhere = true});
    const Binary* shell = system.open("/bin/sh").or_empty();
    const std::string_view triplet = shell ? triplet_of(shell->machine()) : "";
    const std::string name(triplet.substr(0, triplet.find('-')));
    machine_name_ = matches_any_glob("x86_64 aarch64 riscv64 s390x", name) ? name : unknown_value();
  }
  return machine_name_;
}

// Only the commands by which a script finds its own folder and its machine.
std::string ShellValues::output_of(std::string_view script) {
  const std::string before = working_directory;
  std::string output;
  for (const ScriptCommand& command : split_script(script)) {
    if (command.link == ScriptCommand::Link::IfFalse) continue;
    Strings words;
    for (const std::string& word : command.words) {
      if (!word.starts_with('-') && !word.starts_with("CDPATH=")) words.push_back(expand(word));
    }
    const bool has_operand = words.size() == 2 && is_known(words[1]);
    const std::string_view name = words.empty() ? "" : base_name(words[0]);
    if (name == "pwd") {
      output += files_.canonical(working_directory);
    } else if (command.words == Strings{"uname", "-m"} || command.words == Strings{"arch"}) {
      output += machine_name();
    } else if (has_operand && name == "cd") {
      working_directory = path_of(words[1]);
    } else if (has_operand && (name == "dirname" || name == "basename" || name == "echo")) {
      output += name == "echo" ? words[1] : (name == "dirname" ? directory_of : base_name)(words[1]);
    } else if (has_operand && name == "readlink" && command.words.size() == 2) {
      output += files_.link_target(path_of(words[1])).or_empty();
    } else if (has_operand && (name == "readlink" || name == "realpath")) {
      output += files_.canonical(path_of(words[1]));
    } else {
      output = unknown_value();
      break;
    }
  }
  working_directory = before;
  return output;
}

}  // namespace ldwhy
