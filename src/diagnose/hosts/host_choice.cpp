#include "diagnose/hosts/rules.hpp"
#include "support/format.hpp"

// Which of a known host's programs a plugin is for.
namespace ldwhy {
namespace {

// The 3.1 of ruby/3.1.0/x.so, and the 5.1 of liblua5.1-x.so. Only languages file their modules so.
std::string language_release_in(const PluginHost& host, std::string_view step, bool is_by_itself) {
  const size_t name = step.find(host.program);
  if (name != std::string_view::npos) step.remove_prefix(name + host.program.size());
  const auto numbers = split(step.substr(0, step.find_first_not_of("0123456789.")), ".");
  const bool is_plausible = numbers.size() > 1 && !numbers[1].empty() &&
                            matches_glob(host.mark == ReleaseMark::Ruby ? "[2-4]" : "5", numbers[0]);
  return is_plausible && (is_by_itself || name != std::string_view::npos)
             ? format("{}.{}", numbers[0], numbers[1])
             : "";
}

// The release that the plugin's place is for, by the innermost step of its path that names one.
std::string release_of_place(const Subject& subject, const PluginHost& host, const Strings& known) {
  constexpr size_t kNearSteps = 4;
  const bool is_language = is_of_language(host.mark);
  const std::string path = subject.files().canonical(subject.path);
  const auto steps = tokens(path, "/");
  for (size_t i = steps.size(), depth = 0; i-- > 0; ++depth) {
    if (is_language) {
      const bool is_filed =
          depth == 1 || (i > 0 && (contains(steps[i - 1], host.program) || steps[i - 1] == "gems"));
      if (std::string release = language_release_in(host, steps[i], is_filed); !release.empty())
        return release;
    } else if (depth < kNearSteps && (depth > 0 || host.mark == ReleaseMark::Node)) {
      for (const std::string& release : known) {
        if (matches_any_glob(replace_all("% %.[0-9s]* *[!0-9.]% *[!0-9.]%[!0-9]*", "%", release), steps[i]))
          return release;
      }
    }
  }
  return "";
}

size_t count_supplied(const Subject& subject, const std::string& program) {
  const Suppliers& files = subject.knowledge.loaded_with(program, "");
  size_t count = 0;
  subject.binary.for_each_import([&](const Import& symbol) {
    count +=
        std::ranges::any_of(files, [&](const Supplier& file) { return exports(*file.binary, symbol.name); });
  });
  return count;
}

}  // namespace

const HostRelease& release_of(const Subject& subject, const PluginHost& host, const std::string& program) {
  return subject.knowledge.host_releases.get(format("{}/{}", host.name, program), [&] {
    for (const Supplier& file :
         host.mark == ReleaseMark::None ? Suppliers() : subject.knowledge.loaded_with(program, "")) {
      if (HostRelease release = release_of_host(host.mark, *file.binary)) return release;
    }
    return HostRelease();
  });
}

std::string choose_program(Subject& subject, const PluginHost& host) {
  std::vector<HostProgram> programs = programs_of_host(subject, host);
  std::erase_if(programs, [&](const HostProgram& program) {
    return !subject.knowledge.system.open_named(program.path).fits_with(subject.binary);
  });
  const auto release = [&](const HostProgram& program) -> const HostRelease& {
    return release_of(subject, host, program.path);
  };
  subject.release = release_built_for(host.mark, subject.binary);
  Strings known;
  for (const HostProgram& program : programs) {
    if (release(program)) add_once(known, release(program).number);
  }
  if (subject.release) add_once(known, subject.release.number);
  const std::string place = release_of_place(subject, host, known);
  const size_t passed_over = std::erase_if(programs, [&](const HostProgram& program) {
    return place.empty() || !release(program)
               ? is_for_another_release(subject.files(), program.path, subject.path)
               : release(program).number != place;
  });
  if (programs.empty()) {
    subject.is_for_absent_release = passed_over > 0;
    if (!subject.release) subject.release.number = place;
    return "";
  }
  const auto merit = [&](const HostProgram& program) {
    return std::tuple(program.is_preferred, takes_plugin(host.mark, release(program), subject.release),
                      host.has_variants ? count_supplied(subject, program.path) : 0);
  };
  const HostProgram& best = *std::ranges::max_element(programs, {}, merit);
  // Of a host that comes in variants, a scan meets the plugins of those that are not installed.
  if (host.has_variants && subject.depth == Depth::Scan && place.empty()) {
    const Suppliers& files = subject.knowledge.loaded_with(best.path, "");
    subject.is_for_absent_release = has_import(subject.binary, [&](const Import& symbol) {
      return !symbol.is_weak && symbol.version.empty() &&
             (host.has_open_api || is_of_api(host, symbol.name)) &&
             std::ranges::none_of(files,
                                  [&](const Supplier& file) { return exports(*file.binary, symbol.name); });
    });
  }
  return subject.is_for_absent_release ? "" : best.path;
}

}  // namespace ldwhy
