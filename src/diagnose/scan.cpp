#include "diagnose/scan.hpp"

#include <atomic>
#include <unordered_set>
#include <variant>

#include "diagnose/build_target.hpp"
#include "diagnose/scan_listing.hpp"
#include "diagnose/unjudged_files.hpp"
#include "diagnose/windows/ground.hpp"
#include "files/archive_reader.hpp"
#include "formats/pe/file.hpp"
#include "formats/signatures.hpp"
#include "knowledge/library_names.hpp"
#include "os/mapping.hpp"
#include "os/parallel.hpp"
#include "support/paths.hpp"

namespace ldwhy {
namespace {

// A target, or what kept the file from being judged.
using Outcome = std::variant<std::string, Target>;

class Scan {
 public:
  Scan(const Checker& checker, const ScanSettings& settings) : checker_(checker), settings_(settings) {}

  void add_path(const std::string& typed) {
    const std::string top = files().from_user_path(typed);
    const bool is_folder = files().is_directory(top);
    if (is_folder) {
      add_folder(files(), top, inputs_.size(), settings_.follows_links, candidates_);
      hand_over_appdirs({typed, top});
    } else if (settings_.on_archive && is_archive(top)) {
      settings_.on_archive(typed);
    } else {
      candidates_.push_back({.path = top, .input = inputs_.size(), .content = Content::ToJudge});
    }
    inputs_.push_back({typed, top, is_folder ? Depth::Scan : Depth::Full});
  }

  void add_files(const std::string& name, const Strings& tree_paths) {
    for (const std::string& path : tree_paths) candidates_.push_back({path, inputs_.size()});
    inputs_.push_back({name, ""});
  }

  Report run() {
    const std::vector<const Candidate*> jobs = sift();
    std::vector<Outcome> outcomes(jobs.size());
    std::atomic<size_t> done = 0;
    parallel_for_in_runs(jobs.size(), [&](size_t i) {
      outcomes[i] = judge(*jobs[i]);
      if (settings_.progress) settings_.progress(++done, jobs.size());
    });

    Report report;
    std::unordered_set<std::string> said;
    report.targets.reserve(outcomes.size());
    for (size_t input = 0, i = 0; input < inputs_.size(); ++input) {
      const size_t first_target = report.targets.size();
      for (; i < jobs.size() && jobs[i]->input == input; ++i) {
        if (auto* target = std::get_if<Target>(&outcomes[i])) {
          report.targets.push_back(std::move(*target));
        } else {
          std::string& problem = std::get<std::string>(outcomes[i]);
          if (said.insert(problem).second) report.problems.push_back(std::move(problem));
        }
      }
      add_remarks(inputs_[input], first_target, report);
    }
    append(report.problems, take_shrunken_files());
    return report;
  }

  Listing list() {
    Listing listing;
    for (const Candidate* file : sift()) {
      const ScanInput& input = inputs_[file->input];
      if (file->content == Content::Unreadable) {
        listing.problems.push_back(describe_io_error(files(), file->path, file->binary.error));
      } else {
        listing.files.push_back(
            {path_to_judge(*file), input.typed_path(files(), *file), input.depth == Depth::Full});
      }
    }
    for (const ScanInput& input : inputs_)
      account_for(checker_.knowledge(), input, settings_, listing.problems);
    return listing;
  }

 private:
  const FileTree& files() const { return checker_.system().files; }

  // Their files are judged as their launcher starts them. Those of a Python package go with that.
  void hand_over_appdirs(const ScanInput& input) {
    Strings folders;
    const auto is_handed_over = [&](const Candidate& file) {
      return std::ranges::any_of(folders,
                                 [&](const std::string& folder) { return is_within(file.path, folder); });
    };
    for (const Candidate& file : candidates_) {
      if (file.content != Content::AppRun || !settings_.on_archive || contains(file.path, "-packages/") ||
          is_handed_over(file) || files().is_same_file(std::string(directory_of(file.path)), input.top))
        continue;
      folders.emplace_back(directory_of(file.path));
      settings_.on_archive(std::string(directory_of(input.typed_path(files(), file))));
    }
    std::erase_if(candidates_, [&](const Candidate& file) {
      return file.content == Content::AppRun || (file.input == inputs_.size() && is_handed_over(file));
    });
  }

  bool is_archive(const std::string& path) const {
    const auto head = files().read_head(path, kHeadSize);
    if (!head || has_elf_magic(*head) || has_dos_magic(*head) || is_shared_library_name(base_name(path)))
      return false;
    if (head->starts_with("#!")) return !payload_of_script(files().read(path).or_empty().bytes).empty();
    return starts_like_archive(*head) || container_by_name(base_name(path)) != Content::Nothing;
  }

  // Returns, in the order of the report, what was named, what cannot be read, and each loadable file's first
  // path.
  std::vector<const Candidate*> sift() {
    parallel_for_in_runs(candidates_.size(), [&](size_t i) {
      Candidate& file = candidates_[i];
      if (file.content != Content::Nothing) return;
      try {
        classify(checker_.system(), file);
      } catch (const UsageError&) {
        file.content = Content::ToJudge;  // That meets the same obstacle, and reports it.
      }
    });
    const auto is_nothing = [](const Candidate& file) { return file.content == Content::Nothing; };
    std::erase_if(candidates_, is_nothing);
    sort_out_prebuilt_addons(checker_, candidates_);
    sort_out_windows_files(checker_.knowledge(), inputs_, settings_, candidates_);
    std::erase_if(candidates_, is_nothing);
    std::ranges::stable_sort(candidates_, {}, [](const Candidate& file) {
      return std::tie(file.input, file.is_symlink, file.path);
    });
    std::vector<const Candidate*> jobs;
    std::unordered_set<const Binary*> seen(candidates_.size());
    for (const Candidate& file : candidates_) {
      ScanInput& input = inputs_[file.input];
      if (file.content != Content::ToJudge && file.content != Content::Unreadable) {
        input.unjudged.push_back(&file);
        continue;
      }
      input.has_judged_files |= file.content == Content::ToJudge;
      if (!file.binary.or_empty() || seen.insert(*file.binary).second) jobs.push_back(&file);
    }
    return jobs;
  }

  // A library is loaded by its soname, so a link of another name would give it the wrong $ORIGIN.
  std::string path_to_judge(const Candidate& file) const {
    const Binary* binary = file.binary.or_empty();
    if (!file.is_symlink || !binary) return file.path;
    const std::string_view soname = binary->own_name();
    return soname.empty() || soname == base_name(file.path) ? file.path : files().canonical(file.path);
  }

  Outcome judge(const Candidate& file) const {
    if (file.content == Content::Unreadable) return describe_io_error(files(), file.path, file.binary.error);
    const std::string typed = inputs_[file.input].typed_path(files(), file);
    try {
      Target target = checker_.judge(path_to_judge(file), inputs_[file.input].depth, settings_.spares_advice);
      target.path = typed;
      return target;
    } catch (const UsageError& error) {
      return error.what();
    } catch (const FormatError& error) {
      return typed + ": " + error.what();
    } catch (const std::logic_error& error) {
      return typed + ": a bug in ldwhy kept it from being judged: " + error.what();
    }
  }

  void add_remarks(const ScanInput& input, size_t first_target, Report& report) const {
    Strings problems;
    const Fact note = account_for(checker_.knowledge(), input, settings_, problems);
    append(report.problems, problems);
    if (!note || (first_target == report.targets.size() && !problems.empty())) return;
    if (first_target == report.targets.size()) report.targets.push_back({.path = input.typed});
    report.targets[first_target].findings.push_back(assumption_note(note));
  }

  const Checker& checker_;
  const ScanSettings& settings_;
  std::vector<ScanInput> inputs_;
  std::vector<Candidate> candidates_;
};

}  // namespace

Report check_paths(const Checker& checker, const Strings& paths, const ScanSettings& settings) {
  Scan scan(checker, settings);
  for (const std::string& typed : paths) scan.add_path(typed);
  return scan.run();
}

Report scan_files(const Checker& checker, const std::string& name, const Strings& tree_paths,
                  const ScanSettings& settings) {
  Scan scan(checker, settings);
  scan.add_files(name, tree_paths);
  return scan.run();
}

Listing list_path(const Checker& checker, const std::string& typed, const ScanSettings& settings) {
  Scan scan(checker, settings);
  scan.add_path(typed);
  return scan.list();
}

Listing list_files(const Checker& checker, const std::string& name, const Strings& tree_paths,
                   const ScanSettings& settings) {
  Scan scan(checker, settings);
  scan.add_files(name, tree_paths);
  return scan.list();
}

}  // namespace ldwhy
