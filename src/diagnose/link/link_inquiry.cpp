#include "diagnose/link/link_inquiry.hpp"

#include "support/format.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"
#include "symbols/cxx_names.hpp"
#include "symbols/demangle.hpp"

namespace ldwhy::linking {
namespace {

std::vector<std::string> loader_folders(const Inventory& inventory) {
  const Variables& variables = inventory.system.settings.variables;
  std::vector<std::string> folders{std::string(variables.get("LD_RUN_PATH")),
                                   std::string(variables.get("LD_LIBRARY_PATH"))};
  for (const std::string& folder : inventory.configured_folders()) folders.push_back("=" + folder);
  return folders;
}

}  // namespace

LinkTools::LinkTools(const Inventory& known, ToolSettings settings)
    : inventory(known),
      cache(known.link_inputs()),
      toolchain(known.system.files, std::move(settings)),
      environment{cache, toolchain, loader_folders(known)} {}

std::string LinkInquiry::output_name() const { return std::string(base_name(trace.line().output)); }

Finding LinkInquiry::finding(Cause cause, std::string message, std::string_view root) const {
  return {.cause = cause,
          .message = std::move(message),
          .object = files.shown(output_path()),
          .root = format("{} {}", output_path(), root)};
}

std::string LinkInquiry::describe(const std::string& path) const {
  const std::string real = files.canonical(path);
  const std::vector<Package>& owners = inventory.owners.in_environment(real);
  const auto owner = !owners.empty()          ? owners[0]
                     : is_system_folder(real) ? inventory.owners.in_dpkg(real)
                                              : std::nullopt;
  return owner ? format("{} ({})", files.shown(path), owner->describe()) : files.shown(path);
}

const Input& LinkInquiry::named_input(const Input& input) const {
  const Input* named = &input;
  for (const Input& earlier : trace.inputs) {
    if (earlier.script.empty()) named = &earlier;
    if (&earlier == &input) break;
  }
  return *named;
}

std::string LinkInquiry::spelling(const Input& input) const {
  const Input& named = named_input(input);
  return named.named.kind == NamedInput::Kind::Library ? named.named.spelling()
                                                       : std::string(base_name(named.path));
}

bool LinkInquiry::is_fully_static() const {
  const std::vector<NamedInput>& inputs = trace.line().inputs;
  return !inputs.empty() && inputs.front().mode.static_only && inputs.back().mode.static_only;
}

bool has_code(const LinkTrace& trace, ObjectFile::Code code) {
  return std::ranges::any_of(trace.units,
                             [&](const Unit& unit) { return unit.object && unit.object->code == code; });
}

std::string file_name_of(const Unit* unit) {
  return unit ? std::string(base_name(unit->input->path)) : "--require-defined";
}

std::string name_of(const Unit* unit) {
  return unit && unit->member ? format("{} of {}", base_name(unit->member->name), file_name_of(unit))
                              : file_name_of(unit);
}

Names symbols_of(const References& references) {
  Names names;
  std::unordered_set<std::string_view> seen;
  for (const OpenReference& reference : references) {
    if (seen.insert(reference.symbol).second) names.push_back(reference.symbol);
  }
  return names;
}

std::string mention(const Names& symbols) {
  constexpr size_t kLongestDeclaration = 60;
  if (symbols.size() != 1) return count_of(symbols.size(), "symbol");
  const std::string whole = readable(symbols[0]);
  return whole.size() <= kLongestDeclaration ? whole : qualified_name(symbols[0]);
}

void add_users(const References& references, Finding& finding) {
  for (const std::string_view symbol : symbols_of(references)) {
    const std::string_view name = without_version(symbol);
    finding.symbols.push_back({std::string(name), demangle(name),
                               std::string(symbol.substr(std::min(name.size() + 1, symbol.size())))});
  }
  std::vector<std::string> users;
  std::unordered_set<const Unit*> seen;
  for (const OpenReference& reference : references) {
    if (seen.insert(reference.user).second) users.push_back(name_of(reference.user));
  }
  std::string sentence =
      format("{} used by {}", finding.symbols.size() == 1 ? "It is" : "They are", list_of(users));
  if (const Unit* user = references[0].user; users.size() == 1 && user && user->member && user->pulled_by) {
    sentence +=
        format(", which is linked because {} uses {}", name_of(user->pulled_by), mention({user->pulled_for}));
  }
  finding.evidence.push_back(sentence + '.');
}

References take_references(References& references, const Names& symbols) {
  const std::unordered_set<std::string_view> wanted(symbols.begin(), symbols.end());
  const auto is_taken = [&](const OpenReference& reference) { return wanted.contains(reference.symbol); };
  References taken;
  std::ranges::copy_if(references, std::back_inserter(taken), is_taken);
  std::erase_if(references, is_taken);
  return taken;
}

bool is_system_folder(std::string_view real_path) {
  return real_path.starts_with("/lib") || real_path.starts_with("/usr/lib") ||
         (real_path.starts_with("/usr/") && contains(real_path, "-linux-"));
}

}  // namespace ldwhy::linking
