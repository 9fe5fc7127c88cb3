#pragma once

#include "inventory/inventory.hpp"
#include "python/environment.hpp"

// The parts of a bug report. Each is read from files: nothing is run or imported.
namespace ldwhy {

using Row = std::vector<std::string>;

struct ReportSection {
  std::string title;        // Never text from a file.
  std::vector<Row> rows{};  // A section without any is left out.
  bool is_folded = false;

  // A row that has no value is not added.
  void add(std::string label, std::string value) {
    if (!value.empty()) rows.push_back({std::move(label), std::move(value)});
  }
};

ReportSection describe_machine(const TargetSystem& system);
ReportSection describe_loader_variables(const TargetSystem& system);
ReportSection describe_mounts(const TargetSystem& system, const std::vector<std::string>& paths);
ReportSection describe_compilers(const Inventory& inventory);
ReportSection describe_gpu_software(const TargetSystem& system);

ReportSection describe_python(const TargetSystem& system, const PythonEnvironment& python);
ReportSection describe_duplicates(const TargetSystem& system, const PythonEnvironment& python);
ReportSection describe_native_packages(const TargetSystem& system, const PythonEnvironment& python);

// Which copy `program` would get of the common runtimes, and of what LD_LIBRARY_PATH shadows.
ReportSection describe_picked_copies(const TargetSystem& system, const std::string& program);
// What a binary records of how it was built.
ReportSection describe_build(const Inventory& inventory, const std::string& path);

// Its rows that only ELF has.
void add_run_path(const Binary& binary, ReportSection& section);
void add_binding_mode(const Binary& binary, ReportSection& section);

// The value of the first line that reads `key`, then `:` or `=`, without quotes.
std::string setting_in(std::string_view text, std::string_view key);
// Where `pip install --user` puts packages, if this interpreter looks there.
void add_user_site(const TargetSystem& system, PythonEnvironment& python);

}  // namespace ldwhy
