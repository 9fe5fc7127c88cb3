#include "port/machine_facts.hpp"

#include "port/checks/inspection.hpp"
#include "port/syntax/names.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace ldwhy::port {
namespace {

constexpr std::string_view kUndefined = "undefined";
// A macro with one of these words chooses the order of a format, and says nothing of the machine.
constexpr std::string_view kFormatWords =
    "io file wire format fmt disk network net protocol data stream output input serial serialize default "
    "flag flags "
    "opt option mode support supports enable allow h hpp included tag magic mark";

// `name` with the other order in it, in the same style.
std::string opposite_of(std::string_view name) {
  for (const auto& [little, big] :
       {std::pair{"LITTLE", "BIG"}, {"little", "big"}, {"Little", "Big"}, {"LIL", "BIG"}}) {
    if (contains(name, little)) return replace_all(name, little, big);
    if (contains(name, big)) return replace_all(name, big, little);
  }
  return "";
}

// How a macro is used at one place.
enum class Mention : uint8_t { AsksIfDefined, TestsTruth, Compares, Other };

Mention mention_at(Tokens all, size_t i) {
  const std::string_view after = i + 1 < all.size() ? all[i + 1].text : "";
  if (is_one_of(all[i - 1].text, "== != case =") || is_one_of(after, "== !=")) return Mention::Compares;
  const std::string_view before = all[all[i - 1].text == "(" && i > 1 ? i - 2 : i - 1].text;
  if (is_one_of(before, "ifdef ifndef defined")) return Mention::AsksIfDefined;
  return is_one_of(before, "if elif constexpr ! && ||") || after == "?" ? Mention::TestsTruth
                                                                        : Mention::Other;
}

// Each mention of `name` but its definition in `home`.
std::vector<Mention> users_of(const Unit& unit, std::string_view name, CXFile home = nullptr) {
  std::vector<Mention> users;
  for (const Inclusion& header : unit.inclusions()) {
    if (header.path.starts_with("/usr/lib/") || !contains(unit.content(header.file), name)) continue;
    const Tokens all = unit.text(header.file).tokens();
    for (size_t i = 1; i < all.size(); ++i) {
      const bool is_at_home = clang_File_isEqual(header.file, home) != 0;
      const bool defines = all[i - 1].text == "define" || (is_at_home && all[i - 1].text == "ifndef");
      if (all[i].text == name && !defines) users.push_back(mention_at(all, i));
    }
  }
  return users;
}

class Finder {
 public:
  Finder(const Unit& unit, const Machine& machine) : unit_(unit), machine_(machine) {}

  std::optional<MachineFact> of_macro(const std::string& name) const {
    const bool is_of_order =
        machine_.is_big_endian && names_byte_order(name) && !has_word(name, kFormatWords);
    const bool is_of_width = machine_.is_32_bit && (contains(name, "SIZEOF_") || contains(name, "ALIGNOF_"));
    if (!is_of_order && !is_of_width) return std::nullopt;
    const Macro macro = *unit_.macro(name);
    if (macro.takes_arguments || !is_unconditional(name, macro.place)) return std::nullopt;
    Strings body = macro.body;
    std::erase_if(body, [](const std::string& word) { return word == "(" || word == ")"; });
    if (body.size() > 1) return std::nullopt;
    const std::string value = body.empty() ? "" : body[0];
    const std::string corrected = is_of_order ? order_value(name, value) : width_value(name, value);
    if (corrected.empty() || users_of(unit_, name, macro.place.file).empty()) return std::nullopt;
    return MachineFact{is_of_order ? Cause::ByteOrder : Cause::TypeWidth,
                       name,
                       value,
                       corrected,
                       macro.place.file ? macro.place.path() : "",
                       macro.place.line};
  }

  // `/* #undef WORDS_BIGENDIAN */` is how autoconf and CMake write "little-endian".
  void add_omissions(const Inclusion& header, std::vector<MachineFact>& facts) const {
    const std::string_view content = unit_.content(header.file);
    if (!contains(content, "undef ") || !contains(content, "BIG")) return;
    if (!contains(lowercase(base_name(header.path)), "conf") && is_system_file(unit_.get(), header.file))
      return;
    const SourceText& text = unit_.text(header.file);
    for (const Token& comment : text.comments()) {
      const std::vector<std::string_view> words = tokens(comment.text, "/*# \t\r");
      if (words.size() != 2 || words[0] != "undef" || !has_part(words[1], "bigendian") ||
          has_word(words[1], kFormatWords))
        continue;
      const std::string name(words[1]);
      if (unit_.macro(name) || users_of(unit_, name, header.file).empty()) continue;
      facts.push_back(
          {Cause::ByteOrder, name, std::string(kUndefined), "1", header.path, text.line_of(comment.offset)});
    }
  }

 private:
  bool is_unconditional(const std::string& name, const Place& place) const {
    if (!place.file) return true;
    // The target's own C library and kernel know what they are.
    const std::string path = without_dots(place.path());
    if (name.starts_with("__") || contains(path, machine_.triplet) || contains(path, "/lib/clang/"))
      return false;
    return std::ranges::all_of(unit_.text(place.file).conditionals(), [&](const Conditional& conditional) {
      return !conditional.holds(place.offset) || conditional.names == std::vector<std::string_view>{name};
    });
  }

  // As a truth value, and not as one of two named orders.
  bool is_tested(const std::string& name) const {
    const std::vector<Mention> users = users_of(unit_, name);
    return has(users, Mention::TestsTruth) && !has(users, Mention::Compares);
  }

  std::string order_value(const std::string& name, const std::string& value) const {
    const std::string opposite = opposite_of(name);
    if (opposite.empty()) {
      // `BYTE_ORDER_LE` is the name of an order.
      if (value == "1234") return has_word(name, "le") ? "" : "4321";
      return has_part(value, "little lilendian") && !value.starts_with('"') ? opposite_of(value) : "";
    }
    if (unit_.macro(opposite) && !is_tested(name)) return "";
    if (has_part(name, "big")) return value == "0" ? "1" : value == "false" ? "true" : "";
    if (value != "1" && value != "true" && !value.empty()) return "";
    const std::vector<Mention> users = users_of(unit_, name);
    const bool only_presence_counts = std::ranges::count(users, Mention::AsksIfDefined) == std::ssize(users);
    return value.empty() || only_presence_counts ? std::string(kUndefined) : value == "1" ? "0" : "false";
  }

  static std::string width_value(std::string_view name, const std::string& value) {
    const std::string_view type = name.substr(name.find("OF_") + 3);
    const bool shrinks = is_one_of(type,
                                   "LONG UNSIGNED_LONG VOID_P VOIDP VOID_PTR POINTER CHAR_P SIZE_T SSIZE_T "
                                   "PTRDIFF_T INTPTR_T UINTPTR_T PTHREAD_T TIME_T");
    return shrinks && value == "8" ? "4" : "";
  }

  const Unit& unit_;
  const Machine& machine_;
};

}  // namespace

std::vector<MachineFact> find_machine_facts(const Unit& unit, const Machine& machine, const Strings& flags) {
  std::vector<MachineFact> facts;
  if (!machine.is_big_endian && !machine.is_32_bit) return facts;
  const Finder finder(unit, machine);
  for (const auto& [name, definition] : unit.macro_definitions()) {
    if (!contains(name, "OF_") && !contains(name, "NDIAN") && !contains(name, "ndian") &&
        !contains(name, "ORDER"))
      continue;
    const Place place = Place::of(clang_getCursorLocation(definition));
    const auto defines_it = [&name = name](const std::string& flag) {
      return flag == name || flag.starts_with(name + "=");
    };
    if (!place.file && std::ranges::none_of(flags, defines_it)) continue;
    if (auto fact = finder.of_macro(name); fact && !is_silenced(unit, place, fact->cause))
      facts.push_back(std::move(*fact));
  }
  if (machine.is_big_endian) {
    for (const Inclusion& header : unit.inclusions()) finder.add_omissions(header, facts);
  }
  std::ranges::sort(facts, {},
                    [](const MachineFact& fact) { return std::tie(fact.path, fact.line, fact.name); });
  return facts;
}

bool is_used_in(const MachineFact& fact, const Unit& unit) {
  CXFile header = clang_getFile(unit.get(), fact.path.c_str());
  const auto is_header = [&](const Inclusion& inclusion) {
    return clang_File_isEqual(inclusion.file, header) != 0;
  };
  return std::ranges::any_of(unit.inclusions(), is_header) && !users_of(unit, fact.name, header).empty();
}

std::string corrected_header(std::string_view content, const MachineFact& fact) {
  Strings lines;
  for (const std::string_view line : split(content, "\n")) lines.emplace_back(line);
  std::string& line = lines.at(static_cast<size_t>(fact.line - 1));
  // A comment may start on this line and end on another.
  const size_t comment = line.rfind("/*");
  const std::string rest = comment != std::string::npos && line.find("*/", comment) == std::string::npos
                               ? line.substr(comment)
                               : "";
  line = fact.corrected == kUndefined ? rest : format("#define {} {} {}", fact.name, fact.corrected, rest);
  return join(lines, "\n");
}

Strings corrected_flags(const MachineFact& fact) {
  if (fact.corrected == kUndefined) return {"-U" + fact.name};
  return {"-U" + fact.name, format("-D{}={}", fact.name, fact.corrected)};
}

Finding describe(const MachineFact& fact, const Machine& machine) {
  const bool is_flag = fact.path.empty();
  const bool is_of_order = fact.cause == Cause::ByteOrder;
  Finding finding{
      .severity = Severity::Warning,
      .cause = fact.cause,
      .confidence = Confidence::Likely,
      .message = fact::fixes_build_machine(fact.path, is_of_order, fact.name, fact.value),
      .object = is_flag ? "" : shown_path(fact.path),
      .evidence = {fact::should_be(machine.name, fact.corrected, is_of_order),
                   fact::was_parsed_again(fact.name, fact.corrected, machine.name)},
      .remedies = {remedy::configure_for(machine.name), remedy::derive_from_compiler(is_of_order)},
      .root = is_flag ? fact.name : shown_path(fact.path)};
  if (!is_flag) finding.locations = {{shown_path(fact.path), fact.line}};
  return finding;
}

}  // namespace ldwhy::port
