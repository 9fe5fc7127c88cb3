#pragma once

#include "findings/finding.hpp"

namespace ldwhy::samples {

inline Finding underlinked() {
  return {.cause = Cause::Underlinked,
          .message = "libflow.so uses libudev but is not linked to it",
          .object = "build/libflow.so",
          .chain = {"build/_internal.so", "build/libflow.so"},
          .symbols = {{"udev_new"}, {"udev_unref"}, {"udev_ref"}, {"udev_a"}, {"udev_b"}},
          .loader_error = "build/libflow.so: undefined symbol: udev_new",
          .evidence = {"libudev.so.1 (package libudev1) defines all 5, and nothing loads it."},
          .fixes = {{"put -ludev after libhwloc.a when linking libflow.so"},
                    {"without rebuilding", "patchelf --add-needed libudev.so.1 build/libflow.so"}},
          .locations = {{"/usr/lib/pkgconfig/hwloc.pc", 12}},
          .root = "build/libflow.so"};
}

inline Target target_with(const std::string& path, const Finding& finding) {
  return {.path = path,
          .verdict = finding.severity == Severity::Error ? Verdict::Fails : Verdict::Loads,
          .findings = {finding}};
}

inline Report report_of(const Finding& finding) { return {{target_with("build/_internal.so", finding)}, {}}; }

// Every string of a report is `text`.
inline Report filled_with(const std::string& text) {
  Report report = report_of({.message = text,
                             .object = text,
                             .chain = {text},
                             .missing = text,
                             .symbols = {{text, text, text}},
                             .loader_error = text,
                             .evidence = {text},
                             .near_misses = {{text, text + "2"}},
                             .fixes = {{text, text}},
                             .locations = {{text, 1}},
                             .root = text});
  report.targets[0].path = text;
  report.targets[0].loaded = {{{text, {{text, std::nullopt}}}}};
  report.targets.push_back(report.targets[0]);
  report.problems = {text};
  return report;
}

}  // namespace ldwhy::samples
