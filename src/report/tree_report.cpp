#include <map>
#include <set>

#include "diagnose/tree.hpp"
#include "report/formats.hpp"
#include "report/sentence.hpp"
#include "support/format.hpp"
#include "support/text.hpp"
#include "symbols/demangle.hpp"

namespace ldwhy {
namespace {

constexpr size_t kRepeatsNamed = 2;

// A line of the tree: one request, names that are already loaded, or a request that leads only to such names.
struct Entry {
  size_t depth = 0;
  const TreeNode* node = nullptr;
  Strings repeated{};
  bool has_later_sibling = false;
};

// Nearly every library asks for the C library again, so repeats share a line after their siblings. One that
// beats a copy mentioned nowhere else keeps its own line.
std::vector<Entry> list_entries(const std::vector<TreeNode>& nodes) {
  std::vector<Entry> entries;
  std::vector<Strings> repeats;  // For each depth.
  const auto close_below = [&](size_t depth) {
    for (; repeats.size() > depth + 1; repeats.pop_back()) {
      if (repeats.back().empty()) continue;
      const size_t own_depth = repeats.size() - 1;
      const bool joins_parent = own_depth > 1 && entries.back().depth < own_depth;
      if (!joins_parent) entries.push_back({own_depth});
      entries.back().repeated = repeats.back();
    }
    repeats.resize(depth + 1);
  };
  std::set<std::string_view> mentioned;
  for (const TreeNode& node : nodes) {
    if (node.repeated) continue;
    for (const LosingCopy& copy : node.losers) mentioned.insert(copy.path);
  }
  for (const TreeNode& node : nodes) {
    close_below(node.depth);
    const size_t known = mentioned.size();
    for (const LosingCopy& copy : node.losers) mentioned.insert(copy.path);
    if (node.repeated && node.role.empty() && mentioned.size() == known) {
      repeats.back().push_back(node.name);
    } else {
      entries.push_back({node.depth, &node});
    }
  }
  close_below(0);

  std::vector<bool> is_continued;
  for (size_t i = entries.size(); i-- > 0;) {
    is_continued.resize(entries[i].depth + 1);
    entries[i].has_later_sibling = is_continued.back();
    is_continued.back() = true;
  }
  return entries;
}

Spans describe_request(const TreeNode& node) {
  Spans spans{{node.name, node.failed ? Ink::Red : Ink::Bold}};
  if (node.failed) spans.push_back({node.losers.empty() ? " not found" : " not loaded", Ink::Red});
  const bool is_searched = !node.path.empty() && node.path != node.name;
  if (is_searched) spans.push_back({" → " + node.path});
  Strings remarks;
  if (!node.role.empty()) remarks.push_back(node.role);
  if (node.rule && (is_searched || node.role.empty())) remarks.push_back(words(node.rule));
  if (!remarks.empty()) spans.push_back({format(" [{}]", join(remarks, ", ")), Ink::Cyan});
  return spans;
}

void draw_requests(Screen& screen, const DependencyTree& tree) {
  const std::vector<Entry> entries = list_entries(tree.nodes);
  Strings margins{""};  // What stands before the children, at each depth.
  for (size_t i = 0; i < entries.size(); ++i) {
    const Entry& entry = entries[i];
    if (entry.depth == 0) {
      screen.line({{entry.node->name, Ink::Bold},
                   {tree.loader.empty() ? "" : format(" [{}]", tree.loader), Ink::Cyan}});
      continue;
    }
    margins.resize(entry.depth);
    const Span branch{margins.back() + (entry.has_later_sibling ? "├─ " : "└─ "), Ink::Faint};
    margins.push_back(margins.back() + (entry.has_later_sibling ? "│  " : "   "));
    if (!entry.node) {
      screen.paragraph(branch, {{"already loaded: " + list_of(entry.repeated, kRepeatsNamed), Ink::Faint}},
                       {margins.back() + "  ", Ink::Faint});
      continue;
    }
    Spans spans = describe_request(*entry.node);
    if (!entry.repeated.empty())
      spans.push_back({" needs " + list_of(entry.repeated, kRepeatsNamed), Ink::Faint});
    const bool has_children = i + 1 < entries.size() && entries[i + 1].depth > entry.depth;
    const std::string margin = margins.back() + (has_children ? "│  " : "   ");
    screen.paragraph(branch, spans, {margin + "  ", Ink::Faint});
    for (const LosingCopy& copy : entry.node->losers) {
      screen.paragraph({margin, Ink::Faint},
                       {{"not ", Ink::Yellow},
                        {format("{} [{}], which {}", copy.path, words(copy.rule), words(copy.reason))}},
                       {margin + "  ", Ink::Faint});
    }
  }
}

struct SymbolStory {
  std::vector<const SymbolBinding*> bindings;
  Strings definers;
};

void draw_binding(Screen& screen, const SymbolBinding& binding) {
  Spans spans{{binding.user}};
  if (!binding.symbol.version.empty())
    spans.push_back({format(" (wants {})", binding.symbol.version), Ink::Cyan});
  spans.push_back({" → "});
  if (!binding.definer.empty()) {
    spans.push_back({binding.definer == binding.user ? "itself" : binding.definer});
  } else {
    spans.push_back(binding.weak ? Span{"nothing (weak, so it is null)"} : Span{"undefined", Ink::Red});
  }
  if (!binding.defined_version.empty())
    spans.push_back({format(" ({})", binding.defined_version), Ink::Cyan});
  screen.paragraph({"  "}, spans, {"    "});
}

void draw_story(Screen& screen, const std::string& name, const SymbolStory& story) {
  screen.gap();
  const std::string demangled = demangle(name);
  screen.paragraph({""}, {{demangled, Ink::Bold}}, {"    "});
  if (demangled != name) screen.line({{"  " + name, Ink::Faint}});
  Strings unused = story.definers;
  for (const SymbolBinding* binding : story.bindings) {
    draw_binding(screen, *binding);
    std::erase(unused, binding->definer);
  }
  if (story.bindings.empty()) screen.line({{"  nothing binds it"}});
  const char* label = unused.size() < story.definers.size() ? "also defined by " : "defined by ";
  for (const std::string& path : unused) screen.paragraph({"  "}, {{label, Ink::Yellow}, {path}}, {"    "});
}

void draw_symbols(Screen& screen, const DependencyTree& tree) {
  std::map<std::string, SymbolStory> stories;
  for (const SymbolBinding& binding : tree.bindings)
    stories[binding.symbol.name].bindings.push_back(&binding);
  for (const SymbolDefinition& definition : tree.definitions) {
    add_once(stories[definition.name].definers, definition.object);
  }
  for (const auto& [name, story] : stories) draw_story(screen, name, story);
  screen.gap();
  if (stories.empty()) screen.paragraph({""}, {{"no loaded file uses or defines " + tree.symbol}});
}

}  // namespace

std::string render_tree(const DependencyTree& tree, const Terminal& terminal) {
  Screen screen(terminal);
  draw_requests(screen, tree);
  if (!tree.symbol.empty()) draw_symbols(screen, tree);
  return screen.text();
}

}  // namespace ldwhy
