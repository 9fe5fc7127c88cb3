#include "diagnose/archive_trail.hpp"
#include "diagnose/causes/causes.hpp"
#include "diagnose/causes/copy_choice.hpp"
#include "diagnose/edit_advice.hpp"
#include "diagnose/elf/trial/indexed_process.hpp"
#include "diagnose/providers.hpp"
#include "diagnose/wording.hpp"
#include "knowledge/library_names.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"
#include "symbols/cxx_names.hpp"

namespace ldwhy {
namespace {

// Whether the user would get this very file if it named it in DT_NEEDED.
bool is_reachable(const Inquiry& inquiry, const LoadedObject& user, const Provider& provider) {
  const std::string found = inquiry.process.file_found(user, std::string(provider.name()));
  return !found.empty() && inquiry.files.is_same_file(found, provider.path);
}

std::string link_flag(const Inquiry& inquiry, const Provider& provider) {
  if (!provider.binary) return std::string(base_name(provider.path));
  const std::string_view name = link_name(provider.name());
  const bool is_standard = is_toolchain_runtime(provider.name()) && name == library_stem(provider.name());
  const bool has_link =
      inquiry.files.exists(join_path(directory_of(provider.path), format("lib{}.so", name)));
  return is_standard || has_link ? format("-l{}", name) : format("-l:{}", base_name(provider.path));
}

std::string short_name(const Provider& provider) {
  const std::string_view name = provider.name();
  return name.starts_with("lib") && contains(name, ".so.") ? format("lib{}", link_name(name))
                                                           : std::string(name);
}

void describe_provider(const Inquiry& inquiry, const LoadedObject& user, const Provider& provider,
                       Finding& finding) {
  const std::string what = provider.symbols.size() == finding.symbols.size()
                               ? all_of_them(finding.symbols.size())
                               : mention(provider.symbols);
  const std::string defines = format("{} defines {}", inquiry.describe(provider.path), what);
  if (!provider.loaded) {
    finding.evidence.push_back(defines +
                               (provider.binary ? ", and nothing loads it." : ", and was not linked in."));
    return;
  }
  const LoadedObject& opener = first_in_chain(*provider.loaded);
  const std::string by = &opener == provider.loaded ? "" : " for " + name_of(opener);
  if (provider.loaded->stage > user.stage) {
    finding.evidence.push_back(format("{}, but is loaded{} only after {}.", defines, by, name_of(user)));
    return;
  }
  finding.evidence.push_back(
      format("{}. It is loaded already{}, but with RTLD_LOCAL, which hides it from {}.", defines, by,
             name_of(user)));
  if (&opener != provider.loaded && depends_directly(opener, *provider.loaded) &&
      name_of(opener).starts_with("lib") && !inquiry.process.supplies(opener, user)) {
    finding.evidence.push_back(
        format("Linking to {} is not enough: it defines nothing that {} uses, so --as-needed drops it.",
               name_of(opener), name_of(user)));
  }
}

// Returns the archives that brought the references in.
std::vector<std::string> follow_archives(const Inquiry& inquiry, const LoadedObject& user,
                                         const std::vector<Provider>& providers, const OpenSymbols& symbols,
                                         Finding& finding) {
  std::vector<std::string> libraries;
  for (const Provider& provider : providers) libraries.emplace_back(link_name(provider.name()));
  const ArchiveTrail trail(inquiry, user, symbols, libraries);
  std::vector<std::string> archives = trail.archives_using(symbols);
  for (const std::string& archive : archives) {
    trail.describe_members(archive, finding);
    for (size_t i = 0; i < providers.size(); ++i) {
      if (has(trail.archives_using(providers[i].symbols), archive))
        trail.describe_declaration(archive, libraries[i], finding);
    }
  }
  return archives;
}

Fix relink_fix(const LoadedObject& user, const std::string& flags, const std::vector<std::string>& archives) {
  std::vector<std::string> names;
  for (const std::string& archive : archives) names.emplace_back(base_name(archive));
  return {format("put {} after {} when linking {}, and add -Wl,-z,defs", flags,
                 names.empty() ? "the object files" : list_of(names), name_of(user))};
}

void add_fixes(const Inquiry& inquiry, const LoadedObject& user, const std::vector<Provider>& providers,
               const std::vector<std::string>& archives, Finding& finding) {
  std::vector<std::string> flags;
  std::vector<Edit> edits;
  Alteration assumed;
  for (const Provider& provider : providers) {
    flags.push_back(link_flag(inquiry, provider));
    edits.push_back({Edit::Kind::AddNeeded, user.path, std::string(provider.name())});
    if (!provider.binary) continue;
    seek(inquiry, finding, provider.name(), provider.path);
    const bool is_loaded_in_time = provider.loaded && provider.loaded->stage <= user.stage;
    if (is_loaded_in_time || is_reachable(inquiry, user, provider)) continue;
    if (const std::string package = other_python_package(inquiry, user, provider.path); !package.empty()) {
      add_once(finding.evidence, format("Importing {} loads its libraries with RTLD_LOCAL, so only a file "
                                        "that needs them by soname sees them. It then needs no run path.",
                                        package));
      assumed.substitutes.emplace(provider.name(), provider.path);
    } else {
      add_once(edits, run_path_edit(inquiry, user, directory_of(provider.path)));
    }
  }
  const BuildAdvice in_the_build = [&](const std::string& run_path_flag) {
    std::vector<Fix> fixes;
    if (has(flags, "-lstdc++"))
      fixes.push_back(
          {format("link {} with the C++ driver (g++, not gcc), which adds -lstdc++", name_of(user))});
    fixes.push_back(
        relink_fix(user, join(flags, " ") + (run_path_flag.empty() ? "" : " " + run_path_flag), archives));
    if (archives.size() == 1 && providers.size() == 1 && providers[0].binary &&
        !is_toolchain_runtime(providers[0].name())) {
      fixes.push_back(
          {format("build {0} without {1}, if that is optional (look for a switch such as --disable-{1})",
                  link_name(archives[0]), short_name(providers[0]))});
    }
    return fixes;
  };
  if (!std::ranges::all_of(providers, &Provider::binary)) {
    finding.fixes = in_the_build("");
    return;
  }
  Proposal proposal = ways_to_reach(inquiry, finding, user, edits, in_the_build);
  for (Way& way : proposal.ways) way.change.substitutes = assumed.substitutes;
  proposal.otherwise = {{format("build the code that {} needs from {} into it, with hidden visibility",
                                name_of(user), short_name(providers[0]))}};
  propose(finding, std::move(proposal));
}

// Of the files that bear the provider's name and define what it does.
std::vector<std::string> likeliest_copies_of(const Inquiry& inquiry, const LoadedObject& user,
                                             const Provider& provider) {
  if (!provider.binary || provider.loaded || is_reachable(inquiry, user, provider)) return {provider.path};
  std::vector<NearbyLibrary> copies;
  for (const NearbyLibrary& file : inquiry.surroundings().libraries()) {
    if (Provider{*file.path, file.binary}.name() == provider.name() &&
        inquiry.defined_by(image_of(file), provider.symbols).size() == provider.symbols.size() &&
        !is_link_time_stub(inquiry.root(*file.path)))
      copies.push_back(file);
  }
  if (copies.size() < 2) return {provider.path};
  return likeliest_copies(inquiry, user, provider.name(), copies);
}

void add_doubt(const Inquiry& inquiry, const LoadedObject& user, const Provider& provider, Finding& finding) {
  finding.confidence = Confidence::Likely;
  finding.root += ' ' + provider.path;
  finding.objection = doubt_about(inquiry, provider);
  finding.message = format("{} lacks {}, which may be {}'s", name_of(user), mention(provider.symbols),
                           short_name(provider));
  finding.evidence.push_back(format("That may be a coincidence: {}.", finding.objection));
  finding.fixes = {
      {format("see which header declares {}; if it is your own, add the source file that defines it",
              readable(provider.symbols[0].name()))},
      {format("only if it is a header of {}, link {} with {}", short_name(provider), name_of(user),
              link_flag(inquiry, provider))}};
}

}  // namespace

Explanation underlinked(const Inquiry& inquiry, const Unresolved& open) {
  std::vector<Provider> providers = find_providers(inquiry, open.user, open.symbols);
  if (providers.empty()) return std::nullopt;
  // Each doubtful library gets a finding of its own, once the others have theirs.
  const auto doubtful = std::ranges::stable_partition(
      providers, [&](const Provider& provider) { return doubt_about(inquiry, provider).empty(); });
  const bool is_doubtful = doubtful.size() == providers.size();
  providers.resize(is_doubtful ? 1 : providers.size() - doubtful.size());
  OpenSymbols symbols;
  std::vector<std::string> names;
  for (const Provider& provider : providers) {
    append(symbols, provider.symbols);
    names.push_back(short_name(provider));
  }
  Finding finding = inquiry.finding(Cause::Underlinked, open.user,
                                    format("{} uses {} but is not linked to {}", name_of(open.user),
                                           list_of(names), names.size() == 1 ? "it" : "them"));
  finding.symbols = listed(symbols);
  if (providers[0].zone == Zone::Elsewhere) finding.confidence = Confidence::Likely;
  std::vector<std::vector<std::string>> copies;
  for (Provider& provider : providers) {
    provider.path = copies.emplace_back(likeliest_copies_of(inquiry, open.user, provider))[0];
    if (provider.binary && !provider.loaded)
      provider.binary = &elf_of(inquiry.inventory.system).images.open_named(provider.path);
    describe_provider(inquiry, open.user, provider, finding);
  }
  const auto archives = inquiry.traces_archives()
                            ? follow_archives(inquiry, open.user, providers, symbols, finding)
                            : std::vector<std::string>();
  if (is_doubtful) {
    add_doubt(inquiry, open.user, providers[0], finding);
  } else if (std::ranges::any_of(copies, [](const auto& of_one) { return of_one.size() > 1; })) {
    for (size_t i = 0; i < providers.size(); ++i) {
      if (copies[i].size() > 1) leave_choice_open(inquiry, finding, providers[i].name(), copies[i]);
    }
  } else {
    add_fixes(inquiry, open.user, providers, archives, finding);
  }
  if (!inquiry.traces_archives()) {
    finding.fixes.push_back({"first find which archive brought the references in",
                             "ldwhy check " + inquiry.quoted(open.user.path)});
  }
  return finding;
}

Explanation underlinked_to_absent_library(const Inquiry& inquiry, const Unresolved& open) {
  const OpenSymbols unversioned =
      those_where(open.symbols, [](const OpenSymbol& symbol) { return !symbol.wanted.version; });
  if (!inquiry.traces_archives() || unversioned.empty()) return std::nullopt;
  const ArchiveTrail trail(inquiry, open.user, unversioned, {});
  for (const std::string& archive : trail.archives_using(unversioned)) {
    std::vector<std::string> absent = trail.declared_libraries(archive);
    std::erase_if(absent, [&](const std::string& name) {
      return is_toolchain_runtime("lib" + name + ".so") ||
             !inquiry.surroundings().files_starting_with("lib" + name + ".so").empty();
    });
    if (absent.empty()) continue;
    const auto hinted = std::ranges::find_if(
        absent, [&](const std::string& name) { return is_named_after(unversioned[0].name(), name); });
    if (hinted != absent.end()) absent = {*hinted};

    Finding finding = inquiry.finding(
        Cause::Underlinked, open.user,
        format("{} uses lib{} but is not linked to it", name_of(open.user), join(absent, " or lib")));
    finding.confidence = Confidence::Likely;
    finding.symbols = listed(those_where(
        unversioned, [&](const OpenSymbol& symbol) { return has(trail.archives_using({symbol}), archive); }));
    trail.describe_members(archive, finding);
    for (const std::string& library : absent) trail.describe_declaration(archive, library, finding);
    finding.evidence.emplace_back(
        "That library is not installed here, so its symbols could not be confirmed.");
    finding.fixes.push_back(relink_fix(open.user, "-l" + join(absent, " -l"), {archive}));
    finding.fixes.back().advice.insert(0, "install it, ");
    return finding;
  }
  return std::nullopt;
}

}  // namespace ldwhy
