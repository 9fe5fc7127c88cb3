#include "diagnose/copy_choice.hpp"
#include "diagnose/windows/windows_scene.hpp"
#include "findings/facts/libraries.hpp"
#include "findings/facts/windows.hpp"
#include "loader/windows/paths.hpp"
#include "loader/windows/windows_process.hpp"
#include "python/package_tool.hpp"
#include "support/paths.hpp"

namespace ldwhy {
namespace {

const Request& request_for(const LoadedObject& user, const LoadedObject& library) {
  return **std::ranges::find(user.requests, &library, &Request::object);
}

// A file that takes something from `winner` which `copy` lacks. Null if there is none.
const LoadedObject* broken_by(const Process& process, const LoadedObject& winner, const Binary& copy) {
  for (const LoadedObject& user : process.objects) {
    if (!process.supplies(winner, user)) continue;
    bool breaks = false;
    user.binary->for_each_import([&](const Import& used) {
      const HashedName name(used.name);
      breaks |= winner.answers_to(dll_key(used.library)) && winner.binary->find_export(name) &&
                !copy.find_export(name);
    });
    if (breaks) return &user;
  }
  return nullptr;
}

}  // namespace

Sources WindowsScene::copies_of(const Source& source) const {
  const LoadedObject& winner = *source.object;
  if (!depends_directly(object, winner)) return {};
  Sources copies;
  const auto add_copy = [&](Source copy) {
    if (copy.binary != winner.binary && process.could_load(*copy.binary) &&
        !has(copies, copy.binary, &Source::binary))
      copies.push_back(std::move(copy));
  };
  process.for_each_candidate(request_for(object, winner), [&](const Attempt& file) {
    if (file.binary)
      add_copy({.path = file.path, .binary = file.binary, .route = describe_rule(file.rule, nullptr)});
    return false;
  });
  std::ranges::for_each(sources_of(nearby->named(base_name(winner.path))), add_copy);
  return copies;
}

Fact WindowsScene::choice_of(const LoadedObject& winner) const {
  const Request* first = winner.first_request;
  if (first && first->stage == request_for(object, winner).stage)
    return fact::is_chosen_by(describe(winner.path), describe_rule(first->taken.rule, nullptr));
  return fact::is_taken_as_loaded(describe(winner.path),
                                  shown(first && first->is_dependency() ? first->requester->path : ""));
}

std::optional<Remedy> WindowsScene::reordering(const LoadedObject& winner, const Source& better) const {
  if (winner.stage == 0 || winner.stage >= object.stage) return std::nullopt;
  const Binary* found = nullptr;
  process.for_each_candidate(request_for(object, winner), [&](const Attempt& file) {
    if (file.rejection == Rejection::None) found = file.binary;
    return found || ends_search(file.rejection);
  });
  if (found != better.binary) return std::nullopt;
  return remedy::load_before(first_in_chain(object).path, first_in_chain(winner).path);
}

void WindowsScene::replace(Finding& finding, const Source& source, const Sources& better) const {
  const LoadedObject& winner = *source.object;
  const Source& loser = better[0];
  const Request& own = request_for(object, winner);
  finding.add(choice_of(winner));
  finding.add(loser.route && winner.stage == own.stage
                  ? fact::comes_later(describe(loser.path))
                  : fact::has_what_is_missing(describe(loser.path), loser.route, true));
  for (const Source* copy : {&source, &loser}) {
    if (const std::string version = copy->binary->file_version(); !version.empty())
      finding.add(fact::has_file_version(shown(copy->path), version));
  }
  if (better.size() > 1) return leave_choice_open(*this, finding, own.name, better);
  finding.sought.push_back({own.name, root(loser.path), true});

  const Owner package = owner(winner.path);
  if (const LoadedObject* other = broken_by(process, winner, *loser.binary)) {
    finding.add(fact::would_break_other_user(shown(loser.path), shown(other->path)));
    finding.add(remedy::rename_private_copy(own.name));
  } else {
    if (const auto order = reordering(winner, loser)) finding.add(*order);
    const Rule rule = winner.first_request ? winner.first_request->taken.rule : Rule::None;
    const LoadedObject* anchor = anchor_of(winner.stage);
    // What lies in a shared folder has users that are not in sight.
    if (anchor && rule > Rule::KnownDll && !files.is_same_file(anchor->origin, winner.origin)) {
      finding.add(copying({loser.path}, *anchor));
    } else if (winner.first_request && winner.origin != as_windows(process).system_folder) {
      finding.add(remedy::replace_copy(shown(winner.path))
                      .run(file_command(files, FileVerb::Copy, {loser.path}, winner.path)));
    }
    if (rule == Rule::PathVariable)
      finding.add(remedy::put_on_path(shown(root(std::string(directory_of(loser.path))))));
  }
  if (package)
    finding.add(remedy::upgrade_winner(package).run(PackageTool(inventory.system, *package).upgrade()));
  finding.add(remedy::rebuild_against_loaded(object.path));
}

}  // namespace ldwhy
