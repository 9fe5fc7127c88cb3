#include "diagnose/windows/ground.hpp"

#include "diagnose/hosts/knowledge.hpp"
#include "formats/signatures.hpp"
#include "knowledge/file_names.hpp"
#include "loader/windows/paths.hpp"
#include "loader/windows/windows_system.hpp"
#include "python/modules.hpp"
#include "support/paths.hpp"

namespace ldwhy {
namespace {

// What an input holds.
struct Census {
  size_t linux_files = 0;
  std::string machine;  // Of the modules.
};

const PythonEnvironment* python_around(const HostKnowledge& knowledge, const std::string& path) {
  const auto& environment = knowledge.place_of(path).environment;
  if (environment && (environment->is_windows || !environment->interpreter.empty())) return &*environment;
  return knowledge.named_python ? &*knowledge.named_python : nullptr;
}

bool is_on_windows(const HostKnowledge& knowledge, const std::string& path) {
  const PythonEnvironment* python = python_around(knowledge, path);
  return python ? python->is_windows : is_windows_machine(knowledge.system);
}

bool is_module(std::string_view path) { return lowercase(path).ends_with(".pyd"); }

bool is_of_windows(const Candidate& file) {
  return file.content == Content::NamedForWindows ||
         (file.binary.or_empty() && (*file.binary)->is_for_windows());
}

std::vector<Census> take_census(size_t inputs, const std::vector<Candidate>& candidates) {
  std::vector<Census> all(inputs);
  for (const Candidate& file : candidates) {
    Census& census = all[file.input];
    census.linux_files += !is_of_windows(file) && file.content == Content::ToJudge;
    if (!is_of_windows(file) || !is_module(file.path)) continue;
    if (census.machine != "x86-64") census.machine = (*file.binary)->machine();
  }
  return all;
}

// Such as pip's launchers, and the helpers that a debugger has for every kind of process.
bool is_for_another_machine(const HostKnowledge& knowledge, const Candidate& file, const Census& census) {
  const Binary& binary = **file.binary;
  if (!binary.is_dynamic() || is_module(file.path)) return false;
  const PythonEnvironment* python = python_around(knowledge, file.path);
  const Binary* interpreter = python ? knowledge.system.open(python->interpreter).or_empty() : nullptr;
  const std::string machine = interpreter ? interpreter->machine() : census.machine;
  return machine.empty() ? !windows_of(knowledge.system).runs(binary.machine()) : machine != binary.machine();
}

}  // namespace

bool is_wanted_on_linux(const HostKnowledge& knowledge, const std::string& path, const Binary& binary) {
  const bool is_candidate =
      binary.is_for_windows() || (is_named_for_windows(path) && !has_elf_magic(binary.bytes()));
  if (!is_candidate || is_on_windows(knowledge, path)) return false;
  const std::string_view name = base_name(path);
  return is_named_like_library(name) || name.ends_with(".node") || !has(name, '.') ||
         (is_module(name) && python_around(knowledge, path));
}

void sort_out_windows_files(const HostKnowledge& knowledge, std::vector<ScanInput>& inputs,
                            const ScanSettings& settings, std::vector<Candidate>& candidates) {
  if (std::ranges::none_of(candidates, is_of_windows)) return;
  const std::vector<Census> censuses = take_census(inputs.size(), candidates);
  for (size_t i = 0; i < inputs.size(); ++i) inputs[i].has_judged_files = censuses[i].linux_files > 0;

  for (Candidate& file : candidates) {
    const ScanInput& input = inputs[file.input];
    const Census& census = censuses[file.input];
    if (input.depth == Depth::Full || !file.binary.or_empty()) continue;
    // CPython's build leaves the modules of its profiling run there, where no import looks.
    if (is_of_windows(file) && directory_of(file.path).ends_with("/DLLs/instrumented") &&
        !contains(input.top, "/DLLs/instrumented")) {
      file.content = Content::Nothing;
      continue;
    }
    const bool is_among_windows_files =
        is_on_windows(knowledge, file.path) || settings.source == ScanSource::WindowsPackage;
    const auto counts = [&] {
      return is_among_windows_files || (settings.source != ScanSource::NativePackage &&
                                        !lies_as_data(knowledge, input, settings, file));
    };
    if (file.content == Content::NamedForWindows) {
      file.content = (is_among_windows_files || census.linux_files == 0) && counts() ? Content::ToJudge
                                                                                     : Content::Nothing;
    } else if (!is_of_windows(file)) {
      if (is_among_windows_files && file.content == Content::ToJudge && !is_named_for_windows(file.path) &&
          !(ModuleFile(file.path).is_tagged() && lacks_twin(knowledge.system.files, file.path)))
        file.content = Content::ForAnotherMachine;
    } else if (file.content == Content::ToJudge ? is_among_windows_files : counts()) {
      file.content = !(*file.binary)->is_meant_to_be_loaded()          ? Content::Nothing
                     : is_for_another_machine(knowledge, file, census) ? Content::ForAnotherMachine
                                                                       : Content::ToJudge;
    }
  }
}

}  // namespace ldwhy
