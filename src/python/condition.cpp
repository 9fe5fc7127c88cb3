#include "python/condition.hpp"

#include <array>
#include <utility>

#include "files/file_tree.hpp"
#include "knowledge/file_names.hpp"
#include "knowledge/plugin_hosts.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace ldwhy {
namespace {

using Kind = PythonValue::Kind;
using Truth = std::optional<bool>;

PythonValue value_of(Truth truth) {
  return truth ? PythonValue{Kind::Truth, *truth ? "1" : ""} : PythonValue();
}

PythonValue known(Kind kind, std::string_view text) {
  // No path is longer, and each line of source could multiply the length.
  constexpr size_t kLongestText = 4096;
  return text.empty() || text.size() > kLongestText ? PythonValue() : PythonValue{kind, std::string(text)};
}

// Packages keep such tests in a module of their own: IS_MAC, on_windows().
PythonValue fact_by_its_name(std::string_view name) {
  name.remove_prefix(name.rfind('.') + 1);
  const std::string lower = lowercase(name);
  auto words = tokens(lower, "_()");
  const bool is_constant = std::ranges::none_of(name, is_lower);
  const bool asks =
      std::erase_if(words, [](std::string_view word) { return word == "is" || word == "on"; }) > 0;
  if (words.size() != 1 || !(asks || is_constant)) return {};
  return words[0] == "linux"                ? value_of(true)
         : names_foreign_platform(words[0]) ? value_of(false)
                                            : PythonValue();
}

// As CPython on Linux has them. Source: the library reference, PEP 508, and for the last row PyTorch.
constexpr auto kConstants = std::to_array<std::tuple<std::string_view, Kind, const char*>>({
    {"sys.platform sys_platform", Kind::String, "linux"},
    {"platform.system() platform_system os.uname().sysname os.uname()[0]", Kind::String, "Linux"},
    {"platform.uname()[0] platform.uname().system", Kind::String, "Linux"},
    {"os.name os_name", Kind::String, "posix"},
    {"platform.mac_ver()[0] platform.win32_ver()[0]", Kind::String, ""},
    {"None", Kind::None, ""},
    {"True", Kind::Truth, "1"},
    {"False TYPE_CHECKING typing.TYPE_CHECKING _running_with_deploy()", Kind::Truth, ""},
});

PythonValue platform_fact(std::string_view name, const PythonPlatform& platform) {
  const auto is = [&](std::string_view names) { return contains(names, name) && has(tokens(names), name); };
  if (platform.is_windows) {
    if (is("sys.platform sys_platform")) return {Kind::String, "win32"};
    if (is("platform.system() platform_system")) return {Kind::String, "Windows"};
    if (is("os.name os_name")) return {Kind::String, "nt"};
  }
  for (const auto& [names, kind, text] : kConstants) {
    if (is(names)) return {kind, text};
  }
  if (is("sys.implementation.name implementation_name"))
    return {Kind::String, platform.is_pypy ? "pypy" : "cpython"};
  if (is("platform.python_implementation() platform_python_implementation"))
    return {Kind::String, platform.is_pypy ? "PyPy" : "CPython"};
  const std::string_view version = std::string_view(platform.version).substr(0, platform.version.find('t'));
  if (is("platform.machine() platform_machine os.uname().machine"))
    return known(Kind::String, platform.machine);
  if (is("sys.version_info python_full_version")) return known(Kind::StartOfNumeral, version);
  if (name == "python_version") return known(Kind::Numeral, version);
  return platform.is_windows ? PythonValue() : fact_by_its_name(name);
}

Truth holds(std::string_view comparison, int order) {
  if (comparison == "==" || comparison == "===" || comparison == "is") return order == 0;
  if (comparison == "!=") return order != 0;
  if (comparison == "<" || comparison == ">=") return (order < 0) == (comparison == "<");
  if (comparison == ">" || comparison == "<=") return (order > 0) == (comparison == ">");
  return std::nullopt;
}

Truth compare_releases(const PythonValue& left, std::string_view comparison, const PythonValue& right) {
  const auto ours = tokens(left.text, ".");
  const auto theirs = tokens(right.text, ".");
  for (size_t i = 0; i < std::max(ours.size(), theirs.size()); ++i) {
    if (i < theirs.size() && theirs[i] == "*") break;
    if (i >= ours.size() && left.kind == Kind::StartOfNumeral) return std::nullopt;
    const auto one = i < ours.size() ? parse_number(ours[i]) : 0;
    const auto other = i < theirs.size() ? parse_number(theirs[i]) : 0;
    if (!one || !other) return std::nullopt;
    if (*one != *other) return holds(comparison, *one < *other ? -1 : 1);
  }
  const bool is_settled = left.kind != Kind::StartOfNumeral || comparison == "<" || comparison == ">=" ||
                          right.text.ends_with('*');
  return is_settled ? holds(comparison, 0) : std::nullopt;
}

Truth compare(const PythonValue& left, std::string_view comparison, const PythonValue& right) {
  if (has(kNamesOfOtherRuns, right.text)) return holds(comparison, 1);
  if (left.kind == Kind::Unknown || right.kind == Kind::Unknown) return std::nullopt;
  if ((left.kind == Kind::Library) != (right.kind == Kind::Library) && right.kind != Kind::None)
    return std::nullopt;
  if (comparison == "in") {
    if (right.kind == Kind::List) return has(right.items, left.text);
    return right.kind == Kind::String ? Truth(contains(right.text, left.text)) : std::nullopt;
  }
  if (comparison == "~=") {
    const PythonValue series{Kind::String, right.text.substr(0, right.text.rfind('.')) + ".*"};
    const Truth is_in_series = compare_releases(left, "==", series);
    return is_in_series == true ? compare_releases(left, ">=", right) : is_in_series;
  }
  if (left.kind == Kind::None || right.kind == Kind::None) return holds(comparison, left.kind != right.kind);
  if (left.kind == Kind::Numeral || left.kind == Kind::StartOfNumeral)
    return compare_releases(left, comparison, right);
  if (left.kind != right.kind || left.kind == Kind::List) return std::nullopt;
  return holds(comparison, left.text.compare(right.text));
}

PythonValue tuple_of(const std::vector<PythonValue>& values) {
  PythonValue list{Kind::List};
  for (const PythonValue& value : values) {
    if (value.kind != values[0].kind || (value.kind != Kind::String && value.kind != Kind::Numeral))
      return {};
    list.items.push_back(value.text);
  }
  return !values.empty() && values[0].kind == Kind::Numeral ? known(Kind::Numeral, join(list.items, "."))
                                                            : list;
}

class Evaluator {
 public:
  Evaluator(std::string_view expression, const PythonPlatform& platform, const PythonNames& names)
      : rest_(trim(expression)), platform_(platform), names_(names) {}

  PythonValue whole() {
    const PythonValue value = either();
    return rest_.empty() && is_understood_ ? value : PythonValue();
  }

 private:
  static constexpr int kDeepestNesting = 50;

  std::string_view skip(size_t length) {
    const std::string_view taken = rest_.substr(0, length);
    rest_ = trim(rest_.substr(taken.size()));
    return taken;
  }

  bool take(std::string_view token) {
    const bool goes_on = is_identifier_char(token.back()) && rest_.size() > token.size() &&
                         is_identifier_char(rest_[token.size()]);
    return rest_.starts_with(token) && !goes_on && !skip(token.size()).empty();
  }

  std::string_view take_word() {
    return skip(static_cast<size_t>(std::ranges::find_if_not(rest_, is_identifier_char) - rest_.begin()));
  }

  PythonValue give_up() {
    is_understood_ = false;
    rest_ = "";
    return {};
  }

  // One operand that is `decisive` settles it, whatever the others are.
  PythonValue chain(std::string_view word, bool decisive, PythonValue (Evaluator::*part)()) {
    PythonValue value = (this->*part)();
    while (take(word)) {
      PythonValue next = (this->*part)();
      if (value.truth() == !decisive) {
        value = std::move(next);
      } else if (!value.truth()) {
        value = value_of(next.truth() == decisive ? Truth(decisive) : std::nullopt);
      }
    }
    return value;
  }

  PythonValue either() {
    if (++depth_ > kDeepestNesting) return give_up();
    PythonValue value = chain("or", true, &Evaluator::both);
    --depth_;
    return value;
  }

  PythonValue both() { return chain("and", false, &Evaluator::comparison); }

  PythonValue comparison() {
    bool negates = false;
    while (take("not")) negates = !negates;
    PythonValue value = sum();
    if (take("not")) negates = !negates;
    for (const std::string_view word : {"===", "==", "!=", "<=", ">=", "~=", "<", ">", "in", "is"}) {
      if (!take(word)) continue;
      if (word == "is" && take("not")) negates = !negates;
      value = word == "in" && take("os.environ") ? value_of(variable(value).truth())
                                                 : value_of(compare(value, word, operand()));
      break;
    }
    return negates ? value_of(value.truth() ? Truth(!*value.truth()) : std::nullopt) : value;
  }

  std::vector<PythonValue> values_up_to(std::string_view closing) {
    std::vector<PythonValue> values;
    while (is_understood_ && !take(closing)) {
      values.push_back(either());
      if (!take(",") && !rest_.starts_with(closing)) give_up();
    }
    return values;
  }

  PythonValue variable(const PythonValue& name, const PythonValue& fallback = {Kind::None}) const {
    if (name.kind != Kind::String || !platform_.variables) return {};
    if (!platform_.variables->is_set(name.text)) return fallback;
    return {Kind::String, std::string(platform_.variables->get(name.text))};
  }

  PythonValue look_up(const std::string& name) const {
    const auto found = names_.find(name);
    return found != names_.end() ? found->second : platform_fact(name, platform_);
  }

  PythonValue atom(std::string& name) {
    if (rest_.starts_with('"') || rest_.starts_with('\'')) {
      const size_t end = rest_.find(rest_[0], 1);
      if (end == std::string_view::npos) return give_up();
      return {Kind::String, std::string(skip(end + 1).substr(1, end - 1))};
    }
    if (take("(")) {
      const auto values = values_up_to(")");
      return values.size() == 1 ? values[0] : tuple_of(values);
    }
    if (take("[")) return tuple_of(values_up_to("]"));
    if (take("{")) return tuple_of(values_up_to("}"));
    name = take_word();
    if (name.empty()) return give_up();
    return is_digit(name[0]) ? known(Kind::Numeral, name) : look_up(name);
  }

  // The functions of os.path and pathlib. A method has its subject as the first of `paths`.
  PythonValue call_on_paths(std::string_view function, const std::vector<PythonValue>& paths) const {
    const bool asks = matches_any_glob("exists isfile isdir is_file is_dir", function);
    if (asks && paths[0].kind == Kind::Library) return value_of(true);
    std::string path;
    for (const PythonValue& part : paths) {
      if (part.kind != Kind::String) return {};
      path = path.empty() || is_absolute(part.text) ? part.text : join_path(path, part.text);
    }
    if (!is_absolute(path) || !platform_.files) return {};
    if (asks)
      return value_of(function.ends_with("dir") ? platform_.files->is_directory(path)
                                                : platform_.files->exists(path));
    if (function == "dirname") return known(Kind::String, directory_of(path));
    return matches_any_glob("Path abspath join realpath resolve", function) ? known(Kind::String, path)
                                                                            : PythonValue();
  }

  // `subject` is what stands before the last dot of `name`.
  PythonValue call(const PythonValue& subject, const std::string& name) {
    const auto arguments = values_up_to(")");
    const std::string_view function = std::string_view(name).substr(name.rfind('.') + 1);
    if (!arguments.empty() && (contains(name, "path.") || function == "Path"))
      return call_on_paths(function, arguments);
    if (arguments.empty()) {
      if (PythonValue value = call_on_paths(function, {subject}); value.kind != Kind::Unknown) return value;
      const bool lowers = subject.kind == Kind::String && name.ends_with(".lower");
      return lowers ? PythonValue{Kind::String, lowercase(subject.text)} : look_up(name + "()");
    }
    if (name == "os.getenv" || name == "os.environ.get")
      return arguments.size() > 1 ? variable(arguments[0], arguments[1]) : variable(arguments[0]);
    if (name == "hasattr" && arguments.size() == 2) {
      if (arguments[1].text == "add_dll_directory") return value_of(false);
      if (matches_any_glob("RTLD_* ?etdlopenflags", arguments[1].text)) return value_of(true);
    }
    const PythonValue starts = arguments[0].kind == Kind::List ? arguments[0] : tuple_of({arguments[0]});
    if (subject.kind != Kind::String || !name.ends_with(".startswith") || starts.kind != Kind::List)
      return {};
    return value_of(std::ranges::any_of(
        starts.items, [&](const std::string& start) { return subject.text.starts_with(start); }));
  }

  // Only [:N] and [N] are understood.
  PythonValue subscript(const PythonValue& subject) {
    const bool is_slice = take(":");
    const auto inside = values_up_to("]");
    const auto index =
        inside.size() == 1 && inside[0].kind == Kind::Numeral ? parse_number(inside[0].text) : std::nullopt;
    if (!index) return {};
    if (subject.kind == Kind::String && is_slice) return {Kind::String, subject.text.substr(0, *index)};
    const auto parts = tokens(subject.kind == Kind::StartOfNumeral ? subject.text : std::string_view(), ".");
    if (is_slice)
      return *index == parts.size() && !parts.empty() ? known(Kind::Numeral, subject.text) : PythonValue();
    return *index < parts.size() ? known(Kind::Numeral, parts[*index]) : PythonValue();
  }

  // Of strings with +, and of paths with /.
  PythonValue sum() {
    PythonValue value = operand();
    while (rest_.starts_with('+') || rest_.starts_with('/')) {
      const char* between = skip(1) == "/" ? "/" : "";
      const PythonValue next = operand();
      const bool is_text = value.kind == Kind::String && next.kind == Kind::String;
      value = is_text ? known(Kind::String, value.text + between + next.text) : PythonValue();
    }
    return value;
  }

  PythonValue operand() {
    std::string name;
    PythonValue value = atom(name);
    for (PythonValue subject;;) {
      if (take(".")) {
        name.append(".").append(take_word());
        const bool goes_up = value.kind == Kind::String && name.ends_with(".parent");
        subject = std::exchange(value, goes_up ? call_on_paths("dirname", {value}) : look_up(name));
      } else if (take("(")) {
        value = call(subject, name);
        name += "()";
      } else if (take("[")) {
        name += rest_.starts_with("0]") ? "[0]" : "[]";
        value = subscript(value);
        if (value.kind == Kind::Unknown) value = look_up(name);
      } else {
        return value;
      }
    }
  }

  std::string_view rest_;
  const PythonPlatform& platform_;
  const PythonNames& names_;
  int depth_ = 0;
  bool is_understood_ = true;
};

}  // namespace

std::optional<bool> PythonValue::truth() const {
  switch (kind) {
    case Kind::Unknown: return std::nullopt;
    case Kind::Library: return true;
    case Kind::List: return !items.empty();
    case Kind::Numeral: return text != "0";
    default: return !text.empty();
  }
}

PythonValue evaluate_python(std::string_view expression, const PythonPlatform& platform,
                            const PythonNames& names) {
  return Evaluator(expression, platform, names).whole();
}

}  // namespace ldwhy
