#include "inventory/python_statements.hpp"

#include <array>
#include <set>

#include "support/format.hpp"
#include "support/text.hpp"

namespace ldwhy {
namespace {

constexpr size_t kNowhere = std::string_view::npos;

int nesting_change(char c) { return (c == '(' || c == '[' || c == '{') - (c == ')' || c == ']' || c == '}'); }

// One for each logical line, with its indentation.
std::vector<PythonStatement> logical_lines(std::string_view source) {
  std::vector<PythonStatement> lines(1);
  int brackets = 0;
  for (size_t at = 0; at < source.size(); ++at) {
    const char c = source[at];
    PythonStatement& line = lines.back();
    if (c == '#') {
      at = std::min(source.find('\n', at), source.size()) - 1;
    } else if (c == '\\') {
      at = std::min(source.find('\n', at), source.size());
    } else if (c == '"' || c == '\'') {
      const std::string quote(source.substr(at, 3) == std::string(3, c) ? 3 : 1, c);
      const size_t start = at += quote.size();
      while (at < source.size() && (source[at] != c || source.substr(at, quote.size()) != quote))
        at += source[at] == '\\' ? 2 : 1;
      line.strings.push_back(source.substr(start, quote.size() == 1 ? at - start : 0));
      line.code += '"';
      at += quote.size() - 1;
    } else if (c != '\n' && c != '\r') {
      brackets += nesting_change(c);
      line.code += c;
    } else if (brackets > 0) {
      line.code += ' ';
    } else if (trim(line.code).empty()) {
      line.code.clear();
    } else {
      lines.emplace_back();
    }
  }
  return lines;
}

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

class Sifter {
 public:
  explicit Sifter(const PythonPlatform& platform) : platform_(platform) {}

  void add(PythonStatement line) {
    const size_t indent = line.code.find_first_not_of(kWhitespace);
    if (indent == kNowhere) return;
    line.code.erase(0, indent);
    std::optional<Block> sibling;
    for (; blocks_.size() > 1 && blocks_.back().indent >= indent; blocks_.pop_back())
      sibling = blocks_.back();
    if (!blocks_.back().is_dead) open_block(line, indent, sibling);
    Block& block = blocks_.back();
    line.is_in_function = !block.function.empty();
    line.is_conditional = block.is_conditional;
    if (block.is_dead) return dead_.push_back(std::move(line));
    choose_alternative(line);
    note_assignment(line);
    note_platform_imports(line);
    if (first_word(line.code) == "return") leave_function();
    live_.push_back({std::move(line), block.function});
  }

  std::vector<PythonStatement> finish(bool serves_others) {
    std::set<std::string_view> uncalled;
    for (const std::string& function : functions_) {
      if (!serves_others && !function.ends_with("__")) uncalled.insert(function);
    }
    for (const PythonStatement& line : dead_) {
      for (const std::string_view word : words_of(line)) {
        if (functions_.contains(word)) uncalled.insert(word);
      }
    }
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
    return statements;
  }

 private:
  struct Block {
    size_t indent = 0;
    std::string_view function{};  // The outermost.
    bool is_dead = false;
    bool is_conditional = false;
    bool is_function = false;
    bool is_uncertain = false;              // Its own condition, or an earlier one of its `if`, is not known.
    std::optional<bool> was_taken = false;  // Whether this or an earlier branch of its `if` is.
  };
  struct Line {
    PythonStatement statement;
    std::string_view function;
  };

  static std::vector<std::string_view> words_of(const PythonStatement& line) {
    return tokens(line.code, " \t()[]{},.:=");
  }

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
  void open_block(PythonStatement& line, size_t indent, const std::optional<Block>& sibling) {
    if (line.code.starts_with("async ")) line.code.erase(0, 6);
    const std::string_view keyword = first_word(line.code);
    constexpr std::array kOpeners{"if", "elif", "else", "def", "for", "while", "try", "except", "case"};
    if (keyword == "match")
      match_subject_ = with_strings(line, keyword.size(), find_unnested(line.code, 0, ":"));
    if (!has(kOpeners, keyword)) return;
    const size_t colon = find_unnested(line.code, 0, ":");
    const Block& outer = blocks_.back();
    Block block{.indent = indent, .function = outer.function, .is_function = keyword == "def"};
    const bool continues = (keyword == "elif" || keyword == "else" || keyword == "case") && sibling;
    const std::optional<bool> earlier = continues ? sibling->was_taken : false;
    std::optional<bool> truth;
    if (keyword == "if" || keyword == "elif") truth = evaluate(line, keyword.size(), colon).truth();
    if (keyword == "else") truth = true;
    if (keyword == "case") truth = matches(with_strings(line, keyword.size(), colon));
    block.is_dead = earlier == true || truth == false;
    block.is_uncertain = !earlier || !truth;
    block.is_conditional = outer.is_conditional || (block.is_uncertain && keyword != "try");
    block.was_taken = earlier == true || truth == true ? true
                      : block.is_uncertain             ? std::optional<bool>()
                                                       : false;
    if (block.is_function && block.function.empty())
      block.function = *functions_.emplace(first_word(trim(std::string_view(line.code).substr(3)))).first;
    // Any other head runs as well, and may name a library.
    if (truth) erase(line, 0, std::min(colon + 1, line.code.size()));
    line.code = trim(line.code);
    blocks_.push_back(block);
  }

  // The rest of each block is dead, as far out as the return is certain.
  void leave_function() {
    for (size_t i = blocks_.size() - 1; i > 0; --i) {
      blocks_[i].is_dead = true;
      if (blocks_[i].is_function || blocks_[i].is_uncertain) break;
    }
  }

  // Of `CONDITION and A`, and of `A if CONDITION else B`.
  void choose_alternative(PythonStatement& line) const {
    if (const size_t guard = line.code.find(" and ");
        guard != kNowhere && evaluate(line, 0, guard).truth() == false && !contains(line.code, " or "))
      erase(line, guard, line.code.size());
    const size_t condition = line.code.find(" if ");
    const size_t other = line.code.find(" else ", condition);
    if (other == kNowhere) return;
    const auto truth = evaluate(line, condition + 3, other).truth();
    if (truth == true) erase(line, condition, find_unnested(line.code, other, ",;"));
    if (truth == false) erase(line, start_of_operand(line.code, condition), other + 5);
  }

  void note_assignment(const PythonStatement& line) {
    const std::string name(first_word(line.code));
    if (name == "global") {
      for (const std::string_view word : words_of(line)) names_[std::string(word)] = {};
    }
    const size_t equals = line.code.find_first_not_of(' ', name.size());
    if (name.empty() || equals == kNowhere) return;
    // Only what tells the platform is kept: a mere constant may be changed from anywhere.
    const bool tells_platform =
        line.code[equals] == '=' && (contains(line.code, "platform") || contains(line.code, "os.name"));
    const auto known = names_.find(name);
    if (!tells_platform && (known == names_.end() || line.code[equals] == '.')) return;
    const PythonValue value = tells_platform ? evaluate(line, equals + 1, line.code.size()) : PythonValue();
    const bool is_disputed = known != names_.end() && known->second.text != value.text;
    names_[name] = is_disputed ? PythonValue() : value;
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
  PythonNames names_;
  std::string match_subject_;
  std::set<std::string, std::less<>> functions_;
  std::vector<Block> blocks_{Block()};
  std::vector<Line> live_;
  std::vector<PythonStatement> dead_;
};

}  // namespace

std::vector<PythonStatement> live_statements(std::string_view source, const PythonPlatform& platform,
                                             bool serves_others) {
  Sifter sifter(platform);
  for (PythonStatement& line : logical_lines(without_byte_order_mark(source))) sifter.add(std::move(line));
  return sifter.finish(serves_others);
}

}  // namespace ldwhy
