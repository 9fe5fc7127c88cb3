#include "diagnose/hosts/windows/import_plan.hpp"

#include <utility>

#include "diagnose/gpu/driver_libraries.hpp"
#include "findings/facts/windows_python.hpp"
#include "loader/simulate.hpp"
#include "loader/windows/paths.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"

namespace ldwhy {
namespace {

using Event = ImportEvent::Kind;

// Each round supplies one more level of dependencies.
constexpr int kMostRounds = 200;

bool is_load_of(const Subject& subject, const ImportEvent& event) {
  if (!event.loads()) return false;
  if (!has_slash(event.path)) return dll_key(event.path) == dll_key(base_name(subject.path));
  return subject.knowledge.system.open(event.path).or_empty() == &subject.binary;
}

Opening opening_for(const ImportEvent& event) {
  return {.name = event.path, .search = event.search, .retries_standard = event.retries_standard};
}

class ImportPlanner {
 public:
  ImportPlanner(const Subject& subject, const LoadPoint& point)
      : subject_(subject),
        point_(point),
        events_(point.trace->events),
        branches_{point.event() ? point.event()->branch : 0},
        tried_{subject.plan, nullptr} {
    // A later try is only made once an earlier one has failed.
    for (const auto& [branch, first, end] : point.trace->handlers) {
      const auto is_own = [&](const ImportEvent& event) { return is_load_of(subject, event); };
      if (end <= point.position &&
          std::ranges::any_of(std::span(events_).subspan(first, end - first), is_own))
        branches_.push_back(branch);
    }
  }

  TriedPlan plan() && {
    choose_loads_that_must_work();
    Scenario& scenario = tried_.plan.scenario;
    for (int round = 0; round < kMostRounds; ++round) {
      scenario.openings = openings(point_.position, [&](size_t i) { return chosen_.contains(i); });
      tried_.process = simulate(subject_.knowledge.system, scenario);
      trust_named_driver(*tried_.process, tried_.plan);
      if (!use_earlier_loads() && !trust_absent_python(tried_) &&
          (point_.event() || !use_dlls_of_package(subject_, tried_)) && !trust_absent_dlls(subject_, tried_))
        break;
    }
    note_folders();
    if (const ImportEvent* own = point_.event(); own && own->search != DllSearch::BesideFile)
      assume(fact::is_opened_with(shown(own->source), static_cast<Number>(own->search)));
    return std::move(tried_);
  }

 private:
  bool is_taken(size_t i) const {
    return point_.takes_every_branch || std::ranges::any_of(branches_, [&](size_t branch) {
             return point_.trace->encloses(events_[i].branch, branch);
           });
  }
  void assume(Fact note) { add_once(tried_.plan.assumptions, std::move(note)); }
  std::string shown(const std::string& path) const {
    return path.empty() ? path : subject_.files().shown(path);
  }

  // Then it is there for the modules that need it, and its folder has no precedence over the program's.
  bool lies_in_added_folder() const {
    const std::string home = subject_.files().real_folder_of(subject_.path);
    return !subject_.is_extension() && std::ranges::any_of(events_, [&](const ImportEvent& event) {
      return event.kind == Event::AddsFolder && event.path == home && event.branch == 0 &&
             event.end == std::string::npos;
    });
  }

  // The loads before `end` that are wanted, and then the subject, each with the folders added before it.
  std::vector<Opening> openings(size_t end, const std::function<bool(size_t)>& is_wanted) const {
    std::vector<Opening> list;
    Strings added;
    Strings on_path;
    const auto add = [&](Opening opening) {
      opening.added_folders = std::exchange(added, {});
      opening.path_folders = std::exchange(on_path, {});
      list.push_back(std::move(opening));
    };
    for (size_t i = 0; i < std::min(end, events_.size()); ++i) {
      const ImportEvent& event = events_[i];
      if (!is_taken(i)) continue;
      if (event.kind == Event::AddsFolder && event.end > end) add_once(added, event.path);
      if (event.kind == Event::AddsToPath) on_path.insert(on_path.begin(), event.path);
      if (event.loads() && is_wanted(i)) add(opening_for(event));
    }
    Opening own = subject_.plan.scenario.openings.back();
    if (const ImportEvent* event = point_.event()) {
      own.search = event->search;
      own.retries_standard = event->retries_standard;
      // It is opened by its name alone, and that does not find it.
      if (!has_slash(event->path) && end == point_.position && chosen_.contains(end))
        add(opening_for(*event));
    } else if (lies_in_added_folder()) {
      own.search = DllSearch::Restricted;
    }
    add(std::move(own));
    return list;
  }

  // All the loads of the trace, in one process.
  const EarlierLoads& earlier_loads() const {
    const Scenario& start = subject_.plan.scenario;
    std::string key = format("{}?{}?{}?{}", static_cast<const void*>(point_.trace), point_.takes_every_branch,
                             start.program, subject_.binary.machine());
    for (const size_t branch : branches_) key += format("?{}", branch);
    return subject_.knowledge.earlier_loads.get(key, [&] {
      std::vector<size_t> positions;
      Scenario scenario = start;
      // The folders that are removed again stay, which these loads may need.
      scenario.openings = openings(events_.size(), [&](size_t i) {
        positions.push_back(i);
        return true;
      });
      for (size_t stage = 0; stage < positions.size(); ++stage) {
        for (size_t i = stage == 0 ? 0 : positions[stage - 1]; i < positions[stage]; ++i) {
          if (events_[i].kind == Event::AddsFolder && is_taken(i) && events_[i].end > positions[stage])
            add_once(scenario.openings[stage].added_folders, events_[i].path);
        }
      }
      EarlierLoads loads;
      if (positions.empty()) return loads;
      const auto process = simulate(subject_.knowledge.system, scenario);
      const auto is_of_trace = [&](size_t stage) { return stage > 0 && stage <= positions.size(); };
      for (const Fault& fault : process->faults) {
        const size_t stage = fault.request ? fault.request->stage : fault.object->stage;
        const bool is_for_want_of_python = start.program.empty() && fault.request && !fault.request->object &&
                                           fault.request->kind != Request::Kind::Open;
        if (fault.effect == Effect::Fatal && is_of_trace(stage) && !is_for_want_of_python)
          loads.failures.insert(positions[stage - 1]);
      }
      for (const LoadedObject* object : process->load_order) {
        // A load that fails leaves nothing behind.
        if (is_of_trace(object->stage) && !object->is_presumed &&
            !loads.failures.contains(positions[object->stage - 1]))
          loads.libraries.try_emplace(dll_key(base_name(object->path)), object->path,
                                      positions[object->stage - 1]);
      }
      return loads;
    });
  }

  // Those that the user named, and those of the subject's own package that stop its import on the way.
  void choose_loads_that_must_work() {
    const auto& named = subject_.knowledge.settings.earlier_openings;
    const ImportEvent* own = point_.event();
    for (size_t i = 0; i < std::min(point_.position + 1, events_.size()); ++i) {
      const ImportEvent& event = events_[i];
      if (!event.loads() || !is_taken(i)) continue;
      const bool is_named = std::ranges::any_of(named, [&](const Opening& opening) {
        return opening.name == event.path || subject_.files().is_same_file(opening.name, event.path);
      });
      // In a scan, a file that is there answers for itself.
      const bool must_work = own && event.kind == Event::OpensLibrary && event.package == own->package &&
                             event.failure == ImportEvent::Failure::EndsImport &&
                             (subject_.depth == Depth::Full || !has_slash(event.path)) &&
                             earlier_loads().failures.contains(i);
      if (is_named || must_work) chosen_.insert(i);
      if (must_work && !is_named && i < point_.position)
        assume(fact::is_opened_first(base_name(event.path), shown(event.source)));
    }
  }

  bool use_earlier_loads() {
    const auto& libraries = earlier_loads().libraries;
    for (const Request& request : tried_.process->requests) {
      const auto found = request.is_dependency() ? libraries.find(dll_key(request.name)) : libraries.end();
      if (found == libraries.end() || request.stage == 0 || request.kind == Request::Kind::Delayed) continue;
      const auto& [path, position] = found->second;
      if (position >= point_.position ||
          (request.object && request.object->binary == subject_.knowledge.system.open(path).or_empty()))
        continue;
      if (!chosen_.insert(position).second &&
          (request.object || !tried_.plan.scenario.substitutes.emplace(request.name, path).second))
        continue;
      if (!events_[position].package.empty())
        assume(fact::loaded_already({request.name}, events_[position].package, true));
      return true;
    }
    return false;
  }

  void note_folders() {
    for (const Request& request : tried_.process->requests) {
      if (request.taken.rule != Rule::AddedFolder && request.taken.rule != Rule::PathVariable) continue;
      const auto adder = std::ranges::find_if(events_, [&](const ImportEvent& event) {
        return !event.loads() && event.path == directory_of(request.taken.path);
      });
      if (adder != events_.end()) assume(fact::folder_is_added(shown(adder->path), shown(adder->source)));
    }
  }

  const Subject& subject_;
  const LoadPoint& point_;
  const std::vector<ImportEvent>& events_;
  std::vector<size_t> branches_;  // Those that are sure to have been taken.
  std::set<size_t> chosen_;       // The earlier loads that are in the plan.
  TriedPlan tried_;
};

}  // namespace

std::vector<LoadPoint> load_points(const Subject& subject, const ImportTrace& trace) {
  std::vector<LoadPoint> points;
  for (size_t i = 0; i < trace.events.size(); ++i) {
    if (is_load_of(subject, trace.events[i])) points.push_back({&trace, i});
  }
  const auto sure =
      std::ranges::find(points, 0U, [](const LoadPoint& point) { return point.event()->branch; });
  if (sure != points.end()) points.erase(points.begin(), sure);
  const auto last = std::ranges::find(points, ImportEvent::Failure::EndsImport,
                                      [](const LoadPoint& point) { return point.event()->failure; });
  if (last != points.end()) points.erase(last + 1, points.end());
  // A try by the name alone may not even find the file, and says less than one by its path.
  if (!points.empty() && has_slash(points.back().event()->path))
    std::erase_if(points, [](const LoadPoint& point) { return !has_slash(point.event()->path); });
  if (points.empty()) points.push_back({&trace, trace.events.size()});
  return points;
}

std::vector<const Request*> TriedPlan::missing() const {
  std::vector<const Request*> requests;
  for (const Fault& fault : process->faults) {
    if (fault.kind == FaultKind::Library && fault.effect == Effect::Fatal &&
        !fault.request->fatal_attempt() && !plan.absences.libraries.contains(fault.request->name))
      requests.push_back(fault.request);
  }
  return requests;
}

bool TriedPlan::fails() const {
  return std::ranges::any_of(process->faults, [&](const Fault& fault) {
    return fault.effect == Effect::Fatal && !(fault.request && !fault.request->object &&
                                              plan.absences.libraries.contains(fault.request->name));
  });
}

TriedPlan plan_at(const Subject& subject, const LoadPoint& point) {
  return ImportPlanner(subject, point).plan();
}

}  // namespace ldwhy
