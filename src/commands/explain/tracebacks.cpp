#include "commands/explain/explain.hpp"
#include "commands/explain/windows_text.hpp"
#include "diagnose/packages/review.hpp"
#include "support/paths.hpp"

namespace ldwhy {
namespace {

using enum Complaint;

// The source files of the traceback that ends with the error, outermost first.
Strings frames_of(const PastedError& error) {
  Strings frames;
  for (const std::string_view line : tokens(error.context, "\n")) {
    // Python quotes the path, and IPython and warnings follow it with the line.
    const auto parts = split(line, "':");
    for (std::string_view part : parts) {
      part = trim(part).substr(trim(part).starts_with("File ") ? 5 : 0);
      if (!part.ends_with(".py") || !has_slash(part)) continue;
      const auto start = static_cast<size_t>(part.data() - line.data());
      const bool has_drive = error.is_of_windows && start > 1 && starts_at_drive(line.substr(start - 2));
      frames.emplace_back(has_drive ? line.substr(start - 2, part.size() + 2) : part);
    }
  }
  return frames;
}

}  // namespace

std::optional<Traceback> traceback_of(const PastedError& error, const NamedFiles& here) {
  Strings frames;
  std::optional<PythonEnvironment> python = here.python;
  for (std::string frame : frames_of(error)) {
    if (frame.starts_with("~/")) frame.replace(0, 1, here.inventory.system.settings.variables.get("HOME"));
    const bool is_installed = contains(frame, "-packages/");
    if (const std::string own = error.is_of_windows ? here.from_windows(frame) : ""; !own.empty())
      frame = own;
    // It happened in an environment that is not here, of which this one says nothing.
    if (is_installed && (is_absolute(frame) || starts_at_drive(frame)) && !here.files.exists(frame))
      return std::nullopt;
    if (!here.files.exists(frame)) continue;
    frames.push_back(frame);
    const auto own = is_installed && here.checker.settings().python.empty()
                         ? environment_around(here.inventory.system, frame)
                         : std::nullopt;
    if (own && !own->interpreter.empty()) python = own;
  }
  if (python && error.is_of_windows && !python->is_windows) return std::nullopt;
  return python ? std::optional(Traceback{frames, *python}) : std::nullopt;
}

std::vector<Target> examine_packages(const PastedError& error, const NamedFiles& here) {
  constexpr std::array kOfPackages{NoModule,  NumpyAbi,          GeneratedCode, ExtensionNotLoaded,
                                   OtherCuda, NoBuildForRelease, NoAttribute,   OtherException};
  const bool is_of_import = contains(error.context, "in <module>");
  // Windows' reason names no file, and the source of the packages shows which they open.
  const bool is_of_dll = is_from_windows_loader(error.complaint);
  if ((!has(kOfPackages, error.complaint) && !is_of_dll) ||
      (error.complaint == OtherException && !is_of_import))
    return {};
  FailedImportClues clues{.host = error.host, .specifier = error.specifier};
  const std::optional<Traceback> traceback = traceback_of(error, here);
  if (!traceback) return {};
  clues.frames = traceback->frames;
  if (error.complaint == NoModule) {
    clues.absent_module = error.symbol;
  } else if (!error.symbol.empty() && !is_of_dll) {
    clues.modules = {error.symbol};
  }
  const bool has_clue = !clues.frames.empty() || !error.symbol.empty();
  std::vector<Target> targets =
      has_clue ? examine_import(here.checker, traceback->python, clues) : std::vector<Target>();
  if (!is_of_dll) return targets;
  std::erase_if(targets, [&](const Target& target) {
    return std::ranges::none_of(target.findings,
                                [&](const Finding& finding) { return accounts_for(finding, error); });
  });
  return targets;
}

}  // namespace ldwhy
