#include "cli/commands.hpp"
#include "cli/watched_child.hpp"
#include "files/disk_tree.hpp"
#include "loader/variables.hpp"
#include "support/errors.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace ldwhy {
namespace {

// `torch, numpy` is taken as Python's own statement would take it.
Words module_names(const Words& inputs) {
  Words modules;
  for (const std::string& input : inputs) {
    for (const std::string_view name : tokens(input, ", ")) {
      if (has_slash(name) || name.starts_with('.'))
        throw UsageError(format("{}: not the name of a module; ldwhy check takes files", name));
      modules.emplace_back(name);
    }
  }
  if (modules.empty()) throw UsageError("name a module to import");
  return modules;
}

// A program is run as it is named, since it may be a version manager's script.
std::string interpreter_for(const Options& options) {
  const DiskTree disk;
  Variables variables = Variables::of_this_process();
  Words candidates;
  if (!options.python.empty()) {
    candidates = {options.python + "/bin/python3", options.python + "/bin/python", options.python};
  } else {
    for (const char* name : {"VIRTUAL_ENV", "CONDA_PREFIX"}) {
      if (!variables.get(name).empty()) candidates.push_back(join_path(variables.get(name), "bin/python"));
    }
    append(candidates, {"python3", "python"});
  }
  for (const std::string& candidate : candidates) {
    std::string path = find_in_path(candidate, variables.get("PATH"));
    if (!path.empty() && !disk.is_directory(path)) return path;
  }
  throw UsageError(options.python.empty()
                       ? "no Python was found: name one with --python"
                       : format("--python {}: no such interpreter or environment", options.python));
}

class ImportCommand final : public Command {
  void declare(CommandLine& line) override {
    line.inputs("MODULE", "The modules to import, in order");
    line.python_option();
    child_.declare(line);
  }

  int run(const Options& typed) override {
    const Words modules = module_names(typed.inputs);
    const std::string interpreter = interpreter_for(typed);
    Options options = typed;
    options.python.clear();  // The interpreter will say which it really is.
    const Recording recording = record_import(child_.request({interpreter}, options), modules);
    Words words{"import"};
    append(words, modules);
    return deliver_run(recording, words, options);
  }

  WatchedChild child_{120};
};

}  // namespace

std::unique_ptr<Command> make_import_command() { return std::make_unique<ImportCommand>(); }

}  // namespace ldwhy
