// A whole check, from files to every form of report. The input is a file system: each file starts with the
// line
// `==> PATH`, or `==> PATH -> TARGET` for a symlink. The files directly in /case are judged.
#include "diagnose/scan.hpp"
#include "diagnose/tree.hpp"
#include "files/memory_tree.hpp"
#include "fuzz.hpp"
#include "os/parallel.hpp"
#include "report/formats.hpp"
#include "support/text.hpp"

using namespace ldwhy;
using namespace ldwhy::fuzz;

namespace {

void unpack(std::string_view input, MemoryTree& files) {
  constexpr std::string_view kMark = "\n==> ";
  for (size_t start = find_bytes(input, kMark); start != std::string_view::npos;) {
    const size_t end = find_bytes(input, kMark, start + kMark.size());
    const std::string_view record = input.substr(0, end).substr(start + kMark.size());
    const std::string line(record.substr(0, record.find('\n')));
    if (const size_t arrow = line.find(" -> "); arrow != std::string::npos) {
      files.add_symlink(line.substr(0, arrow), line.substr(arrow + 4));
    } else if (line.size() < record.size()) {
      files.add_file(line, std::string(record.substr(line.size() + 1)));
    }
    start = end;
  }
}

// `choice` picks the options and the format, which would be too slow to try all for each input.
void check(const FileTree& files, size_t choice) {
  const TargetSystem system(files, {.variables = {}, .cpu_level = "x86-64-v2", .is_elsewhere = true});
  const Inventory inventory(system, {});
  const Checker checker(
      inventory,
      {.host = files.exists("/host") ? "/host" : "", .earlier_openings = {}, .audit = choice % 2 == 0});
  std::vector<std::string> paths;
  for (const DirectoryEntry& entry : files.list("/case").value) paths.push_back("/case/" + entry.name);
  paths.emplace_back("/");

  const Terminal terminal{.color = true, .width = 60};
  const auto formats = report_format_names();
  const Report report = check_paths(checker, paths);
  for (const std::string& problem : report.problems) require(!contains(problem, "a bug in ldwhy"));
  // With nothing but unreadable inputs, the text is all on standard error.
  const bool has_only_problems = report.targets.empty() && !report.problems.empty();
  require(!render(report, formats[choice % formats.size()], terminal).empty() || has_only_problems);
  const auto tree_formats = tree_format_names();
  render(build_tree(checker, paths[0], "*"), tree_formats[choice % tree_formats.size()], terminal);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  set_thread_count(1);
  MemoryTree files;
  unpack(text_of(data, size), files);
  allow_refusal([&] { check(files, size); });
  return 0;
}
