#include "diagnose/causes/causes.hpp"
#include "diagnose/causes/copy_choice.hpp"
#include "diagnose/causes/wrong_copy_ways.hpp"
#include "diagnose/edit_advice.hpp"
#include "diagnose/elf/trial/file_traits.hpp"
#include "diagnose/wording.hpp"
#include "knowledge/library_names.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace ldwhy {
namespace {

// Another file that answers to the name of a loaded library.
struct Rival {
  std::string path;
  const Binary* binary = nullptr;
  std::string rule{};                 // By which the loader would have come to it; empty if it never would.
  std::vector<std::string> equals{};  // It and the differing copies that are as likely to be the one meant.
};

// The user's own request for the library, or else the one that loaded it.
const Request* request_for(const LoadedObject& user, const LoadedObject& library) {
  const auto own = std::ranges::find(user.requests, &library, &Request::object);
  return own != user.requests.end() ? *own : library.first_request;
}

// A C library cannot be used without its own loader.
bool suits_the_loader(const Inquiry& inquiry, const Attempt& attempt) {
  const std::string real = inquiry.root(attempt.path);
  if (is_within(real, directory_of(inquiry.root(as_elf(inquiry.process).runtime->path)))) return true;
  return !has_own_loader(inquiry) && (attempt.rule == Rule::Cache || attempt.rule == Rule::DefaultDirectory);
}

std::vector<Rival> rivals_of(const Inquiry& inquiry, const LoadedObject& user, const LoadedObject& library) {
  std::vector<Rival> rivals;
  const Request* request = request_for(user, library);
  // A substitute is the copy that the question is about.
  const bool is_substitute = library.first_request && library.first_request->taken.rule == Rule::Substitute;
  if (!request || has_slash(request->name) || is_substitute) return rivals;
  const auto add = [&](Rival rival) {
    const bool is_new = rival.binary != library.binary &&
                        std::ranges::find(rivals, rival.binary, &Rival::binary) == rivals.end();
    if (is_new && inquiry.surroundings().could_load(rival.binary) &&
        !is_link_time_stub(inquiry.files.canonical(rival.path))) {
      rivals.push_back(std::move(rival));
    }
  };
  inquiry.process.for_each_candidate(*request, [&](const Attempt& attempt) {
    if (!is_part_of_glibc(image_of(library)) || suits_the_loader(inquiry, attempt))
      add({attempt.path, attempt.binary, describe_rule(attempt.rule, attempt.rule_owner)});
    return false;
  });
  if (is_part_of_c_library(request->name)) return rivals;
  for (const NearbyLibrary& file : inquiry.surroundings().loadable_files_named(request->name))
    add({*file.path, file.binary});
  return rivals;
}

// Where the loader's order does not choose among the copies that `would_do`.
template <class Test>
Rival likeliest_like(const Inquiry& inquiry, const LoadedObject& user, Rival rival, const Test& would_do) {
  if (!rival.rule.empty()) return rival;
  const std::string name(base_name(rival.path));
  std::vector<NearbyLibrary> copies = inquiry.surroundings().loadable_files_named(name);
  std::erase_if(copies, [&](const NearbyLibrary& copy) {
    return !would_do(image_of(copy)) || is_link_time_stub(inquiry.root(*copy.path));
  });
  rival.equals = likeliest_copies(inquiry, user, name, copies);
  rival.path = rival.equals.at(0);
  rival.binary = &elf_of(inquiry.inventory.system).images.open_named(rival.path);
  return rival;
}

void add_fixes(const Inquiry& inquiry, const LoadedObject& user, const LoadedObject& winner,
               const Rival& loser, bool loaded_for_another, Finding& finding) {
  const Request& request = *winner.first_request;
  const LoadedObject& opener = first_in_chain(winner);
  if (loser.equals.size() > 1) {
    leave_choice_open(inquiry, finding, request_for(user, winner)->name, loser.equals);
    finding.fixes.push_back({format("update {}", path_of(inquiry.process, winner))});
    return;
  }
  seek(inquiry, finding, request_for(user, winner)->name, loser.path, true);
  Proposal proposal;
  if (has(as_elf(inquiry.process).runtime->system_preloads, request.name)) {
    finding.fixes.push_back({format("update {}, which /etc/ld.so.preload puts in every program",
                                    path_of(inquiry.process, winner))});
    return;
  }
  if (request.kind == Request::Kind::Preload) {
    proposal.ways = ways_without_preload(inquiry, winner, loser.path);
  } else if (request.taken.rule == Rule::LibraryPath) {
    proposal.ways = ways_round_library_path(inquiry, winner, loser.path);
  } else if (loaded_for_another && opener.stage > 0 && opener.stage < user.stage) {
    proposal.ways = {way_of_reordering(user, opener)};
  } else {
    proposal.ways = ways_by_run_path(inquiry, finding, winner, loser.path);
  }
  if (!is_part_of_glibc(image_of(winner)))
    proposal.ways.push_back(
        way_of_prepending(inquiry, "LD_PRELOAD", loser.path, "have that one copy loaded first"));
  propose(finding, std::move(proposal));
  const auto package = inquiry.owner(winner.path);
  const auto wanted = inquiry.owner(loser.path);
  if (package && wanted && package->name == wanted->name &&
      compare_naturally(wanted->version, package->version) < 0) {
    finding.fixes.push_back({format("go back to {} {} where {} wins, or rebuild {} against that",
                                    package->name, wanted->version, package->version, name_of(user))});
  } else if (package) {
    finding.fixes.push_back(
        {format("upgrade {}, which owns the copy that wins", package->name), package->upgrade_command()});
  } else {
    finding.fixes.push_back({format("update {}", path_of(inquiry.process, winner))});
  }
}

Finding report(const Inquiry& inquiry, const LoadedObject& user, const LoadedObject& winner,
               const Rival& loser, const std::string& lacked) {
  const Request& request = *request_for(user, winner);
  Finding finding =
      inquiry.finding(Cause::WrongCopy, user,
                      format("{} gets a copy of {} that lacks {}", name_of(user), request.name, lacked));
  finding.root = inquiry.root(winner.path);
  if (!winner.first_request) {
    finding.evidence.push_back(format("{} answers to that name, and {} has it.",
                                      path_of(inquiry.process, winner), inquiry.describe(loser.path)));
    finding.fixes.push_back({format("rebuild {} against the copy that is loaded", name_of(user))});
    return finding;
  }
  const Request& first = *winner.first_request;
  const bool loaded_for_another = &first != &request;
  const std::string rule = describe_rule(first.taken.rule, first.taken.rule_owner);
  if (!loaded_for_another) {
    finding.evidence.push_back(format("{} is chosen by {}.", inquiry.describe(winner.path), rule));
  } else {
    const std::string how = first.kind == Request::Kind::Preload ? "by LD_PRELOAD or ld.so.preload"
                            : first.kind == Request::Kind::Open
                                ? "by an earlier dlopen"
                                : format("for {} by {}", path_of(inquiry.process, *first.requester), rule);
    finding.evidence.push_back(
        format("{} was loaded first, {}, and a name that is loaded is never searched for again.",
               inquiry.describe(winner.path), how));
  }
  const std::string fate = loser.rule.empty()   ? "but the loader does not look there"
                           : loaded_for_another ? format("and {} would have found it", loser.rule)
                                                : format("but {} comes later in the search", loser.rule);
  finding.evidence.push_back(format("{} has what is missing, {}.", inquiry.describe(loser.path), fate));
  add_fixes(inquiry, user, winner, loser, loaded_for_another, finding);
  return finding;
}

// The fault may lie with the library that asks: LD_LIBRARY_PATH has put one that was built for another C
// library or runtime in the place of a copy that asks for none of `versions`.
Explanation foreign_copy(const Inquiry& inquiry, const LoadedObject& user,
                         const std::vector<const Version*>& versions) {
  for (const LoadedObject* winner = &user; winner && winner->first_request; winner = winner->parent) {
    const Request& request = *winner->first_request;
    if (request.taken.rule != Rule::LibraryPath) continue;
    for (const Rival& rival : rivals_of(inquiry, *request.requester, *winner)) {
      const bool asks_too = std::ranges::any_of(versions, [&](const Version* version) {
        return std::ranges::count(image_of(rival).dynamic->versions.needed(), version->name, &Version::name) >
               0;
      });
      if (rival.rule.empty() || (asks_too && !is_part_of_glibc(image_of(rival)))) continue;
      Finding finding =
          inquiry.finding(Cause::WrongCopy, user,
                          format("{} gets a copy of {} that was built for another {}",
                                 name_of(*request.requester), request.name, versions.back()->file));
      finding.root = inquiry.root(winner->path);
      finding.evidence = {
          format("{} is chosen by LD_LIBRARY_PATH, and needs {} of {}.", inquiry.describe(winner->path),
                 versions.back()->name, versions.back()->file),
          format("{} was meant, but {} comes later in the search.", inquiry.describe(rival.path),
                 rival.rule)};
      seek(inquiry, finding, request.name, rival.path, true);
      propose(finding,
              {ways_round_library_path(inquiry, *winner, rival.path),
               {{format("give LD_LIBRARY_PATH a folder without {} for this program", request.name)}}});
      return finding;
    }
  }
  return std::nullopt;
}

}  // namespace

Explanation wrong_copy_symbols(const Inquiry& inquiry, const Unresolved& open) {
  Explanation best;
  for (const LoadedObject* library : inquiry.visible_to(open.user)) {
    for (const Rival& rival : rivals_of(inquiry, open.user, *library)) {
      const OpenSymbols defined = inquiry.defined_by(image_of(rival), open.symbols);
      if (defined.size() <= (best ? best->symbols.size() : 0)) continue;
      const auto would_do = [&](const Image& copy) {
        return inquiry.defined_by(copy, defined).size() == defined.size();
      };
      best = report(inquiry, open.user, *library, likeliest_like(inquiry, open.user, rival, would_do),
                    mention(defined));
      best->symbols = listed(defined);
    }
  }
  const OpenSymbols of_glibc = those_where(open.symbols, [](const OpenSymbol& symbol) {
    return symbol.wanted.version && symbol.wanted.version->name == "GLIBC_PRIVATE";
  });
  if (best || of_glibc.empty()) return best;
  best = foreign_copy(inquiry, open.user, {of_glibc[0].wanted.version});
  if (best) best->symbols = listed(of_glibc);
  return best;
}

Explanation wrong_copy_versions(const Inquiry& inquiry, const MissingVersions& missing) {
  const auto would_do = [&](const Image& copy) {
    return std::ranges::all_of(
        missing.versions, [&](const Version* version) { return copy.dynamic->versions.defines(*version); });
  };
  for (const Rival& rival : rivals_of(inquiry, missing.user, missing.library)) {
    if (would_do(image_of(rival))) {
      return report(inquiry, missing.user, missing.library,
                    likeliest_like(inquiry, missing.user, rival, would_do),
                    format("version {}", missing.versions.back()->name));
    }
  }
  return is_toolchain_runtime(missing.library.path) ? foreign_copy(inquiry, missing.user, missing.versions)
                                                    : std::nullopt;
}

void find_link_time_stubs(const Inquiry& inquiry, std::vector<Finding>& findings) {
  for (const LoadedObject& object : inquiry.process.objects) {
    if (&object == inquiry.process.target || !object.first_request || !may_have_link_time_stub(object.path))
      continue;
    const std::string real = inquiry.files.canonical(object.path);
    if (!is_link_time_stub(real)) continue;
    const Request& request = *object.first_request;
    const std::vector<Rival> rivals = rivals_of(inquiry, *request.requester, object);
    Finding finding = inquiry.finding(
        rivals.empty() ? Cause::NotInstalled : Cause::WrongCopy, object,
        format("{} is CUDA's link-time stub, which loads but fails every call", base_name(request.name)));
    finding.severity = Severity::Warning;
    finding.evidence.push_back(format("{} is chosen by {}.", inquiry.describe(real),
                                      describe_rule(request.taken.rule, request.taken.rule_owner)));
    finding.evidence.push_back(rivals.empty()
                                   ? "The real library was not found."
                                   : format("The real library is {}.", inquiry.describe(rivals[0].path)));
    finding.fixes.push_back(
        {format("use the stubs folder only with -L, never in a run path, LD_LIBRARY_PATH or a symlink{}",
                rivals.empty() && is_gpu_driver(real)
                    ? ", and install the NVIDIA driver (in a container, start it with --gpus all)"
                    : "")});
    findings.push_back(std::move(finding));
  }
}

}  // namespace ldwhy
