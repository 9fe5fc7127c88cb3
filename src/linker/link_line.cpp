#include "linker/link_line.hpp"

#include <array>

#include "support/errors.hpp"
#include "support/format.hpp"
#include "support/text.hpp"

namespace ldwhy::linking {
namespace {

using Spellings = std::initializer_list<std::string_view>;

// Long options whose value may be the next word. Any other is one word, and unknown ones change nothing.
constexpr std::string_view kTakeValues =
    " output library library-path script default-script dT entry undefined require-defined defsym wrap rpath"
    " rpath-link sysroot version-script dynamic-list export-dynamic-symbol export-dynamic-symbol-list"
    " exclude-libs unresolved-symbols ignore-unresolved-symbol just-symbols format soname dynamic-linker "
    "plugin"
    " plugin-opt Map init fini hash-style oformat architecture auxiliary filter audit depaudit trace-symbol"
    " retain-symbols-file dependency-file section-start Ttext Tdata Tbss Ttext-segment Trodata-segment"
    " Tldata-segment image-base mllvm symbol-ordering-file call-graph-ordering-file error-limit thread-count"
    " sort-section orphan-handling compress-debug-sections icf keep-unique out-implib spare-dynamic-tags"
    " undefined-glob pack-dyn-relocs reproduce package-metadata error-handling-script assert ";

// Long options with one dash that would otherwise read as a short option and its value.
bool only_looks_short(std::string_view option) {
  return starts_with_any(
      option, {"export-dynamic", "eh-frame-hdr", "enable-new-dtags", "end-group", "end-lib", "emit-relocs",
               "error-", "execute-only", "build-id", "unique", "undefined-", "use-", "lto-", "omagic"});
}

constexpr std::array<std::pair<char, std::string_view>, 18> kShortOptions{{{'o', "output"},
                                                                           {'l', "library"},
                                                                           {'L', "library-path"},
                                                                           {'T', "script"},
                                                                           {'e', "entry"},
                                                                           {'u', "undefined"},
                                                                           {'R', "just-symbols"},
                                                                           {'b', "format"},
                                                                           {'m', "emulation"},
                                                                           {'z', "z"},
                                                                           {'h', "soname"},
                                                                           {'I', "dynamic-linker"},
                                                                           {'y', "trace-symbol"},
                                                                           {'F', "filter"},
                                                                           {'f', "auxiliary"},
                                                                           {'O', "O"},
                                                                           {'G', "G"},
                                                                           {'A', "architecture"}}};

class Parser {
 public:
  explicit Parser(const std::vector<Argument>& arguments) : arguments_(arguments) {}

  LinkLine parse() && {
    for (; at_ < arguments_.size(); ++at_) {
      read_argument(arguments_[at_].text);
      if (origin()) line_.mode_after[*origin()] = mode_;
    }
    return std::move(line_);
  }

 private:
  Origin origin() const { return arguments_[at_].origin; }

  void add_input(NamedInput::Kind kind, std::string_view name) {
    line_.inputs.push_back({kind, std::string(name), mode_, origin()});
  }

  std::string_view next_word() {
    if (at_ + 1 == arguments_.size()) {
      throw UsageError(format("the linker option {} lacks its value", arguments_[at_].text));
    }
    line_.ends_in_open_option |= origin() && !arguments_[at_ + 1].origin;
    return arguments_[++at_].text;
  }

  void read_argument(std::string_view word) {
    if (word.size() < 2 || word[0] != '-') {
      if (!word.empty()) add_input(NamedInput::Kind::Path, word);
      return;
    }
    const bool is_long = word[1] == '-';
    const std::string_view option = word.substr(is_long ? 2 : 1);
    const std::string_view name = option.substr(0, option.find('='));
    // With one dash, -library is the library `ibrary` and -output the output `utput`.
    const bool may_be_long = is_long || (option[0] != 'l' && option[0] != 'o');
    if (may_be_long && contains(kTakeValues, format(" {} ", name))) {
      set_value(name, name == option ? next_word() : option.substr(name.size() + 1));
      return;
    }
    if (set_mode(option) || set_switch(option) || is_long || only_looks_short(option)) return;
    for (const auto& [letter, meaning] : kShortOptions) {
      if (option[0] == letter) set_value(meaning, option.size() == 1 ? next_word() : option.substr(1));
    }
  }

  // Sets `value` if the option is one of `on` or `off`.
  template <class Flag>
  static bool toggle(std::string_view option, Flag& value, Spellings on, Spellings off = {}) {
    if (!has(on, option) && !has(off, option)) return false;
    value = has(on, option);
    return true;
  }

  bool set_mode(std::string_view option) {
    if (option == "start-group" || option == "(") {
      if (group_depth_++ == 0) mode_.group = ++groups_;
    } else if (option == "end-group" || option == ")") {
      if (group_depth_ == 0) throw UsageError("the link has --end-group without --start-group");
      if (--group_depth_ == 0) mode_.group = 0;
    } else if (option == "push-state") {
      saved_modes_.push_back(mode_);
    } else if (option == "pop-state") {
      if (saved_modes_.empty()) throw UsageError("the link has --pop-state without --push-state");
      saved_modes_.back().group = mode_.group;
      mode_ = saved_modes_.back();
      saved_modes_.pop_back();
    } else {
      return toggle(option, mode_.as_needed, {"as-needed"}, {"no-as-needed"}) ||
             toggle(option, mode_.whole_archive, {"whole-archive"}, {"no-whole-archive"}) ||
             toggle(option, mode_.static_only, {"Bstatic", "static", "dn", "non_shared"},
                    {"Bdynamic", "dy", "call_shared"}) ||
             toggle(option, mode_.copies_needed, {"copy-dt-needed-entries", "add-needed"},
                    {"no-copy-dt-needed-entries", "no-add-needed"}) ||
             toggle(option, mode_.lazy, {"start-lib"}, {"end-lib"});
    }
    return true;
  }

  bool set_switch(std::string_view option) {
    if (option == "shared" || option == "Bshareable") {
      line_.kind = OutputKind::Shared;
    } else if (option == "pie" || option == "pic-executable") {
      line_.kind = OutputKind::PieProgram;
    } else if (option == "no-pie" && line_.kind == OutputKind::PieProgram) {
      line_.kind = OutputKind::Program;
    } else if (has(Spellings{"r", "i", "Ur", "relocatable"}, option)) {
      line_.kind = OutputKind::Relocatable;
    } else {
      return toggle(option, line_.uses_default_folders, {}, {"nostdlib"}) ||
             toggle(option, line_.exports_all, {"E", "export-dynamic"}, {"no-export-dynamic"}) ||
             toggle(option, line_.symbolic, {"Bsymbolic"}, {"Bno-symbolic"}) ||
             toggle(option, line_.symbolic_functions,
                    {"Bsymbolic-functions", "Bsymbolic-non-weak-functions"}) ||
             toggle(option, line_.has_fatal_warnings, {"fatal-warnings"}, {"no-fatal-warnings"}) ||
             toggle(option, line_.forbids_undefined, {"no-undefined"}) ||
             toggle(option, line_.collects_garbage, {"gc-sections"}, {"no-gc-sections"}) ||
             toggle(option, line_.allows_duplicates, {"allow-multiple-definition"},
                    {"no-allow-multiple-definition"}) ||
             toggle(option, line_.only_warns_of_undefined, {"warn-unresolved-symbols", "noinhibit-exec"},
                    {"error-unresolved-symbols"}) ||
             toggle(option, line_.allows_undefined_in_libraries, {"allow-shlib-undefined"},
                    {"no-allow-shlib-undefined"});
    }
    return true;
  }

  Strings* list_named(std::string_view name) {
    if (name == "library-path") return &line_.search_folders;
    if (name == "rpath-link") return &line_.link_run_paths;
    if (name == "undefined") return &line_.wanted;
    if (name == "require-defined") return &line_.required;
    if (name == "plugin") return &line_.plugins;
    if (name == "wrap") return &line_.wrapped;
    if (name == "ignore-unresolved-symbol") return &line_.ignored;
    if (name == "version-script") return &line_.version_scripts;
    if (name == "dynamic-list" || name == "export-dynamic-symbol-list") return &line_.dynamic_lists;
    return name == "export-dynamic-symbol" ? &line_.exported : nullptr;
  }

  std::string* text_named(std::string_view name) {
    if (name == "output") return &line_.output;
    if (name == "entry") return &line_.entry;
    if (name == "emulation") return &line_.emulation;
    return name == "sysroot" ? &line_.sysroot : nullptr;
  }

  void define(std::string_view assignment) {
    const size_t equals = std::min(assignment.find('='), assignment.size());
    line_.defined.emplace_back(trim(assignment.substr(0, equals)));
    for (const std::string_view term : tokens(assignment.substr(equals), "=+- ")) {
      if (!is_digit(term[0]) && std::ranges::all_of(term, is_identifier_char))
        line_.wanted.emplace_back(term);
    }
  }

  void set_value(std::string_view name, std::string_view value) {
    if (Strings* list = list_named(name)) {
      list->emplace_back(value);
    } else if (std::string* text = text_named(name)) {
      *text = value;
    } else if (name == "library") {
      add_input(NamedInput::Kind::Library, value);
    } else if (name == "script" || name == "default-script" || name == "dT") {
      add_input(NamedInput::Kind::Script, value);
    } else if (name == "just-symbols") {
      add_input(NamedInput::Kind::SymbolsOnly, value);
    } else if (name == "rpath") {
      line_.run_paths.push_back({std::string(value), origin()});
    } else if (name == "defsym") {
      define(value);
    } else if (name == "format") {
      mode_.raw = value == "binary";
    } else if (name == "exclude-libs") {
      append(line_.unexported_archives, tokens(value, ",:"));
    } else if (name == "unresolved-symbols") {
      line_.allows_undefined_in_libraries = value == "ignore-all" || value == "ignore-in-shared-libs";
    } else if (name == "z") {
      toggle(value, line_.forbids_undefined, {"defs"}, {"undefs"});
      toggle(value, line_.allows_duplicates, {"muldefs"});
      toggle(value, line_.allows_text_relocations, {"notext", "textoff"}, {"text"});
    }
  }

  const std::vector<Argument>& arguments_;
  size_t at_ = 0;
  LinkLine line_;
  InputMode mode_;
  std::vector<InputMode> saved_modes_;
  int groups_ = 0;
  int group_depth_ = 0;
};

}  // namespace

LinkLine parse_link_line(const std::vector<Argument>& arguments) { return Parser(arguments).parse(); }

}  // namespace ldwhy::linking
