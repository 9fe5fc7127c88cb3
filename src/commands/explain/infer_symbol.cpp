#include <array>

#include "commands/explain/inference.hpp"
#include "commands/explain/log_cursor.hpp"
#include "commands/explain/symbol_search.hpp"
#include "knowledge/library_names.hpp"
#include "knowledge/releases.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"
#include "symbols/cxx_names.hpp"
#include "symbols/demangle.hpp"

namespace ldwhy {
namespace {

using Kind = SymbolMatch::Kind;

class SymbolInference {
 public:
  SymbolInference(const PastedError& error, const ThisMachine& here, Finding& finding)
      : error_(error),
        here_(here),
        finding_(finding),
        is_link_(is_from_build(error.complaint)),
        match_(search_symbol(error.symbol, here)),
        user_(name_or(error.object, is_link_ ? "the code" : "a library")),
        library_(match_.library ? base_name(*match_.library->path) : ""),
        declaration_(demangle(match_.kind == Kind::Start ? match_.offered : error.symbol)) {}

  void run() {
    finding_.symbols = {{.name = error_.symbol, .version = error_.version}};
    describe_name();
    if (!by_c_library() && !by_python() && !by_version() && !by_near_miss() && !by_definition())
      by_name_alone();
  }

 private:
  void say(std::string sentence) { finding_.evidence.push_back(std::move(sentence)); }
  bool conclude(Cause cause, std::string message, std::vector<Fix> fixes) {
    finding_.cause = cause;
    finding_.message = std::move(message);
    finding_.fixes = std::move(fixes);
    finding_.root = library_.empty() ? format("{} {}", user_, scope()) : format("{} {}", user_, library_);
    return true;
  }
  bool is_defined_here() const { return match_.kind >= Kind::Start; }
  bool is_cxx() const {
    return is_mangled(error_.symbol) || declaration_.find_first_of("(: ") != std::string::npos;
  }

  // The outermost namespace or class, or a C name's prefix.
  std::string scope() const {
    if (is_mangled(error_.symbol) || !is_cxx()) return std::string(name_family(error_.symbol));
    const std::string name = declaration_.substr(0, declaration_.find_first_of("(<"));
    const size_t start = name.rfind(' ') + 1;
    return name.substr(start, name.find("::", start) - start);
  }

  void describe_name() {
    if (is_cut_short(error_.symbol)) {
      const NamePath path = name_path(error_.symbol);
      const std::string start = join({path.parts.begin(), path.parts.end()}, "::");
      say(start.empty() ? "The name is cut short."
                        : format("The name is cut short; it starts as {}.", start));
    } else if (is_mangled(error_.symbol)) {
      say(format("The symbol is {}.", readable_with_abi(error_.symbol)));
    }
    const StringAbi abi = string_abi_of(error_.symbol);
    if (abi == StringAbi::Libcxx) {
      say(format("Its name shows that {} was compiled against libc++, not libstdc++.", user_));
    } else if (abi != StringAbi::Unknown) {
      say(format("Its name shows that {} was compiled for the {} string ABI, _GLIBCXX_USE_CXX11_ABI={}.",
                 user_, abi == StringAbi::New ? "new" : "old", abi == StringAbi::New ? 1 : 0));
    }
    if (is_defined_here()) {
      say(format("On this machine {} defines {}{}.", here_.describe(*match_.library->path),
                 match_.kind == Kind::Start ? readable(match_.offered) + ", which starts so" : "it",
                 match_.version.empty() ? "" : format(", in version {}", match_.version)));
    }
  }

  bool by_c_library() {
    if (error_.complaint != Complaint::UndefinedUnderMusl) return false;
    const bool is_of_glibc = is_defined_here()
                                 ? is_part_of_c_library(library_)
                                 : error_.symbol.starts_with("__") && error_.symbol.ends_with("_chk");
    if (!is_of_glibc) return false;
    say("The message is from musl's loader, as on Alpine, and the name is one of glibc's.");
    library_ = "glibc";
    return conclude(Cause::WrongLibc, format("{} was built for glibc, and is loaded under musl", user_),
                    {{format("use a build of {} for musl, such as a musllinux wheel", user_)},
                     {"use a base image with glibc, such as Debian's"}});
  }

  bool by_python() {
    const std::string_view name =
        std::string_view(error_.symbol).substr(error_.symbol.starts_with('_') ? 1 : 0);
    if (!name.starts_with("Py") || name.size() < 3 || is_lower(name[2]) || is_link_) return false;
    say("The name belongs to Python's C API, which changes with each release.");
    return conclude(Cause::PythonMismatch,
                    format("{} was built for another Python than the one that loads it", user_),
                    {{format("reinstall or rebuild {} with the interpreter that runs it", user_)},
                     {"if a program embeds Python, have it load libpython with RTLD_GLOBAL"}});
  }

  bool by_version() {
    if (error_.version.empty()) return false;
    const std::string provider = name_or(error_.library, library_.empty() ? "its library" : library_);
    if (const std::string history = history_of(error_.version); !history.empty()) {
      say(history);
      return conclude(Cause::RuntimeTooOld,
                      format("{} needs a newer {} than the one in use", user_, provider),
                      {{format("use the runtime of {} or later", release_that_introduced(error_.version))},
                       {format("rebuild {} on the oldest system that it must run on", user_)}});
    }
    say(format("It asks for version {}, so it was linked against a copy of {} that has the symbol.",
               error_.version, provider));
    return conclude(
        Cause::WrongCopy, format("{} meets another copy of {} than it was built against", user_, provider),
        {{format("take the other copy of {} out of the search path; look at LD_LIBRARY_PATH first",
                 provider)},
         {format("install the release of {} that {} was built against", provider, user_)}});
  }

  bool by_near_miss() {
    if (match_.kind == Kind::None || is_defined_here()) return false;
    const std::string owner = here_.describe(*match_.library->path);
    finding_.near_misses = {{readable_with_abi(error_.symbol), readable_with_abi(match_.offered)}};
    if (match_.kind == Kind::OtherLinkage) {
      say(format("On this machine {} defines it with {} linkage.", owner, is_cxx() ? "C" : "C++"));
      return conclude(
          Cause::CLinkage, format("{} and {} disagree on whether a name is C or C++", user_, library_),
          {{format("declare it extern \"C\" where {} is compiled", is_cxx() ? user_ : library_)}});
    }
    if (match_.kind == Kind::OtherAbi) {
      const StringAbi theirs = string_abi_of(match_.offered);
      say(format("On this machine {} defines the same function under another ABI.", owner));
      const bool is_of_library =
          theirs == StringAbi::Libcxx || string_abi_of(error_.symbol) == StringAbi::Libcxx;
      const std::string flag =
          is_of_library ? format("-stdlib={}", theirs == StringAbi::Libcxx ? "libc++" : "libstdc++")
                        : format("-D_GLIBCXX_USE_CXX11_ABI={}", theirs == StringAbi::New ? 1 : 0);
      return conclude(Cause::CxxAbi, format("{} and {} use different C++ ABIs", user_, library_),
                      {{format("rebuild {} with {}", user_, flag)}});
    }
    say(format("On this machine {} has that function with another signature.", owner));
    return skew(library_);
  }

  bool skew(const std::string& provider) {
    return conclude(Cause::VersionSkew, format("{} was built against another release of {}", user_, provider),
                    {{format("rebuild {} against the installed release", user_)},
                     {format("install the release that {} was built for", user_)}});
  }

  // A part of the C++ runtime that any C++ code uses, in any release.
  bool is_basic_cxx() const {
    constexpr std::array kStarts{"__gxx_personality",     "__cxa_",    "operator new", "operator delete",
                                 "vtable for __cxxabiv1", "std::cout", "std::cerr",    "std::ios_base::Init"};
    return std::ranges::any_of(kStarts, [&](const char* start) { return declaration_.starts_with(start); });
  }

  bool by_definition() {
    if (!is_defined_here()) return false;
    const std::string flag = format("-l{}", link_name(library_));
    const std::string history = history_of(std::string(match_.version));
    if (!is_link_ && !history.empty() && !is_basic_cxx() && (is_cxx() || link_name(library_) == "c")) {
      say(history);
      return conclude(Cause::RuntimeTooOld,
                      format("{} needs a newer {} than the one in use", user_, library_),
                      {{format("use the runtime of {} or later", release_that_introduced(match_.version))},
                       {format("if {} does not depend on {}, link it with {}", user_, library_, flag)}});
    }
    if (is_link_ && has(tokens(error_.context), flag)) {
      say(format(
          "The command in the log has {}. A linker takes from a library only what the files before it need.",
          flag));
      return conclude(Cause::LinkOrder, format("{} comes before the files that use it", flag),
                      {{format("move {} after {}", flag, name_or(error_.object, "the object files"))}});
    }
    if (!is_link_)
      say(format("So either nothing loads {} there, or the copy there is another release.", library_));
    if (!is_link_ && ((is_cxx() && !is_basic_cxx()) || library_ == user_)) {
      skew(library_);
      finding_.fixes.push_back({format("if it does not depend on {}, link it with {}", library_, flag)});
      return true;
    }
    const std::string how =
        link_name(library_) == "stdc++" ? "with g++ instead of gcc, or add -lstdc++" : "with " + flag;
    return conclude(
        Cause::Underlinked, format("{} uses {} but is not linked to it", user_, library_),
        {{format("link {} {}, after the objects and archives that use it", is_link_ ? "it" : user_, how)}});
  }

  void by_name_alone() {
    say("No library on this machine defines it.");
    const std::string type = declaration_.substr(declaration_.find(" for ") + 1);
    const bool is_namespaced =
        contains(declaration_.substr(0, declaration_.find('(')), "::") || is_cut_short(error_.symbol);
    if (declaration_.starts_with("typeinfo for ")) {
      conclude(Cause::MissingRtti, format("{} needs the typeinfo {}, which its library lacks", user_, type),
               {{format("compile {} with -fno-rtti, if that is how the library was built", user_)},
                {"define the class's first virtual function that is not inline"}});
    } else if (declaration_.starts_with("vtable for ") && (is_link_ || !is_namespaced)) {
      conclude(Cause::NeverDefined, format("nothing defines the vtable {}", type),
               {{"define the class's first virtual function that is not inline, and link the file that holds "
                 "it"}});
    } else if (error_.symbol == "main") {
      conclude(Cause::NeverDefined, "the program has no main function",
               {{"link the file that defines main, or add -shared for a library or -c for an object file"}});
    } else if (is_namespaced && !is_link_) {
      skew(format("the library that holds {}", scope()));
    } else {
      say("The line alone does not tell a library left off the link from one of another release, or a source "
          "file left out.");
      conclude(is_link_ ? Cause::Underlinked : Cause::Unexplained,
               format("{} uses a symbol that nothing {} defines", user_,
                      is_link_ ? "on the link line" : "in its process"),
               {{"link the library or the source file that defines it, after the files that use it"}});
    }
    const StringAbi abi = string_abi_of(error_.symbol);
    if (abi != StringAbi::New && abi != StringAbi::Old) return;
    // With the old ABI, or a tag that stands out, a mismatch of ABIs is the commoner fault.
    const Fix rebuild{
        format("if that library has the other string ABI, rebuild {} with -D_GLIBCXX_USE_CXX11_ABI={}", user_,
               abi == StringAbi::New ? 0 : 1)};
    const bool stands_out = abi == StringAbi::Old || contains(declaration_, "[abi:cxx11]");
    finding_.fixes.insert(stands_out ? finding_.fixes.begin() : finding_.fixes.end(), rebuild);
    if (!stands_out) return;
    finding_.cause = Cause::CxxAbi;
    finding_.message =
        format("{} and the library that holds {} use different ABIs for std::string", user_, scope());
  }

  const PastedError& error_;
  const ThisMachine& here_;
  Finding& finding_;
  bool is_link_;
  SymbolMatch match_;
  std::string user_;
  std::string library_;
  std::string declaration_;
};

}  // namespace

void infer_from_symbol(const PastedError& error, const ThisMachine& here, Finding& finding) {
  SymbolInference(error, here, finding).run();
}

}  // namespace ldwhy
