#include <exception>
#include <new>

#include "cli/command_line.hpp"
#include "cli/console.hpp"
#include "support/subprocess.hpp"

int main(int argc, char** argv) {
  ldwhy::reserve_standard_descriptors();
  try {
    const auto [command, options] = ldwhy::parse_command_line({argv + 1, argv + argc});
    return command ? command->run(options) : 0;
  } catch (const std::bad_alloc&) {
    ldwhy::print_error("out of memory; raise ulimit -v and ulimit -d, or use --threads 1");
    return 2;
  } catch (const std::exception& error) {
    ldwhy::print_error(error.what());
    return 2;
  }
}
