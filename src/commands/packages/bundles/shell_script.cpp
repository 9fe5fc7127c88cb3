#include "commands/packages/bundles/shell_script.hpp"

#include <deque>
#include <set>
#include <span>
#include <utility>

#include "commands/packages/bundles/shell_syntax.hpp"
#include "support/paths.hpp"

namespace ldwhy {
namespace {

constexpr size_t kMostSteps = 100'000;
constexpr size_t kLargestScript = size_t{256} << 10;
constexpr size_t kMostScripts = 64;
constexpr int kDeepest = 64;

// Of a condition, and of whether a command is reached.
enum class Truth : uint8_t { No, Maybe, Yes };

Truth truth_of(bool holds) { return holds ? Truth::Yes : Truth::No; }
Truth opposite(Truth truth) { return truth == Truth::Maybe ? truth : truth_of(truth == Truth::No); }

using Words = std::span<const std::string>;

std::string_view assigned_name(std::string_view word) {
  const auto length = static_cast<size_t>(std::ranges::find_if_not(word, is_identifier_char) - word.begin());
  return word.substr(0, starts_with_any(word.substr(length), {"=", "+="}) ? length : 0);
}

class ScriptReader {
 public:
  ScriptReader(const FileTree& files, const Variables& inherited, const std::string& bundle,
               const Handover& start)
      : files_(files), inherited_(inherited), bundle_(bundle), shell_(files, inherited), result_(start) {
    shell_.values = start.variables;
    shell_.working_directory = start.working_directory;
    for (const auto& entry : start.variables) exported_.insert(entry.first);
    shell_.values["0"] = start.command[0];
    shell_.values["#"] = "0";
    for (const char* name : {"?", "HOSTTYPE", "MACHTYPE", "OSTYPE"})
      shell_.values[name] = std::string(1, kUnknownPart);
    is_straight_ = start.is_certain;
  }

  Handover read() {
    result_.command.clear();
    source(shell_.get("0"), Truth::Yes);
    if (result_.command.empty()) hand_over({});
    result_.is_guessed |= steps_ > kMostSteps;
    result_.is_certain &= !result_.is_guessed;
    return result_;
  }

 private:
  using Commands = std::span<const ScriptCommand>;

  static bool take(Commands& rest, std::string_view keyword) {
    const bool is_there = !rest.empty() && rest[0].words[0] == keyword;
    if (is_there) rest = rest.subspan(1);
    return is_there;
  }

  void source(const std::string& path, Truth reach) {
    const FileContent content = files_.read(path).or_empty();
    if (!is_within(files_.canonical(path), bundle_) || content.bytes.size() > kLargestScript ||
        scripts_.size() == kMostScripts) {
      result_.is_guessed = true;
      return;
    }
    const std::string outer = std::exchange(shell_.values["BASH_SOURCE"], path);
    Commands rest = scripts_.emplace_back(split_script(content.bytes));
    run_list(rest, {}, reach);
    has_returned_ = false;
    shell_.values["BASH_SOURCE"] = outer;
  }

  // Stops before any of `ends`.
  Truth run_list(Commands& rest, std::initializer_list<std::string_view> ends, Truth reach) {
    using enum ScriptCommand::Link;
    if (++depth_ > kDeepest) steps_ = kMostSteps;
    Truth last = Truth::Yes;
    while (!rest.empty() && !has(ends, rest[0].words[0]) && ++steps_ <= kMostSteps) {
      const ScriptCommand::Link link = rest[0].link;
      const Truth gate = link == Always ? Truth::Yes : link == IfTrue ? last : opposite(last);
      bool is_negated = false;
      while (take(rest, "!")) is_negated = !is_negated;
      if (rest.empty()) break;
      Truth own = run_command(rest, has_ended_ || has_returned_ ? Truth::No : std::min(reach, gate));
      if (is_negated) own = opposite(own);
      last = link == Always ? own : link == IfTrue ? std::min(last, own) : std::max(last, own);
    }
    --depth_;
    return last;
  }

  Truth run_block(Commands& rest, std::string_view end, Truth reach) {
    const Truth last = run_list(rest, {end}, reach);
    take(rest, end);
    return last;
  }

  Truth run_command(Commands& rest, Truth reach) {
    const Strings& words = rest[0].words;
    rest = rest.subspan(1);
    if (words[0] == "{") return run_block(rest, "}", reach);
    if (words[0] == "if") {
      run_branches(rest, reach);
    } else if (words[0] == "for") {
      run_loop(words, rest, reach);
    } else if (words[0] == "while" || words[0] == "until") {
      const Truth holds = run_block(rest, "do", reach);
      run_block(rest, "done", std::min({reach, Truth::Maybe, words[0] == "while" ? holds : opposite(holds)}));
    } else if (words[0] == "case") {
      run_case(words.size() > 1 ? words[1] : "", rest, reach);
    } else if (words[0] == "(") {
      run_block(rest, ")", Truth::No);
    } else if (words[0] == "function" && words.size() > 1) {
      if (reach != Truth::No) functions_[words[1]] = rest;
      if (take(rest, "{")) run_block(rest, "}", Truth::No);
    } else if (reach != Truth::No) {
      return run_simple(words, reach);
    }
    return Truth::Maybe;
  }

  void run_branches(Commands& rest, Truth reach) {
    do {
      const Truth holds = run_block(rest, "then", reach);
      run_list(rest, {"elif", "else", "fi"}, std::min(reach, holds));
      reach = std::min(reach, opposite(holds));
    } while (take(rest, "elif"));
    if (take(rest, "else")) run_list(rest, {"fi"}, reach);
    take(rest, "fi");
  }

  Truth matches(const std::string& subject, Words patterns) {
    Truth any = Truth::No;
    for (const std::string& written : patterns) {
      const std::string pattern = shell_.expand(written);
      const bool is_clear = is_known(subject) && is_known(pattern) && !is_doubtful(written);
      any = std::max(any, pattern == "*" ? Truth::Yes
                          : is_clear     ? truth_of(matches_glob(pattern, subject))
                                         : Truth::Maybe);
    }
    return any;
  }

  void run_case(const std::string& written, Commands& rest, Truth reach) {
    const std::string subject = is_doubtful(written) ? std::string(1, kUnknownPart) : shell_.expand(written);
    Truth above = Truth::No;
    while (!rest.empty() && (rest[0].words[0] == kBranch || rest[0].words[0] == kBranchFallenInto)) {
      const Words branch = rest[0].words;
      rest = rest.subspan(1);
      const Truth holds = matches(subject, branch.subspan(1));
      const Truth fallen = branch[0] == kBranch ? Truth::No : std::min(above, Truth::Maybe);
      above = std::max(fallen, std::min(reach, holds));
      run_list(rest, {kBranch, kBranchFallenInto, "esac"}, above);
      reach = std::min(reach, opposite(holds));
    }
    take(rest, "esac");
  }

  // Whether the word uses a variable that may well have another value.
  bool is_doubtful(std::string_view word) const {
    for (size_t at = 0; (at = word.find('$', at)) != std::string_view::npos;) {
      const std::string_view rest = word.substr(at + (word.substr(at).starts_with("${") ? 2 : 1));
      if (doubtful_.contains(std::string(rest.begin(), std::ranges::find_if_not(rest, is_identifier_char))))
        return true;
      ++at;
    }
    return false;
  }

  void add_matches(std::string_view pattern, Strings& items) const {
    if (!has(base_name(pattern), '*') || !is_known(pattern)) return append(items, {std::string(pattern)});
    const std::string_view folder = directory_of(pattern);
    for (const DirectoryEntry& entry : files_.list(shell_.path_of(folder)).or_empty()) {
      if (matches_glob(base_name(pattern), entry.name)) items.push_back(join_path(folder, entry.name));
    }
  }

  void run_loop(const Strings& words, Commands& rest, Truth reach) {
    take(rest, "do");
    Strings items;
    for (size_t i = 3; i < words.size() && reach != Truth::No; ++i) {
      const std::string list = shell_.expand(words[i]);
      for (const std::string_view pattern : tokens(list)) add_matches(pattern, items);
    }
    for (const std::string& item : items) {
      if (++steps_ > kMostSteps) break;
      shell_.values[words[1]] = item;
      Commands body = rest;
      run_block(body, "done", reach);
    }
    run_block(rest, "done", Truth::No);
  }

  // Of a setting that may not be reached, only a library path is worth the benefit of the doubt.
  void assign(std::string_view word, Truth reach) {
    const std::string name(assigned_name(word));
    const std::string start = word[name.size()] == '+' ? shell_.get(name) : "";
    const std::string value = start + shell_.expand(word.substr(word.find('=') + 1));
    const bool is_in_doubt = reach == Truth::Maybe || is_doubtful(word);
    result_.is_guessed |= is_in_doubt && name.starts_with("LD_");
    if (is_in_doubt) {
      doubtful_.insert(name);
    } else if (start.empty()) {
      doubtful_.erase(name);
    }
    if (reach == Truth::Maybe && name == "LD_PRELOAD") return;
    shell_.values[name] = value.size() > kLargestScript ? std::string(1, kUnknownPart) : value;
    if (exports_all_) exported_.insert(name);
  }

  void declare(Words words, Truth reach) {
    const bool exports = words[0] == "export" || has(words, "-x");
    for (const std::string& word : words.subspan(1)) {
      const std::string_view name = assigned_name(word);
      if (!name.empty()) assign(word, reach);
      if (exports) exported_.emplace(name.empty() ? std::string_view(word) : name);
    }
  }

  Truth test(Words words) const {
    if (!std::ranges::all_of(words, is_known)) return Truth::Maybe;
    const bool is_negated = words.size() > 1 && words[0] == "!";
    if (is_negated) words = words.subspan(1);
    const std::string_view sign =
        words.size() < 2 || words.size() > 3 ? "" : std::string_view(words[words.size() - 2]);
    bool holds = false;
    if (words.size() <= 1) {
      holds = !words.empty() && !words[0].empty();
    } else if (words.size() == 3 && (sign == "=" || sign == "==" || sign == "!=") && !has(words[2], '*')) {
      holds = (words[0] == words[2]) == (sign != "!=");
    } else if (words.size() == 2 && (sign == "-z" || sign == "-n")) {
      holds = words[1].empty() == (sign == "-z");
    } else if (words.size() == 2 && matches_any_glob("-d -e -f -r -x -L -h", sign)) {
      const auto status = sign == "-L" || sign == "-h" ? files_.link_status(shell_.path_of(words[1]))
                                                       : files_.status(shell_.path_of(words[1]));
      const FileKind wanted = sign == "-d"   ? FileKind::Directory
                              : sign == "-f" ? FileKind::Regular
                                             : FileKind::Symlink;
      holds = !words[1].empty() && status && (matches_any_glob("-e -r -x", sign) || status->kind == wanted);
    } else {
      return Truth::Maybe;
    }
    return truth_of(holds != is_negated);
  }

  Truth run_simple(Words written, Truth reach) {
    const auto count = static_cast<size_t>(
        std::ranges::find_if(written, [](const std::string& word) { return assigned_name(word).empty(); }) -
        written.begin());
    if (count == written.size()) {
      for (const std::string& word : written) assign(word, reach);
      return Truth::Yes;
    }
    if (matches_any_glob("export declare local readonly typeset", written[count])) {
      declare(written.subspan(count), reach);
      return Truth::Yes;
    }
    Strings words;
    for (const std::string& word : written) words.push_back(shell_.expand(word));
    const Words arguments = Words(words).subspan(count + 1);
    const std::string& name = words[count];
    if (name == "test") return test(arguments);
    if (name == "[" || name == "[[")
      return words.back().starts_with(']') ? test(arguments.first(arguments.size() - 1)) : Truth::Maybe;
    if (name == "true" || name == "false" || name == ":") return truth_of(name != "false");
    if (run_builtin(name, arguments, reach)) return Truth::Yes;
    if (const auto function = functions_.find(name); function != functions_.end()) {
      call(function->second, arguments, reach);
    } else {
      start_program(words, written, reach);
    }
    return Truth::Maybe;
  }

  bool run_builtin(const std::string& name, Words arguments, Truth reach) {
    const std::string operand = arguments.empty() ? "" : arguments.back();
    if (name == "source" || name == ".") {
      if (!arguments.empty()) source(shell_.path_of(arguments[0]), reach);
    } else if (name == "read") {
      doubtful_.insert(arguments.begin(), arguments.end());
    } else if (name == "cd") {
      is_straight_ &= reach == Truth::Yes && is_known(operand);
      if (is_known(operand)) shell_.working_directory = files_.canonical(shell_.path_of(operand));
    } else if (name == "unset") {
      for (const std::string& variable : arguments) {
        if (reach == Truth::Yes) shell_.values[variable] = "";
      }
    } else if (name == "set") {
      exports_all_ = operand == "-a" || (exports_all_ && operand != "+a");
    } else if (name == "exit" || name == "return") {
      is_straight_ &= name == "exit" || reach == Truth::Yes;
      (name == "exit" ? has_ended_ : has_returned_) = reach == Truth::Yes;
    } else if (name == "eval") {
      result_.is_guessed = true;
    } else {
      return false;
    }
    return true;
  }

  void call(Commands body, Words arguments, Truth reach) {
    Strings outer;
    for (size_t i = 0; i < 3; ++i)
      outer.push_back(
          std::exchange(shell_.values[std::to_string(i + 1)], i < arguments.size() ? arguments[i] : ""));
    if (take(body, "{")) run_block(body, "}", reach);
    has_returned_ = false;
    for (size_t i = 0; i < outer.size(); ++i) shell_.values[std::to_string(i + 1)] = outer[i];
  }

  void start_program(Words words, Words written, Truth reach) {
    const bool passes_arguments = has(written, "\"$@\"") || has(written, "$@");
    const bool uses_doubtful =
        std::ranges::any_of(written, [&](const std::string& word) { return is_doubtful(word); });
    bool is_executed = true;
    NamedValues own;
    bool replaces_shell = false;
    for (; !words.empty(); words = words.subspan(1)) {
      const std::string& word = words[0];
      replaces_shell |= word == "exec";
      is_executed &= !matches_any_glob("sh bash", base_name(word));
      if (const std::string_view name = assigned_name(word); !name.empty()) {
        result_.is_guessed |= uses_doubtful && name.starts_with("LD_");
        own[std::string(name)] = word.substr(word.find('=') + 1);
      } else if ((word == "-a" || word == "-u") && words.size() > 1) {
        words = words.subspan(1);
      } else if (!word.empty() && !matches_any_glob("exec env nohup sh bash -*", base_name(word))) {
        break;
      }
    }
    if (words.empty()) return;
    Strings command(words.begin(), words.end());
    const std::string folders = shell_.get("PATH");
    command[0] = has_slash(command[0])
                     ? shell_.path_of(command[0])
                     : find_in_folders(tokens(folders, ":"), command[0],
                                       [&](const std::string& path) { return files_.exists(path); });
    const bool is_own = !command[0].empty() && is_within(files_.canonical(command[0]), bundle_);
    if (!is_own && !replaces_shell && !passes_arguments) return;
    // Words are not split into fields here, nor are patterns expanded.
    const bool is_plain = is_known(command[0]) && command[0].find_first_of(" \t*?[{~") == std::string::npos;
    is_straight_ &= reach == Truth::Yes || !replaces_shell;
    result_.is_certain = is_straight_ && reach == Truth::Yes && is_plain && is_executed && !uses_doubtful &&
                         (replaces_shell || passes_arguments);
    hand_over(std::move(command));
    for (const auto& [name, value] : own) result_.variables[name] = value;
    has_ended_ = replaces_shell && reach == Truth::Yes;
  }

  void hand_over(Strings command) {
    result_.command = std::move(command);
    result_.working_directory = shell_.working_directory;
    result_.variables.clear();
    for (const auto& [name, value] : shell_.values) {
      if (exported_.contains(name) || inherited_.is_set(name)) result_.variables[name] = value;
    }
  }

  const FileTree& files_;
  const Variables& inherited_;
  const std::string& bundle_;
  ShellValues shell_;
  Handover result_;
  std::set<std::string> exported_;
  std::set<std::string> doubtful_{"APPIMAGE", "ARGV0", "OWD"};  // The runtime sets these.
  bool is_straight_ = true;  // No turn that could not be worked out leads elsewhere.
  std::deque<ScriptCommands> scripts_;
  std::map<std::string, Commands> functions_;
  size_t steps_ = 0;
  int depth_ = 0;
  bool exports_all_ = false;
  bool has_returned_ = false;
  bool has_ended_ = false;
};

}  // namespace

Handover follow_script(const FileTree& files, const Variables& inherited, const std::string& bundle,
                       const Handover& start) {
  return ScriptReader(files, inherited, bundle, start).read();
}

}  // namespace ldwhy
