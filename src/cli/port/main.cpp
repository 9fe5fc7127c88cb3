// ldwhy-port. `ldwhy port` has parsed the command line, and passes it on as NAME=VALUE words.

#include <map>

#include "cli/console.hpp"
#include "cli/deliver.hpp"
#include "os/parallel.hpp"
#include "os/this_process.hpp"
#include "port/survey.hpp"
#include "support/errors.hpp"
#include "support/format.hpp"
#include "support/text.hpp"
#include "support/version.hpp"

namespace ldwhy {
namespace {

class Request {
 public:
  explicit Request(const Strings& words) {
    for (const std::string& word : words) {
      const size_t equals = word.find('=');
      if (equals != std::string::npos) values_[word.substr(0, equals)].push_back(word.substr(equals + 1));
    }
    if (one("version") != kVersion) {
      throw UsageError(
          format("ldwhy-port {0} is not run by hand, but by `ldwhy port` of version {0}", kVersion));
    }
  }

  const Strings& all(const std::string& name) { return values_[name]; }
  std::string one(const std::string& name) { return all(name).empty() ? "" : all(name).back(); }

 private:
  std::map<std::string, Strings> values_;
};

Report survey_with_progress(Request& request) {
  const port::Machine& machine = port::find_machine(request.one("target"));
  const std::string database = request.one("database");
  std::vector<port::Compilation> compilations =
      database.empty() ? port::named_files(request.all("input"), request.all("flag"))
                       : port::read_database(database, request.all("input"), request.all("flag"));
  ProgressLine progress;
  const WorkerLimits limits{thread_count(), std::stod(request.one("timeout"))};
  return port::survey(compilations, machine, request.one("sysroot"), !request.one("audit").empty(), limits,
                      std::ref(progress));
}

int run(Request request) {
  // It may have been interrupted while libclang was being loaded.
  if (!die_with_parent(static_cast<int>(parse_number(request.one("parent")).value_or(0)))) return 2;
  Options options;
  options.format = request.one("format");
  options.color = request.one("color");
  options.fail_on = request.one("fail-on");
  options.ignored = request.all("ignore");
  const Policy policy = options.policy();
  set_thread_count(static_cast<unsigned>(parse_number(request.one("threads")).value_or(0)));

  Report report = survey_with_progress(request);
  policy.apply(report);
  if (report.targets.size() > 1) report.tables.push_back(port::count_by_component(report));
  return deliver(std::move(report), options);
}

}  // namespace
}  // namespace ldwhy

int main(int argc, char** argv) {
  try {
    return ldwhy::run(ldwhy::Request({argv + 1, argv + argc}));
  } catch (const std::exception& error) {
    ldwhy::print_error(error.what());
    return 2;
  }
}
