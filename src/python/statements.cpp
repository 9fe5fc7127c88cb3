#include <array>
#include <utility>

#include "python/logical_lines.hpp"
#include "support/format.hpp"
#include "support/text.hpp"

namespace ldwhy {
namespace {

constexpr size_t kNowhere = std::string_view::npos;

size_t strings_before(const PythonStatement& line, size_t at) {
  return static_cast<size_t>(std::ranges::count(std::string_view(line.code).substr(0, at), '"'));
}

std::string with_strings(const PythonStatement& line, size_t start, size_t end) {
  std::string text;
  size_t next = strings_before(line, start);
  for (const char c : std::string_view(line.code).substr(start, end - start)) {
    text += c;
    if (c == '"') text.append(line.strings[next++]) += '"';
  }
  return text;
}

void erase(PythonStatement& line, size_t start, size_t end) {
  const auto string_at = [&](size_t at) {
    return line.strings.begin() + static_cast<ptrdiff_t>(strings_before(line, at));
  };
  line.strings.erase(string_at(start), string_at(end));
  line.code.erase(start, end - start);
}

// The first of `marks` outside brackets, or else the end of the brackets that `from` lies in.
size_t find_unnested(std::string_view code, size_t from, std::string_view marks) {
  for (int depth = 0; from < code.size(); ++from) {
    if (depth == 0 && has(marks, code[from])) break;
    depth += nesting_change(code[from]);
    if (depth < 0) break;
  }
  return from;
}

size_t start_of_operand(std::string_view code, size_t end) {
  for (int depth = 0; end > 0; --end) {
    const char c = code[end - 1];
    if (depth == 0 && (c == ',' || c == '=' || c == ':')) break;
    depth += nesting_change(c);
    if (depth > 0) break;
  }
  return end;
}

std::string_view first_word(std::string_view code) {
  return {code.begin(), std::ranges::find_if_not(code, is_identifier_char)};
}

std::vector<std::string_view> words_of(const PythonStatement& line) {
  return tokens(line.code, " \t()[]{},.:=");
}

// The line that heads each block which holds every mention of the module or library.
std::set<size_t> blocks_around(const std::vector<PythonStatement>& lines, const std::string& goal) {
  std::set<size_t> heads;
  if (goal.empty()) return heads;
  const auto imports = [&](const PythonStatement& line) {
    return contains(line.code, "import ") && has(words_of(line), goal);
  };
  // Failing that, it is opened through ctypes or importlib.
  const bool is_imported = std::ranges::any_of(lines, imports);
  const auto mentions = [&](const PythonStatement& line) {
    return is_imported ? imports(line) : std::ranges::any_of(line.strings, [&](std::string_view string) {
      return has(tokens(string, "./"), goal);
    });
  };
  bool is_first = true;
  std::vector<size_t> open;
  for (size_t i = 0; i < lines.size(); ++i) {
    while (!open.empty() && indent_of(lines[open.back()]) >= indent_of(lines[i])) open.pop_back();
    open.push_back(i);
    if (!mentions(lines[i])) continue;
    if (std::exchange(is_first, false)) heads.insert(open.begin(), open.end());
    std::erase_if(heads, [&](size_t head) { return !has(open, head); });
  }
  return heads;
}

class Sifter {
 public:
  Sifter(const PythonPlatform& platform, const PythonContext& context,
         const std::vector<PythonStatement>& lines)
      : platform_(platform), context_(context), names_(context.names) {
    for (const PythonStatement& line : lines) {
      const std::string_view code = trim(line.code);
      const std::string_view name = first_word(code);
      if (!name.empty() && has(trim(code.substr(name.size())).substr(0, 2), '='))
        ++assignments_[std::string(name)];
      for (const std::string_view opener : {"CDLL(", "LoadLibrary(", "load_library("}) {
        const size_t at = context.wants_certainty ? code.find(opener) : kNowhere;
        if (at == kNowhere) continue;
        const auto words = tokens(code.substr(at + opener.size()), "(), ");
        if (words.size() > 1 && words[0] == "str") opened_.emplace(words[1]);
        if (!words.empty()) opened_.emplace(words[0]);
      }
    }
    for (const std::string& name : opened_) names_[name] = {PythonValue::Kind::Library};
  }

  void add(PythonStatement line, bool leads_to_goal) {
    const size_t indent = indent_of(line);
    if (indent == kNowhere) return;
    line.code.erase(0, indent);
    std::optional<Block> sibling;
    for (; blocks_.size() > 1 && blocks_.back().indent >= indent; blocks_.pop_back())
      sibling = blocks_.back();
    if (!blocks_.back().is_dead) open_block(line, indent, sibling, leads_to_goal);
    Block& block = blocks_.back();
    line.is_in_function = !block.function.empty();
    line.is_conditional = block.is_conditional;
    if (block.is_dead) return dead_.push_back(std::move(line));
    choose_alternative(line);
    note_assignment(line);
    note_platform_imports(line);
    const std::string_view word = first_word(line.code);
    if (word == "return" || word == "continue") leave(word == "return" ? "def" : "for");
    if (word == "import" || word == "from") note_import_that_may_fail(line);
    const bool is_doubtful = context_.wants_certainty && line.is_conditional;
    if (is_doubtful) return dead_.push_back(std::move(line));
    live_.push_back({std::move(line), block.function});
  }

  LivePython finish() {
    std::set<std::string_view> uncalled;
    for (const std::string& function : functions_) {
      if (!context_.serves_others && !function.ends_with("__")) uncalled.insert(function);
    }
    for (const PythonStatement& line : dead_) {
      for (const std::string_view word : words_of(line)) {
        if (functions_.contains(word)) uncalled.insert(word);
      }
    }
    std::erase_if(uncalled, [&](std::string_view function) {
      return function == function_of_goal_ || (context_.called && context_.called->contains(function));
    });
    for (size_t before = 0; !uncalled.empty() && before != uncalled.size();) {
      before = uncalled.size();
      for (const auto& [line, function] : live_) {
        if (uncalled.contains(function)) continue;
        for (const std::string_view word : words_of(line)) uncalled.erase(word);
      }
    }
    std::vector<PythonStatement> statements;
    for (auto& [line, function] : live_) {
      line.calls_own_function =
          function.empty() && std::ranges::any_of(words_of(line), [&](std::string_view word) {
            return functions_.contains(word);
          });
      if (!uncalled.contains(function)) statements.push_back(std::move(line));
    }
    return {std::move(statements), std::move(names_)};
  }

 private:
  struct Block {
    size_t indent = 0;
    std::string_view function{};  // The outermost.
    bool is_dead = false;
    bool is_conditional = false;
    std::string_view keyword{};
    bool is_uncertain = false;              // Its own condition, or an earlier one of its `if`, is not known.
    bool may_have_raised = false;           // Of a `try` and its handlers.
    std::optional<bool> was_taken = false;  // Whether this or an earlier branch of its `if` is.
  };
  struct Line {
    PythonStatement statement;
    std::string_view function;
  };

  PythonValue evaluate(const PythonStatement& line, size_t start, size_t end) const {
    return evaluate_python(with_strings(line, start, end), platform_, names_);
  }

  std::optional<bool> matches(const std::string& pattern) const {
    if (trim(pattern) == "_") return true;
    return evaluate_python(format("{} in [{}]", match_subject_, replace_all(pattern, "|", ",")), platform_,
                           names_)
        .truth();
  }

  // Leaves in `line` what follows the colon.
  void open_block(PythonStatement& line, size_t indent, const std::optional<Block>& sibling,
                  bool leads_to_goal) {
    if (line.code.starts_with("async ")) line.code.erase(0, 6);
    const std::string_view keyword = first_word(line.code);
    static constexpr std::array kOpeners{"if",    "elif", "else",   "def", "for",
                                         "while", "try",  "except", "case"};
    if (keyword == "match")
      match_subject_ = with_strings(line, keyword.size(), find_unnested(line.code, 0, ":"));
    if (!has(kOpeners, keyword)) return;
    const size_t colon = find_unnested(line.code, 0, ":");
    const Block& outer = blocks_.back();
    Block block{
        .indent = indent, .function = outer.function, .keyword = *std::ranges::find(kOpeners, keyword)};
    const bool continues = (keyword == "elif" || keyword == "else" || keyword == "case") && sibling;
    const std::optional<bool> earlier = continues ? sibling->was_taken : false;
    std::optional<bool> truth;
    if (keyword == "if" || keyword == "elif" || keyword == "while")
      truth = evaluate(line, keyword.size(), colon).truth();
    if (keyword == "else") truth = true;
    if (keyword == "case") truth = matches(with_strings(line, keyword.size(), colon));
    block.is_dead = earlier == true || truth == false;
    block.is_uncertain = !earlier || !truth;
    block.was_taken = earlier == true || truth == true ? true
                      : block.is_uncertain             ? std::optional<bool>()
                                                       : false;
    // A function runs if it is called and a loop as a rule, and so does a `try`, up to an import that may
    // fail.
    if (keyword == "def" || keyword == "for" || keyword == "try") block.is_uncertain = false;
    if (keyword == "except") block.may_have_raised = sibling && sibling->may_have_raised;
    if (keyword == "else" && sibling && sibling->keyword == "except")
      block.is_uncertain = sibling->may_have_raised;
    block.is_conditional = outer.is_conditional || (block.is_uncertain && !leads_to_goal);
    if (keyword == "def" && block.function.empty())
      block.function = *functions_.emplace(first_word(trim(std::string_view(line.code).substr(3)))).first;
    if (keyword == "def" || keyword == "for")
      forget_names_in(std::string_view(line.code).substr(0, std::min(colon, line.code.find(" in "))));
    if (keyword == "def" && leads_to_goal) function_of_goal_ = block.function;
    // Any other head runs as well, and may name a library.
    if (truth) erase(line, 0, std::min(colon + 1, line.code.size()));
    line.code = trim(line.code);
    blocks_.push_back(block);
  }

  // Parameters and the variables of loops hide what was known by their names.
  void forget_names_in(std::string_view head) {
    for (const std::string_view word : tokens(head, " (),*")) {
      const auto known = names_.find(word.substr(0, word.find_first_of(":=")));
      if (known != names_.end()) set(known->first, {});
    }
  }

  void set(const std::string& name, const PythonValue& value) {
    const bool is_library = value.kind == PythonValue::Kind::Unknown && opened_.contains(name);
    names_[name] = is_library ? PythonValue{PythonValue::Kind::Library} : value;
  }

  // The rest of each block is dead as far out as the jump is certain, and in doubt from there to its end.
  void leave(std::string_view keyword) {
    bool is_certain = true;
    for (size_t i = blocks_.size() - 1; i > 0; --i) {
      Block& block = blocks_[i];
      (is_certain ? block.is_dead : block.is_conditional) = true;
      // A handler is there for what does not happen as a rule.
      if (block.keyword == "except" && !block.may_have_raised) break;
      if (block.keyword == keyword || block.keyword == "def" || block.keyword == "while") break;
      is_certain = is_certain && !block.is_uncertain && block.keyword != "try" && block.keyword != "for";
    }
  }

  void note_import_that_may_fail(const PythonStatement& line) {
    Block& block = blocks_.back();
    const auto words = tokens(line.code, " ,");
    if (block.keyword != "try" || !context_.can_import || words.size() < 2 || words[1].starts_with('.'))
      return;
    if (!context_.can_import(first_word(words[1]))) block.may_have_raised = block.is_conditional = true;
  }

  // Of `CONDITION and A`, and of `A if CONDITION else B`.
  void choose_alternative(PythonStatement& line) const {
    const size_t opening = std::min(line.code.find("CDLL("), line.code.find("RTLD_GLOBAL"));
    if (const size_t guard = line.code.find(" and "); guard != kNowhere) {
      const auto truth = evaluate(line, 0, guard).truth();
      if (truth == false && !contains(line.code, " or ")) erase(line, guard, line.code.size());
      if (!truth && opening != kNowhere && opening > guard) line.is_conditional = true;
    }
    const size_t condition = line.code.find(" if ");
    const size_t other = line.code.find(" else ", condition);
    if (other == kNowhere) return;
    const auto truth = evaluate(line, condition + 3, other).truth();
    if (!truth && opening != kNowhere) line.is_conditional = true;
    if (truth == true) erase(line, condition, find_unnested(line.code, other, ",;"));
    if (truth == false) erase(line, start_of_operand(line.code, condition), other + 5);
  }

  void note_assignment(const PythonStatement& line) {
    const std::string name(first_word(line.code));
    // The first call of a function sees a global as it was set.
    if (name == "global") {
      for (const std::string_view word : words_of(line)) {
        const auto first = first_values_.find(word);
        set(std::string(word),
            context_.wants_certainty && first != first_values_.end() ? first->second : PythonValue());
      }
    }
    const size_t equals = line.code.find_first_not_of(' ', name.size());
    if (name.empty() || equals == kNowhere || name == "global") return;
    const auto known = names_.find(name);
    constexpr size_t kLongestValue = 200;
    if (line.code[equals] != '=' || line.code.size() > kLongestValue) {
      if (known != names_.end() && line.code[equals] != '.') set(name, {});
      return;
    }
    // A list may be filled, and a name that is set twice may be set from anywhere.
    const bool tells_machine = contains(line.code, "platform") || contains(line.code, "os.");
    const bool is_at_top = !line.is_in_function && !line.is_conditional;
    PythonValue value =
        tells_machine || is_at_top ? evaluate(line, equals + 1, line.code.size()) : PythonValue();
    if (value.kind == PythonValue::Kind::List) value = {};
    if (!line.is_in_function) first_values_[name] = value;
    const bool is_disputed = known != names_.end() && known->second.kind != PythonValue::Kind::Library &&
                             known->second.text != value.text;
    set(name, is_disputed || (!tells_machine && assignments_[name] > 1) ? PythonValue() : value);
  }

  // After `from sys import platform` the name is no module's.
  void note_platform_imports(const PythonStatement& line) {
    if (!line.code.starts_with("from ")) return;
    const auto words = words_of(line);
    if (words.size() < 4 || (words[1] != "sys" && words[1] != "platform")) return;
    const char* call = words[1] == "platform" ? "()" : "";
    for (size_t i = 3; i < words.size(); ++i) {
      const PythonValue value = evaluate_python(format("{}.{}{}", words[1], words[i], call), platform_);
      if (i + 2 < words.size() && words[i + 1] == "as") i += 2;
      names_[format("{}{}", words[i], call)] = value;
    }
  }

  const PythonPlatform& platform_;
  const PythonContext& context_;
  PythonNames names_;
  PythonNames first_values_;
  std::map<std::string, int> assignments_;
  PythonWords opened_;  // The names that are handed to ctypes.
  std::string match_subject_;
  std::string_view function_of_goal_;
  PythonWords functions_;
  std::vector<Block> blocks_{Block()};
  std::vector<Line> live_;
  std::vector<PythonStatement> dead_;
};

}  // namespace

LivePython live_statements(std::string_view source, const PythonPlatform& platform,
                           const PythonContext& context) {
  std::vector<PythonStatement> lines = logical_lines(without_byte_order_mark(source));
  const std::set<size_t> leading_to_goal = blocks_around(lines, context.goal);
  Sifter sifter(platform, context, lines);
  for (size_t i = 0; i < lines.size(); ++i) sifter.add(std::move(lines[i]), leading_to_goal.contains(i));
  return sifter.finish();
}

}  // namespace ldwhy
