#pragma once

#include <memory>
#include <string>
#include <vector>

#include "cli/options.hpp"

// The library's own name.
namespace CLI {
class App;
}  // namespace CLI

namespace ldwhy {

using Words = std::vector<std::string>;

// What one command accepts. It keeps the argument parser, which is slow to compile, out of the commands.
class CommandLine {
 public:
  static constexpr int kAnyNumber = -1;

  CommandLine(CLI::App& command, Options& options, Words*& trailing)
      : command_(command), options_(options), trailing_(trailing) {}

  // The positional arguments, which go to Options::inputs.
  void inputs(const char* name, const char* help, int least = 1, int most = kAnyNumber);
  // All that follows `--`, untouched.
  void trailing(Words& words, const char* usage);

  void flag(const char* name, bool& value, const char* help);
  void text(const char* name, std::string& value, const char* type, const char* help);
  void number(const char* name, double& value, const char* type, const char* help);
  // One value for each use.
  void repeatable(const char* name, Words& values, const char* type, const char* help);
  // Takes all the values up to the next option.
  void list(const char* name, Words& values, const char* type, const char* help);

  // The options that several commands share.
  void output_options();
  void output_options(const Words& formats);
  void threads_option();
  void python_option();
  void process_options();  // --host, --after, --after-global, --python
  void machine_options();  // --root, --cpu, --page-size, and the next two
  void variables_option();
  void search_option();
  void policy_options();  // --audit, --fail-on, --ignore
  void check_options();   // All of these

 private:
  CLI::App& command_;
  Options& options_;
  Words*& trailing_;
};

// A command holds the options that are its own.
class Command {
 public:
  Command() = default;
  Command(const Command&) = delete;
  Command& operator=(const Command&) = delete;
  virtual ~Command() = default;

  virtual void declare(CommandLine& line) = 0;
  // Returns the exit status.
  virtual int run(const Options& options) = 0;
};

struct Invocation {
  std::unique_ptr<Command> command;  // Null if --help or --version has been answered.
  Options options;
};

// Throws UsageError.
Invocation parse_command_line(Words words);

}  // namespace ldwhy
