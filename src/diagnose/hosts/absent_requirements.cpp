#include "diagnose/hosts/rules.hpp"
#include "files/walk.hpp"
#include "knowledge/library_names.hpp"
#include "knowledge/package_contents.hpp"
#include "knowledge/system_libraries.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"

// What a package that is judged alone would get from the packages that it requires.
namespace ldwhy {
namespace {

const Package& package_of(const Subject& subject) { return *subject.family().package; }

// Whether a run path of the object leads to where the package would be installed.
bool looks_in(const Subject& subject, const LoadedObject& object, const std::string& package) {
  return std::ranges::any_of(object.run_path, [&](const PathEntry& entry) {
    return leads_into_package(entry.written, package) && !subject.files().exists(entry.folder);
  });
}

bool is_own_library(const Package& own, const std::string& requirement, std::string_view library) {
  const std::string name = normalised_name(own.name);
  return (normalised_name(library_stem(library)) + '-').starts_with(name + '-') &&
         !contains(requirement, name);
}

// PyMuPDFb puts libmupdf into the folder of PyMuPDF.
bool is_other_half(const Package& own, const std::string& requirement, std::string_view library) {
  constexpr size_t kTellingLength = 5;
  const std::string stem = lowercase(library_stem(library));
  return requirement.starts_with(normalised_name(own.name)) && !has_known_contents(requirement) &&
         (requirement == normalised_name(stem) ||
          (stem.size() >= kTellingLength && contains(requirement, stem.substr(0, kTellingLength))));
}

// The absent requirements that something ties to this library.
Strings suppliers_of(const Subject& subject, const Request& request, const Strings& absent) {
  const Package& own = package_of(subject);
  Strings named;
  Strings looked_in;
  for (const std::string& package : absent) {
    const auto is_its = [&](const Request* need) {
      return brings_library(own.is_wheel(), package, need->name) ||
             (!has_known_contents(package) && is_named_after_library(package, need->name));
    };
    if (is_other_half(own, package, request.name)) add_once(looked_in, package);
    // A hash is given by the wheel that holds the library, so no other has it by that name.
    if (brings_library(own.is_wheel(), package, request.name) && !has_hashed_name(request.name) &&
        !is_own_library(own, package, request.name))
      named.push_back(package);
    // A run path that serves another library is no evidence for this one.
    if (looks_in(subject, *request.requester, package) &&
        (is_its(&request) || has_hashed_name(request.name) ||
         (!has_known_contents(package) && std::ranges::none_of(request.requester->requests, is_its))))
      add_once(looked_in, package);
  }
  return named.empty() ? looked_in : named;
}

// A copy of this machine that stands where a requirement's would, and may be what falls short.
bool may_be_usurper(const Subject& subject, const Lack& lack, const Request& request) {
  const Rule rule = request.taken.rule;
  if (!request.object || (rule != Rule::Cache && rule != Rule::DefaultDirectory) ||
      (request.object->stage == 0 && !subject.plan.scenario.judges_program))
    return false;
  if (!is_toolchain_runtime(request.name) && !is_common_system_library(request.name)) return true;
  return !package_of(subject).is_wheel() && std::ranges::any_of(lack.process.faults, [&](const Fault& fault) {
    return !fault.asked_version.empty() && fault.stated_version.library == request.name &&
           fault.effect == Effect::Fatal;
  });
}

bool could_come_from_requirement(const Subject& subject, const std::string& name) {
  const Family& family = subject.family();
  const bool is_of_system =
      (is_common_system_library(name) && !is_toolchain_runtime(name)) || name.starts_with("libpython");
  if (is_part_of_c_library(name) || is_gpu_driver(name) || (is_of_system && family.package->is_wheel()))
    return false;
  return std::ranges::none_of(family.members, [&](const Supplier& member) {
    // One module of a wheel may bundle CUDA's runtime, while another takes the framework's.
    if (is_cuda_library(name) && has_hashed_name(base_name(member.path))) return false;
    // The module cairo.so is no copy of libcairo.so.2.
    return library_stem(member.path) == library_stem(name) &&
           base_name(member.path).starts_with("lib") == name.starts_with("lib");
  });
}

// Whether the wheel's source imports the package, or has the library's name.
bool source_mentions(const Subject& subject, const std::string& package, const std::string& library) {
  const std::string& root = subject.place().import_root;
  if (root.empty() || !is_within(subject.path, root)) return false;
  const std::string module = replace_all(package, "-", "_");
  bool found = false;
  const auto read = [&](const std::string& folder, const DirectoryEntry& entry) {
    if (found || !entry.name.ends_with(".py")) return;
    const auto file = subject.files().read(join_path(folder, entry.name)).or_empty();
    const std::string text = lowercase(file.bytes);
    found = contains(text, "import " + module) || contains(text, "from " + module) ||
            contains(file.bytes, library);
  };
  walk_tree(subject.files(), top_entry(root, subject.path), {.on_file = read});
  return found;
}

// Whether a run path leads into a prefix that wheels share, which is named for a requirement: cmeel.prefix.
bool looks_in_shared_prefix(const Subject& subject, const Request& request) {
  const std::string& root = subject.place().import_root;
  return std::ranges::any_of(request.requester->run_path, [&](const PathEntry& entry) {
    const std::string folder = without_dots(entry.folder);
    if (root.empty() || folder == root || !is_within(folder, root)) return false;
    const std::string prefix = top_entry(root, folder);
    return is_within(subject.path, prefix) &&
           has(subject.requirements()->absent, normalised_name(split(base_name(prefix), ".")[0]));
  });
}

// A namesake may hold the library. That matters only if something could lead the loader to it: the wheel's
// source, or a run path to the prefix's lib folder.
bool wheel_may_supply(const Subject& subject, const std::string& package, const Request& request) {
  if (has_known_contents(package) || has_hashed_name(request.name)) return false;
  if (looks_in_shared_prefix(subject, request)) return true;
  if (!is_named_after_library(package, request.name)) return false;
  const std::string lib = join_path(subject.place().environment->prefix, "lib");
  const auto leads_to_lib = [&](const PathEntry& entry) { return without_dots(entry.folder) == lib; };
  return std::ranges::any_of(request.requester->run_path, leads_to_lib) ||
         source_mentions(subject, package, request.name);
}

// conda's packages hold libraries of any name, so there the lack of evidence proves no fault.
void refuse_if_in_doubt(const Subject& subject, const Lack& lack, const Strings& libraries, Strings absent) {
  const Package& own = package_of(subject);
  if (libraries.empty()) return;
  std::erase_if(absent, [&](const std::string& package) {
    if (own.is_wheel()) {
      return std::ranges::none_of(lack.libraries, [&](const Request* request) {
        return has(libraries, request->name) && wheel_may_supply(subject, package, *request);
      });
    }
    return holds_no_other_library(package) ||
           std::ranges::any_of(lack.process.requests, [&](const Request& request) {
             return brings_library(own.is_wheel(), package, request.name);
           });
  });
  if (!absent.empty()) refuse_for_absent_holders(own, libraries, absent);
}

}  // namespace

void refuse_for_absent_holders(const Package& own, const Strings& libraries, const Strings& absent) {
  throw UsageError(
      format("{}: not examined in full: {} may come from a dependency that is not here ({}); "
             "name an environment that has them with --python",
             own.name, list_of(libraries), list_of(absent)));
}

bool trust_absent_requirements(Subject& subject, const Lack& lack) {
  const auto* required = subject.knowledge.settings.judges_package ? subject.requirements() : nullptr;
  if (!required || required->absent.empty()) return false;
  bool changed = false;
  Strings missing;
  Strings usurpers;
  for (const Request& request : lack.process.requests) {
    const bool is_missing = has(lack.libraries, &request);
    if (request.kind == Request::Kind::Open || !could_come_from_requirement(subject, request.name) ||
        !(is_missing || may_be_usurper(subject, lack, request)))
      continue;
    const Strings suppliers = suppliers_of(subject, request, required->absent);
    if (suppliers.empty()) {
      add_once(is_missing ? missing : usurpers, request.name);
      continue;
    }
    const Fact note = fact::comes_from_requirement(request.name, suppliers);
    changed = subject.plan.absences.libraries.emplace(request.name, note).second || changed;
    subject.plan.scenario.substitutes[request.name] = "";
  }
  if (changed) return true;
  // A copy of this machine is in doubt only where it falls short.
  const bool falls_short = std::ranges::any_of(lack.symbols, [&](const Fault* fault) {
    const LoadedObject& user = *fault->object;
    return std::ranges::none_of(user.requests, [](const Request* request) { return !request->object; });
  });
  refuse_if_in_doubt(subject, lack, missing.empty() && falls_short ? usurpers : missing, required->absent);
  if (!missing.empty()) subject.assume(fact::no_requirement_is_tied(required->absent));
  return false;
}

}  // namespace ldwhy
