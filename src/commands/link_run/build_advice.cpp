#include "commands/link_run/build_advice.hpp"

#include "findings/facts/build_steps.hpp"
#include "knowledge/library_names.hpp"
#include "python/modules.hpp"
#include "support/format.hpp"

namespace ldwhy::linking {
namespace {

// The first that matches.
std::string word_like(const Launch& launch, std::string_view globs) {
  const auto found = std::ranges::find_if(
      launch.words, [&](const PassedWord& word) { return matches_any_glob(globs, word.text); });
  return found == launch.words.end() ? "" : found->text;
}

bool is_of_rustc(const Launch& launch) { return !word_like(launch, "*.rlib *.rcgu.o").empty(); }

std::optional<Remedy> advice_for_cargo(const Strings& flags) {
  Strings lines;
  for (const std::string& flag : flags) {
    if (!matches_glob("-l[!:]*", flag)) return std::nullopt;
    lines.push_back("cargo:rustc-link-lib=" + flag.substr(2));
  }
  return remedy::add_in_build_script(lines);
}

// libfoo_la_LIBADD, for libfoo.la or the .libs/libfoo.so.1.0.0 that libtool makes of it.
std::string automake_variable(const Launch& launch) {
  std::string name(base_name(launch.output));
  const bool is_library = launch.asks_for_shared || name.ends_with(".la");
  if (is_library && !name.ends_with(".la")) {
    name = name.substr(0, name.find(".so"));
    // -release puts a number with dots into the file's name only.
    if (matches_glob("*-[0-9]*.*", name)) name.resize(name.rfind('-'));
    name += ".la";
  }
  std::ranges::replace_if(name, [](char c) { return !is_identifier_char(c); }, '_');
  return name + (is_library ? "_LIBADD" : "_LDADD");
}

bool is_in_libtool_folder(std::string_view path) { return base_name(directory_of(path)) == ".libs"; }

// A library of the same tree is named by its .la file, so that it is built first and found once installed.
std::optional<Remedy> advice_for_automake(const FileTree& files, const Launch& launch, Strings words) {
  for (std::string& word : words) {
    if (word.starts_with("-l")) continue;
    if (!is_in_libtool_folder(word)) return std::nullopt;
    word = format("{}lib{}.la", word.substr(0, word.rfind(".libs/")), library_stem(word));
    if (!files.exists(word)) return std::nullopt;
  }
  return remedy::add_in_automake(automake_variable(launch), words);
}

bool are_library_flags(const Strings& words) {
  return std::ranges::all_of(words, [](const std::string& word) { return word.starts_with("-l"); });
}

Strings each_between(char quote, const Strings& flags) {
  Strings items;
  for (const std::string& flag : flags) items.push_back(quote + flag + quote);
  return items;
}

std::optional<Remedy> advice_to_add(const FileTree& files, const Launch& launch, const Strings& flags) {
  if (is_of_rustc(launch)) return advice_for_cargo(flags);
  if (launch.tool == Launch::Tool::Libtool || is_in_libtool_folder(launch.output))
    return advice_for_automake(files, launch, flags);
  if (!are_library_flags(flags)) return std::nullopt;
  const auto is_of_meson = [&](const PassedWord& word) {
    return word.text.starts_with(launch.output + ".p/");
  };
  if (std::ranges::any_of(launch.words, is_of_meson))
    return remedy::add_in_meson(launch.output, each_between('\'', flags));
  // The target's own objects come before those of object libraries.
  if (const std::string object = word_like(launch, "*CMakeFiles/*.dir/*.o"); !object.empty()) {
    const std::string_view folder = std::string_view(object).substr(0, object.find(".dir/"));
    return remedy::add_in_cmake(base_name(folder), flags);
  }
  if (word_like(launch, "build/temp.*.o */build/temp.*.o *.build-temp/*.o").empty()) return std::nullopt;
  return remedy::add_in_setuptools(each_between('"', flags));
}

// `app_*` for app_log and app_exit.
std::string glob_for(const std::vector<SymbolName>& symbols) {
  std::string_view common = symbols[0].name;
  if (symbols.size() == 1) return std::string(common);
  for (const SymbolName& symbol : symbols)
    common = {common.begin(), std::ranges::mismatch(common, symbol.name).in1};
  return common.size() < 2 || common.starts_with("_Z") ? "GLOB" : std::string(common) + '*';
}

}  // namespace

void advise_for_build(const FileTree& files, const Launch& launch, Target& target) {
  // These commands name files that are gone once the step ends, and nobody typed them.
  if (is_of_rustc(launch) || launch.tool == Launch::Tool::Libtool || launch.tool == Launch::Tool::Nvcc)
    target.corrected_command.clear();
  for (Finding& finding : target.findings) {
    if (!is_error(finding) || finding.symbols.empty()) continue;
    const bool adds_words = finding.cause == Cause::Underlinked && finding.changes.size() == 1;
    const bool adds_libraries = adds_words && are_library_flags(finding.changes[0].words);
    if (const auto advice =
            adds_words ? advice_to_add(files, launch, finding.changes[0].words) : std::nullopt)
      finding.remedies.insert(finding.remedies.begin(), *advice);
    const bool is_python = is_python_api(finding.symbols[0].name) && !ModuleFile(launch.output).is_tagged();
    // A plugin of the project's own finds the definition in an object file of its program.
    const bool may_be_hosts = is_python || (finding.holder.empty() && !adds_libraries) ||
                              finding.cause == Cause::NeverDefined || finding.cause == Cause::Unexplained;
    if (may_be_hosts && finding.cause != Cause::DuplicateSymbol && finding.cause != Cause::NotPic &&
        (launch.asks_for_shared || launch.output.ends_with(".la")))
      finding.add(remedy::allow_host_symbols(glob_for(finding.symbols), is_python));
  }
}

}  // namespace ldwhy::linking
