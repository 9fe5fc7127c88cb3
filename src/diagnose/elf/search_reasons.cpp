#include "diagnose/causes/causes.hpp"
#include "diagnose/elf/edit_advice.hpp"
#include "diagnose/elf/elf_scene.hpp"
#include "findings/facts/advice.hpp"
#include "findings/facts/files.hpp"
#include "findings/facts/libraries.hpp"
#include "knowledge/library_names.hpp"
#include "loader/elf/elf_process.hpp"
#include "loader/elf/store.hpp"
#include "loader/simulate.hpp"
#include "python/environment.hpp"
#include "python/imports.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"

namespace ldwhy {
namespace {

bool is_loaded_by_its_package(const LoadInquiry& inquiry, const std::string& library) {
  const TargetSystem& system = inquiry.inventory.system;
  const PythonImports imports(inquiry.inventory);
  const std::string top = top_entry(import_root_of(inquiry.files, library), inquiry.root(library));
  const auto& steps = imports.steps_around(environment_around(system, library).value_or(PythonEnvironment()),
                                           join_path(top, "__init__.py"));
  return std::ranges::any_of(steps, [&](const ImportStep& step) {
    const auto process = is_within(step.path, top) ? simulate(system, {.openings = {{step.path}}}) : nullptr;
    return process && process->find_by_binary(system.open_named(library));
  });
}

// What a run-path entry was meant to be, if a shell, make or a habit from macOS has spoilt its $ORIGIN.
std::optional<std::string> unspoilt(std::string_view entry) {
  if (starts_at_origin(entry) && entry.find_first_of("'\"") == std::string_view::npos) return std::nullopt;
  for (const std::string_view remnant : {"RIGIN", "@loader_path"}) {
    const size_t at = entry.find(remnant);
    if (at == std::string_view::npos) continue;
    std::string rest(entry.substr(at + remnant.size()));
    std::erase_if(rest, [](char c) { return has(std::string_view("})'\"\\"), c); });
    return "$ORIGIN" + rest;
  }
  // To a shell, $ORIGIN is an unset variable.
  return entry.empty() || is_absolute(entry) ? std::optional("$ORIGIN" + std::string(entry)) : std::nullopt;
}

std::string with_origin(std::string_view entry, const std::string& origin) {
  return replace_all(replace_all(entry, "${ORIGIN}", "$ORIGIN"), "$ORIGIN", origin);
}

// An empty run path is one entry too.
std::vector<std::string_view> written_entries(const LoadedObject& object) {
  const DynamicInfo& dynamic = dynamic_of(object);
  return dynamic.runpath || dynamic.rpath ? split(dynamic.run_path(), ":") : std::vector<std::string_view>();
}

// $ORIGIN follows the symlink of a program and not that of a library; people expect either.
std::string other_origin(const LoadInquiry& inquiry, const LoadedObject& object) {
  return std::string(directory_of(&object == &inquiry.process.program()
                                      ? inquiry.files.absolute(object.path)
                                      : inquiry.files.canonical(object.path)));
}

// Works out why the loader did not look in the folder of a copy.
class Reasons {
 public:
  Reasons(const LoadInquiry& inquiry, const Request& request, const std::string& copy, Finding& finding)
      : inquiry_(inquiry),
        process_(as_elf(inquiry.process)),
        request_(request),
        user_(*request.requester),
        copy_(copy),
        folder_(directory_of(copy)),
        finding_(finding) {}

  void explain() {
    for (const Attempt& attempt : request_.rejected) {
      const bool is_cached = attempt.rule == Rule::Cache && attempt.rejection == Rejection::Absent;
      finding_.add(
          fact::was_passed_over(inquiry_.shown(attempt.path), describe_rejection(attempt), is_cached));
    }
    if (lacks_soname_link() || is_in_secure_mode() || has_spoilt_origin() || has_other_origin() ||
        has_relative_entry() || is_not_inherited() || is_not_cached() || forgoes_defaults())
      return;
    if (!user_.path.empty())
      finding_.add(fact::run_path_misses(own_rule(), user_.path, dynamic_of(user_).run_path()));
    if (const std::string package = other_python_package(inquiry_.files, user_.path, copy_);
        !package.empty() && is_loaded_by_its_package(inquiry_, copy_))
      finding_.add(remedy::import_first(package, request_.name));
    advise_run_path();
  }

 private:
  const char* own_rule() const { return dynamic_of(user_).runpath ? "RUNPATH" : "RPATH"; }
  bool is_dependency() const { return !user_.path.empty() && request_.is_dependency(); }
  bool is_the_folder(const std::string& folder) const {
    return inquiry_.files.is_same_file(folder.empty() ? "." : folder, folder_);
  }
  bool is_among(const Strings& folders) const {
    return std::ranges::any_of(folders, [&](const std::string& folder) { return is_the_folder(folder); });
  }
  bool is_configured() const {
    const bool reads_systems_cache = store_package_of(inquiry_.root(process_.runtime->path)).empty();
    return reads_systems_cache && is_among(inquiry_.inventory.configured_folders());
  }
  bool is_searched() const {
    return std::ranges::any_of(process_.plan_search(user_), [&](const SearchStep& step) {
      return step.rule == Rule::Cache ? is_configured() : is_among(process_.folders_of(step));
    });
  }

  Proposal run_path_ways(const std::optional<std::string_view>& replaced = std::nullopt,
                         RunPathRemark remark = RunPathRemark::None) const {
    Edit edit = run_path_edit(inquiry_, user_, folder_);
    edit.replaced = replaced;
    if (!replaced && !dynamic_of(user_).run_path().empty()) remark = RunPathRemark::Last;
    Proposal proposal = ways_to_reach(inquiry_, finding_, user_, {edit}, relink_with_run_path(user_, remark));
    proposal.otherwise = {remedy::install_in_own_folder(request_.name, user_.path)};
    return proposal;
  }

  // Like each reason, it returns true once it has advised.
  bool advise_run_path(Fact reason = {}) {
    finding_.add(std::move(reason));
    is_dependency() ? propose(finding_, run_path_ways())
                    : finding_.add(remedy::open_by_path(inquiry_.shown(copy_)));
    return true;
  }

  // The entry may serve other libraries as it stands, and then has to stay.
  bool advise_in_place_of(std::string_view entry, Fact reason, RunPathRemark remark = RunPathRemark::None) {
    finding_.add(std::move(reason));
    if (!is_dependency()) return advise_run_path();
    Proposal proposal = run_path_ways();
    proposal.ways.insert(proposal.ways.begin(), run_path_ways(entry, remark).ways[0]);
    propose(finding_, std::move(proposal));
    return true;
  }

  bool lacks_soname_link() {
    if (base_name(copy_) == request_.name) return false;
    finding_.add(fact::lacks_soname_link(request_.name));
    const std::string link = join_path(folder_, request_.name);
    const Alteration linking{.symlinks = {{link, std::string(base_name(copy_))}}};
    // -b keeps a file that has the name.
    Remedy cure =
        remedy::make_soname_link().run(format("ln -s{} -- {} {}", inquiry_.files.exists(link) ? 'b' : 'f',
                                              shell_quoted(base_name(copy_)), inquiry_.quoted(link)));
    Proposal proposal{{way_of(cure, linking)}};
    if (!is_searched() && is_dependency()) {
      finding_.add(fact::folder_is_not_searched(user_.path));
      proposal = run_path_ways();
      for (Way& way : proposal.ways) way.change.symlinks = linking.symlinks;
    } else if (!is_among(process_.default_folders()) && is_configured()) {
      cure.command += " && ldconfig";
      proposal.ways[0].change = linking.followed_by(fresh_cache());
    } else if (!is_searched()) {
      return advise_run_path();
    }
    for (Way& way : proposal.ways) way.remedies = {cure};
    propose(finding_, std::move(proposal));
    return true;
  }

  // What ldconfig would have the cache answer: the first configured folder that has each name.
  Alteration fresh_cache() const {
    Alteration change{.substitutes = {{request_.name, copy_}}};
    for (const Request& request : process_.requests) {
      if (request.taken.rule != Rule::Cache && request.taken.rule != Rule::DefaultDirectory) continue;
      for (const std::string& folder : inquiry_.inventory.configured_folders()) {
        const std::string path = join_path(folder, request.name);
        if (const auto file = inquiry_.inventory.system.open(path); file && process_.could_load(**file))
          change.substitutes.emplace(request.name, path);
      }
    }
    return change;
  }

  bool is_in_secure_mode() {
    return process_.secure && advise_run_path(fact::is_privileged(process_.program().path));
  }

  bool has_spoilt_origin() {
    for (const std::string_view entry : written_entries(user_)) {
      if (const auto meant = unspoilt(entry); meant && is_the_folder(with_origin(*meant, user_.origin)))
        return advise_in_place_of(
            entry, fact::has_spoilt_origin(own_rule(), user_.path, entry, *meant, entry.starts_with('@')),
            RunPathRemark::Quoting);
    }
    return false;
  }

  bool has_other_origin() {
    const std::string origin = other_origin(inquiry_, user_);
    if (user_.path.empty() || inquiry_.files.is_same_file(origin, user_.origin)) return false;
    for (const std::string_view entry : written_entries(user_)) {
      if (!contains(entry, "ORIGIN") || !is_the_folder(with_origin(entry, origin))) continue;
      const bool is_program = &user_ == &process_.program();
      finding_.add(
          fact::has_other_origin(inquiry_.shown(user_.path), is_program, inquiry_.shown(user_.origin)));
      if (!is_program) finding_.add(remedy::open_by_real_path(inquiry_.shown(inquiry_.root(user_.path))));
      const std::string folder = with_origin(entry, user_.origin);
      const std::string link = join_path(folder, request_.name);
      const std::string making =
          inquiry_.files.is_directory(folder) ? "" : format("mkdir -p {} && ", inquiry_.quoted(folder));
      const Remedy cure = remedy::link_dependency_in().run(
          format("{}ln -s {} {}", making, inquiry_.quoted(inquiry_.root(copy_)), inquiry_.quoted(link)));
      propose(finding_, {{way_of(cure, {.symlinks = {{link, inquiry_.root(copy_)}}})}});
      return advise_run_path();
    }
    return false;
  }

  bool has_relative_entry() {
    for (const std::string_view entry : written_entries(user_)) {
      if (!is_absolute(entry) && !contains(entry, "$") && is_the_folder(join_path(user_.origin, entry)))
        return advise_in_place_of(entry, fact::has_relative_entry(own_rule(), user_.path, entry));
    }
    return false;
  }

  bool is_not_inherited() {
    for (const LoadedObject& object : process_.objects) {
      const auto leads_there = [&](const PathEntry& entry) { return is_the_folder(entry.folder); };
      if (&object != &user_ && std::ranges::any_of(object.run_path, leads_there) &&
          has(dependency_closure(object), &user_))
        return advise_run_path(
            fact::is_not_inherited(object.path, dynamic_of(object).runpath.has_value(), user_.path));
    }
    return false;
  }

  bool is_not_cached() {
    if (process_.is_musl() || (dynamic_of(user_).flags_1 & DF_1_NODEFLIB) || !is_configured()) return false;
    finding_.add(fact::cache_is_stale());
    Proposal proposal = is_dependency() ? run_path_ways() : Proposal();
    proposal.ways.insert(
        proposal.ways.begin(),
        {fact::to_run("ldconfig"), fresh_cache(), {remedy::rebuild_cache().run("ldconfig")}});
    propose(finding_, std::move(proposal));
    return true;
  }

  bool forgoes_defaults() {
    if (!(dynamic_of(user_).flags_1 & DF_1_NODEFLIB) || !is_among(process_.default_folders())) return false;
    finding_.add(remedy::link_without(user_.path, "-z nodefaultlib"));
    return advise_run_path(fact::forgoes_defaults(user_.path));
  }

  const LoadInquiry& inquiry_;
  const ElfProcess& process_;
  const Request& request_;
  const LoadedObject& user_;
  const std::string& copy_;
  std::string folder_;
  Finding& finding_;
};

}  // namespace

Strings ElfScene::paths_meant_for(const MissingLibrary& missing) const {
  const std::string_view name = base_name(missing.name);
  Strings paths;
  // Any other copy would take its place.
  if (const LoadedObject* loaded_later = process.find_by_name(name)) paths.push_back(loaded_later->path);
  for (const std::string_view entry : written_entries(object)) {
    if (const auto meant = unspoilt(entry))
      paths.push_back(join_path(with_origin(*meant, object.origin), name));
    paths.push_back(join_path(contains(entry, "ORIGIN") ? with_origin(entry, other_origin(inquiry, object))
                                                        : join_path(object.origin, entry),
                              name));
  }
  for (const LoadedObject* above = object.parent; above; above = above->parent) {
    for (const PathEntry& entry : above->run_path) paths.push_back(join_path(entry.folder, name));
  }
  return paths;
}

void ElfScene::reach(Finding& finding, const MissingLibrary& missing, const std::string& copy) const {
  if (finding.cause == Cause::BakedPath)
    return offer_finding_by_name(inquiry, finding, object, missing.name, copy);
  seek(inquiry, finding, missing.name, copy);
  offer_toolchain_path(inquiry, finding, copy);
  Reasons(inquiry, *missing.request, copy, finding).explain();
}

}  // namespace ldwhy
