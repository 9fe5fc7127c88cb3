#pragma once

#include "diagnose/checker.hpp"

namespace ldwhy {

// A file that could have answered a name.
struct LosingCopy {
  std::string path;
  Fact rule;
  Fact reason;
};

// One request of the loader, or the program.
struct TreeNode {
  std::string name;
  size_t depth = 0;
  std::string requester{};
  std::string path{};  // Empty if nothing answered.
  Fact rule{};
  std::string role{};  // For what is not a plain dependency: "preload", "dlopen", "filter".
  bool repeated = false;
  bool failed = false;
  std::vector<LosingCopy> losers{};
};

struct SymbolBinding {
  std::string user;
  SymbolName symbol;
  std::string definer{};  // Empty if nothing defines it.
  std::string defined_version{};
  bool weak = false;
  auto key() const { return std::tie(symbol.name, user, symbol.version, definer); }
};

struct SymbolDefinition {
  std::string name;
  std::string object;
};

struct DependencyTree {
  Report report;  // Of its one target.
  std::string loader{};
  // Depth first. A file's dependencies stand under the request that loaded it.
  std::vector<TreeNode> nodes{};
  std::string symbol{};
  std::vector<SymbolBinding> bindings{};
  std::vector<SymbolDefinition> definitions{};  // Of the symbols in question, in load order.
};

bool matches_symbol(const std::string& pattern, std::string_view name);
// Of `tree.symbol`. The process has recorded its bindings.
void add_bindings(const Process& process, DependencyTree& tree);
void add_definitions(const Process& process, DependencyTree& tree);
void add_windows_symbols(const Process& process, DependencyTree& tree);

// `symbol` is a name, mangled or not, or a glob; empty for no bindings.
DependencyTree build_tree(const Checker& checker, const std::string& typed_path, const std::string& symbol);

}  // namespace ldwhy
