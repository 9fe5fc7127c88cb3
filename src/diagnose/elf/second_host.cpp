#include "diagnose/elf/clashes.hpp"
#include "diagnose/elf/trial/file_traits.hpp"
#include "diagnose/elf/trial/proposal.hpp"
#include "diagnose/hosts/rules.hpp"
#include "findings/facts/advice.hpp"
#include "findings/facts/clashes.hpp"
#include "knowledge/library_names.hpp"
#include "knowledge/runtimes.hpp"
#include "loader/elf/elf_process.hpp"
#include "support/paths.hpp"

// A plugin that brings the library form of the program that opens it. The program's definitions come first,
// so such a copy mostly lies idle, as libpython does under a static python. It does harm only once it runs.
namespace ldwhy {
namespace {

constexpr size_t kFewestShared = 20;

struct SecondHost {
  const LoadedObject& copy;
  const LoadedObject* host = nullptr;
  const HostRuntime* runtime = nullptr;
  bool is_namesake = false;  // As libnode is of node.
};

struct Overlap {
  size_t shared = 0;
  size_t all = 0;
};

Overlap overlap_of(const SecondHost& second) {
  Overlap overlap;
  second.copy.binary->for_each_export([&](const Definition& own) {
    if (!own.is_function || own.is_weak) return;
    ++overlap.all;
    if (second.host->binary->find_export(HashedName(own.name))) ++overlap.shared;
  });
  return overlap;
}

std::optional<SecondHost> as_second_host(const Process& process, const LoadedObject& copy, bool has_crashed) {
  const std::string_view stem = without_release(link_name(copy.path));
  SecondHost second{.copy = copy,
                    .is_namesake = !stem.empty() && base_name(process.program().path).starts_with(stem)};
  for (const HostRuntime& runtime : host_runtimes()) {
    const HashedName mark(runtime.mark);
    if (!copy.binary->find_export(mark)) continue;
    for (const LoadedObject* earlier : process.global_scope) {
      if (earlier->stage > 0 || earlier->path.empty() || !earlier->binary->find_export(mark)) continue;
      second.host = earlier;
      second.runtime = &runtime;
      return second;
    }
  }
  // Going through all its exports is too slow for every library of a healthy file.
  if (!second.is_namesake && !has_crashed) return std::nullopt;
  second.host = &process.program();
  const Overlap overlap = overlap_of(second);
  if (overlap.shared < kFewestShared || 2 * overlap.shared < overlap.all) return std::nullopt;
  return second;
}

// Where one file gets the names that the copy defines.
struct Use {
  const LoadedObject* user = nullptr;
  Strings from_copy{};
  bool takes_from_host = false;
  bool host_has_all = true;  // Under some version.
};

Use use_of(const SecondHost& second, const LoadedObject& user) {
  Use use{&user};
  user.binary->for_each_import([&](const Import& wanted) {
    const HashedName name(wanted.name);
    const auto own = second.copy.binary->find_export(name, wanted.version);
    if (!own || own->is_weak) return;
    use.host_has_all &= second.host->binary->find_export(name).has_value();
    if (!user.deep_binding && second.host->binary->find_export(name, wanted.version)) {
      use.takes_from_host = true;
    } else {
      add_once(use.from_copy, wanted.name);
    }
  });
  return use;
}

// Why the copy does not lie idle, or nothing.
Fact harm_of(const SecondHost& second, const Use& use, bool has_crashed) {
  const LoadedObject& copy = second.copy;
  if (use.user == &copy) {
    // It was linked in, and with -Bsymbolic it does not even look at the program's.
    const bool is_apart = has_crashed && second.runtime && !use.takes_from_host && !second.is_namesake;
    return is_apart ? fact::keeps_own_state(copy.path) : Fact();
  }
  const bool starts_by_itself = second.runtime ? second.runtime->starts_when_loaded : second.is_namesake;
  if (starts_by_itself && has_constructors(image_of(copy)))
    return fact::starts_on_state_of_host(copy.path, second.host->path);
  // A plugin of some other program may well keep an interpreter of its own, under versioned names.
  if (use.from_copy.empty() || (!use.takes_from_host && !second.is_namesake)) return {};
  return fact::takes_from_second_copy(use.user->path, {use.from_copy[0], use.from_copy.size()}, copy.path);
}

// `name` is that of the dependency, and empty for a copy that is linked in.
void add_cures(const LoadInquiry& inquiry, const LoadedObject& user, const std::string& name,
               const HostRuntime* runtime, bool host_has_all, Finding& finding) {
  const File program = inquiry.shown(inquiry.process.program().path);
  if (const File installed = inquiry.describe(user.path); installed.owner)
    finding.add(remedy::install_build_for_host(installed, program, runtime ? runtime->installer : ""));
  const bool can_do_without = host_has_all && !has(user.binary->version_needs(), name, &VersionNeed::library);
  finding.add((can_do_without ? remedy::leave_host_off_link : remedy::build_with_headers_of_host)(
      user.path, name, program));
  if (name.empty()) return;
  if (can_do_without && !reason_not_to_edit(inquiry.inventory.system, user.path)) {
    const std::vector<Edit> edits{{Edit::Kind::RemoveNeeded, user.path, name}};
    if (const std::string command = patchelf_commands(inquiry, edits, edits); !command.empty())
      finding.add(remedy::patch().run(command));
  }
  finding.add(remedy::use_host_linked_to(program, name));
}

// To install such a library, or to have it found, would turn a refusal into a crash.
void forestall(const LoadInquiry& inquiry, const Request& absent, Findings& findings) {
  const Process& process = inquiry.process;
  const auto runtime =
      std::ranges::find(host_runtimes(), without_release(link_name(absent.name)), &HostRuntime::library);
  if (runtime == host_runtimes().end() || !runtime->starts_when_loaded ||
      std::ranges::none_of(process.global_scope, [&](const LoadedObject* object) {
        return object->binary && object->binary->find_export(HashedName(runtime->mark));
      }))
    return;
  const LoadedObject& user = *absent.requester;
  const bool host_has_all = std::ranges::none_of(process.faults, [&](const Fault& fault) {
    return fault.object == &user && !fault.symbol.text.empty();
  });
  for (Finding& finding : findings) {
    if (finding.missing != absent.name || finding.object != path_of(process, user)) continue;
    Finding better =
        inquiry.finding(Cause::DuplicateRuntime, user,
                        fact::asks_for_second_host(user.path, absent.name, process.program().path));
    better.lacking = finding.lacking;
    better.missing = finding.missing;
    better.loader_error = finding.loader_error;
    better.add(fact::would_start_on_state_of_host(absent.name));
    add_cures(inquiry, user, absent.name, &*runtime, host_has_all, better);
    finding = std::move(better);
  }
}

}  // namespace

void find_second_hosts(const LoadInquiry& inquiry, bool has_crashed, Findings& findings) {
  const Process& process = inquiry.process;
  if (process.program().path.empty()) return;
  for (const Fault& fault : process.faults) {
    if (fault.kind == FaultKind::Library && fault.request->is_dependency())
      forestall(inquiry, *fault.request, findings);
  }
  for (const LoadedObject* copy : process.load_order) {
    if (copy->stage == 0 || !copy->first_request || is_interposer(copy->path)) continue;
    const auto second = as_second_host(process, *copy, has_crashed);
    if (!second) continue;
    const LoadedObject& user = copy->first_request->is_dependency() ? *copy->first_request->requester : *copy;
    const Use use = use_of(*second, user);
    const Fact harm = harm_of(*second, use, has_crashed);
    if (!harm) continue;
    Finding& finding = findings.emplace_back(inquiry.warning(
        Cause::DuplicateRuntime, user,
        fact::brings_second_host(user.path, &user == copy ? "" : copy->path, second->host->path)));
    finding.root = inquiry.root(copy->path);
    finding.confidence = Confidence::Likely;
    if (second->runtime && harm.is(fact::starts_on_state_of_host)) finding.severity = Severity::Error;
    finding.evidence = {fact::host_exports_too(inquiry.describe(second->host->path),
                                               inquiry.describe(copy->path), overlap_of(*second).shared),
                        harm};
    add_cures(inquiry, user, &user == copy ? "" : copy->first_request->name, second->runtime,
              use.host_has_all, finding);
  }
}

}  // namespace ldwhy
