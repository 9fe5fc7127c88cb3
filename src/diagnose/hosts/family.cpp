#include "diagnose/hosts/rules.hpp"
#include "diagnose/surroundings.hpp"
#include "findings/facts/plugins.hpp"
#include "knowledge/library_names.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"

// Pieces of one product that are only ever loaded together. To hide no library that was left off a link, they
// supply each other and the language runtimes, and nothing else.
namespace ldwhy {
namespace {

constexpr size_t kMostDependents = 8;

struct FamilyOffer {
  Supplier file;
  Fact reason;
};

// Those that need the subject, directly or not, nearest first.
std::vector<const Supplier*> dependents(const Subject& subject, const Family& family) {
  const Supplier itself{subject.path,
                        &subject.binary,
                        {std::string(subject.binary.own_name()), std::string(base_name(subject.path))}};
  std::vector<const Supplier*> found{&itself};
  for (size_t i = 0; i < found.size(); ++i) {
    for (const Supplier* user : family.needing(found[i]->names)) {
      if (user->binary != &subject.binary && found.size() <= kMostDependents) add_once(found, user);
    }
  }
  return {found.begin() + 1, found.end()};
}

void add_linked_together(const Subject& subject, const Family& family, std::vector<FamilyOffer>& offers) {
  for (const Supplier* dependent : dependents(subject, family)) {
    const Suppliers& files = subject.knowledge.loaded_with(dependent->path, subject.plan.scenario.program);
    if (!has(files, &subject.binary, &Supplier::binary)) continue;
    for (const Supplier& file : files) {
      if (!file.binary->is_program() &&
          (family.holds(file.binary) || std::ranges::any_of(file.names, is_language_runtime)))
        offers.push_back({file, fact::brings_together(dependent->path, false)});
    }
  }
}

std::optional<Supplier> find_runtime(const Lack& lack, std::string_view link) {
  std::optional<Supplier> found;
  for (const char* ending : {".so.1", ".so.6", ".so"}) {
    const std::string name = format("lib{}{}", link, ending);
    if (found || !is_language_runtime(name)) break;
    lack.process.for_each_candidate(
        {.name = name, .requester = lack.process.target}, [&](const Attempt& attempt) {
          if (attempt.rejection == Rejection::None && attempt.binary->is_dynamic())
            found = {attempt.path, attempt.binary, {name}};
          return found.has_value();
        });
  }
  return found;
}

// In a private folder, or in the prefix that its host has to itself, as an unpacked JDK is.
bool is_part_of_product(const Subject& subject) {
  if (!private_folders_above(subject.files(), subject.path).empty()) return true;
  const std::string& host = subject.plan.scenario.program;
  if (!subject.plan.host || host.empty()) return false;
  const std::string prefix(directory_of(directory_of(subject.files().canonical(host))));
  return !is_common_ground(prefix, subject.knowledge.system) && prefix != "/usr/local" &&
         subject.files().real_folder_of(subject.path) == join_path(prefix, "lib");
}

void add_opened_together(const Subject& subject, const Lack& lack, const Family& family,
                         std::vector<FamilyOffer>& offers) {
  // Outside Python a product's launcher opens its core first, as Java's does.
  if (!family.is_opened_by_other(subject.binary, subject.path) &&
      (subject.python || !is_part_of_product(subject)))
    return;
  for (const auto& [opener, names] : family.openers()) {
    if (opener->binary == &subject.binary) continue;
    const Fact reason = fact::brings_together(opener->path, true);
    for (const std::string_view name : names) {
      if (const Supplier* member = family.with_link_name(name)) {
        if (!member->binary->is_program()) offers.push_back({*member, reason});
      } else if (const auto runtime = find_runtime(lack, name)) {
        offers.push_back({*runtime, reason});
      }
    }
  }
}

// A host that is extended by plugins, as zsh is, opens those that another builds on.
void add_fellow_plugins(const Subject& subject, const Lack& lack, const Family& family,
                        std::vector<FamilyOffer>& offers) {
  const std::string& host = subject.plan.scenario.program;
  if (subject.python || subject.plan.host || host.empty() ||
      private_folders_above(subject.files(), subject.path).empty())
    return;
  for (const Supplier* member : family.offering(lack.library_names(), lack.symbol_names())) {
    if (!member->binary->is_program() && !base_name(member->path).starts_with("lib"))
      offers.push_back({*member, fact::needs_sibling_first(subject.path, member->path, base_name(host))});
  }
}

// An extension is an entry point, which nothing in its family is loaded before.
std::vector<FamilyOffer> offers_of_family(const Subject& subject, const Lack& lack) {
  std::vector<FamilyOffer> offers;
  if (subject.is_extension()) return offers;
  const Family& family = subject.family();
  add_linked_together(subject, family, offers);
  add_opened_together(subject, lack, family, offers);
  add_fellow_plugins(subject, lack, family, offers);
  return offers;
}

// Lack::supplied_by, with a memory. The libraries of one package bring each other in, and then lack the same
// thousands of symbols.
class SupplyCounter {
 public:
  SupplyCounter(const HostKnowledge& knowledge, const Lack& lack) {
    std::map<const Binary*, Lack> by_user;
    for (const Fault* fault : lack.symbols)
      by_user.try_emplace(fault->object->binary, Lack{lack.process}).first->second.symbols.push_back(fault);
    for (auto& [user, part] : by_user) {
      std::string key =
          format("{} {} ", static_cast<const void*>(lack.process.loader), static_cast<const void*>(user));
      for (const Fault* fault : part.symbols)
        key.append(std::bit_cast<std::array<char, 4>>(fault->symbol_index).data(), 4);
      parts_.emplace_back(
          std::move(part),
          knowledge.supplied_counts.get(key, [] { return std::make_unique<Counts>(); }).get());
    }
  }

  size_t supplied_by(const Binary& binary) const {
    size_t count = 0;
    for (const auto& part : parts_)
      count += part.second->get(&binary, [&] { return part.first.supplied_by(binary); });
    return count;
  }

 private:
  using Counts = Memo<size_t, const Binary*>;

  std::vector<std::pair<Lack, const Counts*>> parts_;
};

// That which defines the most. Of pieces that are alternatives, the one that asks least in return.
const FamilyOffer* best_offer(const Subject& subject, const std::vector<FamilyOffer>& offers,
                              const Lack& lack) {
  const SupplyCounter counter(subject.knowledge, lack);
  const FamilyOffer* best = nullptr;
  size_t most = 0;
  std::unordered_set<const Binary*> seen;
  for (const FamilyOffer& offer : offers) {
    const Binary& binary = *offer.file.binary;
    const size_t supplied = seen.insert(&binary).second ? counter.supplied_by(binary) : 0;
    if (supplied == 0 || supplied < most ||
        (supplied == most && binary.count_imports() >= best->file.binary->count_imports()))
      continue;
    best = &offer;
    most = supplied;
  }
  return best;
}

}  // namespace

bool use_family_libraries(Subject& subject, const Lack& lack) {
  if (lack.libraries.empty()) return false;
  std::vector<std::pair<Fact, Strings>> supplied;
  for (const auto& [file, reason] : offers_of_family(subject, lack)) {
    for (const Request* request : lack.libraries) {
      if (!has(file.names, request->name) ||
          !subject.plan.scenario.substitutes.emplace(request->name, file.path).second)
        continue;
      if (supplied.empty() || supplied.back().first != reason) supplied.emplace_back(reason, Strings());
      supplied.back().second.push_back(request->name);
    }
  }
  for (const auto& [reason, names] : supplied)
    subject.assume(reason.is(fact::needs_sibling_first) ? reason : fact::loaded_with(names, false, reason));
  return !supplied.empty();
}

bool use_family_symbols(Subject& subject, const Lack& lack) {
  if (lack.symbols.empty()) return false;
  std::vector<FamilyOffer> offers = offers_of_family(subject, lack);
  std::erase_if(offers, [&](const FamilyOffer& offer) {
    const LoadedObject* loaded = lack.process.find_by_binary(*offer.file.binary);
    // This machine's copy must not stand in for one that a requirement brings.
    const bool is_taken_on_trust = std::ranges::any_of(offer.file.names, [&](const std::string& name) {
      return subject.plan.absences.libraries.contains(name);
    });
    return is_taken_on_trust || (loaded && is_in_scope_of(*lack.process.target, *loaded)) ||
           has(subject.plan.scenario.openings.back().companions, offer.file.path);
  });
  const FamilyOffer* best = best_offer(subject, offers, lack);
  if (!best) return false;
  const FamilyOffer& offer = *best;
  subject.plan.scenario.openings.back().companions.push_back(offer.file.path);
  subject.assume(offer.reason.is(fact::needs_sibling_first)
                     ? offer.reason
                     : fact::loaded_with({std::string(base_name(offer.file.path))}, true, offer.reason));
  return true;
}

}  // namespace ldwhy
