#pragma once

#include <map>
#include <unordered_set>

#include "inventory/definers.hpp"
#include "inventory/package.hpp"

namespace ldwhy {

// A file that some process has, and the names that it answers to there.
struct Supplier {
  std::string path;
  const Binary* binary = nullptr;
  Strings names{};
};
using Suppliers = std::vector<Supplier>;

// The files that are shipped together: one package, or else one folder. Each of thousands may ask about the
// others, so no question goes through them all. Answers are in the order of `members`.
class Family {
 public:
  using Members = std::vector<const Supplier*>;

  explicit Family(Suppliers files = {}, std::optional<Package> owner = {});

  const std::optional<Package> package;
  const Suppliers members;

  bool holds(const Binary* binary) const { return binaries_.contains(binary); }
  const Members& programs() const { return programs_; }
  // Those that need a library by one of these names.
  Members needing(const Strings& names) const;
  // Those that answer to one of the names, or export one of the symbols.
  Members offering(const Strings& names, HashedNames symbols) const;
  // The first whose file has this link name, or null.
  const Supplier* with_link_name(std::string_view name) const;

  // Those that call dlopen, with the link names that their constants hold.
  using Openers = std::vector<std::pair<const Supplier*, std::vector<std::string_view>>>;
  const Openers& openers() const;
  // Whether another member is one of those, and holds this file's name.
  bool is_opened_by_other(const Binary& binary, const std::string& path) const;

 private:
  using ByName = std::multimap<std::string_view, const Supplier*>;

  std::unordered_set<const Binary*> binaries_;
  Members programs_;
  ByName by_need_;
  ByName by_name_;
  ByName by_link_name_;
  Definers definers_;
  Lazy<Openers> openers_;
  Lazy<ByName> by_opened_name_;
};

// Among them are the names that it may open or look up. Empty for a file that does not call dlopen.
std::string_view constants_of_opener(const Binary& binary);

}  // namespace ldwhy
