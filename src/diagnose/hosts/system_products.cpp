#include "diagnose/hosts/product.hpp"
#include "findings/facts/plugins.hpp"
#include "knowledge/library_names.hpp"
#include "support/paths.hpp"

// The files of one package of a distribution, which its maintainer has made to work together.
namespace ldwhy {
namespace {

bool has_launcher(const Subject& subject, const Product& product) {
  return subject.knowledge.sets_library_path.get(&product, [&] {
    return std::ranges::any_of(product.other_files, [&](const std::string& path) {
      return subject.files().read_head(path, 2).or_empty() == "#!" &&
             contains(subject.files().read(path).or_empty().bytes, "LD_LIBRARY_PATH");
    });
  });
}

// A framework that the host is built on has plugins of its own, in a folder of its name beside it.
Suppliers plugins_of_frameworks(const Subject& subject, const Lack& lack) {
  Strings paths;
  for (const LoadedObject* object : lack.process.load_order) {
    if (object->stage > 0 || object->origin.empty() || is_toolchain_runtime(object->path)) continue;
    for (const DirectoryEntry& entry : subject.knowledge.system.files.entries(object->origin).or_empty()) {
      if (entry.kind != FileKind::Directory || !are_namesakes(entry.name, object->path)) continue;
      if (const FolderIndex* index =
              subject.knowledge.inventory.index(join_path(object->origin, entry.name), 1))
        append(paths, index->libraries);
    }
  }
  return subject.knowledge.open_all(paths);
}

}  // namespace

const PluginHost* host_of_users(const Subject& subject) {
  const Product* product = subject.binary.own_name().empty() ? nullptr : product_of(subject);
  const PluginHost* host = nullptr;
  for (const Supplier& member : product ? product->members : Suppliers()) {
    if (!member.binary->depends_on(subject.binary.own_name())) continue;
    if (member.binary->is_program()) return nullptr;
    if (!host) host = find_plugin_entry(*member.binary, member.path).host;
  }
  return host;
}

bool is_mere_tool(const Subject& subject, const Lack& lack, const std::string& program) {
  return lack.supplied_by(subject.knowledge.system.open_named(program)) == 0 &&
         supplied_by_all(lack, subject.knowledge.loaded_with(program, "")) <
             lack.symbols.size() + lack.libraries.size() &&
         product_of(subject);
}

bool use_package_program(Subject& subject, const Lack& lack) {
  const Product* product = subject.python || !subject.plan.scenario.program.empty() || subject.plan.host
                               ? nullptr
                               : product_of(subject);
  if (!product) return false;
  const bool is_plugin = lies_apart(subject);
  Strings programs;
  for (const Supplier& member : product->members) {
    // That a library's user is also linked to what it lacks does not mend the library.
    if (member.binary->is_program() && (is_plugin || lack.supplied_by(*member.binary) > 0))
      programs.push_back(member.path);
  }
  const Strings homes = private_folders_above(subject.files(), subject.path);
  for (const DirectoryEntry& entry :
       homes.empty() ? std::vector<DirectoryEntry>() : subject.files().list(homes.back()).or_empty()) {
    for (const Supplier& program : subject.knowledge.programs_in(join_path(homes.back(), entry.name)))
      programs.push_back(program.path);
  }
  const std::string host = best_host(subject, lack, programs);
  if (host.empty() || is_mere_tool(subject, lack, host)) return false;
  subject.plan.scenario.program = host;
  subject.assume(fact::judged_as_plugin(subject.files().shown(subject.plan.scenario.program), true));
  return true;
}

bool use_package_libraries(Subject& subject, const Lack& lack) {
  const Product* product = lack.libraries.empty() || !lies_apart(subject) ? nullptr : product_of(subject);
  if (!product || !has_launcher(subject, *product)) return false;
  Strings supplied;
  const auto offer = [&](const Request& request, const std::string& path, const Binary& binary) {
    if (binary.fits_with(subject.binary) &&
        subject.plan.scenario.substitutes.emplace(request.name, path).second)
      supplied.push_back(request.name);
  };
  const Surroundings surroundings = surroundings_of(subject, lack);
  for (const Request* request : lack.libraries) {
    for (const Supplier& member : product->members) {
      if (has(member.names, request->name)) offer(*request, member.path, *member.binary);
    }
    // That shows that the loader was meant to find it by itself.
    if (!surroundings.broken_link(request->name).empty()) continue;
    for (const NearbyFile& file : surroundings.named(request->name))
      offer(*request, *file.path, *file.binary);
  }
  if (!supplied.empty()) subject.assume(fact::loaded_with(supplied, false, fact::script_sets_path()));
  return !supplied.empty();
}

bool use_package_symbols(Subject& subject, const Lack& lack) {
  const PluginHost* host = subject.plan.host;
  const bool is_plugin = lies_apart(subject);
  // Whoever names a library for all wants to hear that it cannot be opened alone.
  if (lack.symbols.empty() || (subject.is_extension() && !is_for_embedded_language(subject)) ||
      (host && !host->shares_symbols && !host->programs.empty()) ||
      (!is_plugin && subject.depth == Depth::Full))
    return false;
  const Product* product = product_of(subject);
  if (!product) return false;
  std::vector<std::pair<Supplier, Fact>> offers;
  for (const Supplier& member : product->members) {
    offers.emplace_back(member, fact::is_of_same_package());
    if (!is_plugin || !member.binary->depends_on(subject.binary.own_name())) continue;
    // A private library is never loaded but through its users.
    for (const Supplier& file : subject.knowledge.loaded_with(member.path, ""))
      offers.emplace_back(file, fact::brings_together(member.path, false));
  }
  const Surroundings surroundings = surroundings_of(subject, lack);
  for (const NearbyFile& file : is_plugin ? surroundings.defining(lack.symbol_names()) : NearbyFiles()) {
    if (is_named_for_folder(subject, *file.path))
      offers.emplace_back(Supplier{*file.path, file.binary}, fact::is_of_its_product());
  }
  for (const Supplier& file : is_plugin ? plugins_of_frameworks(subject, lack) : Suppliers())
    offers.emplace_back(file, fact::is_plugin_of_framework());
  // A package may hold several flavours of itself, each in a folder.
  std::ranges::stable_partition(offers, [&](const auto& offer) {
    return directory_of(offer.first.path) == directory_of(subject.path);
  });
  Strings& companions = subject.plan.scenario.openings.back().companions;
  const std::pair<Supplier, Fact>* best = nullptr;
  size_t most = 0;
  for (const auto& offer : offers) {
    const Supplier& file = offer.first;
    // Another copy or release of a library that is loaded shows a fault, and is no company.
    const bool is_rival = std::ranges::any_of(lack.process.load_order, [&](const LoadedObject* object) {
      return object->binary == file.binary ||
             (file.binary->own_name().starts_with("lib") &&
              link_name(object->binary->own_name()) == link_name(file.binary->own_name()));
    });
    if (file.binary->is_program() || is_rival || has(companions, file.path)) continue;
    if (const size_t supplied = lack.supplied_by(*file.binary); supplied > most) {
      best = &offer;
      most = supplied;
    }
  }
  if (!best) return false;
  const std::string& mate = best->first.path;
  companions.push_back(mate);
  subject.assume(fact::loaded_with({std::string(base_name(mate))}, true, best->second));
  if (!is_plugin && subject.knowledge.settings.audit) {
    const std::string shown = subject.files().shown(subject.path);
    subject.plan.findings.push_back({.severity = Severity::Warning,
                                     .cause = Cause::Underlinked,
                                     .message = fact::links_only_together(shown, mate),
                                     .object = shown,
                                     .remedies = {remedy::link_to_mate(shown, mate)}});
  }
  return true;
}

bool trust_outer_host(Subject& subject, const Lack& lack) {
  const Product* product = subject.plan.host && !lack.symbols.empty() ? product_of(subject) : nullptr;
  const auto trust = [&](const auto& is_supplied, Fact note) {
    for (const Fault* fault : lack.symbols) {
      if (is_supplied(*fault)) subject.plan.absences.symbols.emplace(fault->symbol.text);
    }
    subject.assume(std::move(note));
    return true;
  };
  for (const Supplier& member : product ? product->members : Suppliers()) {
    if (member.binary->is_program() && lack.supplied_by(*member.binary) > 0) {
      const Suppliers& files = subject.knowledge.loaded_with(member.path, "");
      return trust([&](const Fault& fault) { return lack.is_defined_by(files, fault); },
                   fact::judged_as_plugin(subject.files().shown(member.path), true));
    }
    const PluginHost* outer =
        member.binary->is_program() ? nullptr : find_plugin_entry(*member.binary, member.path).host;
    const auto is_of_outer = [&](const Fault* fault) {
      return is_of_api(*outer, fault->symbol.text) && fault->stated_version.name.empty();
    };
    if (outer && outer != subject.plan.host && std::ranges::any_of(lack.symbols, is_of_outer))
      return trust([](const Fault& fault) { return fault.stated_version.name.empty(); },
                   fact::runs_within(outer->name, member.path));
  }
  return false;
}

}  // namespace ldwhy
