#pragma once

#include "findings/finding.hpp"

namespace ldwhy::samples {

// The formats are tested with sentences of their own, so that a change of wording leaves them alone.
REMEDY(Rebuild, advice, Text text);
REMEDY(EditBinary, patch);
FACT(lists, File file, Number line);
FACT(because, Fact reason);

inline Finding underlinked() {
  return {
      .cause = Cause::Underlinked,
      .message = fact::quotation("libflow.so uses libudev but is not linked to it"),
      .object = "build/libflow.so",
      .chain = {"build/_internal.so", "build/libflow.so"},
      .symbols = {{"udev_new"}, {"udev_unref"}, {"udev_ref"}, {"udev_a"}, {"udev_b"}},
      .loader_error = "build/libflow.so: undefined symbol: udev_new",
      .evidence = {fact::quotation("libudev.so.1 (package libudev1) defines all 5, and nothing loads it.")},
      .remedies = {advice("put -ludev after libhwloc.a when linking libflow.so"),
                   patch().run("patchelf --add-needed libudev.so.1 build/libflow.so")},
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
  Report report = report_of({.message = fact::quotation(text),
                             .object = text,
                             .package = Package{.name = text, .version = text},
                             .modules = {text},
                             .chain = {text},
                             .missing = text,
                             .symbols = {{text, text}},
                             .loader_error = text,
                             .evidence = {fact::quotation(text)},
                             .near_misses = {{text, text + "2"}},
                             .remedies = {advice(text).run(text)},
                             .locations = {{text, 1}},
                             .root = text});
  report.targets[0].path = text;
  report.targets[0].loaded = {{{text, {{text, std::nullopt}}}}};
  report.targets.push_back(report.targets[0]);
  report.problems = {text};
  return report;
}

}  // namespace ldwhy::samples
