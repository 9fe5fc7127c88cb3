#include "diagnose/copy_choice.hpp"
#include "diagnose/elf/edit_advice.hpp"
#include "diagnose/elf/elf_scene.hpp"
#include "diagnose/elf/faults.hpp"
#include "diagnose/elf/trial/file_traits.hpp"
#include "findings/facts/libraries.hpp"
#include "knowledge/library_names.hpp"
#include "loader/elf/search_path.hpp"
#include "python/package_tool.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"

// Which other files answer to the name of a loaded library, and the ways to have one of them loaded instead.
namespace ldwhy {
namespace {

// The user's own request for the library, or else the one that loaded it.
const Request* request_for(const LoadedObject& user, const LoadedObject& library) {
  const auto own = std::ranges::find(user.requests, &library, &Request::object);
  return own != user.requests.end() ? *own : library.first_request;
}

// As a program from Nix has. No library that was built for this system is known to suit it.
bool has_own_loader(const LoadInquiry& inquiry) {
  const Runtime& runtime = *as_elf(inquiry.process).runtime;
  const Runtime* standard =
      elf_of(inquiry.inventory.system).standard_runtime(runtime.image, runtime.profile.libc);
  return !standard || &standard->image != &runtime.image;
}

// A C library cannot be used without its own loader.
bool suits_the_loader(const LoadInquiry& inquiry, const Attempt& attempt) {
  if (is_within(inquiry.root(attempt.path),
                directory_of(inquiry.root(as_elf(inquiry.process).runtime->path))))
    return true;
  return !has_own_loader(inquiry) && (attempt.rule == Rule::Cache || attempt.rule == Rule::DefaultDirectory);
}

Sources rivals_of(const LoadInquiry& inquiry, const LoadedObject& user, const LoadedObject& library) {
  Sources rivals;
  const Request* request = request_for(user, library);
  // A substitute is the copy that the question is about.
  if (!request || has_slash(request->name) ||
      (library.first_request && library.first_request->taken.rule == Rule::Substitute))
    return rivals;
  const auto add = [&](Source rival) {
    if (rival.binary && rival.binary != library.binary && !has(rivals, rival.binary, &Source::binary) &&
        inquiry.process.could_load(*rival.binary) && !is_link_time_stub(inquiry.root(rival.path)))
      rivals.push_back(std::move(rival));
  };
  inquiry.process.for_each_candidate(*request, [&](const Attempt& attempt) {
    if (!is_part_of_glibc(image_of(library)) || suits_the_loader(inquiry, attempt))
      add({.path = attempt.path,
           .binary = attempt.binary,
           .zone = Zone::Searched,
           .route = describe_rule(attempt.rule, attempt.rule_owner)});
    return false;
  });
  if (!is_part_of_c_library(request->name))
    std::ranges::for_each(sources_of(inquiry.surroundings().named(request->name)), add);
  return rivals;
}

// The value of one of the loader's lists, without the entries that `is_dropped` picks.
std::string list_without(const Inquiry& inquiry, const char* variable, std::string_view separators,
                         const std::function<bool(std::string_view)>& is_dropped) {
  auto entries = split(inquiry.inventory.system.settings.variables.get(variable), separators);
  std::erase_if(entries, is_dropped);
  return join({entries.begin(), entries.end()}, ":");
}

std::vector<Way> ways_without_preload(const LoadInquiry& inquiry, const LoadedObject& winner,
                                      const std::string& right_copy) {
  const std::string others = list_without(inquiry, "LD_PRELOAD", " :", [&](std::string_view entry) {
    return entry.empty() || entry == winner.first_request->name;
  });
  const File shown = inquiry.shown(winner.path);
  return {way_of(remedy::preload_instead("", shown), {.variables = {{"LD_PRELOAD", others}}}),
          way_of(remedy::preload_instead(inquiry.shown(right_copy), shown),
                 {.variables = {{"LD_PRELOAD", format("{}:{}", inquiry.root(right_copy), others)}}})};
}

std::vector<Way> ways_round_library_path(const LoadInquiry& inquiry, const LoadedObject& winner,
                                         const std::string& right_copy) {
  const std::string folder(directory_of(winner.path));
  const std::string others = list_without(inquiry, "LD_LIBRARY_PATH", ":;", [&](std::string_view entry) {
    const std::string expanded =
        expand_tokens(entry, inquiry.process.program(), as_elf(inquiry.process)).value_or("");
    return inquiry.files.is_same_file(expanded.empty() ? "." : expanded, folder);
  });
  Way removal = way_of(remedy::take_off_library_path(inquiry.shown(folder)),
                       {.variables = {{"LD_LIBRARY_PATH", others}}});
  if (has_own_loader(inquiry)) removal.foreign_folder = folder;
  return {removal, way_of_prepending(inquiry, "LD_LIBRARY_PATH", {std::string(directory_of(right_copy))},
                                     remedy::put_first_on_library_path())};
}

std::vector<Way> ways_by_run_path(const LoadInquiry& inquiry, const Finding& finding, const Request& request,
                                  const std::string& right_copy) {
  const LoadedObject& user = *request.requester;
  if (user.path.empty() || request.kind == Request::Kind::Open) return {};
  const LoadedObject& chooser = request.taken.rule_owner ? *request.taken.rule_owner : user;
  Edit edit = run_path_edit(inquiry, chooser, directory_of(right_copy));
  edit.goes_first = true;
  const RunPathRemark remark =
      chooser.binary->search_folders().empty() ? RunPathRemark::None : RunPathRemark::First;
  return ways_to_reach(inquiry, finding, user, {edit}, relink_with_run_path(chooser, remark)).ways;
}

Remedy update_of(const Inquiry& inquiry, const LoadedObject& user, const LoadedObject& winner,
                 const Source& loser) {
  const Owner package = inquiry.owner(winner.path);
  const Owner wanted = inquiry.owner(loser.path);
  if (package && wanted && package->name == wanted->name &&
      compare_naturally(wanted->version, package->version) < 0)
    return remedy::go_back(wanted, package, user.path);
  return package
             ? remedy::upgrade_winner(package).run(PackageTool(inquiry.inventory.system, *package).upgrade())
             : remedy::update_copy(inquiry.shown(winner.path), "");
}

}  // namespace

Sources ElfScene::copies_of(const Source& source) const { return rivals_of(inquiry, object, *source.object); }

void ElfScene::replace(Finding& finding, const Source& source, const Sources& better) const {
  const LoadedObject& winner = *source.object;
  const Source& loser = better[0];
  const Request& own = *request_for(object, winner);
  const Request* first = winner.first_request;
  const bool is_for_another = first != &own;
  const Fact rule = first ? describe_rule(first->taken.rule, first->taken.rule_owner) : Fact();
  finding.add(!first || !is_for_another ? fact::is_chosen_by(describe(winner.path), rule)
                                        : fact::was_loaded_first(describe(winner.path),
                                                                 first->is_dependency()               ? 0
                                                                 : first->kind == Request::Kind::Open ? 1
                                                                                                      : 2,
                                                                 shown(first->requester->path), rule));
  finding.add(fact::has_what_is_missing(describe(loser.path), loser.route, is_for_another));
  if (!first) return finding.add(remedy::rebuild_against_loaded(object.path));
  if (better.size() > 1) leave_choice_open(*this, finding, own.name, better);
  if (better.size() == 1) seek(inquiry, finding, own.name, loser.path, true);
  if (better.size() == 1 && !has(as_elf(process).runtime->system_preloads, first->name)) {
    const LoadedObject& opener = first_in_chain(winner);
    Proposal proposal;
    if (first->kind == Request::Kind::Preload) {
      proposal.ways = ways_without_preload(inquiry, winner, loser.path);
    } else if (first->taken.rule == Rule::LibraryPath) {
      proposal.ways = ways_round_library_path(inquiry, winner, loser.path);
    } else if (is_for_another && opener.stage > 0 && opener.stage < object.stage) {
      proposal.ways = {way_of(remedy::load_before(first_in_chain(object).path, opener.path),
                              {.reordering = {{object.stage, opener.stage}}})};
    } else {
      proposal.ways = ways_by_run_path(inquiry, finding, *first, loser.path);
    }
    if (!is_part_of_glibc(image_of(winner)))
      proposal.ways.push_back(way_of_prepending(inquiry, "LD_PRELOAD", {loser.path}, remedy::preload_copy()));
    propose(finding, std::move(proposal));
  }
  finding.add(update_of(*this, object, winner, loser));
}

// The fault may lie with the library that asks: LD_LIBRARY_PATH has put one that was built for another C
// library or runtime in the place of a copy that asks for none of the versions.
Explanation ElfScene::foreign_copy(const MissingVersions& missing) const {
  for (const LoadedObject* winner = &object; winner && winner->first_request; winner = winner->parent) {
    const Request& request = *winner->first_request;
    if (request.taken.rule != Rule::LibraryPath) continue;
    for (const Source& rival : rivals_of(inquiry, *request.requester, *winner)) {
      const bool asks_too = std::ranges::any_of(rival.binary->version_needs(), [&](const VersionNeed& need) {
        return has(missing.versions, need.name);
      });
      if (!rival.route || (asks_too && !is_part_of_glibc(image_of(rival)))) continue;
      Finding result =
          finding(Cause::WrongCopy,
                  fact::gets_foreign_copy(request.requester->path, request.name, missing.library.name()),
                  missing.wants);
      result.root = root(winner->path);
      result.evidence = {
          fact::is_chosen_and_needs(describe(winner->path), missing.versions.back(), missing.library.name()),
          fact::was_meant(describe(rival.path), rival.route)};
      seek(inquiry, result, request.name, rival.path, true);
      propose(result, {ways_round_library_path(inquiry, *winner, rival.path),
                       {remedy::narrow_library_path(request.name)}});
      return result;
    }
  }
  return std::nullopt;
}

void find_link_time_stubs(const LoadInquiry& inquiry, Findings& findings) {
  for (const LoadedObject& object : inquiry.process.objects) {
    if (&object == inquiry.process.target || !object.first_request || !may_have_link_time_stub(object.path))
      continue;
    const std::string real = inquiry.root(object.path);
    if (!is_link_time_stub(real)) continue;
    const Request& request = *object.first_request;
    const Sources rivals = rivals_of(inquiry, *request.requester, object);
    Finding& finding = findings.emplace_back(inquiry.warning(
        rivals.empty() ? Cause::NotInstalled : Cause::WrongCopy, object, fact::is_stub(request.name)));
    finding.evidence = {fact::is_chosen_by(inquiry.describe(real),
                                           describe_rule(request.taken.rule, request.taken.rule_owner)),
                        fact::real_library_is(inquiry.describe(rivals.empty() ? "" : rivals[0].path))};
    finding.add(remedy::keep_stubs_for_links(rivals.empty() && is_gpu_driver(real)));
  }
}

}  // namespace ldwhy
