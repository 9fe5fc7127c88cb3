#include <utility>

#include "linker/steps.hpp"
#include "support/text.hpp"

namespace ldwhy::linking {
namespace {

constexpr uint64_t kRetained = 1 << 21;  // SHF_GNU_RETAIN, which older <elf.h> files lack.

class Collector {
 public:
  explicit Collector(LinkTrace& trace) : trace_(trace) {
    for (Unit& unit : trace.units) {
      if (unit.object && unit.object->sections) index(unit);
    }
  }

  void collect() {
    mark_roots();
    while (!pending_.empty()) {
      const auto [unit, section] = pending_.back();
      pending_.pop_back();
      follow(*unit, section);
    }
    for (Unit& unit : trace_.units) {
      for (size_t i = 0; i < unit.dropped.size(); ++i) unit.dropped[i] = !sections_[&unit][i].is_live;
    }
  }

 private:
  struct Node {
    bool is_live = false;
    const Section* relocations = nullptr;
    const ComdatGroup* group = nullptr;
  };
  using Place = std::pair<const Unit*, uint32_t>;

  void index(const Unit& unit) {
    const ElfSections& all = *unit.object->sections;
    std::vector<Node>& nodes = sections_[&unit];
    nodes.resize(all.all().size());
    for (uint32_t i = 0; i < nodes.size(); ++i) {
      const Section& section = all.all()[i];
      if ((section.type == SHT_REL || section.type == SHT_RELA) && section.info < nodes.size()) {
        nodes[section.info].relocations = &section;
      }
      const std::string_view name = all.name(section);
      if (!name.starts_with('.')) by_name_[name].emplace_back(&unit, i);
    }
    for (const ComdatGroup& group : unit.object->groups) {
      for (const uint32_t section : group.sections) nodes[section].group = &group;
    }
  }

  bool is_root(const Section& section, std::string_view name) const {
    return section.type == SHT_NOTE || section.type == SHT_INIT_ARRAY || section.type == SHT_FINI_ARRAY ||
           (section.flags & kRetained) ||
           starts_with_any(name,
                           {".init", ".fini", ".ctors", ".dtors", ".preinit_array", ".jcr", ".eh_frame"}) ||
           std::ranges::any_of(trace_.kept_sections, [&](const std::string& glob) {
             return glob != "*" && matches_glob(glob, name);
           });
  }

  void mark_roots() {
    const LinkLine& line = trace_.line();
    for (const Unit& unit : trace_.units) {
      if (!unit.object) continue;
      for (uint32_t i = 0; i < unit.dropped.size(); ++i) {
        const Section& section = unit.object->sections->all()[i];
        if (is_root(section, unit.object->sections->name(section))) mark(unit, i);
      }
      // What code that is yet to be generated will keep is unknown, so it keeps all that it names.
      for (const SymbolState* symbol : unit.states) {
        if (!unit.object->sections || (symbol->definer == &unit && trace_.is_exported(*symbol)))
          mark(*symbol);
      }
    }
    Strings names{line.entry.empty() ? "_start" : line.entry, "_init", "_fini"};
    append(names, line.wanted);
    append(names, line.required);
    for (const std::string& name : names) {
      if (const SymbolState* symbol = trace_.find(name)) mark(*symbol);
    }
  }

  void mark(const Unit& unit, uint32_t section) {
    if (section == 0 || section >= unit.dropped.size() || unit.dropped[section]) return;
    if (!(unit.object->sections->all()[section].flags & SHF_ALLOC)) return;
    if (!std::exchange(sections_[&unit][section].is_live, true)) pending_.emplace_back(&unit, section);
  }

  void mark(const SymbolState& symbol) {
    if (symbol.definer) return mark(*symbol.definer, symbol.definition->section);
    for (const std::string_view bound : {"__start_", "__stop_"}) {
      if (!symbol.name.starts_with(bound)) continue;
      for (const auto& [unit, section] : by_name_[symbol.name.substr(bound.size())]) mark(*unit, section);
    }
  }

  void follow(const Unit& unit, uint32_t section) {
    const ObjectFile& object = *unit.object;
    const std::vector<Node>& nodes = sections_[&unit];
    if (const ComdatGroup* group = nodes[section].group) {
      for (const uint32_t sibling : group->sections) mark(unit, sibling);
    }
    if (!nodes[section].relocations) return;
    // Unwind tables describe every function and keep none.
    const bool is_unwind_table = object.sections->name(object.sections->all()[section]) == ".eh_frame";
    object.sections->relocations(*nodes[section].relocations).for_each([&](const Relocation& relocation) {
      if (relocation.symbol >= object.first_global) {
        if (relocation.symbol < object.table.capacity())
          mark(*unit.states[relocation.symbol - object.first_global]);
        return;
      }
      const uint32_t target = object.section_of(relocation.symbol);
      if (target >= nodes.size()) return;
      const bool belongs_to_function =
          nodes[target].group || (object.sections->all()[target].flags & SHF_EXECINSTR);
      if (!is_unwind_table || !belongs_to_function) mark(unit, target);
    });
  }

  LinkTrace& trace_;
  std::unordered_map<const Unit*, std::vector<Node>> sections_;
  std::unordered_map<std::string_view, std::vector<Place>> by_name_;
  std::vector<Place> pending_;
};

}  // namespace

void drop_unreachable_sections(LinkTrace& trace) { Collector(trace).collect(); }

}  // namespace ldwhy::linking
