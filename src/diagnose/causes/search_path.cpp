
#include "diagnose/causes/causes.hpp"
#include "diagnose/causes/copy_choice.hpp"
#include "diagnose/edit_advice.hpp"
#include "diagnose/wording.hpp"
#include "knowledge/library_names.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace ldwhy {
namespace {

// What a run-path entry was meant to be, if a shell, make or a habit from macOS has spoilt its $ORIGIN.
std::optional<std::string> unspoilt(std::string_view entry) {
  if (entry.starts_with("$ORIGIN") || entry.starts_with("${ORIGIN}")) {
    if (entry.find_first_of("'\"") == std::string_view::npos) return std::nullopt;
  }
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

std::vector<std::string_view> written_entries(const LoadedObject& object) {
  const bool has_tag = dynamic_of(object).runpath || dynamic_of(object).rpath;
  return has_tag ? split(dynamic_of(object).run_path(), ":") : std::vector<std::string_view>();
}

// $ORIGIN follows the symlink of a program and not that of a library; people expect either.
std::string other_origin(const Inquiry& inquiry, const LoadedObject& object) {
  const bool is_program = &object == &inquiry.process.program();
  return std::string(
      directory_of(is_program ? inquiry.files.absolute(object.path) : inquiry.files.canonical(object.path)));
}

// The folders that the user's run path was perhaps meant to name.
std::vector<std::string> intended_folders(const Inquiry& inquiry, const LoadedObject& user) {
  std::vector<std::string> folders;
  for (const std::string_view entry : written_entries(user)) {
    if (const auto meant = unspoilt(entry)) folders.push_back(with_origin(*meant, user.origin));
    folders.push_back(contains(entry, "ORIGIN") ? with_origin(entry, other_origin(inquiry, user))
                                                : join_path(user.origin, entry));
  }
  return folders;
}

// Works out why the loader did not look in the folder of a copy.
class Reasons {
 public:
  Reasons(const Inquiry& inquiry, const MissingLibrary& missing, const std::string& copy, Finding& finding)
      : inquiry_(inquiry),
        request_(missing.request),
        user_(missing.user()),
        copy_(copy),
        folder_(directory_of(copy)),
        finding_(finding) {}

  void explain() {
    for (const Attempt& attempt : request_.rejected) {
      const bool is_cached = attempt.rule == Rule::Cache && attempt.rejection == Rejection::Absent;
      say(format("{} {}{}.", inquiry_.files.shown(attempt.path), describe_rejection(attempt),
                 is_cached ? ", although ld.so.cache lists it" : ""));
    }
    if (lacks_soname_link() || is_in_secure_mode() || has_spoilt_origin() || has_other_origin() ||
        has_relative_entry() || is_not_inherited() || is_not_cached() || forgoes_defaults())
      return;
    const std::string_view run_path = dynamic_of(user_).run_path();
    if (!user_.path.empty()) {
      say(run_path.empty() ? format("{} has no run path.", name_of(user_))
                           : format("The {} of {} is {}, which does not lead there.", tag_of(user_),
                                    name_of(user_), run_path));
    }
    advise_import();
    advise_run_path();
  }

 private:
  static const char* tag_of(const LoadedObject& object) {
    return dynamic_of(object).runpath ? "RUNPATH" : "RPATH";
  }
  void say(std::string sentence) { finding_.evidence.push_back(std::move(sentence)); }
  bool is_the_folder(const std::string& folder) const {
    return inquiry_.files.is_same_file(folder.empty() ? "." : folder, folder_);
  }
  bool is_among(const std::vector<std::string>& folders) const {
    return std::ranges::any_of(folders, [&](const std::string& folder) { return is_the_folder(folder); });
  }

  bool is_searched() const {
    return std::ranges::any_of(inquiry_.process.plan_search(user_), [&](const SearchStep& step) {
      return is_among(step.rule == Rule::Cache ? inquiry_.inventory.configured_folders()
                                               : inquiry_.process.folders_of(step));
    });
  }

  bool is_dependency() const {
    return !user_.path.empty() && request_.kind != Request::Kind::Open &&
           request_.kind != Request::Kind::Preload;
  }

  Proposal run_path_ways(const std::optional<std::string_view>& replaced = std::nullopt,
                         std::string remark = "") const {
    Edit edit = run_path_edit(inquiry_, user_, folder_);
    edit.replaced = replaced;
    if (!replaced && !dynamic_of(user_).run_path().empty()) remark = ", after its other run paths";
    Proposal proposal =
        ways_to_reach(inquiry_, finding_, user_, {edit}, relink_with_run_path(user_, std::move(remark)));
    proposal.otherwise = {{format(
        "install a {} that suits this program in a folder of its own, and add that to the run path of {}",
        request_.name, name_of(user_))}};
    return proposal;
  }

  void advise_run_path() {
    if (is_dependency()) {
      propose(finding_, run_path_ways());
    } else {
      finding_.fixes.push_back({format("name it by its path, {}", inquiry_.files.shown(copy_))});
    }
  }

  void advise_import() {
    const std::string package = other_python_package(inquiry_, user_, copy_);
    if (package.empty()) return;
    finding_.fixes.push_back(
        {format("if importing {0} loads {1}, import {0} first, and declare it as a requirement", package,
                request_.name)});
  }

  bool lacks_soname_link() {
    if (base_name(copy_) == request_.name) return false;
    say(format("Its soname is {0}, but no file or working symlink there is called {0}.", request_.name));
    const std::string link = join_path(folder_, request_.name);
    const Alteration linking{.symlinks = {{link, std::string(base_name(copy_))}}};
    // -b keeps a file that has the name.
    Fix fix{"make the soname link, as ldconfig or an install would",
            format("ln -s{} -- {} {}", inquiry_.files.exists(link) ? 'b' : 'f',
                   shell_quoted(base_name(copy_)), inquiry_.quoted(link))};
    Proposal proposal{{{"To make that link", linking}}};
    if (!is_searched() && is_dependency()) {
      say(format("The loader does not look in that folder for {} either.", name_of(user_)));
      proposal = run_path_ways();
      for (Way& way : proposal.ways) way.change.symlinks = linking.symlinks;
    } else if (!is_among(as_elf(inquiry_.process).profile().default_directories) &&
               is_among(inquiry_.inventory.configured_folders())) {
      fix.command += " && ldconfig";
      proposal.ways[0].change = linking.followed_by(fresh_cache());
    } else if (!is_searched()) {
      advise_run_path();
      return true;
    }
    for (Way& way : proposal.ways) way.fixes = {fix};
    propose(finding_, std::move(proposal));
    return true;
  }

  // What ldconfig would have the cache answer: the first configured folder that has each name.
  Alteration fresh_cache() const {
    Alteration change{.substitutes = {{request_.name, copy_}}};
    for (const Request& request : inquiry_.process.requests) {
      if (request.taken.rule != Rule::Cache && request.taken.rule != Rule::DefaultDirectory) continue;
      for (const std::string& folder : inquiry_.inventory.configured_folders()) {
        const std::string path = join_path(folder, request.name);
        if (inquiry_.surroundings().could_load(*elf_of(inquiry_.inventory.system).images.open(path)))
          change.substitutes.emplace(request.name, path);
      }
    }
    return change;
  }

  bool is_in_secure_mode() {
    if (!as_elf(inquiry_.process).secure) return false;
    say(
        format("{} is setuid, setgid or has capabilities, so the loader ignores LD_LIBRARY_PATH and the "
               "program's $ORIGIN.",
               name_of(inquiry_.process.program())));
    advise_run_path();
    return true;
  }

  bool has_spoilt_origin() {
    for (const std::string_view entry : written_entries(user_)) {
      const auto meant = unspoilt(entry);
      if (!meant || !is_the_folder(with_origin(*meant, user_.origin))) continue;
      const char* culprit = entry.starts_with('@')
                                ? "that is macOS's spelling"
                                : "a shell or make has changed the dollar sign or what follows it";
      say(format("The {} of {} has the entry \"{}\" where {} was meant: {}.", tag_of(user_), name_of(user_),
                 entry, *meant, culprit));
      advise_in_place_of(entry, ", in single quotes, and with $$ in a Makefile");
      return true;
    }
    return false;
  }

  // The entry may serve other libraries as it stands, and then has to stay.
  void advise_in_place_of(std::string_view entry, std::string remark = "") {
    if (!is_dependency()) return advise_run_path();
    Proposal proposal = run_path_ways();
    proposal.ways.insert(proposal.ways.begin(), run_path_ways(entry, std::move(remark)).ways[0]);
    propose(finding_, std::move(proposal));
  }

  bool has_other_origin() {
    const std::string origin = other_origin(inquiry_, user_);
    if (user_.path.empty() || inquiry_.files.is_same_file(origin, user_.origin)) return false;
    for (const std::string_view entry : written_entries(user_)) {
      if (!contains(entry, "ORIGIN") || !is_the_folder(with_origin(entry, origin))) continue;
      const bool is_program = &user_ == &inquiry_.process.program();
      say(format("{} is a symlink, and for a {}: here it is {}.", path_of(inquiry_.process, user_),
                 is_program ? "program $ORIGIN is the folder of the real file"
                            : "library $ORIGIN is the folder of the link, not of the real file",
                 inquiry_.files.shown(user_.origin)));
      if (!is_program)
        finding_.fixes.push_back({format("open it by its real path, {}",
                                         inquiry_.files.shown(inquiry_.files.canonical(user_.path)))});
      const std::string folder = with_origin(entry, user_.origin);
      const std::string link = join_path(folder, request_.name);
      const std::string making =
          inquiry_.files.is_directory(folder) ? "" : format("mkdir -p {} && ", inquiry_.quoted(folder));
      const Fix fix{
          "link the dependency in too",
          format("{}ln -s {} {}", making, inquiry_.quoted(inquiry_.root(copy_)), inquiry_.quoted(link))};
      propose(finding_,
              {{{"To link the dependency in too", {.symlinks = {{link, inquiry_.root(copy_)}}}, {fix}}}});
      advise_run_path();
      return true;
    }
    return false;
  }

  bool has_relative_entry() {
    for (const std::string_view entry : written_entries(user_)) {
      if (is_absolute(entry) || contains(entry, "$") || !is_the_folder(join_path(user_.origin, entry)))
        continue;
      say(format(
          "The {} of {} has the entry \"{}\", which starts at the working directory and not at the file.",
          tag_of(user_), name_of(user_), entry));
      advise_in_place_of(entry);
      return true;
    }
    return false;
  }

  bool is_not_inherited() {
    for (const LoadedObject& object : inquiry_.process.objects) {
      const auto leads_there = [&](const PathEntry& entry) { return is_the_folder(entry.folder); };
      if (&object == &user_ || std::ranges::none_of(object.run_path, leads_there) ||
          !has(dependency_closure(object), &user_))
        continue;
      say(dynamic_of(object).runpath
              ? format("The RUNPATH of {} leads there, but a RUNPATH serves only that file's own "
                       "dependencies: {} does not inherit it.",
                       name_of(object), name_of(user_))
              : format(
                    "The RPATH of {} leads there, but {} has a RUNPATH, which switches inherited paths off.",
                    name_of(object), name_of(user_)));
      advise_run_path();
      return true;
    }
    return false;
  }

  bool is_not_cached() {
    if (inquiry_.process.is_musl() || (dynamic_of(user_).flags_1 & DF_1_NODEFLIB) ||
        !is_among(inquiry_.inventory.configured_folders()))
      return false;
    say("/etc/ld.so.conf names that folder, but the loader reads only ld.so.cache, which is stale.");
    Proposal proposal = is_dependency() ? run_path_ways() : Proposal();
    proposal.ways.insert(proposal.ways.begin(),
                         {"To run ldconfig", fresh_cache(), {{"rebuild the cache, as root", "ldconfig"}}});
    propose(finding_, std::move(proposal));
    return true;
  }

  bool forgoes_defaults() {
    if (!(dynamic_of(user_).flags_1 & DF_1_NODEFLIB) ||
        !is_among(as_elf(inquiry_.process).profile().default_directories))
      return false;
    say(format("{} is marked DF_1_NODEFLIB, so the default folders are not searched for it.",
               name_of(user_)));
    finding_.fixes.push_back({format("link {} without -z nodefaultlib", name_of(user_))});
    advise_run_path();
    return true;
  }

  const Inquiry& inquiry_;
  const Request& request_;
  const LoadedObject& user_;
  const std::string& copy_;
  std::string folder_;
  Finding& finding_;
};

}  // namespace

std::vector<std::string> misplaced_copies(const Inquiry& inquiry, const MissingLibrary& missing) {
  const std::string name(base_name(missing.request.name));
  const Surroundings& surroundings = inquiry.surroundings();
  std::vector<std::string> paths;
  // Any other copy would take its place.
  if (const LoadedObject* loaded_later = inquiry.process.find_by_name(name))
    paths.push_back(loaded_later->path);
  for (const std::string& folder : intended_folders(inquiry, missing.user()))
    paths.push_back(join_path(folder, name));
  for (const LoadedObject* above = missing.user().parent; above; above = above->parent) {
    for (const PathEntry& entry : above->run_path) paths.push_back(join_path(entry.folder, name));
  }
  std::vector<NearbyLibrary> copies;
  for (const std::string& path : paths)
    copies.push_back({&path, *elf_of(inquiry.inventory.system).images.open(path)});
  append(copies, surroundings.loadable_files_named(name));
  for (const NearbyLibrary& file : surroundings.files_starting_with("lib" + library_stem(name))) {
    if (file.binary && image_of(file).dynamic && image_of(file).dynamic->soname == name)
      copies.push_back(file);
  }
  std::erase_if(copies, [&](const NearbyLibrary& copy) {
    return !surroundings.could_load(copy.binary) || is_link_time_stub(inquiry.files.canonical(*copy.path));
  });
  if (copies.empty()) return {};

  const auto defined = [&](const NearbyLibrary& copy) {
    return inquiry.defined_by(image_of(copy), missing.symbols).size();
  };
  const size_t most_defined = defined(*std::ranges::max_element(copies, {}, defined));
  std::erase_if(copies, [&](const NearbyLibrary& copy) { return defined(copy) < most_defined; });
  // The process itself points to these, and in an order.
  if (has(paths, *copies[0].path)) return {*copies[0].path};
  return likeliest_copies(inquiry, missing.user(), missing.request.name, copies);
}

Finding search_path(const Inquiry& inquiry, const MissingLibrary& missing,
                    const std::vector<std::string>& copies) {
  Finding finding = inquiry.finding(Cause::SearchPath, missing.user(),
                                    format("{} needs {}, which is there but not where the loader looks",
                                           name_of(missing.user()), missing.request.name));
  finding.root += ' ' + missing.request.name;
  if (copies.size() > 1) {
    leave_choice_open(inquiry, finding, missing.request.name, copies);
    return finding;
  }
  const std::string& copy = copies[0];
  finding.evidence.push_back(format("{} would do.", inquiry.describe(copy)));
  seek(inquiry, finding, missing.request.name, copy);
  Reasons(inquiry, missing, copy, finding).explain();
  return finding;
}

}  // namespace ldwhy
