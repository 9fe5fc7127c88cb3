#include <set>
#include <unordered_map>

#include "commands/packages/system/unpacked.hpp"
#include "formats/signatures.hpp"

namespace ldwhy {
namespace {

class SetMaker {
 public:
  explicit SetMaker(const std::vector<UnpackedPackage>& packages)
      : packages_(packages), rivals_(packages.size()) {
    for (size_t i = 0; i < packages.size(); ++i) {
      index_.add(record(i));
      positions_[&record(i)] = i;
    }
    for (size_t i = 0; i < packages.size(); ++i) find_declared_rivals(i);
    find_rivals_for_files();
  }

  std::vector<InstallableSet> run() const {
    std::vector<InstallableSet> sets;
    std::vector<size_t> waiting;
    for (size_t i = 0; i < packages_.size(); ++i) waiting.push_back(i);
    while (!waiting.empty()) {
      Draft draft{.manager = record(waiting[0]).manager, .is_in = std::vector<bool>(packages_.size())};
      const bool is_for_one = goes_alone(waiting[0]);
      std::erase_if(waiting, [&](size_t i) {
        if (!draft.is_in[i] && !admits(draft, i)) return false;
        if (!draft.set.judged.empty() && (is_for_one || goes_alone(i))) return false;
        // It waits for a set that has room for what it requires, unless this one is its own.
        Draft grown = draft;
        if (!add(grown, i) && !draft.set.judged.empty()) return false;
        draft = std::move(grown);
        draft.set.judged.push_back(i);
        return true;
      });
      for (size_t i = 0; i < packages_.size() && !is_for_one; ++i) {
        if (admits(draft, i)) add(draft, i);
      }
      sets.push_back(std::move(draft.set));
    }
    return sets;
  }

 private:
  struct Draft {
    Package::Manager manager;
    std::vector<bool> is_in;
    InstallableSet set{};
  };

  const SystemPackage& record(size_t i) const { return packages_[i].record; }

  // A package for any machine may hold code all the same, and a stranger must not choose the machine for it.
  bool goes_alone(size_t i) const {
    return record(i).architecture.empty() &&
           std::ranges::any_of(packages_[i].payload,
                               [](const Member& member) { return has_elf_magic(member.content.bytes); });
  }

  std::vector<size_t> offering(size_t user, const Relation& relation) const {
    std::vector<size_t> found;
    for (const SystemPackage* package : index_.offering(relation.name, record(user).architecture)) {
      if (package->manager == record(user).manager && package->suits(record(user).architecture))
        found.push_back(positions_.at(package));
    }
    return found;
  }

  // The earlier choice first, and of one package the later version.
  std::vector<size_t> meeting(size_t user, const Dependency& dependency) const {
    std::vector<size_t> found;
    for (const Relation& relation : dependency) {
      for (const size_t i : offering(user, relation)) {
        if (!record(i).meets(relation)) continue;
        const auto is_older = [&](size_t other) {
          return record(other).name == record(i).name &&
                 compare_versions(record(i).manager, record(other).version, record(i).version) < 0;
        };
        found.insert(std::ranges::find_if(found, is_older), i);
      }
    }
    return found;
  }

  void set_apart(size_t one, size_t other) {
    if (one == other) return;
    rivals_[one].insert(other);
    rivals_[other].insert(one);
  }

  void find_declared_rivals(size_t i) {
    for (const size_t other : offering(i, {record(i).name})) {
      if (record(other).name == record(i).name) set_apart(i, other);
    }
    for (const Relation& conflict : record(i).conflicts) {
      for (const size_t other : offering(i, conflict)) {
        if (record(other).meets(conflict)) set_apart(i, other);
      }
    }
    for (const Dependency& dependency : record(i).required) {
      if (dependency.size() > 1 || is_runtime_package(dependency[0].name)) continue;
      for (const size_t other : offering(i, dependency[0])) {
        if (record(other).name == dependency[0].name && !record(other).meets(dependency[0]))
          set_apart(i, other);
      }
    }
  }

  // One would hide the other's code, which would then go unjudged.
  void find_rivals_for_files() {
    std::unordered_multimap<std::string_view, std::pair<size_t, std::string_view>> holders;
    for (size_t i = 0; i < packages_.size(); ++i) {
      for (const Member& member : packages_[i].payload) {
        if (member.kind != MemberKind::File) continue;
        const std::string_view bytes = member.content.bytes;
        const std::string_view path =
            std::string_view(member.name).substr(member.name.starts_with("usr/") ? 4 : 0);
        for (auto [entry, end] = holders.equal_range(path); entry != end; ++entry) {
          const auto& [other, theirs] = entry->second;
          if ((has_elf_magic(bytes) || has_elf_magic(theirs)) && bytes != theirs) set_apart(i, other);
        }
        holders.emplace(path, std::pair(i, bytes));
      }
    }
  }

  bool admits(const Draft& draft, size_t i) const {
    return !draft.is_in[i] && record(i).manager == draft.manager && record(i).suits(draft.set.architecture) &&
           std::ranges::none_of(rivals_[i], [&](size_t other) { return draft.is_in[other]; });
  }

  // With what it requires. Returns whether there was room for all of that.
  bool add(Draft& draft, size_t i) const {
    const bool is_new = !draft.is_in[i];
    draft.is_in[i] = true;
    if (draft.set.architecture.empty()) draft.set.architecture = record(i).architecture;
    bool is_whole = true;
    for (const Dependency& dependency : record(i).required) {
      const std::vector<size_t> choices = meeting(i, dependency);
      if (choices.empty() || std::ranges::any_of(choices, [&](size_t other) { return draft.is_in[other]; }))
        continue;
      const auto chosen = std::ranges::find_if(choices, [&](size_t other) { return admits(draft, other); });
      if (chosen == choices.end() || !add(draft, *chosen)) is_whole = false;
    }
    if (is_new) draft.set.installed.push_back(i);
    return is_whole;
  }

  const std::vector<UnpackedPackage>& packages_;
  PackageIndex index_;
  std::map<const SystemPackage*, size_t> positions_;
  std::vector<std::set<size_t>> rivals_;
};

}  // namespace

std::vector<InstallableSet> sort_into_sets(const std::vector<UnpackedPackage>& packages) {
  return SetMaker(packages).run();
}

}  // namespace ldwhy
