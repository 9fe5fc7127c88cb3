#include <array>

#include "commands/explain/inference.hpp"
#include "knowledge/library_names.hpp"
#include "knowledge/releases.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace ldwhy {
namespace {

std::string user_of(const PastedError& error) {
  return name_or(error.object.empty() ? error.program : error.object, "the program");
}

bool is_in_system_folder(std::string_view path) {
  return (path.starts_with("/lib") || path.starts_with("/usr/lib")) && !contains(path, "-packages/");
}

bool is_in_conda(std::string_view path) {
  constexpr std::array kSigns{"conda", "mamba", "miniforge", "/envs/", "/.pixi/"};
  return std::ranges::any_of(kSigns, [&](const char* sign) { return contains(path, sign); });
}

// Whether the two paths show that the library was taken from another installation than its user's.
bool comes_from_elsewhere(const PastedError& error) {
  const std::string library = without_dots(error.library);
  const std::string user = without_dots(error.object);
  if (!is_absolute(library) || !is_absolute(user)) return false;
  if (is_in_system_folder(user)) return !is_in_system_folder(library);
  if (is_part_of_c_library(library)) return !is_in_system_folder(library) && !is_in_conda(library);
  return is_in_conda(user) && !is_in_conda(library);
}

void describe_copies(const PastedError& error, const ThisMachine& here, Finding& finding) {
  const Image* named = has_slash(error.library) ? here.image_at(error.library) : nullptr;
  const auto defines = [&](const Image& image) {
    return image.dynamic &&
           std::ranges::count(image.dynamic->versions.defined(), error.version, &Version::name) > 0;
  };
  if (named && named->dynamic && !defines(*named)) {
    const std::string_view newest = newest_in_series(named->versions(), error.version);
    finding.evidence.push_back(format("On this machine too {} lacks it{}.", here.describe(error.library),
                                      newest.empty() ? "" : format(": its newest is {}", newest)));
  }
  for (const NearbyLibrary& library : here.libraries()) {
    const bool is_namesake = error.library.empty() || base_name(*library.path) == base_name(error.library);
    if (!is_namesake || !defines(image_of(library))) continue;
    finding.evidence.push_back(format("On this machine {} has that version.", here.describe(*library.path)));
    return;
  }
}

bool is_under_musl(const PastedError& error) { return error.quotation.starts_with("Error loading"); }

bool is_of_other_libc(const PastedError& error) {
  const std::string_view name = base_name(error.library);
  return is_under_musl(error)
             ? name.starts_with("ld-linux") || name == "libresolv.so.2" || name == "libc.so.6"
             : name.starts_with("libc.musl") || name.starts_with("ld-musl");
}

void advise_on_installing(const std::string& name, const ThisMachine& here, Finding& finding) {
  const auto& libraries = here.libraries();
  const auto copy = std::ranges::find_if(
      libraries, [&](const NearbyLibrary& library) { return base_name(*library.path) == name; });
  if (copy != libraries.end()) {
    const auto package = here.owner(*copy->path);
    finding.evidence.push_back(format("On this machine it is {}.", here.describe(*copy->path)));
    if (package) finding.fixes.push_back({format("install {} there", package->name)});
    if (copy->zone == Zone::Loader) return;
    finding.cause = Cause::SearchPath;
    finding.message = format("{} lies where the loader does not look", name);
    finding.fixes.insert(
        finding.fixes.begin(),
        {"give the file that needs it a run path to that folder, or first import the package that loads it"});
    return;
  }
  for (const Finding& modelled : here.findings_for_opening(name)) {
    if (modelled.cause != Cause::NotInstalled) continue;
    // Its first sentence says where this machine was searched.
    finding.evidence.insert(finding.evidence.end(), modelled.evidence.begin() + 1, modelled.evidence.end());
    append(finding.fixes, modelled.fixes);
  }
  const auto variant = std::ranges::find_if(libraries, [&](const NearbyLibrary& library) {
    return library_stem(*library.path) == library_stem(name);
  });
  if (variant == libraries.end() || is_link_time_stub(*variant->path)) return;
  finding.cause = Cause::OtherVariant;
  finding.message = format("{} is wanted, and another release of it is installed", name);
  finding.evidence.push_back(
      format("This machine has only {}, which cannot stand in for it.", here.describe(*variant->path)));
  finding.fixes = {{format("install the release that has {}", name)},
                   {"use a build made for the installed release"}};
}

}  // namespace

std::string name_or(const std::string& path, std::string_view otherwise) {
  return std::string(path.empty() ? otherwise : base_name(path));
}

std::string history_of(const std::string& version) {
  const std::string release = release_that_introduced(version);
  if (release.empty()) return "";
  const std::string distributions = distributions_with(version);
  return format("{} came with {}{}.", version, release,
                distributions.empty() ? "" : format(", which is in {} and later", distributions));
}

void infer_from_version(const PastedError& error, const ThisMachine& here, Finding& finding) {
  const std::string user = user_of(error);
  const std::string library = name_or(error.library, "library");
  const std::string history = history_of(error.version);
  finding.missing = error.version;
  finding.root = error.library;
  if (!history.empty()) finding.evidence.push_back(history);
  describe_copies(error, here, finding);
  const Fix rebuild{format("rebuild {} on the oldest system that it must run on", user)};
  if (comes_from_elsewhere(error) || error.version == "GLIBC_PRIVATE") {
    finding.cause = Cause::WrongCopy;
    finding.message = format("{} is given a copy of {} from another installation", user, library);
    finding.evidence.push_back(
        format("The loader took {}, which is not the copy that comes with {}.", error.library, user));
    finding.fixes = {{format("keep that copy of {} from being found first: look at LD_LIBRARY_PATH, and at "
                             "what is imported earlier",
                             library)},
                     {format("update that copy to one that has {}", error.version)}};
  } else if (!history.empty()) {
    finding.cause = Cause::RuntimeTooOld;
    finding.message = format("{} needs a newer {} than the one in use", user, library);
    const std::string release = release_that_introduced(error.version);
    const bool is_glibc = release.starts_with("glibc");
    finding.fixes = {
        {is_glibc ? format("run it on a system or in an image with {} or later; do not replace glibc by hand",
                           release)
                  : format("install the {} of {} or later", library, release)},
        rebuild};
    if (!is_glibc && is_in_conda(error.library))
      finding.fixes[0].command = "conda install -c conda-forge libstdcxx-ng libgcc-ng";
  } else {
    finding.cause = Cause::VersionSkew;
    finding.message =
        format("{} was built against a release of {} that has {}", user, library, error.version);
    finding.fixes = {
        {format("install that release of {}, or remove an older copy that is found first", library)},
        {format("rebuild {} against the installed one", user)}};
  }
}

void infer_from_absence(const PastedError& error, const ThisMachine& here, Finding& finding) {
  const std::string user = user_of(error);
  const std::string name(base_name(error.library));
  finding.missing = error.library;
  finding.root = name;
  finding.cause = Cause::NotInstalled;
  finding.message = format("{} is not installed, or not where the loader looks", name);
  if (error.complaint == Complaint::NotPreloaded) {
    finding.severity = Severity::Warning;
    finding.message = format("{} is to be preloaded, but cannot be; the program runs without it", name);
    finding.fixes = {{"correct it in LD_PRELOAD or /etc/ld.so.preload, or take it out"}};
    if (contains(error.detail, "ELFCLASS")) finding.cause = Cause::WrongArchitecture;
    if (contains(error.detail, "invalid ELF") || contains(error.detail, "too short"))
      finding.cause = Cause::DamagedFile;
  } else if (error.detail.starts_with("Permission denied") ||
             error.detail.starts_with("Operation not permitted") ||
             error.detail.starts_with("Too many open files")) {
    finding.cause = Cause::NotLoadable;
    finding.message = format("{} cannot be opened: {}", name, error.detail);
    finding.fixes = {
        {"let the process read the file and every folder above it, within its limit on open files"}};
  } else if (is_of_other_libc(error)) {
    const bool wants_musl = contains(name, "musl");
    finding.cause = Cause::WrongLibc;
    finding.message = format("a file built for {} is loaded under {}", wants_musl ? "musl" : "glibc",
                             wants_musl ? "glibc" : "musl");
    finding.fixes = {
        {"install the package again on the system that runs it, instead of copying it from another image"}};
  } else if (name.starts_with("libpython")) {
    finding.cause = Cause::PythonMismatch;
    finding.message = format("{} is wanted, and the Python in use does not supply it", name);
    finding.fixes = {{"use the Python release that the name gives, with its shared library installed"},
                     {"rebuild the extension without linking it to libpython"}};
  } else if (has_slash(error.library) && !(error.program.empty() && error.object.empty())) {
    finding.cause = Cause::BakedPath;
    finding.message = format("{} asks for {} by a path of the machine that built it", user, name);
    finding.fixes = {{format("give {} a soname with -Wl,-soname,{}, and link again", name, name)}};
  } else if (has_slash(error.library)) {
    finding.message = format("{} does not exist, or is for another processor", error.library);
    finding.evidence.emplace_back(
        "glibc says the same of a file that is there, but was built for another architecture.");
    finding.fixes = {{"reinstall or build the package that should hold it, for that machine's architecture"}};
  } else if (is_under_musl(error)) {
    finding.fixes = {{"on Alpine, install it", "apk add " + shell_quoted("so:" + name)}};
  } else {
    advise_on_installing(name, here, finding);
    if (finding.fixes.empty()) finding.fixes = {{format("install the package that has {}", name)}};
  }
}

}  // namespace ldwhy
