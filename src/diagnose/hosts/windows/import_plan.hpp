#pragma once

#include <set>

#include "diagnose/hosts/rules.hpp"
#include "python/windows/import_trace.hpp"

// The process in which Python on Windows loads a file: what its imports have added and loaded by then.
namespace ldwhy {

// One place in a trace at which the subject is loaded.
struct LoadPoint {
  const ImportTrace* trace = nullptr;
  size_t position = 0;              // Past the end, if the trace does not load it.
  bool takes_every_branch = false;  // For asking whether one that merely may run would help.

  const ImportEvent* event() const {
    return position < trace->events.size() ? &trace->events[position] : nullptr;
  }
};

// In the order in which they are tried, up to the first whose failure ends the import. One at the end of the
// trace if it has none.
std::vector<LoadPoint> load_points(const Subject& subject, const ImportTrace& trace);

struct TriedPlan {
  Plan plan;
  std::unique_ptr<Process> process;

  // The libraries that are not found, and not taken on trust.
  std::vector<const Request*> missing() const;
  bool fails() const;
};

// The subject's plan has the program, and only the subject for an opening. Of the earlier loads it gets
// those that change the answer.
TriedPlan plan_at(const Subject& subject, const LoadPoint& point);

// The rules that complete it. Each changes the plan and states its assumption, or returns false.
bool trust_absent_python(TriedPlan& tried);
bool trust_absent_dlls(const Subject& subject, TriedPlan& tried);
bool use_dlls_of_package(const Subject& subject, TriedPlan& tried);

// A program that the user names, if it is a Python, refuses another release's module once that is loaded.
void check_module_in_host(const HostKnowledge& knowledge, const std::string& path, const Process& process,
                          Plan& plan);

// settle_host, for a PE file.
std::unique_ptr<Process> settle_windows_host(Subject& subject);

}  // namespace ldwhy
