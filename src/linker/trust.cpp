#include "linker/trust.hpp"

#include "os/this_process.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace ldwhy::linking {
namespace {

// Drivers have too many ways to start a program, and gcc takes abbreviations, so the others are refused.
constexpr std::string_view kPlainOptions =
    "-l* -L* -o* -O* -g* -f* -m* -W* -D* -U* -I* -i* -J* -M* -T* -R* -u* -e* -z* -x* -A* -F* -G* -Q* -no* "
    "-d? -C -CC -H -N -P -Z -n -p -r -s -t -v -w -ansi -aux-info* -canonical-prefixes -cl-* -coverage "
    "-cpp -cxx-isystem* -dependency-file -dumpbase* -dumpdir -integrated-as -pass-exit-codes -pedantic* "
    "-pg -pie -pipe -posix -profile -pthread* -rdynamic -rpath -rtlib=* -save-stats* -save-temps* "
    "-serialize-diagnostics -shared* -static* -std* -symbolic -target -time -time=* -traditional* "
    "-trigraphs -Xanalyzer -Xarch_device -Xarch_host -Xassembler -Xclang -Xclang=* -Xlinker "
    "-Xpreprocessor --all-warnings --ansi --assert* --comments* --coverage --debug --debug=* "
    "--define-macro* --driver-mode=g++ --driver-mode=gcc --embed-dir=* --entry* --extra-warnings "
    "--force-link* --imacros* --include* --library-directory* --machine* --no-* --optimize* --output* "
    "--param* --pass-exit-codes --pedantic* --pie --pipe --profile --rtlib* --save-stats* --save-temps* "
    "--serialize-diagnostics --shared --signed-char --static* --std* --symbolic --sysroot* "
    "--system-header-prefix=* --target* --time --trace-includes --traditional* --trigraphs "
    "--undefine-macro* --unsigned-char --unwindlib=* --verbose --warn-* --write-*dependencies "
    "--*-no-unused-arguments --*-prefix-map=*";
// Among those, the ones that start a program, or pass on words that might.
constexpr std::string_view kOptionsThatRun =
    "-fplugin* -fmodule-mapper* -fcompare-debug=* -foffload* -fopenmp-targets* -fthinlto-distributor* "
    "-fembed-offload* -?@* -[!D]*[=,]@* --target=*/* -gcc-toolchain -gen-*";
constexpr std::string_view kOptionsThatOnlySeemToRun = "-foffload=disable -fopenmp-targets=";
// LLVM's own options, such as -load and -load-pass-plugin.
constexpr std::string_view kValuesThatRun = "-load* --load* -*plugin* @* load*";
constexpr std::string_view kPlainSettings =
    "LC_*=* LANG=* TZ=* SOURCE_DATE_EPOCH=* LD_RUN_PATH=* *CCACHE_*=*";

bool is_system_place(std::string_view real_path) {
  return matches_any_glob("/usr/* /bin/* /lib/* /lib32/* /lib64/* /nix/store/* /gnu/store/*", real_path) &&
         !matches_any_glob("/usr/src/* /usr/local/src/*", real_path);
}

bool is_plain(std::string_view option) {
  return matches_any_glob(kOptionsThatOnlySeemToRun, option) ||
         (matches_any_glob(kPlainOptions, option) && !matches_any_glob(kOptionsThatRun, option));
}

// The preprocessor is the compiler proper, so -Wp can load what any option can.
bool is_plain_for_preprocessor(std::string_view word) {
  if (matches_any_glob("@* -?@*", word)) return false;
  return matches_any_glob("[!-]* -[DUI]*", word) ||
         (is_plain(word) && !matches_any_glob(kValuesThatRun, word));
}

}  // namespace

std::string_view value_of(const char* name, const Strings& settings) {
  for (const std::string_view setting : settings) {
    if (setting.starts_with(format("{}=", name))) return setting.substr(setting.find('=') + 1);
  }
  return own_variable(name).value_or("");
}

Trust::Trust(const FileTree& files, const LinkCommand& command, const Strings& trusted_paths,
             std::string_view search_path)
    : files_(files), command_(command) {
  for (const std::string& path : trusted_paths) named_.push_back(files.canonical(path));
  for (const std::string& source : command.examined.sources) {
    if (!is_named(source)) doubted_.push_back(files.canonical(source));
  }
  for (const std::string_view entry : split(search_path.empty() ? "/bin:/usr/bin" : search_path, ":")) {
    const std::string folder = files.absolute(command.locate(entry));
    if (doubted_.empty() || is_named(folder) || (is_absolute(entry) && !is_examined(files.canonical(folder))))
      program_folders_.push_back(folder);
  }
}

bool Trust::is_named(const std::string& path) const {
  const std::string real = files_.canonical(path);
  return std::ranges::any_of(named_, [&](const std::string& top) { return is_within(real, top); });
}

bool Trust::is_examined(const std::string& real_path) const {
  return std::ranges::any_of(doubted_, [&](const std::string& top) { return is_within(real_path, top); });
}

// It goes by the folder, not by where a link leads: a driver takes its helpers from beside the link.
bool Trust::is_installed(const std::string& path) const {
  const auto folder = files_.real_path(files_.is_directory(path) ? path : std::string(directory_of(path)));
  if (!folder || is_examined(*folder) || is_examined(files_.canonical(path))) return false;
  return is_system_place(*folder + '/') ||
         std::ranges::any_of(program_folders_,
                             [&](const std::string& known) { return files_.is_same_file(known, *folder); });
}

void Trust::refuse(std::string_view what, const std::string& path) const {
  Strings options;
  for (const std::string& one : path.empty() ? doubted_ : std::vector{files_.absolute(path)})
    append(options, {"--trust", files_.shown(one)});
  throw UsageError(format("only the examined files name {}, so ldwhy does not run it; to allow that, pass {}",
                          what, shell_command(options)));
}

std::string Trust::look_up(const std::string& name) const {
  return find_in_folders(program_folders_, name, [&](const std::string& path) {
    return disk::is_program(path) && (is_named(path) || !is_examined(files_.canonical(path)));
  });
}

std::string Trust::find_program(const std::string& name, const Strings& settings) const {
  const bool is_doubted = !doubted_.empty() && command_.examined.first_word == 0;
  for (const std::string& setting : settings) {
    if (is_doubted && !matches_any_glob(kPlainSettings, setting))
      refuse("a command with " + shell_quoted(setting));
  }
  if (has_slash(name)) {
    std::string path = files_.absolute(command_.locate(name));
    if (is_doubted && !is_named(path) && !is_installed(path)) refuse(name, path);
    return path;
  }
  if (std::string found = look_up(name); !found.empty()) return found;
  throw UsageError(format("{}: No such file or directory", name));
}

Strings Trust::precautions(const Strings& user_settings) const {
  if (doubted_.empty()) return {};
  // gcc's parallel LTO writes the command's words into a makefile without quoting them.
  Strings settings{"PATH=" + join(program_folders_, ":"), "MAKE=false"};
  for (const char* name : {"LD_LIBRARY_PATH", "LD_PRELOAD", "LD_AUDIT", "LIBRARY_PATH", "COMPILER_PATH",
                           "GCC_EXEC_PREFIX", "PYTHONPATH"}) {
    Strings entries;
    for (const std::string_view entry : tokens(value_of(name, user_settings), ":")) {
      if (is_absolute(entry)) entries.emplace_back(entry);
    }
    settings.push_back(entries.empty() ? name : format("{}={}", name, join(entries, ":")));
  }
  return settings;
}

// The target and the sysroot steer clang's search for it.
void Trust::check_linker(const std::string& linker, const std::string& driver) const {
  const std::string path = files_.absolute(command_.locate(linker));
  if (doubted_.empty() || is_named(path)) return;
  const std::string real = files_.canonical(path);
  const std::string prefix(directory_of(directory_of(files_.canonical(driver))));
  const bool is_drivers_own = prefix != "/" && is_within(real, prefix) && !is_examined(real);
  if (find_link_program({linker}).second != ProgramKind::Linker || !(is_drivers_own || is_installed(path)))
    refuse("the linker " + linker, path);
}

void Trust::check_place(std::string_view option, const std::string& path) const {
  const std::string place = command_.locate(path);
  if (!is_named(place) && !is_installed(place)) refuse(format("what {} {} holds", option, path), place);
}

// -B is put before the name of each tool. One that leads to nothing is harmless, as a stray -Bstatic is.
void Trust::check_tool_prefix(const std::string& prefix) const {
  const std::string place = files_.absolute(command_.locate(prefix));
  if (files_.is_directory(place)) return check_place("-B", prefix);
  if (prefix.ends_with('/')) return;
  const std::string folder(directory_of(place));
  const auto entries = files_.list(folder);
  if (!entries && files_.exists(folder)) check_place("-B", folder);
  for (const DirectoryEntry& entry : entries.or_empty()) {
    if (entry.name.starts_with(base_name(place))) check_place("-B", join_path(folder, entry.name));
  }
}

void Trust::check_driver_option(std::string_view option, const std::string& next, bool has_sysroot) const {
  const size_t equals = option.find('=');
  const std::string_view name = option.substr(0, equals);
  const std::string value(equals == std::string_view::npos ? next : option.substr(equals + 1));
  if (option.starts_with("-B")) {
    check_tool_prefix(option == "-B" ? next : std::string(option.substr(2)));
  } else if (name == "-specs" || name == "--specs") {
    // A bare name that is not here is one of the compiler's own, or the sysroot's.
    if (has_slash(value) || files_.exists(command_.locate(value))) return check_place(name, value);
    if (has_sysroot) refuse(format("what {} {} holds", name, value));
  } else if (name == "-fplugin" || name == "-fpass-plugin") {
    if (!has_slash(value) || !is_named(command_.locate(value)))
      refuse("the plugin " + value, has_slash(value) ? command_.locate(value) : "");
  } else if (name == "--ld-path" || name == "-fuse-ld") {
    if (has_slash(value)) check_place(name, value);
  } else if (matches_any_glob("--gcc-toolchain --gcc-install-dir -resource-dir --config", name)) {
    check_place(name, value);
  } else if (!is_plain(option) ||
             (option.starts_with("-Wp,") &&
              !std::ranges::all_of(tokens(option.substr(4), ","), is_plain_for_preprocessor)) ||
             (matches_any_glob("-Xclang -mllvm", name) && matches_any_glob(kValuesThatRun, value)) ||
             (name == "-target" && has_slash(value)) || (has_sysroot && name.ends_with("no-integrated-as"))) {
    refuse("a command with " + shell_quoted(option));
  }
}

void Trust::check_linker_option(std::string_view word, const std::string& next) const {
  const LinkerOption option(word);
  const std::string value(option.value.value_or(next));
  if (option.is("plugin", 3) || option.is("load-pass-plugin") || option.is("error-handling-script", 7) ||
      option.is("thinlto-distributor") || option.is("thinlto-remote-compiler")) {
    if (!has_slash(value) || !is_named(command_.locate(value)))
      refuse(format("what --{} {} holds", option.name, value),
             has_slash(value) ? command_.locate(value) : "");
  } else if (word.starts_with("-B") && word.size() > 2) {
    if (has_slash(word)) check_tool_prefix(std::string(word.substr(2)));
  } else if (option.is("run") || option.is("fuse-ld") ||
             ((option.is("plugin-opt", 7) || option.is("mllvm")) &&
              matches_any_glob(kValuesThatRun, value))) {
    refuse("a command with " + shell_quoted(word));
  }
}

void Trust::check_arguments(const PassedWords& words) const {
  if (doubted_.empty()) return;
  const bool has_sysroot =
      std::ranges::any_of(words, [](const PassedWord& word) { return word.text.starts_with("--sysroot"); });
  for (size_t i = 0; i < words.size(); ++i) {
    const std::string& word = words[i].text;
    const std::string next = i + 1 < words.size() ? words[i + 1].text : "";
    if (!word.starts_with('-')) continue;
    // Drivers disagree on which options take a value, so a value must pass as an option too.
    const bool is_llvms =
        i > 0 && matches_any_glob("-Xclang -mllvm", words[i - 1].text) && !word.starts_with("-B");
    if (words[i].is_for_linker()) {
      check_linker_option(word, next);
    } else if (words[i].route != PassedWord::Route::Value || !is_llvms) {
      check_driver_option(word, next, has_sysroot);
    }
  }
}

}  // namespace ldwhy::linking
