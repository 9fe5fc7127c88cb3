#include "port/flags.hpp"

#include "knowledge/x86.hpp"
#include "os/disk.hpp"
#include "port/checks/compiler_warnings.hpp"
#include "port/syntax/names.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace ldwhy::port {
namespace {

constexpr std::string_view kKept =
    "-ansi -pthread -trigraphs -nostdinc -nostdinc++ -O -O0 -O1 -O2 -O3 -Os -Og -Oz -Ofast -fPIC -fpic -fPIE "
    "-fpie "
    "-fsigned-char -funsigned-char -fno-signed-char -fno-unsigned-char -fexceptions -fno-exceptions -frtti "
    "-fno-rtti "
    "-fshort-enums -fshort-wchar -fpack-struct -fms-extensions -fgnu89-inline -ffreestanding -fchar8_t "
    "-fno-char8_t "
    "-fno-operator-names -ffast-math -fno-access-control -fsized-deallocation -faligned-new -fblocks";
constexpr std::string_view kDroppedWithValue =
    "-o -MF -MT -MQ -MJ -L -l -T -u -z -B -Xlinker -Xassembler -mllvm --param -target -arch -include-pch "
    "-isysroot "
    "-dumpdir -dumpbase -dumpbase-ext -aux-info -wrapper";

Language language_of(const Compilation& compilation, std::string_view chosen) {
  if (chosen == "c" || chosen == "c-header") return Language::C;
  if (chosen == "c++" || chosen == "c++-header") return Language::Cxx;
  if (chosen == "assembler") return Language::Assembly;
  if (chosen == "assembler-with-cpp") return Language::PreprocessedAssembly;
  if (!chosen.empty() && chosen != "none") return Language::Other;
  const std::string_view name = base_name(compilation.path);
  const std::string_view ending = name.substr(name.rfind('.') + 1);
  if (is_one_of(ending, "c h i")) {
    const auto wants_cxx = [](const std::string& flag) {
      return flag.starts_with("-std=") && contains(flag, "++");
    };
    const bool is_cxx = contains(base_name(compilation.compiler), "++") ||
                        (ending == "h" && std::ranges::any_of(compilation.flags, wants_cxx));
    return is_cxx ? Language::Cxx : Language::C;
  }
  if (is_one_of(ending, "cc cpp cxx c++ cp C CPP ii hh hpp hxx h++ H")) return Language::Cxx;
  if (is_one_of(ending, "S sx")) return Language::PreprocessedAssembly;
  return is_one_of(ending, "s asm") ? Language::Assembly : Language::Other;
}

// Flags that were wrapped for the preprocessor, or for clang's front end, stand for themselves.
Strings unwrapped(const Strings& flags) {
  Strings words;
  for (const std::string& flag : flags) {
    if (flag.starts_with("-Wp,")) {
      for (const std::string_view part : tokens(std::string_view(flag).substr(4), ","))
        words.emplace_back(part);
    } else if (flag != "-Xclang" && flag != "-Xpreprocessor") {
      words.push_back(flag);
    }
  }
  return words;
}

class Translator {
 public:
  Translator(const Compilation& compilation, const Machine& machine)
      : compilation_(compilation), machine_(machine), words_(unwrapped(compilation.flags)) {}

  Flags run() {
    for (; next_ < words_.size(); ++next_) {
      if (!take_with_value()) take_alone(words_[next_]);
    }
    flags_.language = language_of(compilation_, language_);
    const bool is_cxx = flags_.language == Language::Cxx;
    if (!standard_.empty() && contains(standard_, "++") == is_cxx) flags_.common.push_back(standard_);
    append(flags_.common,
           {"-x", is_cxx ? "c++" : "c", "-ferror-limit=0", "-ftemplate-backtrace-limit=0",
            "-fno-spell-checking", "-Wno-everything", "-Wimplicit-function-declaration",
            "-Wno-error=implicit-function-declaration", "-Wc++11-narrowing", "-Wunknown-pragmas"});
    if (flags_.language == Language::PreprocessedAssembly) flags_.common.emplace_back("-D__ASSEMBLER__");
    if (machine_.is_32_bit) {
      for (const WidthWarning& warning : kWidthWarnings) flags_.common.emplace_back(warning.option);
    }
    add_fatal_warnings();
    return std::move(flags_);
  }

 private:
  // They stay warnings for clang, and are turned on only where the build makes errors of them.
  void add_fatal_warnings() {
    for (const SharedWarning& warning : kSharedWarnings) {
      const std::string name(warning.name);
      bool is_on = false;
      bool is_fatal = false;
      std::optional<bool> is_fatal_by_name;
      for (const std::string& word : words_) {
        is_on = is_on || word == warning.group || word == "-W" + name || word == "-Werror=" + name;
        if (word == "-Werror" || word == "-Wno-error") is_fatal = word == "-Werror";
        if (word == "-Werror=" + name || word == "-Wno-error=" + name)
          is_fatal_by_name = word.starts_with("-Werror");
      }
      const bool is_off = has(words_, "-w") || has(words_, "-Wno-" + name) ||
                          (name.starts_with("unused") && has(words_, "-Wno-unused"));
      if (is_on && !is_off && is_fatal_by_name.value_or(is_fatal)) flags_.common.push_back("-W" + name);
    }
  }

  // Takes `-Ivalue`, `-I value` or `--name=value`.
  std::optional<std::string> value_of(std::string_view option) {
    const std::string& word = words_[next_];
    if (!word.starts_with(option)) return std::nullopt;
    if (word.size() == option.size()) return next_ + 1 < words_.size() ? words_[++next_] : "";
    return word.substr(option.size() + (option.starts_with("--") ? 1 : 0));
  }

  // libclang's -working-directory would change that of every thread.
  std::string absolute(const std::string& path) const {
    return is_absolute(path) ? path : join_path(compilation_.directory, path);
  }

  void add_folder(const std::string& option, const std::string& folder) {
    const std::string path = without_dots(absolute(folder));
    // These come last anyway; any earlier, the build machine's C library would hide the target's.
    if (path == "/usr/include" || path == "/usr/include/" LDWHY_HOST_MULTIARCH) return;
    const bool is_installed = is_within(path, "/usr/include") || is_within(path, "/usr/lib");
    append(flags_.common, {is_installed && option == "-I" ? "-isystem" : option, absolute(folder)});
  }

  bool take_with_value() {
    if (is_one_of(words_[next_], kDroppedWithValue)) {
      ++next_;
      return true;
    }
    for (const char* option : {"-I", "-isystem", "-iquote", "-idirafter"}) {
      if (const auto folder = value_of(option)) return add_folder(option, *folder), true;
    }
    for (const char* option : {"-D", "-U"}) {
      if (const auto name = value_of(option)) return append(flags_.common, {option, *name}), true;
    }
    for (const char* option : {"-include", "-imacros"}) {
      const auto file = value_of(option);
      if (!file) continue;
      // Past the driver, which would pick up a header that GCC has precompiled.
      append(flags_.common,
             {"-Xclang", option, "-Xclang", disk::status(absolute(*file)) ? absolute(*file) : *file});
      return true;
    }
    if (const auto root = value_of("--sysroot"))
      return flags_.host_only.push_back("--sysroot=" + absolute(*root)), true;
    if (const auto language = value_of("-x")) return language_ = *language, true;
    return false;
  }

  void take_alone(const std::string& flag) {
    if (flag.starts_with("-std=") || flag.starts_with("--std=")) standard_ = flag;
    if (is_one_of(flag, kKept) || flag.starts_with("-fpack-struct=") ||
        flag.starts_with("-ftemplate-depth=") || flag.starts_with("-fconstexpr-depth=")) {
      flags_.common.push_back(flag);
    }
    if (flag == "-funsigned-char" || flag == "-fno-signed-char")
      flags_.common.emplace_back("-DLDWHY_CHAR_SIGN_IS_CHOSEN");
    // libclang hides the bodies of OpenMP regions. GCC's omp.h gives `malloc` arguments that clang lacks.
    if (flag == "-fopenmp" || flag.starts_with("-fopenmp="))
      append(flags_.common, {"-D_OPENMP=201511", "-D__malloc__(...)=__malloc__"});
    const bool has_no_64_bit_flag = !machine_.is_x86 && !machine_.is_big_endian && machine_.name != "ppc64le";
    if (flag == "-m64" && has_no_64_bit_flag) flags_.x86.push_back(flag);
    if (is_one_of(flag, "-march=native -mtune=native -mcpu=native") && !machine_.is_x86)
      add_once(flags_.native, flag);
    if (flag == "-march=native") (machine_.is_x86 ? flags_.common : flags_.host_only).push_back(flag);
    if (!is_x86_feature_option(flag)) return;
    if (!machine_.is_x86) add_once(flags_.x86, flag);
    const bool defines_macros =
        !flag.starts_with("-mtune") && !flag.starts_with("-mfpmath") && !contains(flag, "-split-");
    if (defines_macros) (machine_.is_x86 ? flags_.common : flags_.host_only).push_back(flag);
  }

  const Compilation& compilation_;
  const Machine& machine_;
  Strings words_;
  size_t next_ = 0;
  std::string language_;
  std::string standard_;
  Flags flags_;
};

}  // namespace

Flags translate_flags(const Compilation& compilation, const Machine& machine) {
  return Translator(compilation, machine).run();
}

}  // namespace ldwhy::port
