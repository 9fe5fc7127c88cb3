#include "diagnose/causes/causes.hpp"
#include "diagnose/wording.hpp"
#include "support/format.hpp"

namespace ldwhy {

Finding unexplained_symbols(const Inquiry& inquiry, const Unresolved& open) {
  const std::string user = name_of(open.user);
  const char* them = open.symbols.size() == 1 ? "it" : "them";
  Finding finding =
      inquiry.finding(Cause::Unexplained, open.user,
                      format("{} uses {} that nothing here defines", user, mention(open.symbols)));
  if (open.symbols.size() == 1)
    finding.message = format("{} uses {}, which nothing here defines", user, mention(open.symbols));
  finding.symbols = listed(open.symbols);
  finding.evidence.push_back(
      format("None of the {} libraries nearby defines {}, and no other copy of a dependency does.",
             inquiry.surroundings().libraries().size(), them));
  finding.evidence.push_back(
      format("No dependency has {} hidden, under another ABI or with another signature.", them));
  finding.fixes = {{format("if {} is a plugin, name the program that opens it with --host, and what that "
                           "loads first with --after-global",
                           user)},
                   {"name the build tree, or the prefix that it was built against, with --search"}};
  return finding;
}

}  // namespace ldwhy
