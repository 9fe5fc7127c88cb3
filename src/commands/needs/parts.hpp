#pragma once

#include <deque>
#include <map>
#include <set>
#include <unordered_map>

#include "commands/needs/elf/marks.hpp"
#include "commands/needs/needs.hpp"
#include "python/installed.hpp"

namespace ldwhy {

struct ShippedPart;
using Parts = std::vector<const ShippedPart*>;

// A wheel or conda package that some of the files belong to.
struct PartOwner {
  const Package* package = nullptr;
  const InstalledPackages* installed = nullptr;
  std::string name;                         // Normalised.
  std::vector<Requirement> requirements{};  // Its own.
  std::set<std::string> required{};         // The names of those, and of what they require in turn.
  Parts parts{};
};

// A program or library.
struct ShippedPart {
  const Shipment* shipment = nullptr;
  std::string path;
  Asker asker;
  bool is_named = false;
  const Binary* binary = nullptr;
  LoaderMarks marks{};
  const PartOwner* owner = nullptr;
  const PythonEnvironment* environment = nullptr;

  Parts users{};
  Strings outside{};  // The libraries that it needs and that no part supplies.
  Strings delayed{};  // The same of those that it loads at their first call.

  const TargetSystem& system() const { return shipment->checker->system(); }
};

// The files of all shipments, each once.
class PartList {
 public:
  std::deque<ShippedPart> all;
  Strings problems;

  // Null, with a problem, for what is no sound program or library.
  ShippedPart* add(const Shipment& shipment, const ListedFile& file);
  ShippedPart* find(const Binary* binary) const;

 private:
  PartOwner* owner_of(const ShippedPart& part);

  std::unordered_map<const Binary*, ShippedPart*> by_binary_;
  std::map<std::pair<const Checker*, std::string>, InstalledPackages> environments_;
  std::map<const Package*, PartOwner> owners_;
};

// Sets `users` and `outside`. What a file brings along from its own folders or packages joins the list.
void find_suppliers(PartList& parts);
void find_dll_suppliers(PartList& parts);

// The part, and all that load it, directly or not.
Parts with_users(const ShippedPart& part);

}  // namespace ldwhy
