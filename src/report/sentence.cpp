#include "report/sentence.hpp"

#include <array>
#include <utility>

#include "os/native_paths.hpp"
#include "report/words/wording.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"
#include "symbols/cxx_names.hpp"

namespace ldwhy {
namespace fact {
WORDS(quotation, "{line}");
WORDS(breaks_too, "It breaks {files} too.");
}  // namespace fact

namespace {

std::string styled(const std::string& text, std::string_view style) {
  return style == "quoted" ? shell_quoted(text) : text;
}

// Any other style is the noun that is counted.
std::string styled(Number number, std::string_view style) {
  if (style == "hex") return format("{:#x}", number);
  return style.empty() ? std::to_string(number) : count_of(static_cast<size_t>(number), style);
}

// A number is how many are named before "and 7 more".
std::string styled(const Strings& names, std::string_view style) {
  if (style == "command") return shell_command(names);
  if (style == "or" || style == "and") return join(names, format(" {} ", style));
  if (style == "either") return join(names, "; or ");
  if (style == "steps") return join(names, ", and ");
  return list_of(names, style == "all" ? names.size() : static_cast<size_t>(parse_number(style).value_or(3)));
}

std::string styled(const Facts& facts, std::string_view style) { return styled(words(facts), style); }

std::string styled(const Owner& owner, std::string_view style) {
  if (style == "full") return describe(*owner);
  if (style == "version") return owner->version;
  return style == "release" ? format("{} {}", owner->name, owner->version) : owner->name;
}

std::string styled(const File& file, std::string_view style) {
  if (file.path.empty()) return "the program";
  // A path that no tree has put into the user's form.
  const std::string path = is_absolute(file.path) ? to_native_path(file.path) : file.path;
  if (style == "full" && file.owner) return format("{} ({})", path, describe(*file.owner));
  if ((style == "product" || style == "release") && file.owner) return styled(file.owner, style);
  return style == "full" || style == "path" ? path : std::string(base_name(file.path));
}

std::string styled(const Symbols& symbols, std::string_view style) {
  constexpr size_t kLongestInASentence = 60;
  if (style == "all")
    return symbols.count == 1 ? "it" : symbols.count == 2 ? "both" : format("all {}", symbols.count);
  if (style == "raw") return symbols.first;
  if (style == "abi") return readable_with_abi(symbols.first);
  if (style == "name") return qualified_name(symbols.first);
  if (style.empty() && symbols.count != 1) return count_of(symbols.count, "symbol");
  const std::string whole = readable(symbols.first);
  return style == "full" || whole.size() <= kLongestInASentence ? whole : qualified_name(symbols.first);
}

std::string styled(Rejection rejection, std::string_view /*style*/) { return std::string(words(rejection)); }

struct Amount {
  Number operator()(Rejection rejection) const { return rejection != Rejection::None; }
  Number operator()(Number number) const { return number; }
  Number operator()(const Owner& owner) const { return owner.has_value(); }
  Number operator()(const File& file) const { return !file.path.empty(); }
  Number operator()(const Symbols& symbols) const { return symbols.count; }
  Number operator()(const auto& sequence) const { return sequence.size(); }
};

// Takes text from `rest` up to the `|` or `}` that ends it. What is not `wanted` is only passed over.
std::string expand(std::string_view& rest, const Fact& fact, bool wanted) {
  std::string text;
  const auto take = [&](size_t length) { return std::exchange(rest, rest.substr(length)).substr(0, length); };
  while (!rest.empty() && rest[0] != '|' && rest[0] != '}') {
    const char c = take(1)[0];
    if (c != '{') {
      text += c == '\\' ? take(1)[0] : c;
      continue;
    }
    const FactArgument& argument = fact.arguments()[position_of(rest, fact.kind().parameters)];
    const char sign = take(rest.find_first_of(":?#=}") + 1).back();
    if (sign == ':' || sign == '}') {
      const std::string_view style = take(sign == ':' ? rest.find('}') : 0);
      if (sign == ':') take(1);
      if (wanted) text += std::visit([&](const auto& value) { return styled(value, style); }, argument);
      continue;
    }
    const Number amount = std::visit(Amount(), argument);
    const Number chosen = sign == '?' ? amount == 0 : sign == '#' ? amount != 1 : amount;
    Number branch = 0;
    do text += expand(rest, fact, wanted && branch++ == chosen);
    while (take(1) == "|");
  }
  return wanted ? text : "";
}

}  // namespace

std::string words(const Fact& fact) {
  std::string_view text = fact ? fact.kind().wording->text : "";
  return expand(text, fact, true);
}

Strings words(const Facts& facts) {
  Strings sentences;
  for (const Fact& fact : facts) sentences.push_back(words(fact));
  return sentences;
}

std::string one_line(const Remedy& remedy) {
  return words(remedy.advice) + (remedy.command.empty() ? "" : ": " + remedy.command);
}

std::string describe(const Package& package) {
  return format("{}package {}{}{}",
                package.is_wheel()   ? "Python "
                : package.is_conda() ? "conda "
                                     : "",
                package.name, package.version.empty() ? "" : " ", package.version);
}

}  // namespace ldwhy
