// plugin_driver FOLDER VERSION ENTRY...: opens an adapter, and prints the outcome on four lines.
#include <iostream>
#include <ldwhy/plugin.hpp>

int main(int argc, char** argv) {
  const auto adapter = ldwhy::plugin::open(argv[1], "libadapter_", argv[2], {argv + 3, argv + argc});
  const char* failures[] = {"none", "unreadable_folder", "no_such_release", "does_not_load",
                            "missing_entry_point"};
  std::cout << failures[static_cast<int>(adapter.failure)] << '\n';
  for (const std::string& release : adapter.offered) std::cout << release << ' ';
  auto* answer = adapter.entry<int()>("answer");
  std::cout << '\n' << adapter.message() << '\n' << (answer ? answer() : -1) << '\n';
  return adapter ? 0 : 1;
}
