#pragma once

#include "diagnose/diagnose.hpp"
#include "inventory/surroundings.hpp"
#include "loader/elf/elf_process.hpp"

namespace ldwhy {

// A reference that the loader could not bind.
struct OpenSymbol {
  Wanted wanted;
  const Fault* fault = nullptr;

  std::string_view name() const { return wanted.name.text; }
};
using OpenSymbols = std::vector<OpenSymbol>;

template <class Predicate>
OpenSymbols those_where(const OpenSymbols& symbols, const Predicate& predicate) {
  OpenSymbols chosen;
  for (const OpenSymbol& symbol : symbols) {
    if (predicate(symbol)) chosen.push_back(symbol);
  }
  return chosen;
}

std::unordered_set<std::string_view> names_of(const OpenSymbols& symbols);
// What a finding lists. They are demangled later, once it is known to be reported.
std::vector<SymbolName> listed(const OpenSymbols& symbols);
// "udev_new" for one, and "5 symbols" for more.
std::string mention(const OpenSymbols& symbols);
// "it", "both" or "all 5".
std::string all_of_them(size_t count);

// What every cause may ask while one process is diagnosed.
class Inquiry {
 public:
  Inquiry(const Process& failed, const Inventory& known, Depth how_deep, std::string subject)
      : process(failed),
        inventory(known),
        files(known.system.files),
        depth(how_deep),
        subject_(std::move(subject)) {}

  const Process& process;
  const Inventory& inventory;
  const FileTree& files;
  Depth depth;

  // The process must have a runtime.
  const Surroundings& surroundings() const;
  bool traces_archives() const { return depth == Depth::Full || !inventory.search_trees.empty(); }

  // A finding about a loaded object, which is also its root until the cause names another.
  Finding finding(Cause cause, const LoadedObject& object, std::string message) const;
  // The real path, so that two spellings of one file give one root.
  std::string root(const std::string& path) const { return path.empty() ? path : files.canonical(path); }

  std::optional<Package> owner(const std::string& path) const;
  // The path as shown, with its package if it has one.
  std::string describe(const std::string& path) const;
  std::string quoted(const std::string& path) const;
  // The name of the object's package, or else of its file.
  std::string product(const LoadedObject& object) const;

  OpenSymbols defined_by(const Binary& image, const OpenSymbols& symbols) const;
  // What the object's references are looked up in, its direct dependencies first.
  std::vector<const LoadedObject*> visible_to(const LoadedObject& user) const;

 private:
  std::string subject_;
  Lazy<std::unique_ptr<Surroundings>> surroundings_;
};

bool depends_directly(const LoadedObject& user, const LoadedObject& library);
// The object that was opened, preloaded or started, and so brought this one in.
const LoadedObject& first_in_chain(const LoadedObject& object);

}  // namespace ldwhy
