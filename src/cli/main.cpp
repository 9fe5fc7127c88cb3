#include <exception>

#include "cli/console.hpp"
#include "cli/options.hpp"

int main(int argc, char** argv) {
  try {
    const auto options = ldwhy::parse_options(argc, argv);
    return options ? options->command(*options) : 0;
  } catch (const std::exception& error) {
    ldwhy::print_error(error.what());
    return 2;
  }
}
