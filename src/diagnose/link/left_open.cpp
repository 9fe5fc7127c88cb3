#include "diagnose/link/allowances.hpp"
#include "diagnose/link/link_causes.hpp"
#include "findings/facts/links.hpp"

// What a link may leave open, and what could not be seen.
namespace ldwhy::linking {
namespace {

// What the link would make, as far as its symbols go.
class PlannedOutput final : public Binary {
 public:
  explicit PlannedOutput(const LinkTrace& trace) : trace_(trace) {}

  Kind kind() const override { return Kind::Library; }
  std::string_view bytes() const override { return {}; }
  std::string machine() const override { return trace_.machine ? machine_name(*trace_.machine) : ""; }
  void for_each_import(const ImportVisitor& visit) const override {
    for (const auto& [name, symbol] : trace_.symbols) {
      if (symbol.used_by_object && !symbol.is_defined_here()) visit({name});
    }
  }
  void for_each_export(const DefinitionVisitor& visit) const override {
    for (const auto& [name, symbol] : trace_.symbols) {
      if (symbol.is_defined_here()) visit({name});
    }
  }
  void for_each_hidden_definition(const DefinitionVisitor& /*visit*/) const override {}

 private:
  std::optional<Definition> look_up(const HashedName& name, std::string_view /*version*/) const override {
    const SymbolState* symbol = trace_.find(name.text);
    return symbol && symbol->is_defined_here() ? std::optional(Definition{symbol->name}) : std::nullopt;
  }

  const LinkTrace& trace_;
};

void leave_to(const LinkInquiry& inquiry, const Allowance& allowance, References& open, Findings& found) {
  const References theirs = take_references(open, [&](const OpenReference& reference) {
    return !reference.is_hidden && allowance.covers(reference.symbol);
  });
  if (theirs.empty()) return;
  found.push_back(inquiry.finding(Cause::Assumption,
                                  fact::leaves_open(inquiry.output_path(), mention(theirs), allowance.host),
                                  allowance.name, Severity::Note));
}

void note(const LinkInquiry& inquiry, Fact message, Fact evidence, Remedy cure, Findings& found) {
  found.push_back({.severity = Severity::Note,
                   .cause = Cause::Assumption,
                   .message = std::move(message),
                   .object = inquiry.files.shown(inquiry.output_path()),
                   .evidence = {std::move(evidence)},
                   .remedies = {std::move(cure)},
                   .is_for_want_of_linker = true});
}

}  // namespace

void left_to_host(const LinkInquiry& inquiry, References& open, Findings& found) {
  if (!inquiry.trace.line().is_shared()) return;
  const PlannedOutput output(inquiry.trace);
  const bool is_sanitized =
      std::ranges::any_of(inquiry.trace.command.words,
                          [](const LinkCommand::Word& word) { return word.text.starts_with("-fsanitize"); });
  for (const Allowance& allowance :
       allowances_for(inquiry.inventory, inquiry.settings, output, inquiry.output_path(), is_sanitized))
    leave_to(inquiry, allowance, open, found);
}

void left_to_absent_host(const LinkInquiry& inquiry, References& open, Findings& found) {
  if (!inquiry.trace.line().is_shared()) return;
  const PluginHost* host = absent_host_of_any_name(inquiry.inventory, inquiry.settings,
                                                   PlannedOutput(inquiry.trace), inquiry.output_path());
  if (!host) return;
  const Surroundings& nearby = inquiry.surroundings();
  // A package's archive was not written for this host.
  NameSet of_packages;
  for (const OpenReference& reference : open) {
    if (reference.user && reference.user->member &&
        nearby.pkg_config().describing(inquiry.root(reference.user->input->path)))
      of_packages.insert(reference.symbol);
  }
  const auto is_nobody_elses = [&](std::string_view name) {
    return !of_packages.contains(name) && nearby.defining(std::array{HashedName(name)}).empty();
  };
  leave_to(inquiry, {std::string(host->name), fact::host_by_name(host->name), is_nobody_elses}, open, found);
}

void add_assumptions(const LinkInquiry& inquiry, Findings& found) {
  for (const bool has_symbols : {false, true}) {
    Facts names;
    for (const Unit& unit : inquiry.trace.units) {
      if (unit.object &&
          unit.object->code == (has_symbols ? ObjectFile::Code::Lto : ObjectFile::Code::UnreadableLto))
        names.push_back(name_of(&unit));
    }
    if (!names.empty())
      note(inquiry, fact::lto_is_unread(names, has_symbols), fact::lto_is_uncertain(has_symbols),
           remedy::compile_without_lto(true), found);
  }
  for (const std::string& path : inquiry.trace.files_with_editor_marks)
    note(inquiry, fact::has_editor_marks(inquiry.shown(path), false), fact::marks_may_be_misread(),
         remedy::save_without_marks(), found);
}

}  // namespace ldwhy::linking
