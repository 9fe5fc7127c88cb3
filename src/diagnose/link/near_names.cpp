#include <functional>

#include "diagnose/link/link_causes.hpp"
#include "diagnose/spellings.hpp"
#include "knowledge/library_names.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"
#include "symbols/cxx_names.hpp"
#include "symbols/demangle.hpp"

// The causes that an input shows by defining nearly the symbol that is wanted.
namespace ldwhy::linking {
namespace {

using Kind = InputFile::Kind;

// The definitions of one input whose last identifier is that of an open symbol.
class Namesakes {
 public:
  Namesakes(const Input& from, const std::unordered_set<std::string_view>& leaves) : input(&from) {
    const auto consider = [&](std::string_view name) {
      if (leaves.contains(leaf_of(name)) && !contains(name, "@")) by_leaf_[leaf_of(name)].push_back(name);
    };
    const InputFile& file = *from.file;
    if (file.kind == Kind::Archive) {
      for (const ArchiveSymbol& entry : file.index()) consider(entry.name);
    } else if (file.kind == Kind::Shared || file.object) {
      for (const LinkSymbol& symbol : file.object ? file.object->symbols : file.dynamic_symbols()) {
        if (symbol.is_defined()) consider(symbol.name);
      }
    }
  }

  const Input* input;

  // Fortran adds an underscore, which is no part of the identifier.
  static std::string_view leaf_of(std::string_view name) {
    const std::string_view leaf = is_mangled(name) ? name_path(name).leaf() : name;
    return leaf.ends_with('_') ? leaf.substr(0, leaf.size() - 1) : leaf;
  }

  Names of(std::string_view symbol) const {
    const auto found = by_leaf_.find(leaf_of(symbol));
    return found == by_leaf_.end() ? Names() : found->second;
  }

 private:
  std::unordered_map<std::string_view, Names> by_leaf_;
};

// The runtimes are left out: anyone may call a function of their own `log` or `read`.
std::vector<Namesakes> find_namesakes(const OpenCase& open) {
  std::unordered_set<std::string_view> leaves;
  for (const OpenReference& reference : open.references) leaves.insert(Namesakes::leaf_of(reference.symbol));
  leaves.erase("");
  std::vector<Namesakes> all;
  for (const Input& input : open.inquiry.trace.inputs) {
    if (input.named.origin && !input.is_indirect && !is_part_of_c_library(input.path))
      all.emplace_back(input, leaves);
  }
  return all;
}

struct Match {
  const Input& input;
  std::string_view wanted;
  std::string_view offered;
  std::string user;
  std::string library;
  std::string what;
};

using Test = std::function<bool(const Input& input, std::string_view wanted, std::string_view offered)>;

// One finding for each input that has names which pass the test.
void report_matches(OpenCase& open, const std::vector<Namesakes>& all, Cause cause, const Test& test,
                    const std::function<void(const Match& match, Finding& finding)>& explain) {
  for (const Namesakes& namesakes : all) {
    Names wanted;
    Names offered;
    for (const std::string_view symbol : symbols_of(open.references)) {
      const Names names = namesakes.of(symbol);
      const auto found = std::ranges::find_if(names, [&](std::string_view name) {
        return name != symbol && test(*namesakes.input, symbol, name);
      });
      if (found == names.end()) continue;
      wanted.push_back(symbol);
      offered.push_back(*found);
    }
    if (wanted.empty()) continue;
    const References references = take_references(open.references, wanted);
    const std::string& path = namesakes.input->path;
    Finding finding = open.inquiry.finding(cause, "", path);
    add_users(references, finding);
    const auto spell = cause == Cause::CxxAbi ? readable_with_abi : readable;
    for (size_t i = 0; i < wanted.size() && cause != Cause::MissingRtti; ++i) {
      add_once(finding.near_misses, NearMiss{spell(wanted[i]), spell(offered[i])});
    }
    const bool is_itself = references[0].user && references[0].user->input == namesakes.input;
    explain({*namesakes.input, wanted[0], offered[0],
             is_itself ? name_of(references[0].user) : file_name_of(references[0].user),
             is_itself ? "another of its members" : std::string(base_name(path)), mention(wanted)},
            finding);
    open.found.push_back({std::move(finding)});
  }
}

bool differ_in_linkage(const Input& /*input*/, std::string_view wanted, std::string_view offered) {
  if (is_mangled(wanted)) return is_plain_function(wanted) && name_path(wanted).leaf() == offered;
  return !is_mangled(offered) || (is_plain_function(offered) && name_path(offered).leaf() == wanted);
}

// A class's vtable is emitted with its typeinfo, unless RTTI is off or the typeinfo is only hidden.
bool is_vtable_without_typeinfo(const Input& input, std::string_view wanted, std::string_view offered) {
  return wanted.starts_with("_ZTI") && offered.starts_with("_ZTV") && wanted.substr(4) == offered.substr(4) &&
         !(input.file->kind == Kind::Shared &&
           internal_definitions(input.file->image, {wanted}).contains(wanted));
}

}  // namespace

void other_spellings(OpenCase& open) {
  const LinkInquiry& inquiry = open.inquiry;
  const std::vector<Namesakes> all = find_namesakes(open);
  const auto in_abi = [](const Input&, std::string_view wanted, std::string_view offered) {
    return differ_in_abi(wanted, offered);
  };
  report_matches(open, all, Cause::CxxAbi, in_abi, [&](const Match& match, Finding& finding) {
    finding.evidence.push_back(
        format("{} defines {} under another name.", inquiry.describe(match.input.path), match.what));
    explain_abi_difference(match.wanted, match.offered, match.user, match.library, finding);
  });
  report_matches(open, all, Cause::CLinkage, differ_in_linkage, [&](const Match& match, Finding& finding) {
    finding.evidence.push_back(format("{} defines {}, and {} asks for {}.",
                                      inquiry.describe(match.input.path), match.offered, match.user,
                                      match.wanted));
    explain_linkage(match.wanted, match.offered, match.what, match.user, match.library, finding);
  });
  report_matches(
      open, all, Cause::MissingRtti, is_vtable_without_typeinfo, [&](const Match& match, Finding& finding) {
        finding.message =
            format("{} needs {}, but {} was compiled without RTTI", match.user, match.what, match.library);
        finding.evidence.push_back(format("{} has the {} and no typeinfo, which is what -fno-rtti leaves.",
                                          inquiry.describe(match.input.path), readable(match.offered)));
        finding.fixes = {{format("compile {} with -fno-rtti too", match.user)},
                         {format("rebuild {} without -fno-rtti", match.library)}};
      });
}

void other_signature(OpenCase& open) {
  const auto is_overload = [](std::string_view wanted, std::string_view offered) {
    return is_mangled(wanted) && !wanted.starts_with("_ZT") &&
           qualified_name(wanted) == qualified_name(offered);
  };
  const auto is_built_here = [&](const Input& input) {
    const std::string& tree = open.inquiry.settings.build_tree;
    return input.file->kind == Kind::Object ||
           (!tree.empty() &&
            is_within(open.inquiry.files.canonical(input.path), open.inquiry.files.canonical(tree)));
  };
  const std::vector<Namesakes> all = find_namesakes(open);
  for (const bool here : {true, false}) {
    const auto test = [&](const Input& input, std::string_view wanted, std::string_view offered) {
      return is_built_here(input) == here && is_overload(wanted, offered);
    };
    report_matches(
        open, all, here ? Cause::NeverDefined : Cause::VersionSkew, test,
        [&](const Match& match, Finding& finding) {
          finding.confidence = Confidence::Likely;
          finding.message = format("{} wants {} with a signature that {} does not have", match.user,
                                   qualified_name(match.wanted), match.library);
          finding.evidence.push_back(format("{} defines that name with other parameters or qualifiers.",
                                            open.inquiry.describe(match.input.path)));
          finding.fixes.push_back(
              {here ? "make the definition's signature match the declaration's"
                    : format("compile {} with the headers of this very {}, or link the release that "
                             "its headers came from",
                             match.user, match.library)});
          if (here) add_definition_fixes(open.inquiry.output_name(), finding);
        });
  }
}

}  // namespace ldwhy::linking
