#include "diagnose/causes/causes.hpp"
#include "diagnose/edit_advice.hpp"
#include "diagnose/wording.hpp"
#include "inventory/library_names.hpp"
#include "loader/search_path.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace ldwhy {
namespace {

// Another file that answers to the name of a loaded library.
struct Rival {
  std::string path;
  const Image* image = nullptr;
  std::string rule{};  // By which the loader would have come to it; empty if it never would.
};

// The user's own request for the library, or else the one that loaded it.
const Request* request_for(const LoadedObject& user, const LoadedObject& library) {
  const auto own = std::ranges::find(user.requests, &library, &Request::object);
  return own != user.requests.end() ? *own : library.first_request;
}

std::vector<Rival> rivals_of(const Inquiry& inquiry, const LoadedObject& user, const LoadedObject& library) {
  std::vector<Rival> rivals;
  const Request* request = request_for(user, library);
  // A substitute is the copy that the question is about.
  const bool is_substitute = library.first_request && library.first_request->taken.rule == Rule::Substitute;
  if (!request || has_slash(request->name) || is_substitute) return rivals;
  const auto add = [&](Rival rival) {
    const bool is_new =
        rival.image != library.image && std::ranges::find(rivals, rival.image, &Rival::image) == rivals.end();
    if (is_new && inquiry.surroundings().could_load(rival.image) &&
        !is_link_time_stub(inquiry.files.canonical(rival.path))) {
      rivals.push_back(std::move(rival));
    }
  };
  for_each_candidate(inquiry.process, *request, [&](const Attempt& attempt) {
    add({attempt.path, attempt.image, describe_rule(attempt.rule, attempt.rule_owner)});
    return false;
  });
  // A stray C library cannot be used without its own loader.
  if (is_part_of_c_library(request->name)) return rivals;
  for (const NearbyLibrary& file : inquiry.surroundings().loadable_files_named(request->name))
    add({*file.path, file.image});
  return rivals;
}

void add_fixes(const Inquiry& inquiry, const LoadedObject& user, const LoadedObject& winner,
               const Rival& loser, bool loaded_for_another, Finding& finding) {
  const Attempt& choice = winner.first_request->taken;
  const std::string folder = inquiry.files.shown(std::string(directory_of(winner.path)));
  const LoadedObject& opener = first_in_chain(winner);
  if (winner.first_request->kind == Request::Kind::Preload) {
    finding.fixes.push_back({format("stop preloading {}, or preload {} instead",
                                    path_of(inquiry.process, winner), inquiry.files.shown(loser.path))});
  } else if (choice.rule == Rule::LibraryPath) {
    finding.fixes.push_back({format("take {} out of LD_LIBRARY_PATH", folder)});
  } else if (loaded_for_another && opener.stage > 0 && opener.stage < user.stage) {
    finding.fixes.push_back({format("load or import {} before {}, so that both get the copy that has it",
                                    name_of(first_in_chain(user)), name_of(opener))});
  } else {
    const LoadedObject& chooser = choice.rule_owner ? *choice.rule_owner : *winner.first_request->requester;
    offer_run_path(inquiry, finding, chooser,
                   run_path_entry_for(inquiry, chooser, std::string(directory_of(loser.path))));
  }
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
    finding.fixes.push_back({format("update or remove {}", path_of(inquiry.process, winner))});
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

}  // namespace

Explanation wrong_copy_symbols(const Inquiry& inquiry, const Unresolved& open) {
  Explanation best;
  for (const LoadedObject* library : inquiry.visible_to(open.user)) {
    for (const Rival& rival : rivals_of(inquiry, open.user, *library)) {
      const OpenSymbols defined = inquiry.defined_by(*rival.image, open.symbols);
      if (defined.size() <= (best ? best->symbols.size() : 0)) continue;
      best = report(inquiry, open.user, *library, rival, mention(defined));
      best->symbols = listed(defined);
    }
  }
  return best;
}

Explanation wrong_copy_versions(const Inquiry& inquiry, const MissingVersions& missing) {
  for (const Rival& rival : rivals_of(inquiry, missing.user, missing.library)) {
    const auto defines = [&](const Version* version) {
      return rival.image->dynamic->versions.defines(*version);
    };
    if (std::ranges::all_of(missing.versions, defines)) {
      return report(inquiry, missing.user, missing.library, rival,
                    format("version {}", missing.versions.back()->name));
    }
  }
  return std::nullopt;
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
