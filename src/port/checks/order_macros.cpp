// Tests of the byte order, in the preprocessor, that take a big-endian target for a little-endian one.

#include "port/checks/inspection.hpp"
#include "port/syntax/names.hpp"

namespace ldwhy::port {
namespace {

bool says_little(std::string_view name) { return has_part(name, "littleendian lilendian endianlittle"); }
bool says_big(std::string_view name) { return has_part(name, "bigendian endianbig"); }

class OrderMacros {
 public:
  OrderMacros(Inspection& inspection, CXFile file)
      : inspection_(inspection),
        unit_(inspection.program.unit()),
        file_(file),
        text_(unit_.text(file)),
        skipped_(unit_.skipped_ranges(file)) {}

  void run() {
    for (const Conditional& conditional : text_.conditionals()) {
      if (!conditional.is_directive || !is_reached(conditional.begin)) continue;
      Strings words;
      for (const Token& token : text_.rest_of_line(conditional.begin).subspan(2)) {
        if (!is_one_of(token.text, "defined ( ) !")) words.emplace_back(token.text);
      }
      if (words.size() == 3 && is_one_of(words[1], "== !="))
        check_comparison(conditional, words[0], words[2]);
      if (words.size() == 1 && !defines(conditional, words[0])) check_name(conditional, words[0]);
      check_verdict(conditional);
      check_clang_only(conditional);
    }
  }

 private:
  bool is_reached(unsigned offset) const {
    return std::ranges::none_of(
        skipped_, [&](const auto& range) { return range.first < offset && offset < range.second; });
  }

  // `#ifndef LITTLE_ENDIAN` before a `#define` or `#undef` of it supplies a name, and asks nothing.
  bool defines(const Conditional& conditional, std::string_view name) const {
    const Tokens body = text_.between(conditional.begin, conditional.end);
    return std::ranges::adjacent_find(body, [&](const Token& verb, const Token& next) {
             return is_one_of(verb.text, "define undef") && next.text == name;
           }) != body.end();
  }

  void warn(unsigned offset, Fact evidence, std::vector<Proviso> provisos = {}, bool is_suspected = false) {
    inspection_.warn_at(Place::of(clang_getLocationForOffset(unit_.get(), file_, offset)),
                        {.cause = Cause::ByteOrder,
                         .message = fact::test_mistakes_order(inspection_.machine.name),
                         .remedies = {remedy::ask_compiler_for_order()},
                         .evidence = {std::move(evidence)},
                         .provisos = std::move(provisos),
                         .is_suspected = is_suspected});
  }

  void check_comparison(const Conditional& conditional, const std::string& left, const std::string& right) {
    if (!unit_.macro(left) && !unit_.macro(right) && names_byte_order(left) && names_byte_order(right) &&
        (says_little(left) || says_little(right)))
      warn(conditional.begin, fact::both_are_undefined(left, right));
  }

  void check_name(const Conditional& conditional, const std::string& name) {
    if (!says_little(name) && !says_big(name)) return;
    const std::optional<Macro> macro = unit_.macro(name);
    if (macro && macro->place.is_system && says_little(name) && macro->place.file)
      return warn(conditional.begin, fact::is_defined_everywhere(name));
    if (conditional.names.size() > 1) return;
    if (macro || !says_big(name)) return;
    warn(conditional.begin, fact::only_other_files_see(name), {{{"#" + name}, Trait::Defined}});
    // A configure step for the target may well define it.
    warn(conditional.begin, fact::no_file_sees(name), {{{"#" + name}, Trait::Defined, Proviso::Here, false}},
         true);
  }

  // Of all that its branches ask for, the target has only the name that GCC does not define there.
  void check_clang_only(const Conditional& conditional) {
    const std::string name = "__BIG_ENDIAN__";
    const std::optional<Macro> macro = unit_.macro(name);
    const auto may_decide = [&](std::string_view other) { return other != name && unit_.macro(other); };
    // A list of machines may be followed by another that has this one.
    if (conditional.names.size() > 1 && contains(text_.content(), "__s390")) return;
    if (macro && !macro->place.file && inspection_.machine.name == "s390x" && has(conditional.names, name) &&
        !defines(conditional, name) && std::ranges::none_of(conditional.names, may_decide))
      warn(conditional.begin, fact::only_clang_defines(name, inspection_.machine.name));
  }

  // A list of machines that lacks the target ends in `#else`, `#define LITTLE_ENDIAN 1`.
  void check_verdict(const Conditional& conditional) {
    const Tokens body = text_.between(conditional.begin, conditional.end);
    for (size_t i = 2; i < body.size(); ++i) {
      if (body[i - 2].text != "#" || body[i - 1].text != "define" || !is_reached(body[i].offset)) continue;
      const std::string_view name = body[i].text;
      const Tokens line = text_.rest_of_line(body[i].offset);
      if (!names_byte_order(name) || line.size() > 2 || has(conditional.names, name)) continue;
      const std::string_view value = line.size() == 2 ? line[1].text : "1";
      const bool is_wrong = says_little(name) ? is_one_of(value, "1 true")
                            : says_big(name)  ? is_one_of(value, "0 false")
                                              : says_little(value) && !says_big(name);
      // Where another branch gives the opposite answer, this one is an answer and not the name of an order.
      const auto is_other_answer = [&](const Token& token) {
        return token.offset != body[i].offset && !is_reached(token.offset) && (&token)[-1].text == "define" &&
               (token.text == name || (says_little(name) && says_big(token.text)));
      };
      if (is_wrong && std::ranges::any_of(body.subspan(1), is_other_answer))
        return warn(conditional.begin, fact::is_defined_as(name, value));
    }
  }

  Inspection& inspection_;
  const Unit& unit_;
  CXFile file_;
  const SourceText& text_;
  std::vector<std::pair<unsigned, unsigned>> skipped_;
};

}  // namespace

void check_order_macros(Inspection& inspection) {
  const Unit& unit = inspection.program.unit();
  for (const auto& [name, definition] : unit.macro_definitions()) {
    if (contains(name, "NDIAN") && says_big(name))
      inspection.testimony.traits.emplace("#" + name, Trait::Defined);
  }
  std::set<CXFile> seen;
  for (const Inclusion& header : unit.inclusions()) {
    if (contains(unit.content(header.file), "NDIAN") && seen.insert(header.file).second &&
        !is_system_file(unit.get(), header.file))
      OrderMacros(inspection, header.file).run();
  }
}

}  // namespace ldwhy::port
