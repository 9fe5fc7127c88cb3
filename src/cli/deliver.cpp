#include "cli/deliver.hpp"

#include "cli/console.hpp"
#include "diagnose/tree.hpp"
#include "os/mapping.hpp"
#include "report/formats.hpp"
#include "support/text.hpp"

namespace ldwhy {
namespace {

// `report` is `result`, or a part of it.
template <class Result>
int deliver_result(const Result& result, Report& report, const Options& options) {
  const Policy policy = options.policy();
  Terminal terminal = describe_standard_output(options.color);
  terminal.folds = !options.shows_all;
  append(report.problems, take_shrunken_files());
  policy.apply(report);
  for (const std::string& problem : report.problems) print_error(problem);
  write_standard_output(render(result, options.format, terminal));
  return policy.exit_status(report);
}

}  // namespace

int deliver(Report report, const Options& options) { return deliver_result(report, report, options); }

int deliver(DependencyTree tree, const Options& options) {
  return deliver_result(tree, tree.report, options);
}

}  // namespace ldwhy
