#include "python/usage.hpp"

#include "knowledge/library_names.hpp"
#include "python/logical_lines.hpp"
#include "python/modules.hpp"
#include "support/paths.hpp"

namespace ldwhy {
namespace {

using enum Usage::Kind;

// Beyond so many functions and private modules, the file counts as needed.
constexpr size_t kMostFollowed = 40;

std::vector<std::string_view> words_in(std::string_view code) { return tokens(code, " \t()[]{},.:=;*"); }

bool starts_with_word(const PythonStatement& line, std::string_view word) {
  const std::string_view code = trim(line.code);
  return code.starts_with(word) && (code.size() == word.size() || !is_identifier_char(code[word.size()]));
}

// Whether the `try` at `head` has a handler for a failed load that lets the import go on.
bool gets_over_failure(const std::vector<PythonStatement>& lines, size_t head) {
  bool is_in_handler = false;
  for (size_t i = head + 1; i < lines.size() && indent_of(lines[i]) >= indent_of(lines[head]); ++i) {
    const auto words = words_in(lines[i].code);
    if (indent_of(lines[i]) == indent_of(lines[head])) {
      if (is_in_handler || !starts_with_word(lines[i], "except")) break;
      is_in_handler = words.size() == 1 || std::ranges::any_of(words, [](std::string_view word) {
                        return matches_any_glob("ImportError OSError Exception BaseException", word);
                      });
    }
    if (is_in_handler && (has(words, "raise") || has(words, "exit"))) return false;
  }
  return is_in_handler;
}

bool imports(const PythonStatement& line, std::string_view name) {
  if (!contains(line.code, name)) return false;
  const auto words = words_in(line.code);
  return has(words, "import") && has(words, name);
}

bool has_string(const PythonStatement& line, const std::function<bool(std::string_view)>& fits) {
  return std::ranges::any_of(line.strings,
                             [&](std::string_view string) { return !has(string, ' ') && fits(string); });
}

// As an f-string does that makes a path, and no sentence.
bool interpolates(const PythonStatement& line, const std::string& start) {
  return has_string(line, [&](std::string_view string) { return contains(string, '{' + start); });
}

bool calls(const PythonStatement& line, const std::string& function) {
  const size_t at = line.code.find(function + '(');
  return (at != std::string::npos && (at == 0 || !is_identifier_char(line.code[at - 1]))) ||
         interpolates(line, function + '(');
}

// Whether `code` calls nothing but functions of paths, and `source`, which returns one.
bool only_works_on_paths(std::string_view code, std::string_view source) {
  auto parts = split(code, "(");
  parts.pop_back();
  return std::ranges::all_of(parts, [&](std::string_view part) {
    const std::string_view callee = part.substr(part.find_last_of(" .=,[") + 1);
    return callee.empty() || callee == source ||
           matches_any_glob("Path abspath dirname exists format is_file isfile join realpath resolve str",
                            callee);
  });
}

// The name that a line only gives a path or a list of names to. Empty for any other line.
std::string_view variable_set_by(const PythonStatement& line, std::string_view source) {
  const std::string_view code = line.code;
  const size_t equals = code.find('=');
  const auto names = tokens(code.substr(0, equals), " \t");
  if (equals == std::string::npos || names.size() != 1 || !std::ranges::all_of(names[0], is_identifier_char))
    return "";
  return only_works_on_paths(code.substr(equals), source) ? names[0] : "";
}

bool uses_variable(const PythonStatement& line, const std::string& name) {
  const auto words = words_in(line.code);
  return (has(words, name) && !has(words, "import")) || interpolates(line, name);
}

// A function that catches a failure may still fail the import, or let its caller do so.
bool may_tell_outcome(const PythonStatement& line) {
  const auto words = words_in(line.code);
  return (has(words, "return") && !trim(line.code).ends_with("return")) ||
         std::ranges::any_of(
             words, [](std::string_view word) { return matches_any_glob("assert exit global raise", word); });
}

}  // namespace

void Usage::merge(const Usage& other) {
  kind = std::max(kind, other.kind);
  for (const std::string& importer : other.importers) add_once(importers, importer);
}

std::string module_at(const std::string& root, const std::string& path) {
  const std::string below =
      relative_path(root, ModuleFile(path).module == "__init__" ? directory_of(path) : path);
  return replace_all(below.substr(0, below.find('.')), "/", ".");
}

PackageSource::PackageSource(const FileTree& files, const Strings& paths, Strings roots)
    : roots_(std::move(roots)) {
  for (const std::string& path : paths) {
    // Tests import whatever there is, and are not imported.
    if (path.ends_with(".py") &&
        !matches_any_glob("*.tests *.tests.* *.test.* *.testing.* *.conftest", module_of(path)))
      files_.push_back({path, files.read(path).or_empty()});
  }
}

std::vector<PackageSource::Line> PackageSource::lines_of(std::string_view source) {
  const std::vector<PythonStatement> statements = logical_lines(without_byte_order_mark(source));
  std::vector<Line> lines;
  std::vector<size_t> open;
  for (size_t i = 0; i < statements.size(); ++i) {
    const PythonStatement& statement = statements[i];
    while (!open.empty() && indent_of(statements[open.back()]) >= indent_of(statement)) open.pop_back();
    Line line = open.empty() ? Line() : Line{{}, lines[open.back()].function, lines[open.back()].is_guarded};
    line.statement = statement;
    const auto words = words_in(statement.code);
    const auto def = std::ranges::find(words, "def");
    if (line.function.empty() && words.end() - def > 1) line.function = def[1];
    line.is_guarded |= (starts_with_word(statement, "try") && gets_over_failure(statements, i)) ||
                       (starts_with_word(statement, "with") && has(words, "suppress")) ||
                       (starts_with_word(statement, "if") && !has(words, "not") &&
                        (has(words, "TYPE_CHECKING") || has(words, "__name__")));
    lines.push_back(std::move(line));
    open.push_back(i);
  }
  return lines;
}

std::string PackageSource::module_of(const std::string& path) const {
  const auto root =
      std::ranges::find_if(roots_, [&](const std::string& one) { return is_within(path, one); });
  return root == roots_.end() ? "" : module_at(*root, path);
}

bool PackageSource::opens_by_name(std::string_view library) const {
  const std::string name(link_name(library));
  return std::ranges::any_of(files_, [&](const File& file) {
    const std::string_view text = file.content.bytes;
    return contains(text, "CDLL(") &&
           (contains(text, '"' + name + '"') || contains(text, '\'' + name + '\'') ||
            contains(text, "lib" + name + ".so"));
  });
}

std::optional<Usage> PackageSource::follow_in_function(const File& file, const Line& line,
                                                       std::string_view source, Strings& followed) const {
  const PythonStatement& statement = line.statement;
  const bool is_test = starts_with_word(statement, "if") && trim(statement.code).ends_with(':') &&
                       !contains(statement.code, ":=");
  if (is_test && source.empty() && only_works_on_paths(statement.code, "") && statement.strings.empty())
    return Usage{OnRequest};
  const std::string name(variable_set_by(statement, source));
  if (name.empty() || followed.size() >= kMostFollowed) return std::nullopt;
  const std::string key = file.path + ':' + line.function + '.' + name;
  if (has(followed, key)) return Usage{OnRequest};
  followed.push_back(key);
  const auto tells_outcome = [&](const Line& other) {
    return other.function == line.function && may_tell_outcome(other.statement);
  };
  Usage usage;
  for (const Line& other : *file.lines) {
    if (&other == &line || other.function != line.function || !uses_variable(other.statement, name)) continue;
    if (other.is_guarded && std::ranges::any_of(*file.lines, tells_outcome)) return std::nullopt;
    usage.merge(follow(file, other, "", followed));
  }
  return usage.kind == Unmentioned ? std::nullopt : std::optional(usage);
}

Usage PackageSource::follow(const File& file, const Line& line, std::string_view source,
                            Strings& followed) const {
  const std::string code = lowercase(line.statement.code);
  // LazyLoader and its kin are told a name, and import nothing yet.
  if (line.is_guarded || (contains(code, "lazy") && !line.statement.strings.empty())) return {OnRequest};
  if (!line.function.empty()) {
    if (const auto usage = follow_in_function(file, line, source, followed)) return *usage;
  }
  const std::string module = module_of(file.path);
  const std::string_view constant = line.function.empty() ? variable_set_by(line.statement, "") : "";
  const bool is_of_module = line.function.empty() && constant.empty();
  if (is_of_module && !contains(module, "._")) return {OnImport, {file.path}};
  const std::string name =
      is_of_module ? module.substr(module.rfind('.') + 1) : std::string(constant) + line.function;
  const bool returns_path =
      starts_with_word(line.statement, "return") && only_works_on_paths(line.statement.code, source);
  const std::string key = file.path + (returns_path ? '=' : ':') + name;
  if (has(followed, key) || name.ends_with("__")) return {OnRequest};
  if (followed.size() >= kMostFollowed) return {OnImport};
  followed.push_back(key);
  const auto uses = [&](const Line& other) {
    if (is_of_module) return imports(other.statement, name);
    if (constant.empty()) return other.function != name && calls(other.statement, name);
    return uses_variable(other.statement, name);
  };
  Usage usage = search(name, uses, followed, returns_path ? name : "");
  if (usage.kind == Unmentioned) usage = is_of_module ? Usage{OnImport, {file.path}} : Usage{OnRequest};
  return usage;
}

Usage PackageSource::search(std::string_view word, const Test& mentions, Strings& followed,
                            std::string_view source) const {
  Usage usage;
  for (const File& file : files_) {
    if (!contains(file.content.bytes, word)) continue;
    if (!file.lines) file.lines = lines_of(file.content.bytes);
    for (const Line& line : *file.lines) {
      if (mentions(line)) usage.merge(follow(file, line, source, followed));
    }
  }
  return usage;
}

Usage PackageSource::usage_of(const std::string& path) const {
  const ModuleFile file(path);
  const auto [known, is_new] = usages_.try_emplace({std::string(file.module), file.is_tagged()});
  if (is_new) known->second = usage_by_name(file.module, file.is_tagged());
  return known->second;
}

Usage PackageSource::usage_by_name(std::string_view name, bool is_tagged) const {
  // A wrapper may add the `lib` itself.
  const std::string_view bare = name.starts_with("lib") && name.size() > 3 ? name.substr(3) : name;
  Strings followed;
  Usage usage = search(
      bare,
      [&](const Line& line) {
        return imports(line.statement, name) || has_string(line.statement, [&](std::string_view string) {
                 return string == bare || has(tokens(string, "./{}%*"), name);
               });
      },
      followed);
  // Users import a public module themselves, and a list of names such as __all__ does not make it optional.
  const bool is_public_module = is_tagged && !name.starts_with('_');
  if (usage.kind != OnRequest || !is_public_module) return usage;
  followed.clear();
  return search(name, [&](const Line& line) { return imports(line.statement, name); }, followed);
}

Usage PackageSource::usage_of_prefix(std::string_view start) const {
  Strings followed;
  return search(
      start,
      [&](const Line& line) {
        return has_string(line.statement, [&](std::string_view string) { return contains(string, start); });
      },
      followed);
}

}  // namespace ldwhy
