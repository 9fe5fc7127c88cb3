// For make_symbol_history.py. Reads a symbol a line, and writes it with its key, its outermost name and its
// declaration, parted by tabs.
#include <iostream>
#include <string>

#include "os/undecorate.hpp"
#include "symbols/cxx_names.hpp"
#include "symbols/symbol_key.hpp"

// The tables are made from wheels for Linux, so the tool can do without LLVM.
std::string ldwhy::undecorate(const std::string& /*symbol*/) { return ""; }

int main() {
  std::ios::sync_with_stdio(false);
  std::cin.tie(nullptr);
  for (std::string symbol; std::getline(std::cin, symbol);) {
    const std::optional<uint64_t> key = ldwhy::symbol_key(symbol);
    if (!key) continue;
    const ldwhy::NamePath path = ldwhy::name_path(symbol);
    std::cout << symbol << '\t' << *key << '\t' << (path.parts.empty() ? symbol : path.parts[0]) << '\t'
              << ldwhy::readable(symbol) << '\n';
  }
}
