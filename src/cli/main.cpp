#include <cstdio>
#include <exception>

#include "cli/options.hpp"

int main(int argc, char** argv) {
  try {
    const auto options = ldwhy::parse_options(argc, argv);
    return options ? options->command(*options) : 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "ldwhy: %s\n", error.what());
    return 2;
  }
}
