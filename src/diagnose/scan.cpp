#include "diagnose/scan.hpp"

#include <atomic>
#include <cerrno>
#include <tuple>
#include <unordered_set>
#include <variant>

#include "files/mapping.hpp"
#include "files/walk.hpp"
#include "support/errors.hpp"
#include "support/parallel.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace ldwhy {
namespace {

// A file to look at, or a folder that cannot be listed.
struct Job {
  std::string path;
  size_t input = 0;  // Which of the paths that the user typed led to it.
  Depth depth = Depth::Scan;
  IoResult<const Image*> image{};  // Of a file that was found in a folder.
};

using TypedPath = std::function<std::string(const Job&)>;

void add_folder(const FileTree& files, const std::string& folder, size_t input, std::vector<Job>& jobs) {
  const auto add_file = [&](const std::string& directory, const DirectoryEntry& entry) {
    const bool is_backup_of_fix = contains(entry.name, ".ldwhy-");
    if (entry.kind == FileKind::Regular && !is_backup_of_fix)
      jobs.push_back({join_path(directory, entry.name), input});
  };
  const auto add_problem = [&](const std::string& directory, int error) {
    jobs.push_back({.path = directory, .input = input, .image = {.error = error}});
  };
  // Their files are not on any disk, and some block or never end.
  const auto is_kernel_view = [](const std::string& directory) {
    return directory == "/proc" || directory == "/sys";
  };
  walk_tree(files, folder, {.on_file = add_file, .on_unreadable = add_problem, .skips = is_kernel_view});
}

// Object files, core dumps, firmware and GPU code are ELF too, but no Linux loader is meant to take them.
bool is_meant_to_be_loaded(const Image& image) {
  if (!image.elf) return true;
  if (image.elf->is_debug_file()) return false;
  if (image.header->machine == EM_CUDA || image.header->machine == EM_AMDGPU) return false;
  return image.find_segment(PT_DYNAMIC) || image.architecture;
}

bool starts_like_loadable_elf(std::string_view head) {
  if (!has_elf_magic(head)) return false;
  try {
    const uint16_t type = read_elf_header(head).type;
    return type == ET_DYN || type == ET_EXEC;
  } catch (const FormatError&) {
    return true;  // To be reported as damaged.
  }
}

// Keeps, in the order of the report, what was named, what cannot be read, and each loadable file's first
// path.
void sift(const System& system, std::vector<Job>& jobs) {
  parallel_for_in_runs(jobs.size(), [&](size_t i) {
    Job& job = jobs[i];
    if (job.depth == Depth::Full || !job.image) return;
    job.image = system.images.open_if(job.path, starts_like_loadable_elf);
    if (job.image && !is_meant_to_be_loaded(**job.image)) job.image.error = ENOEXEC;
  });
  std::erase_if(jobs, [](const Job& job) { return job.image.error == ENOEXEC; });
  std::ranges::stable_sort(jobs, {}, [](const Job& job) { return std::tie(job.input, job.path); });
  std::unordered_set<const Image*> seen(jobs.size());
  std::erase_if(jobs, [&](const Job& job) { return *job.image && !seen.insert(*job.image).second; });
}

// A target, or what kept the file from being judged.
using Outcome = std::variant<std::string, Target>;

Outcome run_job(const Checker& checker, const Job& job, const TypedPath& typed_path) {
  if (!job.image) return describe_io_error(checker.system().files, job.path, job.image.error);
  try {
    Target target = checker.judge(job.path, job.depth);
    target.path = typed_path(job);
    return target;
  } catch (const UsageError& error) {
    return error.what();
  } catch (const FormatError& error) {
    return typed_path(job) + ": " + error.what();
  } catch (const std::logic_error& error) {
    return typed_path(job) + ": a bug in ldwhy kept it from being judged: " + error.what();
  }
}

Report run_jobs(const Checker& checker, std::vector<Job> jobs, const TypedPath& typed_path,
                const ProgressCallback& progress) {
  sift(checker.system(), jobs);
  std::vector<Outcome> outcomes(jobs.size());
  std::atomic<size_t> done = 0;
  parallel_for_in_runs(jobs.size(), [&](size_t i) {
    outcomes[i] = run_job(checker, jobs[i], typed_path);
    if (progress) progress(++done, jobs.size());
  });

  Report report;
  report.targets.reserve(outcomes.size());
  for (Outcome& outcome : outcomes) {
    if (auto* target = std::get_if<Target>(&outcome)) {
      report.targets.push_back(std::move(*target));
    } else {
      report.problems.push_back(std::move(std::get<std::string>(outcome)));
    }
  }
  append(report.problems, take_shrunken_files());
  return report;
}

}  // namespace

Report check_paths(const Checker& checker, const std::vector<std::string>& paths,
                   const ProgressCallback& progress) {
  const FileTree& files = checker.system().files;
  std::vector<std::string> tops;
  std::vector<Job> jobs;
  for (size_t input = 0; input < paths.size(); ++input) {
    const std::string& top = tops.emplace_back(files.from_user_path(paths[input]));
    if (files.is_directory(top)) {
      add_folder(files, top, input, jobs);
    } else {
      jobs.push_back({top, input, Depth::Full});
    }
  }
  const auto typed_path = [&](const Job& job) {
    if (job.depth == Depth::Full) return paths[job.input];
    const size_t below = job.path.find_first_not_of('/', tops[job.input].size());
    return join_path(paths[job.input], std::string_view(job.path).substr(below));
  };
  return run_jobs(checker, std::move(jobs), typed_path, progress);
}

Report scan_files(const Checker& checker, const std::vector<std::string>& tree_paths,
                  const ProgressCallback& progress) {
  std::vector<Job> jobs;
  for (const std::string& path : tree_paths) jobs.push_back({path, jobs.size()});
  const auto typed_path = [&](const Job& job) { return checker.system().files.to_user_path(job.path); };
  return run_jobs(checker, std::move(jobs), typed_path, progress);
}

}  // namespace ldwhy
