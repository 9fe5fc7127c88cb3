#include "commands/flags/declared_flags.hpp"

#include <array>

#include "findings/facts/links.hpp"
#include "knowledge/library_names.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace ldwhy::linking {
namespace {

// An option that changes what the libraries after it mean.
bool is_modal(const std::string& word) {
  return word.starts_with("-Wl,") && (contains(word, "whole-archive") || contains(word, "-group") ||
                                      contains(word, "as-needed") || contains(word, "-Bstatic"));
}

// libacl.so.1, or with a release in its name, libldap-2.5.so.0.
bool is_runtime_name(const std::string& file, const std::string& library) {
  const std::string stem = "lib" + library;
  if (!file.starts_with(stem) || !contains(file, ".so")) return false;
  const std::string rest = file.substr(stem.size());
  const std::string release = rest.substr(0, rest.find(".so"));
  return rest.starts_with(".so.") || (matches_glob("-[0-9]*.*", release) &&
                                      release.find_first_not_of("0123456789.", 1) == std::string::npos);
}

bool names_library(const std::string& word) {
  return word.starts_with("-l") ||
         (!word.starts_with('-') && (word.ends_with(".a") || is_shared_library_name(word)));
}

// -lm and -ldl are nobody's own.
bool has_own_library(const PcPackage& package) {
  return std::ranges::any_of(package.libs, [](const std::string& word) {
    return names_library(word) &&
           !(word.starts_with("-l") && is_toolchain_runtime(format("lib{}.so", word.substr(2))));
  });
}

class Collector {
 public:
  Collector(const InputFiles& cache, const LinkTrace& bare_link, PkgConfig& pkg_config,
            const Embedding& embedding)
      : cache_(cache), bare_link_(bare_link), pkg_config_(pkg_config), embedding_(embedding) {}

  DeclaredFlags collect() && {
    for (auto package = embedding_.named.rbegin(); package != embedding_.named.rend(); ++package)
      visit(**package);
    std::ranges::reverse(flags_.packages);
    for (const PcPackage* package : flags_.packages) {
      add_words(*package, package->libs, false);
      if (is_embedded(*package)) add_words(*package, package->private_libs, true);
      if (has(embedding_.named, package) && !is_embedded(*package)) report_no_archive(*package);
    }
    keep_one_of_each();
    return std::move(flags_);
  }

 private:
  struct Word {
    std::string text;
    bool is_fixed = false;  // It stays where it is, even if it is repeated.
  };
  struct Library {
    std::string path;  // Empty if there is none.
    bool is_archive = false;
  };

  Strings folders_of(const PcPackage& package) const {
    Strings folders;
    std::vector<const PcPackage*> packages{&package};
    append(packages, flags_.packages);
    for (const PcPackage* other : packages) {
      for (const auto* words : {&other->libs, &other->private_libs}) {
        for (const std::string& word : *words) {
          if (word.starts_with("-L")) add_once(folders, cache_.files.absolute(word.substr(2)));
        }
      }
    }
    append(folders, bare_link_.search_folders);
    return folders;
  }

  bool is_usable(const std::string& path) const {
    const auto file = cache_.open(path);
    return file && fit_together(bare_link_.machine, (*file)->header());
  }

  // Both forms come from the first folder that has either, so that they are of one release.
  Library find(const PcPackage& package, const std::string& word, bool wants_archive) const {
    const bool is_path = !word.starts_with("-l");
    const std::string_view name =
        is_path ? base_name(word) : std::string_view(word).substr(word.starts_with("-l:") ? 3 : 2);
    const bool is_exact = is_path || word.starts_with("-l:");
    const std::string stem = format("lib{}", is_exact ? link_name(name) : name);
    wants_archive &= !is_toolchain_runtime(stem + ".so");
    for (const std::string& folder :
         is_path ? std::vector{cache_.files.absolute(directory_of(word))} : folders_of(package)) {
      const std::string archive =
          cache_.files.shown(join_path(folder, name.ends_with(".a") ? std::string(name) : stem + ".a"));
      const std::string shared =
          join_path(folder, is_exact && !name.ends_with(".a") ? std::string(name) : stem + ".so");
      const bool has_shared = is_usable(shared);
      const bool takes_archive =
          (wants_archive || name.ends_with(".a")) && !embedding_.unusable.contains(archive);
      if (is_usable(archive) && (takes_archive || !has_shared)) return {archive, true};
      if (has_shared) return {shared, false};
    }
    return {};
  }

  // Without its development package a library has no libNAME.so, but may be there under its soname.
  std::string find_runtime_only(const PcPackage& package, const std::string& word) const {
    if (!word.starts_with("-l")) return "";
    for (const std::string& folder : folders_of(package)) {
      for (const DirectoryEntry& entry : cache_.files.list(folder).or_empty()) {
        const std::string path = join_path(folder, entry.name);
        if (is_runtime_name(entry.name, word.substr(2)) && is_usable(path)) return cache_.files.shown(path);
      }
    }
    return "";
  }

  // glibc keeps empty archives for the libraries that it has absorbed.
  static bool is_embeddable(const Library& library) {
    return library.is_archive && !is_part_of_c_library(library.path);
  }

  bool wants_archives(const PcPackage& package) const {
    return embedding_.everything || has(embedding_.named, &package);
  }

  // Libs may list other packages' libraries after the package's own.
  bool wants_archive(const PcPackage& package, const std::string& word) const {
    if (embedding_.everything || !wants_archives(package)) return embedding_.everything;
    if (!word.starts_with("-l") || word == *std::ranges::find_if(package.libs, names_library)) return true;
    const std::string name = word.substr(2);
    return std::ranges::none_of(std::array{name, "lib" + name, name + "lib"}, [&](const std::string& guess) {
      const PcPackage* other = pkg_config_.find(guess);
      return other && other != &package && has(other->libs, word) && !has(embedding_.named, other);
    });
  }

  // A package with no library of its own passes on all that it lists.
  bool is_embedded(const PcPackage& package) const {
    if (!has_own_library(package)) return wants_archives(package);
    return std::ranges::any_of(package.libs, [&](const std::string& word) {
      return names_library(word) && is_embeddable(find(package, word, wants_archive(package, word)));
    });
  }

  static void report(Findings& list, const PcPackage& package, Cause cause, Fact message, Remedy cure,
                     Severity severity = Severity::Error) {
    list.push_back({.severity = severity,
                    .cause = cause,
                    .message = std::move(message),
                    .object = package.path,
                    .remedies = {std::move(cure)}});
  }

  void follow(const PcPackage& package, const PcRequirement& requirement, bool is_private) {
    const PcPackage* other = pkg_config_.find(requirement.name);
    if (!other) {
      report(is_private ? flags_.absences : flags_.findings, package, Cause::NotInstalled,
             fact::requires_absent(package.path, requirement.name), remedy::install_pc_file(false));
      return;
    }
    const bool is_by_own_name = !has(other->provided, requirement.name, &PcRequirement::name);
    if (is_by_own_name && !requirement.accepts(other->version)) {
      report(flags_.findings, package, Cause::VersionSkew,
             fact::requires_other_version(package.path, requirement.text(), other->path, other->version),
             remedy::install_pc_file(true));
    }
    visit(*other);
  }

  // Backwards, since the list is reversed at the end.
  void visit(const PcPackage& package) {
    if (!visited_.insert(&package).second) return;
    if (is_embedded(package)) {
      std::for_each(package.private_required.rbegin(), package.private_required.rend(),
                    [&](const PcRequirement& requirement) { follow(package, requirement, true); });
    }
    std::for_each(package.required.rbegin(), package.required.rend(),
                  [&](const PcRequirement& requirement) { follow(package, requirement, false); });
    flags_.packages.push_back(&package);
  }

  void add_library(const PcPackage& package, const std::string& word, bool is_private, bool is_fixed) {
    const Library library =
        find(package, word, is_private ? embedding_.everything : wants_archive(package, word));
    const std::string folder = cache_.files.shown(std::string(directory_of(library.path)));
    if (const std::string runtime = library.path.empty() ? find_runtime_only(package, word) : "";
        !runtime.empty()) {
      report(flags_.findings, package, Cause::NotInstalled, fact::lists_absent(package.path, word, runtime),
             remedy::install_listed(false), Severity::Warning);
      words_.push_back({runtime, is_fixed});
    } else if (library.path.empty()) {
      report(is_private ? flags_.absences : flags_.findings, package, Cause::NotInstalled,
             fact::lists_absent(package.path, word, ""), remedy::install_listed(true));
    } else if (is_embeddable(library)) {
      words_.push_back({library.path, is_fixed});
      flags_.declarers.emplace(library.path, &package);
      if (!is_private && has(embedding_.named, &package)) add_once(flags_.named_archives, library.path);
    } else if (!word.starts_with("-l") || word.ends_with(".a")) {
      words_.push_back({cache_.files.shown(library.path), is_fixed});
    } else {
      const bool is_declared = std::ranges::none_of(bare_link_.search_folders,
                                                    [&](const std::string& known) {
                                                      return cache_.files.is_same_file(known, folder);
                                                    }) ||
                               has(package.libs, "-L" + folder);
      if (is_declared && !pkg_config_.is_implied(folder)) words_.push_back({"-L" + folder});
      words_.push_back({word, is_fixed});
    }
  }

  void add_words(const PcPackage& package, const Strings& words, bool is_private) {
    const bool is_fixed = std::ranges::any_of(words, is_modal);
    for (const std::string& word : words) {
      if (names_library(word)) {
        add_library(package, word, is_private, is_fixed);
      } else if (!word.starts_with("-L")) {
        // Another option may be half of a pair, such as `-Wl,-rpath -Wl,DIR`.
        words_.push_back({word, word != "-pthread"});
      }
    }
  }

  void report_no_archive(const PcPackage& package) {
    const auto is_shared = [&](const std::string& word) {
      const Library library = names_library(word) ? find(package, word, true) : Library();
      return !library.path.empty() && !is_toolchain_runtime(library.path);
    };
    if (std::ranges::none_of(package.libs, is_shared) || !embedding_.unusable.empty()) return;
    report(flags_.findings, package, Cause::NotInstalled, fact::has_no_archive(package.name),
           remedy::install_archive(), Severity::Warning);
  }

  // A library stays at its last mention, which is after all of its users, and anything else at its first.
  void keep_one_of_each() {
    for (auto word = words_.begin(); word != words_.end(); ++word) {
      const bool is_repeated =
          names_library(word->text)
              ? std::ranges::find(word + 1, words_.end(), word->text, &Word::text) != words_.end()
              : has(flags_.words, word->text);
      if (word->is_fixed || !is_repeated) flags_.words.push_back(word->text);
    }
  }

  const InputFiles& cache_;
  const LinkTrace& bare_link_;
  PkgConfig& pkg_config_;
  const Embedding& embedding_;
  std::set<const PcPackage*> visited_;
  std::vector<Word> words_;
  DeclaredFlags flags_;
};

}  // namespace

void name_what_is_stood_for(PkgConfig& pkg_config, std::vector<const PcPackage*>& named) {
  // The list grows as it is read.
  for (size_t next = 0; next < named.size();) {
    const PcPackage& package = *named[next++];
    if (has_own_library(package)) continue;
    for (const PcRequirement& requirement :
         package.required.empty() ? package.private_required : package.required) {
      if (const PcPackage* other = pkg_config.find(requirement.name)) add_once(named, other);
    }
  }
}

DeclaredFlags declared_flags(const InputFiles& cache, const LinkTrace& bare_link, PkgConfig& pkg_config,
                             const Embedding& embedding) {
  return Collector(cache, bare_link, pkg_config, embedding).collect();
}

}  // namespace ldwhy::linking
