#include "diagnose/scan.hpp"

#include <atomic>
#include <set>

#include "files/mapping.hpp"
#include "files/walk.hpp"
#include "support/errors.hpp"
#include "support/parallel.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace ldwhy {
namespace {

struct Job {
  std::string path;
  std::string typed_path;
  Depth depth = Depth::Scan;
  const Image* image = nullptr;
  std::optional<Target> target{};
  std::string problem{};
};

void add_folder(const FileTree& files, const std::string& folder, const std::string& typed,
                std::vector<Job>& jobs) {
  const size_t first = jobs.size();
  const auto add_file = [&](const std::string& directory, const DirectoryEntry& entry) {
    if (entry.kind != FileKind::Regular) return;
    if (contains(entry.name, ".ldwhy-")) return;  // A backup that `ldwhy fix` made.
    std::string path = join_path(directory, entry.name);
    const std::string_view below = std::string_view(path).substr(path.find_first_not_of('/', folder.size()));
    std::string typed_path = join_path(typed, below);
    jobs.push_back({std::move(path), std::move(typed_path)});
  };
  const auto add_problem = [&](const std::string& directory, int error) {
    jobs.push_back(
        {.path = directory, .typed_path = "", .problem = describe_io_error(files, directory, error)});
  };
  // Their files are not on any disk, and some block or never end.
  const auto is_kernel_view = [](const std::string& directory) {
    return directory == "/proc" || directory == "/sys";
  };
  walk_tree(files, folder, {.on_file = add_file, .on_unreadable = add_problem, .skips = is_kernel_view});
  std::ranges::sort(jobs.begin() + static_cast<ptrdiff_t>(first), jobs.end(), {}, &Job::path);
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

void sift(const System& system, Job& job) {
  if (job.depth == Depth::Full || !job.problem.empty()) return;
  const auto head = system.files.read_head(job.path, sizeof(Elf64_Ehdr));
  if (head && !starts_like_loadable_elf(*head)) return;
  const auto image = system.images.open(job.path);
  if (!image) {
    job.problem = describe_io_error(system.files, job.path, image.error);
  } else if (is_meant_to_be_loaded(**image)) {
    job.image = *image;
  }
}

Report run_jobs(const Checker& checker, std::vector<Job> jobs, const ProgressCallback& progress) {
  const System& system = checker.system();
  parallel_for(jobs.size(), [&](size_t i) { sift(system, jobs[i]); });
  std::set<const Image*> seen;
  std::erase_if(jobs, [&](const Job& job) {
    return job.depth == Depth::Scan && job.problem.empty() && (!job.image || !seen.insert(job.image).second);
  });

  std::atomic<size_t> done = 0;
  parallel_for(jobs.size(), [&](size_t i) {
    Job& job = jobs[i];
    try {
      if (job.problem.empty()) job.target = checker.judge(job.path, job.depth);
    } catch (const UsageError& error) {
      job.problem = error.what();
    } catch (const FormatError& error) {
      job.problem = job.typed_path + ": " + error.what();
    } catch (const std::logic_error& error) {
      job.problem = job.typed_path + ": a bug in ldwhy kept it from being judged: " + error.what();
    }
    if (progress) progress(++done, jobs.size());
  });

  Report report;
  for (Job& job : jobs) {
    if (job.target) {
      job.target->path = std::move(job.typed_path);
      report.targets.push_back(std::move(*job.target));
    } else {
      report.problems.push_back(std::move(job.problem));
    }
  }
  append(report.problems, take_shrunken_files());
  return report;
}

}  // namespace

Report check_paths(const Checker& checker, const std::vector<std::string>& paths,
                   const ProgressCallback& progress) {
  const System& system = checker.system();
  std::vector<Job> jobs;
  for (const std::string& typed : paths) {
    const std::string path = system.files.from_user_path(typed);
    if (system.files.is_directory(path)) {
      add_folder(system.files, path, typed, jobs);
    } else {
      jobs.push_back({path, typed, Depth::Full});
    }
  }
  return run_jobs(checker, std::move(jobs), progress);
}

Report scan_files(const Checker& checker, const std::vector<std::string>& tree_paths,
                  const ProgressCallback& progress) {
  std::vector<Job> jobs;
  for (const std::string& path : tree_paths)
    jobs.push_back({path, checker.system().files.to_user_path(path)});
  return run_jobs(checker, std::move(jobs), progress);
}

}  // namespace ldwhy
