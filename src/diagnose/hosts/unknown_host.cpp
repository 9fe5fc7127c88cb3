#include "diagnose/hosts/product.hpp"
#include "findings/facts/plugins.hpp"
#include "findings/facts/symbols.hpp"
#include "python/modules.hpp"
#include "support/paths.hpp"
#include "symbols/cxx_names.hpp"

// A distribution's plugin whose host is neither known nor here.
namespace ldwhy {
namespace {

// Then that library is of another release, and no host is lacking.
bool is_of_linked_library(const Subject& subject, const Fault& fault) {
  const std::array family{name_family(fault.symbol.text)};
  return !family[0].empty() && std::ranges::any_of(fault.object->requests, [&](const Request* request) {
    return request->object &&
           subject.knowledge.inventory.exports_of(*request->object->binary).count_within(family) > 0;
  });
}

bool is_wanted_by_neighbour(const Subject& subject, std::string_view symbol) {
  return std::ranges::any_of(subject.family().members, [&](const Supplier& member) {
    return member.binary != &subject.binary && imports_any(*member.binary, {symbol});
  });
}

}  // namespace

bool doubt_unknown_host(Subject& subject, const Lack& lack) {
  // One could as well be a slip of the plugin's own.
  constexpr size_t kFewestOfAnInterface = 2;
  const bool has_host = subject.python || !subject.plan.scenario.program.empty();
  // Such a host lets a plugin open further modules, before it calls them or only if they are there.
  const PluginHost* host = subject.plan.host;
  const bool opens_modules =
      host && host->has_open_api && host->shares_symbols && host->binding == BindTime::Lazy;
  if ((has_host && !opens_modules && !is_for_embedded_language(subject)) || lack.symbols.empty() ||
      !lack.libraries.empty() || !lies_apart(subject) || !product_of(subject))
    return false;
  const Surroundings surroundings = surroundings_of(subject, lack);
  Strings open;
  Strings unknown;
  for (const Fault* fault : lack.symbols) {
    if (!fault->stated_version.name.empty() || is_python_api(fault->symbol.text) ||
        (host && is_of_api(*host, fault->symbol.text)))
      continue;
    add_once(open, fault->symbol.text);
    const auto defines_it = [&](const NearbyFile& file) {
      return file.zone != Zone::Own && lack.process.would_bind(*file.binary, *fault);
    };
    if (!is_of_linked_library(subject, *fault) &&
        std::ranges::none_of(surroundings.defining({&fault->symbol, 1}), defines_it))
      add_once(unknown, fault->symbol.text);
  }
  if (unknown.empty() || (unknown.size() < kFewestOfAnInterface && !opens_modules &&
                          !is_named_for_folder(subject, name_family(unknown[0])) &&
                          !is_wanted_by_neighbour(subject, unknown[0])))
    return false;
  subject.plan.absences.symbols.insert(open.begin(), open.end());
  const std::string shown = subject.files().shown(subject.path);
  const std::string folder(directory_of(shown));
  Finding finding{.severity = Severity::Warning,
                  .confidence = Confidence::Likely,
                  .message = fact::has_unknown_host(shown, {unknown[0], open.size()}),
                  .object = shown,
                  .evidence = {fact::lies_in_folder_of_plugins(folder)},
                  .remedies = {remedy::name_host(shown, false)},
                  .root = folder};
  for (const std::string& name : open) finding.symbols.push_back({name});
  subject.plan.findings.push_back(std::move(finding));
  return true;
}

}  // namespace ldwhy
