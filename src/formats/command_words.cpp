#include "formats/command_words.hpp"

#include "support/text.hpp"

namespace ldwhy {
namespace {

enum class Syntax : uint8_t { ResponseFile, Shell };

bool is_escape(std::string_view rest, char quote, Syntax syntax) {
  if (rest.size() < 2 || rest[0] != '\\') return false;
  if (syntax == Syntax::ResponseFile || quote == 0) return true;
  return quote == '"' && has(std::string_view("\"\\$`\n"), rest[1]);
}

std::vector<Strings> split_commands(std::string_view raw, Syntax syntax, Reading reading) {
  if (reading != Reading::Gnu) raw = without_byte_order_mark(raw);
  const std::string text = reading == Reading::AsMeant ? replace_all(raw, "\r\n", "\n") : std::string(raw);
  std::vector<Strings> commands(1);
  bool in_word = false;
  const auto word = [&]() -> std::string& {
    if (!in_word) commands.back().emplace_back();
    in_word = true;
    return commands.back().back();
  };
  char quote = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (is_escape(std::string_view(text).substr(i), quote, syntax)) {
      if (text[++i] != '\n' || reading != Reading::AsMeant) word() += text[i];
    } else if (quote == 0 ? c == '"' || c == '\'' : c == quote) {
      quote = quote ? '\0' : c;
      word();
    } else if (quote == 0 && syntax == Syntax::Shell && has(std::string_view("&|;\n"), c)) {
      in_word = false;
      if (!commands.back().empty()) commands.emplace_back();
    } else if (quote == 0 && has(kWhitespace, c)) {
      in_word = false;
    } else {
      word() += c;
    }
  }
  return commands;
}

}  // namespace

Strings split_response_file(std::string_view text, Reading reading) {
  return std::move(split_commands(text, Syntax::ResponseFile, reading)[0]);
}

std::vector<Strings> split_shell_commands(std::string_view text) {
  auto commands = split_commands(text, Syntax::Shell, Reading::AsMeant);
  if (commands.back().empty()) commands.pop_back();
  return commands;
}

bool has_editor_marks(std::string_view text) {
  return without_byte_order_mark(text).size() != text.size() || contains(text, "\\\n") ||
         contains(text, "\\\r\n");
}

}  // namespace ldwhy
